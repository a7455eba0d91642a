//! The latest measured coverage, against the project's targets.

use serde::Serialize;

use crate::Context;
use crate::measured::{Evidence, FileFigures, Share};
use crate::project::Project;

#[derive(Serialize)]
pub struct Coverage {
    /// Which run measured it, as a sentence.
    pub origin: String,
    pub lines: Aim,
    pub branches: Aim,
    /// Why some of it is missing.
    pub notes: Vec<String>,
    /// Those with the most uncovered lines first.
    pub files: Vec<FileFigures>,
}

#[derive(Serialize)]
pub struct Aim {
    #[serde(flatten)]
    pub share: Share,
    pub target: f64,
    /// Null if it was not measured, or a file has changed since.
    pub meets_target: Option<bool>,
}

impl Coverage {
    /// Nothing if no kept run measured any. A measurement that cannot be read costs the report only this part.
    pub fn latest(project: &Project, context: &Context<'_>) -> Option<Self> {
        let found = Evidence::find(&[], None, project, context);
        let evidence = found.inspect_err(|error| context.progress.warn(&format!("no coverage: {error:#}"))).ok()??;
        let (totals, files) = evidence.figures(|_| true, project, context);
        let is_fresh = files.iter().all(|file| !file.stale);
        let aim = |share: Share, target: f64| Aim {
            share,
            target,
            meets_target: share.pct.filter(|_| is_fresh).map(|pct| pct >= target),
        };
        let targets = &project.settings.values.coverage;
        Some(Self {
            lines: aim(totals.lines, targets.line_target),
            branches: aim(totals.branches, targets.branch_target),
            notes: evidence.notes().to_vec(),
            origin: evidence.origin,
            files,
        })
    }
}
