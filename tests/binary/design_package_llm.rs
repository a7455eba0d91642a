//! `utf design package --llm`, against a stand-in.

use std::process::Command;

use serde_json::json;

use crate::design_package::{CRITERIA, case};
use crate::mcp_client::Agent;
use crate::model_server::{ModelServer, Reply};
use crate::sandbox::{Ran, Sandbox};

const ADDRESSES: [(&str, &str); 4] = [
    ("OPENAI", "OPENAI_BASE_URL"),
    ("DEEPSEEK", "DEEPSEEK_BASE_URL"),
    ("OLLAMA", "OLLAMA_HOST"),
    ("CUSTOM", "CUSTOM_BASE_URL"),
];

/// Every provider is the stand-in, and no key of the person who runs the tests is seen.
fn command(project: &Sandbox, server: &ModelServer, line: &str) -> Command {
    let mut command = project.command(&line.split_whitespace().collect::<Vec<_>>());
    for (provider, address) in ADDRESSES {
        command.env(address, &server.address).env_remove(format!("{provider}_API_KEY"));
        command.env(format!("{provider}_MODEL"), "small");
    }
    command
}

fn ask(project: &Sandbox, server: &ModelServer, flags: &str, keys: &[(&str, &str)]) -> Ran {
    let line = format!("design package cart.json --json --llm {flags}");
    Ran::from(command(project, server, &line).envs(keys.iter().copied()))
}

fn project() -> Sandbox {
    Sandbox::with(&[("cart.json", CRITERIA)])
}

fn good() -> Reply {
    Reply::saying(json!({"test_cases": [case("TC-CART-001", &["AC-1", "AC-2"])]}))
}

#[test]
fn each_provider_gets_its_own_key_and_no_other() {
    let keys = [("OPENAI_API_KEY", "key-of-openai"), ("DEEPSEEK_API_KEY", "key-of-deepseek")];
    for (provider, path, key, limit) in [
        ("openai", "", Some("key-of-openai"), "max_completion_tokens"),
        ("deepseek", "", Some("key-of-deepseek"), "max_tokens"),
        ("ollama", "/v1", None, "max_tokens"),
        ("custom", "", None, "max_tokens"),
    ] {
        let server = ModelServer::giving([good()]);
        let ran = ask(&project(), &server, &format!("--provider {provider} --max-tokens 900"), &keys);
        assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
        let request = &server.received()[0];
        assert!(request.head.starts_with(&format!("post {path}/chat/completions ")), "{}", request.head);
        assert_eq!(request.head.lines().find_map(|line| line.strip_prefix("authorization: bearer ")), key);
        assert_eq!(request.body[limit], 900);
        let wanted =
            json!({"backend": "llm", "provider": provider, "model": "small", "redaction": true, "redacted_texts": 0});
        assert_eq!(ran.json()["provenance"], wanted);
        assert_eq!(ran.json()["bdd_scenarios"][0]["when"], json!(["I pay"]));
    }
}

#[test]
fn nothing_is_sent_when_the_job_cannot_be_done() {
    let (project, server) = (project(), ModelServer::giving([]));
    project.write(".env", "DEEPSEEK_API_KEY=never-asked-for");
    for (flags, code, cause) in [
        ("--provider deepseek", 2, "DEEPSEEK_API_KEY is not set"),
        ("--provider other", 2, "there is no provider `other`"),
        ("", 2, "name the provider"),
        ("--provider openai --env-file absent", 2, "cannot open absent"),
        ("--provider openai --output .env", 4, "already exists"),
    ] {
        let ran = ask(&project, &server, flags, &[("OPENAI_API_KEY", "key-of-openai")]);
        assert!(ran.code == code && ran.err.contains(cause), "{flags}: {}", ran.err);
    }
    assert!(server.received().is_empty());
}

#[test]
fn an_env_file_can_send_only_its_own_key_elsewhere() {
    let (project, usual, other) = (project(), ModelServer::giving([]), ModelServer::giving([good(), good()]));
    let with_file = |more: &str| {
        project
            .write("keys", format!("\u{feff}# mine\r\nexport OPENAI_BASE_URL=\"{}\" # here\r\n{more}", other.address));
        ask(&project, &usual, "--provider openai --env-file keys", &[("OPENAI_API_KEY", "key-of-the-user")])
    };
    assert!(with_file("").err.contains("the environment's key is not sent there"));
    assert_eq!(with_file("OPENAI_API_KEY = 'key-of-the-file'").code, 0);
    assert_eq!(with_file("OPENAI_API_KEY=${OPENAI_API_KEY}").code, 0);
    let received = other.received();
    assert!(
        received[0].head.contains("bearer key-of-the-file") && received[1].head.contains("bearer ${openai_api_key}")
    );
    assert!(usual.received().is_empty());
}

