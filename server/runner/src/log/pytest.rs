//! pytest, at any verbosity and with xdist.

use std::collections::{HashMap, VecDeque};

use utf_model::{Case, TestOutcome};

use super::session::append;
use super::{Counts, Session, groups};
use crate::ProblemKind;

/// Tracebacks by their headings, which come before the lines that give each test's file.
type Tracebacks<'l> = Vec<(&'l str, String)>;

pub fn read(lines: &[&str], session: &mut Session) {
    let (mut tracebacks, mut in_traceback) = (Tracebacks::new(), false);
    for line in lines {
        if let Some([words]) = groups!(
            line,
            r"^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in [\d.]+ ?s(?:econds)?(?: \([\d:]+\))?(?: =+)?$"
        ) && (session.is_open()
            || ["passed", "failed", "skipped", "no tests ran"].iter().any(|word| words.contains(word)))
        {
            attach(std::mem::take(&mut tracebacks), session);
            session.close(Some(Counts::in_words(words)));
            in_traceback = false;
        } else if let Some([title]) = groups!(line, r"^=+ (.+) =+$") {
            in_traceback = false;
            if title == "test session starts" {
                session.open();
            }
        } else if let Some([heading]) = groups!(line, r"^_+ (?:ERROR (?:collecting|at \w+ of) )?([^_ ].*|_\S.*) _+$") {
            tracebacks.push((heading, String::new()));
            in_traceback = true;
        } else if let Some((_, text)) = tracebacks.last_mut().filter(|_| in_traceback) {
            append(text, line);
        } else if let Some([id, word]) =
            groups!(line, r"^(\S+\.py::.+?)(?: <- \S+)? (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: |$)")
        {
            record(id, word, "", session);
        } else if let Some([word, id, message]) = groups!(
            line,
            r"^(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)?(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS) (\S+\.py(?:::[^\[ ]+(?:\[.*?\])?)?)(?: - (.*))?$"
        ) {
            record(id, word, message, session);
        } else if let Some([cause]) = groups!(line, r"^!+ (.+) !+$").filter(|_| session.is_open() || is_halt(line)) {
            if !cause.starts_with("stopping after") && !cause.contains("during collection") {
                session.problem(ProblemKind::RunnerError, cause);
            }
        } else if let Some([cause]) = groups!(line, r"^ERROR: (Coverage failure: total of .*)") {
            session.problem(ProblemKind::RunnerError, cause);
        } else if let Some([cause]) =
            groups!(line, r"^(ImportError while loading conftest .*|INTERNALERROR> \w+(?:Error|Exception).*)")
        {
            session.problem(
                if cause.starts_with("Import") { ProblemKind::LoadError } else { ProblemKind::Crashed },
                cause,
            );
        }
    }
    attach(tracebacks, session);
}

/// These may come after the counts, or with `-q` before anything else that is known as pytest's.
fn is_halt(line: &str) -> bool {
    ["! KeyboardInterrupt", "! _pytest.outcomes.Exit"].iter().any(|cause| line.contains(cause))
}

/// Names a case as pytest's own JUnit XML does.
pub fn case_of(id: &str, outcome: TestOutcome) -> Case {
    let (path, parameters) = id.split_at(id.find('[').unwrap_or(id.len()));
    let (parents, name) = path.rsplit_once("::").unwrap_or(("", path));
    let classname = parents.replacen(".py", "", 1).replace(['/', '\\'], ".").replace("::", ".");
    let file = path.split("::").next().map(str::to_owned);
    Case { file, ..Case::new(classname, format!("{name}{parameters}"), outcome) }
}

fn record(id: &str, word: &str, message: &str, session: &mut Session) {
    let outcome = match word {
        "PASSED" | "XPASS" => TestOutcome::Passed,
        "FAILED" => TestOutcome::Failed,
        "ERROR" => TestOutcome::Errored,
        _ => TestOutcome::Skipped,
    };
    let named = case_of(id, outcome);
    let case = session.case(&named.classname, &named.name, outcome);
    case.file = named.file;
    if !message.is_empty() {
        case.message = Some(format!("{message}\n"));
    }
}

fn attach(tracebacks: Tracebacks<'_>, session: &mut Session) {
    let mut by_heading = HashMap::<&str, VecDeque<String>>::new();
    tracebacks.into_iter().for_each(|(heading, text)| by_heading.entry(heading).or_default().push_back(text));
    for case in session.cases.iter_mut().filter(|case| case.outcome.is_failure()) {
        let module_length = case.file.as_ref().map_or(0, |file| file.len().saturating_sub(".py".len()));
        let heading = match case.classname.get(module_length + 1..) {
            Some(class) => format!("{class}.{}", case.name),
            None => case.name.clone(),
        };
        if let Some(text) = by_heading.get_mut(heading.as_str()).and_then(VecDeque::pop_front) {
            // The short summary's line is cut to the terminal's width, or is absent.
            let marked: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("E ")).collect();
            let gist = if marked.is_empty() { case.message.take().unwrap_or_default() } else { marked.join("\n") };
            case.message = Some(format!("{}\n\n{text}", textwrap::dedent(&gist)));
        }
    }
}
