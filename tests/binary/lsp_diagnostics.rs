//! What is published for one document.

use serde_json::{Value, json};

use crate::lsp_client::{BARE_TEST, Editor, applied, range, rules, sound_test, utf};
use crate::sandbox::Sandbox;

#[test]
fn every_open_change_and_close_is_answered() {
    let folder = Sandbox::set_up_with(&[]);
    let (mut editor, uri) = (Editor::on(&folder), folder.uri("test_cart.py"));
    assert!(editor.open(&uri, "python", &sound_test("test_total", "TC-CART-001")).is_empty());
    editor.change(&uri, json!([{"range": range((0, 0), (0, 0)), "text": "\n"}]));
    assert!(editor.diagnostics(&uri).is_empty());
    editor.replace(&uri, BARE_TEST);
    let expected = json!({
        "range": range((0, 4), (0, 14)),
        "severity": 2,
        "code": "missing-contract",
        "source": "utf",
        "message": "`test_total` has no contract block",
    });
    assert_eq!(editor.diagnostics(&uri), [expected]);
    editor.close(&uri);
    assert!(editor.diagnostics(&uri).is_empty());
}

#[test]
fn columns_count_utf16_units_both_ways() {
    let folder = Sandbox::set_up_with(&[]);
    let (mut editor, uri) = (Editor::on(&folder), folder.uri("test_cart.py"));
    let text = sound_test("test_total", "TC-CART-001") + "    label = 'é😀'; assert True\n";
    assert_eq!(editor.open(&uri, "python", &text)[0]["range"]["start"], json!({"line": 11, "character": 19}));
    editor.change(&uri, json!([{"range": range((11, 26), (11, 30)), "text": "shown(label) == 'é'"}]));
    assert!(editor.diagnostics(&uri).is_empty());
}

#[test]
fn a_uri_comes_back_as_the_client_spelt_it() {
    for (name, spelling) in [("[id]/a|b^c é", "[id]/a|b^c é"), ("[id]", "%5Bid%5D")] {
        let folder = Sandbox::set_up_with(&[(&format!("{name}/test_cart.py"), BARE_TEST)]);
        let (mut editor, uri) = (Editor::on(&folder), folder.uri("NAME/test_cart.py").replace("NAME", spelling));
        assert_eq!(rules(&editor.open(&uri, "python", BARE_TEST)), ["missing-contract"]);
        let action = &editor.actions(&uri, 0, &["quickfix"])[0];
        assert!(applied(BARE_TEST, &uri, action).contains("TC-CART-001"));
    }
}

#[test]
fn an_unsaved_buffer_is_a_test_file_of_its_language() {
    let buffers = [
        ("python", BARE_TEST),
        ("typescript", "it('adds', () => { expect(add(1 as number)).toBe(1); });"),
        ("javascriptreact", "it('shows', () => { expect(show(<b />)).toBe('b'); });"),
        ("java", "class A { @Test void adds() { assertEquals(1, add(1)); } }"),
        ("go", "package a\nimport \"testing\"\nfunc TestAdd(t *testing.T) { if Add(1) != 1 { t.Fail() } }"),
        ("cpp", "TEST(Cart, Adds) { EXPECT_EQ(add(1), 1); }"),
    ];
    let folder = Sandbox::set_up_with(&[("pytest.ini", "[pytest]\npython_files = check_*.py\n")]);
    for mut editor in [Editor::on(&folder), Editor::start(utf(), &[], json!({}))] {
        for (language, text) in buffers {
            let uri = format!("untitled:Untitled-{language}");
            assert_eq!(rules(&editor.open(&uri, language, text)), ["missing-contract"], "{language}");
            let last_line = text.lines().count() as u32 - 1;
            assert_eq!(editor.actions(&uri, last_line, &["quickfix"]).len(), 1, "{language}");
        }
        assert!(editor.open("untitled:Untitled-notes", "markdown", BARE_TEST).is_empty());
    }
}

