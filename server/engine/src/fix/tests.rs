use proptest::prelude::*;

use crate::Rule;
use crate::form::Kind;
use crate::testing::{Checked, seeded, with_file};

/// The file's nodes, with the text of its leaves. Comments and docstrings are left out.
fn syntax(checked: &Checked) -> Vec<String> {
    with_file(&checked.outline.path, &checked.text, |file| {
        let source = file.parse(None).unwrap();
        assert_eq!(source.form.root().error(), None, "{}", checked.text);
        let is_leaf = |node: crate::form::Node<'_>| {
            node.first().is_none() && !node.is(Kind::Block) && !node.parent_is(Kind::Statement)
        };
        source
            .form
            .root()
            .subtree()
            .map(|node| format!("{:?} {}", node.kind(), if is_leaf(node) { node.text() } else { "" }))
            .collect()
    })
}

/// Fixes in bulk, and checks what holds of every such fix.
fn fixed(path: &str, text: &str) -> Checked {
    let before = Checked::new(path, text);
    let after = before.fixed_in_bulk();
    assert_eq!(syntax(&before), syntax(&after), "{}", after.text);
    assert_eq!(after.fixed_in_bulk().text, after.text);
    let unmended = [Rule::MissingContract, Rule::MissingSection, Rule::MisspeltLabel, Rule::DuplicateId];
    assert!(!after.rules().iter().any(|rule| unmended.contains(rule)), "{:?}\n{}", after.rules(), after.text);
    after
}

#[test]
fn the_draft_says_what_the_code_does_and_leaves_the_rest_to_a_person() {
    let after = fixed(
        "tests/test_cart.py",
        "def test_total(shop):\n    cart = shop.cart()\n    cart.add(2)\n    assert cart.total == 2\n",
    );
    assert_eq!(
        after.text,
        "\
def test_total(shop):
    # --- TC-CART-001 ---
    # WHY_GENERATED: TODO: what goes wrong for users if this behaviour breaks
    # REQUIREMENT_MAPPING: TODO: the ID of each requirement that this test verifies
    # HOW_IT_EXERCISES: GIVEN `shop` and `cart = shop.cart()` as the starting point,
    #   WHEN the test calls `cart.add(2)`,
    #   THEN it checks the result, and expects that `cart.total == 2` holds.
    # COVERAGE_CONTRIBUTION: Line coverage of `add` and `cart`; the share is not
    #   measured.
    # EXPECTED_OUTCOME: The test runs to its end, and passes only if `cart.total == 2`
    #   holds.
    # GAPS_MISSING: TODO: the cases that this test leaves out
    # MEANINGFULNESS_CHECK: Meaningful: it has 1 check that can fail if the code under
    #   test is wrong.
    # ---
    cart = shop.cart()
    cart.add(2)
    assert cart.total == 2
"
    );
    assert!(after.judgement.tests[0].is_blocked());

    let written =
        after.text.replace("TODO: the ID of each", "REQ-1, the").replace("TODO:", "Someone has now written down");
    let written = Checked::new("tests/test_cart.py", &written);
    assert!(!written.judgement.tests[0].is_blocked());
    assert_eq!(written.outline.tests[0].score().fraction(), 0.925);
}

#[test]
fn a_hollow_test_is_not_drafted_as_meaningful() {
    let after = fixed("test_a.py", "def test_a():\n    assert True\n");
    assert!(
        after.text.contains("MEANINGFULNESS_CHECK: TODO") && after.text.contains("EXPECTED_OUTCOME: TODO"),
        "{}",
        after.text
    );
}

