//! Runs one command to its end or its deadline, and leaves nothing of it running.

mod family;
mod guard;
mod transcript;

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

pub use family::Family;
pub use guard::guard_if_asked;
pub use transcript::Transcript;

use guard::Guard;

const TICK: Duration = Duration::from_millis(50);
/// From being asked to stop to being killed.
const GRACE: Duration = Duration::from_secs(1);
/// A process that got away may hold the output open for ever.
const LAST_OUTPUT: Duration = Duration::from_millis(200);
/// A longer line is handed over in pieces.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// With these, runners neither watch, ask nor colour.
const UNATTENDED: [(&str, &str); 3] = [("CI", "true"), ("TERM", "dumb"), ("NO_COLOR", "1")];

pub trait Observer {
    /// Of standard output or standard error, without its ending or colours.
    fn line(&mut self, line: &str);

    /// Called several times a second, and once more at the end. Nothing is observed after a time-out.
    fn tick(&mut self) {}

    /// The time is up, and the processes still live.
    fn overdue(&mut self, _family: &Family) {}

    fn is_cancelled(&self) -> bool {
        false
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Cancelled,
}

impl Ending {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }
}

impl Observer for Transcript {
    fn line(&mut self, line: &str) {
        self.add(line);
    }
}

enum News {
    Line(String),
    Closed,
    Exited(io::Result<ExitStatus>),
}

/// Fails only if the command cannot be started.
pub fn supervise(mut command: Command, deadline: Instant, observer: &mut dyn Observer) -> io::Result<Ending> {
    let (output, input) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input).envs(UNATTENDED).env_remove("FORCE_COLOR");
    let mut guard = Guard::start();
    let (mut child, family) = Family::spawn(command)?;
    guard.watch(&family);

    let (sender, news) = sync_channel(256);
    let exits = sender.clone();
    std::thread::spawn(move || read_lines(output, &sender));
    // Its result holds the child to the end, so that Windows cannot give its number to another process before the kill.
    let _waiter = std::thread::spawn(move || (exits.send(News::Exited(child.wait())), child));

    let ending = follow(&news, deadline, &family, observer);
    family.kill();
    guard.dismiss();
    ending
}

fn follow(
    news: &Receiver<News>,
    deadline: Instant,
    family: &Family,
    observer: &mut dyn Observer,
) -> io::Result<Ending> {
    let (mut is_open, mut next_tick) = (true, Instant::now() + TICK);
    let ending = loop {
        match news.recv_timeout(next_tick.saturating_duration_since(Instant::now())) {
            Ok(News::Line(line)) => observer.line(&line),
            Ok(News::Closed) => is_open = false,
            Ok(News::Exited(status)) => break Ending::Exited(status?),
            Err(_) => {}
        }
        if Instant::now() >= next_tick {
            next_tick = Instant::now() + TICK;
            observer.tick();
            if observer.is_cancelled() {
                break Ending::Cancelled;
            } else if Instant::now() >= deadline {
                observer.overdue(family);
                break Ending::TimedOut;
            }
        }
    };
    if let Ending::Exited(_) = ending {
        if is_open {
            family.kill();
            // However slow the observer is, what was written before the exit is read.
            let lines = std::iter::from_fn(|| news.recv_timeout(LAST_OUTPUT).ok());
            let latest = Instant::now() + 10 * LAST_OUTPUT;
            for item in lines.take_while(|_| Instant::now() < latest) {
                let News::Line(line) = item else { break };
                observer.line(&line);
            }
        }
        observer.tick();
    } else {
        family.terminate();
        let end = Instant::now() + GRACE;
        let mut rest = std::iter::from_fn(|| news.recv_timeout(end.checked_duration_since(Instant::now())?).ok());
        rest.any(|item| matches!(item, News::Exited(_)));
    }
    Ok(ending)
}

fn read_lines(output: impl Read, news: &SyncSender<News>) {
    let (mut output, mut bytes) = (BufReader::new(output), Vec::new());
    while output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).is_ok_and(|count| count > 0) {
        let line = without_colours(String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']));
        if news.send(News::Line(line)).is_err() {
            return;
        }
        bytes.clear();
    }
    news.send(News::Closed).ok();
}

pub fn without_colours(text: &str) -> String {
    if text.contains('\x1b') { anstream::adapter::strip_str(text).to_string() } else { text.to_owned() }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn run(script: &str, seconds: f64) -> (Ending, String) {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        let mut output = Transcript::default();
        let ending = supervise(command, Instant::now() + Duration::from_secs_f64(seconds), &mut output).unwrap();
        (ending, output.text())
    }

    #[test]
    fn a_command_gets_no_input_and_its_output_loses_its_colours() {
        let (ending, output) = run(r"cat; printf '\033[31mred\033[0m\r\n'; echo $CI >&2; exit 3", 60.0);
        assert!(matches!(ending, Ending::Exited(status) if status.code() == Some(3)));
        assert_eq!(output, "red\ntrue");
    }

    #[test]
    fn a_command_that_ignores_the_request_to_stop_still_ends() {
        assert_eq!(run("trap '' TERM; while :; do echo on; done", 0.1).0, Ending::TimedOut);
    }

    #[test]
    fn a_child_that_holds_the_output_open_is_not_waited_for() {
        let (ending, output) = run("sleep 600 & echo done", 60.0);
        assert!(ending.is_success());
        assert_eq!(output, "done");
    }
}
