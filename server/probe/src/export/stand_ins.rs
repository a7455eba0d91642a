//! Environment variables that take the place of the secrets which a scenario spells out, since a test gets committed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use anyhow::Result;
use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;
use utf_engine::words::words;

use crate::assertion::Assertion;
use crate::request::{Headers, Request, as_text};
use crate::scenario::Scenario;
use crate::scenario::template::Setting;
use crate::secrets::Secrets;
use crate::stress::Carrier;

/// A shorter secret that runs on into letters is more likely part of a word.
const SHORTEST_IN_WORD: usize = 8;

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
            let request = Request {
                method: Default::default(),
                url,
                headers: Headers(headers.collect()),
                body: spec.body.as_ref().map(as_text),
            };
            let named = scenario.steps.iter().flat_map(|step| Carrier::named(&request, &step.spec.credentials));
            named.for_each(|carrier| carrier.hide(&mut secrets));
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

    pub fn pieces<'t>(&self, text: &'t str, setting: Setting) -> Vec<Piece<'t>> {
        let (mut pieces, mut copied) = (Vec::new(), 0);
        for (place, name) in self.secrets.places_in(text) {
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
    let runs_on =
        text[..place.start].ends_with(char::is_alphanumeric) || text[place.end..].starts_with(char::is_alphanumeric);
    let secret = &text[place.clone()];
    match setting {
        _ if runs_on && place.len() < SHORTEST_IN_WORD => None,
        Setting::Text => Some((place, secret.to_owned())),
        Setting::Url => Some((place, percent_decode_str(&secret.replace('+', " ")).decode_utf8_lossy().into_owned())),
        // There a variable is a whole string.
        Setting::JsonPath => {
            let string = STRING.find_iter(text).find(|string| string.range().contains(&place.start))?;
            Some((string.range(), text[string.start() + 1..string.end() - 1].to_owned()))
        }
    }
}
