//! Artifacts, from stand-ins on loopback for GitHub's API and for the store that it redirects to.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::sandbox::{Ran, Sandbox};

const TOKEN: &str = "made-up-token";
const SIGNATURE: &str = "made-up-signature";

/// The status and any further headers, then the body.
type Answer = (String, Vec<u8>);

struct StandIn {
    address: String,
    /// The head of each request, in lower case.
    requests: Arc<Mutex<Vec<String>>>,
}

impl StandIn {
    /// `answer` is given the server's own address and the request's path.
    fn new(mut answer: impl FnMut(&str, &str) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (address, requests) = (server.address.clone(), server.requests.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                requests.lock().unwrap().push(head.to_lowercase());
                let (status, body) = answer(&address, head.split(' ').nth(1).unwrap());
                let head = format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n", body.len());
                stream.write_all(&[head.as_bytes(), &body].concat()).ok();
            }
        });
        server
    }

    fn with_token(&self) -> Vec<bool> {
        self.requests
            .lock()
            .unwrap()
            .iter()
            .map(|head| head.contains(&format!("authorization: bearer {TOKEN}")))
            .collect()
    }
}

fn artifact(id: u64, name: &str) -> Value {
    json!({"id": id, "name": name, "size_in_bytes": 9, "expired": false, "created_at": "2026-03-01T10:00:00Z"})
}

