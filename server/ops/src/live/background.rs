//! Work on a whole project, kept off the thread that answers the editor.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::Wake;
use crate::Progress;

/// How often one piece of work says how far it is.
const REPORTS: usize = 20;
/// As much as a program's main thread has, for deeply nested source.
pub const STACK_BYTES: usize = 8 << 20;

/// Dropping it stops the work.
pub(super) struct Background<T> {
    meter: Arc<Meter>,
    result: Receiver<Result<T>>,
    started: Instant,
}

struct Meter {
    is_cancelled: AtomicBool,
    done: AtomicUsize,
    total: AtomicUsize,
    wake: Wake,
}

impl Progress for Meter {
    fn stage(&self, _name: &str, steps: usize) {
        self.total.fetch_add(steps, Relaxed);
    }

    fn extend(&self, steps: usize) {
        self.total.fetch_add(steps, Relaxed);
    }

    fn step(&self) {
        if self.done.fetch_add(1, Relaxed).is_multiple_of(self.total.load(Relaxed) / REPORTS + 1) {
            (self.wake)();
        }
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

impl<T: Send + 'static> Background<T> {
    pub fn start(delay: Duration, wake: Wake, work: impl FnOnce(&dyn Progress) -> Result<T> + Send + 'static) -> Self {
        let (background, task) = Self::prepare(wake, work);
        let meter = background.meter.clone();
        std::thread::spawn(move || {
            std::thread::sleep(delay);
            if !meter.is_cancelled() {
                rayon::spawn(task);
            }
        });
        background
    }

    /// For work that waits on other programs, and so must not take up a thread of the pool.
    pub fn start_apart(wake: Wake, work: impl FnOnce(&dyn Progress) -> Result<T> + Send + 'static) -> Self {
        let (background, task) = Self::prepare(wake, work);
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(task).expect("a thread can be started");
        background
    }

    fn prepare(
        wake: Wake,
        work: impl FnOnce(&dyn Progress) -> Result<T> + Send + 'static,
    ) -> (Self, impl FnOnce() + Send) {
        let (sender, result) = mpsc::channel();
        let meter = Arc::new(Meter { is_cancelled: false.into(), done: 0.into(), total: 0.into(), wake });
        let shared = meter.clone();
        let task = move || {
            let made = catch_unwind(AssertUnwindSafe(|| work(&*shared)));
            sender.send(made.unwrap_or_else(|_| Err(anyhow!("utf has a bug; its log says where")))).ok();
            (shared.wake)();
        };
        (Self { meter, result, started: Instant::now() }, task)
    }

    /// Unlike dropping it, this leaves the result to come.
    pub fn cancel(&self) {
        self.meter.is_cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.meter.is_cancelled()
    }

    pub fn finished(&self) -> Option<Result<T>> {
        self.result.try_recv().ok()
    }

    /// Those that are done, and all.
    pub fn steps(&self) -> (usize, usize) {
        (self.meter.done.load(Relaxed), self.meter.total.load(Relaxed))
    }

    pub fn age(&self) -> Duration {
        self.started.elapsed()
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.meter.is_cancelled.store(true, Relaxed);
    }
}
