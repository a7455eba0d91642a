//! `utf design pairwise` and `audit`.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

fn models() -> Sandbox {
    Sandbox::copy_of("fixtures/design")
}

impl Sandbox {
    /// `utf design`, with the words of a line.
    pub fn design(&self, line: &str) -> Ran {
        self.utf(&std::iter::once("design").chain(line.split(' ')).collect::<Vec<_>>())
    }

    fn pairwise(&self, line: &str) -> Ran {
        self.design(&format!("pairwise {line} --effort 0.01"))
    }
}

fn picked(result: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|key| result[key].clone()).collect()
}

#[test]
fn an_array_is_complete_and_keeps_the_types_of_its_values() {
    let result = models().pairwise("browsers.json --format json").json();
    let keys = ["is_complete", "coverage_percentage", "infeasible_targets", "diagnostics"];
    let infeasible = json!([{"os": "Windows", "browser": "Safari"}, {"os": "Linux", "browser": "Safari"}]);
    assert_eq!(picked(&result, &keys), json!([true, 100.0, infeasible, []]));
    let rows = result["combinations"].as_array().unwrap();
    assert!(rows.iter().any(|row| row["width"] == 320 && row["proxy"].is_null()));
    assert!(rows.iter().all(|row| row["dark"].is_boolean() && (row["browser"] != "Safari" || row["os"] == "macOS")));
}

