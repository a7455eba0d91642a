//! What the browser's events say of a page.

use std::collections::HashMap;
use std::time::Instant;

use serde_json::Value;

use crate::request::as_text;

/// Of each kind. A page can log without end.
const MOST_KEPT: usize = 1000;

#[derive(Default)]
pub struct Events {
    /// The main frame's ID.
    pub frame: Value,
    pub is_loaded: bool,
    pub has_crashed: bool,
    /// The main frame's latest document.
    pub url: String,
    pub status: Option<u16>,
    pub navigation_error: Option<String>,
    pub console_errors: Vec<(String, Option<String>)>,
    pub exceptions: Vec<(String, Option<String>)>,
    /// Each one's URL, and what went wrong.
    pub failed_requests: Vec<(String, String)>,
    pub last_traffic: Option<Instant>,
    /// By request ID, those that have no response yet.
    unanswered: HashMap<String, Pending>,
    urls: HashMap<String, String>,
}

struct Pending {
    is_navigation: bool,
}

fn keep<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_KEPT && !list.contains(&item) {
        list.push(item);
    }
}

/// Of anything with a URL and a line that counts from 0.
fn place(source: &Value) -> Option<String> {
    let url = source["url"].as_str().filter(|url| !url.is_empty())?;
    Some(source["lineNumber"].as_u64().map_or_else(|| url.to_owned(), |line| format!("{url} line {}", line + 1)))
}

fn described(object: &Value) -> String {
    let text = ["value", "description", "type"].iter().find_map(|key| object.get(key)).map(as_text);
    // The rest of an error's description is its stack.
    text.unwrap_or_default().split("\n    at ").next().unwrap_or_default().to_owned()
}

impl Events {
    pub fn is_waiting(&self) -> bool {
        !self.unanswered.is_empty()
    }

    pub fn take(&mut self, event: &Value) {
        let (method, params) = (event["method"].as_str().unwrap_or_default(), &event["params"]);
        match method {
            "Page.frameStartedLoading" | "Page.frameStoppedLoading" if params["frameId"] == self.frame => {
                self.is_loaded = method == "Page.frameStoppedLoading" && !self.url.is_empty();
                self.last_traffic = Some(Instant::now());
            }
            "Inspector.targetCrashed" => self.has_crashed = true,
            "Runtime.consoleAPICalled" if params["type"] == "error" || params["type"] == "assert" => {
                let words: Vec<String> = params["args"].as_array().into_iter().flatten().map(described).collect();
                keep(&mut self.console_errors, (words.join(" "), place(&params["stackTrace"]["callFrames"][0])));
            }
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let message = details.get("exception").map_or_else(|| as_text(&details["text"]), described);
                keep(&mut self.exceptions, (message, place(details)));
            }
            // The network's and the workers' errors come as events of their own.
            "Log.entryAdded" if params["entry"]["level"] == "error" => {
                let entry = &params["entry"];
                if entry["source"] != "network" && entry["source"] != "worker" {
                    keep(&mut self.console_errors, (as_text(&entry["text"]), place(entry)));
                }
            }
            _ => method.strip_prefix("Network.").into_iter().for_each(|name| self.take_traffic(name, params)),
        }
    }

    fn take_traffic(&mut self, name: &str, params: &Value) {
        let id = as_text(&params["requestId"]);
        let fault = match name {
            "requestWillBeSent" => {
                let url = as_text(&params["request"]["url"]);
                let is_navigation = params["type"] == "Document" && params["frameId"] == self.frame;
                if is_navigation {
                    (self.url, self.status, self.navigation_error) = (url.clone(), None, None);
                }
                // The browser asks for this icon of its own accord.
                if params["type"] != "Other" || !url.ends_with("/favicon.ico") {
                    self.unanswered.insert(id.clone(), Pending { is_navigation });
                    self.urls.insert(id.clone(), url);
                }
                None
            }
            "webSocketCreated" => self.urls.insert(id.clone(), as_text(&params["url"])).and(None),
            "webSocketFrameError" => Some(as_text(&params["errorMessage"])),
            "responseReceived" => {
                let status = params["response"]["status"].as_u64().unwrap_or_default() as u16;
                if self.unanswered.remove(&id).is_some_and(|pending| pending.is_navigation) {
                    self.status = Some(status);
                    self.urls.remove(&id);
                }
                (status >= 400).then(|| format!("status {status}"))
            }
            "loadingFailed" => {
                let error = as_text(params.get("blockedReason").unwrap_or(&params["errorText"]));
                if self.unanswered.remove(&id).is_some_and(|pending| pending.is_navigation) {
                    self.navigation_error = Some(error);
                    return;
                }
                (params["canceled"] != true).then_some(error)
            }
            "loadingFinished" => {
                self.unanswered.remove(&id);
                self.urls.remove(&id).and(None)
            }
            _ => return,
        };
        self.last_traffic = Some(Instant::now());
        if let Some(failed) = fault.and_then(|fault| Some((self.urls.remove(&id)?, fault))) {
            keep(&mut self.failed_requests, failed);
        }
    }
}