const SHAPES: [(&str, &str); 22] = [
    ("test_a.py", "def test_a(): assert f(§)\n@mark\ndef test_b(): assert g()"),
    (
        "test_a.py",
        "class TestA:\n\tasync def test_a(\n\t\tself,  # a: b\n\t) -> None:  # why\n\t\t\"\"\"Doc.\"\"\"\n\t\tassert f(§)\n",
    ),
    ("test_a.py", "#!/usr/bin/env python\ndef test_a(): assert f(§)\n"),
    ("test_a.py", "def test_a():\n    \"\"\"WHY: a\n    GAP:\"\"\"\n    assert f(§)\n"),
    ("test_a.py", "def test_a():\n    # GAPS_MISSNG: a\n    # HOW:\n    assert f(§)\n"),
    ("a.test.ts", "it('a', () => expect(f(§)).toBe(1));\nit('b', () => { expect(g()).toBe(1) })"),
    ("a.test.ts", "describe('s', () => { it('a', () => { f(§) }); return it('b', () => g()) })\n"),
    ("a.test.ts", "function body() { expect(f(§)).ok }\n// eslint-disable-next-line\nit('a', body);\nit('b', body);\n"),
    ("a.test.js", "/** WHY: a\n * COV: b */\nit('a', () => {\n  expect(f(§)).toBe(1);\n});\nit('b', () => {\n});\n"),
    ("a.test.js", "it('a', () => { /* TC-1 */ expect(f(§)).toBe(1) });\n"),
    ("ATest.java", "class A {\n  /** Doc. */\n  @Test void a() { assertTrue(f(§)); } @Test void b() {}\n}\n"),
    (
        "ATest.java",
        "class A {\n  /**\n   * Test ID: TC-A-001\n   * @throws E never\n   */\n  @Test\n  void a()\n  {\n    assertTrue(f(§));\n  }\n}\n",
    ),
    ("a_test.go", "package a\n\nfunc TestA(t *testing.T) { check(t, §) }\n\nfunc TestB(t *testing.T) { // note\n}\n"),
    (
        "a_test.go",
        "package a\n// --- TC-A-001 ---\nfunc TestA(t *testing.T) {\n\tassert.True(t, f(§))\n}\n// --- TC-A-001 ---\nfunc TestB(t *testing.T) {}\n",
    ),
    ("test_a.py", "def test_a():\n    \"\"\"WHY: a\"\"\"\n    assert f(§)\n"),
    ("test_a.py", "def test_a():\n    r'''WHY: a'''\n    assert f(§)\n"),
    ("test_a.py", "def test_a():\n    \"\"\"{\"test_id\": \"TC-1\", \"why\": \"\"}\"\"\"\n    assert f(§)\n"),
    (
        "a.test.js",
        "// {\n//   \"why_generatd\": \"a\",\n//   \"gaps\": null\n// }\nit('a', () => { expect(f(§)).toBe(1) });\n",
    ),
    ("a_test.cc", "#ifdef X\nTEST(S, A) {\n#else\nTEST(S, B) {\n#endif\n  EXPECT_TRUE(f(§));\n}\n"),
    ("a_test.cc", "#if X\nTEST(S, A)\n#elif Y\nTEST(S, B)\n#else\nTEST(S, C)\n#endif\n{\n  EXPECT_TRUE(f(§));\n}\n"),
    ("a_test.cc", "TEST(S, A) { EXPECT_TRUE(f(§)); } TEST(S, B) {}\n"),
    ("a_test.cc", "TEST(S,\n     A) {\n#ifdef X\n  EXPECT_TRUE(f(§));\n#endif\n}\n"),
];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn bulk_fixes_change_only_comments_and_settle_at_once(
        shape in 0..SHAPES.len(),
        crlf: bool,
        content in r#"(\*/|/\*|\\\\|\\u000a|\\"\\"\\"|'''|`|é😀| WHY: x| utf: ignore\[x\]| long words to wrap){0,8}"#,
    ) {
        let (path, text) = SHAPES[shape];
        let text = text.replace('§', &format!("\"{content}\"")).replace('\n', if crlf { "\r\n" } else { "\n" });
        let after = fixed(path, &text).text;
        prop_assert_eq!(after.matches('\r').count(), if crlf { after.matches('\n').count() } else { 0 });
    }
}

