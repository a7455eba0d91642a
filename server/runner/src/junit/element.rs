//! The values in a tag, any of which may be missing.

use std::borrow::Cow;

use quick_xml::events::BytesStart;

use super::error::Cause;

#[derive(Default)]
pub struct Attributes {
    pub name: String,
    pub classname: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub seconds: Option<f64>,
    pub status: String,
    pub result: String,
    pub message: String,
    pub timestamp: String,
    pub hostname: String,
    pub has_id: bool,
    /// utf's own XML says so where all the subtests of a case were skipped.
    pub is_idle: bool,
}

impl Attributes {
    pub fn of(tag: &BytesStart<'_>) -> Result<Self, Cause> {
        let mut read = Self::default();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(quick_xml::Error::from)?;
            let value = || unescape(&String::from_utf8_lossy(&attribute.value));
            match &*in_small_letters(attribute.key.as_ref()) {
                b"name" => read.name = value(),
                b"classname" => read.classname = value(),
                b"file" => read.file = Some(value()).filter(|file| !file.is_empty()),
                b"line" => read.line = value().trim().parse().ok(),
                b"time" => read.seconds = seconds(value().trim()),
                b"status" => read.status = value(),
                b"result" => read.result = value(),
                b"message" => read.message = value(),
                b"timestamp" => read.timestamp = value(),
                b"hostname" => read.hostname = value(),
                b"subtests" => read.is_idle = value() == "skipped",
                b"id" => read.has_id = true,
                _ => {}
            }
        }
        Ok(read)
    }
}

/// A `<Failure>` that went unseen would be a pass.
pub fn in_small_letters(name: &[u8]) -> Cow<'_, [u8]> {
    if name.iter().any(u8::is_ascii_uppercase) { name.to_ascii_lowercase().into() } else { name.into() }
}

/// A reference that XML does not know, such as `&#0;` or `&nbsp;`, stays as it is written and costs no result.
pub fn unescape(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_at(piece.find(';').map_or(0, |end| end + 1));
        let reference = format!("&{name}");
        plain.push_str(quick_xml::escape::unescape(&reference).as_deref().unwrap_or(&reference));
        plain.push_str(rest);
    }
    plain
}

/// Some runners format a time for their locale: `1,234.5`, `1.234,5` or `0,25`.
fn seconds(time: &str) -> Option<f64> {
    let is_grouping = |whole: &str, after: &str| after.contains('.') || (after.len() == 3 && is_whole_number(whole));
    let plain = match time.rsplit_once(',') {
        Some((whole, after)) if !is_grouping(whole, after) => format!("{}.{after}", whole.replace('.', "")),
        _ => time.replace(',', ""),
    };
    plain.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds >= 0.0)
}

fn is_whole_number(digits: &str) -> bool {
    !digits.starts_with('0') && !digits.contains('.')
}
