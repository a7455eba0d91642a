use std::io::BufReader;

use utf_model::TestOutcome::{self, Errored, Failed, Passed, Skipped};

use super::*;

/// Reads a byte at a time, so that nothing can depend on where a buffer ends.
fn read(xml: impl AsRef<[u8]>) -> Result<(Vec<Case>, JunitReport), JunitError> {
    let mut cases = Vec::new();
    let report = read_junit(BufReader::with_capacity(1, xml.as_ref()), |case| cases.push(case))?;
    Ok((cases, report))
}

fn cases(xml: impl AsRef<[u8]>) -> Vec<Case> {
    read(xml).unwrap().0
}

fn error(xml: impl AsRef<[u8]>) -> String {
    read(xml).unwrap_err().to_string()
}

fn case(attributes: &str, inside: &str) -> Case {
    let [case] =
        cases(format!("<testsuite><testcase {attributes}>{inside}</testcase></testsuite>")).try_into().unwrap();
    case
}

#[test]
fn a_case_has_its_suites_and_the_nearest_file() {
    let read = cases(
        r#"<testsuites name="all" tests="99"><testsuite name="shop" file="a.js"><testsuite name="cart" file="b.js">
           <testcase classname="Cart" name="adds" line="7" time="0.5"/><testcase file="c.js"/></testsuite>
           <testcase/></testsuite><testcase/></testsuites>"#,
    );
    let first = Case {
        suites: vec!["shop".into(), "cart".into()],
        classname: "Cart".into(),
        name: "adds".into(),
        file: Some("b.js".into()),
        line: Some(7),
        outcome: Passed,
        flaky: false,
        seconds: Some(0.5),
        message: None,
        platform: None,
        ended_by: None,
        failed_at: None,
        idle_depth: None,
    };
    assert_eq!(read[0], first);
    let places: Vec<_> = read[1..].iter().map(|case| (case.suites.len(), case.file.as_deref())).collect();
    assert_eq!(places, [(2, Some("c.js")), (1, Some("a.js")), (0, None)]);
}

