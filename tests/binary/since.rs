//! `utf check --since`.

use crate::sandbox::{Ran, Sandbox};

const SUITE: &str = "\
from helpers import is_paid

def test_total():
    cart = load()
    assert cart.count == 2
    assert cart.total == 5

def test_paid():
    is_paid(load())

def test_old_and_hollow():
    load()
";

fn committed() -> Sandbox {
    let project = Sandbox::with(&[
        ("tests/test_cart.py", SUITE),
        ("tests/helpers.py", "def is_paid(cart):\n    assert cart.paid\n"),
    ]);
    project.commit();
    project
}

fn since_head(project: &Sandbox) -> Ran {
    project.check(&["--since", "HEAD", "--ignore", "contract"])
}

fn after_replacing(old: &str, new: &str) -> (i32, Vec<String>) {
    let project = committed();
    assert!(SUITE.contains(old));
    project.write("tests/test_cart.py", SUITE.replace(old, new));
    let ran = since_head(&project);
    (ran.code, ran.column("findings", "rule"))
}

#[test]
fn only_new_and_changed_tests_are_judged() {
    let project = committed();
    assert_eq!((since_head(&project).code, since_head(&project).json()["summary"]["tests"].as_u64()), (0, Some(0)));
    project.write("tests/test_cart.py", format!("import os\n{}", SUITE.replace("== 5", "== 6")));
    project.write("tests/test_untracked.py", "def test_new():\n    pass\n");
    assert_eq!(since_head(&project).column("tests", "name"), ["test_total", "test_new"]);
}

#[test]
fn weakening_fails_the_gate() {
    let cases = [
        ("    assert cart.total == 5\n", "", "removed-assertion"),
        ("assert cart.total == 5", "assert cart.total > 0", "loosened-assertion"),
        ("assert cart.total == 5", "assert cart is not None", "loosened-assertion"),
        ("def test_total", "@pytest.mark.skip(reason='later')\ndef test_total", "new-skip"),
        ("    cart = load()", "    pytest.skip('later')\n    cart = load()", "new-skip"),
    ];
    for (old, new, rule) in cases {
        assert_eq!(after_replacing(old, new), (1, vec![rule.to_owned()]), "{new}");
    }
}

#[test]
fn rewriting_renaming_and_waiving_do_not() {
    let cases = [
        ("assert cart.total == 5", "assert 5 == cart.total"),
        ("assert cart.total == 5", "assert cart.sum() == 5"),
        ("def test_total", "def test_sum"),
        ("assert cart.total == 5", "# utf: ignore[removed-assertion] totals moved to the invoice"),
    ];
    for (old, new) in cases {
        assert_eq!(after_replacing(old, new), (0, Vec::new()), "{new}");
    }
}

#[test]
fn a_deleted_test_is_a_warning_and_a_moved_one_is_nothing() {
    assert_eq!(after_replacing("def test_paid():\n    is_paid(load())\n", ""), (0, vec!["deleted-test".to_owned()]));
    let project = committed();
    project.git(&["mv", "tests/test_cart.py", "tests/test_basket.py"]);
    assert_eq!(since_head(&project).column("findings", "rule"), [""; 0]);
    project.git(&["rm", "--quiet", "--force", "tests/test_basket.py"]);
    assert_eq!(since_head(&project).column("findings", "rule"), ["deleted-test"; 3]);
}

#[test]
fn gutting_a_helper_weakens_the_tests_that_rely_on_it() {
    let project = committed();
    project.write("tests/helpers.py", "def is_paid(cart):\n    return cart.paid\n");
    let ran = since_head(&project);
    assert_eq!((ran.code, ran.column("tests", "name")), (1, vec!["test_paid".to_owned()]));
}

#[test]
fn every_language_reports_a_loosened_assertion() {
    let cases = [
        ("a.test.ts", "it('a', () => { § });", "expect(f()).toBe(1);", "expect(f()).toBeDefined();"),
        ("ATest.java", "class A { @Test void a() { § } }", "assertEquals(1, f());", "assertNotNull(f());"),
        ("a_test.go", "package a\nfunc TestA(t *testing.T) { if § { t.Fail() } }", "f() != 1", "f() == 0"),
        ("a_test.cc", "TEST(S, A) { § }", "EXPECT_EQ(f(), 1);", "EXPECT_GT(f(), 0);"),
    ];
    let project = Sandbox::with(&[]);
    cases.iter().for_each(|(file, text, exact, _)| project.write(file, text.replace('§', exact)));
    project.commit();
    cases.iter().for_each(|(file, text, _, loose)| project.write(file, text.replace('§', loose)));
    assert_eq!(since_head(&project).column("findings", "rule"), ["loosened-assertion"; 4]);
}

