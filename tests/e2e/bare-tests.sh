# shellcheck shell=bash
# A test with no contract in each language, for the editors' suites. Most have `é😀` before the test's name.
python_test='def test_adds():\n    assert add(2, 3) == 5'

# each_bare_test COMMAND: runs COMMAND LANGUAGE FILE TEXT for each. TEXT is for `printf %b`.
each_bare_test() {
  "$1" Python test_cart.py "$python_test"
  "$1" TypeScript cart.test.ts "/* é😀 */ it('adds', () => {\n  expect(add(2, 3)).toBe(5);\n});"
  "$1" JavaScript cart.test.js "/* é😀 */ it('adds', () => {\n  expect(add(2, 3)).toBe(5);\n});"
  "$1" Java CartTest.java 'class CartTest {\n  @Test /* é😀 */ void adds() {\n    assertEquals(5, add(2, 3));\n  }\n}'
  "$1" Go cart_test.go 'package cart\n\nimport "testing"\n\nfunc /* é😀 */ Test_adds(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}'
  "$1" C++ cart_test.cc '/* é😀 */ TEST(Cart, adds) {\n  EXPECT_EQ(add(2, 3), 5);\n}'
}
