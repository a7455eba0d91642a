//! `utf probe`: proof that a live API or page does what is said of it.

mod api;
mod dom;
mod evidence;
mod export;
mod forget;
mod render;
mod scenario_file;
mod user_settings;

pub use api::{ApiOutcome, ProbeApi};
pub use dom::{DomOutcome, ProbeDom};
pub use evidence::Evidence;
pub use forget::Forget;
pub use utf_probe::Spec;
use utf_probe::{Fault, FaultKind, Verdict};

use crate::Exit;

fn exit(verdict: Verdict, fault: Option<&Fault>) -> Exit {
    match verdict {
        Verdict::Passed => Exit::Done,
        Verdict::Failed => Exit::GateFailed,
        _ if fault.is_some_and(|fault| fault.kind == FaultKind::NotAllowed) => Exit::CouldNotRun,
        _ => Exit::Incomplete,
    }
}
