; TEST_F(CartTest, Adds) {}
; The grammar knows no macros, and reads this as a constructor with two unnamed parameters.
(function_definition
  declarator: (function_declarator
    declarator: (_) @_macro
    parameters: (parameter_list) @test.arguments)
  body: (_)
  (#match? @_macro "^(GTEST_TEST|GTEST_TEST_F|TEST|TEST_F|TEST_P|TYPED_TEST|TYPED_TEST_P)$")) @test.definition

; #include "cart_checks.h"
(preproc_include path: (_) @import.module @import.all)
