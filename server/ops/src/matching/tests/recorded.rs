//! Holds the matcher to what real runners wrote. Each test there fails with a mark, which shows whose case it is.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

use super::open;
use crate::matching::Matcher;

/// Of the `count` cases, those marked as in `unmatched` must land nowhere, and the rest on the test with their mark.
fn check(folder: &str, producer: &str, count: usize, unmatched: &[&str]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/runners").join(folder);
    let mut cases = Vec::new();
    for report in std::fs::read_dir(root.join("reports").join(producer)).unwrap() {
        let xml = std::fs::read(report.unwrap().path()).unwrap();
        utf_runner::read_junit(&xml[..], |case| cases.push(case)).unwrap();
    }
    let (project, tests) = open(&root);
    let matcher = Matcher::new(&project, &tests);
    let marks = Regex::new(r"mark=([\w-]+)").unwrap();
    let mark_in = |text: &str| marks.captures(text).unwrap_or_else(|| panic!("no mark in {text}"))[1].to_owned();

    let mut missed = BTreeSet::new();
    for (case, found) in cases.iter().zip(matcher.match_report(&cases, None).tests) {
        let own = mark_in(case.message.as_deref().unwrap_or(&case.name));
        match found.map(|position| &tests[position]) {
            Some((outline, index)) => {
                let source = project.text(&outline.path).unwrap();
                assert_eq!(mark_in(&source[outline.tests[*index].span.range()]), own, "{case:?}");
                assert!(!unmatched.contains(&own.as_str()), "{case:?}");
            }
            None => drop(missed.insert(own)),
        }
    }
    assert_eq!(missed, unmatched.iter().map(|mark| (*mark).to_owned()).collect());
    assert_eq!(cases.len(), count);
}

#[test]
fn pytest() {
    check("pytest", "pytest", 18, &["taken-branch"]);
}

#[test]
fn pytest_with_files_and_lines() {
    check("pytest", "pytest-xunit1", 18, &[]);
}

#[test]
fn unittest_xml_reporting() {
    check("unittest", "unittest", 10, &[]);
}

#[test]
fn jest_junit() {
    check("jest", "jest", 27, &["split-early", "split-late", "total-a", "total-b"]);
}

#[test]
fn jest_junit_with_files() {
    check("jest", "jest-with-files", 27, &["split-early", "split-late"]);
}

#[test]
fn jest_junit_with_files_as_classes() {
    check("jest", "jest-file-as-class", 27, &["split-early", "split-late"]);
}

#[test]
fn vitest() {
    check("vitest", "vitest", 27, &[]);
}

#[test]
fn playwright() {
    check("playwright", "playwright", 18, &[]);
}

#[test]
fn mocha_junit_reporter() {
    check("mocha", "mocha-junit", 19, &["hook", "total-a", "total-b"]);
}

#[test]
fn mocha_xunit() {
    check("mocha", "mocha-xunit", 19, &["hook"]);
}

#[test]
fn node_test() {
    check("node", "node", 19, &["total-a", "total-b"]);
}

#[test]
fn surefire() {
    check("java", "surefire", 23, &[]);
}

#[test]
fn gradle() {
    check("java", "gradle", 23, &["dynamic", "high", "low"]);
}

#[test]
fn gotestsum() {
    check("go", "gotestsum", 19, &[]);
}

#[test]
fn go_junit_report() {
    check("go", "go-junit-report", 19, &[]);
}

#[test]
fn googletest() {
    check("googletest", "googletest", 11, &[]);
}

#[test]
fn ctest() {
    check("googletest", "ctest", 11, &["total-admin", "total-shop"]);
}
