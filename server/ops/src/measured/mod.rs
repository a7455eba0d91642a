//! Measured coverage: from a run or from files, on the project's own source.

mod evidence;
mod figures;
mod files;
mod gaps;
mod placing;

use std::io::{self, Write};

use anyhow::{Context as _, Result, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_runner::coverage::Gauge;

pub(crate) use evidence::Evidence;
pub use figures::{FileFigures, Share, Totals};
pub(crate) use files::{MOST_REPORT_BYTES, may_be_report};
pub(crate) use gaps::Ran;
pub(crate) use placing::{Measured, Placer, is_dependency, is_test_code};

use crate::change_times::ChangeTimes;
use crate::project::Project;
use crate::run::{Plan, StoredRun};
use crate::style::{UNSURE, printable};
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

/// The name under which a run keeps it.
const PART: &str = "coverage";

/// Has each job of a plan write its coverage to a new folder, where no earlier run's can lie.
pub(crate) struct Gauges {
    gauges: Vec<Gauge>,
    notes: Vec<String>,
    started_at: Timestamp,
    is_of_some_tests: bool,
}

/// What a run's summary says of its coverage.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Brief {
    pub line_pct: Option<f64>,
    pub branch_pct: Option<f64>,
    /// Why some or all of it is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Gauges {
    /// Fails if no job can be measured.
    pub fn fit(plan: &mut Plan) -> Result<Self> {
        let (mut gauges, mut notes) = (Vec::new(), Vec::new());
        for job in &mut plan.jobs {
            match Gauge::fit(&job.runner, &mut job.options, &mut job.environment) {
                Ok(gauge) => gauges.push(gauge),
                Err(error) => notes.push(format!("{error:#}")),
            }
        }
        ensure!(!gauges.is_empty() || notes.is_empty(), "cannot measure coverage: {}", notes.join("; "));
        let is_of_some_tests = plan.selection.paths != [""] || plan.selection.name_pattern.is_some();
        Ok(Self { gauges, notes, started_at: Timestamp::now(), is_of_some_tests })
    }

    pub fn read(self, run: &mut StoredRun, project: &Project) -> Result<()> {
        let (placer, mut measured) = (
            Placer::of_own_run(project),
            Measured { notes: self.notes, is_of_some_tests: self.is_of_some_tests, ..Measured::default() },
        );
        for gauge in self.gauges {
            match gauge.read() {
                Ok(reports) => {
                    for (folder, report) in reports {
                        placer.add(&mut measured, report, &project.name_of(&folder));
                    }
                }
                Err(error) => measured.notes.push(format!("{error:#}")),
            }
        }
        measured.files.retain(|file, _| placing::is_own(project, file));
        let times = ChangeTimes::on_disk(&project.root);
        measured.vouch(project, |file| times.of(file) <= self.started_at);
        if measured.files.is_empty() && measured.notes.is_empty() {
            measured.notes.push("the run measured none of the project's source".to_owned());
        } else if run.summary.partial {
            measured.notes.push("some tests did not run, so the figures may be too low".to_owned());
        }
        measured.attach(run)
    }
}

impl Measured {
    pub(crate) fn attach(&self, run: &mut StoredRun) -> Result<()> {
        let Totals { lines, branches, .. } = Totals::of(&self.files.values().collect::<Vec<_>>());
        let note = self.notes.first().map(|note| utf_runner::shortened(note, 200));
        run.summary.coverage = Some(Brief { line_pct: lines.pct, branch_pct: branches.pct, note });
        run.attach(PART, self)?;
        run.attach(crate::run::SUMMARY, &run.summary)
    }

    fn of_run(run: &StoredRun) -> Result<Self> {
        let id = &run.summary.run_id;
        let measured: Option<Self> = run.attached(PART)?;
        let measured =
            measured.with_context(|| format!("run {id} did not measure coverage; run the tests with it on"))?;
        ensure!(!measured.files.is_empty(), "run {id} has no coverage: {}", measured.notes.join("; "));
        Ok(measured)
    }

    /// The totals of some of the files, and those files with the most uncovered lines first.
    fn figures(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        project: &Project,
        context: &Context<'_>,
    ) -> (Totals, Vec<FileFigures>) {
        let wanted = || self.files.iter().filter(|(file, _)| is_wanted(file));
        let figures = |(file, coverage): (&String, _)| {
            let shown = if placing::is_own(project, file) { context.shown(file) } else { file.clone() };
            FileFigures::of(shown, coverage, self.current_text(project, file).is_none())
        };
        let mut files: Vec<FileFigures> = wanted().map(figures).collect();
        files.sort_by_key(|file| std::cmp::Reverse((file.lines.missed(), file.branches.missed())));
        (Totals::of(&wanted().map(|(_, coverage)| coverage).collect::<Vec<_>>()), files)
    }
}

impl Brief {
    pub(crate) fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(lines) = self.line_pct {
            let branches = self.branch_pct.map(|pct| format!(" and {pct}% of branches")).unwrap_or_default();
            writeln!(out, "Covered {lines}% of lines{branches}. For the gaps: utf coverage")?;
        }
        self.note.iter().try_for_each(|note| writeln!(out, "{UNSURE}Coverage:{UNSURE:#} {}", printable(note)))
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GetCoverage {
    pub run_id: Option<String>,
    /// Only the paths that hold one of these.
    pub files: Vec<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct RunCoverage {
    pub run_id: String,
    /// Of the files that were asked for.
    #[serde(flatten)]
    pub totals: Totals,
    /// Those with the most uncovered lines first.
    pub files: Vec<FileFigures>,
    /// Why some of it is missing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
}

impl Operation for GetCoverage {
    type Output = RunCoverage;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<RunCoverage> {
        let run = StoredRun::find(self.run_id.as_deref(), context)?;
        let measured = Measured::of_run(&run)?;
        let elsewhere = Context { root: run.root.clone(), working_dir: run.root.clone(), ..context.at_root() };
        let context = if run.root == context.root { context } else { &elsewhere };
        let parts: Vec<String> = self.files.iter().map(|part| part.replace('\\', "/")).collect();
        let is_wanted =
            |file: &str| parts.is_empty() || parts.iter().any(|part| file.contains(part.trim_start_matches("./")));
        let (totals, mut files) = measured.figures(is_wanted, &context.open_project()?, context);
        ensure!(!files.is_empty(), "that run measured no file whose path holds {}", parts.join(" or "));
        let page = self.paging.cut(&mut files);
        Ok(RunCoverage { run_id: run.summary.run_id, totals, files, notes: measured.notes, page })
    }
}

impl Outcome for RunCoverage {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        FileFigures::render_all(&self.files, out)?;
        self.notes.iter().try_for_each(|note| writeln!(out, "{UNSURE}incomplete:{UNSURE:#} {}", printable(note)))?;
        writeln!(out, "Lines: {}. Branches: {}.", self.totals.lines, self.totals.branches)
    }

    fn exit(&self) -> Exit {
        if self.notes.is_empty() { Exit::Done } else { Exit::Incomplete }
    }
}
