//! Hearing of writes to a field or upvalue.
//!
//! A watch keeps nothing alive and allocates nothing. Only stores to the watched object are any
//! slower. A function's writes to its own registers are not seen: mark those instructions.

use moonstep_compiler::Register;

use super::{Binding, Context, FrameAddress, Paused, Table, ThreadId, Value};
use crate::engine::object::{Gc, Header, flags};
use crate::engine::runtime::{Part, WatchedPlace, WeakKey, WriteWatch};
use crate::engine::value::Raw;

/// The hook's own name for a watch. Several places may share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WatchId(pub usize);

/// A write that the hook is being told of, or is about to be.
pub struct PendingWrite<'a> {
    /// The watch.
    pub id: WatchId,
    /// The old and the new value, unless it was only to a place that the watched value depends on.
    pub values: Option<(Value<'a>, Value<'a>)>,
}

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
        let name = Part::Key(WeakKey::String(name.into()));
        self.watch_object(id, self.globals().0.into(), name);
    }

    /// Asks for an [`Event::Written`](super::Event::Written) after each write to `table[key]`, by
    /// any route. Says whether it could: only the program's own tables can be watched.
    pub fn watch_field(&self, id: WatchId, table: Table, key: Value) -> bool {
        let part = Part::Key(WeakKey::of(key.0));
        let is_watched = self.owns(table.0.into()) && self.watch_object(id, table.0.into(), part);
        if let Some(object) = key.0.as_object().filter(|_| is_watched && self.owns(key.0)) {
            self.add_watch(id, object, Part::Identity);
        }
        is_watched
    }

    /// The same for the writes that closures make to a variable. Says whether it could: a local
    /// that no closure has captured yet cannot be watched this way.
    pub fn watch_variable(&self, id: WatchId, variable: &Binding) -> bool {
        self.shared_variable(variable)
            .is_some_and(|upvalue| self.watch_object(id, upvalue.into(), Part::Variable))
    }

    /// The same for the writes that `debug.setlocal` makes to a register.
    pub fn watch_register(&self, id: WatchId, address: FrameAddress, register: Register) {
        if let Some((thread, slot)) = self.locate(address, register) {
            let offset = Raw::integer(slot.since(thread.stack.get()) as i64);
            self.watch_object(id, thread.into(), Part::Key(WeakKey::Plain(offset)));
        }
    }

    /// Ends that watch, since the register goes to another variable.
    pub fn unwatch_register(&self, id: WatchId, thread: ThreadId) {
        let mut watches = self.outside().write_watches.borrow_mut();
        watches.retain(|watch| (watch.id, watch.place.serial) != (id, thread.0));
    }

    fn watch_object(&self, id: WatchId, object: Gc<Header>, part: Part) -> bool {
        (self.outside().write_watches.borrow_mut())
            .retain(|watch| (watch.id, watch.place.serial) != (id, object.serial()));
        self.add_watch(id, object, part)
    }

    /// The same, beside any other part of the object's that is watched under the id.
    fn add_watch(&self, id: WatchId, object: Gc<Header>, part: Part) -> bool {
        if object.has(flags::OF_PROGRAM) {
            self.machine().flag_as_watched(object);
            let place = WatchedPlace {
                serial: object.serial(),
                is_holder: part != Part::Identity,
                part,
            };
            (self.outside().write_watches.borrow_mut()).push(WriteWatch { id, place });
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
            (watch.id == id && watch.place.is_holder)
                && objects
                    .iter()
                    .any(|object| object.serial() == watch.place.serial)
        })
    }

    /// Ends the watches with this id.
    pub fn unwatch_writes(&self, id: WatchId) {
        self.outside()
            .write_watches
            .borrow_mut()
            .retain(|watch| watch.id != id);
    }

    /// The old and the new value of an [`Event::Written`](super::Event::Written), at the place that
    /// was written.
    pub fn written(&self) -> Option<(Value<'_>, Value<'_>)> {
        self.machine()
            .writes
            .first()
            .map(|write| (Value::new(write.old), Value::new(write.new)))
    }

    /// Where that write was.
    pub fn written_place(&self) -> Option<WatchedPlace> {
        let write = self.machine().writes.first();
        write.map(|write| write.place.clone())
    }

    /// That write, and all others that have been made and that the hook has yet to be told of.
    pub fn pending_writes(&self) -> impl Iterator<Item = PendingWrite<'_>> {
        self.machine().writes.iter().map(|write| PendingWrite {
            id: write.watch,
            values: (write.place.is_holder).then(|| (Value::new(write.old), Value::new(write.new))),
        })
    }
}
