//! API probes, each against a service that the test starts on loopback.

use serde_json::{Value, json};

use crate::probe_service::{Asked, Service, answer, json_answer};
use crate::sandbox::{Ran, Sandbox};

const TOKEN: &str = "s3cret-t0ken";
const BEARER: &str = "Authorization: Bearer s3cret-t0ken";
const REQUIREMENTS: (&str, &str) = ("requirements.md", "- REQ-1: An order has a total.\n- REQ-2: Users log in.\n");
const SCENARIO: &str = r#"name: Read an order
requirements: [REQ-1]
steps:
  - name: log in
    method: POST
    url: /login
    body: {password: "${env.SHOP_PASSWORD}"}
    capture: {pass: $.ticket, id: $.order}
    requirement: REQ-2
  - url: /orders/${id}
    headers: {Authorization: "Bearer ${pass}"}
    expected_schema: {items.*.price: int}
    assertions: ["$.id == ${id}", "$.total == sum($.items[*].price)"]
"#;

fn shop(total: u32) -> Service {
    Service::start(move |asked| match asked.target() {
        "/login" if asked.body.contains("open sesame") => json_answer(200, json!({"ticket": TOKEN, "order": 7})),
        "/orders/7" if asked.head.contains(TOKEN) => {
            json_answer(200, json!({"id": 7, "total": total, "items": [{"price": 2}, {"price": 3}], "echo": TOKEN}))
        }
        _ => json_answer(500, json!({"error": true})),
    })
}

fn probe(project: &Sandbox, arguments: &[&str]) -> Ran {
    let mut command = project.command(&[&["probe"], arguments, &["--format", "json"]].concat());
    Ran::from(command.env("SHOP_PASSWORD", "open sesame"))
}

fn failures(ran: &Ran) -> Vec<String> {
    let result = ran.json();
    let checks = result["layers"].as_array().unwrap().iter().flat_map(|layer| layer["evidence"].as_array().unwrap());
    let line = |check: &Value| format!("{}: {}", check["subject"].as_str().unwrap(), check["actual"].as_str().unwrap());
    checks.filter(|check| check["passed"] == false).map(line).collect()
}

