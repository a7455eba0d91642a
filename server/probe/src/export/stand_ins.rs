//! Environment variables that take the place of the secrets which a scenario spells out, since a test gets committed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use anyhow::Result;
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;
use url::Url;
use utf_engine::words::words;

use crate::assertion::Assertion;
use crate::request::{Headers, Request, as_text, body_text};
use crate::scenario::Scenario;
use crate::scenario::template::Setting;
use crate::secrets::names::is_word_for_secret;
use crate::secrets::{HIDDEN, SHORTEST_DISTINCT, Secrets};
use crate::stress::Carrier;

pub struct StandIns {
    pub secrets: Secrets,
    /// Each variable, with the text that it must hold.
    variables: RefCell<BTreeMap<String, String>>,
    /// Those that have not been told of yet, each with the name that its text stood under.
    untold: RefCell<Vec<(String, String)>>,
}

pub enum Piece<'t> {
    Text(&'t str),
    /// As a scenario would name it: `env.NAME`.
    Variable(String),
}

impl StandIns {
    pub fn of(scenario: &Scenario) -> Result<Self> {
        let mut secrets = Secrets::default();
        secrets.link(scenario.base_url.as_deref().unwrap_or_default());
        for (at, step) in scenario.steps.iter().enumerate() {
            let spec = &step.spec;
            let headers = scenario.headers_of(at, true).into_iter().filter(|(_, value)| !value.is_null());
            let headers =
                headers.map(|(name, value)| (name.trim().to_ascii_lowercase(), as_text(&value).trim().into()));
            let mut url = Url::parse("http://localhost/")?;
            url.set_query(spec.endpoint_url.split_once('?').map(|(_, query)| query));
            let headers = Headers(headers.collect());
            let body = spec.body.as_ref().map(|body| body_text(body, &headers));
            let request = Request { method: Default::default(), url, headers, body };
            let known = scenario.steps.iter().flat_map(|step| Carrier::known(&request, &step.spec.credentials));
            known.for_each(|carrier| carrier.hide(&mut secrets));
            request.shown(&mut secrets);
            secrets.link(&spec.endpoint_url);
            for text in &spec.assertions {
                let assertion = Assertion::with_blanks(text)?;
                assertion.stated_secret().into_iter().for_each(|secret| secrets.learn(&assertion.written.0, secret));
            }
        }
        secrets.forget(|value| percent_decode_str(&value.replace("$${", "")).decode_utf8_lossy().contains("${"));
        Ok(Self { secrets, variables: RefCell::default(), untold: RefCell::default() })
    }

    /// Where a secret stands under a secret's name, or is too distinct to be anything else, and its name.
    /// `is_secret` says that the whole of `text` stands under such a name.
    fn places(&self, text: &str, is_secret: bool) -> Vec<(Range<usize>, &str)> {
        let is_meant = |place: &Range<usize>, value: &str| {
            let spelt = &text[place.clone()];
            let is_recased = spelt != value && spelt.eq_ignore_ascii_case(value);
            let is_distinct = value.len() >= SHORTEST_DISTINCT && !is_recased && !is_word_for_secret(value);
            is_secret || is_distinct || self.is_named_between(&text[..place.start], &text[place.end..])
        };
        let places = self.secrets.places_in(text).into_iter().filter(|(place, (value, _))| is_meant(place, value));
        places.map(|(place, (_, name))| (place, name.as_str())).collect()
    }

    /// Whether any value there would be hidden by its name, in a URL, a body or a filter.
    fn is_named_between(&self, before: &str, after: &str) -> bool {
        // Digits are valid in a string and outside one.
        const MARK: &str = "7305918264073";
        let (text, mut secrets) = (format!("{before}{MARK}{after}").replace("==", "="), self.secrets.of_same_names());
        let is_password = before.ends_with(':') && after.starts_with('@');
        is_password || !secrets.link(&text).contains(MARK) || !secrets.body(&text, &Headers::default()).contains(MARK)
    }

    /// The texts and numbers in `value` that stand under a secret's name, be it JSON or a form.
    pub fn secret_parts<'v>(&self, value: &'v Value, is_secret: bool) -> Vec<&'v Value> {
        match value {
            Value::Array(items) => items.iter().flat_map(|item| self.secret_parts(item, is_secret)).collect(),
            Value::Object(fields) => fields
                .iter()
                .flat_map(|(name, part)| self.secret_parts(part, is_secret || self.secrets.hides_parameter(name)))
                .collect(),
            _ => is_secret.then_some(value).into_iter().collect(),
        }
    }

    /// For a name or a comment.
    pub fn hidden_in(&self, text: &str) -> String {
        let mut shown = text.to_owned();
        self.places(text, false).into_iter().rev().for_each(|(place, _)| shown.replace_range(place, HIDDEN));
        shown
    }

    pub fn pieces<'t>(&self, text: &'t str, setting: Setting, is_secret: bool) -> Vec<Piece<'t>> {
        let (mut pieces, mut copied) = (Vec::new(), 0);
        for (place, name) in self.places(text, is_secret) {
            let Some((place, value)) = replaced(text, place, setting).filter(|(place, _)| place.start >= copied) else {
                continue;
            };
            pieces.extend([Piece::Text(&text[copied..place.start]), Piece::Variable(self.variable(name, value))]);
            copied = place.end;
        }
        pieces.push(Piece::Text(&text[copied..]));
        pieces.retain(|piece| !matches!(piece, Piece::Text("")));
        pieces
    }

    fn variable(&self, name: &str, value: String) -> String {
        let mut variables = self.variables.borrow_mut();
        let known = variables.iter().find(|(_, own)| **own == value).map(|(variable, _)| variable.clone());
        let variable = known.unwrap_or_else(|| {
            let stem = ["probe"].into_iter().chain(words(name)).collect::<Vec<_>>().join("_").to_ascii_uppercase();
            let mut numbered = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
            let new = numbered.find(|variable| !variables.contains_key(variable)).unwrap_or_default();
            variables.insert(new.clone(), value);
            self.untold.borrow_mut().push((new.clone(), name.to_owned()));
            new
        });
        format!("env.{variable}")
    }

    /// On the variables that are new since the last call, whose secrets stand at `place`.
    pub fn notes(&self, place: &str) -> Vec<String> {
        let note = |(variable, name)| format!("{place}: `{name}` is not copied into the test; set {variable} to it");
        self.untold.take().into_iter().map(note).collect()
    }
}

/// What a variable takes the place of for a secret at `place`, and the text that it must hold.
fn replaced(text: &str, place: Range<usize>, setting: Setting) -> Option<(Range<usize>, String)> {
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"#).expect("a valid pattern"));
    let secret = &text[place.clone()];
    match setting {
        Setting::Text => Some((place, secret.to_owned())),
        Setting::Url => Some((place, percent_decode_str(&secret.replace('+', " ")).decode_utf8_lossy().into_owned())),
        // There a variable is a whole string.
        Setting::JsonPath => {
            let string = STRING.find_iter(text).find(|string| string.range().contains(&place.start))?;
            Some((string.range(), text[string.start() + 1..string.end() - 1].to_owned()))
        }
    }
}
