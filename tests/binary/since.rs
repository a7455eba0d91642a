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
        ("    assert cart.count == 2\n    assert cart.total == 5", "    is_paid(cart)"),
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
