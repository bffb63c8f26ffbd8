//! Errors on their way from Lua to Rust, and from Rust to Lua.
//!
//! Scripts see the values that they would in any Lua: a host function's failure is a string, and a
//! script's own error comes back out of a host function unchanged. What a value cannot carry, the
//! kind and the traceback, travels beside it in [`Failures`].

use std::sync::{Arc, Weak};

use super::stack::Stack;
use super::{
    AnyUserData, Error, ErrorKind, Lua, LuaString, MetaMethod, Result, UserData, UserDataMethods,
    Value,
};
use crate::engine::{self, Context, Metamethod};

#[derive(Default)]
pub struct Failures {
    /// The last error that a host function raised, and the serial number of that function.
    raised: Option<(Option<u64>, Error)>,
    /// What the message handler has seen, for each call that is unwinding, by its depth.
    seen: Vec<(u16, Sighting)>,
    /// The values that scripts have raised, each for as long as an [`Error`] has its ticket.
    values: Vec<(Weak<()>, Value)>,
    /// How many of those there were after the last look for unwanted ones.
    wanted_values: usize,
}

/// An error, seen while the stack was still as it was raised.
#[derive(Default)]
pub struct Sighting {
    traceback: Option<String>,
    /// What it stands for, if a host function raised it.
    original: Option<Error>,
}

/// An error that is more than a message, as a script sees it.
struct Wrapped(Error);

impl UserData for Wrapped {
    fn type_name() -> &'static str {
        "error"
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| {
            Ok(this.0.message().to_owned())
        });
        methods.add_meta_function(MetaMethod::Concat, |lua, (left, right): (Value, Value)| {
            let text = |value: Value| match value {
                Value::UserData(data) => lua.create_string(data.borrow::<Self>()?.0.message()),
                other => lua.unpack::<LuaString>(other),
            };
            lua.create_string([text(left)?.as_bytes(), text(right)?.as_bytes()].concat())
        });
    }
}

impl Lua {
    /// The value that a script raised, such as the table of `error({code = 404})`. For an error that
    /// is only its message, and for another state's, there is none.
    pub fn error_value(&self, error: &Error) -> Option<Value> {
        let ticket = Arc::as_ptr(error.0.ticket.as_ref()?);
        let held = self.state().held.borrow();
        let mut values = held.failures.values.iter().rev();
        let (_, value) = values.find(|(kept, _)| kept.as_ptr() == ticket)?;
        Some(value.clone())
    }

    /// Lets go of the values of errors that have been dropped.
    pub(super) fn forget_unwanted_errors(&self) {
        let failures = &mut self.state().held.borrow_mut().failures;
        (failures.values).retain(|(ticket, _)| ticket.strong_count() > 0);
        failures.wanted_values = failures.values.len();
    }

    fn keep_error_value(&self, value: Value) -> Arc<()> {
        let ticket = Arc::new(());
        let is_crowded = {
            let failures = &mut self.state().held.borrow_mut().failures;
            failures.values.push((Arc::downgrade(&ticket), value));
            failures.values.len() > 2 * failures.wanted_values
        };
        if is_crowded {
            self.forget_unwanted_errors();
        }
        ticket
    }

    /// Makes the message handler, which leaves the error as it is for any `__close` to see.
    pub(super) fn install_handler(&self) -> Result<()> {
        let lua = self.view();
        let handler = self.create_closure(move |context: &mut Context| {
            let sighting = lua.sight(context, context.running_thread(), 1);
            let (held, depth) = (&lua.state().held, context.native_depth());
            // A `__close` that fails replaces the error that was unwinding.
            let replaced = (held.borrow_mut().failures.seen).pop_if(|(at, _)| *at == depth);
            drop(replaced);
            held.borrow_mut().failures.seen.push((depth, sighting));
            context.return_one(context.slot(0))
        })?;
        self.state().held.borrow_mut().handler = Some(handler.0);
        Ok(())
    }

    /// Looks at a thread whose function at `level` has raised an error.
    pub(super) fn sight(
        &self,
        context: &Context,
        thread: engine::Thread,
        level: usize,
    ) -> Sighting {
        let raiser = context.activations(thread).nth(level);
        let raiser = raiser.and_then(|it| engine::Value::from(it.function()).serial());
        let raised = &mut self.state().held.borrow_mut().failures.raised;
        let original = raised.take_if(|(function, _)| *function == raiser);
        let traceback = context.traceback(thread, None, level);
        Sighting {
            traceback: Some(String::from_utf8_lossy(&traceback).into_owned()),
            original: original.map(|(_, error)| error),
        }
    }
}

