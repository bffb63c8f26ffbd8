//! Keeping write watches across a restore.
//!
//! A watch names its object by serial number, which a replay repeats. The object's address may
//! differ, so it is looked for among all that the program can reach.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{Binding, Paused, Table, Value, WatchId};
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Header, Object};
use crate::engine::runtime::{Part, WatchedPlace, WriteWatch};
use crate::engine::value::Raw;

impl WatchedPlace {
    /// The serial number of its table, upvalue or thread.
    pub fn serial(&self) -> u64 {
        self.serial
    }
}

impl Paused<'_> {
    /// What is watched under this id.
    pub fn watched_places(&self, id: WatchId) -> Vec<WatchedPlace> {
        let watches = self.outside().write_watches.borrow();
        let own = watches.iter().filter(|watch| watch.id == id);
        own.map(|watch| watch.place.clone()).collect()
    }

    /// Has just these places watched under this id, from the next
    /// [`arm_write_watches`](Self::arm_write_watches) on.
    pub fn watch_places(&self, id: WatchId, places: &[WatchedPlace]) {
        self.unwatch_writes(id);
        let watches = places.iter().cloned();
        let watches = watches.map(|place| WriteWatch { id, place });
        self.outside().write_watches.borrow_mut().extend(watches);
    }

    /// Ends the watches that are not `wanted`.
    pub fn retain_write_watches(&self, wanted: impl Fn(WatchId) -> bool) {
        let mut watches = self.outside().write_watches.borrow_mut();
        watches.retain(|watch| wanted(watch.id));
    }

    /// Has the objects of the `wanted` watches report their writes, as a restore may have undone.
    /// Returns the least serial number among those that have yet to be made.
    pub fn arm_write_watches(&self, wanted: impl Fn(WatchId) -> bool) -> Option<u64> {
        let watches = self.outside().write_watches.borrow();
        let machine = self.machine();
        let known = machine
            .heap
            .watched
            .iter()
            .map(|&it| (it.serial(), Some(it)));
        let (mut known, mut unmade): (HashMap<_, _>, Vec<_>) = (known.collect(), Vec::new());
        for WriteWatch { place, .. } in watches.iter().filter(|watch| wanted(watch.id)) {
            if place.serial > self.last_serial() {
                unmade.push(place.serial);
                continue;
            }
            let object = known.entry(place.serial).or_insert_with(|| {
                let found = machine.find_object(place.serial);
                machine.heap.watched.extend(found);
                found
            });
            if let Some(object) = object.filter(|_| place.part != Part::Identity) {
                machine.flag_as_watched(object);
            }
        }
        unmade.into_iter().min()
    }

    /// What the variable that is armed under this id holds now.
    pub fn watched_value(&self, id: WatchId) -> Option<Value<'_>> {
        let watches = self.outside().write_watches.borrow();
        let mut own = watches.iter().filter(|watch| watch.id == id);
        own.find_map(
            |watch| match self.machine().watched_object(watch.place.serial)?.object() {
                Object::Upvalue(upvalue) => Some(Value::new(upvalue.slot().get())),
                _ => None,
            },
        )
    }

    /// The table with this serial number, if it is armed, or a watched field was last read as it.
    pub fn watched_table(&self, serial: u64) -> Option<Table<'_>> {
        match self.machine().watched_object(serial)?.object() {
            Object::Table(table) => Some(Table::new(table)),
            _ => None,
        }
    }

    /// The table with this serial number, if the program can reach it. This may search the heap.
    pub fn find_table(&self, serial: u64) -> Option<Table<'_>> {
        match self.machine().find_object(serial)?.object() {
            Object::Table(table) => Value::new(table.into()).as_table(),
            _ => None,
        }
    }

    /// The serial number of the upvalue through which closures share a variable, if there is one.
    pub fn shared_serial(&self, variable: &Binding) -> Option<u64> {
        self.shared_variable(variable)
            .map(|upvalue| upvalue.header.serial())
    }
}

impl Machine {
    pub(super) fn watched_object(&self, serial: u64) -> Option<Gc<Header>> {
        let mut watched = self.heap.watched.iter().copied();
        watched.find(|object| object.serial() == serial)
    }

    /// Looks near the running thread first, where what a user can name mostly is.
    fn find_object(&mut self, serial: u64) -> Option<Gc<Header>> {
        self.save_thread();
        let threads = self.heap.threads.all().iter().copied();
        let roots = (self.active_threads().chain(threads).map(Raw::from))
            .chain([self.globals.into(), self.registry.into()])
            .chain(self.tracing.functions.map(Raw::from))
            .chain(self.type_metatables.into_iter().flatten().map(Raw::from))
            .chain([self.error_in_hook])
            .filter_map(Raw::as_object)
            .chain(self.heap.to_finalize.iter().copied())
            .chain(self.heap.finalizable.all().iter().copied());
        let (mut seen, mut queue) = (HashSet::default(), VecDeque::new());
        for root in roots {
            queue.push_back(root);
            while let Some(object) = queue.pop_front() {
                if object.serial() == serial {
                    return Some(object);
                }
                for_each_child(object, |child| {
                    if seen.insert(child.bits()) {
                        queue.push_back(child);
                    }
                });
            }
        }
        None
    }
}

/// Visits what an object points to, weakly or not. The keys of cleared entries may be freed.
fn for_each_child(object: Gc<Header>, mut visit: impl FnMut(Gc<Header>)) {
    let mut value = |value: Raw| value.as_object().into_iter().for_each(&mut visit);
    match object.object() {
        Object::Table(table) => {
            table.metatable.get().map(Raw::from).map(&mut value);
            table.items().values(table.length()).for_each(&mut value);
            for entry in table.all_entries().filter(|entry| !entry.value().is_nil()) {
                value(entry.key());
                value(entry.value());
            }
        }
        Object::Closure(closure) => closure.upvalues().for_each(|it| visit(it.into())),
        Object::Upvalue(upvalue) => value(upvalue.slot().get()),
        Object::Native(native) => native.upvalues().for_each(|slot| value(slot.get())),
        Object::UserData(data) => {
            value(data.user_value.get());
            data.metatable.get().map(Raw::from).map(value);
        }
        Object::Thread(thread) => {
            let stack = thread.stack.get();
            let values = stack.values(thread.top.get().since(stack));
            values.chain(thread.error.get()).for_each(value);
            thread.all_open_upvalues().for_each(|it| visit(it.into()));
        }
    }
}
