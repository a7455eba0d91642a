//! The one thread that owns the server's state. It takes messages in the order in which they came, which tower-lsp's
//! handlers lose at their first `await`, and a panic costs it only the message at hand.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::task::Poll;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use utf_ops::live::{STACK_BYTES, Wake};

/// So that a flood of messages cannot hold back the diagnostics for good.
const MOST_JOBS_BETWEEN_CHORES: usize = 256;

pub trait Chores: Send + 'static {
    /// Does one piece of the work that messages left behind. Says whether there was any.
    fn do_chore(&mut self) -> bool;

    /// When there will be a chore, even if no message comes.
    fn next_due(&self) -> Option<Instant> {
        None
    }
}

/// A job that is pending is run again after later messages.
type Job<S> = Box<dyn FnMut(&mut S) -> Poll<()> + Send>;

pub struct Worker<S>(Sender<Job<S>>);

impl<S: Chores> Worker<S> {
    pub fn start(make_state: impl FnOnce(Wake) -> S) -> Self {
        let (sender, jobs) = mpsc::channel();
        let waker = Self(sender.clone());
        let state = make_state(Arc::new(move || waker.tell(|_| {})));
        let thread = std::thread::Builder::new().name("worker".to_owned()).stack_size(STACK_BYTES);
        thread.spawn(move || work(state, &jobs)).expect("a thread can be started");
        Self(sender)
    }

    pub fn tell(&self, change: impl FnOnce(&mut S) + Send + 'static) {
        let mut change = Some(change);
        self.post(move |state| {
            if let Some(change) = change.take() {
                change(state);
            }
            Poll::Ready(())
        });
    }

    /// The question takes its place in the queue at once, before the answer is awaited.
    pub fn ask<T: Send + 'static>(
        &self,
        mut question: impl FnMut(&mut S) -> Poll<Result<T>> + Send + 'static,
    ) -> impl Future<Output = Result<T>> {
        let (reply, answer) = oneshot::channel();
        let mut reply = Some(reply);
        self.post(move |state| {
            // The client has cancelled it.
            if reply.as_ref().is_none_or(oneshot::Sender::is_closed) {
                return Poll::Ready(());
            }
            question(state).map(|answer| drop(reply.take().map(|reply| reply.send(answer))))
        });
        async { answer.await.unwrap_or_else(|_| Err(Error::internal_error())) }
    }

    fn post(&self, job: impl FnMut(&mut S) -> Poll<()> + Send + 'static) {
        self.0.send(Box::new(job)).ok();
    }
}

fn work<S: Chores>(mut state: S, jobs: &Receiver<Job<S>>) {
    let is_pending = |job: &mut Job<S>, state: &mut S| surviving(|| job(state)).is_some_and(|poll| poll.is_pending());
    let mut pending = Vec::new();
    let mut next = jobs.recv().ok();
    while let Some(first) = next {
        for mut job in std::iter::once(first).chain(jobs.try_iter().take(MOST_JOBS_BETWEEN_CHORES)) {
            if is_pending(&mut job, &mut state) {
                pending.push(job);
            }
        }
        next = loop {
            let was_busy = surviving(|| state.do_chore()).unwrap_or(true);
            if !was_busy {
                pending.retain_mut(|job| is_pending(job, &mut state));
                // A question may itself have taken in changes.
                if !surviving(|| state.do_chore()).unwrap_or(false) {
                    let wait =
                        state.next_due().map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
                    match jobs.recv_timeout(wait) {
                        Err(RecvTimeoutError::Timeout) => continue,
                        received => break received.ok(),
                    }
                }
            }
            if let Ok(job) = jobs.try_recv() {
                break Some(job);
            }
        };
    }
}

/// The panic hook has already written the cause to standard error.
fn surviving<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).inspect_err(|_| tracing::error!("dropped a task after a panic")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Counter {
        count: u32,
        has_faulty_chore: bool,
    }

    impl Chores for Counter {
        fn do_chore(&mut self) -> bool {
            assert!(!std::mem::take(&mut self.has_faulty_chore), "a faulty chore");
            false
        }
    }

    #[tokio::test]
    async fn a_panic_costs_one_message() {
        let worker = Worker::start(|_| Counter::default());
        worker.tell(|_| panic!("a faulty notification"));
        worker.tell(|counter| *counter = Counter { count: 1, has_faulty_chore: true });
        assert_eq!(worker.ask::<u32>(|_| panic!("a faulty request")).await, Err(Error::internal_error()));
        assert_eq!(worker.ask(|counter| Poll::Ready(Ok(counter.count))).await, Ok(1));
    }

    #[tokio::test]
    async fn a_pending_question_does_not_hold_up_later_messages() {
        let worker = Worker::start(|_| Counter::default());
        let answer =
            worker.ask(|counter| if counter.count == 0 { Poll::Pending } else { Poll::Ready(Ok(counter.count)) });
        worker.tell(|counter| counter.count = 7);
        assert_eq!(answer.await, Ok(7));
    }
}
