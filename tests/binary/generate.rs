//! `utf generate` and `utf coverage`. Real frameworks run the generated files in `tests/e2e/generate`.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

const REQUIREMENTS: &str =
    "REQ-1: An order line may be added.\nREQ-2: Shipping is free from 50.\nREQ-3: Refunds take a week.";

fn shop() -> Sandbox {
    Sandbox::copy_of("fixtures/generate/python")
}

fn generate(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    sandbox.utf(&[&["generate", "--format", "json"], arguments].concat())
}

#[test]
fn check_blocks_exactly_the_tests_that_generate_said_were_blocked() {
    for (project, source, path) in [
        ("python", "shop/orders.py", "tests/test_orders.py"),
        ("jest", "src/orders.js", "src/orders.test.js"),
        ("vitest", "src/orders.ts", "src/orders.test.ts"),
        ("java", "src/main/java/shop/Order.java", "src/test/java/shop/OrderTest.java"),
        ("go", "orders/orders.go", "orders/orders_test.go"),
        ("cpp", "src/orders.cc", "src/orders_test.cc"),
    ] {
        let sandbox = Sandbox::copy_of(&format!("fixtures/generate/{project}"));
        let result = generate(&sandbox, &[source, "--requirements-text", REQUIREMENTS]).json();
        assert_eq!(result["suggested_path"], path);
        assert_eq!(result["suite_code"], sandbox.read(path));
        let summary = &sandbox.check(&[]).json()["summary"];
        assert_eq!(summary["tests"], result["total_tests_generated"], "{project}");
        assert_eq!(summary["blocked"], result["blocked_count"], "{project}");
        let results = result["suite_validation"]["test_results"].as_array().unwrap();
        let blocked: Vec<_> = results.iter().filter(|test| test["is_valid"] == false).collect();
        assert_eq!((&json!(results.len()), &json!(blocked.len())), (&summary["tests"], &summary["blocked"]));
        assert_eq!(blocked[0]["violations"], result["blocked_tests"][0]["violations"]);
        assert_eq!(result["suite_validation"]["suite_violations"], json!([]));
        assert!(summary["passed"].as_u64() >= Some(4), "{project}: {summary}");
        assert!(!sandbox.root.join(".utf").exists());
    }
}

#[test]
fn no_requirement_is_invented() {
    let unlinked = generate(&shop(), &["shop/orders.py"]);
    assert_eq!(unlinked.json()["passing_tests_count"], 0);
    assert!(!unlinked.out.contains("REQ-"));

    let linked = generate(&shop(), &["shop/orders.py", "--requirements-text", REQUIREMENTS]);
    assert_eq!(
        linked.column("traceability_matrix", "coverage_status"),
        ["partially_covered", "covered", "not_covered"]
    );
    assert_eq!(generate(&shop(), &["--requirements-text", "It should work."]).code, 2);
}

#[test]
fn a_file_is_overwritten_only_with_force() {
    let sandbox = shop();
    sandbox.write("tests/test_orders.py", "# mine\n");
    assert_eq!(generate(&sandbox, &["shop/orders.py"]).code, 4);
    assert_eq!(generate(&sandbox, &["shop/orders.py", "--dry-run"]).code, 0);
    let folder = generate(&sandbox, &["shop"]);
    assert_eq!(
        (folder.code, folder.column("files", "written")),
        (4, ["false", "true", "true"].map(String::from).into())
    );
    assert_eq!(sandbox.read("tests/test_orders.py"), "# mine\n");
    assert_eq!(generate(&sandbox, &["shop/orders.py", "--force", "-o", "shop/orders.py"]).code, 2);
    assert_eq!(generate(&sandbox, &["shop/orders.py", "--force"]).code, 0);
    assert!(sandbox.read("tests/test_orders.py").contains("UTF-HOLE"));
}

