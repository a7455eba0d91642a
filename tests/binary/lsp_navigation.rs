//! Definition, references, rename and symbols.

use serde_json::{Value, json};

use crate::lsp_client::{Editor, applied, before, range, utf};
use crate::sandbox::{Sandbox, contracted};

/// A second file cites REQ-1 after `é😀`, and mentions the first file's test.
fn shop() -> Sandbox {
    let shop = Sandbox::shop();
    let other = contracted("test_other", "TC-OTHER-001", "é😀 REQ-1, REQ-10", "assert label() == 'REQ-1'");
    shop.write(
        "test_other.py",
        other.replace("no other test checks", "unlike TC-CART-001 it checks").replace('\n', "\r\n"),
    );
    shop.write("docs/requirements/more.csv", "\u{feff}id,text\nREQ-10,Like REQ-1 with tax\n");
    shop
}

fn renaming(uri: &str, text: &str, old: &str, new: &str) -> Value {
    let mut params = before(uri, text, old);
    params["newName"] = json!(new);
    params
}

#[test]
fn from_a_citation_to_its_requirement_and_back() {
    let shop = shop();
    let mut editor = Editor::on(&shop);
    let (other, text) = (editor.open_file(&shop, "test_other.py"), shop.read("test_other.py"));
    let mut definition = |word| editor.request("textDocument/definition", before(&other, &text, word));
    let place = |name, start, end| json!({"uri": shop.uri(name), "range": range(start, end)});
    assert_eq!(definition("REQ-1"), json!([place("requirements.md", (0, 2), (0, 7))]));
    assert_eq!(definition("REQ-10"), json!([place("docs/requirements/more.csv", (1, 0), (1, 6))]));
    assert_eq!(definition("TC-CART-001"), json!([place("test_cart.py", (2, 4), (2, 12))]));

    let mut params = before(&editor.open_file(&shop, "requirements.md"), "- REQ-1", "REQ-1");
    params["context"] = json!({"includeDeclaration": false});
    let citations = json!([place("test_cart.py", (5, 27), (5, 32)), place("test_other.py", (3, 31), (3, 36))]);
    assert_eq!(editor.request("textDocument/references", params), citations);
}

#[test]
fn a_rename_reaches_every_block_and_requirement_file_and_no_code() {
    let shop = shop();
    let mut editor = Editor::on(&shop);
    let (uri, text) = (editor.open_file(&shop, "test_cart.py"), shop.read("test_cart.py"));
    let mut renamed = |old, new, name| {
        let edit = editor.request("textDocument/rename", renaming(&uri, &text, old, new));
        applied(shop.read(name).trim_start_matches('\u{feff}'), &shop.uri(name), &json!({"edit": edit}))
    };
    let other = shop.read("test_other.py");
    assert_eq!(renamed("REQ-1", "REQ-SUM", "test_other.py"), other.replace("REQ-1,", "REQ-SUM,"));
    assert_eq!(renamed("REQ-1", "REQ-SUM", "test_cart.py"), text.replace("REQ-1", "REQ-SUM"));
    assert!(renamed("REQ-1", "REQ-SUM", "requirements.md").starts_with("- REQ-SUM: A total"));
    assert_eq!(renamed("REQ-1", "REQ-SUM", "docs/requirements/more.csv"), "id,text\nREQ-10,Like REQ-SUM with tax\n");
    assert_eq!(renamed("TC-CART-001", "TC-SUM-001", "test_other.py"), other.replace("TC-CART-001", "TC-SUM-001"));
}

#[test]
fn a_rename_that_would_do_harm_is_refused_with_the_reason() {
    let shop = shop();
    shop.write("test_huge.py", "#".repeat(9 << 20));
    let mut editor = Editor::on(&shop);
    let (uri, text) = (editor.open_file(&shop, "test_cart.py"), shop.read("test_cart.py"));
    for (old, new, reason) in [
        ("REQ-1", "REQ-2", "already defined at requirements.md:2"),
        ("REQ-1", "REQ-7\nimport os", "is no requirement ID"),
        ("TC-CART-001", "TC-OTHER-001", "already the ID of the test at test_other.py:1"),
        ("TC-CART-001", "TC-1", "is no test ID"),
        ("REQ-1", "REQ-7", "may be used in test_huge.py"),
    ] {
        let response = editor.response("textDocument/rename", renaming(&uri, &text, old, new));
        assert!(response["error"]["message"].as_str().is_some_and(|message| message.contains(reason)), "{response}");
    }
}

#[test]
fn a_file_that_editors_read_differently_is_renamed_in_only_once_it_is_open() {
    for content in [&b"- REQ-7: \xe9\xa0 like REQ-1\n"[..], b"- REQ-7: a\rlike REQ-1\n- REQ-8: b\n"] {
        let shop = Sandbox::shop();
        shop.write("docs/requirements/old.md", content);
        let mut editor = Editor::on(&shop);
        let uri = editor.open_file(&shop, "test_cart.py");
        let params = renaming(&uri, &shop.read("test_cart.py"), "REQ-1", "REQ-9");
        let refusal = editor.response("textDocument/rename", params.clone())["error"]["message"].to_string();
        assert!(refusal.contains("open docs/requirements/old.md first"), "{refusal}");

        let old = shop.uri("docs/requirements/old.md");
        editor.open(&old, "markdown", "- REQ-7: é  like REQ-1\n");
        assert_eq!(editor.request("textDocument/rename", params)["changes"][&old][0]["range"], range((0, 17), (0, 22)));
    }
}

#[test]
fn of_two_tests_with_one_id_only_this_one_is_renamed() {
    let shop = Sandbox::shop();
    shop.write("test_twin.py", shop.read("test_cart.py"));
    let mut editor = Editor::on(&shop);
    let uri = editor.open_file(&shop, "test_twin.py");
    let edit =
        editor.request("textDocument/rename", renaming(&uri, &shop.read("test_twin.py"), "TC-CART-001", "TC-TWIN-001"));
    assert_eq!(edit, json!({"changes": {uri: [{"range": range((3, 10), (3, 21)), "newText": "TC-TWIN-001"}]}}));

    let (uri, text) = (shop.uri("requirements.md"), "- REQ-1: As TC-CART-001 shows.\n");
    editor.open(&uri, "markdown", text);
    let response = editor.response("textDocument/rename", renaming(&uri, text, "TC-CART-001", "TC-TWIN-001"));
    assert_eq!(response["error"]["message"], "several tests have the ID TC-CART-001; rename it in one of them");
}

#[test]
fn symbols_are_found_by_id_in_every_folder_before_any_file_is_open() {
    let (first, second) = (Sandbox::shop(), shop());
    [&first, &second].iter().for_each(|folder| folder.write(".utf/utf-config.yaml", ""));
    let mut editor = Editor::start(utf(), &[&first.root, &second.root], json!({}));
    let names = |found: &Value| {
        let mut names: Vec<String> =
            found.as_array().unwrap().iter().map(|symbol| symbol["name"].to_string()).collect();
        names.sort();
        names.join(" ").replace('"', "")
    };
    let expected = "TC-CART-001 TC-CART-001 TC-OTHER-001";
    editor.request_until("workspace/symbol", &json!({"query": "tc001"}), |found| names(found) == expected);
    for (name, expected) in [("test_cart.py", "TC-CART-001 TC-CART-002"), ("requirements.md", "REQ-1 REQ-2")] {
        let uri = editor.open_file(&first, name);
        assert_eq!(names(&editor.list("documentSymbol", &uri)), expected);
    }
}
