//! `utf probe api`: one request, or a scenario of them.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Position, Url};
use utf_probe::{Report, Sent, Session, Spec, Verdict};

use super::evidence::{Exchange, Recorder};
use super::export::{self, ExportedTest};
use super::scenario_file::ScenarioFile;
use super::user_settings::UserSettings;
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProbeApi {
    #[serde(flatten)]
    pub spec: Spec,
    /// IDs to record it as evidence for.
    pub requirements: Vec<String>,
    pub name: Option<String>,
    pub store_bodies: bool,
    /// A YAML file of steps, in place of one request.
    pub scenario: Option<PathBuf>,
    /// Only write the scenario as this .py or .ts test.
    pub export_path: Option<PathBuf>,
    pub force: bool,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct ApiOutcome {
    /// Absent after an export, which sends nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Verdict>,
    /// Of the one request, or of a scenario's last step that was sent.
    #[serde(flatten)]
    pub report: Option<Report>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<StepOutcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Recorded>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exported: Option<ExportedTest>,
    /// By the layer's name, where its evidence was cut.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
}

#[derive(Serialize, JsonSchema)]
pub struct StepOutcome {
    pub name: String,
    /// It is skipped after one that did not pass.
    pub outcome: Verdict,
    #[serde(flatten)]
    pub report: Option<Report>,
}

#[derive(Serialize, JsonSchema)]
pub struct Recorded {
    pub name: String,
    pub requirements: Vec<String>,
}

impl Operation for ProbeApi {
    type Output = ApiOutcome;

    const EFFECT: Effect = Effect::Request;

    fn paths(&self) -> &[PathBuf] {
        self.scenario.as_slice()
    }

    fn run(self, context: &Context<'_>) -> Result<ApiOutcome> {
        let file = self.scenario_file(context)?;
        if let Some((file, path)) = file.as_ref().zip(self.export_path.as_ref()) {
            return Ok(ApiOutcome {
                exported: Some(export::write(file, path, self.force, context)?),
                ..ApiOutcome::default()
            });
        }
        let policy = UserSettings::read()?.policy;
        let session = Session {
            policy: &policy,
            keeps_bodies: self.store_bodies,
            is_cancelled: &|| context.progress.is_cancelled(),
        };
        let cited = || self.requirements.iter().map(|id| (id.trim().to_owned(), usize::MAX)).collect();
        let requirements = file.as_ref().map_or_else(cited, |file| file.requirements.clone());
        let recorder = Recorder::new(context, requirements, file.as_ref().map(|file| file.path.as_str()))?;
        let mut reports = match &file {
            Some(file) => file.scenario.run(session, &|name| std::env::var(name).ok())?,
            None => vec![self.spec.run(session)?],
        };
        let record = |recorder: Recorder| -> Result<Recorded> {
            let own_name = self.name.clone().or_else(|| Some(file.as_ref()?.path.clone()));
            let name = own_name.unwrap_or_else(|| usual_name(&reports[0].request, &self.spec));
            let steps: Vec<_> = reports.iter().map(|report| (report.verdict(), Exchange::of(report))).collect();
            Ok(Recorded { requirements: recorder.record(&name, &steps)?, name })
        };
        let recorded = recorder.map(record).transpose()?.filter(|recorded| !recorded.requirements.is_empty());

        let layers = reports.iter_mut().flat_map(|report| &mut report.layers);
        let pages = Page::by_list(layers.map(|layer| (layer.name, self.paging.cut(&mut layer.evidence))));
        let steps = file.iter().flat_map(|file| &file.scenario.steps).enumerate().map(|(at, step)| StepOutcome {
            name: step.name.clone(),
            outcome: reports.get(at).map_or(Verdict::Skipped, Report::verdict),
            report: reports.get(at).cloned(),
        });
        let (steps, outcome) = (steps.collect(), reports.iter().map(Report::verdict).min());
        let passed = outcome.map(|verdict| verdict == Verdict::Passed);
        Ok(ApiOutcome { passed, outcome, report: reports.pop(), steps, recorded, exported: None, pages })
    }
}

impl ProbeApi {
    fn scenario_file(&self, context: &Context<'_>) -> Result<Option<ScenarioFile>> {
        let url = self.spec.endpoint_url.trim();
        let Some(path) = &self.scenario else {
            ensure!(self.export_path.is_none(), "only a scenario can be exported; write the request as its one step");
            ensure!(!url.is_empty(), "give endpoint_url, or a scenario");
            return Ok(None);
        };
        let only_url = Spec { endpoint_url: self.spec.endpoint_url.clone(), ..Spec::default() };
        ensure!(
            self.spec == only_url && self.name.is_none(),
            "with a scenario, only the URL can be given, as its base; the rest belongs in its steps"
        );
        let mut file = ScenarioFile::read(context, path, Some(url).filter(|url| !url.is_empty()))?;
        file.cite(self.requirements.clone(), usize::MAX);
        Ok(Some(file))
    }
}

/// The same request replaces its earlier evidence, whatever port the service has today. A pass without layer 4
/// must not replace a failure of it.
fn usual_name(request: &Sent, spec: &Spec) -> String {
    let mark = |body: &String| format!(" #{:06x}", xxhash_rust::xxh3::xxh3_64(body.as_bytes()) >> 40);
    // A pass for one tenant or language must not replace a failure for another.
    let headers = request.headers.iter().filter(|(name, _)| name.as_str() != "content-type");
    let headers = headers.map(|(name, value)| format!("{name}: {value}"));
    let content = request.body.iter().cloned().chain(headers).reduce(|all, part| format!("{all}\n{part}"));
    let body = content.as_ref().map(mark).unwrap_or_default();
    let stressed = if spec.stress { " stressed" } else { "" };
    format!("{} {}{body} {}{stressed}", request.method, without_port(&request.url), spec.status())
}

pub(super) fn without_port(url: &str) -> String {
    let joined = |url: Url| format!("{}{}", url.host_str().unwrap_or_default(), &url[Position::BeforePath..]);
    Url::parse(url).map_or_else(|_| url.to_owned(), joined)
}

impl Outcome for ApiOutcome {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        super::render::api(self, out)
    }

    fn exit(&self) -> Exit {
        let fault = self.report.as_ref().and_then(|report| report.fault.as_ref());
        self.outcome.map_or(Exit::Done, |verdict| super::exit(verdict, fault))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_that_differ_in_a_header_have_different_names() {
        let name = |tenant: &str| {
            let headers = BTreeMap::from([("x-tenant".to_owned(), tenant.to_owned())]);
            let request = Sent { method: "GET".to_owned(), url: "http://localhost/".to_owned(), headers, body: None };
            usual_name(&request, &Spec::default())
        };
        assert_eq!(name("a"), name("a"));
        assert_ne!(name("a"), name("b"));
    }
}