#[test]
fn the_gravest_result_decides() {
    let table: [(&str, &str, TestOutcome, bool, Option<&str>); 15] = [
        ("", "<skipped>s</skipped><error>e</error><failure>f</failure>", Errored, false, Some("e")),
        ("", "<failure>f</failure><failure>g</failure><skipped/>", Failed, false, Some("f")),
        ("", "<skipped/>", Skipped, false, None),
        ("", r#"<flakyFailure message="once"><stackTrace>at</stackTrace></flakyFailure>"#, Passed, true, Some("once")),
        ("", "<flakyError/>", Passed, true, None),
        ("", "<flakyError/><failure/>", Failed, false, None),
        ("", "<failure>f</failure><rerunError>e</rerunError>", Failed, false, Some("f")),
        ("", "<rerunFailure/>", Failed, false, None),
        (r#"status="notrun""#, "", Skipped, false, None),
        (r#"status="run" result="skipped""#, "", Skipped, false, None),
        (r#"status="fail""#, "", Failed, false, None),
        (r#"result="skipped""#, "<failure/>", Failed, false, None),
        ("", "<system-out>noise <error/><testcase/></system-out>", Passed, false, None),
        ("", "<failure/><system-out>why</system-out>", Failed, false, Some("why")),
        ("", "<failure>f</failure><system-out>noise</system-out>", Failed, false, Some("f")),
    ];
    for (attributes, inside, outcome, flaky, message) in table {
        let case = case(attributes, inside);
        assert_eq!(
            (case.outcome, case.flaky, case.message.as_deref()),
            (outcome, flaky, message),
            "{attributes}{inside}"
        );
    }
}

#[test]
fn a_failure_outside_any_case_is_a_case() {
    let read = cases(
        r#"<testsuites><testsuite name="cart"><error message="no database"/><skipped/></testsuite><failure/></testsuites>"#,
    );
    let seen: Vec<_> = read.iter().map(|case| (&*case.classname, &*case.name, case.outcome)).collect();
    assert_eq!(seen, [("cart", "[suite failed]", Errored), ("", "[suite failed]", Failed)]);
    assert_eq!(read[0].message.as_deref(), Some("no database"));
}

#[test]
fn times_are_read_in_any_locale() {
    let seconds = |time: &str| case(&format!(r#"time="{time}""#), "").seconds;
    let times = ["1,234.5", "1.234,5", "1,234", "0,125", "2,5", "1e-3"];
    assert_eq!(times.map(seconds), [1234.5, 1234.5, 1234.0, 0.125, 2.5, 0.001].map(Some));
    assert_eq!(["", "NaN", "inf", "-1", "soon"].map(seconds), [None; 5]);
}

#[test]
fn references_cdata_and_control_characters_are_text() {
    let case = case(
        "name='a &lt; b &amp;amp; &#x1F600; & &#0; \x1b[31m'",
        "<failure message='Failed'>\n 1 &gt; 2 & <![CDATA[<b>&amp;\0]]>&#27;&nbsp;</failure>",
    );
    assert_eq!(case.name, "a < b &amp; 😀 & &#0; \x1b[31m");
    assert_eq!(case.message.unwrap(), "Failed\n1 > 2 & <b>&amp;\0\x1b&nbsp;");
}

#[test]
fn declared_entities_are_not_expanded() {
    let read = cases(
        r#"<!DOCTYPE testsuite [<!ENTITY a "text">]><testsuite><testcase name="&a;"><error>&a;</error></testcase></testsuite>"#,
    );
    assert_eq!((&*read[0].name, read[0].message.as_deref()), ("&a;", Some("&a;")));
}

#[test]
fn a_message_is_cut_and_not_repeated() {
    let long = "é".repeat(9000);
    for inside in [format!("<error>{long}</error>"), format!("<error message='{long}'>{long}</error>")] {
        assert_eq!(case("", &inside).message.unwrap(), "é".repeat(2000));
    }
    assert_eq!(case("", "<error message='boom'>boom at 3</error>").message.unwrap(), "boom at 3");
}

#[test]
fn every_encoding_gives_the_same_name() {
    let xml = |label: &str| {
        format!(r#"<?xml version="1.0" encoding="{label}"?><testsuite><testcase name="café"/></testsuite>"#)
    };
    let wide = |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let reports = [
        format!("\u{feff}{}", xml("ISO-8859-1")).into_bytes(),
        wide(format!("\u{feff}{}", xml("UTF-8")), u16::to_le_bytes),
        wide(format!("\u{feff}{}", xml("UTF-16")), u16::to_be_bytes),
        wide(xml("UTF-16"), u16::to_le_bytes),
        xml("UTF-16").into_bytes(),
        encoding_rs::WINDOWS_1252.encode(&xml("ISO-8859-1")).0.into_owned(),
    ];
    for report in reports {
        assert_eq!(cases(&report)[0].name, "café", "{report:?}");
    }
    assert_eq!(cases(b"<testsuite><testcase name='a\xff'/></testsuite>")[0].name, "a\u{fffd}");
    assert_eq!(error(xml("EBCDIC")), "line 1: the encoding `EBCDIC` is unknown");
}

#[test]
fn a_timestamp_is_noticed_at_any_level() {
    let has_timestamp = |xml: &str| read(xml).unwrap().1.has_timestamp;
    assert!(has_timestamp("<testsuites timestamp='2024'/>"));
    assert!(has_timestamp("<testsuite timestamp='2024'><testcase/></testsuite>"));
    assert!(has_timestamp("<testsuite><testcase timestamp='2024'/></testsuite>"));
    assert!(!has_timestamp("<testsuite timestamp=''><testcase/></testsuite>"));
}

#[test]
fn a_case_has_ended_by_the_latest_moment_that_its_timestamp_allows() {
    let end = |runner: &str, timestamp: &str| {
        let suite = format!("<testsuite timestamp='{timestamp}' time='2'><testcase/></testsuite>");
        cases(format!("<testsuites name='{runner}'>{suite}</testsuites>"))[0].ended_by.map(|end| end.to_string())
    };
    for (runner, timestamp, expected) in [
        ("", "2024-05-01T10:00:00+02:00", "2024-05-01T08:00:03Z"),
        ("", "Wed, 01 May 2024 10:00:00 GMT", "2024-05-01T10:00:03Z"),
        ("", "2024-05-01T10:00:00", "2024-05-01T22:00:03Z"),
        ("jest tests", "2024-05-01T10:00:00", "2024-05-01T10:00:03Z"),
    ] {
        assert_eq!(end(runner, timestamp).as_deref(), Some(expected));
    }
    for unknown in ["", "soon", "2024-05-01", "0001-01-01T00:00:00Z", "1970-01-01T00:00:00.000"] {
        assert_eq!(end("", unknown), None, "{unknown}");
    }
}

#[test]
fn only_playwrights_hostname_is_a_platform() {
    let platform = |recorded: &str| {
        let xml = recorded.replace("hostname=\"\"", "hostname=\"ci\"");
        cases(xml).swap_remove(0).platform
    };
    let playwright = include_str!("../../../../tests/fixtures/runners/playwright/reports/playwright/junit.xml");
    let vitest = include_str!("../../../../tests/fixtures/runners/vitest/reports/vitest/junit.xml");
    assert_eq!((platform(playwright).as_deref(), platform(vitest)), (Some("ci"), None));
}

#[test]
fn errors_name_the_cause_and_the_line() {
    assert_eq!(error(""), "line 1: the report is empty");
    assert_eq!(error("<?xml version='1.0'?>\n"), "line 2: the report is empty");
    assert_eq!(error("{\"tests\": 1}"), "line 1: this is not XML");
    assert!(error("\n<coverage/>").starts_with("line 2: this is not JUnit XML: found <coverage>"));
    assert!(error("<testsuite>\n<testcase>\n</testsuite>\n\n").starts_with("line 3: the XML is malformed"));
    assert!(error("<testsuite>\n<testcase name=a/></testsuite>").starts_with("line 2: the XML is malformed"));
    assert!(error("<testsuite>\n<testcase na").starts_with("line 2: the report is cut short"));
    assert_eq!(error("<testsuite>".repeat(257)), "line 1: elements nest more than 256 deep");
    assert!(error(format!("<testsuite name='{}'/>", "a".repeat(5_000))).ends_with("more than 4096 bytes"));
}

#[test]
fn letter_case_hides_no_failure() {
    let mut cases = Vec::new();
    let xml = b"<TestSuite><TestCase Name='a'><FAILURE/></TestCase><testcase name='b' Status='FAIL'/></TestSuite>";
    read_junit(&xml[..], |case| cases.push((case.name, case.outcome.is_failure()))).unwrap();
    assert_eq!(cases, [("a".to_owned(), true), ("b".to_owned(), true)]);
}

#[test]
fn a_report_cut_anywhere_is_an_error() {
    let xml = "<?xml version='1.0'?><testsuite><!-- c --><testcase name='a'><error>&lt;<![CDATA[x]]></error></testcase></testsuite>";
    assert_eq!(cases(xml).len(), 1);
    for end in 0..xml.len() {
        assert!(read(&xml[..end]).is_err(), "{}", &xml[..end]);
    }
}
