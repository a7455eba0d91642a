//! From a `<testcase>` and the results inside it to one outcome.

use jiff::Timestamp;
use quick_xml::events::BytesStart;
use utf_model::{Case, TestOutcome};

use super::element::{Attributes, in_small_letters};
use super::error::Cause;

const MAX_MESSAGE_CHARS: usize = 2000;

/// What is said of a case. The greatest decides its outcome and gives its message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Said {
    /// An attempt failed before one that passed.
    Flaky,
    Skipped,
    /// A further attempt failed too.
    RerunFailed,
    RerunErrored,
    Failed,
    Errored,
}

impl Said {
    fn by_element(name: &[u8]) -> Option<Self> {
        Some(match &*in_small_letters(name) {
            b"flakyfailure" | b"flakyerror" | b"rerun" => Self::Flaky,
            b"skipped" => Self::Skipped,
            b"rerunfailure" => Self::RerunFailed,
            b"rerunerror" => Self::RerunErrored,
            b"failure" => Self::Failed,
            b"error" => Self::Errored,
            _ => return None,
        })
    }

    /// GoogleTest and CTest may say it in `status` or `result` alone.
    fn by_status(status: &str) -> Option<Self> {
        Some(match status.to_ascii_lowercase().as_str() {
            "notrun" | "disabled" | "skipped" | "suppressed" => Self::Skipped,
            "fail" | "failed" | "failure" => Self::Failed,
            "error" | "errored" => Self::Errored,
            _ => return None,
        })
    }

    fn outcome(self) -> TestOutcome {
        match self {
            Self::Flaky => TestOutcome::Passed,
            Self::Skipped => TestOutcome::Skipped,
            Self::RerunFailed | Self::Failed => TestOutcome::Failed,
            Self::RerunErrored | Self::Errored => TestOutcome::Errored,
        }
    }
}

/// A `<failure>`, a `<skipped>` or one of their kind.
pub struct Remark {
    said: Said,
    summary: String,
    details: String,
}

impl Remark {
    pub fn of(tag: &BytesStart<'_>) -> Result<Option<Self>, Cause> {
        let Some(said) = Said::by_element(tag.local_name().as_ref()) else { return Ok(None) };
        Ok(Some(Self { said, summary: Attributes::of(tag)?.message, details: String::new() }))
    }

    pub fn is_failure(&self) -> bool {
        self.said.outcome().is_failure()
    }

    pub fn add(&mut self, text: &str) {
        if self.details.len() < MAX_MESSAGE_CHARS * char::MAX_LEN_UTF8 {
            self.details.push_str(cut(if self.details.is_empty() { text.trim_start() } else { text }));
        }
    }

    /// Go's summary is only "Failed" and Jest has none, so the details count too.
    fn message(&self) -> Option<String> {
        let (summary, details) = (cut(self.summary.trim()), self.details.trim());
        let whole = if details.starts_with(summary) { details.to_owned() } else { format!("{summary}\n{details}") };
        Some(cut(&whole).trim_end().to_owned()).filter(|message| !message.is_empty())
    }
}

fn cut(text: &str) -> &str {
    text.char_indices().nth(MAX_MESSAGE_CHARS).map_or(text, |(end, _)| &text[..end])
}

pub struct OpenCase {
    attributes: Attributes,
    suites: Vec<String>,
    platform: Option<String>,
    ended_by: Option<Timestamp>,
    gravest: Option<Remark>,
}

impl OpenCase {
    pub fn new(
        attributes: Attributes,
        suites: Vec<String>,
        platform: Option<String>,
        ended_by: Option<Timestamp>,
    ) -> Self {
        Self { attributes, suites, platform, ended_by, gravest: None }
    }

    pub fn note(&mut self, remark: Remark) {
        if self.gravest.as_ref().is_none_or(|gravest| remark.said > gravest.said) {
            self.gravest = Some(remark);
        }
    }

    /// Takes back a failure that came without details. CTest gives those as the test's output.
    pub fn take_unexplained(&mut self) -> Option<Remark> {
        self.gravest.take_if(|remark| remark.is_failure() && remark.details.is_empty())
    }

    pub fn finish(self) -> Case {
        let Attributes { name, classname, file, line, seconds, status, result, is_idle, .. } = self.attributes;
        let by_element = self.gravest.as_ref().map(|remark| remark.said);
        let said = by_element.max(Said::by_status(&status)).max(Said::by_status(&result));
        Case {
            suites: self.suites,
            classname,
            name,
            file,
            line,
            outcome: said.map_or(TestOutcome::Passed, Said::outcome),
            flaky: said == Some(Said::Flaky),
            seconds,
            message: self.gravest.and_then(|remark| remark.message()),
            platform: self.platform,
            ended_by: self.ended_by,
            failed_at: None,
            idle_depth: (is_idle && said <= Some(Said::Flaky)).then_some(0),
        }
    }
}
