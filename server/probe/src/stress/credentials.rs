//! The headers, cookies and query parameters of a request, of which any may be what lets it in.

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use url::form_urlencoded;
use utf_engine::words::is_any_of;

use crate::request::Request;
use crate::secrets::{Secrets, names};

/// So many of unknown purpose are tried.
const MOST_SUSPECTS: usize = 10;

/// Headers that HTTP or browsers give another purpose. One that ends in a hyphen is the start of a name.
const PLAIN_HEADERS: &str = "accept accept- cache-control connection content- cookie date expect host if- origin pragma \
    prefer range referer sec- te traceparent tracestate upgrade user-agent x-requested-with";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Place {
    Header,
    Cookie,
    Query,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Carrier {
    place: Place,
    name: String,
    value: String,
}

impl Carrier {
    fn all(request: &Request) -> Vec<Self> {
        let carrier = |place, name: &str, value: &str| Self { place, name: name.to_owned(), value: value.to_owned() };
        let cookies = request.headers.get("cookie").unwrap_or_default();
        let cookies = cookies.split(';').filter_map(|pair| pair.trim().split_once('='));
        let headers = request.headers.iter().map(|(name, value)| carrier(Place::Header, name, value));
        headers
            .chain(cookies.map(|(name, value)| carrier(Place::Cookie, name, value)))
            .chain(request.url.query_pairs().map(|(name, value)| carrier(Place::Query, &name, &value)))
            .collect()
    }

    /// Those of these names, which the caller says are credentials.
    fn named(request: &Request, names: &[String]) -> Vec<Self> {
        let is_named = |carrier: &Self| names.iter().any(|name| name.trim().eq_ignore_ascii_case(&carrier.name));
        Self::all(request).into_iter().filter(is_named).collect()
    }

    pub fn require(request: &Request, names: &[String]) -> Result<()> {
        for name in names {
            ensure!(
                !Self::named(request, std::slice::from_ref(name)).is_empty(),
                "credentials: the request has no header, cookie or query parameter `{name}`"
            );
        }
        Ok(())
    }

    /// Those that are credentials by their names or their form, or by the caller's word.
    pub fn known(request: &Request, names: &[String]) -> Vec<Self> {
        let named = Self::named(request, names);
        let is_known = |carrier: &Self| {
            named.contains(carrier)
                || names::is_credential(&carrier.name)
                || carrier.scheme().is_some_and(|scheme| is_any_of(scheme, &["bearer"]))
        };
        Self::all(request).into_iter().filter(is_known).collect()
    }

    /// Those that only the service's answers can show to be credentials.
    pub fn suspects(request: &Request) -> Vec<Self> {
        Self::all(request).into_iter().filter(|carrier| !carrier.is_plain_header()).take(MOST_SUSPECTS).collect()
    }

    fn is_plain_header(&self) -> bool {
        let is_it = |plain: &str| if plain.ends_with('-') { self.name.starts_with(plain) } else { self.name == plain };
        self.place == Place::Header && PLAIN_HEADERS.split(' ').any(is_it)
    }

    /// A guard against forged requests may rightly ask only that it is there.
    pub fn may_take_any_value(&self) -> bool {
        ["csrf", "xsrf"].iter().any(|word| names::letters(&self.name).contains(word))
    }

    fn scheme(&self) -> Option<&str> {
        Some(self.value.split_once(' ').filter(|_| self.place == Place::Header)?.0)
    }

    pub fn title(&self) -> String {
        format!("the {} {}", ["header", "cookie", "parameter"][self.place as usize], self.name)
    }

    pub fn hide(&self, secrets: &mut Secrets) {
        if !names::is_secret_parameter(&self.name) {
            secrets.learn_name(&self.name);
        }
        match self.place {
            Place::Header => secrets.learn_header(&self.name, &self.value),
            Place::Cookie | Place::Query => secrets.learn(&self.name, &self.value),
        }
    }

    /// None removes it.
    pub fn replace(&self, request: &mut Request, token: Option<&str>) {
        let in_pairs = |text: &str, joint: &str| {
            let is_own = |name: &str| {
                name.trim() == self.name || form_urlencoded::parse(name.as_bytes()).any(|(name, _)| name == self.name)
            };
            let pairs = text.split(joint).filter_map(|pair| match pair.split_once('=') {
                Some((name, _)) if is_own(name) => token.map(|token| format!("{name}={token}")),
                _ => Some(pair.to_owned()),
            });
            pairs.reduce(|all, pair| format!("{all}{joint}{pair}"))
        };
        let in_header = |token: &str| match self.scheme() {
            Some(scheme) if scheme.eq_ignore_ascii_case("basic") => {
                format!("{scheme} {}", BASE64_STANDARD.encode(format!("{token}:{token}")))
            }
            Some(scheme) => format!("{scheme} {token}").trim_end().to_owned(),
            None => token.to_owned(),
        };
        match self.place {
            Place::Header => request.headers.set(&self.name, token.map(in_header)),
            Place::Cookie => {
                let cookies = request.headers.get("cookie").and_then(|cookies| in_pairs(&cookies, ";"));
                request.headers.set("cookie", cookies);
            }
            Place::Query => {
                let query = request.url.query().and_then(|query| in_pairs(query, "&"));
                request.url.set_query(query.as_deref());
            }
        }
    }
}
