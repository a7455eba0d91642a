//! What `utf mutate` says before any mutation tool runs. `tests/e2e/mutate` has the real tools.

use serde_json::json;

use crate::sandbox::Sandbox;

fn go_project() -> Sandbox {
    Sandbox::with(&[
        ("go.mod", "module example.com/shop\n"),
        ("fee.go", "package shop\n\nfunc Fee(n int) int { return n + 1 }\n"),
        ("fee_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {}\n"),
    ])
}

#[test]
fn a_missing_tool_is_an_error_with_its_install_command() {
    let project = go_project();
    let output = project.command(&["mutate", "fee.go"]).env("PATH", "").output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("`go install github.com/go-gremlins/"));

    let project = Sandbox::with(&[("package.json", r#"{"jest": {}}"#), ("yarn.lock", ""), ("fee.js", "1 + 1;\n")]);
    let error =
        project.agent(&[]).error("run_mutation_tests", json!({"source_file": "fee.js", "language": "javascript"}));
    assert!(error.contains("`yarn add -D @stryker-mutator/core @stryker-mutator/jest-runner`"), "{error}");

    let ran = Sandbox::with(&[("pom.xml", "<project/>"), ("Fee.java", "class Fee {}\n")]).utf(&["mutate", "Fee.java"]);
    assert!(ran.code == 2 && ran.err.contains("org.pitest:pitest-maven"), "{}", ran.err);
}

#[test]
fn what_cannot_be_mutated_is_refused_with_its_cause() {
    let project = go_project();
    project.write("CMakeLists.txt", "project(shop)\n");
    project.write("fee.cc", "int fee() { return 1; }\n");
    for (arguments, cause) in [
        (&["mutate", "fee_test.go"][..], "is a test file"),
        (&["mutate", "gone.go"], "cannot open gone.go"),
        (&["mutate", "fee.go", "--tests", "fee.go"], "there is no test file at fee.go"),
        (&["mutate", "fee.go", "--minimum-score", "70"], "between 0 and 1"),
        (&["mutate", "fee.go", "--timeout", "0"], "more than 0"),
        (&["mutate", "fee.cc"], "`utf prove` needs none"),
    ] {
        let ran = project.utf(arguments);
        assert!(ran.code == 2 && ran.err.contains(cause), "{arguments:?}: {}", ran.err);
    }
}
