//! Starts an installed browser for the length of one piece of work.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};
use utf_runner::{Observer, Transcript, supervise};

use super::gate::Gate;

const START_LIMIT: Duration = Duration::from_secs(60);

const NAMES: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
];

const FLAGS: [&str; 16] = [
    "--headless",
    "--remote-debugging-port=0",
    "--window-size=1280,800",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--password-store=basic",
    "--use-mock-keychain",
    // No traffic of the browser's own.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-features=AutofillServerCommunication,MediaRouter,OptimizationHints,PreconnectToSearch,Translate",
    // No way round the proxy.
    "--disable-quic",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
];

/// `source` is where the user keeps the setting.
pub fn find(setting: Option<&Path>, source: &str) -> Result<PathBuf> {
    match setting {
        Some(path) => {
            which::which(path).with_context(|| format!("probe.browser in {source}: cannot run {}", path.display()))
        }
        None => NAMES.iter().find_map(|name| which::which(name).ok()).with_context(|| {
            format!("no Chromium or Chrome is on PATH; install one, or set probe.browser in {source}")
        }),
    }
}

struct Watch<'a> {
    output: Transcript,
    endpoint: Sender<String>,
    is_done: &'a AtomicBool,
}

impl Observer for Watch<'_> {
    fn line(&mut self, line: &str) {
        self.output.line(line);
        line.strip_prefix("DevTools listening on ").map(|endpoint| self.endpoint.send(endpoint.to_owned()));
    }

    fn is_cancelled(&self) -> bool {
        self.is_done.load(Ordering::SeqCst)
    }
}

/// Ends the browser even if the work panics.
struct Done<'a>(&'a AtomicBool);

impl Drop for Done<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

/// `work` is given the DevTools URL, and has `time_limit`. When this returns, the browser and its profile are gone.
pub fn with_browser<T>(program: &Path, time_limit: Duration, work: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let profile = tempfile::Builder::new().prefix("utf-browser-").tempdir().context("cannot make a browser profile")?;
    // The page gets a context with a gate of its own. Whatever else the browser tries ends here.
    let dead_end = Gate::open(None)?;
    let (command, is_done) = (command(program, profile.path(), dead_end.address)?, AtomicBool::new(false));
    std::thread::scope(|scope| {
        let ((endpoint, started), done) = (channel(), Done(&is_done));
        let mut watch = Watch { output: Transcript::default(), endpoint, is_done: &is_done };
        let deadline = Instant::now() + 2 * START_LIMIT + time_limit;
        let supervisor = scope.spawn(move || supervise(command, deadline, &mut watch).map(|_| watch.output.text()));
        let outcome = started.recv_timeout(START_LIMIT).map(|endpoint| work(&endpoint));
        drop(done);
        let output = supervisor.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let output = output.with_context(|| format!("cannot start {}", program.display()))?;
        outcome
            .unwrap_or_else(|_| bail!("{} did not start: {}", program.display(), utf_runner::shortened(&output, 1000)))
    })
}

fn command(program: &Path, profile: &Path, proxy: SocketAddr) -> Result<Command> {
    let mut command = Command::new(program);
    command
        .args(FLAGS)
        .arg(format!("--proxy-server=socks5://{proxy}"))
        .arg(format!("--user-data-dir={}", profile.display()));
    command.env("TMPDIR", profile).env("XDG_CONFIG_HOME", profile).env("XDG_CACHE_HOME", profile);
    // Chromium refuses to run as root with its sandbox. The profile's owner is this process's user.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&profile.metadata()?) == 0 {
        command.arg("--no-sandbox");
    }
    command.arg("about:blank");
    Ok(command)
}
