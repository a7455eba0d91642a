//! Sends a request within its limits, to addresses that the policy admits, and follows redirects by hand.

use std::io::Read;
use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use ureq::config::Config;
use ureq::http::{Method, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{ConnectionDetails, Connector, DefaultConnector, NextTimeout, Transport};
use ureq::{Agent, Error};
use url::Url;

use crate::address::Reach;
use crate::request::{Headers, Request, web_url};
use crate::secrets::Secrets;
use crate::{Fault, FaultKind, Policy};

const MOST_BODY_BYTES: usize = 10 << 20;
const MOST_REDIRECTS: usize = 10;
/// Any other header of the caller's may be a credential.
const FOR_ANY_ORIGIN: [&str; 4] = ["accept", "accept-language", "content-type", "user-agent"];

#[derive(Clone, Copy)]
pub struct Client<'a> {
    pub policy: &'a Policy,
    pub reach: Reach,
    /// For a request, its redirects and its body together.
    pub time_limit: Duration,
}

pub struct Response {
    pub status: u16,
    pub headers: Headers,
    pub body: Vec<u8>,
    /// Why the body is not whole.
    pub fault: Option<Fault>,
    pub elapsed: Duration,
    /// Each request that a redirect led to.
    pub redirects: Vec<Request>,
    /// Every `Set-Cookie` on the way, with the URL that gave it.
    pub cookies: Vec<(Url, String)>,
}

/// Trusts the system's certificates.
pub fn tls() -> TlsConfig {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds quickly with only a C compiler")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    tls.build()
}

impl Client<'_> {
    pub fn addresses(&self, url: &Url, end: Instant) -> Result<Vec<SocketAddr>, Fault> {
        let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        self.policy.resolve(host, port, self.reach, end)
    }

    pub fn send_once(&self, request: &Request) -> Result<Response, Fault> {
        self.exchange(request, Instant::now())
    }

    /// `secrets` holds those of the request.
    pub fn follow(&self, request: &Request, secrets: &Secrets) -> Result<Response, Fault> {
        let (started, mut redirects, mut cookies) = (Instant::now(), Vec::<Request>::new(), Vec::new());
        loop {
            let current = redirects.last().unwrap_or(request);
            let response = self.exchange(current, started).map_err(|fault| match redirects.len() {
                0 => fault,
                _ => Fault { message: format!("after a redirect: {}", fault.message), ..fault },
            })?;
            cookies.extend(response.cookies.iter().cloned());
            let Some(next) = redirected(current, &response, secrets)? else {
                return Ok(Response { redirects, cookies, ..response });
            };
            if redirects.len() == MOST_REDIRECTS {
                return Err(Fault::new(FaultKind::BadRedirect, format!("more than {MOST_REDIRECTS} redirects")));
            }
            redirects.push(next);
        }
    }

    fn exchange(&self, request: &Request, started: Instant) -> Result<Response, Fault> {
        let end = started + self.time_limit;
        let addresses = self.addresses(&request.url, end)?;
        // No proxy, since it would resolve the host again.
        let config = Agent::config_builder()
            .proxy(None)
            .tls_config(tls())
            .user_agent(concat!("utf/", env!("CARGO_PKG_VERSION")))
            .allow_non_standard_methods(true)
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(end.saturating_duration_since(Instant::now())));
        let agent = Agent::with_parts(config.build(), SharedConnector, Pinned(addresses));

        let head = ureq::http::Request::builder().method(request.method.clone()).uri(request.url.as_str());
        let head = request.headers.iter().fold(head, |head, (name, value)| head.header(name, value));
        let usually_has_body = [Method::POST, Method::PUT, Method::PATCH].contains(&request.method);
        let answer = match request.body.as_deref().or(usually_has_body.then_some("")) {
            Some(body) => head.body(body).map_err(Error::from).and_then(|request| agent.run(request)),
            None => head.body(()).map_err(Error::from).and_then(|request| agent.run(request)),
        };
        let (head, body) = answer.map_err(|error| self.fault(error, &request.url))?.into_parts();

        let mut bytes = Vec::new();
        let fault = match body.into_reader().take(MOST_BODY_BYTES as u64 + 1).read_to_end(&mut bytes) {
            Ok(..=MOST_BODY_BYTES) => None,
            Ok(_) => Some(Fault::new(FaultKind::BodyTooLarge, "the body is over the limit of 10 MB")),
            Err(error) => {
                let fault = self.fault(error.into(), &request.url);
                Some(Fault { message: format!("the body did not end: {}", fault.message), ..fault })
            }
        };
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let headers =
            Headers(head.headers.iter().map(|(name, value)| (name.to_string(), text(value.as_bytes()))).collect());
        let cookies = headers.iter().filter(|(name, _)| *name == "set-cookie");
        Ok(Response {
            status: head.status.as_u16(),
            cookies: cookies.map(|(_, cookie)| (request.url.clone(), cookie.to_owned())).collect(),
            headers,
            body: bytes,
            fault,
            elapsed: started.elapsed(),
            redirects: Vec::new(),
        })
    }

    fn fault(&self, error: Error, url: &Url) -> Fault {
        let place = url.authority();
        let of_tls = match &error {
            Error::Rustls(error) => Some(error),
            Error::Io(error) => error.get_ref().and_then(|cause| cause.downcast_ref()),
            _ => None,
        };
        let (kind, message) = match (&error, of_tls) {
            (_, Some(rustls::Error::InvalidCertificate(cause))) => {
                (FaultKind::BadCertificate, format!("the certificate of {place} is not trusted: {cause}"))
            }
            (_, Some(cause)) => (FaultKind::ConnectionFailed, format!("TLS with {place} failed: {cause}")),
            (Error::Timeout(_), _) => {
                (FaultKind::TimedOut, format!("{place} timed out after {} s", self.time_limit.as_secs_f64()))
            }
            (Error::Io(cause), _) => return Fault::of_connection(cause, place),
            _ => (FaultKind::ConnectionFailed, format!("the connection to {place} failed: {error}")),
        };
        Fault::new(kind, message)
    }
}

