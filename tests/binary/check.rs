//! `utf check`: verdicts, exit codes and fixes.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox, contracted};

const BARE: &str = "def test_total():\n    assert total([2, 3]) == 5\n";

#[test]
fn the_example_project_passes_with_a_note() {
    let ran = Sandbox::copy_of("examples/shop").utf(&["check"]);
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    insta::assert_snapshot!(ran.out);
}

#[test]
fn json_names_each_test_and_finding_by_its_place() {
    let project = Sandbox::with(&[(
        "tests/test_cart.py",
        "class TestCart:\n    x = 'é😀'\n    def test_total(self):\n        x = 'é😀'; assert True\n",
    )]);
    let ran = project.check(&[]);
    assert_eq!(ran.code, 1);
    assert_eq!(ran.json()["summary"], json!({"files": 1, "tests": 1, "passed": 0, "blocked": 1, "waived": 0}));
    let test = json!({"file": "tests/test_cart.py", "line": 3, "suite": ["TestCart"], "name": "test_total", "id": null, "score": 0.0, "hollow": true, "blocked": true});
    assert_eq!(ran.json()["tests"], json!([test]));
    assert_eq!(ran.column("findings", "rule"), ["missing-contract", "constant-assertion"]);
    assert_eq!(ran.column("findings", "severity"), ["warning", "error"]);
    assert_eq!(ran.column("findings", "column"), ["9", "19"]);
}

#[test]
fn a_block_counts_in_the_body_or_directly_above_but_not_on_the_class() {
    let block = |id: &str| {
        contracted("test", id, "REQ-1", "")
            .lines()
            .skip(1)
            .map(|line| format!("{line}\n"))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    let text = format!(
        "class TestCart:\n{}\n\n    def test_below_class_comment(self):\n        assert a()\n\n{}\n    @mark\n    def test_above(self):\n        assert b()\n",
        block("TC-A-001"),
        block("TC-A-002")
    );
    assert_eq!(Sandbox::with(&[("test_a.py", &text)]).check(&[]).column("tests", "id"), ["null", "TC-A-002"]);
}

#[test]
fn a_duplicate_id_is_found_from_one_file_and_names_the_other_place() {
    let project = Sandbox::with(&[
        ("a/test_a.py", &contracted("test_a", "TC-CART-001", "REQ-1", "assert a()")),
        ("b/test_b.py", &contracted("test_b", "TC-CART-001", "REQ-1", "assert b()")),
    ]);
    let ran = project.check(&["b/test_b.py"]);
    assert_eq!(
        (ran.code, ran.column("findings", "message")),
        (1, vec!["TC-CART-001 is also used by the test at a/test_a.py:1".to_owned()])
    );

    assert_eq!(project.check(&["--fix"]).column("tests", "id"), ["TC-CART-001", "TC-CART-002"]);
}

#[test]
fn new_ids_are_unique_across_files_that_were_not_named() {
    let project = Sandbox::with(&[
        ("a/test_cart.py", &contracted("test_a", "TC-CART-041", "REQ-1", "assert a()")),
        ("b/test_cart.py", BARE),
    ]);
    let ran = project.check(&["--fix", "b"]);
    assert_eq!((ran.code, ran.column("tests", "id")), (1, vec!["TC-CART-042".to_owned()]));
    assert_eq!(ran.json()["summary"]["fixed"], 1);
}

#[test]
fn nothing_to_judge_is_a_pass_only_for_named_files() {
    let project = Sandbox::with(&[("src/db.py", "def test_connection():\n    pass\n"), ("notes.txt", "")]);
    assert_eq!(project.utf(&["check", "src/db.py", "notes.txt"]).code, 0);
    assert_eq!(project.utf(&["check", "src"]).code, 3);
    assert_eq!(project.utf(&["check", "--exit-zero"]).code, 0);
    let missing = project.utf(&["check", "nowhere.py"]);
    assert!(missing.code == 2 && missing.err.contains("nowhere.py"), "{}", missing.err);
}

#[test]
fn a_rule_that_is_left_out_does_not_block() {
    let project = Sandbox::with(&[("test_a.py", BARE)]);
    assert_eq!(project.check(&["--select", "hollow"]).code, 0);
    assert_eq!(project.check(&["--ignore", "missing-contract,low-score"]).code, 0);
    let unknown = project.check(&["--select", "no-asertion"]);
    assert!(unknown.code == 2 && unknown.err.contains("did you mean `no-assertion`"), "{}", unknown.err);
}

#[test]
fn an_inline_ignore_needs_a_reason_and_something_to_ignore() {
    let text = "\
def test_smoke():
    start()  # utf: ignore[no-assertion] starting must not raise

# utf: ignore[no-assertion]
def test_no_reason():
    stop()

def test_unused():
    # utf: ignore[no-assertion] an old remark
    assert start()
";
    let ran = Sandbox::with(&[("test_a.py", text)]).check(&["--select", "hollow"]);
    assert_eq!(ran.json()["summary"], json!({"files": 1, "tests": 3, "passed": 1, "blocked": 1, "waived": 1}));
    assert_eq!(ran.column("tests", "hollow"), ["true", "true", "false"]);
    assert_eq!(ran.column("findings", "rule"), ["invalid-ignore", "no-assertion", "unused-ignore"]);
}

#[test]
fn paths_are_shown_from_the_working_directory() {
    let project = Sandbox::with(&[(".utf/.gitignore", ""), ("a/test_a.py", BARE), ("b/test_b.py", BARE)]);
    let from_a = |arguments: &[&str]| {
        Ran::from(project.command(arguments).current_dir(project.root.join("a"))).column("tests", "file")
    };
    assert_eq!(from_a(&["check", "--format", "json"]), ["test_a.py"]);
    assert_eq!(from_a(&["check", "--format", "json", ".."]), ["test_a.py", "../b/test_b.py"]);
}

#[test]
fn a_page_says_how_to_go_on_and_keeps_the_verdict() {
    let ran = Sandbox::copy_of("examples/shop").check(&["--limit", "1", "--offset", "1"]);
    assert_eq!(ran.column("tests", "id"), ["TC-CART-002"]);
    assert_eq!(ran.json()["tests_page"], json!({"total": 3, "offset": 1, "next_offset": 2}));
    assert_eq!(ran.json()["summary"]["tests"], 3);
}

#[test]
fn checking_writes_nothing() {
    let project = Sandbox::copy_of("examples/shop");
    let before = project.files();
    assert_eq!(project.utf(&["check"]).code, 0);
    assert_eq!(project.files(), before);
}

#[test]
fn a_rule_is_explained_with_examples() {
    let ran = Sandbox::with(&[]).utf(&["rule", "stub-assertion"]);
    assert_eq!(ran.code, 0);
    insta::assert_snapshot!(ran.out);
}
