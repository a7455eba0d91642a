//! Loads a page in an installed browser, lets its scripts run, and goes through a checklist.

mod browser;
mod devtools;
mod events;
mod gate;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utf_runner::shortened;

use crate::address::Reach;
use crate::client::Client;
use crate::request::web_url;
use crate::secrets::Secrets;
use crate::{Fault, FaultKind, Session, Verdict};
use devtools::{DevTools, Unanswered};
use events::Events;
use gate::Gate;

const USUAL_SECONDS: f64 = 30.0;
/// A page is done when it has loaded and been quiet for so long.
const QUIET: Duration = Duration::from_millis(500);
/// One that polls is never quiet.
const MOST_AFTER_LOAD: Duration = Duration::from_secs(5);
/// For setting the browser up, which is not the page's time.
const SETTING_UP: Duration = Duration::from_secs(60);
const MOST_TEXT_BYTES: usize = 500;

pub struct Visit<'a> {
    pub url: &'a str,
    /// The user's setting.
    pub browser: Option<&'a Path>,
    pub timeout_seconds: Option<f64>,
    pub wants_screenshot: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Checklist {
    pub url: String,
    /// After redirects.
    pub final_url: Option<String>,
    pub status: Option<u16>,
    pub title: Option<String>,
    /// Why the page could not be checked.
    pub fault: Option<Fault>,
    pub forms: Vec<String>,
    pub images_without_alt: Vec<String>,
    pub inputs_without_label: Vec<String>,
    pub console_errors: Vec<String>,
    pub uncaught_exceptions: Vec<String>,
    pub failed_requests: Vec<String>,
    /// A PNG.
    #[serde(skip)]
    pub screenshot: Option<Vec<u8>>,
}

/// An element's name and attributes.
type Tag = (String, Vec<(String, String)>);

#[derive(Default, Deserialize)]
struct Elements {
    title: Option<String>,
    forms: Vec<Tag>,
    images: Vec<Tag>,
    inputs: Vec<Tag>,
}

impl Checklist {
    /// Each list that should be empty, with its name.
    pub fn problems(&self) -> [(&'static str, &Vec<String>); 5] {
        [
            ("images_without_alt", &self.images_without_alt),
            ("inputs_without_label", &self.inputs_without_label),
            ("console_errors", &self.console_errors),
            ("uncaught_exceptions", &self.uncaught_exceptions),
            ("failed_requests", &self.failed_requests),
        ]
    }

    pub fn lists(&mut self) -> [(&'static str, &mut Vec<String>); 6] {
        let [images, inputs, errors, exceptions, requests] = self.problems().map(|(name, _)| name);
        [
            ("forms", &mut self.forms),
            (images, &mut self.images_without_alt),
            (inputs, &mut self.inputs_without_label),
            (errors, &mut self.console_errors),
            (exceptions, &mut self.uncaught_exceptions),
            (requests, &mut self.failed_requests),
        ]
    }

    pub fn verdict(&self) -> Verdict {
        if self.status.is_some_and(|status| status >= 400) || self.problems().iter().any(|(_, list)| !list.is_empty()) {
            Verdict::Failed
        } else if self.fault.is_some() {
            Verdict::Incomplete
        } else {
            Verdict::Passed
        }
    }
}

impl Visit<'_> {
    pub fn run(&self, session: Session<'_>) -> Result<Checklist> {
        let (url, time_limit) =
            (web_url(self.url)?, crate::api::time_limit(self.timeout_seconds.unwrap_or(USUAL_SECONDS))?);
        let program = browser::find(self.browser, &session.policy.source)?;
        let mut secrets = Secrets::default();
        let shown_url = secrets.link(url.as_str());
        let client = Client { policy: session.policy, reach: Reach::Usual, time_limit };
        if let Err(fault) = client.addresses(&url, Instant::now() + time_limit) {
            return Ok(Checklist { url: shown_url, fault: Some(fault), ..Checklist::default() });
        }
        let gate = Gate::open(Some(session.policy))?;
        let checklist = browser::with_browser(&program, time_limit, |endpoint| {
            let mut page = Page::open(DevTools::connect(endpoint, session.is_cancelled)?, &gate)?;
            let (mut elements, mut screenshot) = (Elements::default(), None);
            let mut fault = page.load(url.as_str(), time_limit, &gate)?;
            if fault.is_none() {
                match page.look(self.wants_screenshot, Instant::now() + time_limit) {
                    Ok(seen) => (elements, screenshot) = seen,
                    Err(error) if error.is::<Unanswered>() => {
                        fault = Some(Fault::new(FaultKind::TimedOut, "the page's scripts kept it too busy to be read"));
                    }
                    Err(error) => return Err(error),
                }
            }
            page.browser.take_waiting().iter().for_each(|event| page.events.take(event));
            Ok(Checklist { fault, screenshot, ..listed(page.events, elements, &gate, &mut secrets) })
        })?;
        Ok(Checklist { url: shown_url, ..checklist })
    }
}

fn listed(events: Events, elements: Elements, gate: &Gate, secrets: &mut Secrets) -> Checklist {
    // Any word may be a URL with a credential in it.
    let mut shown = |text: String| {
        let words =
            text.split(' ').map(|word| if word.contains(['?', '@']) { secrets.link(word) } else { word.to_owned() });
        let text = words.collect::<Vec<_>>().join(" ");
        shortened(&secrets.hidden_in(&text), MOST_TEXT_BYTES)
    };
    let tag = |(name, attributes): Tag| {
        let attribute = |(name, value): (String, String)| format!(" {name}={:?}", Secrets::default().link(&value));
        format!("<{name}{}>", attributes.into_iter().map(attribute).collect::<String>())
    };
    let placed = |(message, place): (String, Option<String>)| {
        place.map_or(message.clone(), |place| format!("{message} at {place}"))
    };
    let failed = |(url, error): (String, String)| {
        let cause = gate.fault_of(&url).filter(|_| !error.starts_with("status")).map_or(error, |fault| fault.message);
        format!("{url} - {cause}")
    };
    let failed_requests = events.failed_requests.into_iter().map(failed).map(&mut shown).collect();
    let [console_errors, uncaught_exceptions] =
        [events.console_errors, events.exceptions].map(|list| list.into_iter().map(placed).map(&mut shown).collect());
    let (final_url, title) = (Some(shown(events.url)).filter(|url| !url.is_empty()), elements.title.map(&mut shown));
    let [forms, images_without_alt, inputs_without_label] =
        [elements.forms, elements.images, elements.inputs].map(|list| {
            list.into_iter().map(|element| shortened(&secrets.hidden_in(&tag(element)), MOST_TEXT_BYTES)).collect()
        });
    Checklist {
        final_url,
        status: events.status,
        title,
        forms,
        images_without_alt,
        inputs_without_label,
        console_errors,
        uncaught_exceptions,
        failed_requests,
        ..Checklist::default()
    }
}

struct Page<'a> {
    browser: DevTools<'a>,
    session: Value,
    events: Events,
}

