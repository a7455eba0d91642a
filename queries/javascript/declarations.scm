; it('adds', () => {}), test.each(rows)('adds %d', addsRow), describe('cart', function () {})
; Whether the callee is a test, a suite or neither depends on the file's imports, so it is judged afterwards.
(call_expression) @test.definition

; import check from './checks', import * as checks from './checks', import { a, b as c } from './checks'
(import_statement
  (import_clause
    [
      (identifier) @import.alias
      (namespace_import (identifier) @import.alias)
      (named_imports (import_specifier name: (_) @import.name alias: (_)? @import.alias))
    ])?
  source: (_) @import.module)

; import checks = require('./checks')
(import_statement (import_require_clause (identifier) @import.alias source: (_) @import.module))

; export { a as b } from './checks', export * from './checks'
(export_statement
  [
    (export_clause (export_specifier name: (_) @import.name alias: (_)? @import.alias))
    (namespace_export (identifier) @import.alias)
    "*" @import.all
  ]
  source: (_) @import.module)

; Wildcards stand for calls below, since naming them doubles the time to compile this query.
; const checks = require('./checks'), const { a, b: c } = require('./checks')
(variable_declarator
  name: [
    (identifier) @import.alias
    (object_pattern
      [
        (shorthand_property_identifier_pattern) @import.name
        (pair_pattern key: (_) @import.name value: (identifier) @import.alias)
      ])
  ]
  value: (_ function: (identifier) @_require arguments: (_ . (string) @import.module))
  (#eq? @_require "require"))

; const expect = require('chai').expect
(variable_declarator
  name: (identifier) @import.alias
  value: (_
    object: (_ function: (identifier) @_require arguments: (_ . (string) @import.module))
    property: (_) @import.name)
  (#eq? @_require "require"))
