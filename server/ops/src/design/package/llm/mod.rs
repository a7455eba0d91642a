//! Test cases from a model, through the chat completions that every provider here offers.

mod provider;
mod variables;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};
use serde_json::{Value, json};
use url::Url;
use utf_design::package::prompt::{CRITERIA_PER_REQUEST, instructions, items_in, question};
use utf_design::package::{Criterion, Diagnostic, Fault, Ids, Redactor, TestCase, read_cases};
use utf_runner::shortened;

use super::DesignPackage;
use super::result::Provenance;
use crate::Context;
use crate::http::client_for;
use provider::{PROVIDERS, Provider};
use variables::Variables;

const MOST_ANSWER_BYTES: u64 = 8 << 20;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// What only the command line may set.
pub struct Tuning {
    pub env_file: Option<PathBuf>,
    /// For each try of each request.
    pub timeout_seconds: u32,
    pub retries: u8,
    pub max_tokens: Option<u32>,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { env_file: None, timeout_seconds: 120, retries: 2, max_tokens: None }
    }
}

pub(super) struct Client<'a> {
    context: &'a Context<'a>,
    tuning: &'a Tuning,
    provider: &'static Provider,
    model: String,
    url: Url,
    key: Option<String>,
    redactor: Redactor,
}

struct Failure {
    cause: String,
    is_passing: bool,
    asked_wait: Option<Duration>,
}

impl<'a> Client<'a> {
    pub fn new(request: &'a DesignPackage, context: &'a Context<'a>) -> Result<Self> {
        let (provider, tuning) = (Provider::named(request.provider.as_deref())?, &request.tuning);
        let variables = tuning.env_file.as_deref().map(|path| Variables::with_file(path, context));
        let variables = variables.transpose()?.unwrap_or_default();
        let (url, key) = provider.access(&variables)?;
        let model = request.model.clone().map_or_else(|| provider.model(&variables), Ok)?;
        let names = PROVIDERS.iter().map(Provider::key_variable);
        let keys = names.flat_map(|name| [variables.in_file(&name), Variables::of_process(&name)]).flatten();
        Ok(Self { context, tuning, provider, model, url, key, redactor: Redactor::new(keys) })
    }

