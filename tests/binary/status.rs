//! Health, what is at risk, and the trend.

use serde_json::json;

use crate::results::{FAILED, PASSED, REQUIREMENTS};
use crate::sandbox::Sandbox;

#[test]
fn what_is_at_risk_new_changed_and_flaky_is_named() {
    let shop = Sandbox::shop().passed_all();
    assert_eq!(shop.json(&["status"]).json()["coverage_health"]["status"], "healthy");

    shop.ran(&[("test_sum", FAILED), ("test_empty", PASSED)]);
    shop.write("requirements.md", REQUIREMENTS.replace("free", "refused") + "- REQ-3: Vouchers expire.\n");
    let status = shop.json(&["status"]).json();
    assert_eq!(status["coverage_health"]["status"], "critical");
    assert_eq!(status["coverage_health"]["at_risk_requirements"], json!(["REQ-3", "REQ-1", "REQ-2"]));
    assert_eq!(status["delta"]["new_requirements"], json!(["REQ-3"]));
    assert_eq!(status["delta"]["changed_requirements"], json!(["REQ-2"]));
    assert_eq!(status["flaky_tests"], json!(["TC-CART-001"]));
}

#[test]
fn the_trend_comes_from_recorded_snapshots_within_the_period() {
    let shop = Sandbox::shop().passed_all();
    let ten_days = 10 * 86_400_000_000_i64;
    shop.registry().execute("UPDATE snapshots SET taken_at = taken_at - ?1", [ten_days]).unwrap();
    shop.ran(&[("test_sum", FAILED)]);

    let trend = &shop.json(&["status"]).json()["trend"];
    assert_eq!((&trend["trend"], &trend["current_score"]), (&json!("degrading"), &json!(0.5)));
    assert!(trend["drift_alerts"][0].as_str().unwrap().starts_with("Health has fallen from 1.00"), "{trend}");
    let trend = &shop.json(&["status", "--trend-days", "5"]).json()["trend"];
    assert_eq!((&trend["trend"], &trend["drift_alerts"]), (&json!("stable"), &json!([])));
}

#[test]
fn a_project_with_no_test_is_not_healthy() {
    let status = Sandbox::with(&[]).json(&["status"]);
    assert_eq!((status.code, &status.json()["coverage_health"]["status"]), (3, &json!("no_tests")));
}

#[test]
fn tests_that_only_lack_a_contract_are_told_from_those_to_mend() {
    let shop = Sandbox::shop();
    let old = "def test_old():\n    assert total([1]) == 1\n\ndef test_hollow():\n    assert True\n";
    shop.write("test_cart.py", shop.read("test_cart.py") + old);
    shop.utf(&["check", "--write-baseline"]);
    shop.ran(&["test_sum", "test_empty", "test_old", "test_hollow"].map(|name| (name, PASSED)));
    insta::assert_snapshot!(shop.utf(&["status"]).out + &shop.utf(&["trace"]).out);
}

#[test]
fn a_failure_that_belongs_to_no_test_is_named() {
    let shop = Sandbox::shop();
    shop.ran(&[("test_sum", PASSED), ("test_gone", FAILED), ("test_other", PASSED)]);
    assert_eq!(shop.json(&["status"]).json()["unmatched_failures"], json!(["test_cart::test_gone"]));
}
