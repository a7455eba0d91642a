//! What `utf run` does before any runner starts. `tests/e2e/run-tests` has the real runners.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

const PYTHON_TEST: &str = "def test_total():\n    assert total() == 5\n";
const SCRIPT_TEST: &str = "test('total', () => { expect(total()).toBe(5); });\n";

/// With no runner to be found.
fn bare(project: &Sandbox, arguments: &[&str]) -> Ran {
    let mut command = project.command(arguments);
    Ran::from(command.env("PATH", "").env_remove("VIRTUAL_ENV").env_remove("UV_PROJECT_ENVIRONMENT"))
}

#[test]
fn each_runner_of_a_monorepo_is_found_once_with_its_own_files() {
    let project = Sandbox::with(&[
        (".utf/.gitignore", ""),
        ("api/pyproject.toml", "\u{feff}[tool.pytest.ini_options]\r\n"),
        ("api/uv.lock", ""),
        ("api/tests/test_total.py", PYTHON_TEST),
        ("api/tests/fixtures/go.mod", "module data\n"),
        ("jvm/pom.xml", "<project><modules><module>core</module></modules></project>"),
        ("jvm/core/pom.xml", "<project/>"),
        ("pnpm-lock.yaml", ""),
        ("web/package.json", r#"{"devDependencies": {"vitest": "4", "@playwright/test": "1"}}"#),
        ("web/src/total.test.ts", SCRIPT_TEST),
        ("web/src/cart.test.ts", SCRIPT_TEST),
        ("web/src/page.spec.ts", &format!("import {{ test }} from '@playwright/test';\n{SCRIPT_TEST}")),
    ]);
    let found = bare(&project, &["runs", "discover", "--format", "json"]);
    assert_eq!(found.column("frameworks", "framework"), ["pytest", "maven", "vitest", "playwright"]);
    assert_eq!(found.column("frameworks", "test_files"), ["1", "0", "2", "1"]);
    assert_eq!(found.column("frameworks", "package_manager"), ["uv", "null", "pnpm", "pnpm"]);
    assert!(found.column("frameworks", "missing")[2].contains("`pnpm install`"));
    assert!(!project.files().iter().any(|file| file.ends_with(".db")));
}

#[test]
fn what_cannot_be_run_is_an_error_that_names_the_cause() {
    let project = Sandbox::with(&[("test_total.py", PYTHON_TEST), ("total.test.js", SCRIPT_TEST)]);
    for (arguments, cause) in [
        (&["run"][..], "python -m pip install pytest"),
        (&["run", "total.test.js"], "no runner is set up for total.test.js"),
        (&["run", "test_gone.py"], "cannot open test_gone.py"),
        (&["run", "--framework", "jest"], "does not use jest"),
        (&["run", "--framework", "rspec"], "cannot run `rspec`"),
        (&["run", "--requirement", "REQ-9"], "no file defines REQ-9"),
        (&["run", "--shard", "3/2"], "a shard is written as 2/4"),
        (&["run", "--name", "("], "the pattern for names is not valid"),
        (&["run", "--timeout", "0"], "a time limit is more than 0"),
        (&["run", "--junit", "test_total.py"], "is no JUnit report"),
        (&["runs", "failures"], "no run has been recorded"),
        (&["runs", "rerun", "../x"], "there is no run `../x`"),
    ] {
        let ran = bare(&project, arguments);
        assert!(ran.code == 2 && ran.err.contains(cause), "{arguments:?}: {} {}", ran.code, ran.err);
    }
    assert_eq!(project.files(), ["test_total.py", "total.test.js"]);
}

#[test]
fn no_test_is_a_valid_answer_only_for_named_files_and_shards() {
    let project = Sandbox::with(&[("test_total.py", PYTHON_TEST), ("src/total.py", "def total():\n    return 5\n")]);
    for (arguments, code) in [(&["src/total.py"][..], 0), (&["--shard", "2/2"], 0), (&["src"], 3)] {
        let ran = bare(&project, &[&["run", "--format", "json"], arguments].concat());
        assert_eq!((ran.code, &ran.json()["outcome"]), (code, &json!("no_tests")), "{arguments:?}");
    }
    assert_eq!(project.agent(&[]).call("list_runs", json!({}))["runs"].as_array().unwrap().len(), 3);
}

#[test]
fn agents_are_told_which_tools_run_code() {
    let tools = Sandbox::with(&[]).agent(&["--toolsets", "run"]).tools();
    let hints = |name: &str| tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"].clone();
    assert_eq!(hints("run_tests"), json!({"readOnlyHint": false, "destructiveHint": true, "openWorldHint": true}));
    assert_eq!(hints("get_failures")["readOnlyHint"], true);
}
