//! URIs as the client spells them. `Url` escapes some characters that a client may not, and the client would then
//! not know its own document.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tower_lsp::jsonrpc::{Request, Response};
use tower_lsp::lsp_types::Url;
use utf_ops::live::Location;

/// `Url` alone would also make a path of `untitled:/a`.
pub fn file_path(uri: &Url) -> Option<PathBuf> {
    (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten()
}

pub fn of(location: &Location) -> Option<Url> {
    match location {
        Location::Open(key) => Url::parse(key).ok(),
        Location::OnDisk(path) => Url::from_file_path(path).ok(),
    }
}

/// From `Url`'s spelling to the client's, where they differ.
#[derive(Default)]
pub struct Spellings(Mutex<HashMap<String, String>>);

impl Spellings {
    fn known(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn learn(&self, request: &Request) {
        let opened = request.params().filter(|_| request.method() == "textDocument/didOpen");
        let Some(given) = opened.and_then(|params| params["textDocument"]["uri"].as_str()) else { return };
        match Url::parse(given).map(String::from) {
            Ok(parsed) if parsed == given => self.known().remove(&parsed),
            Ok(parsed) => self.known().insert(parsed, given.to_owned()),
            Err(_) => None,
        };
    }

    pub fn are_all_usual(&self) -> bool {
        self.known().is_empty()
    }

    pub fn restore(&self, message: &mut Value) {
        let known = self.known();
        if !known.is_empty() {
            respell(message, &known);
        }
    }

    pub fn restore_in(&self, response: Response) -> Response {
        let (id, mut result) = response.into_parts();
        result.iter_mut().for_each(|result| self.restore(result));
        Response::from_parts(id, result)
    }
}

fn respell(value: &mut Value, known: &HashMap<String, String>) {
    let spelt = |uri: String| known.get(&uri).cloned().unwrap_or(uri);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| respell(item, known)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match (name.as_str(), field) {
                    ("uri", Value::String(uri)) => *uri = spelt(std::mem::take(uri)),
                    ("changes", Value::Object(by_uri)) => {
                        *by_uri = std::mem::take(by_uri).into_iter().map(|(uri, edits)| (spelt(uri), edits)).collect();
                    }
                    (_, field) => respell(field, known),
                }
            }
        }
        _ => {}
    }
}
