//! Hearing of writes to a field or upvalue.
//!
//! A watch keeps nothing alive and allocates nothing. Only stores to the watched object are any
//! slower. A function's writes to its own registers are not seen: mark those instructions.

use moonstep_compiler::Register;

use super::{Binding, Context, FrameAddress, Paused, Table, ThreadId, Value};
use crate::engine::object::{Gc, Header, flags};
use crate::engine::runtime::{WeakKey, WriteWatch};
use crate::engine::value::Raw;

/// The hook's own name for a watch. Several places may share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WatchId(pub usize);

impl Context {
    /// False for an object that a read-only evaluation made.
    pub fn is_programs(&self, value: Value) -> bool {
        value
            .0
            .as_object()
            .is_none_or(|object| object.has(flags::OF_PROGRAM))
    }
}

impl Paused<'_> {
    /// [`watch_field`](Self::watch_field) for a name that the program may not have used yet.
    pub fn watch_global(&self, id: WatchId, name: &[u8]) {
        self.watch_object(
            id,
            self.globals().0.into(),
            Some(WeakKey::String(name.into())),
        );
    }

    /// Asks for an [`Event::Written`](super::Event::Written) after each write to `table[key]`, by
    /// any route. Says whether it could: only the program's own tables can be watched.
    pub fn watch_field(&self, id: WatchId, table: Table, key: Value) -> bool {
        self.owns(table.0.into()) && self.watch_object(id, table.0.into(), Some(WeakKey::of(key.0)))
    }

    /// The same for the writes that closures make to a variable. Says whether it could: a local
    /// that no closure has captured yet cannot be watched this way.
    pub fn watch_variable(&self, id: WatchId, variable: &Binding) -> bool {
        self.shared_variable(variable)
            .is_some_and(|upvalue| self.watch_object(id, upvalue.into(), None))
    }

    /// The same for the writes that `debug.setlocal` makes to a register.
    pub fn watch_register(&self, id: WatchId, address: FrameAddress, register: Register) {
        if let Some((thread, slot)) = self.locate(address, register) {
            let offset = Raw::integer(slot.since(thread.stack.get()) as i64);
            self.watch_object(id, thread.into(), Some(WeakKey::Plain(offset)));
        }
    }

    /// Ends that watch, since the register goes to another variable.
    pub fn unwatch_register(&self, id: WatchId, thread: ThreadId) {
        let mut watches = self.outside().write_watches.borrow_mut();
        watches.retain(|watch| (watch.id, watch.serial) != (id, thread.0));
    }

    fn watch_object(&self, id: WatchId, object: Gc<Header>, key: Option<WeakKey>) -> bool {
        (self.outside().write_watches.borrow_mut())
            .retain(|watch| (watch.id, watch.serial) != (id, object.serial()));
        self.add_watch(id, object, key)
    }

    /// The same, beside any other key of the object's that is watched under the id.
    pub(super) fn add_watch(&self, id: WatchId, object: Gc<Header>, key: Option<WeakKey>) -> bool {
        if object.has(flags::OF_PROGRAM) {
            object.set(flags::WATCHED);
            let (serial, mut watches) =
                (object.serial(), self.outside().write_watches.borrow_mut());
            watches.push(WriteWatch { id, serial, key });
            let watched = &mut self.machine().heap.watched;
            if !watched.contains(&object) {
                watched.push(object);
            }
        }
        object.has(flags::OF_PROGRAM)
    }

    /// Whether anything that is watched under this id has yet to be collected.
    pub fn is_watching(&self, id: WatchId) -> bool {
        let (watches, objects) = (
            self.outside().write_watches.borrow(),
            &self.machine().heap.watched,
        );
        watches.iter().any(|watch| {
            watch.id == id && objects.iter().any(|object| object.serial() == watch.serial)
        })
    }

    /// Ends the watches with this id.
    pub fn unwatch_writes(&self, id: WatchId) {
        self.outside()
            .write_watches
            .borrow_mut()
            .retain(|watch| watch.id != id);
    }

    /// The old and the new value of an [`Event::Written`](super::Event::Written).
    pub fn written(&self) -> Option<(Value<'_>, Value<'_>)> {
        self.machine()
            .writes
            .first()
            .map(|write| (Value::new(write.old), Value::new(write.new)))
    }
}
