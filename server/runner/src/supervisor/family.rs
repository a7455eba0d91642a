//! A process and all that it starts.

use std::io;
use std::process::{Child, Command};
use std::time::SystemTime;

pub struct Family {
    /// The first process, which on Unix leads a process group.
    pub(super) leader: u32,
    /// A variable in every member's environment, by which one that left the group is found.
    pub(super) mark: String,
}

impl Family {
    /// Takes the command, so that the parent keeps no end of its pipes.
    pub(super) fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
        let nanoseconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let mark = format!("UTF_RUN_{}_{nanoseconds}", std::process::id());
        let child = set_apart(command.env(&mark, "1")).spawn()?;
        let family = Self { leader: child.id(), mark };
        Ok((child, family))
    }

    /// The IDs of its living processes. Only Linux tells them.
    pub fn members(&self) -> Vec<u32> {
        let mark = format!("{}=1", self.mark);
        let is_marked = |id: &u32| {
            let environment = std::fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
            environment.split(|byte| *byte == 0).any(|variable| variable == mark.as_bytes())
        };
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(is_marked).collect()
    }
}

#[cfg(unix)]
impl Family {
    pub(super) fn terminate(&self) {
        self.signal(libc::SIGTERM);
    }

    pub(super) fn kill(&self) {
        // A member may start another just before it dies.
        (0..5).any(|_| self.signal(libc::SIGKILL) == 0);
    }

    /// Gives how many members it found.
    fn signal(&self, signal: i32) -> usize {
        let members = self.members();
        for target in members.iter().map(|id| id.cast_signed()).chain([-self.leader.cast_signed()]) {
            // SAFETY: `kill` takes two numbers and touches no memory.
            #[allow(unsafe_code)]
            unsafe {
                libc::kill(target, signal)
            };
        }
        members.len()
    }
}

#[cfg(windows)]
impl Family {
    /// Windows has no gentler way to stop a console program from outside its console.
    pub(super) fn terminate(&self) {
        self.kill();
    }

    pub(super) fn kill(&self) {
        Command::new("taskkill").args(["/T", "/F", "/PID", &self.leader.to_string()]).output().ok();
    }
}

/// In a group of its own, a process does not get the terminal's Ctrl-C.
pub(super) fn set_apart(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    return std::os::windows::process::CommandExt::creation_flags(command, 0x200);
}
