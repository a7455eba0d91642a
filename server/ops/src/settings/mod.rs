//! A project's settings, from `.utf/utf-config.yaml` and `.utf/rules/*.yaml`.

mod load;

use anyhow::{Context, Result, ensure};
use globset::{Glob, GlobSet};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::contract::{RequirementPattern, Thresholds};
use utf_engine::{Options, Selection};

pub(crate) use load::RULES_FOLDER;
pub use load::{CONFIG_FILE, Loaded, Warning};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    pub contract: ContractSettings,
    pub traceability: TraceabilitySettings,
    pub check: CheckSettings,
    pub registry: RegistrySettings,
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

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RegistrySettings {
    /// Only `sqlite`.
    pub backend: Option<String>,
}

/// The settings in the forms that are used.
pub struct Compiled {
    pub options: Options,
    pub selection: Selection,
    pub excluded: Gitignore,
}

impl Settings {
    /// Fails on any value that cannot be used.
    pub fn compile(&self) -> Result<Compiled> {
        let ContractSettings { min_score, hard_block_below } = self.contract;
        for score in [min_score, hard_block_below] {
            ensure!((0.0..=1.0).contains(&score), "a score lies between 0 and 1, not at {score}");
        }
        let is_local = self.registry.backend.as_deref().is_none_or(|backend| backend.eq_ignore_ascii_case("sqlite"));
        ensure!(is_local, "the only registry is `sqlite`; remove this key");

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
        })
    }
}