impl Stack<'_> {
    /// Why a call failed. Unless it halted, its error is in `slot`.
    #[cold]
    pub(super) fn failure_of_call(&mut self, outcome: engine::Result<()>, slot: usize) -> Error {
        let depth = self.context.native_depth();
        let mut seen: Vec<_> = {
            let seen = &mut self.lua.state().held.borrow_mut().failures.seen;
            seen.extract_if(.., |(at, _)| *at > depth).collect()
        };
        let sighting = seen.pop().map(|(_, last)| last).unwrap_or_default();
        match self.check(outcome) {
            Ok(()) => self.error_of(slot, sighting),
            Err(error) => error,
        }
    }

    /// The error that the value in `slot` stands for.
    pub(super) fn error_of(&mut self, slot: usize, sighting: Sighting) -> Error {
        let value = self.context.slot(slot);
        if self.context.is_memory_error(value) {
            return Error::out_of_memory();
        }
        let wrapped = self.borrow::<Wrapped>(value).map(|it| it.0.clone());
        let text = value.as_string().map(|text| text.bytes());
        let mut error = match (wrapped, sighting.original) {
            (Ok(error), _) => error,
            (_, Some(mut error)) => {
                if let Some(text) = text {
                    error.0.message = String::from_utf8_lossy(text).into_owned();
                }
                error
            }
            _ => match text.map(str::from_utf8) {
                Some(Ok(message)) => Error::runtime(message),
                _ => {
                    let ticket = self.lua.keep_error_value(self.keep(value));
                    let mut error = match self.describe(slot) {
                        Ok(message) => Error::runtime(message),
                        Err(halt) => return halt,
                    };
                    error.0.ticket = Some(ticket);
                    error
                }
            },
        };
        error.0.traceback = error.0.traceback.or(sighting.traceback);
        error
    }

    /// The message of an error that is not text.
    fn describe(&mut self, slot: usize) -> Result<String> {
        let value = self.context.slot(slot);
        if value.is_text() {
            return Ok(self.plain_text(value));
        }
        let plain = crate::traceback::error_object_message(value);
        let handler = self.context.metamethod(value, Metamethod::ToString);
        if handler.is_nil() {
            return Ok(plain);
        }
        let status = self.push(engine::Value::NIL)?;
        self.push(handler)?;
        self.push(value)?;
        let outcome = self.context.call_protected(status);
        self.check(outcome)?;
        let text = self.context.slot(status + 1);
        let is_described = self.context.slot(status).is_truthy() && text.as_string().is_some();
        Ok(if is_described {
            self.plain_text(text)
        } else {
            plain
        })
    }

    /// Raises the error that the running host function has failed with.
    #[cold]
    pub(super) fn raise(&mut self, error: Error) -> engine::Error {
        let raised = match error.kind() {
            ErrorKind::OutOfMemory => return engine::Error::OutOfMemory,
            _ if let Some(value) = self.lua.error_value(&error) => self.raise_value(Ok(value)),
            ErrorKind::External => {
                let wrapped = Wrapped(error.clone());
                let wrapped: Result<AnyUserData> = self.lend(|lua| lua.create_userdata(wrapped));
                self.raise_value(wrapped.map(Value::UserData))
            }
            // One that has come out of Lua has its place already.
            _ if error.traceback().is_some() => self.context.bare_error(error.message()),
            _ => match self.bad_slot {
                Some(slot) => self.context.argument_error(slot, error.message()),
                None => self.context.error(error.message()),
            },
        };
        let running = (self.context.activations(self.context.running_thread())).next();
        let function = running.and_then(|it| engine::Value::from(it.function()).serial());
        let mut held = self.lua.state().held.borrow_mut();
        let earlier = held.failures.raised.replace((function, error));
        // The host's own error is dropped with nothing borrowed.
        drop(held);
        drop(earlier);
        raised
    }

    fn raise_value(&self, value: Result<Value>) -> engine::Error {
        match value.and_then(|value| self.push_value(&value)) {
            Ok(()) => self.context.raise(self.context.last()),
            Err(error) if error.kind() == ErrorKind::OutOfMemory => engine::Error::OutOfMemory,
            Err(error) => self.context.error(error.message()),
        }
    }
}