#[test]
fn an_agent_cannot_say_where_a_key_goes() {
    let (project, usual, other) = (project(), ModelServer::giving([good()]), ModelServer::giving([]));
    project.write(".env", format!("OPENAI_BASE_URL={}", other.address));
    let mut agent = Agent::of(command(&project, &usual, "mcp").env("OPENAI_API_KEY", "key-of-the-user"));
    let arguments = json!({"criteria_path": "cart.json", "llm": true, "provider": "openai"});
    for (name, value) in [("env_file", json!(".env")), ("base_url", json!(other.address)), ("tuning", json!({}))] {
        let mut arguments = arguments.clone();
        arguments[name] = value;
        assert!(agent.error("design_test_package", arguments).contains("there is no argument"));
    }
    assert_eq!(agent.call("design_test_package", arguments)["is_complete"], true);
    assert!(other.received().is_empty());
}

#[test]
fn secrets_are_neither_sent_nor_kept() {
    let (project, key) = (project(), "key-of-openai");
    project.write("cart.json", r#"["AC-1: Log in with password=hunter2 and key-of-deepseek"]"#);
    let mut echo = case("TC-CART-001", &["AC-1"]);
    echo["title"] = key.into();
    let server =
        ModelServer::giving([Reply::saying(json!({"test_cases": [echo]})), Reply::error(401, &format!("bad {key}"))]);
    let keys = [("OPENAI_API_KEY", key), ("DEEPSEEK_API_KEY", "key-of-deepseek")];
    for code in [0, 3] {
        let ran = ask(&project, &server, "--provider openai --title token=abc123", &keys);
        assert_eq!((ran.code, &ran.json()["provenance"]["redacted_texts"]), (code, &json!(2)));
        assert!(!ran.out.contains(key) && !ran.err.contains(key), "{}", ran.out);
    }
    let sent = server.received()[0].body.to_string().to_lowercase();
    assert!(
        sent.contains("log in with") && !["hunter2", "key-of", "abc123"].iter().any(|it| sent.contains(it)),
        "{sent}"
    );
}

#[test]
fn a_bad_answer_gives_an_incomplete_package_and_no_draft() {
    let answer = |cases: &[serde_json::Value]| Reply::saying(json!({"test_cases": cases}));
    let both = ["AC-1", "AC-2"];
    for (reply, code, cases) in [
        (Reply::saying(r#"{"test_cases": [{"id": "#), "bad_answer", 0),
        (Reply::saying("{}"), "bad_answer", 0),
        (Reply::ending("length", json!({"test_cases": [case("a", &both)]})), "bad_answer", 0),
        (Reply::With(200, String::new(), "<html>".to_owned()), "bad_answer", 0),
        (answer(&[case("a", &["AC-1"])]), "uncovered_criterion", 1),
        (answer(&[case("a", &["AC-1", "AC-2", "AC-3"])]), "unknown_reference", 1),
        (answer(&[case("a", &both), case("a", &both)]), "duplicate_test_case", 2),
        (answer(&[case("a", &both), json!({"id": "b", "title": {}})]), "invalid_field", 1),
        (Reply::error(400, "no such model"), "request_failed", 0),
    ] {
        let (project, server) = (project(), ModelServer::giving([reply, good()]));
        let ran = ask(&project, &server, "--provider custom --pytest test_cart.py", &[]);
        assert_eq!((ran.code, ran.column("diagnostics", "code")[0].as_str()), (3, code), "{}", ran.out);
        assert_eq!((ran.column("test_cases", "id").len(), project.files().len()), (cases, 1), "{code}");
    }
}

#[test]
fn passing_faults_are_retried_up_to_the_limit() {
    let server = ModelServer::giving([Reply::error(429, "slow down"), Reply::error(503, "busy"), good()]);
    assert_eq!(ask(&project(), &server, "--provider custom", &[]).code, 0);
    let server = ModelServer::giving([Reply::error(500, "down"), Reply::Silence, good()]);
    let ran = ask(&project(), &server, "--provider custom --retries 1 --timeout 1", &[]);
    assert!(
        ran.code == 3 && ran.out.contains("did not answer in time (the limit is 1 s), after 2 tries"),
        "{}",
        ran.out
    );
}

#[test]
fn a_redirect_is_not_followed() {
    let other = ModelServer::giving([good()]);
    let server = ModelServer::giving([Reply::With(307, format!("Location: {}\r\n", other.address), String::new())]);
    let ran = ask(&project(), &server, "--provider custom", &[("CUSTOM_API_KEY", "key-of-custom")]);
    assert!(ran.code == 3 && ran.out.contains("a redirect is not followed"), "{}", ran.out);
    assert!(other.received().is_empty());
}

#[test]
fn many_criteria_go_in_several_requests_whose_ids_do_not_clash() {
    let (project, ids) = (project(), (1..=12).map(|number| format!("AC-{number}")).collect::<Vec<_>>());
    project.write("cart.json", json!(ids.iter().map(|id| format!("{id}: Holds.")).collect::<Vec<_>>()).to_string());
    let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
    let fenced = |ids| Reply::saying(format!("```json\n{}\n```", json!({"test_cases": [case("TC-CART-001", ids)]})));
    let ran = ask(&project, &ModelServer::giving(ids.chunks(10).map(fenced)), "--provider custom", &[]);
    assert_eq!(
        (ran.code, ran.column("test_cases", "id")),
        (0, vec!["TC-CART-001".to_owned(), "TC-CART-002".to_owned()])
    );
}
