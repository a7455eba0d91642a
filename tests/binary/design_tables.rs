//! `utf design bva` and `decision-table`.

use serde_json::json;

use crate::sandbox::Sandbox;

const LOANS: &str = "conditions:
  member: [true, false]
  amount: [low, mid, high]
actions: [approve, review]
rules:
  - {conditions: {amount: low}, actions: [approve]}
  - {conditions: {member: true, amount: [low, mid]}, actions: approve}
";

#[test]
fn boundaries_are_exact_and_sorted_into_valid_and_invalid() {
    let project = Sandbox::with(&[
        ("ranges.yaml", "rate: {min: 0.10, max: 0.30, inclusive_max: false}\n"),
        ("wide.json", r#"{"id": [0, 99999999999999999999999]}"#),
        ("bad.json", "{\"a\": [0, 1],\n \"b\": [0, 1e999]}"),
    ]);
    insta::assert_snapshot!(project.design("bva ranges.yaml").out, @r#"
    | name | value | expected | point      |
    | ---- | ----- | -------- | ---------- |
    | rate | 0.09  | invalid  | min - step |
    | rate | 0.1   | valid    | min        |
    | rate | 0.11  | valid    | min + step |
    | rate | 0.2   | valid    | nominal    |
    | rate | 0.29  | valid    | max - step |
    | rate | 0.3   | invalid  | max        |
    | rate | 0.31  | invalid  | max + step |

    4 valid values and 3 invalid.
    note: "rate": with no step given, it is 0.01: the last decimal place
    "#);
    assert_eq!(
        project.design("bva wide.json --json").json()["ranges"][0]["invalid"],
        json!([-1, "100000000000000000000000"])
    );
    assert_eq!(project.design("bva bad.json").err, "error: bad.json:2: 1e999 is not a finite JSON number\n");
    assert_eq!([0; 2].map(|_| project.design("bva ranges.yaml --output points.csv").code), [0, 4]);
}

#[test]
fn gaps_and_contradictions_leave_a_table_unresolved() {
    let contradicting =
        format!("{LOANS}  - {{id: audit, conditions: {{member: true, amount: '*'}}, actions: [review]}}\n");
    let project = Sandbox::with(&[("table.yaml", &contradicting)]);
    let ran = project.design("decision-table table.yaml --output table.json");
    assert_eq!((ran.code, project.files().len()), (3, 1));
    insta::assert_snapshot!(ran.out, @r"
    | member | amount | approve | review | rules                         |
    | ------ | ------ | ------- | ------ | ----------------------------- |
    | true   | low    | ?       | ?      | R1, R2, audit (contradiction) |
    | true   | mid    | ?       | ?      | R2, audit (contradiction)     |
    | true   | high   | false   | true   | audit                         |
    | false  | low    | true    | false  | R1                            |
    | false  | mid    | ?       | ?      | (gap)                         |
    | false  | high   | ?       | ?      | (gap)                         |

    Unresolved: 6 combinations, 2 gaps, 2 contradictions, 0 overlaps.
      R1, R2 and audit disagree in 1 combination, such as member = true, amount = low
      R2 and audit disagree in 1 combination, such as member = true, amount = mid
    note: the table is unresolved, so only --allow-unresolved accepts or saves it
    ");
    assert_eq!(project.design("decision-table table.yaml --output table.json --allow-unresolved").code, 0);
    assert!(project.read("table.json").contains("\"is_complete\": false"));
}

#[test]
fn rules_that_agree_may_overlap_and_what_cannot_occur_is_no_gap() {
    let rest =
        "  - {conditions: {amount: high}, actions: {review: senior}}\nconstraints: [{member: false, amount: mid}]\n";
    let ran =
        Sandbox::with(&[("table.yaml", &format!("{LOANS}{rest}"))]).design("decision-table table.yaml --format json");
    let table = ran.json();
    assert_eq!((ran.code, &table["is_complete"], &table["gaps"]), (0, &json!(true), &json!([])));
    assert_eq!(
        table["overlaps"],
        json!([{"rules": ["R1", "R2"], "count": 1, "example": {"member": true, "amount": "low"}}])
    );
    assert_eq!(table["rows"][2]["actions"], json!({"approve": false, "review": "senior"}));
}

#[test]
fn no_action_is_made_up_beyond_a_marked_guess() {
    let project = Sandbox::with(&[
        ("small.json", r#"{"conditions": ["a", "b"], "actions": ["go"]}"#),
        ("large.json", r#"{"conditions": ["a", "b"], "actions": ["go", "stop"]}"#),
    ]);
    for (line, code, kind, actions) in [
        ("small.json", 3, "synthetic", vec![r#"{"go":true}"#, r#"{"go":false}"#, r#"{"go":false}"#, r#"{"go":false}"#]),
        ("large.json", 3, "rules_required", vec![]),
        ("large.json --allow-unresolved", 0, "conditions_only", vec!["null"; 4]),
    ] {
        let ran = project.design(&format!("decision-table {line} --format json"));
        assert_eq!((ran.code, &ran.json()["kind"], &ran.json()["is_complete"]), (code, &json!(kind), &json!(false)));
        assert_eq!(ran.column("rows", "actions"), actions);
    }
}

#[test]
fn a_misspelt_rule_is_refused() {
    let table = format!("{LOANS}  - {{conditions: {{amont: low, member: 1}}, actions: [reject], priority: 1}}\n");
    let ran = Sandbox::with(&[("table.yaml", &table)]).design("decision-table table.yaml");
    assert_eq!((ran.code, ran.err.matches("table.yaml:8: ").count()), (2, 4), "{}", ran.err);
}

#[test]
fn an_agent_gives_ranges_and_tables_in_place() {
    let project = Sandbox::with(&[]);
    let mut agent = project.agent(&[]);
    assert_eq!(
        agent.call("analyze_bva", json!({"ranges": {"age": [18, 65]}}))["ranges"][0]["invalid"],
        json!([17, 66])
    );
    let rules = json!([{"conditions": {}, "actions": ["go"]}]);
    for conditions in [json!(["a"]), json!(r#"["a"]"#), json!({"a": [1, 2]}), json!([{"name": "a", "values": [1, 2]}])]
    {
        let table =
            agent.call("generate_decision_table", json!({"conditions": conditions, "actions": "go", "rules": rules}));
        assert_eq!((&table["is_complete"], &table["conditions"]), (&json!(true), &json!(["a"])));
    }
}

#[test]
fn yaml_ranges_may_be_wide_and_their_faults_are_told_plainly() {
    let project = Sandbox::with(&[
        ("wide.yaml", "ranges:\n  id: [-100000000000000000000, 100000000000000000000]\n"),
        ("twice.yaml", "a: [0, 1]\na: [0, 2]\n"),
        ("endless.yaml", "a: [0, .inf]\n"),
    ]);
    assert_eq!(
        project.design("bva wide.yaml --json").json()["ranges"][0]["invalid"],
        json!(["-100000000000000000001", "100000000000000000001"])
    );
    assert_eq!(
        project.design("bva twice.yaml").err,
        "error: twice.yaml:2:1: not valid YAML: duplicate mapping key `a` is not allowed here\n"
    );
    assert!(project.design("bva endless.yaml").err.contains("`.inf` is not a finite number"));
}

#[test]
fn yes_and_no_say_whether_an_action_is_taken() {
    let table = "conditions: [paid]
actions: [ship, light]
rules:
  - {conditions: {paid: true}, actions: {ship: Yes, light: '-'}}
  - {conditions: {paid: true}, actions: [ship]}
  - {conditions: {paid: false}, actions: {ship: no, light: off}}
";
    let result = Sandbox::with(&[("table.yaml", table)]).design("decision-table table.yaml --json").json();
    assert_eq!(result["is_complete"], true);
    assert_eq!(result["rows"][1]["actions"], json!({"ship": false, "light": "off"}));
}

#[test]
fn output_that_is_cut_says_so() {
    let model = "{a: [1, 2, 3], b: [1, 2]}";
    let project = Sandbox::with(&[
        ("loans.yaml", LOANS),
        ("model.yaml", model),
        ("suite.csv", "a,b\n1,1\n"),
        ("ranges.yaml", "{a: [0, 9], b: [0, 9]}"),
        ("criteria.md", "- AC-1: One.\n- AC-2: Two.\n"),
    ]);
    for (command, said) in [
        ("pairwise model.yaml", "1 of 6 in `combinations`; `--offset 1` gives the next"),
        ("pairwise model.yaml --format csv", "1 of 6 in `combinations`"),
        ("audit model.yaml suite.csv", "1 of 5 in `missing_targets`"),
        ("bva ranges.yaml --format csv --offset 1", "1 of 2 in `ranges`\n"),
        ("decision-table loans.yaml", "1 of 6 in `rows`"),
        ("package criteria.md", "1 of 2 in `test_cases`"),
    ] {
        let warning = project.design(&format!("{command} --limit 1")).err;
        assert!(warning.contains(said), "{command}: {warning}");
    }
    assert_eq!(project.design("pairwise model.yaml --limit 6").err, "");
}

#[test]
fn our_own_keys_are_read_in_any_letter_case_and_a_semicolon_is_pointed_out() {
    for (command, text) in [
        ("decision-table", LOANS),
        ("bva", "n: {min: 1, max: 5, inclusive_max: false}"),
        ("pairwise", "parameters: {a: [1, 2], b: [x, y]}\nconstraints: [{a: 1, b: x}]"),
        ("pairwise", "a: [1, 2]\nb: [x, y]\nconstraints: [{a: 1, b: x}]"),
    ] {
        let keys = ["parameters", "constraints", "conditions", "actions", "rules", "min", "inclusive_max"];
        let loud = keys.iter().fold(text.to_owned(), |text, key| text.replace(key, &key.to_uppercase()));
        let project = Sandbox::with(&[("plain.yaml", text), ("loud.yaml", &loud)]);
        let [plain, loud] = ["plain", "loud"].map(|name| project.design(&format!("{command} {name}.yaml")));
        assert_eq!((loud.out, loud.err), (plain.out, String::new()));
    }
    let project = Sandbox::with(&[
        ("a.json", r#"{"a": ["text/html; charset=utf-8"], "b": [1, 2]}"#),
        ("b.yaml", "n: {min: 1, MIN: 2, max: 5}"),
    ]);
    let listed = project.design("pairwise a.json").out;
    assert!(listed.contains("charset") && !listed.contains("only commas"), "{listed}");
    assert!(project.design("bva b.yaml").err.contains("given twice"));
}
