//! How the rest of a project bears on an open document.

use serde_json::json;

use crate::lsp_client::{BARE_TEST, Editor, applied, rules, sound_test, utf};
use crate::sandbox::Sandbox;

const ASSERTING_HELPER: &str = "def confirm(value):\n    assert value == 5\n";
const IDLE_HELPER: &str = "def confirm(value):\n    print(value)\n";

fn test_through_helper(module: &str) -> String {
    let test = sound_test("test_total", "TC-CART-001");
    format!("from {module} import confirm\n\n")
        + &test.replace("assert total([2, 3], 'test_total') == 5", "confirm(total())")
}

#[test]
fn settings_are_reloaded_and_bad_ones_leave_the_last_good_in_force() {
    let folder = Sandbox::set_up_with(&[("test_cart.py", "def test_total():\n    total()\n")]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_cart.py");
    editor.expect_rules(&uri, &["missing-contract", "no-assertion"]);

    folder.save(".utf/rules/team.yaml", "check:\n  ignore: [missing-contract]\n  exclud: []\n");
    editor.expect_rules(&uri, &["no-assertion"]);
    let warning = editor.shown();
    assert_eq!(warning["type"], 2);
    assert!(warning["message"].as_str().unwrap().contains(".utf/rules/team.yaml:3: unknown key"), "{warning}");

    folder.save(".utf/rules/team.yaml", "contract:\n  min_score: 7\n");
    let error = editor.shown();
    assert_eq!(error["type"], 1);
    assert!(error["message"].as_str().unwrap().contains(".utf/rules/team.yaml:2"), "{error}");
    editor.replace(&uri, "def test_sum():\n    total()\n");
    assert_eq!(rules(&editor.diagnostics(&uri)), ["no-assertion"]);
}

#[test]
fn pytests_configuration_is_followed() {
    let folder = Sandbox::set_up_with(&[("check_cart.py", BARE_TEST)]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "check_cart.py");
    assert!(editor.diagnostics(&uri).is_empty());
    folder.save("pytest.ini", "[pytest]\npython_files = check_*.py\n");
    editor.expect_rules(&uri, &["missing-contract"]);
}

#[test]
fn a_duplicate_id_follows_the_other_file_through_buffer_and_disk() {
    let (twin, distinct) = (sound_test("test_b", "TC-CART-001"), sound_test("test_b", "TC-CART-002"));
    let folder = Sandbox::set_up_with(&[("test_a.py", &sound_test("test_a", "TC-CART-001")), ("b/test_b.py", &twin)]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_a.py");
    let diagnostics = editor.expect_rules(&uri, &["duplicate-id"]);
    assert_eq!(diagnostics[0]["relatedInformation"][0]["location"]["uri"], folder.uri("b/test_b.py"));
    assert_eq!(editor.actions(&uri, 1, &["quickfix"])[0]["title"], "Use the next free ID, TC-CART-002");

    let other = editor.open_file(&folder, "b/test_b.py");
    editor.replace(&other, &distinct);
    editor.expect_rules(&uri, &[]);
    editor.close(&other);
    editor.expect_rules(&uri, &["duplicate-id"]);

    folder.save("b/test_b.py", &distinct);
    editor.expect_rules(&uri, &[]);
    for _ in 0..2 {
        folder.save("new/deep/test_c.py", &twin);
        editor.expect_rules(&uri, &["duplicate-id"]);
        std::fs::remove_dir_all(folder.root.join("new")).unwrap();
        editor.expect_rules(&uri, &[]);
    }
}

#[test]
fn a_test_is_judged_again_when_its_helper_changes() {
    let folder = Sandbox::set_up_with(&[
        ("tests/test_cart.py", &test_through_helper("helpers")),
        ("tests/helpers.py", IDLE_HELPER),
    ]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "tests/test_cart.py");
    editor.expect_rules(&uri, &["no-assertion"]);
    folder.save("tests/helpers.py", ASSERTING_HELPER);
    editor.expect_rules(&uri, &[]);
    let helper = editor.open_file(&folder, "tests/helpers.py");
    editor.replace(&helper, IDLE_HELPER);
    editor.expect_rules(&uri, &["no-assertion"]);
}

#[test]
fn the_editors_watcher_is_heeded() {
    // The server's own watcher keeps out of an ignored folder.
    let test = test_through_helper("testkit.helpers");
    let folder = Sandbox::set_up_with(&[
        ("test_cart.py", &test),
        ("testkit/helpers.py", IDLE_HELPER),
        (".gitignore", "testkit"),
    ]);
    let watching = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut editor = Editor::start(utf(), &[&folder.root], watching);
    let request = editor.wait_for(|message| message["method"] == "client/registerCapability");
    assert_eq!(request["params"]["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    editor.send(json!({"id": request["id"], "result": null}));

    let uri = editor.open_file(&folder, "test_cart.py");
    editor.expect_rules(&uri, &["no-assertion"]);
    folder.save("testkit/helpers.py", ASSERTING_HELPER);
    let change = json!({"uri": folder.uri("testkit/helpers.py"), "type": 2});
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": [change]}));
    editor.expect_rules(&uri, &[]);
}

#[test]
fn a_mixins_tests_are_judged_while_some_class_inherits_them() {
    let mixin = "class Checks:\n    def test_total(self):\n        assert total() == 5\n";
    let heir = "from mixins import Checks\n\nclass TestCart(Checks):\n    pass\n";
    let folder = Sandbox::set_up_with(&[("tests/mixins.py", mixin), ("tests/test_cart.py", heir)]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "tests/mixins.py");
    editor.expect_rules(&uri, &["missing-contract"]);
    editor.replace(&uri, &format!("{mixin}    def test_sum(self):\n        assert add() == 1\n"));
    assert_eq!(rules(&editor.diagnostics(&uri)), ["missing-contract"; 2]);
    folder.save("tests/test_cart.py", "");
    editor.expect_rules(&uri, &[]);
}

#[test]
fn a_stray_file_is_judged_with_only_what_it_imports() {
    let test = test_through_helper("test_helpers") + BARE_TEST.replace("test_total", "test_bare").as_str();
    let far = sound_test("test_far", "TC-CART-050");
    let files = [("test_cart.py", &*test), ("test_helpers.py", IDLE_HELPER), ("far/test_far.py", &far)];
    let (plain, home) = (Sandbox::with(&files), Sandbox::with(&files));
    home.write(".git/HEAD", "");
    for folder in [&plain, &home] {
        let mut command = utf();
        command.env("HOME", &home.root).env("USERPROFILE", &home.root);
        let mut editor = Editor::start(command, &[], json!({}));
        let uri = editor.open_file(folder, "test_cart.py");
        editor.expect_rules(&uri, &["no-assertion", "missing-contract"]);
        // An index would have made this 051.
        assert!(applied(&test, &uri, &editor.actions(&uri, 0, &["source"])[0]).contains("TC-CART-002"));
        folder.save("test_helpers.py", ASSERTING_HELPER);
        editor.expect_rules(&uri, &["missing-contract"]);
    }
}

#[test]
fn each_document_follows_its_own_root_unless_one_is_chosen() {
    let lenient = "check:\n  ignore: [missing-contract]\n";
    let files = [("test_a.py", BARE_TEST), ("inner/.utf/utf-config.yaml", lenient), ("inner/test_b.py", BARE_TEST)];
    let folder = Sandbox::set_up_with(&files);
    let mut editor = Editor::start(utf(), &[], json!({}));
    assert_eq!(rules(&editor.open(&folder.uri("test_a.py"), "python", BARE_TEST)), ["missing-contract"]);
    assert!(editor.open(&folder.uri("inner/test_b.py"), "python", BARE_TEST).is_empty());

    let mut command = utf();
    command.env("UTF_PROJECT_DIR", &folder.root);
    let mut editor = Editor::start(command, &[], json!({}));
    assert_eq!(rules(&editor.open(&folder.uri("inner/test_b.py"), "python", BARE_TEST)), ["missing-contract"]);
}

#[test]
fn a_workspace_folder_that_is_added_becomes_the_root() {
    let tests = ["test_a", "test_b"].map(|name| sound_test(name, "TC-CART-001"));
    let folder = Sandbox::with(&[("a/test_a.py", &tests[0]), ("b/test_b.py", &tests[1])]);
    let mut editor = Editor::start(utf(), &[], json!({}));
    let uri = editor.open_file(&folder, "a/test_a.py");
    let folders = json!([{"uri": folder.uri(""), "name": "both"}]);
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": folders, "removed": []}}));
    editor.expect_rules(&uri, &["duplicate-id"]);
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": [], "removed": folders}}));
    editor.expect_rules(&uri, &[]);
}

#[test]
fn requirement_files_are_followed() {
    let test = sound_test("test_total", "TC-CART-001");
    let folder = Sandbox::set_up_with(&[("test_cart.py", &test), (".utf/requirements/cart.md", "- REQ-11: Sums\n")]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_cart.py");
    editor.expect_rules(&uri, &["undefined-requirement"]);
    assert!(applied(&test, &uri, &editor.actions(&uri, 3, &["quickfix"])[0]).contains("MAPPING: REQ-11\n"));

    folder.save(".utf/requirements/cart.md", "- REQ-12: Sums\n");
    editor.expect_rules(&uri, &[]);
    folder.save(".utf/requirements/cart.md", "");
    folder.save("requirements.md", "- REQ-13: Sums\n");
    editor.expect_rules(&uri, &["undefined-requirement"]);
}