fn listing(artifacts: &[Value]) -> Answer {
    ("200 OK".to_owned(), json!({"total_count": artifacts.len(), "artifacts": artifacts}).to_string().into())
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// An API with one artifact, `results`, and the store that holds it.
fn serving(archive: Vec<u8>, amend: fn(&mut Value)) -> (StandIn, StandIn) {
    let mut listed = artifact(7, "results");
    let digest: String = Sha256::digest(&archive).iter().map(|byte| format!("{byte:02x}")).collect();
    listed["digest"] = json!(format!("sha256:{digest}"));
    amend(&mut listed);
    let store = StandIn::new(move |_, _| ("200 OK".to_owned(), archive.clone()));
    let redirect = format!("302 Found\r\nlocation: {}/blob?sig={SIGNATURE}", store.address);
    let api = StandIn::new(move |_, path| match path {
        "/repos/acme/shop/actions/artifacts/7/zip" => (redirect.clone(), Vec::new()),
        _ => listing(&[artifact(3, "results"), listed.clone()]),
    });
    (api, store)
}

impl Sandbox {
    fn asking(&self, api: &StandIn, arguments: &[&str]) -> Ran {
        let mut command = self.command(&[&["runs"], arguments, &["--format", "json"]].concat());
        let ran = Ran::from(command.env("GITHUB_API_URL", &api.address).env("GH_TOKEN", TOKEN));
        assert!([TOKEN, SIGNATURE].iter().all(|secret| !ran.out.contains(secret) && !ran.err.contains(secret)));
        ran
    }

    fn parse_results(&self, api: &StandIn) -> Ran {
        self.asking(api, &["parse-artifact", "acme/shop", "42", "results"])
    }
}

#[test]
fn every_page_is_listed_through_a_moved_repository_and_a_short_rate_limit() {
    let mut is_limited = true;
    let api = StandIn::new(move |home, path| match path {
        "/repos/acme/shop/actions/runs/42/artifacts?per_page=100" => {
            (format!("301 Moved\r\nlocation: {home}/1"), vec![])
        }
        "/1" => {
            let links = format!("200 OK\r\nlink: <{home}/9>; rel=\"last\", <{home}/2>; rel=\"next\"");
            (links, listing(&[artifact(1, "unit")]).1)
        }
        "/2" if std::mem::take(&mut is_limited) => ("429 Too Many\r\nretry-after: 0".to_owned(), vec![]),
        _ => listing(&[artifact(2, "e2e")]),
    });
    let listed = Sandbox::with(&[]).asking(&api, &["artifacts", "acme/shop", "42"]);
    assert_eq!(listed.column("artifacts", "name"), ["unit", "e2e"]);
    assert_eq!(api.with_token(), [true; 4]);
}

#[test]
fn an_artifact_gives_all_its_results_and_coverage_and_its_store_never_sees_the_token() {
    let project = Sandbox::copy_of("fixtures/ci/pytest");
    let [xml, json, lcov] =
        ["junit.xml", "results.jsonl", "lcov.info"].map(|it| project.read(&format!("recorded/{it}")));
    let files =
        [("a/junit.xml", &*xml), ("b/JUNIT.XML", &xml), ("a/log.jsonl", &json), ("lcov.info", &lcov), ("a.png", "")];
    let (api, store) = serving(zipped(&files), |_| {});
    let parsed = project.parse_results(&api);
    assert_eq!((parsed.code, &parsed.json()["total"], &parsed.json()["failed"]), (1, &json!(10), &json!(2)));
    assert_eq!((api.with_token(), store.with_token()), (vec![true, true], vec![false]));
    let coverage = project.json(&["runs", "coverage"]);
    assert_eq!(coverage.column("files", "file"), ["shop/cart.py"]);
    assert_eq!(coverage.column("files", "uncovered_lines"), ["3, 8-9"]);
    assert_eq!(coverage.column("files", "stale"), ["true"]);

    project.utf(&["runs", "parse-log", "recorded/pytest.log"]);
    let later = project.utf(&["runs", "coverage"]);
    assert!(later.code == 2 && later.err.contains("did not measure coverage"), "{}", later.err);
}

#[test]
fn an_artifact_verifies_nothing_and_one_broken_file_keeps_it_from_passing() {
    let project = Sandbox::shop();
    let passed = r#"<testsuite><testcase classname="test_cart" name="test_sum"/></testsuite>"#;
    assert_eq!(project.parse_results(&serving(zipped(&[("a.xml", passed)]), |_| {}).0).code, 0);
    assert_eq!(project.json(&["trace"]).column("matrix", "status"), ["not_run", "not_run"]);
    let parsed = project.parse_results(&serving(zipped(&[("a.xml", passed), ("b.xml", &passed[..30])]), |_| {}).0);
    assert_eq!((&parsed.json()["outcome"], &parsed.json()["passed"]), (&json!("errored"), &json!(1)));
    assert!(parsed.column("problems", "message")[0].contains("b.xml"));
}

#[test]
fn an_artifact_that_cannot_be_used_says_why() {
    let archive = || zipped(&[("notes.txt", "hello")]);
    for (api, cause) in [
        (serving(archive(), |it| it["expired"] = json!(true)), "has expired"),
        (serving(archive(), |it| it["size_in_bytes"] = json!(1 << 30)), "over the limit of 100 MB"),
        (serving(archive(), |it| it["digest"] = json!("sha256:00")), "came damaged"),
        (serving(archive(), |_| {}), "holds no test results"),
        (serving(b"text".to_vec(), |_| {}), "not a ZIP archive"),
    ] {
        let ran = Sandbox::with(&[]).parse_results(&api.0);
        assert!(ran.code == 2 && ran.err.contains(cause), "{cause}: {}", ran.err);
    }
}

#[test]
fn each_refusal_names_its_cause() {
    for (status, cause) in [
        ("401 Unauthorized", "refused the token"),
        ("404 Not Found", "did not find run 42 in acme/shop"),
        ("410 Gone", "has expired"),
        ("403 Forbidden", "needs read access"),
        ("403 Forbidden\r\nx-ratelimit-remaining: 0\r\nx-ratelimit-reset: 1800000000", "after 2027-01-15T08:00:00Z"),
        ("429 Too Many\r\nretry-after: 90", "in 90 seconds"),
        ("302 Found\r\nlocation: /again", "more than 5 redirects"),
        ("200 OK", "no list of artifacts"),
    ] {
        let api = StandIn::new(move |_, _| (status.to_owned(), json!({"message": TOKEN}).to_string().into()));
        let ran = Sandbox::with(&[]).parse_results(&api);
        assert!(ran.code == 2 && ran.err.contains(cause), "{cause}: {}", ran.err);
    }
}

#[test]
fn a_name_that_is_no_repository_or_run_is_never_sent() {
    let api = StandIn::new(|_, _| listing(&[]));
    for [repo, run] in [["../user", "42"], ["acme/shop/issues", "42"], ["acme/shop?", "42"], ["acme/shop", "42/jobs"]] {
        assert_eq!(Sandbox::with(&[]).asking(&api, &["artifacts", repo, run]).code, 2);
    }
    assert!(api.with_token().is_empty());
}