#[test]
fn scenario_counts_limit_each_kind() {
    let sandbox = shop();
    sandbox.write(".utf/rules/few.yaml", "scenario_counts: {happy_path: 0, negative: 1, boundary: 0, edge_case: 0}\n");
    let ran = generate(&sandbox, &["shop/orders.py"]);
    assert_eq!(ran.err, "");
    assert_eq!(ran.column("blocked_tests", "name").len(), 3);
    assert!(ran.json()["gaps"].to_string().contains("scenario_counts.boundary leaves out"));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let sandbox = shop();
    let plain = generate(&sandbox, &["shop", "--dry-run"]).out;
    for file in sandbox.files() {
        sandbox.write(&file, format!("\u{feff}{}", sandbox.read(&file).replace('\n', "\r\n")));
    }
    assert_eq!(generate(&sandbox, &["shop", "--dry-run"]).out, plain);
}

#[test]
fn a_requirements_text_stays_text() {
    for language in ["python", "typescript", "java", "go", "cpp"] {
        let sandbox = Sandbox::with(&[]);
        let text = "REQ-1: Say \"hi\"); */ `${x}` \\u000a C:\\users\\ and \u{2028} end \\";
        assert_eq!(generate(&sandbox, &["--language", language, "--requirements-text", text]).code, 0);
        let checked = sandbox.check(&[]);
        assert_eq!(checked.column("tests", "blocked"), ["true"], "{language}");
        assert!(!checked.column("findings", "rule").contains(&"syntax-error".to_owned()), "{language}");
    }
}

#[test]
fn one_bad_file_does_not_stop_a_folder() {
    let sandbox = shop();
    sandbox.write("shop/blob.py", b"\0\0\0");
    let ran = generate(&sandbox, &["shop"]);
    assert_eq!((ran.code, ran.column("files", "written").len()), (3, 3));
    assert!(ran.json()["validation_errors"][0].as_str().unwrap().contains("shop/blob.py"));
}

