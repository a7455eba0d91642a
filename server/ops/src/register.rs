//! `utf register`: records today's tests.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::counted;

use crate::ledger::{Entry, Ledger};
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

/// How many tests' contents are in memory at once.
const BATCH: usize = 512;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Register {
    /// Files, folders or globs. Default: the whole project.
    pub test_files: Vec<PathBuf>,
    /// A label such as unit or e2e. Default: from the path.
    pub test_type: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Registered {
    pub registered: usize,
    /// How many score under the minimum.
    pub low_score: usize,
    pub blocked: usize,
    /// How many stored tests are no longer in the source. They keep their history.
    pub retired: usize,
    pub next_step: String,
    pub registry: String,
    pub summary: Vec<FileSummary>,
    /// Absolute paths.
    pub files_parsed: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
    #[serde(skip)]
    exit: Exit,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum FileSummary {
    Read { file: String, path: String, tests: usize, low_score: usize, low_score_ids: Vec<String> },
    Unread { file: String, path: String, error: String },
}

impl Operation for Register {
    type Output = Registered;

    const EFFECT: Effect = Effect::Write;

    fn run(self, context: &Context<'_>) -> Result<Registered> {
        let (mut paths, missing) = context.each_existing(&self.test_files)?;
        if self.test_files.is_empty() {
            paths.push(context.root.clone());
        }
        let expects_tests = paths.iter().any(|path| path.is_dir());
        let mut ledger = Ledger::of(context, paths)?;
        let now = Timestamp::now();
        let retired = ledger.open_registry()?.write(|store| {
            ledger.join(store)?;
            let retired = ledger.record_tests(store, self.test_type.as_deref(), now)?;
            for batch in ledger.entries.iter().collect::<Vec<_>>().chunks(BATCH) {
                context.stop_if_cancelled()?;
                for (row, content) in
                    ledger.with_contents(batch, |entry, content| (entry.row(), content.to_json(entry)))?
                {
                    row.map(|row| store.put_content(row, &content)).transpose()?;
                }
            }
            ledger.record_requirements(store)?;
            if ledger.is_whole_project() {
                ledger.figures().record(store, now)?;
            }
            Ok(retired)
        })?;

        let minimum = ledger.project.settings.values.contract.min_score;
        let is_low = |entry: &&Entry| entry.test().score().fraction() < minimum;
        let base_name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
        let mut by_file: Vec<&[Entry]> = ledger.entries.chunk_by(|a, b| a.key.file == b.key.file).collect();
        let page = self.paging.cut(&mut by_file);
        let unread = ledger
            .unread
            .iter()
            .map(|(file, reason)| (context.shown(file), reason.clone()))
            .chain(missing.iter().cloned());
        let mut summary: Vec<FileSummary> =
            unread.map(|(path, error)| FileSummary::Unread { file: base_name(&path), path, error }).collect();
        summary.extend(by_file.iter().map(|entries| {
            let (path, mut low_score_ids) = (
                context.shown(&entries[0].key.file),
                entries.iter().filter(is_low).map(Entry::label).collect::<Vec<_>>(),
            );
            let low_score = low_score_ids.len();
            low_score_ids.truncate(self.paging.limit.unwrap_or(usize::MAX));
            FileSummary::Read { file: base_name(&path), path, tests: entries.len(), low_score, low_score_ids }
        }));
        let blocked = ledger.entries.iter().filter(|entry| entry.is_blocked()).count();
        Ok(Registered {
            registered: ledger.entries.len(),
            low_score: ledger.entries.iter().filter(is_low).count(),
            blocked,
            retired,
            next_step: match blocked {
                0 => "Run the tests (`utf run`), or import the JUnit XML of a run.".to_owned(),
                _ => "Check the tests to see why some are blocked: a blocked test verifies no requirement.".to_owned(),
            },
            registry: ledger.registry_path().display().to_string(),
            summary,
            files_parsed: by_file
                .iter()
                .map(|entries| context.root.join(&entries[0].key.file).display().to_string())
                .collect(),
            page,
            exit: match () {
                () if !missing.is_empty() => Exit::CouldNotRun,
                () if !ledger.unread.is_empty() || (ledger.entries.is_empty() && expects_tests) => Exit::Incomplete,
                () => Exit::Done,
            },
        })
    }

    fn paths(&self) -> &[PathBuf] {
        &self.test_files
    }
}

impl Outcome for Registered {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { registered, low_score, blocked, retired, .. } = *self;
        writeln!(
            out,
            "Registered {}: {blocked} blocked, {low_score} under the minimum score. Retired {retired}.",
            counted(registered, "test")
        )?;
        if registered > 0 { writeln!(out, "{}", self.next_step) } else { Ok(()) }
    }

    fn exit(&self) -> Exit {
        self.exit
    }
}
