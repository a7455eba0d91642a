//! One message a line, over standard input and output. rmcp's own transport leaves a line that it cannot parse
//! unanswered, and its sender waiting for ever.

use std::io::{self, BufRead, Read, Write};
use std::time::Duration;

use anyhow::Result;
use futures::SinkExt;
use futures::channel::mpsc::{Sender, channel};
use futures::channel::oneshot;
use futures::executor::{block_on, block_on_stream};
use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::{DEFAULT_MAX_LINE_LENGTH, JsonRpcMessageCodec, JsonRpcMessageCodecError};
use rmcp::{ErrorData, ServiceExt};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::Decoder;

use super::handler::Server;

const QUEUE_LENGTH: usize = 16;
/// For the last answers, once the client has hung up.
const LAST_WRITES: Duration = Duration::from_secs(5);

pub(super) async fn serve(server: Server) -> Result<()> {
    let ((inbox, received), (outbox, answers)) = (channel(QUEUE_LENGTH), channel::<ServerJsonRpcMessage>(QUEUE_LENGTH));
    let (writing, written) = oneshot::channel();
    std::thread::spawn(move || read_all(inbox));
    std::thread::spawn(move || writing.send(block_on_stream(answers).try_for_each(|answer| write(&answer))));
    let mut closer = outbox.clone();
    let served = match server.serve((outbox, received)).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
        Ok(running) => running.waiting().await.map(drop).map_err(Into::into),
    };
    closer.close_channel();
    tokio::time::timeout(LAST_WRITES, written).await.ok();
    served
}

fn write(message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut out = io::stdout().lock();
    out.write_all(&line).and_then(|()| out.flush())
}

fn read_all(mut inbox: Sender<ClientJsonRpcMessage>) -> Result<()> {
    let mut input = io::stdin().lock();
    while !input.fill_buf()?.is_empty() {
        let (mut line, mut start) = (Line { input: &mut input, is_over: false }, Vec::new());
        line.by_ref().take(DEFAULT_MAX_LINE_LENGTH as u64 + 1).read_to_end(&mut start)?;
        match parse(&start) {
            Ok(None) => {}
            Ok(Some(message)) => block_on(inbox.send(message))?,
            Err(error) => {
                let id = id_in(start.chain(&mut line));
                io::copy(&mut line, &mut io::sink())?;
                write(&json!({"jsonrpc": "2.0", "id": id, "error": error}))?;
            }
        }
    }
    Ok(())
}

/// None for a blank line, and for a notification that the protocol does not have.
fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, ErrorData> {
    if line.len() > DEFAULT_MAX_LINE_LENGTH {
        let message = format!("Invalid request: a message is at most {} MB", DEFAULT_MAX_LINE_LENGTH >> 20);
        return Err(ErrorData::invalid_request(message, None));
    }
    JsonRpcMessageCodec::new().decode_eof(&mut BytesMut::from(line.trim_ascii())).map_err(|error| match error {
        JsonRpcMessageCodecError::Serde(cause) if !cause.is_data() => {
            ErrorData::parse_error(format!("Parse error: {cause}"), None)
        }
        _ => ErrorData::invalid_request("Invalid request: this is no message of the protocol", None),
    })
}

/// The rest is only skipped, so that the ID is found in JSON that is too long or too deep, or has half of a surrogate
/// pair in a string.
fn id_in(message: impl Read) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Head {
        id: RequestId,
    }
    serde_json::from_reader(io::BufReader::new(message)).ok().map(|head: Head| head.id)
}

/// Reads to the end of the current line.
struct Line<R> {
    input: R,
    is_over: bool,
}

impl<R: BufRead> Read for Line<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let ready = if self.is_over { &[] } else { self.input.fill_buf()? };
        let ready = &ready[..ready.len().min(into.len())];
        let end = ready.iter().position(|byte| *byte == b'\n');
        let count = end.map_or(ready.len(), |end| end + 1);
        into[..count].copy_from_slice(&ready[..count]);
        self.is_over |= end.is_some();
        self.input.consume(count);
        Ok(count)
    }
}
