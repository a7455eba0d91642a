//! `go test`, plain or with `-v` or `-json`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use utf_model::TestOutcome;

use super::{Session, groups};
use crate::ProblemKind;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event<'l> {
    #[serde(default)]
    package: Cow<'l, str>,
    output: Option<String>,
}

pub fn read(lines: &[&str], session: &mut Session) {
    // The events of several packages are mixed, and each package's output is what `-v` prints.
    let mut outputs = BTreeMap::<Cow<'_, str>, String>::new();
    let events = lines.iter().filter(|line| line.starts_with('{') && line.contains(r#""Action":"#));
    for event in events.filter_map(|line| serde_json::from_str::<Event<'_>>(line).ok()) {
        outputs.entry(event.package).or_default().extend(event.output);
    }
    for output in outputs.values() {
        read_text(&output.lines().collect::<Vec<_>>(), session);
        if session.is_open() {
            session.cut_short();
        }
    }
    read_text(lines, session);
}

fn read_text(lines: &[&str], session: &mut Session) {
    for (at, line) in lines.iter().enumerate() {
        // A linter's findings look like a compiler's, but only the compiler's stand under `# package`.
        let follows_package = at > 0 && lines[at - 1].starts_with("# ");
        if let Some([name]) = groups!(line, r"^=== RUN +((?:Test|Example|Fuzz)\S*)$") {
            // Until it is heard of again: a panic or a time-out leaves a test without a last line.
            session.case("", name, TestOutcome::Errored);
        } else if let Some([name]) = groups!(line, r"^=== (?:CONT|NAME|PAUSE) +(\S+)$") {
            session.return_to(name);
        } else if let Some([word, name, seconds]) = groups!(line, r"^ *--- (PASS|FAIL|SKIP): (\S+) \(([\d.]+)s\)$") {
            let outcome = match word {
                "PASS" => TestOutcome::Passed,
                "FAIL" => TestOutcome::Failed,
                _ => TestOutcome::Skipped,
            };
            session.case("", name, outcome).seconds = seconds.parse().ok();
        } else if let Some([word, package, rest]) =
            groups!(line, r"^(ok|FAIL|\?) *[\t ](\S+)[\t ]+([\d.]+s\b.*|\(cached\).*|\[.*\])$")
        {
            session.cases.iter_mut().for_each(|case| package.clone_into(&mut case.classname));
            if word == "FAIL" && !session.cases.iter().any(|case| case.outcome.is_failure()) {
                session.problem(
                    if rest.starts_with('[') { ProblemKind::BuildFailed } else { ProblemKind::Crashed },
                    &format!("{package} failed outside any test: {rest}"),
                );
            } else if word == "ok" && session.cases.is_empty() && !rest.contains("no tests to run") {
                // Without `-v` nothing else says that tests passed.
                session.case(package, "[package]", TestOutcome::Passed);
            }
            session.close(None);
        } else if let Some([error]) = groups!(line, r"^(\S+\.go:\d+:\d+: .*)").filter(|_| follows_package) {
            session.problem(ProblemKind::BuildFailed, error);
        } else if !matches!(*line, "PASS" | "FAIL") {
            session.detail(line);
        }
    }
}
