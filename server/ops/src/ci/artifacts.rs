//! `list_artifacts` and `parse_artifact`, for GitHub Actions.

use std::io::{self, Write};

use anyhow::{Context as _, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::{counted, listed};
use utf_runner::{Execution, Problem, ProblemKind};

use super::github::{Artifact, GitHub};
use super::{archive, part_of_log, record, results};
use crate::ledger::Ledger;
use crate::measured::{Measured, Placer};
use crate::project::folder_of;
use crate::run::{Part, Summary};
use crate::style::printable;
use crate::{Context, Effect, Operation, Outcome, Page, Paging};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListArtifacts {
    /// OWNER/NAME
    pub repo: String,
    /// GitHub's.
    #[serde(deserialize_with = "text_or_number")]
    pub run_id: String,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ParseArtifact {
    #[serde(flatten)]
    pub run: ListArtifacts,
    pub artifact_name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Artifacts {
    pub run_id: String,
    pub repo: String,
    pub artifacts: Vec<Artifact>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
}

fn text_or_number<'de, D: serde::Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let value = serde_json::Value::deserialize(input)?;
    Ok(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

impl ListArtifacts {
    fn fetch<'a>(&'a self, context: &'a Context<'a>) -> Result<(GitHub<'a>, Vec<Artifact>)> {
        let run = self.run_id.trim().parse().ok();
        let run = run.with_context(|| format!("`{}` is not the number of a workflow run", printable(&self.run_id)))?;
        let github = GitHub::new(self.repo.trim(), context)?;
        let artifacts = github.artifacts(run)?;
        Ok((github, artifacts))
    }
}

impl Operation for ListArtifacts {
    type Output = Artifacts;

    const EFFECT: Effect = Effect::Network;

    fn run(self, context: &Context<'_>) -> Result<Artifacts> {
        let (_, mut artifacts) = self.fetch(context)?;
        let page = self.paging.cut(&mut artifacts);
        Ok(Artifacts { run_id: self.run_id, repo: self.repo, artifacts, page })
    }
}

impl Operation for ParseArtifact {
    type Output = Summary;

    const EFFECT: Effect = Effect::Network;

    fn run(self, context: &Context<'_>) -> Result<Summary> {
        let (github, artifacts) = self.run.fetch(context)?;
        let name = printable(&self.artifact_name);
        // A workflow that is run again leaves an artifact for each attempt.
        let namesakes = artifacts.iter().filter(|artifact| artifact.name == self.artifact_name);
        let artifact = namesakes.max_by_key(|artifact| (&artifact.created_at, artifact.id)).with_context(|| {
            let names = listed(artifacts.iter().take(30).map(|artifact| printable(&artifact.name)), "and");
            format!("that run has no artifact `{name}`; it has {}", if names.is_empty() { "none" } else { &names })
        })?;
        let contents = archive::read(github.download(artifact)?, context)?;
        let archive::Contents { xml, json, logs, coverage, unread, unread_coverage } = contents;
        let cases = if xml.is_empty() { json } else { xml };
        let has_results = !cases.is_empty() || !logs.is_empty();
        let causes: String = unread.iter().chain(&unread_coverage).map(|cause| format!("; {cause}")).collect();
        ensure!(has_results || !coverage.is_empty(), "`{name}` holds no test results and no coverage{causes}");

        let mut ledger = Ledger::of_project(context)?;
        let project = &ledger.project;
        let (placer, mut measured) = (Placer::new(project), Measured { notes: unread_coverage, ..Measured::default() });
        coverage.into_iter().for_each(|(name, report)| _ = placer.add(&mut measured, report, folder_of(&name)));
        let logs = logs.into_iter().filter(|_| cases.is_empty());
        let mut parts: Vec<Part> = logs.map(|log| part_of_log(log, project)).collect();
        let problems = unread.into_iter().map(|message| Problem { kind: ProblemKind::RunnerError, message }).collect();
        let execution = Execution { cases: results(cases, project), problems, ..Execution::default() };
        parts.push(Part { execution, ..Part::default() });
        let mut run = record(parts, &mut ledger, context)?;
        if !measured.files.is_empty() || !measured.notes.is_empty() {
            measured.attach(&mut run)?;
        }
        Ok(run.summary.shown(self.run.paging))
    }
}

impl Outcome for Artifacts {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for Artifact { name, size_in_bytes, expired, .. } in &self.artifacts {
            writeln!(out, "{size_in_bytes:>12} B  {}{}", printable(name), if *expired { " (expired)" } else { "" })?;
        }
        let total = self.page.as_ref().map_or(self.artifacts.len(), |page| page.total);
        writeln!(out, "{} in that run.", counted(total, "artifact"))
    }
}
