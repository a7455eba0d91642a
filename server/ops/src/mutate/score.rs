//! Mutants counted in one way, whichever tool made them.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;
use utf_model::{Mutant, MutantStatus};

use crate::style::{FAINT, printable};

#[derive(Serialize, JsonSchema)]
pub struct Score {
    /// The share of `total` that was killed or timed out. Null if there is none, or the run is incomplete.
    pub mutation_score: Option<f64>,
    pub killed: usize,
    pub survived: usize,
    pub timed_out: usize,
    pub not_covered: usize,
    /// Of those four.
    pub total: usize,
    /// Did not compile, broke the tool, or were ignored.
    pub unscored: usize,
    /// `coverage.mutation_score_target`, as a share. It is advice, and no gate.
    pub target: f64,
    /// Those that survived or were not covered.
    pub survivors: Vec<Mutant>,
}

impl Score {
    pub fn of(mut mutants: Vec<Mutant>, target_percent: f64) -> Self {
        use MutantStatus::{Killed, NotCovered, Survived, TimedOut, Unscored};
        let [killed, survived, timed_out, not_covered, unscored] = [Killed, Survived, TimedOut, NotCovered, Unscored]
            .map(|status| mutants.iter().filter(|mutant| mutant.status == status).count());
        let (total, target) = (mutants.len() - unscored, target_percent / 100.0);
        let mutation_score = (total > 0).then(|| (killed + timed_out) as f64 / total as f64);
        mutants.retain(|mutant| mutant.status.is_missed());
        mutants.sort();
        Self { mutation_score, killed, survived, timed_out, not_covered, total, unscored, target, survivors: mutants }
    }

    pub fn sentence(&self) -> String {
        let Self { killed, survived, timed_out, not_covered, .. } = self;
        let score = self.mutation_score.map_or("No mutation score".to_owned(), |score| {
            let target = (score < self.target).then(|| format!(", under the target of {}", percent(self.target)));
            format!("Mutation score {}{}", percent(score), target.unwrap_or_default())
        });
        let unscored = Some(self.unscored).filter(|count| *count > 0).map(|count| format!(", {count} not scored"));
        let unscored = unscored.unwrap_or_default();
        format!(
            "{score}: {killed} killed, {survived} survived, {timed_out} timed out, {not_covered} not covered{unscored}."
        )
    }

    pub fn render_survivors(&self, out: &mut dyn Write) -> io::Result<()> {
        self.survivors.iter().try_for_each(|mutant| {
            writeln!(out, "{FAINT}{}:{}{FAINT:#} {}", printable(&mutant.file), mutant.line, printable(&fate(mutant)))
        })
    }
}

pub fn fate(mutant: &Mutant) -> String {
    format!("{}: {}", if mutant.status == MutantStatus::Survived { "survived" } else { "not covered" }, mutant.change)
}

/// Rounded down, so that a score never looks as if it had reached what it missed.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}
