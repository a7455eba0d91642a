//! Code actions.

use serde_json::{Value, json};

use crate::lsp_client::{BARE_TEST, Editor, applied, range, rules, sound_test, utf};
use crate::sandbox::Sandbox;

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

#[test]
fn a_block_is_offered_anywhere_in_its_test_and_keeps_crlf() {
    let text = format!("import cart\n\n{BARE_TEST}").replace('\n', "\r\n");
    let folder = Sandbox::set_up_with(&[("test_cart.py", &text)]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_cart.py");
    assert!(editor.actions(&uri, 1, &["quickfix"]).is_empty());
    let actions = editor.actions(&uri, 3, &["quickfix"]);
    assert_eq!(titles(&actions), ["Insert a contract block"]);
    assert_eq!(actions[0]["isPreferred"], true);
    assert_eq!(actions[0]["diagnostics"], json!(editor.diagnostics(&uri)));

    let fixed = applied(&text, &uri, &actions[0]);
    assert_eq!(fixed.matches('\n').count(), fixed.matches("\r\n").count());
    editor.replace(&uri, &fixed);
    assert!(rules(&editor.diagnostics(&uri)).contains(&"placeholder-section"));

    // A column past the end of a line means that end.
    editor.replace(&uri, &text);
    editor.change(&uri, json!([{"range": range((3, 11), (3, 999)), "text": "True"}]));
    editor.expect_rules(&uri, &["missing-contract", "constant-assertion"]);
}

#[test]
fn several_missing_sections_share_one_fix() {
    let text = "def test_total():\n    # --- TC-CART-001 ---\n    # WHY_GENERATED:\n    # GAPS_MISSING:\n    assert total() == 5\n";
    let folder = Sandbox::set_up_with(&[("test_cart.py", text)]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_cart.py");
    let actions = editor.actions(&uri, 2, &["quickfix"]);
    assert_eq!(titles(&actions), ["Add the missing sections"]);
    assert_eq!(rules(actions[0]["diagnostics"].as_array().unwrap()), ["missing-section"; 3]);
}

#[test]
fn a_new_id_is_free_in_the_whole_project_even_right_after_opening() {
    let folder = Sandbox::set_up_with(&[("test_cart.py", BARE_TEST)]);
    for number in 1..=300 {
        folder.save(&format!("more/test_{number}.py"), &sound_test("test_it", &format!("TC-CART-{number:03}")));
    }
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_cart.py");
    assert!(applied(BARE_TEST, &uri, &editor.actions(&uri, 0, &["quickfix"])[0]).contains("TC-CART-301"));
}

#[test]
fn fix_all_does_what_check_fix_does() {
    let misspelt = sound_test("test_sum", "TC-CART-004").replace("GAPS_MISSING", "GAPS_MISING");
    let text = format!("{BARE_TEST}\n{misspelt}\ndef test_label(): assert label('é😀') == 'e'\n");
    let folder = Sandbox::set_up_with(&[("test_cart.py", &text)]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_cart.py");
    let actions = editor.actions(&uri, 0, &["source.fixAll"]);
    assert_eq!(actions.iter().map(|action| &action["kind"]).collect::<Vec<_>>(), ["source.fixAll.utf"]);
    assert!(editor.actions(&uri, 0, &["refactor", "source.fix"]).is_empty());

    let fixed = applied(&text, &uri, &actions[0]);
    folder.check(&["--fix"]);
    assert_eq!(fixed, folder.read("test_cart.py"));
    editor.replace(&uri, &fixed);
    assert!(editor.actions(&uri, 0, &["source.fixAll.utf"]).is_empty());
}

#[test]
fn fix_all_in_two_files_at_once_gives_different_ids() {
    let folder = Sandbox::set_up_with(&[("a/test_cart.py", BARE_TEST), ("b/test_cart.py", BARE_TEST)]);
    let mut editor = Editor::on(&folder);
    for (name, id) in [("a/test_cart.py", "TC-CART-001"), ("b/test_cart.py", "TC-CART-002")] {
        let uri = editor.open_file(&folder, name);
        assert!(applied(BARE_TEST, &uri, &editor.actions(&uri, 0, &["source.fixAll"])[0]).contains(id));
    }
}

#[test]
fn a_waived_finding_is_hidden_but_keeps_its_quick_fix() {
    let ignored = format!("# utf: ignore[missing-contract] from before utf\n{BARE_TEST}");
    let folder = Sandbox::set_up_with(&[("test_cart.py", BARE_TEST), ("test_old.py", &ignored)]);
    let mut editor = Editor::on(&folder);
    let uris = ["test_cart.py", "test_old.py"].map(|name| editor.open_file(&folder, name));
    editor.expect_rules(&uris[0], &["missing-contract"]);
    folder.check(&["--write-baseline"]);
    for uri in uris {
        editor.expect_rules(&uri, &[]);
        assert_eq!(
            titles(&editor.actions(&uri, 1, &[])),
            ["Insert a contract block", "Run this test", "Prove this test"]
        );
    }
}

#[test]
fn an_edit_names_its_version_for_a_client_that_can_check_it() {
    let folder = Sandbox::set_up_with(&[("test_cart.py", BARE_TEST)]);
    let versioned = json!({"workspace": {"workspaceEdit": {"documentChanges": true}}});
    let mut editor = Editor::start(utf(), &[&folder.root], versioned);
    let uri = editor.open_file(&folder, "test_cart.py");
    editor.replace(&uri, BARE_TEST);
    let action = &editor.actions(&uri, 0, &["quickfix"])[0];
    assert_eq!(action["edit"]["documentChanges"][0]["textDocument"], json!({"uri": uri, "version": 2}));
}
