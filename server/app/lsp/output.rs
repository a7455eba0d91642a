//! Standard output, shared by tower-lsp and the worker. tower-lsp makes a JSON tree of each message before writing
//! it, which for a long list of diagnostics costs as much as finding them.

use std::io::{self, Write};
use std::pin::Pin;
use std::sync::mpsc::{self, Sender};
use std::task::{Context, Poll};
use std::time::Duration;

use serde::Serialize;
use tokio::io::AsyncWrite;
use tower_lsp::lsp_types::notification::Notification;

/// An editor that has stopped reading must not keep the server alive.
const LONGEST_DRAIN: Duration = Duration::from_secs(1);

enum Order {
    /// One or more whole messages.
    Write(Vec<u8>),
    Confirm(Sender<()>),
}

#[derive(Clone)]
pub struct Output(Sender<Order>);

#[derive(Serialize)]
struct Message<P> {
    jsonrpc: &'static str,
    method: &'static str,
    params: P,
}

impl Output {
    pub fn start() -> Self {
        let (sender, orders) = mpsc::channel();
        std::thread::spawn(move || {
            let mut out = io::stdout().lock();
            orders.into_iter().try_for_each(|order| match order {
                Order::Write(bytes) => out.write_all(&bytes).and_then(|()| out.flush()).ok(),
                Order::Confirm(reply) => reply.send(()).ok(),
            })
        });
        Self(sender)
    }

    pub fn notify<N: Notification>(&self, params: impl Serialize) {
        let body = serde_json::to_vec(&Message { jsonrpc: "2.0", method: N::METHOD, params });
        let body = body.expect("the protocol's types are JSON");
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        self.0.send(Order::Write([header.as_bytes(), &body].concat())).ok();
    }

    /// Waits until all is written.
    pub fn drain(&self) {
        let (reply, confirmation) = mpsc::channel();
        self.0.send(Order::Confirm(reply)).ok();
        confirmation.recv_timeout(LONGEST_DRAIN).ok();
    }
}

/// tower-lsp buffers whole messages, and since all that it offers is taken, none is ever split.
impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let sent = self.0.send(Order::Write(bytes.to_vec()));
        Poll::Ready(sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
