//! `utf import`, and what `utf trace` makes of it. Whole reports of real runners are in the matcher's own tests.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::sandbox::{Ran, Sandbox, contracted};

const PASS: &str = "";
const FAIL: &str = r#"<failure message="no"/>"#;

/// REQ-1 and REQ-2 each have a test called `test_total`, in folders `a` and `b`.
fn shop() -> Sandbox {
    let test = |number| {
        let test =
            contracted("test_total", &format!("TC-CART-00{number}"), &format!("REQ-{number}"), "assert total() == 5");
        format!("from cart import total\n\n{test}")
    };
    Sandbox::with(&[
        ("requirements.md", "- REQ-1: A total is the sum.\n- REQ-2: A total is never negative.\n"),
        ("cart.py", "def total():\n    return 5\n"),
        ("a/test_cart.py", &test(1)),
        ("b/test_cart.py", &test(2)),
    ])
}

fn case(folder: &str, parameter: &str, inside: &str) -> String {
    format!(r#"<testcase classname="{folder}.test_cart" name="test_total{parameter}">{inside}</testcase>"#)
}

fn report(cases: &[String]) -> String {
    format!("<testsuites>\n<testsuite name=\"pytest\">\n{}\n</testsuite>\n</testsuites>\n", cases.join("\n"))
}

fn both_pass() -> String {
    report(&[case("a", "", PASS), case("b", "", PASS)])
}

impl Sandbox {
    fn import(&self, paths: &[&str]) -> Ran {
        self.utf(&[&["import", "--format", "json"], paths].concat())
    }

    /// Each is dated a second after the last, since a file system's clock may not tick between two writes.
    fn import_next(&self, xml: &str) -> Ran {
        let count = self.files().iter().filter(|file| file.starts_with("run-")).count();
        let path = format!("run-{count}.xml");
        self.write(&path, xml);
        self.date(&path, SystemTime::now() + Duration::from_secs(count as u64));
        self.import(&[&path])
    }

    fn date(&self, path: &str, time: SystemTime) {
        File::options().write(true).open(self.root.join(path)).unwrap().set_modified(time).unwrap();
    }

    fn traced(&self) -> Vec<String> {
        self.utf(&["trace", "--format", "json"]).column("matrix", "status")
    }

    fn stored(&self, arguments: &[&str]) -> Vec<serde_json::Value> {
        let queried = self.utf(&[&["query", "--format", "json"], arguments].concat()).json();
        queried["results"]["records"].as_array().unwrap().clone()
    }
}

#[track_caller]
fn expect(ran: &Ran, code: i32, members: serde_json::Value) {
    let result = ran.json();
    for (key, value) in members.as_object().unwrap() {
        assert_eq!(&result[key], value, "{key} in {}", ran.out);
    }
    assert_eq!(ran.code, code, "{}", ran.err);
}

fn hours_ago(hours: u64) -> SystemTime {
    SystemTime::now() - Duration::from_secs(hours * 3600)
}

#[test]
fn passes_verify_their_requirements() {
    let shop = shop();
    assert_eq!(shop.traced(), ["not_run", "not_run"]);
    expect(&shop.import_next(&both_pass()), 0, json!({"success": true, "imported": 2, "passed": 2, "unmatched": 0}));
    assert_eq!(shop.traced(), ["verified", "verified"]);
    assert_eq!(shop.utf(&["trace"]).code, 0);
}

#[test]
fn each_outcome_has_its_count_and_exit_code() {
    for (inside, key, code, status) in
        [(FAIL, "failed", 1, "failing"), ("<error/>", "errors", 1, "failing"), ("<skipped/>", "skipped", 0, "not_run")]
    {
        let shop = shop();
        let ran = shop.import_next(&report(&[case("a", "", inside), case("b", "", PASS)]));
        expect(&ran, code, json!({key: 1, "passed": 1, "success": code == 0}));
        assert_eq!(shop.traced(), [status, "verified"]);
    }
}

#[test]
fn a_parameter_case_keeps_its_result_until_it_runs_again() {
    let shop = shop();
    shop.import_next(&report(&[case("a", "[-1]", FAIL), case("a", "[1]", PASS)]));
    assert_eq!(shop.traced(), ["failing", "not_run"]);
    shop.import_next(&report(&[case("a", "[1]", PASS), case("b", "[-1]", PASS)]));
    assert_eq!(shop.traced(), ["failing", "verified"]);
    shop.import_next(&report(&[case("a", "[-1]", PASS)]));
    assert_eq!(shop.traced(), ["verified", "verified"]);
    let flaky: Vec<_> = shop.stored(&[]).iter().map(|test| test["result"]["flaky"].clone()).collect();
    assert_eq!(flaky, [true, false]);
}

#[test]
fn shards_make_one_run_however_they_are_named() {
    let spellings: [&[&str]; 4] =
        [&["out/1.xml", "out/deep/2.XML"], &["out"], &["out/**/[12].*"], &["out", "out/1.xml", "./out/*.xml"]];
    for paths in spellings {
        let shop = shop();
        shop.write("out/1.xml", report(&[case("a", "", FAIL)]));
        shop.write("out/deep/2.XML", report(&[case("a", "", PASS), case("b", "", PASS)]));
        shop.write("out/log.txt", "not a report");
        expect(&shop.import(paths), 1, json!({"imported": 3, "failed": 1, "xml_parsed": "2 files"}));
        assert_eq!(shop.traced(), ["failing", "verified"], "a pass in the same run erases no failure");
    }
}

#[test]
fn importing_again_changes_nothing() {
    let shop = shop();
    let dated = both_pass().replace("name=\"pytest\"", "timestamp=\"2099-01-01T10:00:00\"");
    shop.import_next(&dated);
    shop.import_next(&report(&[case("a", "", FAIL)]));
    let before = shop.stored(&[]);
    expect(&shop.import(&["run-0.xml", "run-1.xml"]), 1, json!({"imported": 3, "already_imported": 2}));
    // A copy of a report that says when it ran is the same report, however new the file.
    expect(&shop.import_next(&dated), 0, json!({"already_imported": 1}));
    assert_eq!(shop.stored(&[]), before);
    assert_eq!(shop.traced(), ["failing", "verified"]);
}

#[test]
fn a_pass_on_a_rerun_is_flaky_and_a_failed_rerun_is_a_failure() {
    let shop = shop();
    let cases = [case("a", "", "<flakyFailure/><flakyError/>"), case("b", "", "<failure/><rerunFailure/>")];
    expect(&shop.import_next(&report(&cases)), 1, json!({"imported": 2, "passed": 1, "failed": 1}));
    assert_eq!(shop.traced(), ["verified", "failing"]);
    assert_eq!(shop.stored(&[])[0]["result"]["flaky"], true);
}

#[test]
fn a_bad_file_is_named_and_none_of_it_is_recorded() {
    let whole = report(&[case("b", "", PASS)]);
    for (xml, cause) in [
        ("", "line 1: the report is empty"),
        ("4 passed", "line 1: this is not XML"),
        ("<coverage/>", "line 1: this is not JUnit XML: found <coverage>"),
        (&whole[..whole.find("</testsuite>").unwrap()], "line 4: the report is cut short"),
        (&whole.replace("</testsuite>", "</suite>"), "line 4: the XML is malformed"),
    ] {
        let shop = shop();
        shop.write("bad.xml", xml);
        let alone = shop.import(&["bad.xml"]);
        assert_eq!((alone.code, alone.err.matches(&format!("bad.xml: {cause}")).count()), (2, 1), "{}", alone.err);
        assert!(!shop.root.join(".utf").exists());

        shop.write("good.xml", report(&[case("a", "", PASS)]));
        let among_good = shop.import(&["bad.xml", "good.xml"]);
        expect(&among_good, 2, json!({"success": false, "imported": 1}));
        assert!(among_good.err.contains(&format!("bad.xml: {cause}")), "{}", among_good.err);
        assert_eq!(shop.traced(), ["verified", "not_run"]);
    }
}

#[test]
fn a_path_that_leads_to_no_report_is_an_error() {
    let shop = shop();
    for path in ["gone.xml", "gone/*.xml", "a"] {
        let ran = shop.import(&[path]);
        assert_eq!(ran.code, 2);
        assert!(ran.err.contains(&format!(" {path}")), "{}", ran.err);
    }
    shop.write("good.xml", both_pass());
    expect(&shop.import(&["good.xml", "gone.xml"]), 2, json!({"success": false, "imported": 2}));
}

#[test]
fn a_report_without_cases_is_incomplete() {
    let ran = shop().import_next(r#"<testsuite tests="7" failures="0"/>"#);
    expect(&ran, 3, json!({"success": false, "imported": 0}));
}

#[test]
fn other_xml_in_a_folder_is_passed_over() {
    let shop = shop();
    shop.write("out/junit.xml", both_pass());
    shop.write("out/coverage.xml", "<coverage/>");
    let ran = shop.import(&["out"]);
    expect(&ran, 0, json!({"imported": 2}));
    assert!(ran.err.contains("passed over out/coverage.xml"), "{}", ran.err);
}

#[test]
fn verdicts_on_contracts_are_no_results() {
    let shop = shop();
    let ran = shop.import_next(&shop.utf(&["check", "--format", "junit"]).out);
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("utf's own report"), "{}", ran.err);
}

#[test]
fn unmatched_cases_are_kept_and_counted() {
    let shop = shop();
    let ran = shop.import_next(&report(&[case("a", "", PASS), case("c", "", FAIL)]));
    expect(&ran, 1, json!({"imported": 2, "unmatched": 1, "unmatched_cases": ["c.test_cart::test_total"]}));
    let kept = shop.stored(&["--status", "unmatched"]);
    assert_eq!((kept.len(), &kept[0]["result"]["outcome"]), (1, &json!("failed")));
    assert_eq!(shop.traced(), ["verified", "not_run"]);
}

#[test]
fn a_failure_that_fits_two_tests_leaves_neither_verified() {
    let shop = shop();
    shop.import_next(&both_pass());
    let ran = shop.import_next(&report(&[case("a", "", FAIL).replace("a.test_cart", "test_cart")]));
    expect(&ran, 1, json!({"unmatched": 1, "in_doubt": 2}));
    assert_eq!(shop.traced(), ["stale", "stale"]);
    shop.import_next(&both_pass());
    assert_eq!(shop.traced(), ["verified", "verified"]);
}

#[test]
fn the_same_report_in_two_packages_is_about_each_one() {
    let shop = shop();
    let xml = report(&[case("a", "", PASS).replace("a.test_cart\"", "test_cart\" timestamp=\"2099-01-01T10:00:00\"")]);
    for package in ["a", "b"] {
        shop.write(&format!("{package}/pytest.ini"), "");
        shop.write(&format!("{package}/junit.xml"), &xml);
    }
    expect(&shop.import(&["*/junit.xml"]), 0, json!({"imported": 2, "unmatched": 0}));
    assert_eq!(shop.traced(), ["verified", "verified"]);
}

#[test]
fn a_report_older_than_what_it_is_about_is_stale() {
    for (changed, statuses) in [
        ("a/test_cart.py", ["stale", "verified"]),
        ("cart.py", ["stale", "stale"]),
        ("requirements.md", ["stale", "stale"]),
    ] {
        let shop = shop();
        shop.files().iter().filter(|file| *file != changed).for_each(|file| shop.date(file, hours_ago(2)));
        shop.write("junit.xml", both_pass());
        shop.date("junit.xml", hours_ago(1));
        let stale = statuses.iter().filter(|status| **status == "stale").count();
        expect(&shop.import(&["junit.xml"]), 0, json!({"stale": stale}));
        assert_eq!(shop.traced(), statuses, "{changed}");
    }
}

#[test]
fn a_committed_file_is_as_old_as_its_commit() {
    let shop = shop();
    shop.commit();
    shop.files().iter().filter(|file| file.ends_with(".py")).for_each(|file| shop.date(file, hours_ago(2)));
    shop.write("old.xml", both_pass());
    shop.date("old.xml", hours_ago(1));
    expect(&shop.import(&["old.xml"]), 0, json!({"stale": 2}));

    // As after a checkout that is newer than the report.
    shop.date("cart.py", SystemTime::now() + Duration::from_secs(3600));
    shop.write("new.xml", both_pass());
    shop.date("new.xml", SystemTime::now() + Duration::from_secs(60));
    expect(&shop.import(&["new.xml"]), 0, json!({"stale": 0}));
    assert_eq!(shop.traced(), ["verified", "verified"]);
}

fn stamped(xml: &str, time: SystemTime, format: &str) -> String {
    let timestamp = jiff::Timestamp::try_from(time).unwrap().strftime(format);
    xml.replace("name=\"pytest\"", &format!("timestamp=\"{timestamp}\""))
}

#[test]
fn a_copy_of_an_old_report_is_as_old_as_it_says() {
    // Without a zone, a time up to twelve hours back may be this very moment.
    for (hours, format, status) in [(1, "%FT%TZ", "stale"), (11, "%FT%T", "verified"), (13, "%FT%T", "stale")] {
        let shop = shop();
        shop.import_next(&stamped(&both_pass(), hours_ago(hours), format));
        assert_eq!(shop.traced(), [status, status], "{hours} hours, {format}");
    }
}

#[test]
fn an_earlier_pass_that_arrives_later_erases_no_failure() {
    let shop = shop();
    shop.files().iter().for_each(|file| shop.date(file, hours_ago(3)));
    shop.import_next(&stamped(&report(&[case("a", "", FAIL)]), hours_ago(1), "%FT%TZ"));
    shop.import_next(&stamped(&both_pass(), hours_ago(2), "%FT%TZ"));
    assert_eq!(shop.traced(), ["failing", "verified"]);
}

#[test]
fn each_platform_keeps_its_own_result() {
    let shop = shop();
    let on = |platform: &str, inside: &str, seconds: u64| {
        shop.write("junit.xml", report(&[case("a", "", inside)]));
        shop.date("junit.xml", SystemTime::now() + Duration::from_secs(seconds));
        shop.import(&["junit.xml", "--platform", platform])
    };
    on("windows", FAIL, 1);
    expect(&on("linux", PASS, 2), 0, json!({"still_failing": 1, "failures_replaced": 0}));
    let result = &shop.stored(&[])[0]["result"];
    assert_eq!((&result["flaky"], &result["message"]), (&json!(false), &json!("[windows] no")));
    assert_eq!(shop.traced()[0], "failing");
    expect(&on("windows", PASS, 3), 0, json!({"still_failing": 0, "failures_replaced": 1}));
    assert_eq!(shop.traced()[0], "verified");
}

#[test]
fn a_change_of_code_does_not_mend_a_case_that_has_not_run_since() {
    let shop = shop();
    shop.import_next(&report(&[case("a", "[-1]", FAIL), case("a", "[1]", PASS)]));
    shop.write("cart.py", "def total():\n    return 2 + 3\n");
    expect(&shop.import_next(&report(&[case("a", "[1]", PASS)])), 0, json!({"still_failing": 1}));
    assert_eq!(shop.traced()[0], "failing");
    expect(&shop.import_next(&report(&[case("a", "[-1]", PASS)])), 0, json!({"failures_replaced": 0}));
    assert_eq!((shop.traced()[0].as_str(), &shop.stored(&[])[0]["result"]["flaky"]), ("verified", &json!(false)));
}

#[test]
fn a_file_that_fails_to_load_takes_back_its_passes() {
    let shop = shop();
    shop.write("c/cart.test.js", "test('adds', () => { expect(total()).toBe(5); });\n");
    shop.write("go.mod", "module shop\n");
    shop.write("d/cart_test.go", "package d\nimport \"testing\"\nfunc TestAdds(t *testing.T) { t.Fail() }\n");
    shop.write("src/shop/CartTest.java", "package shop;\nclass CartTest { @Test void adds() { fail(); } }\n");
    for (suite, passed, unloaded) in [
        ("pytest", ["a.test_cart", "test_total"], ["", "a.test_cart"]),
        ("c/cart.test.js", ["c/cart.test.js", "adds"], ["c/cart.test.js", "c/cart.test.js"]),
        ("shop/d", ["shop/d", "TestAdds"], ["", "TestMain"]),
        ("shop.CartTest", ["shop.CartTest", "adds"], ["shop.CartTest", "initializationError"]),
    ] {
        let xml = |[class, name]: [&str; 2], inside: &str| {
            format!(
                "<testsuite name='{suite}'><testcase classname='{class}' name='{name}'>{inside}</testcase></testsuite>"
            )
        };
        expect(&shop.import_next(&xml(passed, PASS)), 0, json!({"unmatched": 0}));
        expect(&shop.import_next(&xml(unloaded, "<error/>")), 1, json!({"unmatched": 1, "unloaded": 1}));
    }
    assert_eq!(shop.traced(), ["stale", "not_run"]);
}

#[test]
fn what_pytest_loads_without_an_import_makes_a_result_stale() {
    for (changed, statuses) in [("plugin.py", ["stale", "stale"]), ("a/__init__.py", ["stale", "verified"])] {
        let shop = shop();
        shop.write("conftest.py", "pytest_plugins = [\n    'plugin',\n]\n");
        shop.write(changed, "LIMIT = 1\n");
        shop.import_next(&both_pass());
        assert_eq!(shop.traced(), ["verified", "verified"]);
        shop.write(changed, "LIMIT = 2\n");
        assert_eq!(shop.traced(), statuses, "{changed}");
    }
}

#[test]
fn source_that_is_reached_without_a_plain_import_makes_a_result_stale() {
    let project = Sandbox::with(&[
        ("headers/shop/cart.h", "int total();\n"),
        ("src/cart.cc", "int total() { return 5; }\n"),
        ("tests/cart_test.cc", "#include \"shop/cart.h\"\nTEST(Cart, Adds) { EXPECT_EQ(total(), 5); }\n"),
        ("web/cart.test.js", "import cart from './index';\ntest('adds', () => { expect(cart()).toBe(5); });\n"),
        ("web/index.js", "module.exports = require('./cart');\n"),
        ("web/cart.js", "import View from './View.vue';\nexport const tax = () => import('./tax');\n"),
        ("web/tax.js", ""),
        ("lib/rates/__init__.py", "VAT = 20"),
        ("tests/test_rates.py", "import rates\ndef test_vat():\n    assert rates.VAT == 20\n"),
        ("web/View.vue", ""),
        ("tax/src/main/java/shop/VAT.java", "package shop;\nclass VAT {}\n"),
        (
            "src/test/java/shop/CartTest.java",
            "package shop;\nclass CartTest { @Test void adds() { assertTrue(VAT.due()); } }\n",
        ),
    ]);
    let passes =
        [("Cart", "Adds"), ("web/cart.test.js", "adds"), ("shop.CartTest", "adds"), ("tests.test_rates", "test_vat")]
            .map(|(class, name)| format!("<testcase classname='{class}' name='{name}'/>"));
    let stale = || project.stored(&[]).iter().filter(|test| test["result"]["stale"] == true).count();
    for changed in [
        "src/cart.cc",
        "web/cart.js",
        "web/tax.js",
        "web/View.vue",
        "tax/src/main/java/shop/VAT.java",
        "lib/rates/__init__.py",
    ] {
        expect(&project.import_next(&report(&passes)), 0, json!({"unmatched": 0, "stale": 0}));
        project.write(changed, project.read(changed) + ";\n");
        assert_eq!(stale(), 1, "{changed}");
    }
}
