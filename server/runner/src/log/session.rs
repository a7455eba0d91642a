//! Gathers what a parser finds, over one run of its runner or several in a row.

use std::collections::HashMap;

use utf_model::{Case, TestOutcome};

use super::{Logged, groups};
use crate::{Framework, Problem, ProblemKind, shortened};

const MOST_MESSAGE_BYTES: usize = 8_000;
const MOST_PROBLEMS: usize = 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub passed: usize,
    /// With those that errored.
    pub failed: usize,
    pub skipped: usize,
}

impl Counts {
    /// From words such as `1 failed, 3 passed`.
    pub(super) fn in_words(text: &str) -> Self {
        let mut counts = Self::default();
        for part in text.split([',', '|']) {
            let Some([number, word]) = groups!(part, r"^ *(\d{1,9}) ([a-z]+)") else { continue };
            let outcome = match word {
                "passed" | "xpassed" | "flaky" | "expected" => TestOutcome::Passed,
                "failed" | "error" | "errors" | "interrupted" => TestOutcome::Failed,
                "skipped" | "xfailed" | "todo" | "did" => TestOutcome::Skipped,
                _ => continue,
            };
            counts.add(outcome, number.parse().unwrap_or_default());
        }
        counts
    }

    pub(super) fn of_total(total: &str, failed: &[&str], skipped: &str) -> Self {
        let number = |written: &str| written.parse::<u32>().unwrap_or_default() as usize;
        let (failed, skipped) = (failed.iter().copied().map(number).sum(), number(skipped));
        Self { passed: number(total).saturating_sub(failed + skipped), failed, skipped }
    }

    pub fn add(&mut self, outcome: TestOutcome, count: usize) {
        *match outcome {
            TestOutcome::Passed => &mut self.passed,
            TestOutcome::Skipped => &mut self.skipped,
            TestOutcome::Failed | TestOutcome::Errored => &mut self.failed,
        } += count;
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
    }
}

pub struct Session {
    logged: Logged,
    is_recognised: bool,
    is_open: bool,
    /// The cases since the last summary. A log may name one several times.
    pub cases: Vec<Case>,
    positions: HashMap<(String, String), usize>,
    /// The case that the lines being read are about.
    subject: Option<usize>,
}

impl Session {
    pub fn new(framework: Framework) -> Self {
        let logged = Logged {
            framework,
            counts: Counts::default(),
            cases: Vec::new(),
            problems: Vec::new(),
            is_cut_short: false,
        };
        Self {
            logged,
            is_recognised: false,
            is_open: false,
            cases: Vec::new(),
            positions: HashMap::new(),
            subject: None,
        }
    }

    /// The runner has begun.
    pub fn open(&mut self) {
        if self.is_open {
            self.cut_short();
        }
        self.carry_on();
    }

    /// The runner is at work, whether or not its first line was seen.
    pub fn carry_on(&mut self) {
        (self.is_recognised, self.is_open) = (true, true);
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// A later outcome replaces an earlier one, as after a retry.
    pub fn case(&mut self, classname: &str, name: &str, outcome: TestOutcome) -> &mut Case {
        let position = *self.positions.entry((classname.to_owned(), name.to_owned())).or_insert(self.cases.len());
        if position == self.cases.len() {
            self.cases.push(Case::new(classname.to_owned(), name.to_owned(), outcome));
        }
        self.carry_on();
        self.subject = Some(position);
        self.cases[position].outcome = outcome;
        &mut self.cases[position]
    }

    /// Makes what follows be about a case that is known already.
    pub fn return_to(&mut self, name: &str) {
        self.subject = self.positions.get(&(String::new(), name.to_owned())).copied();
    }

    pub fn detail(&mut self, line: &str) {
        if let Some(position) = self.subject {
            append(self.cases[position].message.get_or_insert_default(), line);
        }
    }

    pub fn end_detail(&mut self) {
        self.subject = None;
    }

    pub fn problem(&mut self, kind: ProblemKind, cause: &str) {
        self.is_recognised = true;
        let cause = if cause.trim().is_empty() { "the log gives no cause" } else { cause };
        let (problems, message) = (&mut self.logged.problems, shortened(cause.trim(), 500));
        if problems.len() < MOST_PROBLEMS && problems.iter().all(|known| known.message != message) {
            problems.push(Problem { kind, message });
        }
    }

    /// The runner has ended. Without a summary of its own, the cases that it named are counted.
    pub fn close(&mut self, summary: Option<Counts>) {
        let mut named = Counts::default();
        for mut case in self.cases.drain(..) {
            named.add(case.outcome, 1);
            let message = case.message.take().filter(|_| case.outcome.is_failure());
            case.message =
                message.map(|text| textwrap::dedent(&text).trim().to_owned()).filter(|text| !text.is_empty());
            self.logged.cases.push(case);
        }
        self.logged.counts += summary.unwrap_or(named);
        self.positions.clear();
        (self.is_recognised, self.is_open, self.subject) = (true, false, None);
    }

    pub fn cut_short(&mut self) {
        self.logged.is_cut_short = true;
        self.close(None);
    }

    pub fn finish(mut self) -> Option<Logged> {
        if self.is_open {
            self.cut_short();
        }
        self.is_recognised.then_some(self.logged)
    }
}

pub fn append(message: &mut String, line: &str) {
    if message.len() < MOST_MESSAGE_BYTES {
        message.push_str(&line[..line.floor_char_boundary(MOST_MESSAGE_BYTES)]);
        message.push('\n');
    }
}
