//! Layer 4: does the endpoint fail safely when the request is wrong?

mod credentials;
mod fields;
mod leaks;
mod variations;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use utf_engine::words::counted;

use crate::address::Reach;
use crate::client::{Client, Response};
use crate::payload::Payload;
use crate::request::Request;
use crate::secrets::Secrets;
use crate::{Check, FaultKind, Layer, Session, Spec, Verdict};
pub use credentials::Carrier;
use fields::Ranges;
use variations::Refusal;

const MOST_VARIATIONS: usize = 200;
const BETWEEN_REQUESTS: Duration = Duration::from_millis(20);
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Stress {
    ranges: Ranges,
    credentials: Vec<String>,
}

impl Stress {
    pub fn of(request: &Request, spec: &Spec) -> Result<Self> {
        Ok(Self { ranges: Ranges::of(&spec.ranges, request)?, credentials: spec.credentials.clone() })
    }

    pub fn run(
        &self,
        given: &Request,
        usual: &Response,
        client: Client<'_>,
        session: Session<'_>,
        secrets: &mut Secrets,
    ) -> Result<Layer> {
        let client = Client { reach: Reach::Listed("layer 4 is sent"), ..client };
        // A redirect such as for a trailing slash would answer every variation, and the endpoint none.
        let is_same = |next: &&Request| next.method == given.method && next.url.origin() == given.url.origin();
        let request = usual.redirects.iter().take_while(is_same).last().unwrap_or(given);
        if usual.redirects.last().is_some_and(|last| last.method == given.method && last != request) {
            return Ok(Layer::bare(
                4,
                Verdict::Incomplete,
                "a redirect leads to another origin; probe that URL itself",
            ));
        }
        if let Err(fault) = client.addresses(&request.url, Instant::now() + client.time_limit) {
            return Ok(Layer::bare(4, Verdict::Incomplete, fault.message));
        }
        let variations = variations::of(request, &self.ranges, &self.credentials)?;
        // An endpoint that serves logs shows traces by right.
        let always_shown = leaks::in_text(&Payload::of(usual).text).is_some() && usual.status < 400;

        let (mut checks, mut stopped, end) = (Vec::new(), None, Instant::now() + TIME_LIMIT);
        let (mut doubtful, mut discovered) = (None, Vec::new());
        for variation in variations.iter().take(MOST_VARIATIONS) {
            ensure!(!(session.is_cancelled)(), "cancelled");
            let next = Instant::now() + BETWEEN_REQUESTS;
            let answer = client.send_once(&variation.request);
            stopped = match &answer {
                Ok(response) if response.status == 429 => Some("the service asked for fewer requests"),
                Err(fault) if fault.kind == FaultKind::ConnectionRefused => Some("the service stopped answering"),
                _ => (next > end).then_some("the time was up"),
            };
            let status = answer.as_ref().ok().map(|response| response.status);
            let must_be_refused = match &variation.refusal {
                Refusal::Optional => false,
                Refusal::Required => true,
                Refusal::RequiredIfCredential(carrier) => {
                    discovered.contains(&carrier) && !carrier.may_take_any_value()
                }
                Refusal::Telling(carrier) => {
                    if status.is_some_and(denies_access) && !denies_access(usual.status) {
                        carrier.hide(secrets);
                        discovered.push(carrier);
                    }
                    false
                }
            };
            if must_be_refused && status.is_some_and(|status| may_be_spent(request, usual.status, status)) {
                doubtful = status;
            }
            checks.push(match answer {
                Ok(response) => judge(&variation.title, must_be_refused, &response, always_shown),
                Err(fault) => Check::new(false, &variation.title, "an answer", fault.message),
            });
            if stopped.is_some() {
                break;
            }
            std::thread::sleep(next.saturating_duration_since(Instant::now()));
        }
        let is_repeated = |status: u16| client.send_once(request).is_ok_and(|again| again.status == status);
        if stopped.is_none() && doubtful.is_some_and(is_repeated) {
            stopped = Some("good credentials now get the same answer as bad ones, so no refusal was shown");
        }
        let (sent, mut layer) = (checks.len(), Layer::of(4, checks));
        if sent < variations.len() {
            layer.summary += &format!(" ({} not sent)", counted(variations.len() - sent, "variation"));
        }
        if discovered.is_empty() && variations.iter().all(|variation| variation.refusal != Refusal::Required) {
            layer.summary += "; no credential was found to vary";
        }
        Ok(match stopped {
            Some(reason) => layer.cut_short(reason),
            None => layer,
        })
    }
}

fn denies_access(status: u16) -> bool {
    matches!(status, 401 | 403)
}

/// Once a request has deleted or made its thing, it is refused whatever its credentials.
fn may_be_spent(request: &Request, first_status: u16, status: u16) -> bool {
    !request.method.is_safe() && first_status < 300 && matches!(status, 400 | 404 | 409 | 410 | 422)
}

fn judge(title: &str, must_be_refused: bool, response: &Response, ignores_traces: bool) -> Check {
    let status = response.status;
    let leak = leaks::in_text(&Payload::of(response).text).filter(|_| !ignores_traces);
    let faults = [
        (status >= 500).then(|| "a server error".to_owned()),
        (must_be_refused && (200..300).contains(&status)).then(|| "it succeeded".to_owned()),
        leak.map(|kind| format!("the body shows {kind}")),
        response.fault.as_ref().map(|fault| fault.message.clone()),
    ];
    let actual: Vec<String> = [status.to_string()].into_iter().chain(faults.into_iter().flatten()).collect();
    let wanted = if must_be_refused { "a refusal, with no 5xx or stack trace" } else { "no 5xx or stack trace" };
    Check::new(actual.len() == 1, title, wanted, actual.join(", "))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_refusal_is_in_doubt_only_after_a_change() {
        for (method, status, wanted) in
            [("DELETE", 404, true), ("POST", 409, true), ("DELETE", 401, false), ("GET", 404, false)]
        {
            let spec: crate::Spec =
                serde_json::from_value(json!({"url": "http://localhost/", "method": method})).unwrap();
            assert_eq!(may_be_spent(&Request::of(&spec).unwrap(), 200, status), wanted, "{method} {status}");
        }
    }
}