#[test]
fn a_missing_contract_is_information_until_the_project_is_set_up() {
    let folder = Sandbox::with(&[("test_cart.py", BARE_TEST)]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_cart.py");
    assert_eq!(editor.diagnostics(&uri)[0]["severity"], 3);
    assert_eq!(folder.utf(&["init"]).code, 0);
    editor.diagnostics_when(&uri, |diagnostics| diagnostics[0]["severity"] == 2);
}

#[test]
fn files_that_a_check_passes_over_get_an_empty_list() {
    let names = ["generated/test_a.py", "node_modules/a/test_a.py", "venv/test_a.py", "cart.py", "test_notes.txt"];
    let folder = Sandbox::set_up_with(&names.map(|name| (name, BARE_TEST)));
    folder.save(".gitignore", "generated/\n");
    let mut editor = Editor::on(&folder);
    for name in names {
        assert!(editor.open(&folder.uri(name), "python", BARE_TEST).is_empty(), "{name}");
    }
    assert!(editor.open(&folder.uri("test_empty.py"), "python", "# utf: ignore\nx = 1\n").is_empty());
    folder.save(".gitignore", "");
    editor.expect_rules(&folder.uri(names[0]), &["missing-contract"]);
}

#[test]
fn a_thousand_rapid_edits_end_in_the_findings_of_a_fresh_check() {
    let pieces = [
        "é😀",
        "\n",
        " ",
        "#",
        "x",
        "TC-CART-001",
        "    assert True\n",
        "    # utf: ignore[no-assertion] a smoke test\n",
        "\ndef test_new():\n    pass\n",
        "\ndef test_more():\n    assert more('é😀') == 1\n",
        "",
    ];
    let original: String = (1..=30).map(|n| sound_test(&format!("test_{n}"), &format!("TC-CART-{n:03}"))).collect();
    let other = sound_test("test_other", "TC-CART-007");
    let folder = Sandbox::set_up_with(&[("test_cart.py", &original), ("test_other.py", &other)]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_cart.py");

    let (mut text, mut random) = (original, fastrand::Rng::with_seed(7));
    let position = |text: &str, offset: usize| {
        let line = text[..offset].rsplit('\n').next().unwrap();
        (text[..offset].matches('\n').count() as u32, line.encode_utf16().count() as u32)
    };
    for round in 1..=1000 {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..4));
        let piece = random.choice(pieces).unwrap();
        editor.change(&uri, json!([{"range": range(position(&text, start), position(&text, end)), "text": piece}]));
        text.replace_range(start..end, piece);
        // The text is mostly rubble at the end, so it is compared on the way there too.
        if [10, 30, 100, 1000].contains(&round) {
            let copy = Sandbox::set_up_with(&[("test_cart.py", &text), ("test_other.py", &other)]);
            let report = copy.check(&["test_cart.py"]).json();
            let expected =
                sorted(report["findings"].as_array().unwrap().iter().map(|finding| as_diagnostic(finding, &text)));
            assert!(!expected.is_empty());
            let essence = |shown: &Value| json!([shown["range"], shown["code"], shown["severity"], shown["message"]]);
            editor.diagnostics_when(&uri, |diagnostics| sorted(diagnostics.iter().map(essence)) == expected);
        }
    }
}

fn sorted(values: impl Iterator<Item = Value>) -> Vec<String> {
    let mut texts: Vec<String> = values.map(|value| value.to_string()).collect();
    texts.sort();
    texts
}

/// `check` counts characters from 1.
fn as_diagnostic(finding: &Value, text: &str) -> Value {
    let position = |line: &str, column: &str| {
        let (line, column) = (finding[line].as_u64().unwrap() - 1, finding[column].as_u64().unwrap() - 1);
        let before = text.split('\n').nth(line as usize).unwrap().chars().take(column as usize);
        (line as u32, before.map(char::len_utf16).sum::<usize>() as u32)
    };
    let severity = ["error", "warning", "note"].iter().position(|name| finding["severity"] == *name).unwrap() + 1;
    let range = range(position("line", "column"), position("end_line", "end_column"));
    json!([range, finding["rule"], severity, finding["message"]])
}

#[test]
fn in_a_large_file_a_pause_brings_what_one_test_means_for_the_others() {
    let folder = Sandbox::set_up_with(&[]);
    let (mut editor, uri) = (Editor::on(&folder), folder.uri("test_cart.py"));
    let text =
        "def test_one():\n    from tests.checks import holds\n    assert one()\n\ndef test_two():\n    holds(two())\n";
    let found = editor.open(&uri, "python", &(text.to_owned() + &"\n".repeat(30_000)));
    assert_eq!(rules(&found), ["missing-contract", "missing-contract"]);
    editor.change(&uri, json!([{"range": range((1, 0), (2, 0)), "text": ""}]));
    editor.diagnostics_when(&uri, |found| rules(found).contains(&"no-assertion"));
}
