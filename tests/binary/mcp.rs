//! `utf mcp` over standard input and output.

use serde_json::{Value, json};

use crate::results::{sum_test, test_file};
use crate::sandbox::Sandbox;

const MOST_CATALOGUE_BYTES: usize = 25_000;

fn names(tools: &[Value]) -> Vec<&str> {
    tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[test]
fn the_catalogue_is_small_and_can_be_narrowed() {
    let project = Sandbox::with(&[]);
    let mut agent = project.agent(&[]);
    let tools = agent.tools();
    let cost = |tool: &Value| json!([tool["name"], tool["description"], tool["inputSchema"]]).to_string().len();
    let bytes: usize = tools.iter().map(cost).sum();
    assert!(bytes <= MOST_CATALOGUE_BYTES, "{bytes} bytes");
    for tool in &tools {
        assert!(tool["inputSchema"]["properties"]["project_dir"].is_object(), "{tool}");
        assert!(tool["outputSchema"].is_object() && tool["annotations"]["readOnlyHint"].is_boolean(), "{tool}");
    }
    assert_eq!(agent.call("health", json!({}))["tools"], tools.len());
    assert_eq!(agent.leave(), Some(0));

    let mut narrow = project.agent(&["--toolsets", "check"]);
    assert_eq!(names(&narrow.tools()), ["check_tests", "validate_test_contract", "health"]);
    let refused = narrow.request("tools/call", json!({"name": "query_registry"}));
    assert!(refused["error"]["message"].as_str().unwrap().contains("toolset `registry`"));
    assert_eq!(project.utf(&["mcp", "--toolsets", "chek"]).code, 2);
}

#[test]
fn the_command_line_gives_the_same_json() {
    let project = Sandbox::shop().passed_all();
    project.write("test_more.py", "def test_hollow():\n    assert True\n");
    project.utf(&["register"]);
    let mut agent = project.agent(&[]);
    let calls: [(&[&str], &str, Value); 7] = [
        (&["check"], "check_tests", json!({})),
        (&["check", "--limit", "1", "--offset", "1"], "check_tests", json!({"limit": 1, "offset": 1})),
        (&["register", "test_cart.py"], "register_contracts", json!({"test_files": ["test_cart.py"]})),
        (&["import", "results.xml"], "import_test_results", json!({"junit_xml_path": "results.xml"})),
        (&["query", "--limit", "2"], "query_registry", json!({"limit": 2})),
        (&["trace"], "build_traceability_matrix", json!({})),
        (&["status"], "feedback_status", json!({})),
    ];
    for (command, tool, arguments) in calls {
        assert_eq!(agent.call(tool, arguments), project.json(command).json(), "{tool}");
    }
}

#[test]
fn lists_are_capped_and_say_how_to_go_on() {
    let tests: String = (0..60).map(|number| format!("def test_{number}():\n    assert f() == {number}\n")).collect();
    let project = Sandbox::with(&[("test_a.py", &tests)]);
    let mut agent = project.agent(&[]);
    let first = agent.call("check_tests", json!({}));
    assert_eq!((&first["summary"]["tests"], first["findings"].as_array().unwrap().len()), (&json!(60), 25));
    assert_eq!(first["findings_page"], json!({"total": 60, "offset": 0, "next_offset": 25}));
    assert_eq!(agent.call("check_tests", json!({"offset": 50}))["findings_page"]["next_offset"], Value::Null);
}

#[test]
fn a_finding_carries_its_fix() {
    let project = Sandbox::with(&[("test_a.py", "def test_a():\n    total() == 5\n")]);
    let result = project.agent(&[]).call("check_tests", json!({"select": "hollow"}));
    insta::assert_snapshot!(format!("{:#}", result["findings"]));
}

#[test]
fn arguments_are_taken_as_agents_send_them() {
    let (project, elsewhere) = (Sandbox::shop(), Sandbox::with(&[]));
    let mut agent = elsewhere.agent(&[]);
    let loose = json!({"cwd": project.root, "testFiles": "test_cart.py", "projectId": "shop", "test_type": null});
    assert_eq!(agent.call("register_contracts", loose)["registered"], 2);
    assert_eq!(agent.call("generate_report", json!({"cwd": project.root, "formats": "[\"json\"]"}))["test_count"], 2);
    assert_eq!(elsewhere.files(), [""; 0]);

    assert!(agent.error("check_tests", json!({"path": "a"})).contains("this tool takes"));
    assert!(agent.error("check_tests", json!({"limit": "many"})).contains("bad arguments"));
    assert!(agent.error("check_tests", json!({"paths": ["gone.py"]})).contains("cannot open gone.py"));
    assert!(agent.error("check_tests", json!({"project_dir": "gone"})).contains("cannot open the folder"));
}

#[test]
fn validation_takes_source_markdown_objects_and_lists() {
    let project = Sandbox::shop();
    let mut agent = project.agent(&[]);
    let mut verdict = |arguments: Value| {
        let result = agent.call("validate_test_contract", arguments);
        format!("{} {} {}", result["is_valid"], result["score"], result["total_tests"])
    };
    let source = test_file(&[&sum_test()]);
    assert_eq!(verdict(json!({"test_content": source})), "true 1.0 1");
    assert_eq!(verdict(json!({"test_content": source.replace("total([2, 3]) == 5", "True")})), "false 1.0 1");
    assert_eq!(verdict(json!({"test_content": source.replace("REQ-1", "REQ-9")})), "false 1.0 1");
    assert_eq!(verdict(json!({"test_content": "def total(lines):\n    return sum(lines)\n"})), "true 1.0 0");
    for bare in [
        "import { it } from 'vitest';\nit('adds', () => { const sum: number = add(1); expect(sum).toBe(1); });",
        "test('adds', () => { expect(add(1)).toBe(1); });",
        "class CartTest { @Test void adds() { assertEquals(1, add(1)); } }",
        "@Test void adds() { assertEquals(1, add(1)); }",
        "func TestAdd(t *testing.T) {\n\tif add(1) != 1 {\n\t\tt.Fail()\n\t}\n}",
        "TEST(Cart, Adds) { EXPECT_EQ(add(1), 1); }",
        "    def test_adds(self):\n        assert add(1) == 1\n",
    ] {
        assert_eq!(verdict(json!({"test_content": bare})), "false 0.0 1", "{bare}");
    }

    let object = json!({
        "test_id": "TC-CART-007",
        "why_generated": "Customers pay this total, so a wrong sum loses money on every order.",
        "requirement_mapping": ["REQ-1"],
        "how_it_exercises": "GIVEN a cart with two lines priced at 2 and 3 WHEN its total is asked for THEN the sum of both lines comes back.",
        "coverage_contribution": "Line coverage of cart.total, 40%",
        "expected_outcome": "total returns exactly 5, and the list of lines is left unchanged.",
        "gaps_missing": "Does not cover discounts, rounding or an empty cart.",
        "meaningfulness_check": "Meaningful: no other test checks the sum on the checkout path.",
    });
    let section = |(key, value): (&String, &Value)| format!("## {key}\n{}\n\n", value.as_str().unwrap_or("REQ-1"));
    let markdown: String = object.as_object().unwrap().iter().map(section).collect();
    assert_eq!(verdict(json!({"test_dict": object})), "true 1.0 1");
    assert_eq!(verdict(json!({"test_content": markdown})), "true 1.0 1");
    assert_eq!(verdict(json!({"tests_list": [markdown, source]})), "true 1.0 2");
    assert_eq!(verdict(json!({"tests_list": [markdown, object]})), "false 1.0 2");
    let prose = json!({"test_content": "Please check that the cart works, and tell me."});
    assert!(agent.error("validate_test_contract", prose).contains("neither source"));
}

#[test]
fn the_workflow_is_taught_and_the_report_is_a_resource() {
    let project = Sandbox::shop();
    let mut agent = project.agent(&[]);
    assert!(agent.greeting["instructions"].as_str().unwrap().contains("check_tests"));
    let prompt = agent.request("prompts/get", json!({"name": "write_tests", "arguments": {"target": "cart.py"}}));
    assert!(prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap().ends_with("Keep to: cart.py\n"));

    let report = json!({"uri": "utf://report/latest"});
    assert!(agent.request("resources/read", report.clone())["error"].to_string().contains("call generate_report"));
    agent.call("generate_report", json!({}));
    let read = agent.request("resources/read", report);
    let report: Value = serde_json::from_str(read["result"]["contents"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(report["test_count"], 2);
    assert!(agent.request("resources/read", json!({"uri": "utf://contract"})).to_string().contains("WHY_GENERATED"));
}

#[test]
fn a_cancelled_call_stops_before_it_writes() {
    let project = Sandbox::with(&[]);
    let tests: String = (0..20).map(|number| format!("def test_{number}():\n    assert f() == {number}\n")).collect();
    (0..400).for_each(|file| project.write(&format!("test_{file}.py"), &tests));
    let mut agent = project.agent(&[]);
    let id = agent.start("tools/call", json!({"name": "register_contracts", "_meta": {"progressToken": "p"}}));
    assert_eq!(agent.receive()["params"]["message"], "Reading tests");
    agent.notify("notifications/cancelled", json!({"requestId": id}));

    // Each of these does all the reading that the cancelled call had left.
    for _ in 0..2 {
        assert_eq!(agent.call("check_tests", json!({}))["summary"]["tests"], 8000);
    }
    assert!(!project.root.join(".utf").exists());
}

#[test]
fn a_line_that_cannot_be_read_is_answered_and_the_server_carries_on() {
    let project = Sandbox::with(&[]);
    let mut agent = project.agent(&[]);
    let ping =
        |value: &str| format!(r#"{{"jsonrpc": "2.0", "method": "ping", "params": {{"a": {value}}}, "id": "p"}}"#);
    for (line, code, id) in [
        (b"hello".to_vec(), -32700, Value::Null),
        (b"\"\xff\"".to_vec(), -32700, Value::Null),
        (br#"{"jsonrpc": "2.0", "id": 7, "method":"#.to_vec(), -32700, Value::Null),
        (ping(r#""\ud800""#).into(), -32700, json!("p")),
        (ping(&("[".repeat(200) + &"]".repeat(200))).into(), -32700, json!("p")),
        (ping(&format!("\"{}\"", "a".repeat(17 << 20))).into(), -32600, json!("p")),
        (br#"{"jsonrpc": "2.0", "id": 7}"#.to_vec(), -32600, json!(7)),
    ] {
        agent.send_line(b" \r");
        agent.send_line(&line);
        let answer = agent.receive();
        assert_eq!((&answer["error"]["code"], answer.get("id")), (&json!(code), Some(&id)), "{answer}");
    }
    assert_eq!(agent.call("health", json!({}))["status"], "ok");
    assert_eq!((agent.others.len(), agent.leave()), (0, Some(0)));
}
