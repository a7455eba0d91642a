//! What an API probe gives back.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::counted;
use utf_runner::shortened;

use crate::secrets::Secrets;

const MOST_VALUE_BYTES: usize = 300;
const SNAPSHOT_BYTES: usize = 2000;

/// The order is that of precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Failed,
    Incomplete,
    Passed,
    Skipped,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Report {
    pub request: Sent,
    pub response: Option<Received>,
    /// Why there is no whole answer.
    pub fault: Option<Fault>,
    pub layers: Vec<Layer>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Sent {
    pub method: String,
    pub url: String,
    pub headers: BTreeMap<String, String>,
    pub body: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Received {
    pub status: u16,
    /// Each URL that a redirect led to.
    pub redirects: Vec<String>,
    pub headers: BTreeMap<String, String>,
    pub milliseconds: f64,
    pub bytes: usize,
    /// The start of the body.
    pub snapshot: String,
    /// All of it, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Layer {
    pub layer: u8,
    pub name: &'static str,
    pub status: Verdict,
    /// Null if it was skipped.
    pub passed: Option<bool>,
    pub summary: String,
    /// Failures first.
    pub evidence: Vec<Check>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub passed: bool,
    pub subject: String,
    pub expected: String,
    pub actual: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    NotAllowed,
    HostNotFound,
    ConnectionRefused,
    BadCertificate,
    TimedOut,
    BodyTooLarge,
    BadRedirect,
    ConnectionFailed,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["failed", "incomplete", "passed", "skipped"][self as usize]
    }
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn of_connection(error: &std::io::Error, place: &str) -> Self {
        match error.kind() {
            std::io::ErrorKind::ConnectionRefused => Self::new(
                FaultKind::ConnectionRefused,
                format!("{place} refused the connection; is the service running?"),
            ),
            _ => Self::new(FaultKind::ConnectionFailed, format!("the connection to {place} failed: {error}")),
        }
    }
}

impl Check {
    pub fn new(
        passed: bool,
        subject: impl Into<String>,
        expected: impl Into<String>,
        actual: impl Into<String>,
    ) -> Self {
        Self { passed, subject: subject.into(), expected: expected.into(), actual: actual.into() }
    }
}

impl Layer {
    pub(crate) fn of(layer: u8, mut evidence: Vec<Check>) -> Self {
        evidence.sort_by_key(|check| check.passed);
        let (total, failed) = (counted(evidence.len(), "check"), evidence.partition_point(|check| !check.passed));
        let unproven = match failed {
            0 => Self::bare(layer, Verdict::Passed, format!("{total} passed")),
            _ => Self::bare(layer, Verdict::Failed, format!("{failed} of {total} failed")),
        };
        Self { evidence, ..unproven }
    }

    pub(crate) fn bare(layer: u8, status: Verdict, summary: impl Into<String>) -> Self {
        Self {
            layer,
            name: ["status", "schema", "rules", "safe failure"][usize::from(layer) - 1],
            status,
            passed: (status != Verdict::Skipped).then_some(status == Verdict::Passed),
            summary: summary.into(),
            evidence: Vec::new(),
        }
    }

    /// Some of its checks could not be made, so it does not pass.
    pub(crate) fn cut_short(self, reason: &str) -> Self {
        let summary =
            if self.evidence.is_empty() { reason.to_owned() } else { format!("{}, but {reason}", self.summary) };
        Self { status: self.status.min(Verdict::Incomplete), passed: Some(false), summary, ..self }
    }
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        let layers = self.layers.iter().map(|layer| layer.status);
        layers.chain(self.fault.as_ref().map(|_| Verdict::Incomplete)).min().unwrap_or(Verdict::Incomplete)
    }

    /// Hides secrets, and only then shortens, so that no part of one is left.
    pub(crate) fn make_public(&mut self, secrets: &Secrets, keeps_bodies: bool) {
        let hide = |text: &mut String, bytes: usize| *text = shortened(&secrets.hidden_in(text), bytes);
        let Self { request, response, fault, layers } = self;
        hide(&mut request.url, SNAPSHOT_BYTES);
        request.headers.values_mut().for_each(|value| hide(value, MOST_VALUE_BYTES));
        request.body.iter_mut().for_each(|body| hide(body, if keeps_bodies { usize::MAX } else { SNAPSHOT_BYTES }));
        if let Some(response) = response {
            response.redirects.iter_mut().for_each(|url| hide(url, SNAPSHOT_BYTES));
            response.headers.values_mut().for_each(|value| hide(value, MOST_VALUE_BYTES));
            response.body = keeps_bodies.then(|| secrets.hidden_in(&response.snapshot));
            hide(&mut response.snapshot, SNAPSHOT_BYTES);
        }
        fault.iter_mut().for_each(|fault| hide(&mut fault.message, SNAPSHOT_BYTES));
        for layer in layers {
            hide(&mut layer.summary, SNAPSHOT_BYTES);
            for Check { subject, expected, actual, .. } in &mut layer.evidence {
                [subject, expected, actual].into_iter().for_each(|text| hide(text, MOST_VALUE_BYTES));
            }
        }
    }
}
