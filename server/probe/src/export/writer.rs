//! What a framework must be able to spell.

use crate::assertion::Operator;

/// Expressions, but for the first three.
pub struct Call {
    pub method: String,
    pub seconds: f64,
    pub follows_redirects: bool,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<(BodyKind, String)>,
}

pub enum BodyKind {
    Json,
    Form,
    Text,
}

/// Statements and expressions, in which `$1` and `$2` stand for the operands.
pub struct Phrases {
    pub comment: &'static str,
    /// Its operand is a variable's name.
    pub environment: &'static str,
    pub as_text: &'static str,
    pub in_url: &'static str,
    pub as_json: &'static str,
    pub from_json: &'static str,
    pub joined_url: &'static str,
    pub status: &'static str,
    /// Inside a loop too, so that it awaits nothing.
    pub json: &'static str,
    pub text: &'static str,
    pub read_json: &'static str,
    pub header: &'static str,
    pub has_header: &'static str,
    pub media_type: &'static str,
    pub is_json: &'static str,
    pub within: &'static str,
    pub select: &'static str,
    pub length: &'static str,
    pub sum: &'static str,
    pub capture: &'static str,
    pub conforms: &'static str,
    /// Binds `value` to each of `$1`, of which there must be one, for the statement `$2`.
    pub each: &'static str,
}

pub trait Writer {
    fn phrases(&self) -> &'static Phrases;

    fn send(&self, call: &Call) -> String;

    /// Not for `exists` and `absent`.
    fn assertion(&self, operator: Operator) -> String;

    /// The file, and the packages that it needs. `block` gives the contract at an indentation.
    fn file(&self, name: &str, base: &str, block: &dyn Fn(&str) -> String, code: &str) -> (String, Vec<&'static str>);
}

/// Fills both blanks in one pass, so that an operand's own `$2` stays as it is.
pub fn phrase(phrase: &str, first: &str, second: &str) -> String {
    phrase.split("$1").map(|part| part.replace("$2", second)).collect::<Vec<_>>().join(first)
}
