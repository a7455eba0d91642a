; @Test void adds() {}, @org.junit.Test(expected = X.class) public void adds() {}
(method_declaration
  (modifiers
    [
      (marker_annotation name: (_) @_annotation)
      (annotation name: (_) @_annotation)
    ])
  name: (identifier) @test.name
  body: (block)
  (#match? @_annotation "(^|\\.)(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory)$")) @test.definition

; public void testAdds() {}
; Whether its class is a JUnit 3 TestCase depends on other files, so it is judged afterwards.
(method_declaration
  (modifiers "public")
  type: (void_type)
  name: (identifier) @test.name
  parameters: (_) @_parameters
  body: (block)
  (#match? @test.name "^test")
  (#match? @_parameters "^\\(\\s*\\)$")) @test.definition

[
  (class_declaration name: (identifier) @suite.name)
  (interface_declaration name: (identifier) @suite.name)
  (record_declaration name: (identifier) @suite.name)
] @suite.definition

; import shop.Checks; import static shop.Checks.holds;
(import_declaration (scoped_identifier scope: (_) @import.module name: (_) @import.name) .)

; import static shop.Checks.*;
(import_declaration [(identifier) (scoped_identifier)] @import.module (asterisk) @import.all)

(package_declaration [(identifier) (scoped_identifier)] @package)
