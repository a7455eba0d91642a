//! Runs that are made of CI's logs.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn a_log_becomes_a_run_whose_failures_have_their_source() {
    for (folder, log, name, place) in [
        ("pytest", "pytest", "tests/test_cart.py > TestCart > test_is_one[a - b]", 12),
        ("jest", "jest", "test/cart.test.js > cart > is one for 2", 10),
        ("vitest", "vitest", "test/cart.test.ts > cart > is one for 2", 10),
        ("playwright", "playwright", "e2e/cart.spec.js > cart > is one for 2", 10),
        ("java", "maven", "src/test/java/shop/CartTest.java > shop.CartTest > isOne(int)[2]", 19),
        ("googletest", "googletest", "tests/cart_test.cc > Small/Prices > IsOne/1", 9),
    ] {
        let project = Sandbox::copy_of(&format!("fixtures/ci/{folder}"));
        let parsed = project.json(&["runs", "parse-log", &format!("recorded/{log}.log")]);
        let summary = parsed.json();
        let counts = ["total", "passed", "failed", "skipped"].map(|key| summary[key].as_u64().unwrap());
        assert_eq!((parsed.code, counts, &summary["failed_tests"]), (1, [5, 3, 1, 1], &json!([name])));
        let failures = project.json(&["runs", "failures"]).json();
        assert_eq!(failures["failures"][0]["source_context"]["test_line"], place, "{failures}");
    }
}

#[test]
fn a_broken_or_unfinished_log_is_no_pass() {
    let project = Sandbox::copy_of("fixtures/ci");
    let passing = project.read("pytest/recorded/pytest-passing.log");
    project.write("cut.log", &passing[..passing.find("[100%]").unwrap()]);
    for (log, kind) in [
        ("cut.log", "crashed"),
        ("pytest/recorded/pytest-broken.log", "load_error"),
        ("jest/recorded/jest-broken.log", "load_error"),
        ("vitest/recorded/vitest-broken.log", "load_error"),
        ("go/recorded/go-broken.log", "build_failed"),
        ("java/recorded/gradle-broken.log", "build_failed"),
    ] {
        let parsed = project.json(&["runs", "parse-log", log]);
        assert_eq!((parsed.code, parsed.column("problems", "kind")), (1, vec![kind.to_owned()]), "{log}");
    }
}

#[test]
fn an_unknown_log_is_an_error_and_is_not_stored() {
    let project = Sandbox::shop();
    let mut agent = project.agent(&[]);
    assert!(agent.error("parse_log", json!({"text": "added 312 packages"})).contains("unknown log"));
    assert!(agent.error("parse_log", json!({"text": "1 passed in 0.1s", "framework": "jest"})).contains("of jest"));
    assert!(!project.root.join(".utf").exists());
}

#[test]
fn a_passing_log_verifies_nothing() {
    let project = Sandbox::shop();
    project.write("ci.log", "test_cart.py::test_sum PASSED\ntest_cart.py::test_empty PASSED\n2 passed in 0.01s\n");
    assert_eq!(project.json(&["runs", "parse-log", "ci.log"]).json()["outcome"], "passed");
    assert_eq!(project.json(&["trace"]).column("matrix", "status"), ["not_run", "not_run"]);
}
