; def test_total(): ...
; Which names are tests depends on pytest's settings, so the name is judged afterwards.
(function_definition name: (identifier) @test.name) @test.definition

; class TestCart: ...
(class_definition name: (identifier) @suite.name) @suite.definition

; import shop.cart
(import_statement name: (dotted_name) @import.module)

; import shop.cart as cart
(import_statement name: (aliased_import name: (_) @import.module alias: (_) @import.alias))

; from shop import cart, from shop import cart as basket, from shop import *
(import_from_statement
  module_name: (_) @import.module
  [
    name: (dotted_name) @import.name
    name: (aliased_import name: (_) @import.name alias: (_) @import.alias)
    (wildcard_import) @import.all
  ])
