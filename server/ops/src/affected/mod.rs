//! `run_affected`: only the tests that may notice what has changed. When unsure, it runs more.

mod changes;
mod graph;
mod names;
mod roles;
mod select;

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::counted;

use crate::project::{normalised, relative};
use crate::run::{RunTests, Runners, Summary};
use crate::style::{FAINT, printable};
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};
use changes::Changes;
pub(crate) use names::{Names, strings_in};
pub(crate) use roles::is_litter;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RunAffected {
    /// A git revision: also count the commits since it.
    pub base: Option<String>,
    /// Only say what would run.
    pub list: bool,
    pub coverage: bool,
    /// In milliseconds.
    pub timeout: Option<f64>,
    #[serde(flatten)]
    pub paging: Paging,
    /// What else the command line says of the run.
    #[serde(skip)]
    pub within: RunTests,
}

#[derive(Serialize, JsonSchema)]
pub struct Affected {
    /// Absent if nothing was run.
    #[serde(flatten)]
    pub summary: Option<Summary>,
    /// How many files were selected.
    pub selected: usize,
    /// How many test files the project has.
    pub test_files: usize,
    pub affected_files: Vec<String>,
    /// Why each was selected.
    pub reasons: BTreeMap<String, String>,
    pub changed_files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<&'static str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
}

impl Operation for RunAffected {
    type Output = Affected;

    const EFFECT: Effect = Effect::Execute;

    fn paths(&self) -> &[std::path::PathBuf] {
        self.within.paths()
    }

    fn run(self, context: &Context<'_>) -> Result<Affected> {
        let Self { base, list, coverage, timeout, paging, within } = self;
        let (project, run) = (context.open_project()?, RunTests { coverage, timeout, paging, ..within });
        let base = base.as_deref().map(str::trim).filter(|base| !base.is_empty());
        let changes = Changes::since(&project, base)?;
        // A changed file may lie above the root.
        let shown = |file: &str| relative(&normalised(&context.root.join(file)), &context.working_dir);
        let chosen = select::select(&project, &changes, &shown);
        let mut selection = run.selection(context)?;
        let mut reasons: Vec<_> = chosen.reasons.into_iter().filter(|(file, _)| selection.covers(file)).collect();
        let selected = reasons.len();
        // Where all tests are doctests or have unusual names, only the runners can find them.
        let is_blind = chosen.test_files == 0
            && changes.changed.iter().any(|file| !roles::is_prose(file))
            && !Runners::of(&project).all.is_empty();
        let is_empty = selected == 0 && selection.missing.is_empty() && !is_blind;
        // When it is all of them, the runners' own search may find tests that utf does not.
        if selected < chosen.test_files || is_empty {
            selection.paths = reasons.iter().map(|(file, _)| file.clone()).collect();
            selection.are_paths_derived = true;
        }
        let hint = is_empty.then_some(match base {
            _ if !changes.changed.is_empty() => "No test is affected by these changes.",
            None => "Nothing has changed since the last commit. Give a base, such as main, to count commits too.",
            Some(_) => "Nothing has changed since that base.",
        });
        let summary = match () {
            () if list => None,
            // A job that follows may expect the file.
            () if is_empty && run.junit_xml_path.is_none() => {
                Some(Summary { message: hint.map(str::to_owned), is_validly_empty: true, ..Summary::default() })
            }
            () => Some(run.perform(selection, &project, context)?),
        };
        let mut changed_files: Vec<String> = changes.changed.iter().map(|file| shown(file)).collect();
        let pages = Page::by_list([
            ("affected_files", paging.cut(&mut reasons)),
            ("changed_files", paging.cut(&mut changed_files)),
        ]);
        let reasons: BTreeMap<_, _> = reasons.into_iter().map(|(file, why)| (shown(&file), why)).collect();
        let affected_files = reasons.keys().cloned().collect();
        Ok(Affected {
            summary,
            selected,
            test_files: chosen.test_files,
            affected_files,
            reasons,
            changed_files,
            hint,
            pages,
        })
    }
}

impl Outcome for Affected {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(hint) = self.hint {
            return writeln!(out, "{hint}");
        }
        for (file, reason) in &self.reasons {
            writeln!(out, "{}  {FAINT}{}{FAINT:#}", printable(file), printable(reason))?;
        }
        writeln!(out, "Selected {} of {}.", self.selected, counted(self.test_files, "test file"))?;
        self.summary.iter().try_for_each(|summary| summary.render(out))
    }

    fn exit(&self) -> Exit {
        self.summary.as_ref().map_or(Exit::Done, Summary::exit)
    }
}
