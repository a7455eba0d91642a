//! Holds `utf check` to the labels in `tests/fixtures/labelled`.

use std::collections::{BTreeMap, BTreeSet};

use crate::sandbox::Sandbox;

type Labels = BTreeMap<(String, u64), String>;

fn written(project: &Sandbox) -> Labels {
    let mut labels = Labels::new();
    for file in project.files().into_iter().filter(|file| !file.ends_with(".md")) {
        for (line, number) in project.read(&file).lines().zip(1..) {
            if let Some((_, label)) = line.split_once("// => ").or_else(|| line.split_once("# => ")) {
                labels.insert((file.clone(), number), label.to_owned());
            }
        }
    }
    labels
}

fn reported(project: &Sandbox) -> Labels {
    let report = project.check(&["--ignore", "contract"]).json();
    let place = |item: &serde_json::Value| (item["file"].as_str().unwrap().to_owned(), item["line"].as_u64().unwrap());
    let mut tests = BTreeMap::new();
    for test in report["tests"].as_array().unwrap() {
        assert_eq!(test["blocked"], test["hollow"], "{test}");
        tests.insert(place(test), (test, BTreeSet::new()));
    }
    for finding in report["findings"].as_array().unwrap() {
        // A finding on a decorator stands above its test's name.
        let is_its_test = |(test, _): &&mut (&serde_json::Value, _)| {
            test["file"] == finding["file"] && test["name"] == finding["test"]
        };
        let candidates = tests.values_mut().filter(is_its_test);
        let (_, rules) = candidates
            .min_by_key(|(test, _)| place(test).1.abs_diff(place(finding).1))
            .unwrap_or_else(|| panic!("{finding}"));
        rules.insert(finding["rule"].as_str().unwrap());
    }
    let label = |(test, rules): (&serde_json::Value, BTreeSet<&str>)| {
        [if test["hollow"] == true { "hollow" } else { "sound" }].into_iter().chain(rules).collect::<Vec<_>>().join(" ")
    };
    tests.into_iter().map(|(place, test)| (place, label(test))).collect()
}

fn assert_labels_hold(project: &Sandbox, expected: &Labels) {
    let actual = reported(project);
    let places: BTreeSet<_> = expected.keys().chain(actual.keys()).collect();
    let wrong = places.into_iter().filter(|place| expected.get(place) != actual.get(place));
    let wrong: Vec<String> = wrong
        .map(|place| {
            format!("{}:{} is {:?}, reported as {:?}", place.0, place.1, expected.get(place), actual.get(place))
        })
        .collect();
    assert!(expected.len() > 200 && wrong.is_empty(), "{} labels\n{}", expected.len(), wrong.join("\n"));
}

#[test]
fn every_test_is_found_and_judged_as_labelled() {
    let project = Sandbox::copy_of("fixtures/labelled");
    let expected = written(&project);
    // The labels are comments, and a comment is a reason for a skip.
    for file in project.files() {
        let unlabelled = |line: &str| {
            line.split_once("// => ").or_else(|| line.split_once("# => ")).map_or(line, |(code, _)| code).to_owned()
                + "\n"
        };
        project.write(&file, project.read(&file).lines().map(unlabelled).collect::<String>());
    }
    assert_labels_hold(&project, &expected);

    for file in project.files().into_iter().filter(|file| !file.ends_with(".json")) {
        project.write(&file, format!("\u{feff}{}", project.read(&file).replace('\n', "\r\n")));
    }
    assert_labels_hold(&project, &expected);
}
