//! One HTTP request, checked before anything is sent.

use anyhow::{Context as _, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use ureq::http::{HeaderName, HeaderValue, Method};
use url::{Url, form_urlencoded};

use crate::secrets::Secrets;
use crate::{Sent, Spec};

pub const FORM: &str = "application/x-www-form-urlencoded";
const MOST_BODY_BYTES: usize = 10 << 20;

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: Headers,
    pub body: Option<String>,
}

/// With their names in lower case.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Headers(pub Vec<(String, String)>);

impl Headers {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// One that is repeated is joined by commas.
    pub fn get(&self, name: &str) -> Option<String> {
        let values = self.iter().filter(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.to_owned());
        values.reduce(|all, value| format!("{all}, {value}"))
    }

    pub fn set(&mut self, name: &str, value: Option<String>) {
        self.0.retain(|(own, _)| own != name);
        self.0.extend(value.map(|value| (name.to_owned(), value)));
    }

    /// Obeys a `Set-Cookie`. Its path and any date of expiry are not heeded.
    pub fn take_cookie(&mut self, set_cookie: &str) {
        let mut parts = set_cookie.split(';').map(str::trim);
        let Some((name, value)) = parts.next().and_then(|pair| pair.split_once('=')) else { return };
        let is_removed = value.is_empty() || parts.any(|part| part.eq_ignore_ascii_case("max-age=0"));
        let (known, start) = (self.get("cookie").unwrap_or_default(), format!("{name}="));
        let others = known.split(';').map(str::trim).filter(|pair| !pair.is_empty() && !pair.starts_with(&start));
        let all = others.map(str::to_owned).chain((!is_removed).then(|| format!("{name}={value}")));
        self.set("cookie", all.reduce(|all, pair| format!("{all}; {pair}")));
    }

    /// The content type without its parameters.
    pub fn media_type(&self) -> String {
        media_type(&self.get("content-type").unwrap_or_default())
    }
}

pub fn media_type(content_type: &str) -> String {
    content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub fn is_json(media_type: &str) -> bool {
    media_type == "application/json" || media_type.ends_with("+json")
}

/// Text as it is, and anything else as JSON.
pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn url_encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

pub fn form_of<'a>(fields: impl IntoIterator<Item = (&'a String, &'a Value)>) -> String {
    let mut form = form_urlencoded::Serializer::new(String::new());
    for (name, value) in fields {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        form.extend_pairs(values.iter().map(|value| (name, as_text(value))));
    }
    form.finish()
}

pub fn body_text(body: &Value, headers: &Headers) -> String {
    match body {
        Value::Object(fields) if headers.media_type() == FORM => form_of(fields),
        body => as_text(body),
    }
}

pub fn web_url(given: &str) -> Result<Url> {
    let wanted = || format!("`{}` is no http or https URL", Secrets::default().link(given));
    let url = Url::parse(given.trim()).with_context(wanted)?;
    ensure!(["http", "https"].contains(&url.scheme()), wanted());
    Ok(url)
}

impl Request {
    pub fn of(spec: &Spec) -> Result<Self> {
        let mut url = web_url(&spec.endpoint_url)?;
        url.set_fragment(None);
        let method = spec.method();
        let method = method.parse::<Method>().ok().filter(|method| *method != Method::CONNECT);
        let method = method.with_context(|| format!("`{}` is no method that a probe can use", spec.method()))?;
        let mut headers = Headers::default();
        if !url.username().is_empty() || url.password().is_some() {
            let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            let login = BASE64_STANDARD.encode(percent_decode_str(&login).collect::<Vec<u8>>());
            headers.set("authorization", Some(format!("Basic {login}")));
            url.set_password(None).and(url.set_username("")).ok();
        }
        for (name, value) in &spec.headers {
            let name: HeaderName = name.trim().parse().with_context(|| format!("`{name}` is no header's name"))?;
            let text = as_text(value).trim().to_owned();
            if value.is_array() || value.is_object() || HeaderValue::from_str(&text).is_err() {
                bail!("the header `{name}` must be one line of text");
            }
            ensure!(name != "content-length" && name != "transfer-encoding", "`{name}` is set by the probe; remove it");
            headers.set(name.as_str(), (!value.is_null()).then_some(text));
        }
        let body = spec.body.as_ref().map(|body| body_text(body, &headers));
        ensure!(body.as_ref().is_none_or(|body| body.len() <= MOST_BODY_BYTES), "a request's body is at most 10 MB");
        if headers.get("content-type").is_none() {
            headers.set("content-type", spec.body.as_ref().map(|body| usual_content_type(body).to_owned()));
        }
        Ok(Self { method, url, headers, body })
    }

    pub fn json(&self) -> Option<Value> {
        serde_json::from_str(self.body.as_ref()?).ok()
    }

    pub fn shown(&self, secrets: &mut Secrets) -> Sent {
        let body = self.body.as_ref().map(|body| secrets.body(body, &self.headers));
        let (url, headers) = (secrets.link(self.url.as_str()), secrets.headers(&self.headers));
        Sent { method: self.method.to_string(), url, headers, body }
    }
}

/// Text that starts as JSON does is sent as JSON, even if it is malformed.
pub fn usual_content_type(body: &Value) -> &'static str {
    match body.as_str() {
        Some(text) if !text.trim_start().starts_with(['{', '[']) => "text/plain; charset=utf-8",
        _ => "application/json",
    }
}
