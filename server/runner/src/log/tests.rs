use super::*;

fn recorded(name: &str) -> String {
    let (project, log) = name.split_once('/').unwrap();
    let path = format!("{}/../../tests/fixtures/ci/{project}/recorded/{log}.log", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

/// For each runner, the counts of passed, failed and skipped, and the names of the failures.
fn gist(text: &str) -> String {
    let describe = |logged: &Logged| {
        let Counts { passed, failed, skipped } = logged.counts;
        let names: Vec<&str> =
            logged.cases.iter().filter(|case| case.outcome.is_failure()).map(|case| &*case.name).collect();
        let marks = [(!logged.problems.is_empty(), " problem"), (logged.is_cut_short, " cut")];
        let marks: String = marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| *mark).collect();
        format!("{} {passed}/{failed}/{skipped} {}{marks}", logged.framework.name(), names.join(", "))
    };
    read(text).iter().map(describe).collect::<Vec<_>>().join("; ")
}

/// With a part of what is said about the failure.
const LOGS: [(&str, &str, &str); 26] = [
    ("pytest/pytest", "pytest 3/1/1 test_is_one[a - b]", "where 2 = total([2])"),
    ("pytest/pytest-verbose", "pytest 3/1/1 test_is_one[a - b]", "test_cart.py:12"),
    ("pytest/pytest-quiet", "pytest 3/1/1 test_is_one[a - b]", "assert 2 == 1"),
    ("pytest/pytest-xdist", "pytest 3/1/1 test_is_one[a - b]", "assert 2 == 1"),
    ("pytest/pytest-passing", "pytest 1/0/0 ", ""),
    ("pytest/pytest-broken", "pytest 0/1/0 tests/test_tax.py", "SyntaxError: unmatched"),
    ("jest/jest", "jest 3/1/1 cart > is one for 2", "Received: 2"),
    ("jest/jest-verbose", "jest 3/1/1 cart > is one for 2", "cart.test.js:10:28"),
    ("jest/jest-broken", "jest 1/0/0 test/cart.test.js", "Unexpected token"),
    ("vitest/vitest", "vitest 3/1/1 cart > is one for 2", "expected 2 to be 1"),
    ("vitest/vitest-verbose", "vitest 3/1/1 cart > is one for 2", "cart.test.ts:10:28"),
    ("vitest/vitest-broken", "vitest 1/0/0 test/cart.test.ts", "Transform failed"),
    ("playwright/playwright", "playwright 3/1/1 cart > is one for 2", "Received: 2"),
    ("playwright/playwright-verbose", "playwright 3/1/1 cart > is one for 2", "Received: 2"),
    ("playwright/playwright-broken", "playwright 0/0/0  problem", "Unexpected token"),
    ("java/maven", "maven 3/1/1 isOne(int)[2]", "expected: <1> but was: <2>"),
    ("java/maven-broken", "maven 0/0/0  problem", "TaxTest.java:[13,1]"),
    ("java/gradle", "gradle 3/1/1 isOne(int) > [2] 2", "CartTest.java:19"),
    ("java/gradle-verbose", "gradle 3/1/1 isOne(int) > [2] 2", "CartTest.java:19"),
    ("java/gradle-broken", "gradle 0/0/0  problem", "TaxTest.java:13"),
    ("go/go", "go 1/2/0 TestIsOne, TestIsOne/two", "got 2, want 1"),
    ("go/go-verbose", "go 2/2/1 TestIsOne, TestIsOne/two", "got 2, want 1"),
    ("go/go-json", "go 2/2/1 TestIsOne, TestIsOne/two", "got 2, want 1"),
    ("go/go-broken", "go 1/0/0  problem", "cart_test.go:18:1"),
    ("googletest/googletest", "ctest 3/1/1 IsOne/1", "Which is: 2"),
    ("googletest/ctest", "ctest 3/1/1 IsOne/2", "Which is: 2"),
];

#[test]
fn each_log_gives_its_runners_own_counts_and_the_cause() {
    for (name, wanted, cause) in LOGS {
        let text = recorded(name);
        assert_eq!(gist(&text), wanted, "{name}");
        let logged = read(&text).remove(0);
        let said: String = logged
            .cases
            .into_iter()
            .filter_map(|case| case.message)
            .chain(logged.problems.into_iter().map(|it| it.message))
            .collect();
        assert!(said.contains(cause), "{name}: {said}");
    }
}

#[test]
fn timestamps_and_job_prefixes_change_nothing() {
    let prefixes = [
        "2026-03-01T10:20:30.1234567Z ",
        "test (3.12)\tRun the tests\t2026-03-01T10:20:30.1234567Z ",
        "[2026-03-01T10:20:30.123Z] ",
        "2026-03-01T10:20:30.123456Z 01O ",
        "10:20:30 ",
        "web-1  | ",
        "@shop/cart:test: ",
        "#12 3.456 ",
    ];
    for (name, wanted, _) in LOGS {
        for prefix in prefixes {
            let text: String = recorded(name).lines().map(|line| format!("{prefix}{line}\r\n")).collect();
            assert_eq!(gist(&format!("\u{feff}{text}")), wanted, "{name} after {prefix}");
        }
    }
}

#[test]
fn jobs_that_are_mixed_or_in_a_row_are_all_counted() {
    let (failing, passing) = (recorded("pytest/pytest"), recorded("pytest/pytest-passing"));
    assert_eq!(gist(&format!("{failing}{passing}")), "pytest 4/1/1 test_is_one[a - b]");
    let other = passing.lines().chain(std::iter::repeat(""));
    let mixed: String = failing.lines().zip(other).map(|(a, b)| format!("a:test: {a}\nb:test: {b}\n")).collect();
    assert_eq!(gist(&mixed), "pytest 3/1/1 test_is_one[a - b]; pytest 1/0/0 ");
    let both = recorded("jest/jest") + &recorded("vitest/vitest");
    assert_eq!(gist(&both), "jest 3/1/1 cart > is one for 2; vitest 3/1/1 cart > is one for 2");
}

#[test]
fn a_failing_log_that_is_cut_anywhere_never_reads_as_a_pass() {
    for (name, ..) in LOGS.iter().filter(|(name, ..)| !name.ends_with("passing")) {
        let text = recorded(name);
        for (end, _) in text.match_indices('\n') {
            for logged in read(&text[..end]) {
                let has_failure = logged.counts.failed > 0 || logged.cases.iter().any(|case| case.outcome.is_failure());
                let is_green =
                    logged.counts.passed > 0 && !has_failure && logged.problems.is_empty() && !logged.is_cut_short;
                assert!(!is_green, "{name} as far as byte {end}");
            }
        }
    }
}

#[test]
fn a_pytest_run_that_was_halted_is_no_pass() {
    for name in ["pytest/pytest-exited", "pytest/pytest-interrupted"] {
        assert_eq!(gist(&recorded(name)), "pytest 1/0/0  problem", "{name}");
    }
}

#[test]
fn a_run_that_missed_its_coverage_threshold_is_no_pass() {
    for runner in ["pytest", "jest", "vitest"] {
        assert_eq!(gist(&recorded(&format!("{runner}/{runner}-threshold"))), format!("{runner} 1/0/0  problem"));
    }
}

#[test]
fn other_text_is_no_run() {
    assert_eq!(gist("added 312 packages in 4s\nok, that went well\nFAIL to plan\n"), "");
}

#[test]
fn json_reports_name_every_case() {
    for name in ["jest/recorded/results.json", "vitest/recorded/results.json", "pytest/recorded/results.jsonl"] {
        let text = std::fs::read_to_string(format!("{}/../../tests/fixtures/ci/{name}", env!("CARGO_MANIFEST_DIR")));
        let cases = read_json_report(&text.unwrap()).unwrap();
        let mut counts = Counts::default();
        cases.iter().for_each(|case| counts.add(case.outcome, 1));
        assert_eq!(counts, Counts { passed: 3, failed: 1, skipped: 1 }, "{name}");
        let failure = cases.into_iter().find(|case| case.outcome.is_failure()).unwrap();
        assert!(failure.message.unwrap().contains("cart"), "{name}");
    }
}
