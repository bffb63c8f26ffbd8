//! JSON-RPC batches, which one version of the protocol requires and the SDK does not read.
//!
//! A batch's messages are served one by one, as if each had its own line. Their answers are held
//! until none is awaited, and leave as one list. The SDK answers no request that is cancelled, so
//! such a one is no longer awaited.

use std::collections::{HashSet, VecDeque};

use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, ProtocolVersion,
    RequestId, ServerJsonRpcMessage, ServerResult,
};

/// The versions before and after it have no batches.
const WITH_BATCHES: ProtocolVersion = ProtocolVersion::V_2025_03_26;

/// The most messages in one batch, which bounds the answers that are held.
pub const MAX_MESSAGES: usize = 10_000;

/// The answer to something that cannot be served.
pub type Rejection = Box<ServerJsonRpcMessage>;

/// A message, or the answer to what is none.
pub type Item = Result<ClientJsonRpcMessage, Rejection>;

#[derive(Default)]
pub struct Batches {
    /// The version that `initialize` has agreed on.
    pub version: Option<ProtocolVersion>,
    /// The rest of the newest batch.
    unread: VecDeque<Item>,
    newest: Batch,
    older: Vec<Batch>,
}

#[derive(Default)]
struct Batch {
    awaited: HashSet<RequestId>,
    answers: Vec<ServerJsonRpcMessage>,
}

pub fn invalid(why: impl Into<String>, id: Option<RequestId>) -> Rejection {
    ServerJsonRpcMessage::error(ErrorData::invalid_request(why.into(), None), id).into()
}

impl Batches {
    /// The batch before must have been read to its end.
    pub fn begin(&mut self, items: Vec<Item>) -> Result<(), Rejection> {
        if self.version != Some(WITH_BATCHES) {
            let why = format!("only version {WITH_BATCHES} of the protocol has batches");
            return Err(invalid(why, None));
        }
        self.unread = items.into();
        Ok(())
    }

    /// The next message to serve, if the newest batch has any left.
    pub fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        let mut message = None;
        while message.is_none() {
            let item = self.unread.pop_front()?;
            match item.and_then(|message| self.admit(message)) {
                Ok(admitted) => message = Some(admitted),
                Err(rejection) => self.newest.answers.push(*rejection),
            }
            if self.unread.is_empty() {
                self.older.push(std::mem::take(&mut self.newest));
            }
        }
        message
    }

    fn admit(&mut self, message: ClientJsonRpcMessage) -> Item {
        if let JsonRpcMessage::Request(envelope) = &message {
            let id = envelope.id.clone();
            if matches!(envelope.request, ClientRequest::InitializeRequest(_)) {
                return Err(invalid("initialize cannot be in a batch", Some(id)));
            }
            // The SDK would answer only one of the two.
            if self.awaiting(&id).is_some() {
                return Err(invalid("another request has this id", Some(id)));
            }
            self.newest.awaited.insert(id);
        }
        Ok(message)
    }

    fn awaiting(&mut self, id: &RequestId) -> Option<&mut Batch> {
        let mut all = self.older.iter_mut().chain([&mut self.newest]);
        all.find(|batch| batch.awaited.contains(id))
    }

    /// Stops waiting for an answer, and gives the batch that did.
    fn settle(&mut self, id: Option<&RequestId>) -> Option<&mut Batch> {
        let batch = self.awaiting(id?)?;
        batch.awaited.remove(id?);
        Some(batch)
    }

    /// Must see each message as it goes to be served.
    pub fn note_cancellation(&mut self, message: &ClientJsonRpcMessage) {
        if let JsonRpcMessage::Notification(envelope) = message
            && let ClientNotification::CancelledNotification(notice) = &envelope.notification
        {
            self.settle(notice.params.request_id.as_ref());
        }
    }

    /// Must see each message of the server's. Gives it back unless it belongs to a batch.
    pub fn hold(&mut self, message: ServerJsonRpcMessage) -> Option<ServerJsonRpcMessage> {
        let id = match &message {
            JsonRpcMessage::Response(response) => {
                if let ServerResult::InitializeResult(result) = &response.result {
                    self.version = Some(result.protocol_version.clone());
                }
                Some(&response.id)
            }
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        let Some(batch) = self.settle(id) else {
            return Some(message);
        };
        batch.answers.push(message);
        None
    }

    /// The answers of a batch that awaits no more. One that has none gets no list at all.
    pub fn take_finished(&mut self) -> Option<Vec<ServerJsonRpcMessage>> {
        let finished = self.older.extract_if(.., |batch| batch.awaited.is_empty());
        finished.map(|it| it.answers).find(|it| !it.is_empty())
    }
}
