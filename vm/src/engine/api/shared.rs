//! A machine that many handles share, and that the host's code can enter while it runs.
//!
//! There is one pointer to the machine's context. [`Shared::enter`] takes it, and puts it back
//! afterwards. Whoever has the context can [`Shared::lend`] it, and cannot use it meanwhile. So only
//! one `&mut Context` is ever usable, and anyone who comes at another time is turned away.

use std::cell::Cell;
use std::ptr::NonNull;
use std::rc::Rc;

use super::owned::drop_each;
use super::{Context, Panic, Roots};
use crate::engine::error::Result;
use crate::engine::heap::Heap;
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, ThreadObject};
use crate::engine::value::Raw;
use crate::host::Host;

/// A machine, and its owner's `data`. Its owner must [`close`](Self::close) it.
pub struct Shared<T> {
    /// The context, unless someone is using it or it has closed.
    idle: Cell<Option<NonNull<Context>>>,
    /// The machine's own allocation, until it has closed.
    machine: Cell<Option<NonNull<Machine>>>,
    /// How many loans are open, one within the other.
    loans: Cell<u32>,
    /// The heap of a machine that has closed, for the sake of its roots.
    remains: Cell<Option<Box<Heap>>>,
    pub(super) roots: Rc<Roots>,
    pub(super) globals: Raw,
    pub data: T,
}

/// One stay in a machine. However it ends, the machine's stack is left as it was found.
struct Visit<'a> {
    idle: &'a Cell<Option<NonNull<Context>>>,
    context: NonNull<Context>,
    thread: Gc<ThreadObject>,
    top: usize,
    native_depth: u16,
    is_finalizing: bool,
    is_in_hook: bool,
    held_bytes: usize,
    has_succeeded: bool,
}

impl Visit<'_> {
    /// A panic can come from the middle of a run: out of the machine's `Host`, say.
    #[cold]
    fn rewind(&self, machine: &mut Machine) {
        (machine.native_depth, machine.is_finalizing) = (self.native_depth, self.is_finalizing);
        (machine.is_in_hook, machine.held_bytes) = (self.is_in_hook, self.held_bytes);
        machine.renew_sieve();
        machine.return_to_thread(self.thread);
        machine.abandon_reentry(machine.slot_at(self.top));
    }
}

impl Drop for Visit<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the visit has the context, and its action has ended.
        let machine = unsafe { self.context.as_ref() }.machine();
        if self.has_succeeded {
            debug_assert!(machine.thread == self.thread);
            machine.top = machine.slot_at(self.top);
        } else {
            self.rewind(machine);
        }
        self.idle.set(Some(self.context));
    }
}

struct Loan<'a, T>(&'a Shared<T>);

impl<T> Drop for Loan<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.idle.set(None);
        self.0.loans.set(self.0.loans.get() - 1);
    }
}

impl<T> Shared<T> {
    pub fn new(host: Box<dyn Host>, collects_at_every_safe_point: bool, data: T) -> Result<Self> {
        let machine = Box::new(Machine::new(host, collects_at_every_safe_point)?);
        let (roots, globals) = (Rc::clone(&machine.outside.roots), machine.globals.into());
        let machine = NonNull::from(Box::leak(machine));
        Ok(Self {
            idle: Cell::new(Some(machine.cast())),
            machine: Cell::new(Some(machine)),
            loans: Cell::new(0),
            remains: Cell::new(None),
            roots,
            globals,
            data,
        })
    }

    /// Runs `action`, unless the context is in use or has closed. The slots that it adds are then
    /// dropped, and so is whatever a failure has left running, with no Lua code run for it.
    #[inline(always)]
    pub fn enter<R, E>(
        &self,
        action: impl FnOnce(&mut Context) -> std::result::Result<R, E>,
    ) -> Option<std::result::Result<R, E>> {
        let mut pointer = self.idle.take()?;
        // SAFETY: whoever put the pointer there does not use it until it is back (see the module).
        let context = unsafe { pointer.as_mut() };
        let machine = context.machine();
        let mut visit = Visit {
            idle: &self.idle,
            context: pointer,
            thread: machine.thread,
            top: machine.offset_of(machine.top),
            native_depth: machine.native_depth,
            is_finalizing: machine.is_finalizing,
            is_in_hook: machine.is_in_hook,
            held_bytes: machine.held_bytes,
            has_succeeded: false,
        };
        let outcome = action(context);
        visit.has_succeeded = outcome.is_ok();
        Some(outcome)
    }

    /// Lets `action` enter this machine, whose context the caller has.
    #[inline(always)]
    pub fn lend<R>(&self, context: &mut Context, action: impl FnOnce() -> R) -> R {
        let context = NonNull::from(context);
        debug_assert!(self.machine.get() == Some(context.cast()) && self.idle.get().is_none());
        self.idle.set(Some(context));
        self.loans.set(self.loans.get() + 1);
        let _loan = Loan(self);
        action()
    }

    /// How deeply loans are nested now.
    #[inline(always)]
    pub fn loans(&self) -> u32 {
        self.loans.get()
    }

    pub fn is_closed(&self) -> bool {
        self.machine.get().is_none()
    }

    /// Whether it is open, and nobody is in it.
    pub fn is_at_rest(&self) -> bool {
        self.loans.get() == 0 && self.idle.get().is_some()
    }

    /// Drops the Rust values that the machine owns, and its host and hook. Returns the first panic.
    pub fn close(&self) -> Option<Panic> {
        assert!(self.is_at_rest());
        self.idle.set(None);
        let machine = self.machine.take().expect("it is open");
        // SAFETY: `new` leaked this box, nobody is in the machine, and nobody can now enter.
        let Machine {
            mut heap, outside, ..
        } = *unsafe { Box::from_raw(machine.as_ptr()) };
        let values = heap.take_owned_values();
        self.remains.set(Some(Box::new(heap)));
        drop_each(values).or(drop_each([outside]))
    }
}
