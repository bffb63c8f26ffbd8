//! What happens before the program writes to an object that a flag singles out.
//!
//! A store tests the object's flags against the machine's `barrier`, in one instruction. For the
//! program that catches old objects, which the collector must remember, and watched ones. For a
//! read-only evaluation it catches every object of the program's.

use std::ops::Range;

use crate::engine::api::{Event, WatchId};
use crate::engine::error::{Halt, Refusal, Result};
use crate::engine::hints::unlikely;
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Header, TableObject, ThreadObject, Upvalue, flags};
use crate::engine::value::Raw;

/// A key that keeps nothing alive, and needs no string in the heap.
#[derive(Clone)]
pub enum WeakKey {
    String(Box<[u8]>),
    Object { serial: u64 },
    Plain(Raw),
}

impl WeakKey {
    pub fn of(key: Raw) -> Self {
        match (key.as_string(), key.as_object()) {
            (Some(string), _) => Self::String(string.bytes().into()),
            (_, Some(object)) => Self::Object {
                serial: object.serial(),
            },
            _ => Self::Plain(key),
        }
    }

    pub fn is(&self, key: Raw) -> bool {
        match self {
            Self::String(bytes) => key.as_string().is_some_and(|key| key.bytes() == &**bytes),
            Self::Object { serial } => key.as_object().is_some_and(|key| key.serial() == *serial),
            Self::Plain(value) => value.equals(key),
        }
    }
}

impl PartialEq for WeakKey {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::String(own), Self::String(other)) => own == other,
            (Self::Object { serial: own }, Self::Object { serial }) => own == serial,
            (_, Self::Plain(other)) => self.is(*other),
            _ => false,
        }
    }
}

/// What is watched of an object.
#[derive(Clone, PartialEq)]
pub enum Part {
    /// A table's key, or the offset of a register in a thread's stack.
    Key(WeakKey),
    /// An upvalue's value.
    Variable,
    /// Which metatable it has, or which upvalues. The registry's links stand for those that have no
    /// object to watch: the metatables of whole types, and the upvalues of native functions.
    Links,
    /// All of those.
    Whole,
    /// Nothing: the object is only to be found again.
    Identity,
}

impl Part {
    fn is_key(&self, key: Raw) -> bool {
        matches!(self, Self::Key(own) if own.is(key))
    }
}

/// A field or variable that can be watched in any replay of the run.
#[derive(Clone, PartialEq)]
pub struct WatchedPlace {
    pub(in crate::engine) serial: u64,
    pub(in crate::engine) part: Part,
    /// Whether it holds what is watched. Any other place only has a say in that.
    pub(in crate::engine) is_holder: bool,
}

/// A place whose writes the hook is told of.
pub struct WriteWatch {
    pub id: WatchId,
    pub place: WatchedPlace,
}

/// A write that the hook has yet to be told of. Native code cannot stop in the middle of its work,
/// so the hook hears when it returns or calls back.
#[derive(Clone)]
pub struct Write {
    pub watch: WatchId,
    /// The last that was written. A holder goes before any other.
    pub place: WatchedPlace,
    pub old: Raw,
    pub new: Raw,
}

impl Machine {
    pub fn flag_as_watched(&mut self, object: Gc<Header>) {
        object.set(flags::WATCHED);
        self.age_sieve();
    }

    /// Call it before changing any object but a table's fields or an upvalue.
    #[inline(always)]
    pub fn before_change(&mut self, object: impl Into<Gc<Header>>) -> Result<()> {
        let object = object.into();
        if unlikely(object.has(self.barrier)) {
            self.pass_barrier(object)
        } else {
            Ok(())
        }
    }

    /// Makes a raw store that [`is_singled_out`](Self::is_singled_out).
    #[inline(never)]
    pub fn set_singled_out(&mut self, table: Gc<TableObject>, key: Raw, new: Raw) -> Result<()> {
        self.pass_barrier(table.into())?;
        if !table.header.has(flags::WATCHED)
            && (self.key_barrier == self.barrier || self.spares(table, key))
        {
            return table.set(&mut self.heap, key, new);
        }
        let old = table.get(key);
        table.set(&mut self.heap, key, new)?;
        self.after_store(table, key, old, new);
        Ok(())
    }

    /// Notes a store for the watches, and tells the follower of it.
    pub fn after_store(&mut self, table: Gc<TableObject>, key: Raw, old: Raw, new: Raw) {
        self.note_for_watches(table.into(), |watched| {
            watched.is_key(key).then_some((old, new))
        });
        self.tell_of_store(table, key, old, new);
    }

