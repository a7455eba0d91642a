//! Which addresses a probe may reach.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;
use std::sync::mpsc::channel;
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use ipnet::IpNet;
use url::Host;

use crate::{Fault, FaultKind};

/// From the user's own settings, and never from a project or a call.
#[derive(Debug, Clone)]
pub struct Policy {
    pub allowed: Vec<HostRule>,
    /// These win over everything else.
    pub denied: Vec<HostRule>,
    pub allows_public: bool,
    /// Where the user keeps these, for messages.
    pub source: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Usual,
    /// Loopback and listed hosts only, for the reason given.
    Listed(&'static str),
}

/// A name, `*.name`, an address or a network, perhaps with a port.
#[derive(Debug, Clone, PartialEq)]
pub struct HostRule {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Debug, Clone, PartialEq)]
enum Hosts {
    Name(String),
    /// With its leading dot.
    Under(String),
    Network(IpNet),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Class {
    Loopback,
    Public,
    Closed(&'static str),
}

impl FromStr for HostRule {
    type Err = anyhow::Error;

    fn from_str(given: &str) -> Result<Self> {
        let given = given.trim();
        if let Ok(network) = given.parse().or_else(|_| given.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self { hosts: Hosts::Network(network), port: None });
        }
        let wanted =
            || format!("`{given}` is no host; write it as api.internal, *.internal, 10.0.0.5:8080 or 10.0.0.0/24");
        let (host, port) = match given.rsplit_once(':').filter(|_| !given.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse::<u16>().with_context(wanted)?)),
            None => (given, None),
        };
        let parent = host.strip_prefix("*.");
        ensure!(!parent.unwrap_or(host).contains('*'), wanted());
        let hosts = match Host::parse(parent.unwrap_or(host)).with_context(wanted)? {
            Host::Domain(name) if parent.is_some() => Hosts::Under(format!(".{}", plain(&name))),
            Host::Domain(name) => Hosts::Name(plain(&name)),
            Host::Ipv4(address) => Hosts::Network(IpAddr::from(address).into()),
            Host::Ipv6(address) => Hosts::Network(IpAddr::from(address).into()),
        };
        Ok(Self { hosts, port })
    }
}

fn plain(host: &str) -> String {
    host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase()
}

impl HostRule {
    fn covers(&self, name: &str, address: Option<IpAddr>, port: u16) -> bool {
        self.port.is_none_or(|own| own == port)
            && match &self.hosts {
                Hosts::Name(own) => own == name,
                Hosts::Under(parent) => name.ends_with(parent),
                Hosts::Network(network) => address.is_some_and(|address| network.contains(&address.to_canonical())),
            }
    }
}

impl Policy {
    /// The rule itself: whether `host`, which resolved to `address`, may be reached. An error says why not.
    fn admits(&self, host: &str, address: SocketAddr, reach: Reach) -> Result<(), String> {
        let (name, ip, source) = (plain(host), address.ip(), &self.source);
        let lists = |rules: &[HostRule]| rules.iter().any(|rule| rule.covers(&name, Some(ip), address.port()));
        let shown = if name == ip.to_string() { name.clone() } else { format!("{name} ({ip})") };
        let remedy = format!("the user can list it under probe.allowed_hosts in {source}");
        match (class(ip), reach) {
            _ if lists(&self.denied) => Err(format!("{shown} is under probe.denied_hosts in {source}")),
            _ if lists(&self.allowed) => Ok(()),
            (Class::Loopback, _) => Ok(()),
            (Class::Closed(kind), _) => Err(format!("{shown} is {kind}; {remedy}")),
            (Class::Public, Reach::Listed(reason)) => {
                Err(format!("{shown} is not loopback, and {reason} only to listed hosts; {remedy}"))
            }
            (Class::Public, _) if !self.allows_public => Err(format!("public hosts are turned off; {remedy}")),
            (Class::Public, _) => Ok(()),
        }
    }

    /// The addresses that may be used for a host. The caller connects to these, and never resolves it again.
    pub(crate) fn resolve(&self, host: &str, port: u16, reach: Reach, end: Instant) -> Result<Vec<SocketAddr>, Fault> {
        let name = plain(host);
        let refused = |message| Fault::new(FaultKind::NotAllowed, message);
        let found: Vec<IpAddr> = if let Ok(address) = name.parse() {
            vec![address]
        } else if name == "localhost" || name.ends_with(".localhost") {
            vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
        } else if self.allows_public || self.allowed.iter().any(|rule| rule.covers(&name, None, port)) {
            look_up(&name, end)?
        } else {
            return Err(refused(format!("{name} is not listed, and public hosts are turned off in {}", self.source)));
        };
        let addresses = found.into_iter().map(|address| SocketAddr::new(address, port));
        let (admitted, others): (Vec<_>, Vec<_>) =
            addresses.map(|address| self.admits(&name, address, reach).map(|()| address)).partition(Result::is_ok);
        // A service may listen on all of a name's addresses, so denying one denies the name.
        let is_denied =
            |rule: &HostRule| matches!(rule.hosts, Hosts::Network(_)) && rule.port.is_none_or(|own| own == port);
        match others.into_iter().find_map(Result::err) {
            Some(reason) if admitted.is_empty() || self.denied.iter().any(is_denied) => Err(refused(reason)),
            _ => Ok(admitted.into_iter().flatten().collect()),
        }
    }
}

