//! The HTTP client for services that the user has named. Probes have their own, which checks each address.

use std::time::Duration;

use ureq::Agent;
use url::{Host, Url};

/// A client for one address. It trusts the system's certificates and uses the environment's proxy, except for
/// loopback. It follows no redirect and takes no status for an error, since what to send where is the caller's to say.
pub fn client_for(url: &Url, time_limit: Duration) -> Agent {
    let config = Agent::config_builder()
        .tls_config(utf_probe::tls())
        .user_agent(concat!("utf/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_per_read(Some(Duration::from_secs(60)))
        .timeout_global(Some(time_limit));
    if is_loopback(url) { config.proxy(None) } else { config }.build().new_agent()
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
