use serde_json::{Value, json};

use crate::sandbox::{Sandbox, contracted};

const RECORDED: &str = include_str!("../fixtures/runners/pytest/reports/pytest/junit.xml");
const HOSTILE: &str = "\"quoted\" </script><b>&amp; ]]> \u{1b}[31m \u{ffff} end";
const HOSTILE_AS_SHOWN: &str = r#""quoted" </script><b>&amp; ]]> \u{1b}[31m \u{ffff} end"#;

fn project(settings: &str) -> Sandbox {
    Sandbox::with(&[
        (".utf/utf-config.yaml", settings),
        ("requirements.md", "- REQ-1: The total is the sum of the lines.\n"),
        ("test_cart.py", &contracted("test_total", "TC-CART-001", "REQ-1", "assert total([2, 3]) == 5")),
    ])
}

/// One test that has failed, one that is hollow and one that has not run.
fn mixed_project() -> Sandbox {
    let project = project("");
    let hollow = contracted("test_hollow", "TC-MORE-001", "REQ-1", "assert True");
    project
        .write("test_more.py", hollow + &contracted("test_new", "TC-MORE-002", "REQ-1", "assert total([1, 4]) == 5"));
    project.write("results.xml", RECORDED);
    assert_eq!(project.utf(&["import", "results.xml", "--format", "json"]).json()["imported"], 18);
    project
}

fn report(project: &Sandbox) -> Value {
    project.utf(&["report", "--format", "json"]).json()
}

fn names_in(project: &Sandbox, folder: &str) -> Vec<String> {
    project.files().iter().filter_map(|file| Some(file.strip_prefix(folder)?.strip_prefix('/')?.to_owned())).collect()
}

fn last(project: &Sandbox, extension: &str) -> String {
    project.read(&format!(".utf/reports/last_contract_report.{extension}"))
}

fn last_json(project: &Sandbox) -> Value {
    serde_json::from_str(&last(project, "json")).unwrap()
}

/// The report's time as it stands in a file's name.
fn stamp(reported: &Value) -> String {
    reported["generated_at"].as_str().unwrap()[..19].replace(['-', ':'], "").replace('T', "_")
}

/// Each case's name, with the tag and type of its result unless it passed.
fn junit_cases(xml: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let described = |case: roxmltree::Node| {
        let result = case.children().find(|child| child.has_attribute("type"));
        let result = result.map(|result| [result.tag_name().name(), result.attribute("type").unwrap()].join(" "));
        format!("{} {}", case.attribute("name").unwrap(), result.unwrap_or_default())
    };
    document.descendants().filter(|node| node.has_tag_name("testcase")).map(described).collect()
}

#[test]
fn each_format_has_a_dated_file_and_a_copy_of_it() {
    let project = project("");
    let ran = project.utf(&["report", "--format", "json"]);
    assert_eq!((ran.code, names_in(&project, ".utf/reports").len()), (0, 6), "{}", ran.err);
    for (format, extension) in [("html", "html"), ("junit", "xml"), ("json", "json")] {
        let dated = format!(".utf/reports/contract_{}.{extension}", stamp(&ran.json()));
        let given = std::path::PathBuf::from(ran.json()["report_path"][format].as_str().unwrap());
        assert!(given.is_absolute() && given.ends_with(&dated), "{given:?}");
        assert_eq!(project.read(&dated), last(&project, extension));
    }
}

#[test]
fn settings_choose_the_folder_prefix_and_formats_and_the_flag_wins() {
    let project = project("reporting: {report_dir: out/qa, report_filename_prefix: shop, formats: [junit]}");
    let dated = format!("shop_{}.xml", stamp(&report(&project)));
    assert_eq!(names_in(&project, "out/qa"), ["last_shop_report.xml", &dated]);
    let paths =
        project.utf(&["report", "--formats", "html,json,html", "--format", "json"]).json()["report_path"].take();
    assert_eq!(paths.as_object().unwrap().keys().collect::<Vec<_>>(), ["html", "json"]);
    assert!(names_in(&project, ".utf/reports").is_empty());
}

#[test]
fn bad_settings_are_refused_by_name() {
    for (settings, cause) in [
        ("reporting: {formats: [pdf]}", "reporting.formats"),
        ("reporting: {keep_last_n: -1}", "reporting.keep_last_n"),
        ("reporting: {report_filename_prefix: a/b}", "reporting.report_filename_prefix"),
        ("reporting: {report_dir: requirements.md}", "requirements.md"),
    ] {
        let ran = project(settings).utf(&["report"]);
        assert!(ran.code == 2 && ran.err.contains(cause), "{settings}: {}", ran.err);
    }
}

#[test]
fn only_our_own_oldest_reports_are_removed() {
    let old = ["contract_20200101_000000.json", "contract_20200102_000000.json"];
    let foreign = ["contract_2020011_000000.json", "contract_notes.json", "other_20200101_000000.json"];
    for (keep, kept) in [(0, &old[..]), (1, &[]), (2, &old[1..]), (3, &old[..])] {
        let project = project(&format!("reporting: {{keep_last_n: {keep}, formats: [json]}}"));
        old.iter().chain(&foreign).for_each(|name| project.write(&format!(".utf/reports/{name}"), "{}"));
        let new = format!("contract_{}.json", stamp(&report(&project)));
        let mut expected = [kept, &foreign, &[&new, "last_contract_report.json"]].concat();
        expected.sort_unstable();
        assert_eq!(names_in(&project, ".utf/reports"), expected, "keeping {keep}");
    }
}