/// On a thread, since the system's resolver has no time limit.
fn look_up(name: &str, end: Instant) -> Result<Vec<IpAddr>, Fault> {
    let (sender, answer) = channel();
    let asked = (name.to_owned(), 0);
    std::thread::spawn(move || sender.send(asked.to_socket_addrs()));
    match answer.recv_timeout(end.saturating_duration_since(Instant::now())) {
        Ok(Ok(found)) => Ok(found.map(|address| address.ip()).collect()),
        Ok(Err(error)) => Err(Fault::new(FaultKind::HostNotFound, format!("cannot resolve {name}: {error}"))),
        Err(_) => Err(Fault::new(FaultKind::TimedOut, format!("timed out while resolving {name}"))),
    }
}

const PRIVATE: Class = Class::Closed("a private address");
const LINK_LOCAL: Class = Class::Closed("a link-local address");
const RESERVED: Class = Class::Closed("a reserved address");

fn class(address: IpAddr) -> Class {
    match address.to_canonical() {
        address if address.is_loopback() => Class::Loopback,
        address if address.is_unspecified() => Class::Closed("an address to listen on (try localhost)"),
        IpAddr::V4(address) => class_of_v4(address),
        IpAddr::V6(address) => class_of_v6(address),
    }
}

fn class_of_v4(address: Ipv4Addr) -> Class {
    match address.octets() {
        _ if address.is_private() => PRIVATE,
        _ if address.is_link_local() => LINK_LOCAL,
        // Carrier-grade NAT, and Azure's host agent.
        [100, 64..=127, ..] | [168, 63, 129, 16] => PRIVATE,
        _ if address.is_documentation() => RESERVED,
        [0 | 127 | 224..=255, ..] | [192, 0, 0, _] | [192, 88, 99, _] | [198, 18..=19, ..] => RESERVED,
        _ => Class::Public,
    }
}

fn class_of_v6(address: Ipv6Addr) -> Class {
    let carried = |high: u16, low: u16| class_of_v4(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        _ if address.is_unique_local() => PRIVATE,
        _ if address.is_unicast_link_local() => LINK_LOCAL,
        // NAT64 and 6to4 lead to the IPv4 address inside them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => carried(high, low),
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x3fff, ..] => RESERVED,
        [0x2000..0x4000, ..] => Class::Public,
        _ => RESERVED,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRESS: Reach = Reach::Listed("variations go");

    fn policy(allowed: &[&str], denied: &[&str]) -> Policy {
        let rules = |rules: &[&str]| rules.iter().map(|rule| rule.parse().unwrap()).collect();
        Policy { allowed: rules(allowed), denied: rules(denied), allows_public: true, source: "settings".into() }
    }

    fn admits(policy: &Policy, host: &str, address: &str, reach: Reach) -> bool {
        policy.admits(host, SocketAddr::new(address.parse().unwrap(), 80), reach).is_ok()
    }

    #[test]
    fn only_loopback_and_public_addresses_are_open() {
        let open =
            "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1 64:ff9b::808:808";
        let closed = "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 \
            0.0.0.0 0.1.2.3 192.0.0.192 198.18.0.1 224.0.0.1 255.255.255.255 :: fd00:ec2::254 fe80::1 fec0::1 ff02::1 \
            ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a9fe:a9fe 64:ff9b::7f00:1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1";
        for (addresses, wanted) in [(open, true), (closed, false)] {
            for address in addresses.split_whitespace() {
                assert_eq!(admits(&policy(&[], &[]), "any.test", address, Reach::Usual), wanted, "{address}");
            }
        }
    }

    #[test]
    fn a_list_opens_just_what_it_names() {
        let listed = policy(&["API.internal", "*.corp.test", "10.1.0.0/16", "10.2.0.1:8080", "[fd00::1]:80"], &[]);
        for (host, address, wanted) in [
            ("api.internal.", "10.9.9.9", true),
            ("xapi.internal", "10.9.9.9", false),
            ("a.b.corp.test", "10.9.9.9", true),
            ("evilcorp.test", "10.9.9.9", false),
            ("any.test", "10.1.2.3", true),
            ("any.test", "::ffff:10.1.2.3", true),
            ("any.test", "10.2.0.1", false),
            ("any.test", "fd00::1", true),
        ] {
            assert_eq!(admits(&listed, host, address, Reach::Usual), wanted, "{host} {address}");
        }
    }

    #[test]
    fn variations_need_loopback_or_a_listed_host() {
        let listed = policy(&["staging.test"], &[]);
        assert!(
            admits(&listed, "localhost", "127.0.0.1", STRESS) && admits(&listed, "staging.test", "8.8.8.8", STRESS)
        );
        assert!(!admits(&listed, "other.test", "8.8.8.8", STRESS));
    }

    #[test]
    fn a_denial_wins_and_public_hosts_can_be_turned_off() {
        let strict = Policy { allows_public: false, ..policy(&["db.test"], &["db.test", "127.0.0.1:80"]) };
        for (host, address) in [("db.test", "10.0.0.1"), ("localhost", "127.0.0.1"), ("any.test", "8.8.8.8")] {
            assert!(!admits(&strict, host, address, Reach::Usual), "{host}");
        }
    }

    #[test]
    fn what_is_no_host_is_refused() {
        for rule in ["", "*", "http://a.test", "a.test/path", "a.*.test", "a.test:http", "10.0.0.0/33"] {
            assert!(rule.parse::<HostRule>().is_err(), "{rule}");
        }
    }
}
