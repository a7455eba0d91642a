//! A matrix of tests that are given as objects. They are plans, with no code and no result.

use anyhow::{Context as _, Result};
use serde_json::{Map, Value};
use utf_engine::contract::Section;
use utf_engine::{Library, Requirements};

use super::{Matrix, Rows, TracedTest};
use crate::Context;
use crate::ledger::Status;
use crate::validate::as_text;

pub(crate) struct PlannedTest {
    pub test_id: String,
    pub requirement_ids: Vec<String>,
    /// What it admits to leaving out.
    pub gap: Option<String>,
}

impl Matrix {
    /// Each of `wanted` is an ID, perhaps with its text. With none, the project's requirements are wanted.
    pub(super) fn of_given(tests: &[Map<String, Value>], wanted: &[String], context: &Context<'_>) -> Result<Self> {
        let project = context.open_project()?;
        let (pattern, defined) = (&project.settings.compiled.options.requirement_pattern, project.requirements());
        let ids: Vec<&str> =
            wanted.iter().map(|text| pattern.find(text).first().copied().unwrap_or(text.trim())).collect();
        let mut planned = Vec::new();
        for (position, members) in tests.iter().enumerate() {
            let section = |wanted| {
                members.iter().find(|(key, _)| Section::labelled(key) == Some(wanted)).map(|(_, value)| as_text(value))
            };
            let test_id =
                section(Section::TestId).with_context(|| format!("item {position} of tests has no test_id"))?;
            let mapping = section(Section::Requirement).unwrap_or_default();
            // A wanted ID need not have one of the usual prefixes.
            let words = mapping.split([' ', ',', ';', ':']).filter(|word| wanted.iter().any(|id| id == word));
            let mut requirement_ids: Vec<String> =
                pattern.find(&mapping).into_iter().chain(words).map(str::to_owned).collect();
            requirement_ids.sort();
            requirement_ids.dedup();
            let gap = section(Section::Gaps).filter(|gaps| !gaps.trim().is_empty());
            planned.push(PlannedTest { test_id, requirement_ids, gap });
        }
        Ok(Self::of_planned(planned, &ids, &defined, context))
    }

    /// With no ID wanted, all that are defined are.
    pub(crate) fn of_planned(
        tests: Vec<PlannedTest>,
        wanted: &[&str],
        defined: &Requirements,
        context: &Context<'_>,
    ) -> Self {
        let mut rows = Rows::new(defined, context);
        if wanted.is_empty() {
            rows.add_defined();
        }
        wanted.iter().for_each(|id| _ = rows.of(id));
        let mut traced = Vec::new();
        for (position, PlannedTest { test_id, requirement_ids, gap }) in tests.into_iter().enumerate() {
            let test = TracedTest {
                suite: Vec::new(),
                name: test_id.clone(),
                test_id,
                status: Status::NotRun,
                outcome: None,
                proof: None,
                requirement_ids,
                file: String::new(),
                line: 0,
                position,
                lacks_only_contract: false,
            };
            for id in &test.requirement_ids {
                rows.of(id).add(test.clone(), gap.clone());
            }
            traced.push(test);
        }
        let (untraced, traced) = traced.into_iter().partition(|test| test.requirement_ids.is_empty());
        let matrix = Self::summed_up(rows.finish(), traced, untraced, Vec::new());
        // A plan can only be complete, never verified.
        Self { blocks_release: matrix.summary.not_covered > 0 || matrix.matrix.is_empty(), ..matrix }
    }
}