#[test]
fn a_report_from_a_fast_clock_does_not_displace_the_new_one() {
    let project = project("reporting: {keep_last_n: 1}");
    project.write(".utf/reports/contract_29990101_000000.json", "{}");
    assert!(std::path::Path::new(report(&project)["report_path"]["json"].as_str().unwrap()).exists());
}

#[test]
fn the_json_has_the_keys_of_the_original() {
    let project = mixed_project();
    report(&project);
    let json = last_json(&project);
    let assert_has = |found: &Value, expected: Value| {
        expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(found.get(key), Some(value), "{key}"));
    };
    let weights = json!({
        "test_id": 0.1, "why_generated": 0.1, "requirement_mapping": 0.15, "how_it_exercises": 0.2,
        "coverage_contribution": 0.15, "expected_outcome": 0.15, "gaps_missing": 0.1, "meaningfulness_check": 0.05,
    });
    assert_has(
        &json,
        json!({
            "report_version": "1.0", "language": "python", "framework": "pytest", "test_type": "unit",
            "suite_contract_score": 1.0, "test_count": 3, "blocked_count": 1, "exec_pass_rate": 0.0,
            "section_averages": weights, "weakest_section": "test_id", "weakest_section_avg": 1.0,
            "conclusion": "not_verified",
        }),
    );
    assert!(json["generated_at"].as_str().unwrap().ends_with("+00:00"));
    assert_eq!(json["section_pass_rates"]["gaps_missing"], 1.0);
    assert_eq!(json["unmatched_cases"].as_array().unwrap().len(), 17);

    let (failed, hollow) = (&json["tests"][0], &json["tests"][1]);
    assert_has(
        failed,
        json!({
            "test_id": "TC-CART-001", "contract_score": 1.0, "section_scores": weights, "exec_status": "failed",
            "exec_duration_s": 0.001, "is_blocked": false, "violations": [],
            "rendered_code": project.read("test_cart.py").trim_end(),
            "gaps": "Does not cover discounts, rounding or an empty cart.",
        }),
    );
    assert_eq!(failed["section_content"]["requirement_mapping"], "REQ-1");
    assert!(failed["exec_output"].as_str().unwrap().contains("mark=root"));
    assert_has(hollow, json!({"exec_status": null, "exec_duration_s": null, "exec_output": null, "is_blocked": true}));
    assert!(hollow["violations"][0].as_str().unwrap().contains("cannot fail"));
}

#[test]
fn no_junit_case_passes_unless_its_test_is_verified() {
    let project = mixed_project();
    report(&project);
    assert_eq!(
        junit_cases(&last(&project, "xml")),
        ["TC-CART-001 failure failing", "TC-MORE-001 failure blocked", "TC-MORE-002 skipped not_run"]
    );
}

#[test]
fn hostile_text_stays_text() {
    let project = project("");
    project.write("test_cart.py", project.read("test_cart.py").replace("Does not cover", HOSTILE));
    project.write("cart.test.js", format!("it('{HOSTILE}', () => {{ expect(total([])).toBe(0); }});"));
    report(&project);
    assert!(last_json(&project)["tests"][1]["gaps"].as_str().unwrap().starts_with(HOSTILE));

    let xml = last(&project, "xml");
    assert!(junit_cases(&xml)[0].contains(HOSTILE_AS_SHOWN), "{xml}");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let gaps = document.descendants().rfind(|node| node.attribute("name") == Some("utf.gaps")).unwrap();
    assert!(gaps.attribute("value").unwrap().starts_with(HOSTILE_AS_SHOWN), "{xml}");

    let html = last(&project, "html");
    assert_eq!(html.matches("</script>").count(), 2);
    assert!(!html.contains("<b>&amp;") && !html.contains(['\u{1b}', '\u{ffff}']));
}

#[test]
fn an_unread_file_is_in_every_format() {
    let project = project("");
    project.write("test_huge.py", "#".repeat(9 << 20));
    assert_eq!(project.utf(&["report"]).code, 3);
    assert_eq!(last_json(&project)["unread_files"], json!(["test_huge.py"]));
    assert_eq!(junit_cases(&last(&project, "xml"))[1], "test_huge.py error unread");
    assert!(last(&project, "html").contains("1 file could not be read"));
}

#[test]
fn the_trend_is_over_earlier_reports() {
    let project = project("");
    assert_eq!(report(&project)["trend"], json!({}));
    project.write("test_more.py", "def test_bare():\n    assert total([]) == 0\n");
    let trend = report(&project)["trend"].take();
    assert_eq!((&trend["avg_score_trend"], &trend["drift_alert"]), (&json!([1.0]), &json!(true)));
}

#[test]
fn a_project_with_no_requirement_is_incomplete() {
    let project = Sandbox::with(&[("test_cart.py", "def test_bare():\n    assert total([]) == 0\n")]);
    report(&project);
    assert_eq!(last_json(&project)["conclusion"], "incomplete");
    assert!(last(&project, "html").contains("<h1>The evidence is incomplete</h1>"));
}

#[test]
fn an_empty_project_gets_no_report() {
    let project = Sandbox::with(&[]);
    let ran = project.utf(&["report", "--format", "json"]);
    assert_eq!((ran.code, &ran.json()["report_path"]), (3, &Value::Null));
    assert!(ran.json()["error"].as_str().unwrap().contains("No tests"));
    assert!(names_in(&project, ".utf/reports").is_empty());
}
