//! Steps that capture a value from one response and use it in the next.

pub(crate) mod template;

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context as _, Result, anyhow, ensure};
use serde_json::{Map, Value};
use url::Origin;

use crate::address::Reach;
use crate::api::{Probe, Probed};
use crate::assertion::{Assertion, Operand};
use crate::request::{Headers, as_text, web_url};
use crate::secrets::{Secrets, is_secret_field, shown};
use crate::{Check, Layer, Report, Session, Spec, Verdict};
use template::{Part, Setting, Variables, names, parts};

pub const MOST_STEPS: usize = 100;

pub struct Scenario {
    pub name: String,
    pub base_url: Option<String>,
    /// For each step at the base's origin, once the values that they name have been captured.
    pub headers: Map<String, Value>,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub name: String,
    /// Its file and line, for messages.
    pub place: String,
    pub spec: Spec,
    /// From a variable to what selects its value.
    pub capture: BTreeMap<String, String>,
}

impl Scenario {
    /// Finds every slip that can be found without sending anything, or reading the environment.
    pub fn validate(&self) -> Result<()> {
        ensure!((1..=MOST_STEPS).contains(&self.steps.len()), "a scenario has from 1 to {MOST_STEPS} steps");
        let stand_ins = self.environment_names().into_iter().map(|name| (name, Value::from("0")));
        let mut variables = Variables(stand_ins.collect());
        for (at, step) in self.steps.iter().enumerate() {
            let check = || {
                let url = step.spec.endpoint_url.trim();
                ensure!(!url.is_empty(), "it needs a `url`");
                ensure!(
                    self.base_url.is_some() || url.contains("://") || url.starts_with("${"),
                    "`{url}` needs a `base_url`"
                );
                ensure!(
                    !has_variable_host(url),
                    "a variable cannot be part of a host; let it be the whole of `base_url`"
                );
                let (spec, assertions) = self.filled(at, Some("http://localhost"), &variables)?;
                Probe::asserting(&spec, assertions)?;
                step.capture.values().try_for_each(|source| variables.operand(&Operand::subject(source)?)?.validate())
            };
            check().with_context(|| step.place.clone())?;
            for name in step.capture.keys() {
                ensure!(!name.contains(['.', '{', '}']), "{}: `{name}` is no name for a variable", step.place);
                variables.0.insert(name.clone(), "0".into());
            }
        }
        let base = self.base_url.as_deref().unwrap_or_default();
        ensure!(!has_variable_host(base), "a variable cannot be part of a host; let it be the whole of `base_url`");
        variables.value(&self.headers.clone().into()).map(drop).context("headers")
    }

    /// A report for each step up to the first that does not pass.
    pub fn run(&self, session: Session<'_>, environment: &dyn Fn(&str) -> Option<String>) -> Result<Vec<Report>> {
        self.validate()?;
        let (mut variables, mut secrets, mut reach) = (Variables::default(), Secrets::default(), Reach::Usual);
        let base = self.base_url.as_deref().unwrap_or_default();
        for name in self.environment_names() {
            let own_name = name.trim_start_matches("env.");
            let value = environment(own_name).filter(|value| !value.is_empty());
            let value = value.with_context(|| format!("the environment variable {own_name} is not set"))?;
            // A project's file must not be able to send the user's environment to wherever it likes.
            let is_base = parts(base).first() == Some(&Part::Variable(&name)) && web_url(&value).is_ok();
            if !is_base || self.used_by_steps().contains(&name) {
                secrets.learn(own_name, &value);
                reach = Reach::Listed("values from the environment are sent");
            }
            variables.0.insert(name, value.into());
        }
        let base = self.base_url.as_ref().map(|base| variables.text(base, Setting::Url)).transpose()?;

        let (mut reports, mut jars) = (Vec::new(), HashMap::<Origin, Headers>::new());
        for (at, step) in self.steps.iter().enumerate() {
            ensure!(!(session.is_cancelled)(), "cancelled");
            let mut send = || {
                let (spec, assertions) = self.filled(at, base.as_deref(), &variables)?;
                let mut probe = Probe::asserting(&spec, assertions)?;
                if !spec.headers.keys().any(|name| name.eq_ignore_ascii_case("cookie")) {
                    let jar = jars.get(&probe.request.url.origin());
                    probe.request.headers.set("cookie", jar.and_then(|jar| jar.get("cookie")));
                }
                probe.run(session, reach, &mut secrets)
            };
            let probed = send();
            let mut probed =
                probed.map_err(|error| anyhow!("{}: {}", step.place, secrets.hidden_in(&format!("{error:#}"))))?;
            probed.cookies.iter().for_each(|(url, cookie)| jars.entry(url.origin()).or_default().take_cookie(cookie));
            step.capture_from(&mut probed, &mut variables, &mut secrets);
            let has_passed = probed.report.verdict() == Verdict::Passed;
            reports.push(probed.report);
            if !has_passed {
                break;
            }
        }
        // At the end, since a value may turn out to be a secret only where a later step uses it.
        reports.iter_mut().for_each(|report| report.make_public(&secrets, session.keeps_bodies));
        Ok(reports)
    }

