//! Odd names, loops, pipes and input that is made to expand. `tests/bench/run limits` tries far more.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use crate::sandbox::{Ran, Sandbox};

const TEST: &str = "def test_a():\n    assert f()\n";

#[test]
fn a_test_under_an_odd_name_is_judged_in_every_format() {
    let long = "a".repeat(240);
    let mut names =
        ["a\nb", "-a", "a#b", "a%20b%", &long, "a b'\"&<,:", "a*[b", "é😀"].map(|it| format!("{it}_test.py"));
    names.sort();
    let project = Sandbox::with(&names.each_ref().map(|name| (name.as_str(), TEST)));
    assert_eq!(project.check(&[]).column("tests", "file"), names);
    for name in &names {
        assert_eq!(project.check(&["--", name]).column("tests", "file"), [name.as_str()]);
    }
    let printed = |format| project.utf(&["check", "--format", format]);
    let junit = printed("junit").out;
    let cases =
        roxmltree::Document::parse(&junit).unwrap().descendants().filter(|it| it.has_tag_name("testcase")).count();
    assert_eq!(cases, names.len());
    assert_eq!(printed("github").out.lines().filter(|line| line.starts_with("::warning ")).count(), names.len());
    assert!(printed("sarif").out.contains("a%2520b%25_test.py") && printed("sarif").out.contains("a%23b_test.py"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_reported_and_stops_no_other_file() {
    let project = Sandbox::with(&[("test_sound.py", TEST)]);
    fs::write(project.root.join(OsStr::from_bytes(b"test_\xff.py")), TEST).unwrap();
    let ran = project.check(&["--fix"]);
    assert!(ran.column("tests", "id").contains(&"TC-SOUND-001".to_owned()));
    assert!(format!("{}{}", ran.out, ran.err).contains("test_\u{fffd}.py"), "{}", ran.out);
}

#[test]
fn loops_and_pipes_stop_no_other_file() {
    let results = r#"<testsuite><testcase classname="test_sound" name="test_a"/></testsuite>"#;
    let project = Sandbox::with(&[
        ("test_sound.py", TEST),
        ("docs/requirements/sound.md", "- REQ-1: Adds up\n"),
        ("results/sound.xml", results),
    ]);
    for pattern in ["test_§.py", "docs/requirements/§.md", "results/§.xml"] {
        let path = |name| project.root.join(pattern.replace('§', name));
        symlink(path("itself"), path("itself")).unwrap();
        symlink(&project.root, path("upward")).unwrap();
        assert!(Command::new("mkfifo").arg(path("pipe")).status().unwrap().success());
    }
    assert_eq!(project.check(&[]).column("tests", "file"), ["test_sound.py"]);
    assert_eq!(project.utf(&["trace", "--format", "json"]).column("matrix", "requirement_id"), ["REQ-1"]);
    assert_eq!(project.utf(&["import", "results", "--format", "json"]).json()["passed"], 1);
    let named = project.utf(&["check", "test_pipe.py"]);
    assert!(format!("{}{}", named.out, named.err).contains("not a regular file"), "{}", named.out);
}

#[test]
fn closed_output_changes_no_exit_code() {
    let project = Sandbox::with(&[("test_a.py", TEST), ("model.json", r#"{"a": [1, 2], "b": [1, 2]}"#)]);
    let commands = [
        "--help",
        "check",
        "check --format json",
        "check --format sarif",
        "check no-such-file",
        "rule",
        "schema",
        "completions bash",
        "trace",
        "status",
        "design pairwise model.json",
    ];
    for command in commands {
        let arguments: Vec<&str> = command.split(' ').collect();
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        let ran = Ran::from(project.command(&arguments).stdout(closed()).stderr(closed()));
        assert_eq!(ran.code, project.utf(&arguments).code, "{command}");
    }
}

#[test]
fn runaway_nesting_is_refused_with_the_name_of_its_file() {
    let cases = [
        ("check", ".utf/utf-config.yaml", "["),
        ("trace", "docs/requirements/deep.json", "{\"a\":"),
        ("design bva deep.yaml", "deep.yaml", "- "),
        ("import deep.xml", "deep.xml", "<testsuite>"),
    ];
    for (command, file, opening) in cases {
        let project = Sandbox::with(&[("test_a.py", TEST), (file, &opening.repeat(50_000))]);
        let ran = project.utf(&command.split(' ').collect::<Vec<_>>());
        assert!(matches!(ran.code, 2 | 3) && ran.err.contains(&format!("{file}:")), "{command}: {}", ran.err);
    }
}

#[test]
fn an_xml_entity_is_not_expanded() {
    let xml = r#"<!DOCTYPE a [<!ENTITY e "expanded">]><testsuite><testcase name="a &e;"/></testsuite>"#;
    let project = Sandbox::with(&[("results.xml", xml)]);
    assert_eq!(project.utf(&["import", "results.xml", "--format", "json"]).json()["unmatched"], 1);
    let stored = project.utf(&["query", "--status", "unmatched", "--format", "json"]).out;
    assert!(stored.contains("a &e;") && !stored.contains("expanded"), "{stored}");
}