#[test]
fn what_constraints_only_imply_is_infeasible() {
    let project = Sandbox::with(&[
        ("model.yaml", "a: [on, off]\nb: [no, yes]\nc: [3.9, 3.10]\n"),
        ("rules.json", r#"[{"a": "on", "b": "no"}, {"b": "yes", "c": 3.9}]"#),
    ]);
    let result = project.pairwise("model.yaml --constraints rules.json --format json").json();
    assert_eq!(
        result["infeasible_targets"],
        json!([{"a": "on", "b": "no"}, {"a": "on", "c": 3.9}, {"b": "yes", "c": 3.9}])
    );
    assert_eq!(
        result["diagnostics"],
        json!(["model.yaml:3: 3.10 is read as the number 3.1; quote it to keep it as text"])
    );

    let result = project.pairwise("model.yaml --strength 9 --format json").json();
    assert_eq!(picked(&result, &["strength", "row_count", "optimal"]), json!([3, 8, true]));
    assert!(result["diagnostics"][1].as_str().unwrap().starts_with("the strength is 3 and not 9"));
}

#[test]
fn every_fault_of_the_input_is_named_with_its_line() {
    let project = Sandbox::with(&[
        ("model.json", "{\"a\": [1, 1.0],\n\"b\": [],\n\"c\": [true],\n\"c\": [2]}"),
        ("rules.yaml", "- {z: 1}\n- {c: 1}\n- {}\n"),
        ("fine.json", r#"{"a": [1], "b": [1, 2]}"#),
        ("all.json", r#"[{"b": [1, 2]}]"#),
        ("broken.json", "{\"a\": [1,\n2 3]}"),
        ("large.json", &Value::from_iter((0..100).map(|at| (format!("p{at}"), Value::from_iter(0..10)))).to_string()),
    ]);
    let ran = project.pairwise("model.json --constraints rules.yaml");
    assert_eq!((ran.code, ran.out.as_str()), (2, ""));
    insta::assert_snapshot!(ran.err, @r#"
    error: model.json:4: "c" is given twice
    model.json:1: "a" has the value 1.0 twice
    model.json:2: "b" needs a list of at least one value
    rules.yaml:1: "z" is not declared; there are "a", "b", "c"
    rules.yaml:2: "c" has no value 1; it has true
    rules.yaml:3: a constraint names values that may not occur together, as in {"os": "Linux", "browser": "Edge"}
    "#);
    for (line, cause) in [
        ("pairwise fine.json --constraints absent.json", "cannot open absent.json"),
        ("pairwise fine.json --constraints all.json", "forbid every row"),
        ("audit fine.json all.json --constraints all.json", "forbid every row"),
        ("pairwise broken.json", "broken.json:2:"),
        ("pairwise fine.json --strength 0", "from 1 to 6"),
        ("pairwise fine.json --effort NaN", "the effort is from 0"),
        ("pairwise fine.json --output rows.xlsx", "cannot tell a format"),
        ("pairwise large.json --strength 3", "161700000 targets at strength 3, and the limit is 50000000"),
    ] {
        let ran = project.design(line);
        assert!(ran.code == 2 && ran.err.contains(cause), "{line}: {}", ran.err);
    }
}

#[test]
fn the_suites_of_other_tools_pass_the_audit() {
    let project = models();
    for line in [
        "volumes.pict volumes.pict-3.7.4.txt",
        // So PICT and utf allow just the same rows.
        "volumes.pict volumes.pict-3.7.4-all.txt --strength 6",
        "browsers.json browsers.covertable-3.2.0.txt",
        "browsers.json browsers.covertable-3.2.0.json",
    ] {
        let ran = project.design(&format!("audit {line}"));
        assert_eq!(ran.code, 0, "{line}: {}{}", ran.out, ran.err);
    }
    let ours = project.pairwise("volumes.pict --format json").json()["row_count"].as_u64().unwrap();
    assert!(ours < project.read("volumes.pict-3.7.4.txt").lines().count() as u64 - 1);
}

#[test]
fn the_audit_lists_what_is_missing_and_counts_no_invalid_row() {
    let project = Sandbox::with(&[
        ("model.pict", "A: x, y\nB: 1, 2\nIF [A] = \"y\" THEN [B] = 1;\n"),
        ("suite.csv", "B,A,Expected\n1,x,ok\n2,y,ok\n3,x,ok\n,y,ok\n"),
        ("empty.csv", "A,B\n"),
        ("other.csv", "A,C\nx,1\n"),
    ]);
    let ran = project.design("audit model.pict suite.csv");
    assert_eq!(ran.code, 1);
    insta::assert_snapshot!(ran.out, @r#"
    invalid: row 2 (line 3): it breaks the constraint at model.pict:3
    invalid: row 3 (line 4): "B" has no value "3"; it has 1, 2
    invalid: row 4 (line 5): it gives no value for "B"
    missing: A = x, B = 2
    missing: A = y, B = 1
    4 rows: 1 of 3 feasible targets at strength 2 (33.33%). 2 missing, 1 infeasible, 3 invalid rows.
    note: these columns are no parameters, and are passed over: "Expected"
    "#);
    let page = project.design("audit model.pict suite.csv --format json --offset 1 --limit 1").json();
    assert_eq!(page["missing_targets"], json!([{"A": "y", "B": 1}]));
    assert_eq!(page["pages"]["invalid_rows"], json!({"total": 3, "offset": 1, "next_offset": 2}));
    assert_eq!(project.design("audit model.pict empty.csv").code, 3);
    assert_eq!(
        project.design("audit model.pict other.csv").err,
        "error: other.csv:1: the header has no column \"B\"\n"
    );
}

#[test]
fn every_format_passes_the_audit_and_holds_no_formula() {
    let project = models();
    for name in ["rows.csv", "rows.json", "rows.md"] {
        assert_eq!(project.pairwise(&format!("awkward.json --output out/{name} --limit 1")).code, 0);
    }
    project.write("out/printed.txt", project.pairwise("awkward.json").out);
    for name in ["rows.csv", "rows.json", "rows.md", "printed.txt"] {
        let ran = project.design(&format!("audit awkward.json out/{name}"));
        assert_eq!(ran.code, 0, "{name}: {}{}", ran.out, ran.err);
    }
    let csv = project.read("out/rows.csv");
    assert_eq!(csv, project.pairwise("awkward.json --format csv").out);
    assert!(csv.contains("\n'=1+1,") && !csv.contains("\n=") && csv.contains(",-2.5,"), "{csv}");
}

#[test]
fn kept_rows_come_first_and_a_bad_one_stops_the_work() {
    let project = models();
    let kept = "os,browser,width,dark,proxy\nLinux,Firefox,1920,false,socks\nmacOS,Safari,320,true,null\n";
    project.write("rows.csv", kept);
    assert_eq!(project.pairwise("browsers.json --keep rows.csv --output rows.csv --force").code, 0);
    assert!(project.read("rows.csv").starts_with(kept));
    assert_eq!(project.design("audit browsers.json rows.csv").code, 0);

    project.write("bad.csv", kept.replace("macOS", "Linux"));
    let ran = project.pairwise("browsers.json --keep bad.csv");
    assert_eq!(ran.err, "error: bad.csv:3: row 2 cannot be kept: it breaks constraint 1 (browsers.json:9)\n");
    project.write("noted.csv", kept.replace("proxy", "proxy,expected"));
    assert!(
        project.pairwise("browsers.json --keep noted.csv --output noted.csv --force").err.contains("would be lost")
    );
}

#[test]
fn the_seed_decides_the_rows() {
    let rows = |seed: u8| models().pairwise(&format!("volumes.pict --strength 3 --seed {seed}")).out;
    assert_eq!(rows(1), rows(1));
    assert_ne!(rows(1), rows(2));
}

#[test]
fn files_are_protected() {
    let project = models();
    let model = project.read("browsers.json");
    project.write("rows.json", "mine");
    assert_eq!(project.pairwise("browsers.json --output rows.json").code, 4);
    assert_eq!(project.pairwise("browsers.json --output ./browsers.json --force").code, 4);
    assert_eq!((project.read("rows.json"), project.read("browsers.json")), ("mine".to_owned(), model));
}

#[test]
fn a_parametrized_test_has_its_contract_and_is_blocked_until_it_is_filled() {
    let project = models();
    project.write("pkg/shop.go", "package store\n");
    let files = ["test_a.py", "b.test.js", "c.test.ts", "src/test/java/shop/DTest.java", "pkg/e_test.go", "f_test.cc"];
    for file in files {
        let ran = project.pairwise(&format!("awkward.json --output {file} --requirement REQ-1"));
        assert_eq!(ran.code, 0, "{}", ran.err);
    }
    let checked = project.check(&[]);
    assert_eq!(checked.column("tests", "blocked"), ["true"; 6]);
    assert!(checked.column("tests", "id").iter().all(|id| id.starts_with("TC-")), "{}", checked.out);
    assert!(
        project.read(files[3]).starts_with("package shop;") && project.read(files[4]).starts_with("package store\n")
    );

    let code = project.pairwise("browsers.json --framework pytest --requirement REQ-1").out;
    let outcome = code.find("TODO").unwrap()..code.find("# GAPS_MISSING").unwrap();
    let filled = code[..code.find("pytest.fail").unwrap()].to_owned() + "assert render(**case).status == 200\n";
    let wording = "The page renders with status 200 in every one of the configurations.\n    ";
    project.write("test_filled.py", format!("from site_ import render\n{}", filled.replace(&code[outcome], wording)));
    assert_eq!(project.check(&["test_filled.py"]).column("tests", "score"), ["1.0"]);

    assert!(project.pairwise("browsers.json --framework rspec").err.contains("choose from"));
    assert!(project.pairwise("browsers.json --framework jest --output x.py").err.contains("cannot write `jest`"));
    assert!(project.pairwise("browsers.json --framework go --requirement soon").err.contains("is not an ID"));
}

#[test]
fn an_agent_gives_a_model_in_place_or_as_a_file() {
    let project = models();
    let mut agent = project.agent(&["--toolsets", "design", "--root", "."]);
    let by_file = agent.call("generate_pairwise", json!({"parameters": "browsers.json", "effort": 0.01}));
    assert_eq!(by_file, project.pairwise("browsers.json --format json").json());

    let parameters = json!({"a": [1, 2, 3], "b": [1, 2, 3], "c": [1, 2, 3]});
    let page = agent.call("generate_pairwise", json!({"parameters": parameters.to_string(), "n_way": 3}));
    assert_eq!(page["pages"]["combinations"], json!({"total": 27, "offset": 0, "next_offset": 25}));
    let mut audit = json!({"parameters": parameters, "strength": 3, "combinations": page["combinations"]});
    assert_eq!(
        picked(&agent.call("verify_pairwise_coverage", audit.clone()), &["is_valid", "missing_count"]),
        json!([false, 2])
    );
    audit["constraints"] = json!([{"a": 3, "b": 3, "c": [2, 3]}]);
    assert_eq!(agent.call("verify_pairwise_coverage", audit)["is_valid"], true);

    let outside = json!({"parameters": "browsers.json", "output_path": project.beside("rows.csv")});
    assert!(agent.error("generate_pairwise", outside).contains("outside"));
}

#[test]
fn a_long_search_reports_progress_and_can_be_cancelled() {
    let project = Sandbox::with(&[]);
    let mut agent = project.agent(&[]);
    let parameters = Value::from_iter((0..12).map(|at| (format!("p{at}"), Value::from_iter(0..6))));
    let arguments = json!({"parameters": parameters, "effort": 10_000, "output_path": "rows.csv"});
    let call = json!({"name": "generate_pairwise", "arguments": arguments, "_meta": {"progressToken": "p"}});
    let id = agent.start("tools/call", call);
    assert_eq!(agent.receive()["params"]["message"], "Shrinking the array");
    agent.notify("notifications/cancelled", json!({"requestId": id}));
    assert_eq!(agent.leave(), Some(0));
    assert_eq!(project.files(), [""; 0]);
}

#[test]
fn kept_rows_prove_no_array_optimal() {
    let project = Sandbox::with(&[("model.yaml", "a: [1, 2]\nb: [1, 2]\n"), ("kept.csv", "a,b\n1,1\n1,1\n1,1\n1,2\n")]);
    let result = project.pairwise("model.yaml --keep kept.csv --json").json();
    assert_eq!(picked(&result, &["row_count", "lower_bound", "optimal"]), json!([6, 6, null]));
    assert!(project.pairwise("model.yaml --keep kept.csv").out.contains("No fewer can be added."));
}

#[test]
fn a_section_of_a_model_is_not_taken_for_a_parameter() {
    let flat = "a: [1, 2]\nb: [1, 2]\nconstraints: [{a: 1, b: 1}]\n";
    let project = Sandbox::with(&[
        ("flat.yaml", flat),
        ("other.yaml", &flat.replace("constraints", "exclude")),
        ("values.yaml", "constraints: [loose, strict]\nb: [1]\n"),
        ("listed.yaml", "parameters:\n  - {name: os, values: [a, b]}\n"),
    ]);
    assert_eq!(project.pairwise("flat.yaml --json").json()["infeasible_targets"], json!([{"a": 1, "b": 1}]));
    assert!(project.pairwise("other.yaml").out.contains("other.yaml:3: \"exclude\" is read as a parameter"));
    assert_eq!(project.pairwise("values.yaml --json").column("combinations", "constraints"), ["loose", "strict"]);
    assert!(project.pairwise("listed.yaml").err.contains("listed.yaml:2: a model gives each parameter a list"));
}

#[test]
fn whoever_asks_for_json_gets_an_error_as_json() {
    let project = models();
    for command in ["pairwise", "audit browsers.json", "bva", "decision-table", "package"] {
        for flag in ["--json", "--format json"] {
            let ran = project.design(&format!("{command} absent.json {flag}"));
            assert_eq!(ran.code, 2);
            assert!(ran.err.contains("absent.json"), "{}", ran.err);
            assert_eq!(ran.err, format!("error: {}\n", ran.json()["error"].as_str().unwrap()));
        }
    }
    let ran = project.pairwise("browsers.json --output awkward.json --json");
    assert_eq!((ran.code, ran.json()["error"].is_string()), (4, true));
}
