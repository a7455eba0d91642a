//! A SOCKS5 proxy (RFC 1928) through which the browser makes every connection. The browser resolves no name itself, so
//! the address rule holds for redirects, frames, workers and WebSockets alike.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use url::Url;

use crate::address::Reach;
use crate::{Fault, FaultKind, Policy};

const PATIENCE: Duration = Duration::from_secs(10);
/// For all of a page's responses together.
const MOST_BYTES: u64 = 200 << 20;

pub struct Gate {
    pub address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    /// With none, nothing gets through.
    policy: Option<Policy>,
    is_closed: AtomicBool,
    bytes_left: Mutex<u64>,
    /// By host and port.
    faults: Mutex<BTreeMap<(String, u16), Fault>>,
}

impl Gate {
    pub fn open(policy: Option<&Policy>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let shared = Arc::new(Shared {
            policy: policy.cloned(),
            is_closed: AtomicBool::new(false),
            bytes_left: Mutex::new(MOST_BYTES),
            faults: Mutex::default(),
        });
        let gate = Self { address: listener.local_addr()?, shared: shared.clone() };
        std::thread::spawn(move || {
            for browser in listener.incoming().take_while(|_| !shared.is_closed.load(Ordering::SeqCst)).flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || shared.serve(browser));
            }
        });
        Ok(gate)
    }

    /// Why a connection for this URL failed, of which the browser knows only that it did.
    pub fn fault_of(&self, url: &str) -> Option<Fault> {
        let url = Url::parse(url).ok()?;
        let place = (url.host_str()?.trim_matches(['[', ']']).to_owned(), url.port_or_known_default()?);
        self.shared.faults.lock().unwrap_or_else(PoisonError::into_inner).get(&place).cloned()
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::SeqCst);
        // Wakes the listener.
        TcpStream::connect(self.address).ok();
    }
}

impl Shared {
    fn serve(&self, mut browser: TcpStream) -> io::Result<()> {
        let Some(policy) = &self.policy else { return Ok(()) };
        browser.set_read_timeout(Some(PATIENCE))?;
        let (host, port) = destination(&mut browser)?;
        let record =
            |fault| self.faults.lock().unwrap_or_else(PoisonError::into_inner).insert((host.clone(), port), fault);
        let server = connect(policy, &host, port).map_err(record).ok();
        browser.write_all(&[5, u8::from(server.is_none()), 0, 1, 0, 0, 0, 0, 0, 0])?;
        let Some(mut server) = server else { return Ok(()) };
        browser.set_read_timeout(None)?;
        browser.set_nodelay(true).and(server.set_nodelay(true))?;

        let (mut from_browser, mut to_server) = (browser.try_clone()?, server.try_clone()?);
        std::thread::spawn(move || {
            io::copy(&mut from_browser, &mut to_server).ok();
            to_server.shutdown(Shutdown::Both)
        });
        let mut buffer = vec![0; 1 << 16];
        while let Ok(count @ 1..) = server.read(&mut buffer) {
            if !self.spend(count as u64) {
                record(Fault::new(FaultKind::BodyTooLarge, "the page's responses are over the limit of 200 MB"));
                break;
            } else if browser.write_all(&buffer[..count]).is_err() {
                break;
            }
        }
        browser.shutdown(Shutdown::Both)
    }

    fn spend(&self, bytes: u64) -> bool {
        let mut left = self.bytes_left.lock().unwrap_or_else(PoisonError::into_inner);
        *left = left.saturating_sub(bytes);
        *left > 0
    }
}

fn read<const N: usize>(stream: &mut TcpStream) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).map(|()| bytes)
}

/// Bytes that follow their count.
fn read_counted(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; read::<1>(stream)?[0].into()];
    stream.read_exact(&mut bytes).map(|()| bytes)
}

fn destination(browser: &mut TcpStream) -> io::Result<(String, u16)> {
    let (_version, _methods) = (read::<1>(browser)?, read_counted(browser)?);
    browser.write_all(&[5, 0])?;
    let host = match read::<4>(browser)? {
        [5, 1, _, 1] => Ipv4Addr::from(read::<4>(browser)?).to_string(),
        [5, 1, _, 3] => String::from_utf8_lossy(&read_counted(browser)?).into_owned(),
        [5, 1, _, 4] => Ipv6Addr::from(read::<16>(browser)?).to_string(),
        _ => return Err(io::ErrorKind::Unsupported.into()),
    };
    Ok((host, u16::from_be_bytes(read(browser)?)))
}

fn connect(policy: &Policy, host: &str, port: u16) -> Result<TcpStream, Fault> {
    let mut fault = Fault::new(FaultKind::HostNotFound, format!("cannot resolve {host}"));
    for address in policy.resolve(host, port, Reach::Usual, Instant::now() + PATIENCE)? {
        match TcpStream::connect_timeout(&address, PATIENCE) {
            Ok(server) => return Ok(server),
            Err(_) if fault.kind == FaultKind::ConnectionRefused => {}
            Err(error) => fault = Fault::of_connection(&error, &format!("{host}:{port}")),
        }
    }
    Err(fault)
}
