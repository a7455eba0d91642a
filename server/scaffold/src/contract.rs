//! The words of a scaffold's contract. They state what the source shows, and mark the rest as still to do.

use utf_engine::contract::Section;
use utf_engine::source::{Ending, Purpose, quoted};
use utf_engine::words::{counted, listed};

use crate::HOLE;
use crate::plan::{Action, Aim, Probe, Scenario};
use crate::write::Body;

pub(crate) fn section(section: Section, scenario: &Scenario<'_>, body: &Body) -> String {
    let subject = format!("`{}`", scenario.subject);
    match section {
        Section::TestId => String::new(),
        Section::Why => why(scenario, &subject),
        Section::Requirement if scenario.requirements.is_empty() => format!("TODO: {}", section.purpose()),
        Section::Requirement => {
            scenario.requirements.iter().map(|cited| cited.id.as_str()).collect::<Vec<_>>().join(", ")
        }
        Section::How => {
            let lead = if body.needs.is_empty() || body.outcome.is_none() {
                String::new()
            } else {
                format!("TODO: fill each {HOLE}. ")
            };
            let given = if body.given.is_empty() {
                "no set-up beyond the code under test".to_owned()
            } else {
                listed(&body.given, "and")
            };
            let then = body.outcome.as_deref().unwrap_or("it gives what the requirement asks for");
            format!("{lead}GIVEN {given},\nWHEN {},\nTHEN the test checks the outcome: {then}.", body.when)
        }
        Section::Coverage => match scenario.action {
            Action::Call(symbol, case, _) => format!(
                "{} coverage of {subject}: 1 of its {} ({}%), counted in the source and not measured.",
                if matches!(case.purpose, Purpose::Boundary(_)) { "Boundary" } else { "Path" },
                counted(symbol.exits, "exit"),
                100 / symbol.exits
            ),
            Action::Request(route, _) => {
                let statuses = route.failures.len() + 1;
                format!(
                    "Path coverage of {subject}: 1 of its {} ({}%), counted in the source and not measured.",
                    counted(statuses, "answer"),
                    100 / statuses
                )
            }
            Action::Journey => {
                format!("Path coverage of the main journey through {subject}; the share is not measured.")
            }
        },
        Section::Outcome => match &body.outcome {
            Some(outcome) => format!("The test passes only if {outcome}, and fails on any other outcome."),
            None => format!("TODO: fill each {HOLE}, then state {}", section.purpose()),
        },
        Section::Gaps => match scenario.action {
            Action::Call(_, _, Aim::Speed(_)) => {
                "One input on one machine: neither load nor growth with the input's size is covered.".to_owned()
            }
            Action::Call(symbol, ..) => {
                let calls = symbol
                    .collaborators
                    .first()
                    .map_or_else(String::new, |name| format!(", nor any fault in `{name}`"));
                format!("Only this one input is tried: no other path through {subject} is covered{calls}.")
            }
            Action::Request(..) => format!(
                "Only this one request is sent: the other answers of {subject} and its headers are not covered."
            ),
            Action::Journey => "Only the main journey is followed, and none in which a step goes wrong.".to_owned(),
        },
        Section::Meaning if body.needs.is_empty() => {
            format!("Meaningful: it runs {subject} itself, and fails if this behaviour changes.")
        }
        Section::Meaning => {
            format!("Meaningful once its holes are filled; until then it fails and shows nothing of {subject}.")
        }
    }
}

fn why(scenario: &Scenario<'_>, subject: &str) -> String {
    match scenario.action {
        Action::Journey => {
            let wording = scenario.requirements.iter().map(|requirement| quoted(&requirement.text));
            format!(
                "Users are promised this, and no smaller test shows it from start to end: {}",
                wording.collect::<String>()
            )
        }
        Action::Call(_, _, Aim::Collaborator(name)) => {
            format!("{subject} relies on `{name}`, and a mock would hide any mismatch between the two.")
        }
        Action::Call(_, _, Aim::Speed(_)) => {
            format!("If {subject} grows slow, its callers wait, and no test of results notices.")
        }
        Action::Call(symbol, case, _) => match (case.purpose, &case.ending) {
            (Purpose::Boundary(limit), _) => {
                format!(
                    "{subject} turns on `{}`, where a slip of one changes what callers get.",
                    symbol.limits[limit].text.replace('`', "'")
                )
            }
            (Purpose::Error, Ending::Fails(index)) => {
                let error = &symbol.errors[*index];
                let cause = error.condition.as_ref().map_or_else(String::new, |condition| format!(" when {condition}"));
                format!("Callers count on {subject} to give {}{cause}, and not to carry on.", error.title())
            }
            (Purpose::Edge(index), _) => {
                format!(
                    "An empty or zero `{}` is easily overlooked, and {subject} will be given one.",
                    symbol.parameters[index].name
                )
            }
            (Purpose::WrongCredential(index) | Purpose::Malformed(index), _) => {
                format!(
                    "`{}` may come from anyone, and {subject} must not trust it blindly.",
                    symbol.parameters[index].name
                )
            }
            (Purpose::Alternative, _) => {
                format!("{subject} has a branch of its own for this input, which the main path never runs.")
            }
            _ => format!("Callers of {subject} rely on it for ordinary input, before any special case."),
        },
        Action::Request(_, Probe::Success | Probe::Shape) => {
            format!("Clients of {subject} are written against this answer, and break if it changes.")
        }
        Action::Request(_, Probe::Failure(_)) => {
            format!("Clients of {subject} tell this failure from others by its status alone.")
        }
        Action::Request(..) => format!("Anyone can send {subject} such a request, and it must be turned away."),
    }
}
