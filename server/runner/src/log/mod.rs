//! Test results from what runners print, as a CI service keeps it.
//!
//! A log seldom names the tests that passed, so the counts come from each runner's own last lines.

mod cpp;
mod go;
mod java;
mod jobs;
mod pytest;
mod reports;
mod script;
mod session;

use utf_model::Case;

pub use reports::read_json_report;
pub use session::Counts;
use session::Session;

use crate::{Framework, Problem};

type Parser = fn(&[&str], &mut Session);

const PARSERS: [(Framework, Parser); 9] = [
    (Framework::Pytest, pytest::read),
    (Framework::Jest, script::jest),
    (Framework::Vitest, script::vitest),
    (Framework::Playwright, script::playwright),
    (Framework::Maven, java::maven),
    (Framework::Gradle, java::gradle),
    (Framework::Go, go::read),
    (Framework::Ctest, cpp::ctest),
    (Framework::Ctest, cpp::googletest),
];

/// What one runner printed in one job.
#[derive(Debug)]
pub struct Logged {
    pub framework: Framework,
    pub counts: Counts,
    /// Those that the log names. A failure's message is all that was printed about it, up to a limit.
    pub cases: Vec<Case>,
    /// What went wrong outside any test: a build, an import, a crash.
    pub problems: Vec<Problem>,
    /// The runner began and its last lines are missing.
    pub is_cut_short: bool,
}

/// Gives nothing if no runner is recognised.
pub fn read(text: &str) -> Vec<Logged> {
    let text = jobs::without_escapes(text);
    let mut found = Vec::new();
    for lines in jobs::split(&text) {
        for (framework, parse) in PARSERS {
            let mut session = Session::new(framework);
            parse(&lines, &mut session);
            found.extend(session.finish());
        }
    }
    found
}

/// The groups of a pattern in a line, or nothing if it does not match. One that took no part is empty.
macro_rules! groups {
    ($line:expr, $pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        $crate::log::groups_of(&PATTERN, $line)
    }};
}
use groups;

fn groups_of<'l, const N: usize>(pattern: &regex::Regex, line: &'l str) -> Option<[&'l str; N]> {
    let found = pattern.is_match(line).then(|| pattern.captures(line))??;
    Some(std::array::from_fn(|group| found.get(group + 1).map_or("", |part| part.as_str())))
}

#[cfg(test)]
mod tests;
