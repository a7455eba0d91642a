//! `utf probe dom`: a page in a real browser.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_probe::dom::{Checklist, Visit};
use utf_probe::{Check, Sent, Session, Verdict};

use super::api::Recorded;
use super::evidence::{Exchange, Recorder};
use super::user_settings::UserSettings;
use crate::destination::Destination;
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ProbeDom {
    pub url: String,
    /// A .png to write.
    pub screenshot: Option<PathBuf>,
    #[serde(default)]
    pub force: bool,
    #[serde(default)]
    pub requirements: Vec<String>,
    pub timeout_seconds: Option<f64>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct DomOutcome {
    pub passed: bool,
    pub outcome: Verdict,
    /// The length of each list.
    pub counts: BTreeMap<&'static str, usize>,
    #[serde(flatten)]
    pub checklist: Checklist,
    pub screenshot_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Recorded>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
}

impl Operation for ProbeDom {
    type Output = DomOutcome;

    const EFFECT: Effect = Effect::Network;

    fn run(self, context: &Context<'_>) -> Result<DomOutcome> {
        let picture = self.screenshot.as_ref().map(|given| {
            ensure!(
                given.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png")),
                "a screenshot's name ends in .png"
            );
            Destination::claim(given, self.force, context)
        });
        let (picture, settings) = (picture.transpose()?, UserSettings::read()?);
        let cited = self.requirements.iter().map(|id| (id.trim().to_owned(), usize::MAX)).collect();
        let recorder = Recorder::new(context, cited, None)?;
        let visit = Visit {
            url: &self.url,
            browser: settings.browser.as_deref(),
            timeout_seconds: self.timeout_seconds,
            wants_screenshot: picture.is_some(),
        };
        let is_cancelled = &|| context.progress.is_cancelled();
        let mut checklist = visit.run(Session { policy: &settings.policy, keeps_bodies: false, is_cancelled })?;
        picture.zip(checklist.screenshot.as_ref()).map(|(file, bytes)| file.write(bytes)).transpose()?;
        let outcome = checklist.verdict();
        let record = |recorder: Recorder| -> Result<Recorded> {
            let exchange = exchange(&checklist);
            let name = format!("page {}", super::api::without_port(&exchange.request.url));
            Ok(Recorded { requirements: recorder.record(&name, &[(outcome, exchange)])?, name })
        };
        let recorded = recorder.map(record).transpose()?;
        let counts = checklist.lists().map(|(name, list)| (name, list.len())).into();
        let pages = Page::by_list(checklist.lists().map(|(name, list)| (name, self.paging.cut(list))));
        let screenshot_path =
            self.screenshot.filter(|_| checklist.screenshot.is_some()).map(|path| path.display().to_string());
        Ok(DomOutcome {
            passed: outcome == Verdict::Passed,
            outcome,
            counts,
            checklist,
            screenshot_path,
            recorded,
            pages,
        })
    }
}

fn exchange(checklist: &Checklist) -> Exchange {
    let loaded = match (&checklist.fault, checklist.status.unwrap_or_default()) {
        (Some(fault), _) => Check::new(false, "page", "it loads", &fault.message),
        (None, status) => Check::new(status < 400, "page", "it loads", format!("status {status}")),
    };
    let problems = checklist.problems().into_iter().filter(|(_, list)| checklist.fault.is_none() || !list.is_empty());
    let problems =
        problems.map(|(name, list)| Check::new(list.is_empty(), name.replace('_', " "), "0", list.len().to_string()));
    let request = Sent { method: "GET".to_owned(), url: checklist.url.clone(), headers: BTreeMap::new(), body: None };
    Exchange { request, checks: [loaded].into_iter().chain(problems).collect(), response_body: None }
}

impl Outcome for DomOutcome {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        super::render::dom(self, out)
    }

    fn exit(&self) -> Exit {
        super::exit(self.outcome, self.checklist.fault.as_ref())
    }
}
