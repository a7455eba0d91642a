//! A response's body as text and as JSON, and layer 2, which judges it.

use encoding_rs::{Encoding, UTF_8};
use serde_json::Value;

use crate::client::Response;
use crate::request::{FORM, Headers, is_json, media_type};
use crate::schema::Schema;
use crate::secrets::Secrets;
use crate::{Check, Layer, Spec, Verdict};

pub struct Payload {
    pub headers: Headers,
    pub text: String,
    /// Or why it is none.
    pub json: Result<Value, String>,
}

impl Payload {
    pub fn of(response: &Response) -> Self {
        let content_type = response.headers.get("content-type").unwrap_or_default();
        let mut parameters = content_type.split(';').filter_map(|part| part.split_once('='));
        let charset = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"));
        let encoding = charset.and_then(|(_, label)| Encoding::for_label(label.trim_matches([' ', '"']).as_bytes()));
        let body = if response.fault.is_some() { &[][..] } else { &response.body };
        let (text, encoding, is_lossy) = encoding.unwrap_or(UTF_8).decode(body);
        let json = match response.headers.get("content-encoding").filter(|coding| coding != "identity") {
            _ if body.is_empty() => Err("an empty body".to_owned()),
            Some(coding) => Err(format!("a body compressed with {coding}; send no Accept-Encoding")),
            None if is_lossy => Err(format!("bytes that are not valid {}", encoding.name())),
            None => serde_json::from_str(&text).map_err(|error| format!("not JSON: {error}")),
        };
        Self { headers: response.headers.clone(), text: text.into_owned(), json }
    }

    pub fn shown(&self, secrets: &mut Secrets) -> String {
        match &self.json {
            Ok(json) => secrets.json(json),
            Err(_) if self.headers.media_type() == FORM => secrets.pairs(&self.text),
            Err(_) => secrets.markup(&self.text),
        }
    }

    pub fn judge(&self, status: u16, spec: &Spec, schema: Option<&Schema>) -> Layer {
        let is_bodiless = spec.is_bodiless(status) || (self.text.is_empty() && status != 200);
        if is_bodiless && schema.is_none() && spec.expected_content_type.is_none() {
            return Layer::bare(2, Verdict::Skipped, "this answer needs no body");
        }
        let (actual, wanted) = (self.headers.media_type(), spec.expected_content_type.as_deref().map(media_type));
        let mut checks = vec![Check::new(
            wanted.as_ref().map_or_else(|| is_json(&actual), |wanted| *wanted == actual),
            "content type",
            wanted.as_deref().unwrap_or("application/json or +json"),
            self.headers.get("content-type").unwrap_or_else(|| "none".to_owned()),
        )];
        if schema.is_some() || (!spec.is_bodiless(status) && wanted.as_deref().is_none_or(is_json)) {
            let actual = self.json.as_ref().err().map_or("valid JSON", String::as_str);
            checks.push(Check::new(self.json.is_ok(), "body", "valid JSON", actual));
        }
        checks.extend(schema.zip(self.json.as_ref().ok()).into_iter().flat_map(|(schema, json)| schema.check(json)));
        Layer::of(2, checks)
    }
}
