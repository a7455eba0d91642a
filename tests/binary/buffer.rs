//! What the VS Code extension asks of `utf mcp`: verdicts on unsaved text, tests for a selection, and the root of a file.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, contracted};

const TWO_TESTS: &str = "def test_one():\n    assert f(1) == 1\n\n\ndef test_two():\n    assert f(2) == 2\n";

fn column<'r>(report: &'r Value, list: &str, key: &str) -> Vec<&'r str> {
    report[list].as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

fn check(project: &Sandbox, path: &str, buffer: Value) -> Value {
    project.agent(&[]).call("check_tests", json!({"paths": [path], "buffer": buffer}))
}

#[test]
fn a_file_that_is_not_there_yet_is_judged_with_the_project() {
    let saved = contracted("test_saved", "TC-CART-001", "REQ-1", "assert total([1]) == 1");
    let project = Sandbox::with(&[("test_saved.py", &saved), ("cart.py", "def total(prices):\n    return 1\n")]);
    let before = project.files();
    let text = format!("from cart import total\n{}", saved.replace("test_saved", "test_new"));
    let report = check(&project, "new/test_new.py", json!({"text": text}));
    assert_eq!(column(&report, "tests", "file"), ["new/test_new.py"]);
    assert!(column(&report, "findings", "rule").contains(&"duplicate-id"), "{report}");
    assert_eq!(report["buffer"]["imports"], json!(["cart.py"]));
    assert_eq!(project.files(), before);

    let replacing = check(&project, "test_saved.py", json!({"text": text}));
    assert_eq!(column(&replacing, "tests", "name"), ["test_new"]);
    assert_eq!(replacing["summary"]["passed"], 1);
}

#[test]
fn drafts_keep_to_the_lines_and_leave_the_file_alone() {
    let project = Sandbox::with(&[("test_a.py", "")]);
    let report = check(&project, "test_a.py", json!({"text": TWO_TESTS, "lines": [6, 6], "draft": true}));
    assert_eq!(column(&report, "tests", "name"), ["test_two"]);
    let (first, second) = report["buffer"]["text"].as_str().unwrap().split_once("def test_two").unwrap();
    assert!(!first.contains("TC-") && second.contains("TC-"), "{report}");
    assert_eq!(project.read("test_a.py"), "");
}

#[test]
fn an_edit_that_weakens_a_test_is_reported_even_outside_the_lines() {
    let project = Sandbox::with(&[]);
    let edited =
        |text: String| check(&project, "test_a.py", json!({"text": text, "earlier": TWO_TESTS, "lines": [5, 6]}));
    let moved = edited(format!("import os\n\n\n\n\n{TWO_TESTS}"));
    assert_eq!(column(&moved, "tests", "name"), ["test_two"]);
    let loosened = edited(TWO_TESTS.replace("f(1) == 1", "f(1) is not None"));
    assert!(column(&loosened, "findings", "rule").contains(&"loosened-assertion"), "{loosened}");
    let deleted = edited("def test_one():\n    assert f(1) == 1\n".to_owned());
    assert!(column(&deleted, "findings", "rule").contains(&"deleted-test"), "{deleted}");
}

#[test]
fn a_buffer_needs_one_file() {
    let project = Sandbox::with(&[]);
    let mut agent = project.agent(&[]);
    let mut error = |paths: Value| agent.error("check_tests", json!({"paths": paths, "buffer": {"text": ""}}));
    assert!(error(json!([])).contains("exactly one path"));
    assert!(error(json!(["."])).contains("is a folder"));
}

#[test]
fn health_names_the_root_of_a_path() {
    let project = Sandbox::with(&[("inner/.utf/utf-config.yaml", ""), ("inner/tests/test_a.py", "")]);
    let health = project.agent(&[]).call("health", json!({"path": "inner/tests/test_a.py"}));
    assert!(health["project_dir"].as_str().unwrap().ends_with("inner"), "{health}");
}

#[test]
fn tests_for_a_selection_go_to_a_file_that_is_free() {
    let source = "class Cart:\n    def one(self):\n        return 1\n\n    def two(self):\n        return 2\n";
    let project = Sandbox::with(&[("cart.py", source), ("tests/test_cart.py", ""), ("tests/test_cart_more.py", "")]);
    let mut agent = project.agent(&[]);
    let result = agent.call("generate_tests", json!({"file_path": "cart.py", "lines": [6, 6], "new_file": true}));
    assert_eq!(result["suggested_path"], "tests/test_cart_more2.py");
    let code = result["suite_code"].as_str().unwrap();
    assert!(code.contains(".two()") && !code.contains(".one()"), "{code}");
    let between = agent.call("generate_tests", json!({"file_path": "cart.py", "lines": [4, 4]}));
    assert!(between["gaps"].to_string().contains("in those lines"), "{between}");
}
