; func TestAdds(t *testing.T) {}
; As in `go test`, a lower-case letter may not follow "Test". The parameter's type leaves out TestMain.
(function_declaration
  name: (identifier) @test.name
  parameters: (parameter_list . (parameter_declaration type: (pointer_type) @_type) .)
  body: (block)
  (#match? @test.name "^Test($|\\P{Ll})")
  (#match? @_type "[*.]T$")) @test.definition

; func (s *CartSuite) TestAdds() {}
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @test.suite))
  name: (field_identifier) @test.name
  parameters: (parameter_list) @_parameters
  !result
  body: (block)
  (#match? @test.name "^Test")
  (#eq? @_parameters "()")) @test.definition

; import is "github.com/stretchr/testify/assert"
(import_declaration
  [
    (import_spec name: [(package_identifier) @import.alias (dot) @import.all]? path: (_) @import.module)
    (import_spec_list
      (import_spec name: [(package_identifier) @import.alias (dot) @import.all]? path: (_) @import.module))
  ])

(package_clause (package_identifier) @package)
