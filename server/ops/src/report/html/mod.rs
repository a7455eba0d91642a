//! The report as one self-contained page.
//!
//! All but the tests' cards is plain markup. The cards are data that the script shows a page at a time, which keeps a
//! report on many thousands of tests quick to open.

mod cards;
mod overview;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context, escape_formatter};
use sha2::{Digest, Sha256};
use utf_engine::words::counted;

use super::document::Document;
use crate::ledger::rounded;
use crate::style::visible;
use overview::Overview;

pub fn write(document: &Document<'_>, out: &mut dyn Write) -> io::Result<()> {
    write_markup(document, out).map_err(io::Error::other)?;
    write!(out, "\n<script type=\"application/json\" id=\"cards\">")?;
    cards::write(document, out)?;
    writeln!(out, "</script>")
}

fn write_markup(document: &Document<'_>, out: &mut dyn Write) -> Result<(), minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_formatter(|out, state, value| match value.as_str().filter(|_| !value.is_safe()).map(visible) {
        Some(std::borrow::Cow::Owned(text)) => escape_formatter(out, state, &text.into()),
        _ => escape_formatter(out, state, value),
    });
    environment.add_filter("counted", counted);
    environment.add_filter("percent", percent);
    environment.add_filter("figure", |value: f64| rounded(value).to_string());
    let page = context! {
        report => Value::from(Serde(Overview::of(document))),
        style => inline(include_str!("page.css")),
        script => inline(include_str!("page.js")),
        version => env!("CARGO_PKG_VERSION"),
    };
    environment.template_from_named_str("page.html", include_str!("page.html"))?.render_captured_to(page, out).map(drop)
}

/// A style sheet or script, with the hash by which the page's security policy allows it and nothing else.
fn inline(source: &str) -> Value {
    // A browser hashes the text with its line endings normalised.
    let source = source.replace("\r\n", "\n");
    let hash = format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(&source)));
    context! { text => Value::from_safe_string(source), hash => Value::from_safe_string(hash) }
}

/// Only all is 100.
fn percent(share: f64) -> u8 {
    let nearest = (share * 100.0).round() as u8;
    if share < 1.0 { nearest.min(99) } else { nearest }
}
