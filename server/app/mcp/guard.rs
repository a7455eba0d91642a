//! What every HTTP request must pass: the rate, its Host, its Origin and the token.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use subtle::ConstantTimeEq;

const REQUESTS_PER_SECOND: NonZeroU32 = NonZeroU32::new(20).unwrap();
const BURST: NonZeroU32 = NonZeroU32::new(100).unwrap();

pub(super) struct Guard {
    token: String,
    hosts: Vec<String>,
    /// By address for those with the token. All others share one allowance, and so cannot lock its holders out.
    rates: DefaultKeyedRateLimiter<Option<IpAddr>>,
}

impl Guard {
    pub fn new(token: String, mut hosts: Vec<String>) -> Self {
        hosts.extend(["localhost", "127.0.0.1", "::1"].map(str::to_owned));
        Self { token, hosts, rates: RateLimiter::keyed(Quota::per_second(REQUESTS_PER_SECOND).allow_burst(BURST)) }
    }

    fn refusal(&self, headers: &HeaderMap, address: IpAddr) -> Option<Response> {
        let header = |name: HeaderName| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let credentials = header(AUTHORIZATION).and_then(|value| value.split_once(' '));
        let has_token = credentials.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && token.trim().as_bytes().ct_eq(self.token.as_bytes()).into()
        });
        let host = header(HOST).unwrap_or_default();
        let is_own_origin =
            |origin: &str| origin.split_once("://").is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(host));
        Some(if self.rates.check_key(&has_token.then_some(address)).is_err() {
            (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, "1")], "Too many requests. Wait a second.").into_response()
        } else if !self.knows(host) {
            (StatusCode::FORBIDDEN, "This Host is not allowed. Start the server with --allow-host.").into_response()
        } else if !header(ORIGIN).is_none_or(is_own_origin) {
            (StatusCode::FORBIDDEN, "Pages of another Origin may not use this server.").into_response()
        } else if !has_token {
            let advice = "Send `Authorization: Bearer TOKEN`. The server says at its start where the token is.";
            (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], advice).into_response()
        } else {
            return None;
        })
    }

    fn knows(&self, host: &str) -> bool {
        host.parse::<Authority>().is_ok_and(|given| {
            let name = given.host().trim_matches(['[', ']']);
            self.hosts.iter().any(|known| known.eq_ignore_ascii_case(name) || known.eq_ignore_ascii_case(host))
        })
    }
}

pub(super) async fn admit(
    State(guard): State<Arc<Guard>>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    if let Some(refusal) = guard.refusal(request.headers(), client.ip()) {
        return refusal;
    }
    // Nothing further in can then log or store it.
    request.headers_mut().remove(AUTHORIZATION);
    next.run(request).await
}