    /// Whatever goes wrong with the model is a diagnostic, and nothing stands in for the cases that it did not give.
    pub fn design(
        &self,
        title: &str,
        criteria: &[Criterion],
        ids: &mut Ids,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(Vec<TestCase>, Provenance)> {
        let (mut cases, mut redacted_texts) = (Vec::new(), 0);
        let batches = criteria.chunks(CRITERIA_PER_REQUEST);
        self.context.progress.stage("Asking the model", batches.len());
        for (batch, number) in batches.zip(1..) {
            let (question, redacted) = question(title, batch, &self.redactor);
            redacted_texts += redacted;
            let body = match self.ask(&self.request_body(title, &question))? {
                Ok(body) => body,
                Err(cause) => {
                    diagnostics.push(Fault::RequestFailed.saying(format!("request {number}: {cause}")));
                    break;
                }
            };
            let source = format!("answer {number}");
            match self.items(&body) {
                Ok(items) => {
                    let mut answered = read_cases(&items, &source, diagnostics);
                    ids.settle(&mut answered);
                    cases.extend(answered);
                }
                Err(error) => diagnostics.push(Fault::BadAnswer.saying(format!("{source}: {error:#}"))),
            }
            self.context.progress.step();
        }
        let (provider, model) = (Some(self.provider.name), Some(self.model.clone()));
        Ok((cases, Provenance { backend: "llm", provider, model, redaction: true, redacted_texts }))
    }

    fn request_body(&self, title: &str, question: &str) -> String {
        let mut body = json!({
            "model": self.model,
            "messages": [{"role": "system", "content": instructions(title, &self.redactor)}, {"role": "user", "content": question}],
            "response_format": {"type": "json_object"},
        });
        if let Some(most) = self.tuning.max_tokens {
            body[self.provider.token_limit] = most.into();
        }
        body.to_string()
    }

    /// The answer's body, or why there is none. It fails only if it is cancelled.
    fn ask(&self, request: &str) -> Result<Result<Vec<u8>, String>> {
        let (mut tries, mut wait) = (0, FIRST_WAIT);
        loop {
            self.context.stop_if_cancelled()?;
            tries += 1;
            let Failure { cause, is_passing, asked_wait } = match self.try_once(request) {
                Ok(body) => return Ok(Ok(body)),
                Err(failure) => failure,
            };
            let cause =
                format!("{} {}", self.url.host_str().unwrap_or_default(), self.redactor.without_secrets(&cause));
            let cause = shortened(&cause, 300);
            if !is_passing || tries > u16::from(self.tuning.retries) || asked_wait > Some(LONGEST_WAIT) {
                return Ok(Err(if tries == 1 { cause.to_string() } else { format!("{cause}, after {tries} tries") }));
            }
            let end = Instant::now() + asked_wait.unwrap_or(wait);
            while Instant::now() < end && !self.context.progress.is_cancelled() {
                std::thread::sleep(Duration::from_millis(50));
            }
            wait = LONGEST_WAIT.min(wait * 2);
        }
    }

    fn try_once(&self, body: &str) -> Result<Vec<u8>, Failure> {
        let seconds = self.tuning.timeout_seconds;
        let unanswered = |error: ureq::Error| {
            let (cause, is_passing) = match error {
                ureq::Error::Timeout(_) => (format!("did not answer in time (the limit is {seconds} s)"), true),
                ureq::Error::BodyExceedsLimit(_) => (format!("sent over {} MB", MOST_ANSWER_BYTES >> 20), false),
                ureq::Error::BadUri(_) | ureq::Error::Http(_) => ("has a malformed address".to_owned(), false),
                error => (format!("gave no answer: {error}"), true),
            };
            Failure { cause, is_passing, asked_wait: None }
        };
        let request = client_for(&self.url, Duration::from_secs(seconds.into())).post(self.url.as_str());
        // A model is silent for as long as it writes.
        let mut request = request.config().timeout_per_read(None).build().content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = request.send(body).map_err(unanswered)?;
        let answer = response.body_mut().with_config().limit(MOST_ANSWER_BYTES).read_to_vec().map_err(unanswered)?;
        let status = response.status();
        if status.is_success() {
            return Ok(answer);
        }
        let asked_wait = response.headers().get("retry-after").and_then(|wait| wait.to_str().ok()?.parse().ok());
        let said = match status.is_redirection() {
            true => Some("a redirect is not followed".to_owned()),
            false => error_in(&serde_json::from_slice(&answer).unwrap_or_default()),
        };
        Err(Failure {
            cause: format!("answered {}{}", status.as_u16(), said.map_or_else(String::new, |said| format!(": {said}"))),
            is_passing: status.is_server_error() || matches!(status.as_u16(), 408 | 429),
            asked_wait: asked_wait.map(Duration::from_secs),
        })
    }

    fn items(&self, body: &[u8]) -> Result<Vec<Value>> {
        let body: Value = serde_json::from_slice(body).context("it is no chat completion")?;
        let choice = &body["choices"][0];
        let refusal = choice["message"]["refusal"].as_str().filter(|said| !said.is_empty()).map(str::to_owned);
        match (refusal.or_else(|| error_in(&body)), choice["finish_reason"].as_str()) {
            (Some(said), _) => bail!("it is a refusal: {}", shortened(&self.redactor.without_secrets(&said), 300)),
            (_, Some("length")) => bail!("it was cut short at the limit of tokens"),
            (_, Some("content_filter")) => bail!("it was cut short by the provider's filter"),
            _ => {}
        }
        let content = choice["message"]["content"].as_str().context("it holds no message")?;
        items_in(&self.redactor.without_keys(content))
    }
}

fn error_in(body: &Value) -> Option<String> {
    body["error"]["message"].as_str().or(body["error"].as_str()).map(str::to_owned)
}
