//! The context itself, and what a native function has at hand through it.

use std::cell::{RefMut, UnsafeCell};

use super::{Table, Thread, Value};
use crate::engine::error::{Error, Halt, Result};
use crate::engine::machine::{Machine, Outside};
use crate::engine::object::{Gc, Native};
use crate::engine::value::{Raw, Slot};
use crate::host::Host;

/// A running machine, as native code sees it.
#[repr(transparent)]
pub struct Context(UnsafeCell<Machine>);

impl Context {
    #[inline(always)]
    pub(in crate::engine) fn of(machine: &mut Machine) -> &mut Self {
        // SAFETY: a context is a machine, by `repr(transparent)`.
        unsafe { &mut *std::ptr::from_mut(machine).cast() }
    }

    /// The machine, which the caller must not keep across another call to this, nor hand out. A
    /// receiver is evaluated first, so an argument that comes from the context needs a `let`.
    #[inline(always)]
    #[allow(clippy::mut_from_ref)]
    pub(super) fn machine(&self) -> &mut Machine {
        // SAFETY: a context is not `Sync`, and each borrow ends before the next (see above).
        unsafe { &mut *self.0.get() }
    }

    #[inline(always)]
    pub(super) fn base(&self) -> Slot {
        self.machine().frame.base.get()
    }

    /// The address of a slot that exists.
    #[inline(always)]
    pub(super) fn address(&self, slot: usize) -> Slot {
        assert!(slot < self.count(), "no such slot");
        self.base().add(slot)
    }

    /// How many slots there are: the arguments, and whatever has been pushed.
    #[inline(always)]
    pub(crate) fn count(&self) -> usize {
        let base = self.base();
        self.machine().top.since(base)
    }

    /// The value in a slot, counting from 0; nil past the last.
    #[inline(always)]
    pub(crate) fn slot(&self, slot: usize) -> Value<'_> {
        let address = self.base().add(slot.min(crate::engine::MAX_STACK_SIZE * 2));
        Value::new(if address < self.machine().top {
            address.get()
        } else {
            Raw::NIL
        })
    }

    /// The value in the last slot.
    #[inline(always)]
    pub(crate) fn last(&self) -> Value<'_> {
        self.slot(self.count().wrapping_sub(1))
    }

    #[inline(always)]
    pub(crate) fn set_slot<'a>(&'a self, slot: usize, value: impl Into<Value<'a>>) {
        self.address(slot).set(value.into().0);
    }

    /// Adds a slot, and returns its number.
    #[inline(always)]
    pub(crate) fn push<'a>(&'a self, value: impl Into<Value<'a>>) -> Result<usize> {
        let slot = self.count();
        self.machine().push(value.into().0)?;
        Ok(slot)
    }

    /// Adds `count` slots, with the value that `make` gives for each number from 0.
    #[inline(always)]
    pub(crate) fn push_all<'a>(
        &'a self,
        count: usize,
        make: impl Fn(usize) -> Value<'a>,
    ) -> Result<()> {
        let machine = self.machine();
        let first = machine.reserve(machine.top, count)?;
        for index in 0..count {
            first.add(index).set(make(index).0);
        }
        self.machine().top = first.add(count);
        Ok(())
    }

    /// Takes away the last slot, and returns its value.
    #[inline(always)]
    pub(crate) fn pop(&self) -> Value<'_> {
        let last = self.address(self.count().wrapping_sub(1));
        self.machine().top = last;
        Value::new(last.get())
    }

    /// Drops the slots from `count` on, or adds nil ones up to there.
    #[inline(always)]
    pub(crate) fn set_count(&self, count: usize) -> Result<()> {
        let base = self.base();
        let end = self.machine().reserve(base, count)?.add(count);
        std::mem::replace(&mut self.machine().top, end).clear_until(end);
        Ok(())
    }

    /// Whether this many more slots would fit the stack.
    #[inline]
    pub(crate) fn has_room_for(&self, slots: u64) -> bool {
        let machine = self.machine();
        slots < crate::engine::MAX_STACK_SIZE.saturating_sub(machine.offset_of(machine.top)) as u64
            || slots <= machine.stack_end.since(machine.top) as u64
    }

    #[inline(always)]
    fn running_native(&self) -> Gc<Native> {
        let function = self.base().sub(1).get();
        function.as_native().expect("a native function is running")
    }

    /// How many values the running native function was made with.
    #[inline(always)]
    pub(crate) fn upvalue_count(&self) -> usize {
        self.running_native().upvalues().count()
    }

    /// One of those. `debug.setupvalue` may have put anything in its place.
    #[inline(always)]
    pub(crate) fn upvalue(&self, index: usize) -> Value<'_> {
        Value::new(self.running_native().upvalue(index).get())
    }

    #[inline]
    pub(crate) fn set_upvalue<'a>(&'a self, index: usize, value: impl Into<Value<'a>>) {
        let native = self.running_native();
        self.machine().heap.remember(native);
        native.upvalue(index).set(value.into().0);
    }

    /// The table of globals.
    #[inline]
    pub fn globals(&self) -> Table<'_> {
        Table::new(self.machine().globals)
    }

    /// The standard library's own table, which no script can reach.
    #[inline(always)]
    pub(crate) fn registry(&self) -> Table<'_> {
        Table::new(self.machine().registry)
    }

    /// The thread that is running.
    #[inline(always)]
    pub fn running_thread(&self) -> Thread<'_> {
        Thread::new(self.machine().thread)
    }

    /// The thread that the program started in.
    pub fn main_thread(&self) -> Thread<'_> {
        Thread::new(self.machine().main_thread)
    }

    /// How many ticks the program has run for.
    pub fn ticks(&self) -> u64 {
        self.machine().clock.ticks()
    }

    #[inline(always)]
    pub(super) fn outside(&self) -> &Outside {
        // SAFETY: the machine keeps the same `Outside` all its life, in an allocation of its own.
        unsafe { &*std::rc::Rc::as_ptr(&self.machine().outside) }
    }

    /// The world outside. Drop the borrow before anything else might want it.
    #[inline]
    pub(crate) fn host(&self) -> RefMut<'_, Box<dyn Host>> {
        self.outside().host.borrow_mut()
    }

    /// Counts long work as ticks, which lets a limit end it.
    #[inline(always)]
    pub(crate) fn spend(&self, ticks: usize) -> Result<()> {
        self.machine().spend(ticks)
    }

    /// Raises an interrupt now and not at the next poll, which a script that mostly waits for the
    /// host may take long to reach.
    pub(crate) fn check_interrupt(&self) -> Result<()> {
        self.machine().check_around_wait()
    }

    /// Tells the hook, if there is one, that the script wants to stop here.
    pub(crate) fn request_stop(&mut self) -> Result<()> {
        self.machine().notify(super::Event::Requested, 0)
    }

    /// Ends the run, in a way that no Lua code can catch.
    pub(crate) fn halt(&self, reason: Halt) -> Error {
        self.machine().halt(reason)
    }
}
