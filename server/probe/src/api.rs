//! One API probe, through its four layers.

use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use crate::address::Reach;
use crate::assertion::Assertion;
use crate::client::{Client, Response};
use crate::payload::Payload;
use crate::request::Request;
use crate::schema::Schema;
use crate::secrets::Secrets;
use crate::stress::{Carrier, Stress};
use crate::{Check, Layer, Received, Report, Session, Verdict};

const USUAL_SECONDS: f64 = 10.0;
const MOST_SECONDS: f64 = 120.0;

// A request, and what must hold of its answer. These comments are what an agent reads.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct Spec {
    #[serde(alias = "url")]
    pub endpoint_url: String,
    pub method: Option<String>,
    #[schemars(schema_with = "any_object")]
    pub headers: Map<String, Value>,
    /// JSON or text.
    pub body: Option<Value>,
    pub expected_status: Option<u16>,
    pub expected_content_type: Option<String>,
    /// {"items.*.id": "int"}, or a JSON Schema.
    #[schemars(schema_with = "any_object")]
    pub expected_schema: Map<String, Value>,
    /// Such as `$.items[*].price > 0`, `header.etag exists`.
    pub assertions: Vec<String>,
    pub max_ms: Option<f64>,
    /// Layer 4: send broken variations. They may change data.
    pub stress: bool,
    #[schemars(schema_with = "any_object")]
    pub ranges: Map<String, Value>,
    /// Headers, cookies or parameters that are such, despite their names.
    pub credentials: Vec<String>,
    pub timeout_seconds: Option<f64>,
}

fn any_object(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": "object"})
}

pub(crate) fn time_limit(seconds: f64) -> Result<Duration> {
    ensure!(
        seconds > 0.0 && seconds <= MOST_SECONDS,
        "a time-out is above 0 and at most {MOST_SECONDS} s, not {seconds}"
    );
    Ok(Duration::from_secs_f64(seconds))
}

impl Spec {
    pub fn run(&self, session: Session<'_>) -> Result<Report> {
        let mut secrets = Secrets::default();
        let mut report = Probe::of(self)?.run(session, Reach::Usual, &mut secrets)?.report;
        report.make_public(&secrets, session.keeps_bodies);
        Ok(report)
    }

    pub fn method(&self) -> String {
        self.method.as_deref().unwrap_or("GET").trim().to_ascii_uppercase()
    }

    pub fn status(&self) -> u16 {
        self.expected_status.unwrap_or(200)
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.timeout_seconds.unwrap_or(USUAL_SECONDS)
    }

    /// Whoever expects a redirect wants to see it.
    pub(crate) fn follows_redirects(&self) -> bool {
        !(300..400).contains(&self.status())
    }

    pub(crate) fn is_bodiless(&self, status: u16) -> bool {
        matches!(status, 204 | 205 | 300..400) || ["HEAD", "OPTIONS"].contains(&self.method().as_str())
    }
}

/// A spec that has been found sound, so that nothing is sent for one with a slip in it.
pub(crate) struct Probe<'s> {
    spec: &'s Spec,
    pub request: Request,
    schema: Option<Schema>,
    assertions: Vec<Assertion>,
    stress: Option<Stress>,
    time_limit: Duration,
}

pub(crate) struct Probed {
    /// Its secrets are not all hidden yet.
    pub report: Report,
    pub payload: Option<Payload>,
    pub cookies: Vec<(Url, String)>,
}

impl<'s> Probe<'s> {
    pub fn of(spec: &'s Spec) -> Result<Self> {
        let assertions = spec.assertions.iter().map(|text| Assertion::parse(text)).collect::<Result<_>>()?;
        Self::asserting(spec, assertions)
    }

