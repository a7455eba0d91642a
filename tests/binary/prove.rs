//! What stored verdicts do to `check`, `status` and the editor. tests/e2e/prove gets them from real runners.

use serde_json::json;
use utf_model::{Evidence, Proof, ProofVerdict};

use crate::lsp_client::{Editor, before, sound_test};
use crate::sandbox::Sandbox;

const SOURCE: &str = "def total(prices):\n    return sum(prices)\n";
const RATES: &str = "RATE = 3\n";

fn project() -> Sandbox {
    Sandbox::set_up_with(&[
        ("cart.py", SOURCE),
        ("rates.py", RATES),
        ("test_cart.py", &sound_test("test_total", "TC-CART-001")),
    ])
}

fn store_unproven(folder: &Sandbox) {
    let outline = utf_ops::project::Project::open(&folder.root).unwrap().read("test_cart.py").unwrap();
    let proof = Proof {
        evidence: Evidence { verdict: ProofVerdict::Unproven, ..Evidence::inconclusive("it caught nothing") },
        declaration: utf_ops::ledger::Bases::of_declaration(&outline, &outline.tests[0]),
        rests_on: vec![("cart.py".to_owned(), utf_engine::hash_text(SOURCE))],
        imported: vec![("rates.py".to_owned(), utf_engine::hash_text(RATES))],
        coverage: Vec::new(),
    };
    let registry = rusqlite::Connection::open(folder.root.join(".utf/utf.db")).unwrap();
    let insert = "INSERT INTO proofs VALUES ('test_cart.py', '[]', 'test_total', ?1)";
    registry.execute(insert, [json!(proof).to_string()]).unwrap();
}

#[test]
fn an_unproven_test_that_calls_itself_meaningful_is_a_warning_until_the_code_changes() {
    let folder = project();
    let totals = || folder.utf(&["check", "--format", "summary"]).out;
    folder.utf(&["status"]);
    let clean = totals();
    store_unproven(&folder);
    assert_eq!(folder.check(&[]).column("findings", "rule"), ["unproven-test"]);
    assert_ne!(totals(), clean);
    assert_eq!(folder.utf(&["status", "--format", "json"]).json()["proofs"]["unproven_tests"], json!(["TC-CART-001"]));

    folder.write("cart.py", SOURCE.replace("sum", "max"));
    assert_eq!(totals(), clean);
    assert_eq!(folder.utf(&["status", "--format", "json"]).json()["proofs"]["stale"], 1);
}

#[test]
fn a_verdict_goes_stale_with_a_file_that_is_only_imported() {
    let folder = project();
    folder.utf(&["status"]);
    store_unproven(&folder);
    assert_eq!(folder.utf(&["status", "--format", "json"]).json()["proofs"]["stale"], 0);
    folder.write("rates.py", RATES.replace('3', "4"));
    assert_eq!(folder.utf(&["status", "--format", "json"]).json()["proofs"]["stale"], 1);
}

#[test]
fn the_editor_shows_a_verdict_as_it_lands_and_as_it_goes_stale() {
    let folder = project();
    folder.utf(&["status"]);
    let mut editor = Editor::on(&folder);
    let uri = editor.open_file(&folder, "test_cart.py");
    assert_eq!(editor.list("codeLens", &uri)[1]["command"]["title"], "Prove");
    let place = before(&uri, &folder.read("test_cart.py"), "test_total");
    editor.request("textDocument/hover", place.clone());
    store_unproven(&folder);
    editor.expect_rules(&uri, &["unproven-test"]);
    assert!(editor.request("textDocument/hover", place).to_string().contains("it caught nothing"));

    folder.save("cart.py", &SOURCE.replace("sum", "max"));
    editor.expect_rules(&uri, &[]);
    assert_eq!(editor.list("codeLens", &uri)[3]["command"]["title"], "Proof: stale");
}

#[test]
fn nothing_to_prove_is_no_pass_unless_it_was_asked_for() {
    let folder = Sandbox::set_up_with(&[("cart.py", SOURCE)]);
    let codes = [&["prove"][..], &["prove", "cart.py"], &["prove", "--shard", "3/2"]].map(|it| folder.utf(it).code);
    assert_eq!(codes, [3, 0, 2]);
}
