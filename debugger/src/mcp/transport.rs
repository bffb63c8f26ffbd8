//! Messages on standard input and output, one or a batch a line.
//!
//! The SDK's own reader passes over a line that it cannot parse, so the client would wait for ever.
//! This one answers it, with its id wherever that can be read.

use std::io::{self, BufRead, Read};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Instant;

use rmcp::model::{ClientJsonRpcMessage, ProtocolVersion, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncWriteExt, Stdout};
use tokio::sync::Mutex;
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::task::JoinHandle;

use super::batches::{Batches, Item, MAX_MESSAGES, invalid};
use crate::text::printable;

/// The most bytes of one message, with its newline.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// Before this version an error has an id, as in JSON-RPC, which is null if none could be read.
const WITH_OPTIONAL_IDS: ProtocolVersion = ProtocolVersion::V_2025_11_25;

enum Line {
    One(Box<Item>),
    Batch(Vec<Item>),
}

/// A line of output.
#[derive(Serialize)]
#[serde(untagged)]
enum Reply {
    One(Box<ServerJsonRpcMessage>),
    Batch(Vec<ServerJsonRpcMessage>),
}

pub struct Lines {
    input: Receiver<Line>,
    output: Arc<Mutex<Stdout>>,
    batches: Batches,
    /// The sending of a reply of our own, which goes on when the wait for a message is given up.
    sending: Option<JoinHandle<io::Result<()>>>,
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
            output: Arc::new(Mutex::new(tokio::io::stdout())),
            batches: Batches::default(),
            sending: None,
        }
    }

    /// The next message to serve, or else what must be replied first.
    async fn next(&mut self) -> Option<Result<ClientJsonRpcMessage, Reply>> {
        loop {
            if let Some(message) = self.batches.next_message() {
                return Some(Ok(message));
            }
            if let Some(answers) = self.batches.take_finished() {
                return Some(Err(Reply::Batch(answers)));
            }
            match self.input.recv().await? {
                Line::One(item) => return Some(item.map_err(Reply::One)),
                Line::Batch(items) => {
                    if let Err(rejection) = self.batches.begin(items) {
                        return Some(Err(Reply::One(rejection)));
                    }
                }
            }
        }
    }

    fn write(&self, reply: Option<Reply>) -> impl Future<Output = io::Result<()>> + use<> {
        let output = Arc::clone(&self.output);
        let version = self.batches.version.as_ref();
        let needs_ids = version.is_some_and(|it| it.as_str() < WITH_OPTIONAL_IDS.as_str());
        async move {
            let Some(reply) = reply else { return Ok(()) };
            let mut line = match needs_ids {
                true => serde_json::to_vec(&with_null_ids(serde_json::to_value(reply)?))?,
                false => serde_json::to_vec(&reply)?,
            };
            line.push(b'\n');
            let mut output = output.lock().await;
            output.write_all(&line).await?;
            output.flush().await
        }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let reply = match self.batches.hold(message) {
            Some(message) => Some(Reply::One(message.into())),
            None => self.batches.take_finished().map(Reply::Batch),
        };
        self.write(reply)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(sending) = &mut self.sending {
                let outcome = sending.await;
                self.sending = None;
                outcome.ok()?.ok()?;
            }
            match self.next().await? {
                Ok(message) => {
                    self.batches.note_cancellation(&message);
                    return Some(message);
                }
                Err(reply) => self.sending = Some(tokio::spawn(self.write(Some(reply)))),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.flush().await
    }
}

fn with_null_ids(reply: Value) -> Value {
    match reply {
        Value::Array(batch) => batch.into_iter().map(with_null_ids).collect(),
        Value::Object(mut message) if message.contains_key("error") => {
            message.entry("id").or_insert(Value::Null);
            message.into()
        }
        other => other,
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
        let text = text.trim_ascii_start();
        let line = read_batch(text, &mut rest)
            .or_else(|| Some(Line::One(read_item(text, &mut rest)?.into())));
        io::copy(&mut rest, &mut io::sink()).ok()?;
        if let Some(line) = line {
            sender.blocking_send(line).ok()?;
        }
    }
}

/// There is nothing unless the whole line is a list.
fn read_batch(text: &[u8], rest: &mut RestOfLine<impl BufRead>) -> Option<Line> {
    let parts: Vec<&RawValue> = serde_json::from_slice(text).ok()?;
    if !(1..=MAX_MESSAGES).contains(&parts.len()) {
        let why = format!("a batch has from 1 to {MAX_MESSAGES} messages");
        return Some(Line::One(Err(invalid(why, None)).into()));
    }
    let is_whole = rest.is_whole;
    let items = (parts.iter()).filter_map(|part| read_item(part.get().as_bytes(), rest));
    is_whole.then(|| Line::Batch(items.collect()))
}

/// There is nothing for an empty line, or for a bad message that is not to be answered.
fn read_item(start: &[u8], rest: &mut RestOfLine<impl BufRead>) -> Option<Item> {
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
