//! Keeps credentials out of results. A secret is known by the name that it stands under, and from then on by its value,
//! so that it stays hidden where a service echoes it.

pub mod names;
mod spellings;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::{Captures, Regex};
use serde_json::Value;
use url::{Url, form_urlencoded};

use crate::request::{FORM, Headers, as_text};
pub use names::{is_secret_field, is_secret_parameter};
use spellings::{Finder, SHORTEST};

pub const HIDDEN: &str = "[redacted]";
/// A shorter value may well be an ordinary word or a setting.
pub const SHORTEST_DISTINCT: usize = 8;
/// Learnt from one body. Any more are still hidden under their names.
const MOST_IN_BODY: usize = 200;

#[derive(Default)]
pub struct Secrets {
    /// Each with the name that it first stood under.
    values: BTreeMap<String, String>,
    /// Names that do not tell of the credentials under them, in lower case.
    plain_names: BTreeSet<String>,
    finder: OnceCell<Finder>,
}

impl Secrets {
    pub fn learn_name(&mut self, name: &str) {
        self.plain_names.insert(name.to_ascii_lowercase());
    }

    pub fn hides_field(&self, name: &str) -> bool {
        is_secret_field(name) || self.plain_names.contains(&name.to_ascii_lowercase())
    }

    pub fn hides_parameter(&self, name: &str) -> bool {
        is_secret_parameter(name) || self.hides_field(name)
    }

    /// One that knows the same names, and no value.
    pub fn of_same_names(&self) -> Self {
        Self { plain_names: self.plain_names.clone(), ..Self::default() }
    }

    /// A short value is hidden only under its name.
    pub fn learn(&mut self, name: &str, value: &str) {
        if value.len() >= SHORTEST && !self.values.contains_key(value) {
            self.values.insert(value.to_owned(), name.to_owned());
            self.finder.take();
        }
    }

    pub fn forget(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        self.values.retain(|value, _| !is_unwanted(value));
        self.finder.take();
    }

    /// Each place at which a secret stands in `text`, in order, with the secret and its name.
    pub fn places_in(&self, text: &str) -> Vec<(Range<usize>, (&String, &String))> {
        if self.values.is_empty() {
            return Vec::new();
        }
        let finder = self.finder.get_or_init(|| Finder::of(self.values.keys().map(String::as_str)));
        let owners: Vec<_> = self.values.iter().collect();
        finder.find(text).into_iter().map(|(place, owner)| (place, owners[owner])).collect()
    }

    pub fn hidden_in(&self, text: &str) -> String {
        let (mut shown, mut copied) = (String::new(), 0);
        for (place, _) in self.places_in(text) {
            shown.extend([&text[copied..place.start], HIDDEN]);
            copied = place.end;
        }
        shown + &text[copied..]
    }

    /// Each of the following learns the secrets in what it is given, and gives that with them hidden.
    pub fn headers(&mut self, headers: &Headers) -> BTreeMap<String, String> {
        let mut shown = BTreeMap::new();
        for (name, value) in headers.iter() {
            let text = if self.hides_parameter(name) {
                self.learn_header(name, value);
                HIDDEN.to_owned()
            } else if name == "location" {
                self.link(value)
            } else {
                headers.get(name).unwrap_or_default()
            };
            shown.insert(name.to_owned(), text);
        }
        shown
    }

    pub fn learn_header(&mut self, name: &str, value: &str) {
        self.learn(name, value);
        if name.ends_with("cookie") {
            let pairs = value.split(';').take(if name == "cookie" { usize::MAX } else { 1 });
            let values = pairs.filter_map(|pair| Some(pair.split_once('=')?.1.trim()));
            values.filter(|value| value.len() >= SHORTEST_DISTINCT).for_each(|value| self.learn(name, value));
        } else if let Some((_scheme, token)) = value.split_once(' ') {
            self.learn(name, token);
            let login = BASE64_STANDARD.decode(token).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            login
                .iter()
                .filter_map(|login| login.split_once(':'))
                .for_each(|(_, password)| self.learn("password", password));
        }
    }

