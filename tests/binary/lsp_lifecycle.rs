//! How the server starts and ends.

use serde_json::{Value, json};

use crate::lsp_client::{BARE_TEST, Editor, rules, utf};
use crate::sandbox::Sandbox;

#[test]
fn exit_gives_0_only_after_shutdown_and_with_input_still_open() {
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        let mut editor = Editor::start(utf(), &[], json!({}));
        if shuts_down {
            editor.request("shutdown", Value::Null);
        }
        editor.notify("exit", Value::Null);
        assert_eq!(editor.exit_code(), Some(code));
    }
}

#[test]
fn the_end_of_input_ends_the_server_while_it_awaits_an_answer() {
    let watching = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut editor = Editor::start(utf(), &[], watching);
    editor.wait_for(|message| message["method"] == "client/registerCapability");
    editor.close_input();
    assert_eq!(editor.exit_code(), Some(1));
}

#[test]
fn messages_about_unknown_documents_and_places_do_no_harm() {
    let folder = Sandbox::set_up_with(&[("test_cart.py", BARE_TEST)]);
    let mut editor = Editor::on(&folder);
    editor.replace(&folder.uri("test_never_opened.py"), BARE_TEST);
    let uri = editor.open_file(&folder, "test_cart.py");
    let beyond = crate::lsp_client::range((99, 5), (200, 0));
    editor.change(&uri, json!([{"range": beyond, "text": "def test_more():\n    assert more() == 1\n"}]));
    assert_eq!(rules(&editor.diagnostics(&uri)), ["missing-contract"; 2]);
    assert_eq!(editor.actions(&uri, 500, &["quickfix"]), [] as [Value; 0]);
}

#[test]
fn nothing_is_written_into_the_project() {
    let folder = Sandbox::with(&[("test_cart.py", BARE_TEST)]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_cart.py");
    assert_eq!(editor.actions(&uri, 0, &[]).len(), 2);
    editor.close_input();
    editor.exit_code();
    assert_eq!(folder.files(), ["test_cart.py"]);
    assert_eq!(folder.read("test_cart.py"), BARE_TEST);
}
