//! Hover, and the results that it shows.

use serde_json::Value;

use crate::lsp_client::{BARE_TEST, Editor, before};
use crate::results::{FAILED, PASSED};
use crate::sandbox::Sandbox;

impl Editor {
    /// Fails unless the hover on `word` comes to say `expected`. Gives all that it says.
    fn expect_hover(&mut self, uri: &str, text: &str, word: &str, expected: &str) -> String {
        let said = |hover: &Value| hover["contents"]["value"].as_str().unwrap_or_default().to_owned();
        said(
            &self.request_until("textDocument/hover", &before(uri, text, word), |hover| said(hover).contains(expected)),
        )
    }
}

#[test]
fn a_test_shows_its_sections_and_a_label_what_belongs_there() {
    let shop = Sandbox::shop();
    let text = shop.read("test_cart.py").replacen(", about 40% of the module", "", 1);
    let (mut editor, uri) = (Editor::on(&shop), shop.uri("test_cart.py"));
    editor.open(&uri, "python", &text);
    let said = editor.expect_hover(&uri, &text, "test_sum", "**TC-CART-001** · contract 0.925 · accepted");
    assert!(said.contains("| COVERAGE_CONTRIBUTION | 0.075 of 0.15 | gives no percentage |"), "{said}");
    assert!(said.contains("Last result: none"), "{said}");
    editor.expect_hover(&uri, &text, "GAPS_MISSING", "the cases that this test leaves out");
    editor.expect_hover(&uri, &text, "REQ-1", "**REQ-1** · not run\n\nA total is the sum of its lines.");
    assert_eq!(editor.request("textDocument/hover", before(&uri, &text, "total([2")), Value::Null);
    assert!(!shop.root.join(".utf").exists());
}

#[test]
fn results_follow_the_registry_the_source_and_the_buffer() {
    let shop = Sandbox::shop();
    let (mut editor, text) = (Editor::on(&shop), shop.read("test_cart.py"));
    let uri = editor.open_file(&shop, "test_cart.py");
    editor.expect_hover(&uri, &text, "REQ-1", "**REQ-1** · not run");

    shop.ran(&[("test_sum", FAILED), ("test_empty", PASSED)]);
    let said = editor.expect_hover(&uri, &text, "test_sum", "Last result: **failed**");
    assert!(said.contains("\n    assert 4 == 5"), "{said}");
    editor.expect_hover(&uri, &text, "REQ-1", "- TC-CART-001 `test_sum` in `test_cart.py:3` · failing");
    editor.expect_hover(&uri, &text, "REQ-2", "**REQ-2** · verified");

    editor.replace(&uri, &text.replace("== 0", "== 1"));
    editor.expect_hover(&uri, &text, "test_empty", "Last result: **passed** · stale");
    editor.replace(&uri, &text);
    editor.expect_hover(&uri, &text, "REQ-2", "**REQ-2** · verified");
    shop.save("prices.py", "add = max\n");
    editor.expect_hover(&uri, &text, "REQ-2", "**REQ-2** · stale");
    assert_eq!(shop.statuses(), ["failing", "stale"]);
}

#[test]
fn the_registry_is_left_as_it_is() {
    let (current, empty, damaged) = (Sandbox::shop().passed_all(), Sandbox::shop(), Sandbox::shop());
    empty.write(".utf/utf.db", "");
    damaged.write(".utf/utf.db", "no database at all, though it is long enough to have been one");
    for (shop, expected) in [(current, "**passed**"), (empty, "older format"), (damaged, "is damaged")] {
        let state = || (shop.files(), std::fs::read(shop.root.join(".utf/utf.db")).unwrap());
        let (earlier, mut editor) = (state(), Editor::on(&shop));
        let uri = editor.open_file(&shop, "test_cart.py");
        editor.expect_hover(&uri, &shop.read("test_cart.py"), "test_sum", expected);
        assert!(state() == earlier, "{expected}: {:?}", shop.files());
    }
}

#[test]
fn a_requirements_text_stays_text() {
    let shop = Sandbox::shop();
    shop.write("docs/requirements/more.txt", "REQ-9: See ![x](y) and <b>\n");
    let mut editor = Editor::on(&shop);
    let uri = editor.open_file(&shop, "docs/requirements/more.txt");
    let said = editor.expect_hover(&uri, "REQ-9", "REQ-9", "No test cites it.");
    assert!(said.contains(r"See !\[x\](y) and &lt;b&gt;"), "{said}");
}

#[test]
fn a_project_that_has_not_opted_in_is_left_in_peace() {
    let folder = Sandbox::with(&[
        ("test_cart.py", BARE_TEST),
        ("cart.py", "# WHY: a\n# REQ: REQ-1\n"),
        ("README.md", "- REQ-1: A"),
    ]);
    let mut editor = Editor::on(&folder);
    for (name, word) in [("test_cart.py", "test_total"), ("cart.py", "REQ-1"), ("README.md", "REQ-1")] {
        let uri = editor.open_file(&folder, name);
        for feature in ["hover", "definition", "prepareRename", "completion"] {
            let place = before(&uri, &folder.read(name), word);
            assert_eq!(editor.request(&format!("textDocument/{feature}"), place), Value::Null, "{name} {feature}");
        }
        for feature in ["codeLens", "inlayHint", "foldingRange", "semanticTokens/full", "documentSymbol"] {
            assert_eq!(editor.list(feature, &uri), Value::Null, "{name} {feature}");
        }
    }
}
