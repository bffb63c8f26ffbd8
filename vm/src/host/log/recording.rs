//! The host that writes a log, and reads it back.

use std::hash::Hash;

use super::HostLog;
use super::answers::Answer;
use super::call::Call;
use super::state::{Log, Route};
use crate::host::{FileHandle, Host, HostError};

/// A host whose answers are kept in a [`HostLog`]. [`HostLog::record`] makes one.
pub struct RecordingHost<H> {
    inner: H,
    log: HostLog,
    /// Spare room for what a peek sees.
    peeked: Vec<u8>,
}

type Outcome<T> = Result<T, HostError>;

impl<H: Host> RecordingHost<H> {
    pub(super) fn new(inner: H, log: HostLog) -> Self {
        Self {
            inner,
            log,
            peeked: Vec::new(),
        }
    }

    /// Answers one call, from the log or by `ask`. What that appends to `into` is a part of the answer.
    #[inline(always)]
    fn answer<A: Answer>(
        &mut self,
        call: Call,
        arguments: impl Hash,
        into: Option<&mut Vec<u8>>,
        ask: impl FnOnce(&mut H, Option<&mut Vec<u8>>) -> A,
    ) -> A {
        let log = &mut *self.log.0.borrow_mut();
        let hash = log.hash_with(call, arguments);
        if log.needs_care {
            return Self::answer_with_care(&mut self.inner, log, (call, hash), into, ask);
        }
        Self::record(&mut self.inner, log, (call, hash), into, ask)
    }

    #[inline(always)]
    fn record<A: Answer>(
        inner: &mut H,
        log: &mut Log,
        (call, hash): (Call, u64),
        mut into: Option<&mut Vec<u8>>,
        ask: impl FnOnce(&mut H, Option<&mut Vec<u8>>) -> A,
    ) -> A {
        log.hash = hash;
        let start = into.as_ref().map_or(0, |into| into.len());
        let answer = ask(inner, into.as_deref_mut());
        log.put_header(call, answer.is_failure());
        answer.store(&mut log.tape);
        if let Some(into) = into {
            log.tape.put_text(&into[start..]);
        }
        answer
    }

    #[inline(never)]
    fn answer_with_care<A: Answer>(
        inner: &mut H,
        log: &mut Log,
        (call, hash): (Call, u64),
        into: Option<&mut Vec<u8>>,
        ask: impl FnOnce(&mut H, Option<&mut Vec<u8>>) -> A,
    ) -> A {
        match log.route(call, hash) {
            Route::Record => Self::record(inner, log, (call, hash), into, ask),
            Route::Aside => ask(inner, into),
            Route::Replay { is_failure } => {
                let answer = A::load(&mut log.tape, is_failure);
                if let Some(into) = into {
                    log.tape.take_text(into);
                }
                answer
            }
            Route::Refuse => A::refusal(),
        }
    }

    #[inline(always)]
    fn fill(
        &mut self,
        call: Call,
        arguments: (FileHandle, usize),
        into: &mut Vec<u8>,
        ask: impl FnOnce(&mut H, &mut Vec<u8>) -> Outcome<()>,
    ) -> Outcome<()> {
        self.answer(call, arguments, Some(into), |inner, into| {
            into.map_or(Ok(()), |into| ask(inner, into))
        })
    }
}

macro_rules! log_regular_calls {
    (output { $($output:tt)* } plain { $($plain:tt)* } irregular $irregular:tt unseen $unseen:tt) => {
        log_regular_calls! { $($output)* $($plain)* }
    };
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        fn $name(&mut self, $($argument: $type),*) $(-> $result)? {
            self.answer(Call::$name, ($($argument,)*), None, |inner, _| inner.$name($($argument),*))
        }
    )*};
}

#[deny(clippy::missing_trait_methods)]
impl<H: Host> Host for RecordingHost<H> {
    crate::with_host_calls!([log_regular_calls]);

    fn read(&mut self, file: FileHandle, limit: usize, into: &mut Vec<u8>) -> Outcome<()> {
        self.fill(Call::read, (file, limit), into, |inner, into| {
            inner.read(file, limit, into)
        })
    }

    fn read_line(&mut self, file: FileHandle, limit: usize, into: &mut Vec<u8>) -> Outcome<()> {
        self.fill(Call::read_line, (file, limit), into, |inner, into| {
            inner.read_line(file, limit, into)
        })
    }

    fn peek(&mut self, file: FileHandle, into: &mut [u8]) -> Outcome<usize> {
        let mut peeked = std::mem::take(&mut self.peeked);
        peeked.clear();
        let outcome = self.fill(
            Call::peek,
            (file, into.len()),
            &mut peeked,
            |inner, peeked| {
                let count = inner.peek(file, into)?;
                peeked.extend_from_slice(&into[..count]);
                Ok(())
            },
        );
        let count = peeked.len().min(into.len());
        into[..count].copy_from_slice(&peeked[..count]);
        self.peeked = peeked;
        outcome.map(|()| count)
    }

    fn sleep_until(&mut self, end: f64) -> Outcome<()> {
        self.answer(Call::sleep_until, end.to_bits(), None, |inner, _| {
            inner.sleep_until(end)
        })
    }

    fn time(&mut self) -> i64 {
        self.log.0.borrow_mut().time(|| self.inner.time())
    }

    fn take_wake(&mut self) -> bool {
        self.log.0.borrow_mut().take_alarm() | self.inner.take_wake()
    }

    crate::forward_to_host! { this => this.inner;
        fn flush_all();
        fn take_interrupt() -> bool;
        fn set_deadline(deadline: Option<std::time::Instant>);
    }
}