    /// A whole or relative URL.
    pub fn link(&mut self, link: &str) -> String {
        let mut link = link.to_owned();
        if let Some(mut url) = Url::parse(&link).ok().filter(|url| url.password().is_some()) {
            self.learn("password", url.password().unwrap_or_default());
            url.set_password(None).and(url.set_username("")).ok();
            link = url.into();
        }
        link.split_inclusive(['?', '#']).map(|part| self.pairs(part)).collect()
    }

    /// `a=1&b=2`.
    pub fn pairs(&mut self, text: &str) -> String {
        let mut pair = |pair: &str| match form_urlencoded::parse(pair.as_bytes()).next() {
            Some((name, value)) if self.hides_parameter(&name) && !value.is_empty() => {
                let ending = if pair.ends_with('#') { "#" } else { "" };
                self.learn(&name, value.trim_end_matches('#'));
                format!("{}={HIDDEN}{ending}", pair.split('=').next().unwrap_or_default())
            }
            _ => pair.to_owned(),
        };
        text.split('&').map(&mut pair).collect::<Vec<_>>().join("&")
    }

    /// Multipart, XML, or JSON that does not parse.
    pub fn markup(&mut self, text: &str) -> String {
        // Each has the name as its first group, and the value as its second.
        static SHAPES: LazyLock<[Regex; 4]> = LazyLock::new(|| {
            [
                r#"(?i)\bname="([^"]+)"[^\n]*\n(?:[^\r\n]+\r?\n)*?\r?\n([^\r\n]+)"#,
                r"<([\w:.-]+)[^<>]*>\s*(?:<!\[CDATA\[)?([^<\s][^<]*?)\s*(?:\]\]>|</)",
                r#"([\w-]+)["']?\s*[:=]\s*"((?:[^"\\\n]|\\.)+)"#,
                r#"([\w-]+)["']?\s*[:=]\s*'([^'\n]+)"#,
            ]
            .map(|shape| Regex::new(shape).expect("a valid pattern"))
        });
        let most = self.values.len() + MOST_IN_BODY;
        let mut hide = |found: &Captures<'_>| {
            let (whole, value) = (found.get(0).expect("it matched"), found.get(2).expect("it is not optional"));
            if !self.hides_field(&found[1]) {
                return whole.as_str().to_owned();
            }
            if self.values.len() < most && value.as_str() != HIDDEN {
                self.learn(&found[1], value.as_str());
            }
            let (before, after) = (value.start() - whole.start(), value.end() - whole.start());
            format!("{}{HIDDEN}{}", &whole.as_str()[..before], &whole.as_str()[after..])
        };
        SHAPES.iter().fold(text.to_owned(), |text, shape| shape.replace_all(&text, &mut hide).into_owned())
    }

    pub fn json(&mut self, value: &Value) -> String {
        let (mut shown, most) = (value.clone(), self.values.len() + MOST_IN_BODY);
        let mut pending = vec![&mut shown];
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items.iter_mut().rev()),
                Value::Object(fields) => {
                    for (name, value) in fields {
                        if !self.hides_field(name) || value.is_null() || value.is_boolean() {
                            pending.push(value);
                            continue;
                        }
                        self.learn_parts(name, value, most);
                        *value = HIDDEN.into();
                    }
                }
                Value::String(text) if text.contains("://") && !text.contains(char::is_whitespace) => {
                    // Not learnt, since a link's `key=name` would hide ordinary words.
                    *text = self.of_same_names().link(text.as_str());
                }
                _ => {}
            }
        }
        shown.to_string()
    }

    /// Any part of a list or an object of secrets may be echoed alone.
    fn learn_parts(&mut self, name: &str, value: &Value, most: usize) {
        match value {
            _ if self.values.len() >= most => {}
            Value::Array(items) => items.iter().for_each(|item| self.learn_parts(name, item, most)),
            Value::Object(fields) => {
                let secret = fields
                    .iter()
                    .filter(|(key, part)| is_secret_parameter(key) || as_text(part).len() >= SHORTEST_DISTINCT);
                secret.for_each(|(_, part)| self.learn_parts(name, part, most));
            }
            Value::String(_) | Value::Number(_) => self.learn(name, &as_text(value)),
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// A request's body of any kind.
    pub fn body(&mut self, body: &str, headers: &Headers) -> String {
        match serde_json::from_str(body) {
            Ok(json) => self.json(&json),
            // A form is often sent without its content type.
            Err(_) if headers.media_type() == FORM || !body.trim().contains(char::is_whitespace) => {
                let rest = self.markup(body);
                self.pairs(&rest)
            }
            Err(_) => self.markup(body),
        }
    }
}

/// A value as evidence shows it.
pub fn shown(value: &Value, is_secret: bool) -> String {
    let is_plain = value.is_null() || value.is_boolean();
    if is_secret && !is_plain { HIDDEN.to_owned() } else { Secrets::default().json(value) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_secret_is_hidden_by_name_and_then_wherever_it_is_echoed() {
        let mut secrets = Secrets::default();
        assert_eq!(
            secrets.link("http://u:hunter2@h.test/?a=1&api_key=k%2Fey1#x"),
            "http://h.test/?a=1&api_key=[redacted]#x"
        );
        let body =
            json!({"user": {"accessToken": "t\"ok1", "token_type": "bearer", "total_tokens": 1234, "key": "size"}});
        assert_eq!(secrets.json(&body).matches(HIDDEN).count(), 1);
        assert_eq!(
            secrets.hidden_in(r#"hunter2 k/ey1 k%2Fey1 t\"ok1 size"#),
            format!("{} size", [HIDDEN; 4].join(" "))
        );
    }

    #[test]
    fn a_form_without_its_content_type_has_secrets_too() {
        let spec: crate::Spec =
            serde_json::from_value(json!({"url": "http://localhost/", "body": "user=ann&password=hunter2"})).unwrap();
        let mut secrets = Secrets::default();
        let sent = crate::request::Request::of(&spec).unwrap().shown(&mut secrets);
        assert_eq!(sent.body.unwrap(), "user=ann&password=[redacted]");
        assert_eq!(secrets.hidden_in("hunter2"), HIDDEN);
    }

    #[test]
    fn a_secret_is_hidden_in_an_echoed_body_and_in_a_link() {
        let (mut secrets, sent) = (Secrets::default(), json!({"password": "hun\"ter2"}));
        secrets.json(&sent);
        let answer =
            json!({"data": sent.to_string(), "next": "http://h.test/?access_token=ter2a", "db": "pg://u:ter2b@h/d"});
        let shown = secrets.json(&answer);
        assert!(!secrets.hidden_in(&shown).contains("ter2"), "{shown}");
    }

    #[test]
    fn a_secret_is_hidden_in_a_body_of_any_other_kind() {
        let bodies = [
            "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nhunter2\r\n--b--\r\n",
            "<login><user>ann</user><s:Password type=\"text\">hunter2</s:Password></login>",
            "<login><token><![CDATA[hunter2]]></token></login>",
            "<login password='hunter2'/>",
            r#"{"user": "ann", "password": "hunter2"#,
        ];
        for body in bodies {
            let spec: crate::Spec = serde_json::from_value(json!({"url": "http://localhost/", "body": body})).unwrap();
            let mut secrets = Secrets::default();
            let sent = crate::request::Request::of(&spec).unwrap().shown(&mut secrets);
            assert_eq!(sent.body.unwrap(), body.replace("hunter2", HIDDEN));
            assert_eq!(secrets.hidden_in("hunter2"), HIDDEN, "{body}");
        }
    }
}
