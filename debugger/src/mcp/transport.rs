//! Messages on standard input and output, one or a batch a line.

use std::io;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Instant;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ProtocolVersion, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::Serialize;
use serde_json::Value;
use tokio::io::{AsyncWriteExt, Stdout};
use tokio::sync::Mutex;
use tokio::sync::mpsc::{Receiver, channel};
use tokio::task::JoinHandle;

use super::batches::Batches;
use super::reading::{Line, read_all};
use super::wide_ids;

/// Before this version an error has an id, as in JSON-RPC, which is null if none could be read.
const WITH_OPTIONAL_IDS: ProtocolVersion = ProtocolVersion::V_2025_11_25;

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
            let mut line = wide_ids::unwrap(match needs_ids {
                true => with_null_ids(serde_json::to_value(reply)?).to_string(),
                false => serde_json::to_string(&reply)?,
            });
            line.push('\n');
            let mut output = output.lock().await;
            output.write_all(line.as_bytes()).await?;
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