#[test]
fn suggestions_give_their_evidence() {
    let ran = generate(&shop(), &["shop/web.py", "--suggest"]);
    assert!(
        ran.column("recommended_types", "rationale").contains(&r#"["routes: GET /health, POST /orders"]"#.to_owned())
    );
    assert!(ran.json()["high_priority_types"].to_string().contains("security"));
    assert!(
        !generate(&shop(), &["shop/orders.py", "--suggest"])
            .column("recommended_types", "test_type")
            .contains(&"api".to_owned())
    );
}

#[test]
fn coverage_names_what_no_test_reaches_and_gives_no_percentage() {
    let sandbox = shop();
    let test = "from shop.orders import Order, shipping\n\ndef test_add():\n    # Not shipping.\n    assert Order(None).add('a') is None\n";
    sandbox.write("tests/test_mine.py", test);
    let analyse = || sandbox.utf(&["coverage", "shop/orders.py", "--format", "json"]);
    assert_eq!(analyse().json()["uncovered_symbols"], json!(["shipping", "Order.place", "reserve"]));
    assert_eq!(
        analyse().column("unreached", "error"),
        ["null", "ValueError", "null", "OrderError", "null", "AssertionError"]
    );
    assert!(analyse().json()["estimated_coverage"]["line_pct"].is_null());
    generate(&sandbox, &["shop/orders.py"]);
    assert_eq!(analyse().column("unreached", "symbol"), [""; 0]);
}

#[test]
fn a_requirement_is_cited_only_where_no_other_is_as_likely() {
    let requirements = "REQ-1: A user can log in.\nREQ-2: Items can be added to a cart.\nREQ-3: A refund needs a receipt.\n\
        REQ-4: A refund is paid in cash.\nREQ-5: A search ends within 200 ms.\nREQ-6: Transfers are free.";
    for (source, cited) in [
        ("def login(): return 1", &["REQ-1"][..]),
        ("def create_user(): return 1\ndef get_user(): return 1", &[]),
        ("class Cart:\n def add(self): return 1\nclass Log:\n def add(self): return 1", &["REQ-2"]),
        ("def refund(): return 1", &[]),
        ("def refund(): raise ValueError('no receipt')", &["REQ-3"]),
        ("def search(): return 1\ndef transform(): return 1", &[]),
        ("@app.delete('/users')\ndef drop(): return {}", &[]),
    ] {
        let ran = generate(&Sandbox::with(&[("a.py", source)]), &["a.py", "--requirements-text", requirements]).json();
        let mappings = ran["suite_code"].as_str().unwrap().lines().filter_map(|line| line.split_once("MAPPING: "));
        let found: Vec<&str> = mappings.map(|(_, id)| id).filter(|id| id.starts_with("REQ-")).collect();
        assert_eq!(found, cited, "{source}");
    }
}

#[test]
fn a_name_that_the_framework_claims_is_imported_under_another() {
    let script = "class Own extends Error {}\nexport function test(n) { if (n > 3) throw new Own(); return 1; }";
    let sandbox = Sandbox::with(&[("a.py", "def test_link(host): return 1\n"), ("b.js", script)]);
    let code = sandbox.utf(&["generate", ".", "--dry-run"]).out;
    for part in [
        "from a import test_link as source_test_link\n",
        "assert source_test_link(None) == 1",
        "import { test as sourceTest } from",
        "expect(sourceTest(2))",
        "UTF-HOLE: expect Own, which this module does not export",
    ] {
        assert!(code.contains(part), "{part} is not in {code}");
    }
}

#[test]
fn a_space_that_is_none_is_named() {
    let sandbox = Sandbox::with(&[("a.py", "def f(n):\n    return n\u{a0}> 3\n")]);
    assert!(sandbox.utf(&["generate", "a.py", "--dry-run"]).err.contains("line 2 has U+00A0"));
}

#[test]
fn a_large_result_holds_all_the_code_once() {
    let source: String = (0..80).map(|number| format!("def f{number}(): return 1\n")).collect();
    let sandbox = Sandbox::with(&[("a.py", &source)]);
    let mut agent = sandbox.agent(&[]);
    let result = agent.call("generate_tests", json!({"file_path": "a.py", "requirements_text": "REQ-1: All is one."}));
    assert_eq!(result["suite_code"].as_str().unwrap().matches("def test_").count(), 80);
    assert_eq!(result["tests"].as_array().unwrap().len(), 1);
}

#[test]
fn the_arguments_of_older_callers_are_understood() {
    let sandbox = shop();
    sandbox.write("web.js", "export function f() {}");
    let mut agent = sandbox.agent(&[]);
    for (path, language) in [("", "python"), ("src/later.go", "go")] {
        let arguments = json!({"requirements_text": "US-1: Log in.", "file_path": path, "framework": "auto"});
        let result = agent.call("generate_tests", arguments);
        assert_eq!((&result["total_tests_generated"], &result["detected_language"]), (&json!(1), &json!(language)));
    }
    let analysis = agent.call("analyze_coverage", json!({"tests": [{"test_id": "TC-US-001"}]}));
    assert_eq!(analysis["total_tests_analyzed"], 1);
    let list = agent.call("validate_test_contract", json!({"tests_list": [7, "def test_a():\n    assert f()\n"]}));
    assert_eq!((&list["total_tests"], &list["failed_tests"]), (&json!(2), &json!(2)));
}

#[test]
fn coverage_keeps_to_the_working_folder() {
    let sandbox = Sandbox::with(&[(".utf/keep", ""), ("a/one.py", "def one(): pass"), ("b/two.py", "def two(): pass")]);
    let ran = Ran::from(sandbox.command(&["coverage", "--format", "json"]).current_dir(sandbox.root.join("a")));
    assert_eq!(ran.json()["summary"], "Tests reach 0 of 1 public symbol, and leave 0 error paths untried.");
}
