//! The threads that a client knows of: the main one, and the coroutines that the last stop found.
//!
//! The list holds while the program runs, so no thread's id fails between two stops. It changes only
//! where a client asks for it again anyway, and so needs no `thread` events, each of which would
//! have the client ask for all of it.

use std::sync::{Arc, Mutex};

use moonstep_vm::inspect::Status;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::message::{Body, Failure, body};
use crate::CoroutineNumber;
use crate::lock::lock;

pub const MAIN_THREAD: i64 = 1;

pub fn thread_of(coroutine: CoroutineNumber) -> i64 {
    coroutine as i64 + MAIN_THREAD
}

pub fn coroutine_of(thread: i64) -> Result<CoroutineNumber, Failure> {
    let number = thread.saturating_sub(MAIN_THREAD).try_into();
    number.map_err(|_| format!("there is no thread {thread}").into())
}

/// Its clones share one list, so that the reader can answer while the program's thread is busy.
#[derive(Clone)]
pub struct Threads(Arc<Mutex<Vec<Thread>>>);

#[derive(PartialEq)]
struct Thread(CoroutineNumber, Status);

impl Threads {
    pub fn only_main() -> Self {
        Self(Arc::new(Mutex::new(vec![Thread(0, Status::Running)])))
    }

    pub fn renew(&self, coroutines: impl Iterator<Item = (CoroutineNumber, Status)>) {
        let mut list = lock(&self.0);
        list.clear();
        list.extend(coroutines.map(|(number, status)| Thread(number, status)));
    }

    pub fn is_dead(&self, coroutine: CoroutineNumber) -> bool {
        lock(&self.0).contains(&Thread(coroutine, Status::Dead))
    }

    /// The body of the response to `threads`.
    pub fn body(&self) -> Body {
        #[derive(Serialize)]
        struct Response<'a> {
            threads: &'a [Thread],
        }
        body(Response {
            threads: &lock(&self.0),
        })
    }
}

/// Each step sends them all, so no name is made as a string first.
impl Serialize for Thread {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(number, status) = *self;
        let note = match status {
            Status::Suspended => " (suspended)",
            Status::Dead => " (dead)",
            Status::Running | Status::Normal => "",
        };
        let mut fields = serializer.serialize_struct("Thread", 2)?;
        fields.serialize_field("id", &thread_of(number))?;
        match number {
            0 => fields.serialize_field("name", "main")?,
            _ => fields.serialize_field("name", &format_args!("coroutine {number}{note}"))?,
        }
        fields.end()
    }
}
