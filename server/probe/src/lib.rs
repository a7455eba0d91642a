//! Checks a live API or page. Every verdict is computed, and comes with its evidence.
//!
//! An agent chooses the URL, so every connection goes to an address that [`Policy`] has admitted, and everything that
//! leaves this crate has passed through [`secrets`].

mod address;
mod api;
mod assertion;
mod client;
pub mod dom;
mod evidence;
pub mod export;
mod payload;
mod request;
pub mod scenario;
mod schema;
mod secrets;
mod stress;

pub use address::{HostRule, Policy};
pub use api::Spec;
pub use client::tls;
pub use evidence::{Check, Fault, FaultKind, Layer, Received, Report, Sent, Verdict};

/// What a probe may do, and who may stop it.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    pub policy: &'a Policy,
    /// Give whole bodies, and not only their start.
    pub keeps_bodies: bool,
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}
