//! A second process that ends a run and clears up after it when `utf` itself is stopped, even by `SIGKILL`.
//!
//! It reads a pipe that only `utf` holds open, and so learns of its death by the end of its input.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use super::family::{Family, set_apart};

const FLAG: &str = "--guard-run";

/// Whether this program calls [`guard_if_asked`]. A test harness does not.
static CAN_GUARD: AtomicBool = AtomicBool::new(false);

/// For the start of `main`. Gives true if this process was started as a guard, and its work is done.
pub fn guard_if_asked() -> bool {
    CAN_GUARD.store(true, Ordering::Relaxed);
    if std::env::args_os().nth(1).is_none_or(|first| first != FLAG) {
        return false;
    }
    let order = std::io::read_to_string(std::io::stdin()).unwrap_or_default();
    if let Some((Ok(leader @ 2..), mark)) = order.split_once(' ').map(|(leader, mark)| (leader.parse(), mark)) {
        let family = Family { leader, mark: mark.to_owned() };
        family.terminate();
        std::thread::sleep(super::GRACE / 4);
        family.kill();
        crate::temporary::remove_abandoned(&std::env::temp_dir());
    }
    true
}

pub(super) struct Guard(Option<Child>);

impl Guard {
    pub(super) fn start() -> Self {
        let start = || {
            // After an upgrade, a server that still runs has no file any more.
            let program = std::env::current_exe().ok().filter(|program| program.exists());
            let mut command = Command::new(program.unwrap_or_else(|| "/proc/self/exe".into()));
            command.arg(FLAG).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            set_apart(&mut command).spawn().ok()
        };
        Self(CAN_GUARD.load(Ordering::Relaxed).then(start).flatten())
    }

    pub(super) fn watch(&mut self, family: &Family) {
        if let Some(input) = self.0.as_mut().and_then(|guard| guard.stdin.as_mut()) {
            input.write_all(format!("{} {}", family.leader, family.mark).as_bytes()).ok();
        }
    }

    pub(super) fn dismiss(mut self) {
        self.0.as_mut().map(Child::kill);
    }
}

/// One that was not dismissed sees its input end, and acts.
impl Drop for Guard {
    fn drop(&mut self) {
        self.0.as_mut().map(Child::wait);
    }
}
