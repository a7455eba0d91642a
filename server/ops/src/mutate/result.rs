//! The result of `mutate`, and its gates.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Serialize;
use utf_model::Mutant;

use super::score::{Score, fate, percent};
use crate::ledger::rounded;
use crate::settings::Settings;
use crate::style::{BAD, UNSURE, printable};
use crate::{Exit, Outcome, Page, Paging};

const IN_SHORT: usize = 10;

pub(super) struct Gates {
    minimum_score: f64,
    block_below: f64,
    target_percent: f64,
}

impl Gates {
    pub fn of(minimum_score: Option<f64>, block_below: Option<f64>, settings: &Settings) -> Result<Self> {
        let minimum_score = minimum_score.unwrap_or(settings.mutation.minimum_score);
        // Who lowers the minimum does not mean to be blocked above it.
        let block_below = block_below.unwrap_or(settings.mutation.block_below.min(minimum_score));
        for score in [minimum_score, block_below] {
            ensure!((0.0..=1.0).contains(&score), "a score lies between 0 and 1, not at {score}");
        }
        Ok(Self { minimum_score, block_below, target_percent: settings.coverage.mutation_score_target })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct MutationReport {
    /// mutmut, stryker, pit or gremlins; several are joined by `+`.
    pub adapter: String,
    #[serde(flatten)]
    pub score: Score,
    pub minimum_score: f64,
    pub block_below: f64,
    pub passed_threshold: bool,
    pub blocked: bool,
    /// The first ten survivors, as text.
    pub surviving_mutants: Vec<String>,
    pub duration_seconds: f64,
    /// Why the run is incomplete.
    pub errors: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
}

impl MutationReport {
    pub(super) fn new(
        mut adapters: Vec<&str>,
        mutants: Vec<Mutant>,
        mut errors: Vec<String>,
        Gates { minimum_score, block_below, target_percent }: Gates,
        took: Duration,
        paging: Paging,
    ) -> Self {
        adapters.sort_unstable();
        adapters.dedup();
        let mut score = Score::of(mutants, target_percent);
        if score.total == 0 && errors.is_empty() {
            errors.push("the tool made no mutant that can be scored".to_owned());
        }
        score.mutation_score = score.mutation_score.filter(|_| errors.is_empty());
        let in_short = |mutant: &Mutant| format!("{}:{} {}", mutant.file, mutant.line, fate(mutant));
        Self {
            adapter: adapters.join("+"),
            minimum_score,
            block_below,
            passed_threshold: score.mutation_score.is_some_and(|score| score >= minimum_score),
            blocked: score.mutation_score.is_some_and(|score| score < block_below),
            surviving_mutants: score.survivors.iter().take(IN_SHORT).map(in_short).collect(),
            duration_seconds: rounded(took.as_secs_f64()),
            errors,
            page: paging.cut(&mut score.survivors),
            score,
        }
    }
}

impl Outcome for MutationReport {
    fn only_page(&self) -> Option<(&'static str, &Page)> {
        Some(("survivors", self.page.as_ref()?))
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.score.render_survivors(out)?;
        for error in &self.errors {
            let lines: Vec<String> = error.lines().map(printable).collect();
            writeln!(out, "{UNSURE}incomplete:{UNSURE:#} {}", lines.join("\n  "))?;
        }
        writeln!(out, "{} ({}, {:.1} s)", self.score.sentence(), self.adapter, self.duration_seconds)?;
        if self.blocked {
            writeln!(out, "{BAD}Blocked:{BAD:#} the score is under {}.", percent(self.block_below))?;
        } else if self.exit() == Exit::GateFailed {
            writeln!(out, "{BAD}Failed:{BAD:#} the score is under the minimum of {}.", percent(self.minimum_score))?;
        }
        Ok(())
    }

    fn exit(&self) -> Exit {
        match self.score.mutation_score {
            None => Exit::Incomplete,
            Some(_) if self.blocked || !self.passed_threshold => Exit::GateFailed,
            Some(_) => Exit::Done,
        }
    }
}