    /// Call it before giving a run of keys the values that `new` has for them.
    pub fn before_items(
        &mut self,
        table: Gc<TableObject>,
        keys: Range<i64>,
        new: impl Fn(i64) -> Raw,
    ) -> Result<()> {
        self.note_writes(table.into(), |watched| {
            let Part::Key(WeakKey::Plain(key)) = watched else {
                return None;
            };
            let key = key.as_key().as_integer().filter(|key| keys.contains(key))?;
            Some((table.get_integer(key), new(key)))
        })
    }

    /// Call it before giving an object another metatable, or a closure another upvalue.
    #[inline(always)]
    pub fn before_relink(&mut self, object: Gc<Header>) -> Result<()> {
        if unlikely(object.has(self.barrier)) {
            return self.note_relink(object);
        }
        Ok(())
    }

    #[inline(never)]
    fn note_relink(&mut self, object: Gc<Header>) -> Result<()> {
        self.note_writes(object, |watched| {
            matches!(watched, Part::Links).then_some((Raw::NIL, Raw::NIL))
        })
    }

    pub fn before_upvalue_store(&mut self, upvalue: Gc<Upvalue>, new: Raw) -> Result<()> {
        self.note_writes(upvalue.into(), |_| Some((upvalue.slot().get(), new)))
    }

    /// Call it before writing, from outside its function, to the slot at `offset` in a thread.
    pub fn before_register_store(
        &mut self,
        thread: Gc<ThreadObject>,
        offset: usize,
        new: Raw,
    ) -> Result<()> {
        let slot = thread.stack.get().add(offset);
        self.note_writes(thread.into(), |watched| {
            watched
                .is_key(Raw::integer(offset as i64))
                .then(|| (slot.get(), new))
        })?;
        let mut open = thread.all_open_upvalues();
        open.find(|upvalue| upvalue.slot() == slot)
            .map_or(Ok(()), |upvalue| self.before_upvalue_store(upvalue, new))
    }

    #[inline(never)]
    fn pass_barrier(&mut self, object: Gc<Header>) -> Result<()> {
        if object.has(self.foreign) {
            return Err(self.halt(Halt::Refused(Refusal::Write)));
        }
        self.heap.remember(object);
        Ok(())
    }

    /// `change` gives the old and new value of a watched part, if the write is to that part.
    #[inline(always)]
    fn note_writes(
        &mut self,
        object: Gc<Header>,
        change: impl Fn(&Part) -> Option<(Raw, Raw)>,
    ) -> Result<()> {
        self.pass_barrier(object)?;
        self.note_for_watches(object, change);
        Ok(())
    }

    #[inline(always)]
    fn note_for_watches(
        &mut self,
        object: Gc<Header>,
        change: impl Fn(&Part) -> Option<(Raw, Raw)>,
    ) {
        if !object.has(flags::WATCHED) || self.is_in_hook {
            return;
        }
        let watches = self.outside.write_watches.borrow();
        let mut watches = watches
            .iter()
            .filter(|it| {
                it.place.serial == object.serial() && !matches!(it.place.part, Part::Identity)
            })
            .peekable();
        if watches.peek().is_none() {
            object.clear(flags::WATCHED);
        }
        for WriteWatch { id, place } in watches {
            let change = match &place.part {
                Part::Whole => Some((Raw::NIL, Raw::NIL)),
                part => change(part),
            };
            let Some((old, new)) = change else { continue };
            let write = Write {
                watch: *id,
                place: place.clone(),
                old,
                new,
            };
            match self.writes.iter_mut().find(|write| write.watch == *id) {
                Some(earlier) if !earlier.place.is_holder => *earlier = write,
                Some(earlier) if place.is_holder => {
                    (earlier.place, earlier.new) = (write.place, new)
                }
                Some(_) => {}
                None => self.writes.push(write),
            }
            self.has_writes = true;
        }
    }

    /// Tells the hook of the writes that have been noted. The stack may move.
    #[inline(always)]
    pub fn report_writes(&mut self) -> Result<()> {
        if unlikely(self.has_writes) {
            self.report_each_write()
        } else {
            Ok(())
        }
    }

    #[cold]
    fn report_each_write(&mut self) -> Result<()> {
        self.has_writes = false;
        // Each stays in the list, and so alive, while the hook looks at it.
        while let Some(write) = self.writes.first() {
            let outcome = self.notify(Event::Written(write.watch), 0);
            self.writes.remove(0);
            outcome.inspect_err(|_| self.writes.clear())?;
        }
        Ok(())
    }
}
