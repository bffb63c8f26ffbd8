//! Making messages of the client's lines.
//!
//! The SDK's own reader passes over a line that it cannot parse, so the client would wait for ever.
//! This one answers it, with its id wherever that can be read.

use std::io::{self, BufRead, Read};

use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, GetMeta, JsonRpcMessage, PaginatedRequestParams,
    PingRequestMethod, ProtocolVersion, ServerJsonRpcMessage,
};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::mpsc::Sender;

use super::batches::{Item, MAX_MESSAGES, invalid};
use super::wide_ids;
use crate::text::printable;

/// The most bytes of one message, with its newline.
const MAX_LINE_BYTES: u64 = 16 << 20;

pub enum Line {
    One(Box<Item>),
    Batch(Vec<Item>),
}

pub fn read_all(input: &mut impl BufRead, sender: &Sender<Line>) -> Option<()> {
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

/// There is nothing for an empty line, a response, or a bad notification.
fn read_item(start: &[u8], rest: &mut RestOfLine<impl BufRead>) -> Option<Item> {
    let start = &*wide_ids::wrap(start);
    let invalid = |why: String| ErrorData::invalid_request(why, None);
    let error = match serde_json::from_slice(start) {
        _ if !rest.is_whole => invalid(format!("a message has at most {MAX_LINE_BYTES} bytes")),
        _ if start.is_empty() => return None,
        Ok(message) => return screen(message, start),
        Err(error) if error.is_data() => invalid("this is not one JSON-RPC request".to_owned()),
        Err(error) => ErrorData::parse_error(printable(error.to_string()), None),
    };
    let envelope = (start.starts_with(b"{"))
        .then(|| serde_json::from_reader(io::BufReader::new(start.chain(rest))));
    let envelope: Envelope = envelope.and_then(Result::ok).unwrap_or_default();
    let is_answered = match envelope.method {
        Some(name) => {
            let is_json_rpc = envelope.jsonrpc == "2.0" && name.get().starts_with('"');
            envelope.id.is_some() || !is_json_rpc
        }
        None => envelope.result.is_none() && envelope.error.is_none(),
    };
    let id = envelope.id.and_then(|id| serde_json::from_value(id).ok());
    is_answered.then(|| Err(ServerJsonRpcMessage::error(error, id).into()))
}

/// Keeps from the SDK what it would take amiss. The server sends no requests, so no response is
/// awaited, and one that came first would end the service.
fn screen(message: ClientJsonRpcMessage, text: &[u8]) -> Option<Item> {
    match &message {
        JsonRpcMessage::Request(envelope) => Some(match fault_of(&envelope.request, text) {
            Some(error) => {
                Err(ServerJsonRpcMessage::error(error, Some(envelope.id.clone())).into())
            }
            None => Ok(message),
        }),
        JsonRpcMessage::Notification(_) => Some(Ok(message)),
        JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => None,
    }
}

fn fault_of(request: &ClientRequest, text: &[u8]) -> Option<ErrorData> {
    let misfit = || {
        let message = format!("the parameters do not fit {}", request.method());
        ErrorData::invalid_params(message, None)
    };
    match request {
        // The SDK takes a method with bad parameters for one that it does not know.
        ClientRequest::CustomRequest(_) => {
            matches!(request.method(), "initialize" | "server/discover").then(misfit)
        }
        // It drops optional ones that are bad.
        ClientRequest::ListToolsRequest(_) => {
            let page = serde_json::from_slice::<Value>(text).ok()?["params"].take();
            serde_json::from_value::<Option<PaginatedRequestParams>>(page)
                .is_err()
                .then(misfit)
        }
        // Until the first other request, it answers a ping in any version.
        ClientRequest::PingRequest(_) => {
            let (version, known) = (
                request.get_meta().protocol_version()?,
                ProtocolVersion::KNOWN_VERSIONS,
            );
            match known.contains(&version) {
                true => (!version.has_initialize())
                    .then(ErrorData::method_not_found::<PingRequestMethod>),
                false => Some(ErrorData::unsupported_protocol_version(version, known)),
            }
        }
        _ => None,
    }
}

/// What tells requests, notifications and responses apart. All else is skipped unread, so a bad
/// escape, or any depth or length, is no obstacle.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    #[serde(deserialize_with = "even_if_null")]
    id: Option<Value>,
    jsonrpc: Value,
    method: Option<Box<RawValue>>,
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
