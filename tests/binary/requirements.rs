//! Requirement files, and the citations that they bear out.

use crate::results::{empty_test, sum_test, test_file};
use crate::sandbox::Sandbox;

#[test]
fn an_undefined_requirement_blocks_and_is_never_changed_in_bulk() {
    let shop = Sandbox::shop();
    let text = test_file(&[&sum_test().replace("REQ-1", "REQ-11, BUG-7"), &empty_test()]);
    shop.write("test_cart.py", &text);
    let ran = shop.check(&["--fix"]);
    assert_eq!((ran.code, ran.column("findings", "rule")), (1, vec!["undefined-requirement".to_owned()]));
    assert!(ran.column("findings", "message")[0].contains("did you mean REQ-1"));
    assert_eq!(shop.read("test_cart.py"), text);
}

#[test]
fn a_requirement_defined_twice_is_a_finding_that_names_both_places() {
    let shop = Sandbox::shop();
    shop.write("docs/requirements/jira.csv", "Summary,Issue key\nEmpty carts cost nothing,REQ-2\n");
    let ran = shop.check(&[]);
    assert_eq!(ran.column("findings", "rule"), ["duplicate-requirement"]);
    assert_eq!(ran.column("findings", "file"), ["requirements.md"]);
    assert!(ran.column("findings", "message")[0].contains("docs/requirements/jira.csv:2"));
}

#[test]
fn configured_sources_replace_the_usual_ones() {
    let shop = Sandbox::shop();
    shop.write(".utf/utf-config.yaml", "traceability:\n  sources: [features/, 'specs/*.yaml']\n");
    shop.write("features/cart.feature", "Feature: Cart\n  @REQ-1\n  Scenario: Sum\n    Then it adds up\n");
    shop.write("specs/cart.yaml", "- id: REQ-7\n  text: Vouchers expire.\n");
    let traced = shop.json(&["trace"]);
    assert_eq!(traced.column("matrix", "requirement_id"), ["REQ-1", "REQ-7", "REQ-2"]);
    assert_eq!(traced.column("matrix", "status"), ["not_run", "uncovered", "blocked"]);
}

#[test]
fn an_unreadable_requirement_file_accuses_no_test_and_is_no_pass() {
    let shop = Sandbox::shop();
    shop.write("requirements.md", "- REQ-1: A total is the sum of its lines.\n");
    shop.write("docs/requirements/more.yaml", "REQ-2: [unclosed\n");
    let ran = shop.check(&[]);
    assert_eq!((ran.code, ran.column("findings", "rule")), (3, vec!["unreadable-file".to_owned()]));
    assert!(ran.column("findings", "message")[0].contains("more.yaml"));
}

#[test]
fn a_file_that_is_nested_too_deeply_names_the_limit() {
    let shop = Sandbox::shop();
    shop.write("docs/requirements/deep.json", "[".repeat(99) + &"]".repeat(99));
    assert!(shop.check(&[]).column("findings", "message")[0].contains("64 levels of nesting"));
}
