//! Is a requirement tested, and did that test pass on today's code?

use crate::results::{FAILED, REQUIREMENTS, SKIPPED, empty_test, sum_test, test_file};
use crate::sandbox::{Sandbox, contracted};

#[test]
fn the_gate_opens_only_when_every_requirement_is_verified() {
    let shop = Sandbox::shop();
    assert_eq!((shop.utf(&["trace"]).code, shop.statuses()), (1, vec!["not_run".into(), "not_run".into()]));
    assert!(!shop.root.join(".utf").exists());

    shop.ran(&[("test_sum", FAILED), ("test_empty", SKIPPED)]);
    assert_eq!(shop.statuses(), ["failing", "not_run"]);
    let shop = shop.passed_all();
    assert_eq!(shop.utf(&["trace"]).code, 0);

    shop.write("requirements.md", format!("{REQUIREMENTS}- REQ-3: Vouchers expire.\n"));
    assert_eq!(shop.statuses(), ["verified", "verified", "uncovered"]);
    assert_eq!((shop.utf(&["trace"]).code, shop.utf(&["trace", "req-1"]).code), (1, 0));
    assert!(shop.utf(&["trace", "REQ-33"]).err.contains("did you mean REQ-3"));
}

#[test]
fn nothing_to_trace_is_no_pass() {
    assert_eq!(Sandbox::with(&[("test_a.py", "def test_a():\n    assert a()\n")]).utf(&["trace"]).code, 3);
    let shop = Sandbox::shop().passed_all();
    shop.write("test_huge.py", "#".repeat(9 << 20));
    assert_eq!(shop.utf(&["trace"]).code, 3);
}

#[test]
fn a_hollow_test_verifies_nothing_however_it_is_waived() {
    let shop = Sandbox::shop();
    let smoke = contracted("test_sum", "TC-CART-001", "REQ-1", "total([2])  # utf: ignore[no-assertion] a smoke test");
    shop.write("test_cart.py", test_file(&[&smoke, &empty_test()]));
    shop.write(".utf/utf-config.yaml", "check:\n  ignore: [hollow]\n");
    assert_eq!(shop.passed_all().statuses(), ["blocked", "verified"]);
}

#[test]
fn a_result_goes_stale_with_what_it_rests_on_and_nothing_else() {
    let after = |path: &str, text: &str| {
        let shop = Sandbox::shop().passed_all();
        shop.write(path, text);
        shop.statuses()
    };
    let with_sum_test = |test: String| test_file(&[&test, &empty_test()]);
    assert_eq!(after("prices.py", "add = max\n"), ["stale", "stale"]);
    assert_eq!(after("conftest.py", "import os\n"), ["stale", "stale"]);
    assert_eq!(after("test_cart.py", &with_sum_test(sum_test().replace("== 5", "== 6"))), ["stale", "verified"]);
    assert_eq!(after("requirements.md", &REQUIREMENTS.replace("free", "refused")), ["verified", "stale"]);

    assert_eq!(after("unrelated.py", "LIMIT = 2\n"), ["verified", "verified"]);
    assert_eq!(after("requirements.md", &REQUIREMENTS.replace(" is ", "\n  is ")), ["verified", "verified"]);
    assert_eq!(after("test_cart.py", &with_sum_test(sum_test().replace("40%", "45%"))), ["verified", "verified"]);
}

#[test]
fn citing_another_requirement_does_not_verify_it() {
    let shop = Sandbox::shop().passed_all();
    shop.write("test_cart.py", test_file(&[&sum_test().replace("REQ-1", "REQ-1, REQ-2")]));
    assert_eq!(shop.statuses(), ["verified", "stale"]);
}

#[test]
fn both_directions_are_given() {
    let shop = Sandbox::shop();
    shop.write("test_other.py", "def test_loose():\n    assert loose()\n");
    let traced = shop.json(&["trace"]);
    assert_eq!(traced.column("matrix", "test_ids"), [r#"["TC-CART-001"]"#, r#"["TC-CART-002"]"#]);
    assert_eq!(traced.column("tests", "requirement_ids"), [r#"["REQ-1"]"#, r#"["REQ-2"]"#]);
    assert_eq!(traced.column("untraced_tests", "name"), ["test_loose"]);
}

#[test]
fn a_users_text_stays_text() {
    let shop = Sandbox::shop();
    shop.write(".utf/requirements/more.txt", "REQ-3: =HYPERLINK(\"x\") | <b>*a*</b> \u{1b}[2J\n");
    let line_in = |format| {
        shop.utf(&["trace", "--format", format]).out.lines().find(|line| line.contains("REQ-3")).unwrap().to_owned()
    };
    insta::assert_snapshot!(["text", "markdown", "csv"].map(line_in).join("\n"));
}