    pub fn asserting(spec: &'s Spec, assertions: Vec<Assertion>) -> Result<Self> {
        ensure!((100..600).contains(&spec.status()), "{} is no HTTP status", spec.status());
        ensure!(spec.stress || spec.ranges.is_empty(), "ranges are for layer 4; turn stress on");
        let request = Request::of(spec)?;
        Ok(Self {
            spec,
            schema: Schema::of(&spec.expected_schema).context("expected_schema")?,
            assertions,
            stress: spec.stress.then(|| Stress::of(&request, spec)).transpose()?,
            request,
            time_limit: time_limit(spec.seconds())?,
        })
    }

    pub fn run(&self, session: Session<'_>, reach: Reach, secrets: &mut Secrets) -> Result<Probed> {
        let client = Client { policy: session.policy, reach, time_limit: self.time_limit };
        // Only now, since a scenario's cookies come last.
        Carrier::require(&self.request, &self.spec.credentials)?;
        Carrier::known(&self.request, &self.spec.credentials).iter().for_each(|carrier| carrier.hide(secrets));
        let request = self.request.shown(secrets);
        let answer = match self.spec.follows_redirects() {
            true => client.follow(&self.request, secrets),
            false => client.send_once(&self.request),
        };
        let response = match answer {
            Ok(response) => response,
            Err(fault) => {
                let first = Layer::bare(1, Verdict::Incomplete, &fault.message);
                let layers = [first].into_iter().chain(self.without_body("there was no answer")).collect();
                let report = Report { request, response: None, fault: Some(fault), layers };
                return Ok(Probed { report, payload: None, cookies: Vec::new() });
            }
        };
        let payload = Payload::of(&response);
        let received = Received {
            status: response.status,
            redirects: response.redirects.iter().map(|next| next.shown(secrets).url).collect(),
            headers: secrets.headers(&response.headers),
            milliseconds: milliseconds(&response),
            bytes: response.body.len(),
            snapshot: payload.shown(secrets),
            body: None,
        };
        let rest = match &response.fault {
            Some(fault) => self.without_body(&fault.message),
            None => [
                payload.judge(response.status, self.spec, self.schema.as_ref()),
                match self.assertions.as_slice() {
                    [] => skipped(3),
                    all => Layer::of(3, all.iter().map(|assertion| assertion.check(&payload, secrets)).collect()),
                },
                match &self.stress {
                    Some(stress) => stress.run(&self.request, &response, client, session, secrets)?,
                    None => skipped(4),
                },
            ],
        };
        let layers = [self.status(&response)].into_iter().chain(rest).collect();
        // Layer 4 may have found another credential.
        let request = if self.stress.is_some() { self.request.shown(secrets) } else { request };
        let report = Report { request, response: Some(received), fault: response.fault, layers };
        Ok(Probed { report, payload: Some(payload), cookies: response.cookies })
    }

    fn status(&self, response: &Response) -> Layer {
        let (wanted, status, took) = (self.spec.status(), response.status, milliseconds(response));
        let actual = if status >= 500 { format!("{status}, a server error") } else { status.to_string() };
        let summary = format!("expected {wanted}, received {actual}, in {took} ms");
        let timing = self
            .spec
            .max_ms
            .map(|most| Check::new(took <= most, "time", format!("at most {most} ms"), format!("{took} ms")));
        let checks = [Check::new(status == wanted, "status", wanted.to_string(), actual)].into_iter().chain(timing);
        Layer { summary, ..Layer::of(1, checks.collect()) }
    }

    fn without_body(&self, reason: &str) -> [Layer; 3] {
        [(2, true), (3, !self.assertions.is_empty()), (4, self.stress.is_some())].map(|(layer, is_asked)| {
            if is_asked { Layer::bare(layer, Verdict::Incomplete, reason) } else { skipped(layer) }
        })
    }
}

fn skipped(layer: u8) -> Layer {
    Layer::bare(
        layer,
        Verdict::Skipped,
        if layer == 3 { "no assertions were given" } else { "stress was not asked for" },
    )
}

fn milliseconds(response: &Response) -> f64 {
    (response.elapsed.as_secs_f64() * 1e5).round() / 100.0
}
