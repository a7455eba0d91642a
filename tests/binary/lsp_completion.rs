//! Completion. In these texts `§` stands for the cursor.

use serde_json::{Value, json};

use crate::lsp_client::{Editor, applied, before, utf};
use crate::sandbox::Sandbox;

struct Typist {
    shop: Sandbox,
    editor: Editor,
}

impl Typist {
    fn new(capabilities: Value) -> Self {
        let shop = Sandbox::shop();
        let mut editor = Editor::start(utf(), &[&shop.root], capabilities);
        editor.open_file(&shop, "requirements.md");
        editor.request_until("workspace/symbol", &json!({"query": "TC"}), |found| found != &json!([]));
        Self { shop, editor }
    }

    fn offers(&mut self, name: &str, text: &str) -> Vec<Value> {
        let uri = self.shop.uri(name);
        self.editor.open(&uri, "any", &text.replace('§', ""));
        let offers = self.editor.request("textDocument/completion", before(&uri, text, "§"));
        self.editor.close(&uri);
        offers.as_array().cloned().unwrap_or_default()
    }

    fn labels(&mut self, text: &str) -> Vec<String> {
        self.offers("test_more.py", text).iter().map(|offer| offer["label"].as_str().unwrap().to_owned()).collect()
    }

    fn accept(&mut self, name: &str, text: &str, label: &str) -> String {
        let offer = self.offers(name, text).into_iter().find(|offer| offer["label"] == label);
        let edit = &offer.unwrap_or_else(|| panic!("{label} is not offered in {text}"))["textEdit"];
        applied(&text.replace('§', ""), "it", &json!({"edit": {"changes": {"it": [edit]}}}))
    }
}

#[test]
fn a_whole_block_is_read_as_its_tests_in_every_language_and_comment_style() {
    let mut typist = Typist::new(json!({}));
    for (name, text) in [
        ("test_a.py", "def test_a():\n    con§\n    assert a()\n"),
        ("test_a.py", "def test_a(\n    b,\n):\r\n    #§\r\n    assert a()\r\n"),
        ("test_a.py", "def test_a():\n    \"\"\"\n    con§\n    \"\"\"\n    assert a()\n"),
        ("test_a.py", "import a\n\n# §\n@mark.slow\ndef test_a():\n    assert a()\n"),
        ("a.test.ts", "it('é😀', () => {\n  con§\n  expect(a()).toBe(1);\n});\n"),
        ("a.test.js", "describe('a', () => {\n  // §\n  it('a', () => expect(a()).toBe(1));\n});\n"),
        ("ATest.java", "class ATest {\n  /**\n   * con§\n   */\n  @Test void a() {\n    assertTrue(a());\n  }\n}\n"),
        ("ATest.java", "class ATest {\n  @Test void a() {\n    con§\n    assertTrue(a());\n  }\n}\n"),
        ("a_test.go", "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {\n\t§\n\tt.Fail()\n}\n"),
        ("a_test.cc", "TEST(A, B) {\n  con§\n  EXPECT_TRUE(a());\n}\n"),
    ] {
        let completed = typist.accept(name, text, "contract");
        let checked = Sandbox::with(&[(name, &completed)]).check(&[]);
        assert_eq!(checked.column("tests", "id"), ["TC-A-001"], "{completed}");
        let rules = checked.column("findings", "rule");
        assert_eq!(rules.iter().filter(|rule| *rule == "placeholder-section").count(), 7, "{completed}");
        assert_eq!(completed.contains("---\r\n"), text.contains('\r'));
    }
}

#[test]
fn a_snippet_has_a_tab_stop_for_each_section_and_a_free_id() {
    let mut typist = Typist::new(json!({"textDocument": {"completion": {"completionItem": {"snippetSupport": true}}}}));
    let offer = &typist.offers("more/test_cart.py", "def test_a():\n    §\n    assert a()\n")[0];
    let snippet = offer["textEdit"]["newText"].as_str().unwrap();
    assert!(snippet.starts_with("# --- ${1:TC-CART-003} ---\n# WHY_GENERATED: ${2:TODO"), "{snippet}");
    assert_eq!((snippet.matches("${").count(), &offer["insertTextFormat"]), (8, &json!(2)));
}

#[test]
fn a_block_is_offered_the_labels_that_it_lacks_and_requirements_with_their_text() {
    let mut typist = Typist::new(json!({}));
    let test = |lines: &str| format!("def test_a():\n    # WHY: a\n    # HOW: b\n{lines}\n    assert a()\n");
    let lacking = typist.labels(&test("    # OUT: c\n    # GAP: d\n    # MEAN: e\n    # CO§"));
    assert_eq!(lacking, ["TEST_ID", "REQUIREMENT_MAPPING", "COVERAGE_CONTRIBUTION"]);
    assert_eq!(typist.labels(&test("    # REQ: REQ-1, §")), ["REQ-2"]);
    assert_eq!(typist.labels(&test("    # Test ID: §")), ["TC-MORE-001"]);
    assert_eq!(typist.offers("test_b.py", &test("    # REQ: §"))[1]["detail"], "An empty cart is free.");
    assert_eq!(typist.accept("test_b.py", &test("    # REQ: é😀 REQ-§"), "REQ-2"), test("    # REQ: é😀 REQ-2"));
    assert_eq!(typist.accept("test_b.py", &test("    # REQ:§"), "REQ-2"), test("    # REQ: REQ-2"));
    for elsewhere in
        [test("    # GAP: not §"), test("    a = 1\n    §"), "def test_a():\n    a = 1\n    # §\n".to_owned()]
    {
        assert_eq!(typist.labels(&elsewhere), [] as [&str; 0], "{elsewhere}");
    }
}

#[test]
fn no_offer_spoils_the_text_after_the_cursor() {
    let mut typist = Typist::new(json!({}));
    for (name, text) in [
        ("test_a.py", "def test_a():\n    §assert a()\n"),
        ("test_a.py", "def test_a():\n    con§n = a()\n    assert conn\n"),
        ("test_a.py", "def test_a():\n    con§ = a()\n    assert con\n"),
        ("test_a.py", "def test_a():\n    # --- TC-A-001 ---\n    # W§HY: a\n    assert a()\n"),
        ("test_a.py", "def test_a():\n    # --- TC-A-001 ---\n    #§ WHY: a\n    assert a()\n"),
        ("test_a.py", "def test_a():\n    # --- TC-A-001 ---\n    # REQ: §see below\n    assert a()\n"),
        (
            "test_a.py",
            "def test_a():\n    \"\"\"\n    Test ID: TC-A-001\n    REQ: REQ-1\n    \"\"\"§\n    assert a()\n",
        ),
        ("ATest.java", "class ATest {\n  /**\n   * Test ID: TC-A-001\n   *§/\n  @Test void a() {}\n}\n"),
        ("ATest.java", "class ATest {\n  /** Test ID: TC-A-001\n   * REQ: REQ-1 */§\n  @Test void a() {}\n}\n"),
        ("a_test.cc", "TEST(A, B) {\n  *con§\n  EXPECT_TRUE(a());\n}\n"),
    ] {
        assert_eq!(typist.offers(name, text), [] as [Value; 0], "{text}");
    }
    let test = |line: &str| format!("def test_a():\n    # WHY: a\n    # HOW: b\n    # {line}\n    assert a()\n");
    assert_eq!(typist.accept("test_b.py", &test("REQ: REQ-§10."), "REQ-2"), test("REQ: REQ-2."));
    assert_eq!(typist.accept("test_b.py", &test("Test ID: TC-B§-007"), "TC-B-008"), test("Test ID: TC-B-008"));
}