#[test]
fn what_others_added_to_the_ref_does_not_look_deleted() {
    let project = committed();
    project.git(&["branch", "feature"]);
    project.write("tests/test_theirs.py", "def test_theirs():\n    assert g()\n");
    project.commit();
    project.git(&["checkout", "--quiet", "feature"]);
    assert_eq!(project.check(&["--since", "main"]).column("findings", "rule"), [""; 0]);
}

#[test]
fn a_bad_ref_is_a_usage_error() {
    for reference in ["nowhere", "--output=x"] {
        let ran = committed().check(&[&format!("--since={reference}")]);
        assert!(ran.code == 2 && ran.err.contains(reference), "{}", ran.err);
    }
}

/// Each case is a test before, the test after, and the one weakening rule that the change breaks, if any.
fn assert_changes(file: &str, frame: &str, cases: &[(&str, &str, &str)]) {
    let project = Sandbox::with(&[]);
    let path = |case: usize| format!("case{case}/{file}");
    cases.iter().enumerate().for_each(|(case, (old, ..))| project.write(&path(case), frame.replace('§', old)));
    project.commit();
    let wrong = cases.iter().enumerate().filter_map(|(case, (old, new, rule))| {
        project.write(&path(case), frame.replace('§', new));
        let mut rules =
            project.check(&["--since", "HEAD", "--select", "weakening", &path(case)]).column("findings", "rule");
        rules.dedup();
        (rules.join(" ") != *rule).then(|| format!("{old} -> {new}: {rules:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

const REMOVED: &str = "removed-assertion";
const LOOSENED: &str = "loosened-assertion";

#[test]
fn a_python_claim_is_lost_only_if_nothing_stands_for_it() {
    let frame = "def is_paid(c):\n    assert c.paid\n\ndef holds(c, n, t):\n    assert c.count == n\n    assert c.total == t\n\ndef test_a():\n    cart = load()\n    §\n";
    let both = "assert cart.count == 2; assert cart.total == 5";
    let cases = [
        (both, "assert cart.count == 2; assert cart.owner == 'me'", REMOVED),
        (both, "is_paid(cart)", REMOVED),
        (both, "assert cart.count == 2; show(cart)", REMOVED),
        ("assert cart.paid and cart.sent", "assert cart.paid", REMOVED),
        ("holds(cart, 2, 5)", "assert cart.count == 2", REMOVED),
        ("assert cart.total == 5", "assert cart.total == mock.ANY", REMOVED),
        ("assert cart.total == 5", "assert cart.total == pytest.approx(5)", LOOSENED),
        ("assert cart.total == 5", "assert cart.total == 5 or cart.empty", LOOSENED),
        ("assert cart.row == {'a': 1, 'b': 2}", "assert cart.row == {'a': 1, 'b': ANY}", LOOSENED),
        ("assert cart.lines == [7, 8]", "assert len(cart.lines) == 2", LOOSENED),
        ("save.assert_called_with(5)", "save.assert_called_with(ANY)", LOOSENED),
        ("save.assert_called_with(5)", "save.assert_called()", LOOSENED),
        ("with pytest.raises(E, match='x'): f()", "with pytest.raises(E): f()", LOOSENED),
        (both, "assert cart.count == 2 and cart.total == 5", ""),
        (both, "assert (cart.count, cart.total) == (2, 5)", ""),
        (both, "assert cart == Cart(2, 5)", ""),
        (both, "holds(cart, 2, t=5)", ""),
        (both, "total = cart.total; assert total == 5; assert cart.count == 2", ""),
        (both, "assert cart.count == 2\n\ndef test_b():\n    cart = load()\n    assert cart.total == 5", ""),
        ("holds(cart, 2, 5)", both, ""),
        ("assert cart.row == {'a': 1, 'b': 2}", "assert cart.row['a'] == 1; assert cart.row['b'] == 2", ""),
        ("assert cart.total > 0; assert cart.total < 9", "assert 0 < cart.total < 9", ""),
        ("assert len(cart.lines) == 0", "assert not cart.lines", ""),
        ("assert isinstance(cart, Cart)", "self.assertIsInstance(cart, Cart)", ""),
    ];
    assert_changes("test_a.py", frame, &cases);
}

#[test]
fn tables_renames_helpers_and_skips_are_followed() {
    let plain = "def test_a():\n    assert double(2) == 4\n    assert double(3) == 6\n";
    let table =
        "@pytest.mark.parametrize('n, out', [(2, 4), (3, 6)])\ndef test_a(n, out):\n    assert double(n) == out\n";
    let helped = "def check(c):\n    assert c.paid\n    assert c.total == 5\n\ndef test_a():\n    check(load())\n";
    let class = "class TestA:\n    def setUp(self):\n        pass\n    def test_a(self):\n        assert f()\n";
    let cases = [
        (plain, table, ""),
        (plain, &table.replace(", (3, 6)", ""), REMOVED),
        (plain, "def test_doubles():\n    assert double(2) == 4\n", REMOVED),
        (plain, "def test_other():\n    assert half(8) == 1\n", "deleted-test"),
        (plain, &format!("pytest.skip('later', allow_module_level=True)\n{plain}"), "new-skip"),
        (class, &class.replace("pass", "self.skipTest('later')"), "new-skip"),
        (helped, &helped.replace("    assert c.paid\n", ""), REMOVED),
        (helped, &helped.replace("== 5", "> 0"), LOOSENED),
        (helped, &helped.replace("check", "is_settled"), ""),
    ];
    assert_changes("test_a.py", "§", &cases);
}

#[test]
fn claims_are_compared_in_every_language() {
    let both = "expect(c.count).toBe(2); expect(c.total).toBe(5);";
    let scripts = [
        (both, "expect(c).toMatchObject({ count: 2, total: 5 });", ""),
        (both, "expect(c).toMatchObject({ count: 2 });", LOOSENED),
        (both, "expect(c.count).toBe(2); expect(c.total).toEqual(expect.anything());", LOOSENED),
        ("get().expect(200); get().expect('ok');", "get().expect(200).expect('ok');", ""),
        ("get().expect(200).expect('ok');", "get().expect(200);", REMOVED),
    ];
    assert_changes("a.test.ts", "it('a', () => { § });", &scripts);
    let chained = "assertThat(c).isNotNull().hasSize(2);";
    let java = [
        ("assertThat(c).isNotNull(); assertThat(c).hasSize(2);", chained, ""),
        (chained, "assertThat(c).isNotNull();", REMOVED),
        ("assertEquals(2, c.size());", "assertThat(c).hasSize(2);", ""),
        ("verify(m).save(5);", "verify(m).save(anyInt());", LOOSENED),
        ("assertTrue(f());", "assumeTrue(false); assertTrue(f());", "new-skip"),
    ];
    assert_changes("ATest.java", "class A { @Test void a() { § } }", &java);
    let either = "if f() != 1 || g() != 2 { t.Fail() }";
    let go = [
        (either, "if f() != 1 { t.Fail() }", REMOVED),
        (either, "assert.Equal(t, 1, f()); assert.Equal(t, 2, g())", ""),
    ];
    assert_changes("a_test.go", "package a\nfunc TestA(t *testing.T) { § }", &go);
    let cpp = [
        ("EXPECT_TRUE(f() && g());", "EXPECT_TRUE(f());", REMOVED),
        ("EXPECT_EQ(f(), 1.0);", "EXPECT_NEAR(f(), 1.0, 0.5);", LOOSENED),
        ("EXPECT_TRUE(f() == 1);", "EXPECT_EQ(f(), 1);", ""),
    ];
    assert_changes("a_test.cc", "TEST(S, A) { § }", &cpp);
}

#[test]
fn a_helper_is_weakened_however_far_from_its_test() {
    let inner = "def is_settled(cart):\n    assert cart.paid\n    assert cart.sent\n";
    let project = committed();
    project.write("tests/inner.py", inner);
    project.write("tests/helpers.py", "from inner import is_settled\n\ndef is_paid(cart):\n    is_settled(cart)\n");
    project.commit();
    project.write("tests/inner.py", inner.replace("    assert cart.sent\n", ""));
    assert_eq!(since_head(&project).column("findings", "message"), ["`is_paid(load())` checks less than it did"]);
}

#[test]
fn an_ignore_excuses_only_the_change_that_adds_it() {
    let waived = "def test_a():\n    # utf: ignore[removed-assertion] moved to the invoice\n    assert f()\n";
    let before = format!("{waived}    assert g() == 2\n");
    assert_changes(
        "test_a.py",
        "§",
        &[(&before, waived, REMOVED), (&before, &waived.replace("invoice", "receipt"), "")],
    );
}

#[test]
fn formatting_changes_no_test() {
    let project = Sandbox::with(&[
        ("test_a.py", "def test_a():\n    assert f('a', [1,2]) == 'b'\n"),
        ("a.test.js", "it('a', () => { expect(f({'k': 1}, x => x)).toBe('it\\'s') })"),
    ]);
    project.commit();
    project.write("test_a.py", "def test_a():\n    assert (\n        f(\"a\", [1, 2,],)\n        == \"b\"\n    )\n");
    project.write("a.test.js", "it(\"a\", () => {\n  expect(f({ k: 1 }, (x) => x)).toBe(\"it's\");\n});\n");
    assert_eq!(project.check(&["--since", "HEAD"]).column("tests", "name"), [""; 0]);
}

#[test]
fn the_weakening_rules_ask_for_a_revision() {
    let ran = committed().check(&["--select", "weakening"]);
    assert!(ran.code == 2 && ran.err.contains("--since"), "{}", ran.err);
}
