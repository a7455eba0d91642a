//! A synchronous client of the DevTools protocol.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, Message, WebSocket};
use url::Url;

const TICK: Duration = Duration::from_millis(50);
const MOST_MESSAGE_BYTES: usize = 64 << 20;
const MOST_WAITING_EVENTS: usize = 20_000;

pub struct DevTools<'a> {
    socket: WebSocket<TcpStream>,
    last_id: u64,
    /// What came while an answer was awaited.
    waiting: VecDeque<Value>,
    is_cancelled: &'a dyn Fn() -> bool,
}

/// The error for an answer that did not come in time.
#[derive(Debug)]
pub struct Unanswered;

impl std::fmt::Display for Unanswered {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("the browser did not answer in time")
    }
}

impl std::error::Error for Unanswered {}

impl<'a> DevTools<'a> {
    pub fn connect(endpoint: &str, is_cancelled: &'a dyn Fn() -> bool) -> Result<Self> {
        let stream =
            TcpStream::connect(&*Url::parse(endpoint)?.socket_addrs(|| None)?).context("cannot reach the browser")?;
        stream.set_nodelay(true)?;
        let limits = WebSocketConfig::default().max_frame_size(Some(MOST_MESSAGE_BYTES));
        let shaken = tungstenite::client::client_with_config(endpoint, stream, Some(limits));
        let (socket, _) = shaken.map_err(|error| anyhow!("cannot talk to the browser: {error}"))?;
        socket.get_ref().set_read_timeout(Some(TICK))?;
        Ok(Self { socket, last_id: 0, waiting: VecDeque::new(), is_cancelled })
    }

    /// Gives the command's ID, and does not wait. `session` is null for the browser itself.
    pub fn send(&mut self, session: &Value, method: &str, params: Value) -> Result<u64> {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if !session.is_null() {
            command["sessionId"] = session.clone();
        }
        self.socket.send(Message::text(command.to_string())).context("the browser has gone")?;
        Ok(self.last_id)
    }

    pub fn call(&mut self, session: &Value, method: &str, params: Value, end: Instant) -> Result<Value> {
        let id = self.send(session, method, params)?;
        while Instant::now() < end {
            match self.read()? {
                Some(mut answer) if answer["id"] == id => {
                    ensure!(answer["error"].is_null(), "the browser refused {method}: {}", answer["error"]["message"]);
                    return Ok(answer["result"].take());
                }
                Some(event) if self.waiting.len() < MOST_WAITING_EVENTS => self.waiting.push_back(event),
                _ => {}
            }
        }
        bail!(Unanswered)
    }

    /// The next event, or answer to [`Self::send`]. None after a moment of silence.
    pub fn next(&mut self) -> Result<Option<Value>> {
        self.waiting.pop_front().map_or_else(|| self.read(), |event| Ok(Some(event)))
    }

    pub fn take_waiting(&mut self) -> VecDeque<Value> {
        std::mem::take(&mut self.waiting)
    }

    fn read(&mut self) -> Result<Option<Value>> {
        ensure!(!(self.is_cancelled)(), "cancelled");
        match self.socket.read() {
            // A page's text may hold half of a surrogate pair, which no `String` can. Better garbled than lost.
            Ok(Message::Text(text)) => Ok(text.parse().or_else(|_| text.replace("\\ud", "?").parse()).ok()),
            Ok(_) => Ok(None),
            Err(Error::Io(error))
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) =>
            {
                Ok(None)
            }
            Err(error) => Err(error).context("the browser has gone"),
        }
    }
}
