//! `utf probe`: proof that a live API or page does what is said of it.

mod api;
mod dom;
mod evidence;
mod export;
mod forget;
mod render;
mod scenario_file;
mod user_settings;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
pub use api::{ApiOutcome, ProbeApi};
pub use dom::{DomOutcome, ProbeDom};
pub use evidence::Evidence;
pub use forget::Forget;
pub use utf_probe::Spec;
use utf_probe::{Fault, FaultKind, Verdict};

use crate::{Context, Exit, Refusal};

fn exit(verdict: Verdict, fault: Option<&Fault>) -> Exit {
    match verdict {
        Verdict::Passed => Exit::Done,
        Verdict::Failed => Exit::GateFailed,
        _ if fault.is_some_and(|fault| fault.kind == FaultKind::NotAllowed) => Exit::CouldNotRun,
        _ => Exit::Incomplete,
    }
}

/// A path at which a new file may be written.
fn free_path(context: &Context<'_>, given: &Path, force: bool) -> Result<PathBuf> {
    let path = context.working_dir.join(given);
    context.confine(&path)?;
    ensure!(force || path.symlink_metadata().is_err(), Refusal(given.to_owned()));
    Ok(path)
}
