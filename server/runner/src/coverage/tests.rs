use super::*;

fn recorded(name: &str) -> String {
    let (project, file) = name.split_once('/').unwrap();
    let path = format!("{}/../../tests/fixtures/ci/{project}/recorded/{file}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

fn only_file(text: &str) -> FileCoverage {
    let [(_, file)] = read(text.as_bytes()).unwrap().files.try_into().unwrap();
    file
}

/// The lines, branches and functions that are covered and that there are, then the uncovered lines.
fn figures(file: &FileCoverage) -> String {
    let part = |items: Vec<bool>| format!("{}/{}", items.iter().filter(|item| **item).count(), items.len());
    let uncovered: Vec<u32> = file.lines.iter().filter(|(_, hit)| !**hit).map(|(line, _)| *line).collect();
    let lines = part(file.lines.values().copied().collect());
    format!("{lines} {} {} {uncovered:?}", part(flat(&file.branches)), part(flat(&file.functions)))
}

/// Each as the tool's own totals in that file have it. Go's has none.
const REPORTS: [(&str, &str); 14] = [
    ("pytest/docstring.json", "6/9 1/2 1/2 [3, 8, 9]"),
    ("pytest/coverage.json", "4/7 1/2 1/2 [3, 8, 9]"),
    ("pytest/lcov.info", "4/7 1/2 1/2 [3, 8, 9]"),
    ("pytest/cobertura.xml", "4/7 1/2 0/0 [3, 8, 9]"),
    ("jest/coverage-final.json", "3/6 1/2 2/3 [3, 9, 10]"),
    ("jest/lcov.info", "3/6 1/2 2/3 [3, 9, 10]"),
    ("jest/cobertura-coverage.xml", "3/6 1/2 2/3 [3, 9, 10]"),
    ("vitest/coverage-final.json", "2/5 1/2 2/3 [3, 9, 10]"),
    ("vitest/lcov.info", "2/5 1/2 2/3 [3, 9, 10]"),
    ("java/jacoco.xml", "3/6 1/2 2/3 [6, 12, 13]"),
    ("go/cover.out", "3/9 0/0 0/0 [7, 8, 12, 13, 14, 15]"),
    ("googletest/gcov.json", "3/7 1/2 1/2 [5, 10, 11, 12]"),
    ("googletest/lcov.info", "3/7 1/2 1/2 [5, 10, 11, 12]"),
    ("googletest/cobertura.xml", "3/7 1/2 1/2 [5, 10, 11, 12]"),
];

#[test]
fn each_report_gives_its_tools_own_figures_however_it_was_saved() {
    for (name, wanted) in REPORTS {
        let text = recorded(name);
        assert_eq!(figures(&only_file(&text)), wanted, "{name}");
        assert_eq!(figures(&only_file(&format!("\u{feff}{}\n\n", text.replace('\n', "\r\n")))), wanted, "{name}");
    }
}

#[test]
fn a_report_that_is_cut_short_is_an_error() {
    for (name, _) in REPORTS {
        let text = recorded(name);
        assert!(read(&text.as_bytes()[..text.trim_end().len() - 5]).is_err(), "{name}");
    }
}

#[test]
fn one_run_in_several_formats_counts_once() {
    let mut merged = only_file(&recorded("pytest/cobertura.xml"));
    ["pytest/lcov.info", "pytest/coverage.json"].iter().for_each(|name| merged.merge(only_file(&recorded(name))));
    assert_eq!(figures(&merged), "4/7 1/2 1/2 [3, 8, 9]");
}

#[test]
fn shards_add_up() {
    let first = recorded("jest/lcov.info");
    let second = first.replace("DA:3,0", "DA:3,1").replace("2,0,0,0", "2,0,0,1").replace("2,0,1,4", "2,0,1,0");
    let mut merged = only_file(&first);
    merged.merge(only_file(&second));
    assert_eq!(figures(&merged), "4/6 2/2 2/3 [9, 10]");
}

#[test]
fn other_files_are_told_from_broken_ones() {
    for other in ["<testsuites/>", "{\"name\": \"shop\"}", "all is well"] {
        assert!(read(other.as_bytes()).unwrap_err().is::<NotCoverage>(), "{other}");
    }
    assert_eq!(read(b"SF:a.py\nDA:one,1\n").unwrap_err().to_string(), "line 2: DA is malformed");
}

#[test]
fn letter_case_drops_no_line_of_lcov() {
    let report = recorded("jest/lcov.info");
    assert_eq!(figures(&only_file(&report.replace("DA:", "da:"))), figures(&only_file(&report)));
}

#[test]
fn a_small_profile_that_claims_millions_of_lines_is_refused() {
    let error = read(b"mode: set\na.go:1.1,999999.1 1 1\nb.go:1.1,999999.1 1 1\n").unwrap_err().to_string();
    assert!(error.contains("over the limit"), "{error}");
}