#[test]
fn a_server_error_is_called_out_and_its_body_is_still_judged() {
    let ran = probe(&Sandbox::with(&[]), &["api", &shop(5).url, "--schema", r#"{"error": "int"}"#]);
    assert_eq!((ran.code, ran.column("layers", "status").join(" ")), (1, "failed failed skipped skipped".to_owned()));
    assert_eq!(failures(&ran), ["status: 500, a server error", "error: bool true"]);
}

#[test]
fn a_body_is_read_in_its_charset_and_under_any_json_type() {
    let service = Service::start(|_| {
        answer(200, "content-type: application/Problem+JSON; charset=\"ISO-8859-1\"\r\n", b"[\"\xe9\"]")
    });
    let ran = probe(&Sandbox::with(&[]), &["api", &service.url, "--assert", "$[0] == é"]);
    assert_eq!(ran.code, 0, "{}", ran.out);
}

#[test]
fn a_slip_in_a_probe_sends_nothing() {
    let (project, service) = (Sandbox::with(&[REQUIREMENTS]), shop(5));
    for (flag, value, cause) in [
        ("--assert", "$.a = 1", "needs an operator"),
        ("--schema", r#"{"id": "itn"}"#, "no type or format"),
        ("--header", "A: b\r\nC: d", "one line of text"),
        ("--requirement", "REQ-3", "no requirement file defines REQ-3"),
        ("--timeout", "0", "above 0"),
    ] {
        let ran = probe(&project, &["api", &service.url, flag, value]);
        assert!(ran.code == 2 && ran.err.contains(cause), "{flag}: {}", ran.err);
    }
    let ran = probe(&project, &["api", &service.url.replace("http", "ftp")]);
    assert!(ran.code == 2 && ran.err.contains("no http or https URL"), "{}", ran.err);
    assert!(service.asked().is_empty());
}

#[test]
fn credentials_stay_at_their_origin() {
    let other = Service::start(|_| json_answer(200, json!({})));
    let away = format!("location: {}/there\r\n", other.url);
    let first = Service::start(move |asked| {
        answer(307, if asked.target() == "/" { "location: /next\r\n" } else { &away }, b"")
    });
    let project = Sandbox::with(&[]);
    assert_eq!(probe(&project, &["api", &first.url, "-H", BEARER, "-H", "X-Tenant: acme"]).code, 0);
    assert!(first.asked()[1].head.contains(TOKEN));
    assert_eq!((other.asked()[0].header("authorization"), other.asked()[0].header("x-tenant")), (None, None));

    let ran = probe(&project, &["api", &first.url, "-X", "POST", "-d", r#"{"password": "open sesame"}"#]);
    assert_eq!((ran.code, &ran.json()["fault"]["kind"], other.asked().len()), (3, &json!("bad_redirect"), 1));
    let ran = probe(&project, &["api", &first.url, "-X", "POST", "-d", "<pin>1234</pin>"]);
    assert_eq!((ran.code, other.asked().len()), (3, 1));
    assert_eq!(probe(&project, &["api", &first.url, "--status", "307"]).code, 0);
}

#[test]
fn the_users_rule_is_applied_at_each_redirect_and_no_project_changes_it() {
    let denied = Service::start(|_| json_answer(200, json!({})));
    let away = format!("location: {}\r\n", denied.url.replace("127.0.0.1", "localhost"));
    let first = Service::start(move |_| answer(302, &away, b""));
    let project = Sandbox::with(&[(".utf/utf-config.yaml", "probe:\n  denied_hosts: []\n")]);
    project
        .write("../config/settings.yaml", format!("probe:\n  denied_hosts: {}\n", denied.url.replace("http://", "")));
    for url in [&denied.url, &first.url] {
        let ran = probe(&project, &["api", url]);
        assert_eq!((ran.code, &ran.json()["fault"]["kind"]), (2, &json!("not_allowed")));
    }
    assert_eq!((first.asked().len(), denied.asked().len()), (1, 0));

    project.write("../config/settings.yaml", "probe:\n  deny_hosts: a.test\n");
    assert!(probe(&project, &["api", &first.url]).err.contains("settings.yaml:2: `probe.deny_hosts`: unknown key"));
}

#[test]
fn layer_4_finds_a_crash_and_a_token_that_is_not_checked() {
    let careless = |asked: &Asked| match serde_json::from_str::<Value>(&asked.body) {
        _ if asked.target() == "/" => answer(308, "location: /users\r\n", b""),
        _ if asked.header("authorization").is_none_or(|value| value == "Bearer") => json_answer(401, json!({})),
        Ok(body) if body["age"] == 66 => json_answer(500, json!({})),
        Ok(_) => json_answer(200, json!({})),
        Err(_) => json_answer(400, json!({})),
    };
    let (service, ranges) = (Service::start(careless), r#"{"age": [18, 65]}"#);
    let arguments =
        ["api", &service.url, "-X", "POST", "-H", BEARER, "-d", r#"{"age": 30}"#, "--stress", "--ranges", ranges];
    let ran = probe(&Sandbox::with(&[]), &arguments);
    assert_eq!(failures(&ran), ["wrong credentials: 200, it succeeded", "age = 66: 500, a server error"]);
}

#[test]
fn a_scenario_is_evidence_until_the_code_or_the_requirement_changes() {
    let project = Sandbox::with(&[REQUIREMENTS, ("order.yaml", SCENARIO), ("shop.py", "TAX = 0\n")]);
    let run = |service: Service| probe(&project, &["api", &service.url, "--scenario", "order.yaml"]);
    assert_eq!(failures(&run(shop(6))), ["$.total: 6, against 5"]);
    assert_eq!(project.statuses(), ["failing", "verified"]);
    let cut_off = run(Service::start(|_| Vec::new()));
    assert_eq!((cut_off.code, cut_off.column("steps", "outcome").join(" ")), (3, "incomplete skipped".to_owned()));
    assert_eq!(project.statuses(), ["failing", "not_run"]);
    assert_eq!(run(shop(5)).code, 0);
    assert_eq!(project.statuses(), ["verified", "verified"]);

    project.write("requirements.md", REQUIREMENTS.1.replace("a total", "a total with tax"));
    assert_eq!(project.statuses(), ["stale", "verified"]);
    project.write("shop.py", "TAX = 1\n");
    assert_eq!(project.statuses(), ["stale", "stale"]);
    assert_eq!(probe(&project, &["forget", "order.yaml"]).code, 0);
    assert_eq!(project.statuses(), ["uncovered", "uncovered"]);
}

#[test]
fn no_secret_reaches_a_result_the_registry_or_a_report() {
    let (project, service) = (Sandbox::with(&[REQUIREMENTS, ("order.yaml", SCENARIO)]), shop(5));
    let everything = |flags: &[&str]| {
        let ran = probe(&project, &[&["api", &service.url, "--scenario", "order.yaml"], flags].concat());
        assert_eq!((ran.code, project.utf(&["report"]).code), (0, 0), "{}", ran.out);
        let stored = project.files().into_iter().filter(|file| file.starts_with(".utf"));
        let stored: String = stored
            .map(|file| String::from_utf8_lossy(&std::fs::read(project.root.join(file)).unwrap()).into_owned())
            .collect();
        for secret in [TOKEN, "open sesame"] {
            assert!(!stored.contains(secret) && !ran.out.contains(secret), "{secret}: {}", ran.out);
        }
        stored
    };
    let stored = everything(&[]);
    assert!(stored.contains("<section id=\"probes\">") && stored.contains("items.*.price") && !stored.contains("echo"));
    assert!(everything(&["--store-bodies"]).contains("echo"));
    assert!(
        project.utf(&["trace"]).out.contains("/orders/7: status, content type, body, items.*.price, $.id, $.total")
    );
}

#[test]
fn a_slip_in_a_scenario_is_named_with_its_line() {
    let service = shop(5);
    for (right, wrong, cause) in [
        ("    assertions:", "    asertions:", "order.yaml:13: `asertions`: unknown field"),
        ("/orders/${id}", "/orders/${di}", "order.yaml:10: no earlier step captures `di`"),
        ("SHOP_PASSWORD", "UTF_NOT_SET", "UTF_NOT_SET is not set"),
    ] {
        let project = Sandbox::with(&[("order.yaml", &SCENARIO.replace(right, wrong))]);
        let ran = probe(&project, &["api", &service.url, "--scenario", "order.yaml"]);
        assert!(ran.code == 2 && ran.err.contains(cause), "{}", ran.err);
    }
    assert!(service.asked().is_empty());
}

#[test]
fn an_exported_scenario_passes_the_check_and_overwrites_nothing() {
    let scenario = format!("base_url: {}\n{SCENARIO}", shop(5).url);
    let project = Sandbox::with(&[REQUIREMENTS, ("order.yaml", &scenario)]);
    for test in ["tests/test_order.py", "e2e/order.spec.ts", "e2e/again.spec.js"] {
        let export = |flags: &[&str]| probe(&project, &[&["export", "order.yaml", test], flags].concat());
        let first = export(&[]).json();
        assert_eq!((export(&[]).code, export(&["--force"]).json()), (4, first));
        assert!(!project.read(test).contains("open sesame"));
        let checked = project.check(&[]).json();
        assert_eq!((&checked["summary"]["passed"], &checked["findings"]), (&json!(1), &json!([])));
        std::fs::remove_file(project.root.join(test)).unwrap();
    }
}

#[test]
fn an_agent_calls_it_by_the_originals_arguments() {
    let (project, service) =
        (Sandbox::with(&[]), Service::start(|_| json_answer(200, json!({"address": {"geo": {"lat": "1"}}}))));
    let mut agent = project.agent(&["--toolsets", "probe"]);
    let arguments = json!({"endpoint_url": service.url, "expected_status": 200, "method": "GET", "expected_schema": {"address.geo.lat": "str"}});
    let result = agent.call("run_api_4_layer_validation", arguments);
    assert_eq!((&result["passed"], &result["layers"][1]["evidence"][2]["actual"]), (&json!(true), &json!("str \"1\"")));
    assert!(project.files().is_empty());

    project.write("../config/settings.yaml", "probe:\n  browser: utf-no-such-browser\n");
    assert!(
        agent.error("run_ui_dom_checklist", json!({"url": service.url})).contains("cannot run utf-no-such-browser")
    );
}

#[test]
fn an_escaped_echo_of_a_secret_is_hidden() {
    let page = b"<p>a&lt;b&amp;c-word is wrong, and so is YSDigJMgcGFzcw</p>";
    let service = Service::start(|_| answer(200, "content-type: text/html\r\n", page));
    let (url, body) = (format!("{}/?pass=a+%E2%80%93+pass", service.url), r#"{"password": "a<b&c-word"}"#);
    let ran = probe(&Sandbox::with(&[]), &["api", &url, "-X", "POST", "-d", body, "--credential", "pass"]).json();
    assert_eq!(ran["response"]["snapshot"], "<p>[redacted] is wrong, and so is [redacted]</p>");
    assert_eq!(ran["request"]["url"], format!("{}/?pass=[redacted]", service.url));
}

#[test]
fn layer_4_varies_a_credential_of_any_name() {
    let stress = |service: &Service, flags: &[&str]| {
        let headers = ["-H", "X-Shop-Pass: s3cret", "-H", "X-Tenant: acme", "-H", "X-CSRF: 1"];
        probe(&Sandbox::with(&[]), &[&["api", &service.url, "--stress"], &headers[..], flags].concat())
    };
    let careless = Service::start(|asked| {
        let is_let_in =
            asked.header("x-shop-pass").is_some_and(|pass| !pass.is_empty()) && asked.header("x-csrf").is_some();
        json_answer(if is_let_in { 200 } else { 401 }, json!({}))
    });
    assert_eq!(failures(&stress(&careless, &[])), ["the header x-shop-pass wrong: 200, it succeeded"]);

    let open = Service::start(|_| json_answer(200, json!({})));
    let unnamed = stress(&open, &[]);
    assert!(unnamed.code == 0 && unnamed.out.contains("no credential was found to vary"), "{}", unnamed.out);
    let named = stress(&open, &["--credential", "X-Shop-Pass"]);
    assert_eq!((failures(&named).len(), named.out.contains("s3cret")), (3, false));
    assert!(stress(&open, &["--credential", "X-Pass"]).err.contains("no header, cookie or query parameter `X-Pass`"));
}

#[test]
fn an_export_reads_each_secret_from_the_environment() {
    let scenario = r#"name: Log in with hush-one
base_url: http://ann:hush%2F1@localhost:1
headers: {Authorization: Bearer hush-two, X-Shop-Pass: hush-3}
steps:
  - name: Send hush-four
    url: /latest?api_key=hush%264&page=1
    credentials: [X-Shop-Pass]
    body: {user: {password: hush-one, pin_secret: 987654}, token: test, note: hush-four, secret: hush-four}
    assertions: ['$.token == "hush-5"', '$.users[?@.own == "hush-one"].id == 1', 'body not contains hush-two']
  - {url: /form, body: "user=ann&password=hush-6"}
  - {url: /xml, body: "<a><token>hush-7</token> </a>", headers: {Cookie: "theme=dark; sid=hush-8"}}
"#;
    let project = Sandbox::with(&[("login.yaml", scenario)]);
    for test in ["test_login.py", "login.spec.ts"] {
        let (ran, code) = (probe(&project, &["export", "login.yaml", test]), project.read(test));
        assert!(["hush", "987654"].iter().all(|secret| !code.contains(secret) && !ran.out.contains(secret)), "{code}");
        assert!(code.contains("\"/latest?api_key=\" + ") && code.contains("[\"PROBE_AUTHORIZATION\"]"), "{code}");
        assert!(
            ran.out.contains("login.yaml:5: `x-shop-pass` is not copied into the test; set PROBE_X_SHOP_PASS"),
            "{}",
            ran.out
        );
    }
}

#[test]
fn an_export_leaves_text_that_only_looks_like_a_secret() {
    let scenario = r#"name: Admin can log in as admin
base_url: http://localhost:1
steps:
  - url: /admin/login?sort_key=name&xauth=hush1
    headers: {X-Shop: Bearer hush2, X-Role: admin}
    body: {user: admin, password: admin, old: {pwd: password}, token: longvalue, kind: LongValue}
    expected_schema: {name: [longvalue]}
    assertions: ['$.role == "Admin"', 'body not contains "password"', '$[?@.password == "admin"] exists']
  - {url: /form, headers: {Content-Type: application/x-www-form-urlencoded}, body: {sid: hush3, user: admin}}
"#;
    let project = Sandbox::with(&[("login.yaml", scenario)]);
    probe(&project, &["export", "login.yaml", "test_login.py"]);
    let code = project.read("test_login.py");
    for kept in [
        "test_admin_can_log_in_as_admin",
        "\"/admin/login?",
        r#""user": "admin""#,
        "\"Admin\"",
        "\"LongValue\"",
        r#"["name"]"#,
        r#"["longvalue"]"#,
    ] {
        assert!(code.contains(kept), "{kept}: {code}");
    }
    let uses = |variable: &str| code.matches(&format!("\"PROBE_{variable}\"")).count();
    assert_eq!((uses("PASSWORD"), uses("PWD"), uses("TOKEN"), code.contains("hush")), (2, 1, 1, false), "{code}");
}

#[test]
fn whatever_layer_4_takes_for_a_credential_is_hidden() {
    let service = Service::start(|asked| match asked.header("x-pass") {
        Some(pass) => json_answer(200, json!({"X-Pass": pass, "echo": asked.target()})),
        None => json_answer(401, json!({})),
    });
    let (project, url) = (Sandbox::with(&[]), format!("{}/?PHPSESSID=hush-1&xauth=hush-2", service.url));
    let known =
        probe(&project, &["api", &url, "-H", "X-Shop: Bearer hush-3", "-H", "X-Pass: zqx", "--credential", "X-Pass"]);
    let discovered = probe(&project, &["api", &service.url, "-H", "X-Pass: hush-4", "--stress"]);
    for ran in [known, discovered] {
        assert!(ran.out.contains("[redacted]") && !ran.out.contains("hush") && !ran.out.contains("zqx"), "{}", ran.out);
    }
}

#[test]
fn layer_4_looks_for_no_credential_beside_a_known_one() {
    let service = Service::start(|asked| match asked.head.contains(TOKEN) {
        true if asked.target().contains("project=") && asked.header("x-client-id").is_some() => {
            json_answer(200, json!([]))
        }
        true => json_answer(403, json!({})),
        false => json_answer(401, json!({})),
    });
    let url = format!("{}/owner?project=p1", service.url);
    let ran = probe(&Sandbox::with(&[]), &["api", &url, "-H", BEARER, "-H", "X-Client-Id: web", "--stress"]);
    assert_eq!((ran.code, failures(&ran)), (0, Vec::new()));
}
