//! Messages on standard input and output, one a line.
//!
//! The SDK's own reader passes over a line that it cannot parse, so the client would wait for ever.
//! This one answers it, with its id wherever that can be read.

use std::io::{self, BufRead, Read};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Instant;

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use tokio::io::{Empty, Stdout};
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::task::JoinHandle;

use super::versions::avoid_batches;
use crate::text::printable;

/// The most bytes of one message, with its newline.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// A message, or the answer to a line that is none.
type Line = Result<ClientJsonRpcMessage, Box<ServerJsonRpcMessage>>;

pub struct Lines {
    input: Receiver<Line>,
    output: AsyncRwTransport<RoleServer, Empty, Stdout>,
    /// The sending of such an answer, which goes on when the wait for a message is given up.
    refusal: Option<JoinHandle<io::Result<()>>>,
}

impl Lines {
    /// Sets `end` when the input ends.
    pub fn open(end: Arc<OnceLock<Instant>>) -> Self {
        let (sender, input) = channel(1);
        thread::spawn(move || {
            read_all(&mut io::stdin().lock(), &sender);
            end.get_or_init(Instant::now);
        });
        Self {
            input,
            output: AsyncRwTransport::new(tokio::io::empty(), tokio::io::stdout()),
            refusal: None,
        }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(sending) = &mut self.refusal {
                let outcome = sending.await;
                self.refusal = None;
                outcome.ok()?.ok()?;
            }
            match self.input.recv().await? {
                Ok(message) => return Some(avoid_batches(message)),
                Err(refusal) => self.refusal = Some(tokio::spawn(self.output.send(*refusal))),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

fn read_all(input: &mut impl BufRead, sender: &Sender<Line>) -> Option<()> {
    loop {
        let mut bytes = Vec::new();
        let count = input.take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes);
        let count = count.ok().filter(|&count| count > 0)?;
        let is_whole = bytes.ends_with(b"\n") || (count as u64) < MAX_LINE_BYTES;
        let mut rest = RestOfLine { input, is_whole };
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let line = read_line(text.trim_ascii_start(), &mut rest);
        io::copy(&mut rest, &mut io::sink()).ok()?;
        if let Some(line) = line {
            sender.blocking_send(line).ok()?;
        }
    }
}

/// There is nothing for an empty line, or for a bad message that is not to be answered.
fn read_line(start: &[u8], rest: &mut RestOfLine<impl BufRead>) -> Option<Line> {
    let invalid = |why: String| ErrorData::invalid_request(why, None);
    let error = match serde_json::from_slice(start) {
        _ if !rest.is_whole => invalid(format!("a message has at most {MAX_LINE_BYTES} bytes")),
        _ if start.is_empty() => return None,
        Ok(message) => return Some(Ok(message)),
        Err(error) if error.is_data() => invalid("this is not one JSON-RPC request".to_owned()),
        Err(error) => ErrorData::parse_error(printable(error.to_string()), None),
    };
    let envelope = (start.starts_with(b"{"))
        .then(|| serde_json::from_reader(io::BufReader::new(start.chain(rest))));
    let envelope: Envelope = envelope.and_then(Result::ok).unwrap_or_default();
    let is_answered = match envelope.method {
        Some(_) => envelope.id.is_some(),
        None => envelope.result.is_none() && envelope.error.is_none(),
    };
    let id = envelope.id.and_then(|id| serde_json::from_value(id).ok());
    is_answered.then(|| Err(ServerJsonRpcMessage::error(error, id).into()))
}

/// What tells requests, notifications and responses apart. All else is skipped unread, so a bad
/// escape, or any depth or length, is no obstacle.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    #[serde(deserialize_with = "even_if_null")]
    id: Option<Value>,
    method: Option<IgnoredAny>,
    result: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

fn even_if_null<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(field).map(Some)
}

/// The part of a line that was too long to keep.
struct RestOfLine<'a, R> {
    input: &'a mut R,
    /// Whether its end has been read.
    is_whole: bool,
}

impl<R: BufRead> Read for RestOfLine<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_whole {
            return Ok(0);
        }
        let mut piece = Vec::new();
        let count = (self.input.take(buffer.len() as u64)).read_until(b'\n', &mut piece)?;
        buffer[..count].copy_from_slice(&piece);
        self.is_whole = piece.ends_with(b"\n");
        Ok(count)
    }
}