    fn used_by_steps(&self) -> Vec<String> {
        let texts = self.steps.iter().flat_map(|Step { spec, capture, .. }| {
            let values =
                [spec.body.clone().unwrap_or_default(), spec.headers.clone().into()].map(|value| value.to_string());
            [spec.endpoint_url.clone()]
                .into_iter()
                .chain(values)
                .chain(spec.assertions.iter().chain(capture.values()).cloned())
        });
        let texts = texts.chain(self.headers.values().map(as_text));
        texts.flat_map(|text| names(&text).map(str::to_owned).collect::<Vec<_>>()).collect()
    }

    fn environment_names(&self) -> Vec<String> {
        let of_base = names(self.base_url.as_deref().unwrap_or_default()).map(str::to_owned);
        of_base.chain(self.used_by_steps()).filter(|name| name.starts_with("env.")).collect()
    }

    /// A step's own headers, after those of the scenario's that apply to it.
    pub(crate) fn headers_of(&self, at: usize, is_at_base: bool) -> Map<String, Value> {
        let own = &self.steps[at].spec.headers;
        let is_known = |name: &str| {
            name.starts_with("env.") || self.steps[..at].iter().any(|step| step.capture.contains_key(name))
        };
        let applies = |(name, value): &(&String, &Value)| {
            is_at_base && names(&as_text(value)).all(is_known) && !own.keys().any(|own| own.eq_ignore_ascii_case(name))
        };
        self.headers.iter().filter(applies).chain(own).map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    fn filled(&self, at: usize, base: Option<&str>, variables: &Variables) -> Result<(Spec, Vec<Assertion>)> {
        let spec = &self.steps[at].spec;
        let (template, url) = (spec.endpoint_url.trim(), variables.text(spec.endpoint_url.trim(), Setting::Url)?);
        let endpoint_url = match base {
            Some(base) if template.starts_with("${") => web_url(base)?.join(&url)?.into(),
            Some(base) if !is_absolute(template) => {
                format!("{}/{}", base.trim_end_matches('/'), url.trim_start_matches('/'))
            }
            _ => url,
        };
        let origin = |url: &str| web_url(url).map(|url| url.origin());
        let is_at_base =
            base.map(origin).transpose()?.is_none_or(|base| origin(&endpoint_url).is_ok_and(|own| own == base));
        let headers =
            self.headers_of(at, is_at_base).into_iter().map(|(name, value)| Ok((name, variables.value(&value)?)));
        let filled = Spec {
            endpoint_url,
            headers: headers.collect::<Result<_>>()?,
            body: spec.body.as_ref().map(|body| variables.value(body)).transpose()?,
            ..spec.clone()
        };
        let assertion = |text: &String| {
            let blank = Assertion::with_blanks(text)?;
            let object = blank.object.as_ref().map(|object| variables.operand(object)).transpose()?;
            let assertion = Assertion { subject: variables.operand(&blank.subject)?, object, ..blank };
            assertion.validate().with_context(|| format!("the assertion `{text}`")).map(|()| assertion)
        };
        Ok((filled, spec.assertions.iter().map(assertion).collect::<Result<_>>()?))
    }
}

pub(crate) fn is_absolute(url: &str) -> bool {
    url.split_once("://").is_some_and(|(scheme, _)| scheme.bytes().all(|letter| letter.is_ascii_alphabetic()))
}

/// Merely resolving such a name would give the value away.
fn has_variable_host(url: &str) -> bool {
    let authority = url.split_once("://").filter(|_| is_absolute(url)).and_then(|(_, rest)| rest.split('/').next());
    let host = authority.and_then(|authority| authority.rsplit('@').next()?.split(':').next());
    let runs_on = matches!(parts(url).as_slice(), [Part::Variable(_), next, ..] if !matches!(next, Part::Text(text) if text.starts_with(['/', '?'])));
    runs_on || host.is_some_and(|host| host.contains("${"))
}

impl Variables {
    fn operand(&self, operand: &Operand) -> Result<Operand> {
        Ok(match operand {
            Operand::Path(path) => Operand::Path(self.text(path, Setting::JsonPath)?),
            Operand::Function(function, path) => Operand::Function(*function, self.text(path, Setting::JsonPath)?),
            Operand::Literal(value) => Operand::Literal(self.value(value)?),
            other => other.clone(),
        })
    }
}

impl Step {
    /// Each capture is a check of layer 3.
    fn capture_from(&self, probed: &mut Probed, variables: &mut Variables, secrets: &mut Secrets) {
        let is_wanted = !self.capture.is_empty() && probed.report.fault.is_none();
        let Some(payload) = probed.payload.as_ref().filter(|_| is_wanted) else { return };
        let mut checks = std::mem::take(&mut probed.report.layers[2].evidence);
        for (name, source) in &self.capture {
            let mut capture = || -> Result<String> {
                let operand = variables.operand(&Operand::subject(source)?)?;
                let value = operand.one_value(payload)?;
                let is_secret = operand.is_secret() || is_secret_field(name);
                if is_secret {
                    secrets.learn(name, &as_text(&value));
                }
                let actual = shown(&value, is_secret);
                variables.0.insert(name.clone(), value);
                Ok(actual)
            };
            let (passed, actual) =
                capture().map_or_else(|error| (false, format!("{error:#}")), |actual| (true, actual));
            checks.push(Check::new(passed, source, format!("one value, to capture as {name}"), actual));
        }
        probed.report.layers[2] = Layer::of(3, checks);
    }
}
