//! A project's settings, from `.utf/utf-config.yaml` and `.utf/rules/*.yaml`.

mod load;
mod spelling;

use anyhow::{Context, Result, ensure};
use globset::{Glob, GlobSet};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::contract::{RequirementPattern, Thresholds};
use utf_engine::{Options, Selection};

pub(crate) use load::RULES_FOLDER;
pub use load::{CONFIG_FILE, Loaded, Warning};

use crate::requirements::Sources;

/// Draft 7, which editors know best.
pub fn schema() -> schemars::Schema {
    let settings = schemars::generate::SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let unformat = schemars::transform::RecursiveTransform(|schema: &mut schemars::Schema| _ = schema.remove("format"));
    settings.with_transform(unformat).into_generator().into_root_schema_for::<Settings>()
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    pub contract: ContractSettings,
    pub traceability: TraceabilitySettings,
    pub check: CheckSettings,
    pub registry: RegistrySettings,
    pub reporting: ReportingSettings,
    pub scenario_counts: utf_scaffold::Counts,
    pub execution: ExecutionSettings,
    pub coverage: CoverageSettings,
    pub mutation: MutationSettings,
}

/// Percentages to aim for. They block nothing.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CoverageSettings {
    /// The percentage of lines that `coverage` compares with. It blocks nothing.
    pub line_target: f64,
    /// The same for branches.
    pub branch_target: f64,
    /// The same for the mutation score.
    pub mutation_score_target: f64,
}

impl Default for CoverageSettings {
    fn default() -> Self {
        Self { line_target: 85.0, branch_target: 75.0, mutation_score_target: 70.0 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExecutionSettings {
    /// The time limit of a whole run.
    pub timeout_seconds: f64,
    /// How many runs keep their details. 0 keeps all.
    pub keep_runs: u32,
    /// Let Maven, Gradle, Go and CMake fetch what a build lacks.
    pub allow_downloads: bool,
}

impl Default for ExecutionSettings {
    fn default() -> Self {
        Self { timeout_seconds: 600.0, keep_runs: 50, allow_downloads: false }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MutationSettings {
    /// A lower mutation score fails.
    pub minimum_score: f64,
    /// A lower one is also blocked.
    pub block_below: f64,
    /// The time limit of a whole `mutate`.
    pub timeout_seconds: f64,
}

impl Default for MutationSettings {
    fn default() -> Self {
        Self { minimum_score: 0.7, block_below: 0.5, timeout_seconds: 300.0 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ContractSettings {
    /// A block that scores less is a warning, and blocks its test.
    pub min_score: f64,
    /// A block that scores less is an error.
    pub hard_block_below: f64,
}

impl Default for ContractSettings {
    fn default() -> Self {
        let Thresholds { min_score, hard_block_below } = Thresholds::default();
        Self { min_score, hard_block_below }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TraceabilitySettings {
    /// A regular expression for a whole requirement ID, in place of the prefixes US-, AC-, REQ-, JIRA-, BUG- and NFR-.
    pub requirement_id_pattern: Option<String>,
    /// Globs for the files that define requirements, in place of the usual ones.
    pub sources: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CheckSettings {
    /// The rules or groups to apply. Empty means all.
    pub select: Vec<String>,
    /// The rules or groups to leave out.
    pub ignore: Vec<String>,
    /// Files and folders to pass over, written as in `.gitignore`.
    pub exclude: Vec<String>,
    /// Calls that count as assertions, such as `confirm_*` or `audit.holds`.
    pub assertions: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RegistrySettings {
    /// Only `sqlite`.
    pub backend: String,
    /// The registry's file, from the project root.
    pub sqlite_path: String,
}

impl Default for RegistrySettings {
    fn default() -> Self {
        Self { backend: "sqlite".to_owned(), sqlite_path: ".utf/utf.db".to_owned() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReportingSettings {
    /// Where reports go, from the project root.
    pub report_dir: String,
    /// The start of their names.
    pub report_filename_prefix: String,
    /// How many dated reports are kept. 0 keeps all.
    pub keep_last_n: usize,
    /// The formats to write when none is asked for.
    pub formats: Vec<ReportFormat>,
    /// Open the page in a browser after `utf report` on a terminal.
    pub open_html: bool,
}

impl Default for ReportingSettings {
    fn default() -> Self {
        Self {
            report_dir: ".utf/reports".to_owned(),
            report_filename_prefix: "contract".to_owned(),
            keep_last_n: 20,
            formats: vec![ReportFormat::Html, ReportFormat::Junit, ReportFormat::Json],
            open_html: false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReportFormat {
    Html,
    Junit,
    Json,
}

/// The settings in the forms that are used.
pub struct Compiled {
    pub options: Options,
    pub selection: Selection,
    pub excluded: Gitignore,
    pub requirement_sources: Sources,
}

impl Settings {
    /// Fails on any value that cannot be used.
    pub fn compile(&self) -> Result<Compiled> {
        let ContractSettings { min_score, hard_block_below } = self.contract;
        for score in [min_score, hard_block_below, self.mutation.minimum_score, self.mutation.block_below] {
            ensure!((0.0..=1.0).contains(&score), "a score lies between 0 and 1, not at {score}");
        }
        ensure!(self.registry.backend.eq_ignore_ascii_case("sqlite"), "the only registry is `sqlite`; remove this key");
        for target in [self.coverage.line_target, self.coverage.branch_target, self.coverage.mutation_score_target] {
            ensure!((0.0..=100.0).contains(&target), "a coverage target lies between 0 and 100, not at {target}");
        }
        ensure!(
            self.execution.timeout_seconds.min(self.mutation.timeout_seconds) > 0.0,
            "a time limit is more than 0 seconds"
        );
        let prefix = &self.reporting.report_filename_prefix;
        ensure!(
            !prefix.is_empty() && !prefix.contains(['/', '\\']),
            "a prefix is part of a file's name, and cannot hold a folder"
        );

        let pattern = self.traceability.requirement_id_pattern.as_deref().map(RequirementPattern::custom);
        let assertions = self.check.assertions.iter().map(|name| Glob::new(name)).collect::<Result<Vec<_>, _>>()?;
        let mut excluded = GitignoreBuilder::new("");
        for pattern in &self.check.exclude {
            excluded.add_line(None, pattern)?;
        }
        Ok(Compiled {
            options: Options {
                thresholds: Thresholds { min_score, hard_block_below },
                requirement_pattern: pattern.transpose().context("not a valid regular expression")?.unwrap_or_default(),
                assertions: GlobSet::new(assertions)?,
            },
            selection: Selection::new(&self.check.select, &self.check.ignore)?,
            excluded: excluded.build()?,
            requirement_sources: Sources::new(&self.traceability.sources)?,
        })
    }
}