/// The request that a redirect asks for, if the response is one.
fn redirected(from: &Request, response: &Response, secrets: &Secrets) -> Result<Option<Request>, Fault> {
    let is_redirect = matches!(response.status, 301..=303 | 307 | 308);
    let Some(location) = response.headers.get("location").filter(|_| is_redirect) else { return Ok(None) };
    let url = web_url(&from.url.join(&location).map_or(location, String::from));
    let mut url =
        url.map_err(|error| Fault::new(FaultKind::BadRedirect, format!("a redirect is not followed: {error}")))?;
    url.set_password(None).and(url.set_username("")).ok();
    url.set_fragment(None);
    let mut next = Request { url, ..from.clone() };
    if (response.status == 303 && from.method != Method::HEAD) || (response.status < 303 && from.method == Method::POST)
    {
        (next.method, next.body) = (Method::GET, None);
        next.headers.set("content-type", None);
    }
    if next.url.origin() == from.url.origin() {
        response.cookies.iter().for_each(|(_, cookie)| next.headers.take_cookie(cookie));
        return Ok(Some(next));
    }
    next.headers
        .0
        .retain(|(name, value)| FOR_ANY_ORIGIN.contains(&name.as_str()) && secrets.hidden_in(value) == *value);
    let target = &next.url[url::Position::BeforePath..];
    // A body may hold a credential under any name.
    if next.body.is_some() || secrets.hidden_in(target) != target {
        let message =
            format!("a redirect is not followed: it would take the body or a credential to {}", next.url.authority());
        return Err(Fault::new(FaultKind::BadRedirect, message));
    }
    Ok(Some(next))
}

/// Gives the addresses that were admitted, whatever the name resolves to by now.
#[derive(Debug)]
struct Pinned(Vec<SocketAddr>);

impl Resolver for Pinned {
    fn resolve(&self, _: &Uri, _: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, Error> {
        const MOST: usize = 16;
        let mut addresses = self.empty();
        self.0.iter().take(MOST).for_each(|address| addresses.push(*address));
        Ok(addresses)
    }
}

/// One for the process, so that the system's certificates are read once.
#[derive(Debug)]
struct SharedConnector;

impl Connector for SharedConnector {
    type Out = Box<dyn Transport>;

    fn connect(&self, details: &ConnectionDetails, chained: Option<()>) -> Result<Option<Self::Out>, Error> {
        static CONNECTOR: LazyLock<DefaultConnector> = LazyLock::new(DefaultConnector::default);
        CONNECTOR.connect(details, chained)
    }
}
