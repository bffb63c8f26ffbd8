//! The envelope that every message has. What it carries is decoded later, command by command.

use std::fmt;

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserializer, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use crate::text::printable;

/// The number of a message among those that its sender has sent.
pub type Sequence = i32;

/// The JSON that a response or an event carries, if any.
pub type Body = Option<Box<RawValue>>;

/// What a request comes to.
pub type Answer = Result<Body, Failure>;

/// The answer to a request that has no result.
pub const DONE: Answer = Ok(None);

/// A message that has been received.
pub enum Message {
    Request(Request),
    Response {
        to: Sequence,
        answer: Answer,
    },
    Event {
        name: String,
        body: Body,
    },
    /// A request that can only be told what is wrong with it.
    Malformed(Ticket, Failure),
    /// Something that cannot even be answered, and why.
    Unusable(String),
}

/// What a response must repeat of its request.
#[derive(Clone)]
pub struct Ticket {
    pub sequence: Sequence,
    pub command: String,
}

#[derive(Clone)]
pub struct Request {
    pub ticket: Ticket,
    /// Missing arguments are empty ones.
    pub arguments: Map<String, Value>,
}

/// Why a request has failed.
#[derive(Clone, Debug)]
pub enum Failure {
    Cancelled,
    NotStopped,
    Because(String),
}

impl Failure {
    /// The `message` of the response, which for two failures is a word that clients know.
    pub fn message(&self) -> &str {
        match self {
            Self::Cancelled => "cancelled",
            Self::NotStopped => "notStopped",
            Self::Because(message) => message,
        }
    }

    /// What to tell a person.
    pub fn explanation(&self) -> &str {
        match self {
            Self::Cancelled => "the request was cancelled",
            Self::NotStopped => "the program is not stopped",
            Self::Because(message) => message,
        }
    }

    /// The same as the protocol's `Message`, in which braces mark a variable, and an id one format.
    pub fn structured(&self) -> Value {
        match self {
            Self::Because(reason) => {
                json!({"id": 1, "format": "{reason}", "variables": {"reason": reason}})
            }
            Self::Cancelled => json!({"id": 2, "format": self.explanation()}),
            Self::NotStopped => json!({"id": 3, "format": self.explanation()}),
        }
    }

    fn from_message(message: &str) -> Self {
        let mut known = [Self::Cancelled, Self::NotStopped].into_iter();
        let known = known.find(|failure| failure.message() == message);
        known.unwrap_or_else(|| message.into())
    }
}

impl<E: fmt::Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Because(error.to_string())
    }
}

/// The body that holds `payload`.
pub fn body(payload: impl Serialize) -> Body {
    Some(to_raw_value(&payload).expect("a payload's keys are strings"))
}

impl Request {
    pub fn command(&self) -> &str {
        &self.ticket.command
    }

    /// The arguments as their command's type. A failure names the field.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        serde_path_to_error::deserialize(&self.arguments)
            .map_err(|error| printable(format!("bad arguments: {error}")).into())
    }
}

impl Message {
    /// Reads a frame's JSON. Nesting costs no stack, and arguments nested past 128 are refused.
    pub fn parse(json: &[u8]) -> Self {
        let mut envelope = Envelope::default();
        let mut parser = serde_json::Deserializer::from_slice(json);
        let parsed = parser.deserialize_map(&mut envelope);
        let parsed = parsed.and_then(|()| parser.end());
        let ticket = envelope.ticket();
        let message = parsed.map_err(|error| error.to_string());
        let message = message.and_then(|()| envelope.open());
        message.unwrap_or_else(|problem| match ticket {
            Some(ticket) => {
                Self::Malformed(ticket, printable(format!("bad request: {problem}")).into())
            }
            None => Self::Unusable(printable(problem)),
        })
    }
}

/// It is filled field by field, so that a request which goes wrong further on still gets an answer.
#[derive(Default)]
struct Envelope<'a> {
    sequence: Option<&'a RawValue>,
    kind: Option<&'a RawValue>,
    /// A command, or the name of an event.
    name: Option<&'a RawValue>,
    /// Arguments, or a body.
    payload: Option<&'a RawValue>,
    request: Option<&'a RawValue>,
    success: Option<&'a RawValue>,
    message: Option<&'a RawValue>,
}

fn read<T: DeserializeOwned>(field: Option<&RawValue>) -> Option<T> {
    serde_json::from_str(field?.get()).ok()
}

impl Envelope<'_> {
    fn ticket(&self) -> Option<Ticket> {
        Some(Ticket {
            sequence: read(self.sequence)?,
            command: read(self.name).unwrap_or_default(),
        })
    }

    fn open(self) -> Result<Message, String> {
        let body = || self.payload.map(RawValue::to_owned);
        match read::<String>(self.kind).as_deref() {
            Some("request") => {
                let ticket = self.ticket().ok_or("it has no whole number as its seq")?;
                if ticket.command.is_empty() {
                    return Err("it has no command".to_owned());
                }
                let arguments = serde_json::from_str(self.payload.map_or("null", RawValue::get))
                    .map_err(|error| format!("in its arguments: {error}"))?;
                let arguments = match arguments {
                    Value::Object(arguments) => arguments,
                    // The protocol gives those of `threads` no type.
                    other if other.is_null() || ticket.command == "threads" => Map::new(),
                    _ => return Err("its arguments are not an object".to_owned()),
                };
                Ok(Message::Request(Request { ticket, arguments }))
            }
            Some("response") => Ok(Message::Response {
                to: read(self.request).unwrap_or_default(),
                answer: match read(self.success) {
                    Some(true) => Ok(body()),
                    _ => Err(Failure::from_message(
                        &read::<String>(self.message).unwrap_or_default(),
                    )),
                },
            }),
            Some("event") => Ok(Message::Event {
                name: read(self.name).unwrap_or_default(),
                body: body(),
            }),
            _ => Err("its type is not 'request'".to_owned()),
        }
    }
}

impl<'a> Visitor<'a> for &mut Envelope<'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut fields: M) -> Result<(), M::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            let field = match &*key {
                "seq" => &mut self.sequence,
                "type" => &mut self.kind,
                "command" | "event" => &mut self.name,
                "arguments" | "body" => &mut self.payload,
                "request_seq" => &mut self.request,
                "success" => &mut self.success,
                "message" => &mut self.message,
                _ => {
                    fields.next_value::<IgnoredAny>()?;
                    continue;
                }
            };
            *field = fields.next_value()?;
        }
        Ok(())
    }
}
