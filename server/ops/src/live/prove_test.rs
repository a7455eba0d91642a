//! The Prove lens: one test, through `prove_tests`.

use anyhow::{Context as _, Result};
use utf_model::{ProofVerdict, Severity};

use super::Notice;
use super::errands::{Errand, Subject};
use crate::prove::Prove;
use crate::style::printable;
use crate::{Context, Operation};

pub(super) const PROVE: Errand = Errand { doing: "Proving", title: "Prove this test", work: prove };

fn prove(Subject { key, .. }: &Subject, context: &Context<'_>) -> Result<Notice> {
    let paths = vec![context.root.join(&key.file)];
    let report = Prove { paths, only: Some(key.clone()), no_cache: true, ..Prove::default() }.run(context)?;
    let evidence = &report.tests.first().context("its framework does not run it")?.evidence;
    let severity = if evidence.verdict == ProofVerdict::Proven { Severity::Note } else { Severity::Warning };
    let message = format!("{} is {}: {}", key.name, evidence.verdict.name(), evidence.reason);
    Ok(Notice { severity, message: printable(&message) })
}
