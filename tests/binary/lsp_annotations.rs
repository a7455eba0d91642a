//! Lenses, hints, folds, tokens and progress, and what requirement files show.

use serde_json::{Value, json};

use crate::lsp_client::{BARE_TEST, Editor, applied, range, utf};
use crate::results::{REQUIREMENTS, sum_test, test_file};
use crate::sandbox::Sandbox;

fn column(list: &Value, pointer: &str) -> Vec<Value> {
    list.as_array().into_iter().flatten().map(|item| item.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn a_block_has_a_lens_a_hint_a_fold_and_tokens() {
    let text = "/* é😀 */ it('a', () => {\r\n  // Test ID: TC-A-001\r\n  // REQ: é😀 REQ-1\r\n  expect(a()).toBe(1);\r\n});\r\n";
    let folder = Sandbox::with(&[("a.test.ts", text)]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "a.test.ts");
    let titles = column(&editor.list("codeLens", &uri), "/command/title");
    assert_eq!(
        titles,
        ["Add the missing sections", "Run", "Prove", "Contract 0.25 · blocked by low-score and missing-section"]
    );
    let hint = json!({"position": {"line": 0, "character": 25}, "label": "0.25 blocked", "paddingLeft": true});
    assert_eq!(editor.list("inlayHint", &uri), json!([hint]));
    assert_eq!(editor.list("foldingRange", &uri), json!([{"startLine": 1, "endLine": 2, "kind": "comment"}]));
    let tokens = [[1, 5, 7, 0, 0], [0, 9, 8, 1, 0], [1, 5, 3, 0, 0], [0, 9, 5, 2, 0]];
    assert_eq!(editor.list("semanticTokens/full", &uri)["data"], json!(tokens.concat()));
    let second_line = json!({"textDocument": {"uri": uri}, "range": range((1, 0), (2, 0))});
    assert_eq!(editor.request("textDocument/semanticTokens/range", second_line)["data"], json!(tokens[..2].concat()));
}

#[test]
fn a_lens_drafts_a_block_through_the_server() {
    let folder = Sandbox::set_up_with(&[("test_cart.py", BARE_TEST)]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_cart.py");
    let command = editor.list("codeLens", &uri)[0]["command"].clone();
    editor.send(json!({"id": "click", "method": "workspace/executeCommand", "params": command}));
    let asked = editor.wait_for(|message| message["method"] == "workspace/applyEdit");
    let drafted = applied(BARE_TEST, &uri, &asked["params"]);
    assert!(drafted.contains("--- TC-CART-001 ---"), "{drafted}");

    editor.replace(&uri, &drafted);
    assert_eq!(editor.response("workspace/executeCommand", command)["error"]["message"], "Content modified");
}

#[test]
fn a_requirement_file_shows_which_entries_have_no_test() {
    let shop = Sandbox::shop().passed_all();
    let refreshing = json!({"workspace": {"codeLens": {"refreshSupport": true}}});
    let mut editor = Editor::start(utf(), &[&shop.root], refreshing);
    let uri = editor.open_file(&shop, "requirements.md");
    editor.wait_for(|message| message["method"] == "workspace/codeLens/refresh");
    assert_eq!(column(&editor.list("codeLens", &uri), "/command/title"), ["1 test · verified"; 2]);

    editor.replace(&uri, &format!("{REQUIREMENTS}- REQ-3: Vouchers expire.\n- REQ-1: Once more.\n"));
    let shown = editor.expect_rules(&uri, &["duplicate-requirement", "uncovered"]);
    assert_eq!((&shown[1]["range"], &shown[1]["message"]), (&range((2, 2), (2, 7)), &json!("no test cites REQ-3")));
    assert_eq!(column(&editor.list("inlayHint", &uri), "/label")[2], "no test");

    shop.save("test_cart.py", &test_file(&[&sum_test()]));
    editor.expect_rules(&uri, &["duplicate-requirement", "uncovered", "uncovered"]);
}

#[test]
fn tests_see_a_requirement_file_as_it_is_in_the_editor() {
    let shop = Sandbox::shop();
    let mut editor = Editor::on(&shop);
    let [tests, requirements] = ["test_cart.py", "requirements.md"].map(|name| editor.open_file(&shop, name));
    editor.replace(&requirements, &REQUIREMENTS.replace("REQ-2", "REQ-20"));
    editor.expect_rules(&tests, &["undefined-requirement"]);
    editor.close(&requirements);
    editor.expect_rules(&tests, &[]);
}

#[test]
fn progress_begins_and_ends_and_holds_nothing_up() {
    let shop = Sandbox::shop();
    let mut editor = Editor::start(utf(), &[&shop.root], json!({"window": {"workDoneProgress": true}}));
    editor.open_file(&shop, "test_cart.py");
    let asked = editor.wait_for(|message| message["method"] == "window/workDoneProgress/create");
    editor.send(json!({"id": asked["id"], "result": null}));
    for kind in ["begin", "end"] {
        let step = editor.wait_for(|message| message["params"]["value"]["kind"] == kind);
        assert_eq!(step["params"]["token"], asked["params"]["token"]);
    }
}

#[test]
fn vs_code_is_offered_tokens_that_lose_to_any_other_provider() {
    let mut editor = Editor::start(utf(), &[], json!({"general": {"markdown": {"parser": "marked"}}}));
    let asked = editor.wait_for(|message| message["method"] == "client/registerCapability");
    let options = &asked["params"]["registrations"][0]["registerOptions"];
    assert_eq!((&options["documentSelector"], &options["full"]), (&json!([{"language": "*"}]), &Value::Null));
}
