//! Running a test from the editor. A script stands in for pytest; `tests/e2e` has the real one.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::lsp_client::{Editor, range, utf};
use crate::results::FAILED;
use crate::sandbox::{Sandbox, contracted};

const STAND_IN: &str = r#"#!/bin/sh
cp "$UTF_SELECTION" chosen
[ -e hang ] && sleep 600
cat events >> "$UTF_EVENTS"
! grep -q '"failed"' events
"#;

fn shop() -> Sandbox {
    let shop = Sandbox::shop();
    shop.write(".venv/bin/python", STAND_IN);
    std::fs::set_permissions(shop.root.join(".venv/bin/python"), Permissions::from_mode(0o755)).unwrap();
    shop
}

fn editor_on(shop: &Sandbox, params: Value) -> (Editor, String) {
    let mut command = utf();
    command.env("UTF_CACHE_DIR", shop.beside("cache"));
    let mut editor = Editor::start_with(command, &[&shop.root], params);
    let uri = editor.open_file(shop, "test_cart.py");
    (editor, uri)
}

/// What the next run reports of `test_sum`, whose assertion is on line 13.
fn will_end(shop: &Sandbox, outcome: &str) {
    let file = shop.root.canonicalize().unwrap().join("test_cart.py");
    let failure =
        json!({"kind": "assertion", "message": "assert 4 == 5", "trace": "", "frames": [[file, 1], [file, 13]]});
    let case = json!({
        "event": "finish", "key": "1", "classname": "test_cart", "name": "test_sum", "titles": ["test_sum"],
        "file": file, "outcome": outcome, "failure": (outcome == "failed").then_some(failure),
    });
    shop.write("events", format!("{case}\n{}\n", json!({"event": "end"})));
}

fn lens(editor: &mut Editor, uri: &str, title: &str) -> Option<Value> {
    let lenses = editor.list("codeLens", uri);
    lenses.as_array()?.iter().map(|lens| lens["command"].clone()).find(|command| command["title"] == title)
}

fn click(editor: &mut Editor, uri: &str, title: &str) {
    let command = lens(editor, uri, title).unwrap();
    editor.request("workspace/executeCommand", command);
}

