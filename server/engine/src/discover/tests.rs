use proptest::prelude::*;

use crate::testing::{Checked, seeded, with_file};
use crate::{EditMemory, Limit, Outline, Rule};

/// Each file has three tests, with `§` in the body of the second.
const FILES: [(&str, &str, [&str; 3]); 5] = [
    (
        "test_a.py",
        "class TestA:\n    def test_a(self):\n        assert f()\n\n    def test_b(self):\n        §\n\n    def test_c(self):\n        assert g()\n",
        ["TestA.test_a", "TestA.test_b", "TestA.test_c"],
    ),
    (
        "a.test.ts",
        "it('a', () => {\n  expect(f()).toBe(1);\n});\nit('b', () => {\n  §\n});\nit('c', () => {\n  expect(g()).toBe(1);\n});\n",
        ["a", "b", "c"],
    ),
    (
        "ATest.java",
        "class A {\n  @Test void a() {\n    assertTrue(f());\n  }\n  @Test void b() {\n    §\n  }\n  @Test void c() {\n    assertTrue(g());\n  }\n}\n",
        ["A.a", "A.b", "A.c"],
    ),
    (
        "a_test.go",
        "package a\nfunc TestA(t *testing.T) {\n\tif f() {\n\t\tt.Fail()\n\t}\n}\nfunc TestB(t *testing.T) {\n\t§\n}\nfunc TestC(t *testing.T) {\n\tif g() {\n\t\tt.Fail()\n\t}\n}\n",
        ["TestA", "TestB", "TestC"],
    ),
    (
        "a_test.cc",
        "TEST(S, A) {\n  EXPECT_TRUE(f());\n}\nTEST(S, B) {\n  §\n}\nTEST(S, C) {\n  EXPECT_TRUE(g());\n}\n",
        ["S.A", "S.B", "S.C"],
    ),
];

#[test]
fn a_half_typed_test_does_not_hide_its_neighbours() {
    for (path, text, names) in FILES {
        for typed in ["x = f(", "x = [1, 2", "if (x) {", "x = \"abc", "x.", "f(1,, {"] {
            let checked = Checked::new(path, &text.replace('§', typed));
            let found = checked.names();
            let verdict = |name: &str| {
                found
                    .iter()
                    .position(|found| found.rsplit('.').next() == name.rsplit('.').next())
                    .map(|at| &checked.judgement.tests[at])
            };
            for name in [names[0], names[2]] {
                assert!(verdict(name).is_some_and(|verdict| !verdict.hollow), "{path} with `{typed}`: {found:?}");
            }
            // The broken test is never passed in silence.
            let is_accounted_for =
                checked.rules().contains(&Rule::SyntaxError) || verdict(names[1]).is_some_and(|verdict| verdict.hollow);
            assert!(is_accounted_for, "{path} with `{typed}`: {:?}", checked.rules());
        }
    }
}

#[test]
fn a_broken_python_file_keeps_its_classes() {
    let (path, text, names) = FILES[0];
    assert_eq!(Checked::new(path, &text.replace('§', "x = f(")).names(), names);
}

#[test]
fn titles_are_given_as_the_runner_shows_them() {
    let text = "describe(Cart.name, () => { it('it\\'s ' + kind + `!`, () => {}); test(async function named() {}); });";
    assert_eq!(Checked::new("a.test.js", text).names(), ["Cart.name.it's ${kind}!", "Cart.name.named"]);
}

#[test]
fn no_googletest_macro_is_lost() {
    let text = "namespace {\nTEST_P(WITH(S), FOO(A, 1)) {\n  EXPECT_TRUE(f());\n}\n#ifdef X\nTEST(S, DISABLED_B) {\n#else\n// why\nTEST(S, B) {\n#endif\n  EXPECT_TRUE(g());\n}\n}\n";
    let checked = Checked::new("a_test.cc", text);
    assert_eq!(checked.names(), ["WITH(S).FOO(A, 1)", "S.DISABLED_B", "S.B"]);
    assert!(checked.judgement.tests.iter().all(|verdict| !verdict.hollow && !verdict.has(Rule::DuplicateBody)));
}

#[test]
fn absurd_nesting_is_refused_without_overflowing_the_stack() {
    let chains = [
        "(".repeat(100_000),
        format!("x = {}1{}", "[".repeat(3_000), "]".repeat(3_000)),
        format!("x = a{}", ".b()".repeat(50_000)),
    ];
    for (path, ..) in FILES {
        for code in &chains {
            let text = if path.ends_with("py") || path.ends_with("ts") {
                code.clone()
            } else {
                format!("class A {{ void f() {{ {code}; }} }}")
            };
            let text = if path.ends_with("go") {
                format!("package a\nfunc f() {{ {} }}", code.replace('[', "(").replace(']', ")"))
            } else {
                text
            };
            let text = if path.ends_with("py") || path.ends_with("ts") {
                text
            } else {
                text.replace('[', "(").replace(']', ")")
            };
            assert!(
                matches!(with_file(path, &text, |file| Outline::of(&file, None)), Err(Limit::Depth(_))),
                "{path}: {}",
                &code[..20]
            );
        }
    }
    let indented: String = (0..600).map(|depth| format!("{}if x:\n", " ".repeat(depth))).collect();
    assert!(matches!(with_file("test_a.py", &indented, |file| Outline::of(&file, None)), Err(Limit::Indentation(_))));
}

#[test]
fn an_open_bracket_in_one_test_costs_the_others_nothing() {
    let java = "class CartTest {\n  @Test\n  void adds() {\n    assertEquals(total(2,\n    assertTrue(a);\n  }\n\n  \
        @Test\n  void empties() {\n    holds(cart);\n  }\n\n  void holds(Cart cart) {\n    assertTrue(cart.ok());\n  }\n}\n";
    let python = "class TestCart:\n    @slow\n    def test_adds(self):\n        assert total([2\n        assert a\n\n    \
        def test_empties(self):\n        self.holds(cart)\n\n    def holds(self, cart):\n        assert cart.ok\n";
    let older = java.replace("CartTest", "OldTest extends TestCase").replace("@Test\n  void ", "public void test_");
    for (path, text) in [("CartTest.java", java), ("OldTest.java", &older), ("test_cart.py", python)] {
        let checked = Checked::new(path, text);
        let last = checked.judgement.tests.last().unwrap();
        assert!(checked.names().concat().ends_with("empties") && !last.hollow, "{path}");
        let errors = checked.judgement.all_findings().filter(|(_, finding)| finding.rule == Rule::SyntaxError);
        let lines: Vec<u32> = errors.map(|(_, error)| checked.outline.place(error.span).line).collect();
        assert!(matches!(lines[..], [2..=5]), "{path}: {lines:?}");
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_reparse_after_any_edit_equals_a_fresh_parse(
        file in 0..FILES.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..6_usize, "[(){}\"'#/*:;\n é@]{0,3}|assert x|# WHY: a\n# HOW: b\n"), 1..6),
    ) {
        let (path, template, _) = FILES[file];
        let (mut text, mut memory) = (template.replace('§', "f()"), EditMemory::default());
        for (at, length, inserted) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), &inserted);
            let incremental = with_file(path, &text, |file| Outline::of(&file, Some(&mut memory))).unwrap();
            let fresh = Checked::new(path, &text);
            prop_assert_eq!(format!("{:?}", incremental.tests), format!("{:?}", fresh.outline.tests));
            fresh.fixed_in_bulk();
        }
    }
}