impl<'a> Page<'a> {
    fn open(mut browser: DevTools<'a>, gate: &Gate) -> Result<Self> {
        let end = Instant::now() + SETTING_UP;
        let mut call = |method, params| browser.call(&Value::Null, method, params, end);
        let proxy = json!({"proxyServer": format!("socks5://{}", gate.address), "proxyBypassList": "<-loopback>"});
        let context = call("Target.createBrowserContext", proxy)?["browserContextId"].take();
        call("Browser.setDownloadBehavior", json!({"behavior": "deny", "browserContextId": context}))?;
        let target =
            call("Target.createTarget", json!({"url": "about:blank", "browserContextId": context}))?["targetId"].take();
        let session = call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))?["sessionId"].take();
        let mut page = Self { browser, session: session.clone(), events: Events::default() };
        page.events.frame = target;
        page.listen(&session)?;
        page.browser.call(&session, "Page.enable", json!({}), end)?;
        Ok(page)
    }

    /// To a page, a frame in another process, or a worker, and to those that it starts.
    fn listen(&mut self, session: &Value) -> Result<()> {
        for method in ["Runtime.enable", "Log.enable", "Network.enable"] {
            self.browser.send(session, method, json!({}))?;
        }
        let children = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true});
        self.browser.send(session, "Target.setAutoAttach", children)?;
        self.browser.send(session, "Runtime.runIfWaitingForDebugger", json!({})).map(drop)
    }

    /// Gives what kept it from loading.
    fn load(&mut self, url: &str, time_limit: Duration, gate: &Gate) -> Result<Option<Fault>> {
        self.browser.send(&self.session, "Page.navigate", json!({"url": url}))?;
        let (end, mut loaded_at) = (Instant::now() + time_limit, None::<Instant>);
        while Instant::now() < end && !self.events.has_crashed && self.events.navigation_error.is_none() {
            let event = self.browser.next()?.unwrap_or_default();
            self.events.take(&event);
            if event["method"] == "Target.attachedToTarget" {
                self.listen(&event["params"]["sessionId"])?;
            } else if event["method"] == "Page.javascriptDialogOpening" {
                self.browser.send(&event["sessionId"], "Page.handleJavaScriptDialog", json!({"accept": false}))?;
            }
            loaded_at = self.events.is_loaded.then(|| loaded_at.unwrap_or_else(Instant::now));
            let is_quiet =
                !self.events.is_waiting() && self.events.last_traffic.is_none_or(|time| time.elapsed() >= QUIET);
            if loaded_at.is_some_and(|time| is_quiet || time.elapsed() >= MOST_AFTER_LOAD) {
                break;
            }
        }
        Ok(match &self.events.navigation_error {
            Some(error) => gate.fault_of(&self.events.url).or_else(|| {
                let kind =
                    if error.contains("ERR_CERT") { FaultKind::BadCertificate } else { FaultKind::ConnectionFailed };
                Some(Fault::new(kind, format!("the page did not load: {error}")))
            }),
            None if self.events.has_crashed => Some(Fault::new(FaultKind::ConnectionFailed, "the page crashed")),
            None if self.events.is_loaded => {
                gate.fault_of(&self.events.url).filter(|fault| fault.kind == FaultKind::BodyTooLarge)
            }
            None => Some(Fault::new(
                FaultKind::TimedOut,
                format!("the page had not loaded after {} s", time_limit.as_secs_f64()),
            )),
        })
    }

    fn look(&mut self, wants_screenshot: bool, end: Instant) -> Result<(Elements, Option<Vec<u8>>)> {
        let mut call = |method, params| self.browser.call(&self.session, method, params, end);
        let world =
            call("Page.createIsolatedWorld", json!({"frameId": self.events.frame}))?["executionContextId"].take();
        let script = json!({"expression": include_str!("checklist.js"), "contextId": world, "returnByValue": true});
        let mut answer = call("Runtime.evaluate", script)?;
        let elements = serde_json::from_value(answer["result"]["value"].take());
        let elements =
            elements.with_context(|| format!("cannot read the page: {}", answer["result"]["description"]))?;
        let picture = wants_screenshot.then(|| call("Page.captureScreenshot", json!({}))).transpose()?;
        let picture = picture.map(|picture| BASE64_STANDARD.decode(picture["data"].as_str().unwrap_or_default()));
        Ok((elements, picture.transpose()?))
    }
}
