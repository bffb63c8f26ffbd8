//! The sending half of a connection, which any thread may use.
//!
//! Text for `output` events gathers in a batch, which leaves when it is full, when it is a few
//! milliseconds old, or before any other message. Sending waits for the peer, so a program that
//! prints faster than its client reads is slowed, and nothing piles up.

use std::io::{BufWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::framing::{MAX_ANSWER_BYTES, write_frame};
use super::message::{Answer, Body, Sequence, Ticket, body};
use crate::lock::lock;

/// The most bytes of text in one `output` event.
const BATCH_BYTES: usize = 16 * 1024;

/// Leaves room in a frame for the rest of a response.
const MAX_BODY_BYTES: usize = MAX_ANSWER_BYTES - 1024;

/// How long text waits for more.
const BATCH_TIME: Duration = Duration::from_millis(10);

/// Whose text an `output` event holds.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Category {
    Stdout,
    Stderr,
    /// The debugger's own.
    Console,
}

/// A failure to send is not reported: whoever reads from the peer finds that it has gone.
pub struct Outbox {
    /// Held while waiting for `sender`, so that a thread that floods cannot keep taking it back.
    turn: Mutex<()>,
    sender: Mutex<Sender>,
}

struct Sender {
    output: BufWriter<Box<dyn Write + Send>>,
    sent: Sequence,
    batch: Vec<u8>,
    category: Category,
    /// Sends a batch that has grown old. It starts with the first text.
    timer: Option<Thread>,
    is_timing: bool,
}

#[derive(Serialize)]
struct Numbered<'a> {
    seq: Sequence,
    #[serde(flatten)]
    message: Outgoing<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Outgoing<'a> {
    Request {
        command: &'a str,
        arguments: &'a Map<String, Value>,
    },
    Response {
        request_seq: Sequence,
        command: &'a str,
        success: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        body: Option<&'a RawValue>,
    },
    Event {
        event: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        body: Option<&'a RawValue>,
    },
}

impl Outbox {
    pub fn new(output: impl Write + Send + 'static) -> Arc<Self> {
        Arc::new(Self {
            turn: Mutex::new(()),
            sender: Mutex::new(Sender {
                output: BufWriter::with_capacity(2 * BATCH_BYTES, Box::new(output)),
                sent: 0,
                batch: Vec::new(),
                category: Category::Console,
                timer: None,
                is_timing: false,
            }),
        })
    }

    fn sender(&self) -> MutexGuard<'_, Sender> {
        let _turn = lock(&self.turn);
        lock(&self.sender)
    }

    fn send(&self, message: Outgoing, before: impl FnOnce(Sequence)) {
        let mut sender = self.sender();
        sender.send_whole_characters();
        before(sender.next_sequence());
        sender.write(message);
    }

    /// Sends a request, whose number `note` is told before any response can come.
    pub fn request(
        &self,
        command: &str,
        arguments: &Map<String, Value>,
        note: impl FnOnce(Sequence),
    ) {
        self.send(Outgoing::Request { command, arguments }, note);
    }

    pub fn respond(&self, ticket: &Ticket, answer: Answer) {
        let (body, failure) = match answer.and_then(within_limit) {
            Ok(body) => (body, None),
            Err(failure) => (body(json!({"error": failure.structured()})), Some(failure)),
        };
        let response = Outgoing::Response {
            request_seq: ticket.sequence,
            command: &ticket.command,
            success: failure.is_none(),
            message: failure.as_ref().map(|failure| failure.message()),
            body: body.as_deref(),
        };
        self.send(response, drop);
    }

    pub fn event(&self, event: &str, body: Body) {
        let body = body.as_deref();
        self.send(Outgoing::Event { event, body }, drop);
    }

    /// Shows a line of the debugger's own at once.
    pub fn say(&self, line: &str) {
        self.event("output", output(Category::Console, &format!("{line}\n")));
    }

    /// Adds to the batch. Bytes that are not UTF-8 are shown as U+FFFD.
    pub fn print(self: &Arc<Self>, category: Category, bytes: &[u8]) {
        for piece in bytes.chunks(BATCH_BYTES / 2) {
            let mut sender = self.sender();
            if sender.category != category {
                sender.send_all();
                sender.category = category;
            } else if sender.batch.len() + piece.len() > BATCH_BYTES {
                sender.send_whole_characters();
            }
            sender.batch.extend_from_slice(piece);
            if !std::mem::replace(&mut sender.is_timing, true) {
                let start = || start_timer(Arc::downgrade(self));
                sender.timer.get_or_insert_with(start).unpark();
            }
        }
    }

    /// Sends the batch, even if it ends in half a character.
    pub fn flush(&self) {
        self.sender().send_all();
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.timer.iter().for_each(Thread::unpark);
    }
}

/// The adapter would skip a longer frame, and the request would never be answered.
fn within_limit(body: Body) -> Answer {
    match body.as_ref().map_or(0, |json| json.get().len()) {
        ..=MAX_BODY_BYTES => Ok(body),
        size => Err(format!("the answer would have {size} bytes; ask for less at a time").into()),
    }
}

fn start_timer(outbox: Weak<Outbox>) -> Thread {
    let timer = thread::spawn(move || {
        loop {
            thread::park();
            thread::sleep(BATCH_TIME);
            let Some(outbox) = outbox.upgrade() else {
                break;
            };
            let mut sender = outbox.sender();
            sender.is_timing = false;
            sender.send_whole_characters();
        }
    });
    timer.thread().clone()
}

fn output(category: Category, text: &str) -> Body {
    body(json!({"category": category, "output": text}))
}

impl Sender {
    fn next_sequence(&self) -> Sequence {
        self.sent.checked_add(1).unwrap_or(1)
    }

    fn write(&mut self, message: Outgoing) {
        self.sent = self.next_sequence();
        let seq = self.sent;
        let json = serde_json::to_vec(&Numbered { seq, message }).expect("its keys are strings");
        let _ = write_frame(&mut self.output, &json);
    }

    fn send_all(&mut self) {
        self.send_text(self.batch.len());
    }

    /// Keeps back the start of a character whose rest may yet come.
    fn send_whole_characters(&mut self) {
        let last = self.batch.utf8_chunks().last();
        let rest = last.map_or(&[][..], |chunk| chunk.invalid());
        let is_unfinished = str::from_utf8(rest).is_err_and(|error| error.error_len().is_none());
        self.send_text(self.batch.len() - if is_unfinished { rest.len() } else { 0 });
    }

    fn send_text(&mut self, length: usize) {
        if length > 0 {
            let text = String::from_utf8_lossy(&self.batch[..length]);
            let body = output(self.category, &text);
            self.batch.drain(..length);
            self.write(Outgoing::Event {
                event: "output",
                body: body.as_deref(),
            });
        }
    }
}
