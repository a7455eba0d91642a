//! The guards of `utf mcp --transport http`, on a server that each test starts on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Stdio};

use serde_json::json;

use crate::mcp_client::hello;
use crate::sandbox::Sandbox;

const TOKEN: &str = "a-token-for-these-tests";

struct Server {
    process: Child,
    log: BufReader<ChildStderr>,
    greeting: String,
    address: String,
}

impl Server {
    fn start(project: &Sandbox, token: &str) -> Self {
        let mut command = project.command(&["mcp", "--transport", "http", "--port", "0"]);
        command.env("UTF_TOKEN", token);
        let mut process = command.env("HOME", project.beside("home")).stderr(Stdio::piped()).spawn().unwrap();
        let (mut log, mut greeting) = (BufReader::new(process.stderr.take().unwrap()), String::new());
        log.read_line(&mut greeting).unwrap();
        let address = greeting.split('/').nth(2).unwrap_or_else(|| panic!("{greeting}")).to_owned();
        Self { process, log, greeting, address }
    }

    /// Gives the status. A header replaces the usual one of its name, and an empty value drops it.
    fn send(&self, request: &str, headers: &[(&str, &str)], body: &str) -> u16 {
        let (bearer, length) = (format!("Bearer {TOKEN}"), body.len().to_string());
        let usual = [
            ("Host", self.address.as_str()),
            ("Authorization", &bearer),
            ("Accept", "application/json, text/event-stream"),
            ("Content-Type", "application/json"),
            ("Content-Length", &length),
        ];
        let headers: std::collections::BTreeMap<_, _> = usual.iter().chain(headers).copied().collect();
        let lines =
            headers.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}: {value}\r\n"));
        let mut stream = TcpStream::connect(&self.address).unwrap();
        // The server may refuse before it has read all.
        stream.write_all(format!("{request} HTTP/1.1\r\n{}\r\n{body}", lines.collect::<String>()).as_bytes()).ok();
        let mut status = String::new();
        BufReader::new(stream).read_line(&mut status).unwrap();
        status.split(' ').nth(1).unwrap().parse().unwrap()
    }

    fn greet(&self, headers: &[(&str, &str)]) -> u16 {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello()});
        self.send("POST /mcp", headers, &message.to_string())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

#[test]
fn the_token_host_origin_and_size_are_checked() {
    let project = Sandbox::shop();
    let mut server = Server::start(&project, TOKEN);
    assert_eq!(server.greet(&[]), 200);
    assert_eq!(server.greet(&[("Origin", &format!("http://{}", server.address))]), 200);
    assert_eq!(server.send("GET /sse", &[], ""), 200);
    let refused = [
        (("Authorization", ""), 401),
        (("Authorization", "Bearer wrong"), 401),
        (("Origin", "http://example.invalid"), 403),
        (("Origin", "null"), 403),
        (("Host", "example.invalid"), 403),
    ];
    for (header, status) in refused {
        assert_eq!((server.greet(&[header]), server.send("GET /sse", &[header], "")), (status, status), "{header:?}");
    }
    let too_long = " ".repeat((4 << 20) + 1);
    assert_eq!(server.send("POST /mcp", &[], &too_long), 413);
    assert_eq!(server.send("POST /messages/?session_id=1", &[], &too_long), 413);

    server.process.kill().unwrap();
    server.log.read_to_string(&mut server.greeting).unwrap();
    assert!(!server.greeting.contains(TOKEN));
}

#[test]
fn a_flood_is_refused_and_does_not_lock_the_owner_out() {
    let project = Sandbox::shop();
    let server = Server::start(&project, TOKEN);
    assert!((0..5000).any(|_| server.greet(&[("Authorization", "")]) == 429));
    assert_eq!(server.greet(&[]), 200);
    assert!((0..5000).any(|_| server.send("GET /nothing", &[], "") == 429));
}

#[test]
fn without_a_token_one_is_made_once_for_the_owner_alone() {
    let project = Sandbox::shop();
    let first = Server::start(&project, "");
    let path = first.greeting.rsplit(" is in ").next().unwrap().trim_end().trim_end_matches('.');
    assert_eq!(std::path::Path::new(path), project.beside("config").join("token"));
    let token = std::fs::read_to_string(path).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&std::fs::metadata(path).unwrap()) & 0o777, 0o600);
    let second = Server::start(&project, "");
    assert_eq!(second.greet(&[("Authorization", &format!("Bearer {}", token.trim()))]), 200);
    assert_eq!(second.greet(&[]), 401);
}

#[cfg(unix)]
#[test]
fn no_path_leads_outside_the_roots() {
    let (project, outside) = (Sandbox::shop(), Sandbox::shop().passed_all());
    outside.write("test_private.py", "def test_private_matter():\n    assert True\n");
    std::os::unix::fs::symlink(&outside.root, project.root.join("link")).unwrap();
    std::os::unix::fs::symlink(outside.root.join("test_private.py"), project.root.join("test_link.py")).unwrap();
    let mut agent = project.agent(&["--root", "."]);
    let calls = [
        ("check_tests", json!({"project_dir": outside.root})),
        ("check_tests", json!({"project_dir": "link"})),
        ("check_tests", json!({"paths": [".."]})),
        ("check_tests", json!({"paths": ["test_link.py"]})),
        ("register_contracts", json!({"test_files": ["link/*.py"]})),
        ("import_test_results", json!({"junit_xml_path": outside.root.join("results.xml")})),
        ("detect_language_framework", json!({"file_path": "link/cart.py"})),
    ];
    for (tool, arguments) in calls {
        assert!(agent.error(tool, arguments.clone()).contains("outside the folders"), "{tool} {arguments}");
    }
    assert!(!agent.call("check_tests", json!({})).to_string().contains("private_matter"));
    for setting in ["reporting:\n  report_dir: link/reports\n", "registry:\n  sqlite_path: link/.utf/utf.db\n"] {
        project.write(".utf/utf-config.yaml", setting);
        assert!(agent.error("generate_report", json!({})).contains("outside the folders"), "{setting}");
    }
}