#[test]
fn a_failure_stands_on_its_assertion_until_the_test_is_edited_or_passes() {
    let shop = shop();
    let text = shop.read("test_cart.py");
    let (mut editor, uri) = editor_on(&shop, json!({"capabilities": {}}));
    will_end(&shop, "failed");
    click(&mut editor, &uri, "Run");
    assert_eq!(editor.shown()["message"], "utf: test_sum failed: assert 4 == 5");
    assert!(shop.read("chosen").contains(r#"[["test_sum"]]"#), "{}", shop.read("chosen"));
    let shown = editor.expect_rules(&uri, &["failing"]);
    assert_eq!(shown[0]["range"], range((12, 4), (12, 29)));
    assert_eq!(shown[0]["message"], "it failed when last run: assert 4 == 5");

    editor.replace(&uri, &format!("# é😀\n{}", text.replacen("    assert", "    # A remark.\n    assert", 1)));
    assert_eq!(editor.expect_rules(&uri, &["failing"])[0]["range"], range((14, 4), (14, 29)));
    editor.replace(&uri, &text.replace("== 5", "== 4"));
    editor.expect_rules(&uri, &[]);
    click(&mut editor, &uri, "Run");
    assert_eq!(editor.shown()["message"], "utf: Running test_sum: save test_cart.py first");

    editor.replace(&uri, &text);
    editor.expect_rules(&uri, &["failing"]);
    will_end(&shop, "passed");
    let source = editor.open_file(&shop, "prices.py");
    editor.replace(&source, "add = max\n");
    let action = editor.actions(&uri, 12, &["test"]).remove(0);
    editor.request("workspace/executeCommand", action["command"].clone());
    assert_eq!(editor.shown()["message"], "utf: test_sum passed (without your unsaved changes to prices.py)");
    editor.expect_rules(&uri, &[]);
}

#[test]
fn an_earlier_pass_is_not_taken_for_the_result_of_a_test_that_did_not_run() {
    let shop = shop().passed_all();
    shop.write("events", "{\"event\": \"end\"}\n");
    let (mut editor, uri) = editor_on(&shop, json!({"capabilities": {}}));
    click(&mut editor, &uri, "Run");
    assert_eq!(
        editor.shown()["message"],
        "utf: test_sum has no result: test_cart.py > test_sum did not run: its runner's configuration leaves it out, or it has no runner"
    );
}

#[test]
fn a_file_in_another_encoding_and_with_other_line_endings_counts_as_saved() {
    let shop = shop();
    let text = shop.read("test_cart.py");
    let (mut editor, uri) = editor_on(&shop, json!({"capabilities": {}}));
    shop.write("test_cart.py", [text.replace('\n', "\r\n").as_bytes(), b"# caf\xe9"].concat());
    editor.replace(&uri, &format!("{text}# café\n"));
    will_end(&shop, "passed");
    click(&mut editor, &uri, "Run");
    assert_eq!(editor.shown()["message"], "utf: test_sum passed");
}

#[test]
fn a_failure_from_outside_the_editor_is_shown_too() {
    let shop = Sandbox::shop();
    let mut editor = Editor::on(&shop);
    let uri = editor.open_file(&shop, "test_cart.py");
    shop.ran(&[("test_sum", FAILED)]);
    assert_eq!(editor.expect_rules(&uri, &["failing"])[0]["range"], range((2, 4), (2, 12)));
}

#[test]
fn a_run_holds_nothing_up_and_is_stopped_from_its_lens_or_its_progress() {
    let shop = shop();
    shop.write("hang", "");
    let (mut editor, uri) = editor_on(&shop, json!({"capabilities": {}}));
    click(&mut editor, &uri, "Run");
    let other = shop.uri("test_more.py");
    editor.open(&other, "python", &contracted("test_more", "TC-CART-001", "REQ-1", "assert total([1]) == 1"));
    editor.diagnostics_when(&other, |shown| shown.iter().any(|it| it["code"] == "duplicate-id"));
    click(&mut editor, &uri, "Run");
    assert_eq!(editor.shown()["message"], "utf: wait for this to end, or stop it: Running test_sum");
    click(&mut editor, &uri, "Stop");
    assert_eq!(editor.shown()["message"], "utf: Running test_sum: stopped");

    let (mut editor, uri) = editor_on(&shop, json!({"capabilities": {"window": {"workDoneProgress": true}}}));
    click(&mut editor, &uri, "Run");
    let asked = editor.wait_for(|it| it["params"]["token"].as_str().is_some_and(|token| token.contains("errand")));
    editor.notify("window/workDoneProgress/cancel", asked["params"].clone());
    assert_eq!(editor.shown()["message"], "utf: Running test_sum: stopped");
    assert_eq!(shop.statuses(), ["not_run"; 2]);
}

#[test]
fn nothing_is_offered_or_run_in_an_untrusted_workspace() {
    let shop = shop();
    let (mut editor, uri) = editor_on(&shop, json!({"capabilities": {}, "initializationOptions": {"trusted": false}}));
    assert_eq!((lens(&mut editor, &uri, "Run"), editor.actions(&uri, 12, &[])), (None, Vec::new()));
    let command = lens(&mut editor_on(&shop, json!({"capabilities": {}})).0, &uri, "Run").unwrap();
    editor.request("workspace/executeCommand", command);
    assert_eq!(editor.shown()["message"], "utf: running the project's code needs a trusted workspace");
    assert!(!shop.root.join("chosen").exists());
}

#[test]
fn run_tests_takes_single_tests_and_gives_each_its_result() {
    let shop = shop().passed_all();
    will_end(&shop, "failed");
    let mut agent = shop.agent(&[]);
    let ran = agent.call("run_tests", json!({"tests": ["test_cart.py:3", "test_cart.py:15"], "per_test": true}));
    assert_eq!(ran["per_test"].as_array().unwrap().len(), 1, "{ran:#}");
    assert_eq!(ran["per_test"][0]["failed_cases"], json!(["test_cart.py > test_sum"]));
}
