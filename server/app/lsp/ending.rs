//! Ends the process on `exit` or at the end of input. tower-lsp alone outlives the first, and at the second waits
//! for every request.

use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::Notify;
use tower_lsp::jsonrpc::Request;
use utf_ops::Exit;

/// For answers that are already on their way.
const GRACE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Ending {
    is_shut_down: AtomicBool,
    has_come: Notify,
}

impl Ending {
    pub fn observe(&self, request: &Request) {
        match request.method() {
            "shutdown" => self.is_shut_down.store(true, Ordering::Relaxed),
            "exit" => self.has_come.notify_one(),
            _ => {}
        }
    }

    pub fn watch<R>(self: &Arc<Self>, input: R) -> WatchedInput<R> {
        WatchedInput { input, ending: self.clone() }
    }

    /// Gives the protocol's exit code: 0 after `shutdown`, else 1.
    pub async fn run(&self, server: impl Future<Output = ()>) -> Exit {
        let mut server = pin!(server);
        tokio::select! {
            () = &mut server => {}
            () = self.has_come.notified() => drop(tokio::time::timeout(GRACE, server).await),
        }
        if self.is_shut_down.load(Ordering::Relaxed) { Exit::Done } else { Exit::GateFailed }
    }
}

pub struct WatchedInput<R> {
    input: R,
    ending: Arc<Ending>,
}

impl<R: AsyncRead + Unpin> AsyncRead for WatchedInput<R> {
    fn poll_read(mut self: Pin<&mut Self>, task: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let filled = buffer.filled().len();
        let result = ready!(Pin::new(&mut self.input).poll_read(task, buffer));
        if buffer.filled().len() == filled {
            self.ending.has_come.notify_one();
        }
        Poll::Ready(result)
    }
}