#[test]
fn a_certain_mend_is_offered_but_never_applied_in_bulk() {
    let cases = [
        (Rule::UnfinishedAssertion, "test_a.py", "def test_a():\n    f() == 1\n", "    assert f() == 1\n"),
        (
            Rule::UnfinishedAssertion,
            "test_a.py",
            "def test_a(m):\n    assert m.called_once_with(1)\n",
            "    m.assert_called_once_with(1)\n",
        ),
        (
            Rule::UnfinishedAssertion,
            "test_a.py",
            "def test_a(m):\n    m.assert_called_once\n",
            "    m.assert_called_once()\n",
        ),
        (
            Rule::UnfinishedAssertion,
            "a.test.ts",
            "it('a', () => { expect(m).toHaveBeenCalled; });",
            "toHaveBeenCalled();",
        ),
        (
            Rule::UnawaitedAssertion,
            "a.test.ts",
            "it('a', () => { expect(f()).resolves.toBe(1); });",
            "async () => { await expect(",
        ),
        (Rule::FocusedTest, "a.test.ts", "it.only('a', () => { expect(f()).toBe(1); });", "it('a'"),
    ];
    for (rule, path, text, mended) in cases {
        let before = Checked::new(path, text);
        let after = before.fixed_by_hand(rule);
        assert!(after.text.contains(mended), "{}", after.text);
        assert_eq!(after.rules(), [Rule::MissingContract], "{}", after.text);
        assert!(fixed(path, text).rules().contains(&rule));
    }
}

#[test]
fn code_is_quoted_as_it_is_wherever_the_comment_allows() {
    let cases = [
        ("a.test.js", "it('a', () => {\n  expect(f('*/*')).toBe(1);\n});\n", "`f('*/*')`"),
        ("ATest.java", "class A {\n  @Test void a() {\n    assertTrue(f(\"\\u00e9\"));\n  }\n}\n", r#"`f("\u00e9")`"#),
        ("ATest.java", "class A {\n  @Test void a() {\n    assertTrue(f('\\u002a'));\n  }\n}\n", "`f('U+002a')`"),
        ("test_a.py", "def test_a():\n    r'''WHY: a'''\n    assert f('\\d')\n", r"`f('\d')`"),
        ("test_a.py", "def test_a():\n    '''WHY: a'''\n    assert f('\\n')\n", r"`f('\\n')`"),
        ("a.test.ts", "it('a', () => {\n  // @ts-expect-error\n  f(1);\n});\n", "the compiler rejects `f(1)`"),
    ];
    for (path, text, quoted) in cases {
        let after = fixed(path, text).text;
        assert!(after.contains(quoted), "{after}");
    }
}

#[test]
fn a_block_is_read_in_a_body_that_is_parsed_as_no_function() {
    let text = "TEST(S(a b), A(1)) {\n  // --- TC-A-001 ---\n  EXPECT_TRUE(f());\n}\n";
    assert_eq!(Checked::new("a_test.cc", text).outline.tests[0].id(), Some("TC-A-001"));
}

#[test]
fn a_block_goes_where_it_is_read_and_indented_like_the_code() {
    let bodiless = Checked::new("test_cart.py", "def test_total():\n").fixed_in_bulk();
    assert_eq!(bodiless.fixed_in_bulk().text, bodiless.text);
    let grouped = "package a\nfunc TestTotal(t *testing.T) {\n\tvar (\n\t\tsum int\n\t)\n}\n";
    assert!(Checked::new("cart_test.go", grouped).fixed_in_bulk().text.contains("{\n\t// --- TC-"));
}

#[test]
fn the_draft_names_the_call_that_gave_the_result() {
    let cases = [
        ("test_a.py", "def test_a():\n    line = parser.parse(args)\n    assert line.has('a')\n", "parser.parse(args)"),
        ("test_a.py", "def test_a():\n    cart = Cart()\n    assert cart.total() == 0\n", "cart.total()"),
        (
            "a_test.go",
            "package a\nfunc TestA(t *testing.T) {\n\tout, _ := Run(1)\n\tif !strings.Contains(out, \"a\") {\n\t\tt.Fail()\n\t}\n}\n",
            "Run(1)",
        ),
        (
            "a.test.ts",
            "it('a', async () => {\n  const load = wrap(() => { throw new Error('no') });\n  await expect(load()).rejects.toThrow();\n});\n",
            "load()",
        ),
    ];
    for (path, text, action) in cases {
        let drafted = Checked::new(path, text).fixed_in_bulk().text;
        assert!(drafted.contains(&format!("calls `{action}`")) && !drafted.contains("not reached"), "{drafted}");
    }
}
