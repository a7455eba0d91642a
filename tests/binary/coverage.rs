//! `utf coverage` on the files that real tools wrote.

use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

impl Sandbox {
    pub fn dated(&self, file: &str, minutes_on: u64) {
        let file = std::fs::File::options().write(true).open(self.root.join(file)).unwrap();
        file.set_modified(SystemTime::now() + Duration::from_secs(60 * minutes_on)).unwrap();
    }

    fn covered_by(&self, report: &str) -> Ran {
        self.dated(report, 1);
        self.json(&["coverage", "--from", report])
    }
}

#[test]
fn each_format_leads_to_the_untaken_error_and_the_function_that_never_ran() {
    for (report, file, error_line, function_line, pct) in [
        ("pytest/recorded/coverage.json", "shop/cart.py", "3", "7", 57.14),
        ("pytest/recorded/cobertura.xml", "shop/cart.py", "3", "7", 57.14),
        ("jest/recorded/lcov.info", "src/cart.js", "3", "8", 50.0),
        ("vitest/recorded/coverage-final.json", "src/cart.ts", "3", "8", 40.0),
        ("java/recorded/jacoco.xml", "src/main/java/shop/Cart.java", "6", "11", 50.0),
        ("go/recorded/cover.out", "cart/cart.go", "7", "12", 33.33),
        ("googletest/recorded/lcov.info", "src/cart.cc", "5", "10", 42.85),
    ] {
        let (folder, report) = report.split_once('/').unwrap();
        let ran = Sandbox::copy_of(&format!("fixtures/ci/{folder}")).covered_by(report);
        assert_eq!((ran.code, ran.column("files", "file")), (0, vec![file.to_owned()]), "{}", ran.err);
        assert_eq!(ran.column("unreached", "line"), [error_line, function_line], "{folder}");
        assert_eq!(ran.column("unreached", "measured"), ["true", "true"], "{folder}");
        let figures = &ran.json()["estimated_coverage"];
        assert_eq!((&figures["line_pct"], &figures["meets_line_threshold"]), (&json!(pct), &json!(false)));
    }
}

#[test]
fn tests_are_left_out_and_source_that_is_only_named_like_them_is_not() {
    let project = Sandbox::copy_of("fixtures/ci/pytest");
    project.write("shop/testing.py", project.read("shop/cart.py"));
    let report = project.read("recorded/lcov.info");
    project.write(
        "both.info",
        ["shop/testing.py", "tests/test_cart.py"].map(|file| report.replace("shop/cart.py", file)).concat(),
    );
    assert_eq!(project.covered_by("both.info").column("files", "file"), ["shop/testing.py"]);
}

#[test]
fn in_a_monorepo_a_report_is_about_the_package_that_it_lies_in() {
    let project = Sandbox::copy_of("fixtures/ci");
    project.write("other/src/cart.js", project.read("jest/src/cart.js"));
    for report in ["lcov.info", "coverage-final.json", "cobertura-coverage.xml"] {
        let ran = project.covered_by(&format!("jest/recorded/{report}"));
        assert_eq!(ran.column("files", "file"), ["jest/src/cart.js"], "{report}");
        assert!(ran.json()["unmeasured_files"].as_array().unwrap().contains(&json!("other/src/cart.js")));
    }
}

#[test]
fn the_targets_are_the_settings_and_a_changed_file_meets_none() {
    let project = Sandbox::copy_of("fixtures/ci/pytest");
    project.write(".utf/utf-config.yaml", "coverage:\n  line_target: 57\n  branch_target: 50.5\n");
    let wanted = |lines, branches| json!({"line_pct": 57.14, "branch_pct": 50.0, "meets_line_threshold": lines, "meets_branch_threshold": branches});
    assert_eq!(
        project.covered_by("recorded/lcov.info").json()["estimated_coverage"],
        wanted(json!(true), json!(false))
    );
    project.dated("shop/cart.py", 5);
    let later = project.covered_by("recorded/lcov.info");
    assert_eq!(later.json()["estimated_coverage"], wanted(json!(null), json!(null)));
    assert!(!later.column("unreached", "measured").contains(&"true".to_owned()));
}

#[test]
fn a_broken_report_is_named_and_the_others_still_count() {
    let project = Sandbox::copy_of("fixtures/ci/pytest");
    project.write("recorded/cut.info", "SF:shop/cart.py\nDA:3,1\n");
    let ran = project.json(&["coverage", "--from", "recorded"]);
    assert_eq!((ran.code, ran.column("files", "uncovered_lines")), (3, vec!["3, 8-9".to_owned()]));
    assert_eq!(
        ran.json()["errors"],
        json!(["recorded/cut.info: the report is cut short: its last record has no end_of_record"])
    );
    assert_eq!(project.utf(&["coverage", "--from", "recorded/junit.xml"]).code, 2);
}
