use serde_json::json;

use crate::sandbox::Sandbox;

const BASELINE: &str = ".utf/baseline.jsonl";
const OLD: &str = "def test_b():\n    assert True\n    assert f()\n\ndef test_a():\n    f()\n";

fn adopted() -> Sandbox {
    let project = Sandbox::with(&[("test_old.py", OLD)]);
    assert_eq!(project.utf(&["check", "--write-baseline"]).code, 0);
    project
}

#[test]
fn it_is_sorted_and_holds_no_line_numbers() {
    let project = adopted();
    insta::assert_snapshot!(project.read(BASELINE));
    project.write("test_old.py", format!("\n\n{OLD}"));
    let ran = project.check(&[]);
    assert_eq!((ran.code, &ran.json()["findings"]), (0, &json!([])));
    assert_eq!(ran.json()["summary"], json!({"files": 1, "tests": 2, "passed": 0, "blocked": 0, "waived": 2}));
}

#[test]
fn a_new_finding_in_a_waived_test_counts() {
    let project = adopted();
    project.write("test_old.py", OLD.replace("assert f()", "assert f()\n    assert 1"));
    assert_eq!(project.check(&[]).column("findings", "rule"), ["constant-assertion"]);

    // The constant assertion was harmless beside a real one. Now it is all that is left.
    project.write("test_old.py", OLD.replace("assert f()", "f()"));
    assert_eq!(project.check(&[]).column("tests", "blocked"), ["true", "false"]);
}

#[test]
fn bulk_fixes_skip_waived_tests() {
    let project = adopted();
    project.write("test_old.py", format!("{OLD}\ndef test_new():\n    assert g()\n"));
    assert_eq!(project.check(&["--fix"]).column("tests", "id"), ["null", "null", "TC-OLD-001"]);
}

#[test]
fn entries_that_no_longer_apply_are_reported_and_pruned() {
    let project = adopted();
    project.write("test_old.py", OLD.replace("    f()", "    assert f(1)"));
    project.write("test_new.py", "def test_new():\n    assert g()\n");
    assert_eq!(project.check(&["test_new.py"]).column("findings", "rule"), ["missing-contract"]);
    assert_eq!(project.check(&["--select", "contract"]).column("findings", "rule"), ["missing-contract"]);
    assert_eq!(project.check(&[]).column("findings", "file"), ["test_new.py", BASELINE]);

    assert_eq!(project.check(&["--prune-baseline"]).column("findings", "rule"), ["missing-contract"]);
    assert!(!project.read(BASELINE).contains("no-assertion") && !project.read(BASELINE).contains("test_new"));
}

#[test]
fn writing_it_for_some_files_keeps_the_entries_of_the_others() {
    let project = adopted();
    project.write("test_new.py", "def test_new():\n    assert g()\n");
    assert_eq!(project.check(&["--write-baseline", "test_new.py"]).code, 0);
    assert_eq!(project.check(&[]).json()["summary"]["waived"], 3);
}

#[test]
fn a_damaged_or_newer_one_is_an_error_and_is_not_overwritten() {
    for (text, cause) in
        [("{\"utf_baseline\":2}\n", ":1: format 2"), ("{\"utf_baseline\":1}\n<<<<<<< HEAD\n", ":2: a merge conflict")]
    {
        let project = Sandbox::with(&[("test_old.py", OLD), (BASELINE, text)]);
        let ran = project.check(&["--write-baseline"]);
        assert!(ran.code == 2 && ran.err.contains(cause), "{}", ran.err);
        assert_eq!(project.read(BASELINE), text);
    }
}

#[test]
fn its_entries_follow_a_file_that_is_moved() {
    let project = adopted();
    std::fs::remove_file(project.root.join("test_old.py")).unwrap();
    project.write("unit/test_moved.py", OLD);
    assert_eq!(project.check(&["--prune-baseline"]).column("findings", "rule"), [""; 0]);
    assert!(!project.read(BASELINE).contains("test_old.py"));
    project.write("test_copy.py", OLD);
    assert_eq!(project.check(&[]).json()["summary"]["blocked"], 2);
}

#[test]
fn a_faulty_line_is_named_once() {
    let ran = Sandbox::with(&[(BASELINE, "{\"utf_baseline\":1}\n{\"file\":\"a\"}\n")]).check(&[]);
    assert!(ran.err.contains(":2:12: not a baseline entry: missing field `rule`\n"), "{}", ran.err);
}
