//! Marks all that can be reached from some objects.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::marks;
use super::pages::Pages;
use crate::engine::hints::unlikely;
use crate::engine::object::{
    Gc, Header, Metamethod, Object, StringObject, TableObject, ThreadObject, flags,
};
use crate::engine::value::{Raw, SLOT_SIZE, Tag};

pub struct Tracer<'heap> {
    pub pages: &'heap mut Pages,
    /// The string `__mode`.
    mode_key: Gc<StringObject>,
    /// Objects that are marked, and whose contents are not yet.
    pending: Vec<Gc<Header>>,
    /// By key, the values in weak-keyed tables that live only if that key does. Looking them up
    /// when a key is reached keeps a chain of such entries linear.
    awaiting: HashMap<u64, SmallVec<[Raw; 1]>>,
    pub weak_valued: Vec<Gc<TableObject>>,
    /// Tables with keys that were left unmarked: weak ones, and those of cleared entries.
    pub weak_keyed: Vec<Gc<TableObject>>,
    /// How many values have been looked at.
    work: usize,
}

/// Whether a value is an object that has not been reached.
pub fn is_unmarked(pages: &Pages, value: Raw) -> bool {
    match (value.as_string(), value.as_object()) {
        (Some(string), _) if !string_is_cell(value) => {
            !pages.is_marked(string.address(), string.size())
        }
        (Some(string), _) => !marks::is_marked(string.address()),
        (_, Some(object)) => !marks::is_marked(object.address()),
        _ => false,
    }
}

/// A short string is in a cell, so marking it need not load it.
#[inline(always)]
fn string_is_cell(value: Raw) -> bool {
    value.tag == Tag::ShortString
}

impl<'heap> Tracer<'heap> {
    /// Starts from the worklist, whose objects are marked already.
    pub fn new(pages: &'heap mut Pages, mode_key: Gc<StringObject>) -> Self {
        Self {
            pending: std::mem::take(&mut pages.worklist),
            pages,
            mode_key,
            awaiting: HashMap::default(),
            weak_valued: Vec::new(),
            weak_keyed: Vec::new(),
            work: 0,
        }
    }

    #[inline(always)]
    pub fn mark(&mut self, value: Raw) {
        if let Some(object) = value.as_object() {
            self.mark_object(object);
        } else if let Some(string) = value.as_string() {
            if string_is_cell(value) {
                marks::mark(string.address());
            } else {
                self.pages.mark(string.address(), string.size());
            }
        }
    }

    #[inline(always)]
    fn mark_object(&mut self, object: impl Into<Gc<Header>>) {
        let object = object.into();
        if marks::mark(object.address()) {
            self.pending.push(object);
        }
    }

    /// Marks everything that the objects marked so far can reach.
    pub fn finish(&mut self) {
        while let Some(object) = self.pending.pop() {
            object.set(flags::UNCHANGED);
            if unlikely(object.has(flags::AWAITED)) {
                self.release_awaiting(object);
            }
            self.work += 4;
            match object.object() {
                Object::Table(table) => self.trace_table(table),
                Object::Closure(closure) => {
                    self.mark_object(closure.code().anchor);
                    closure
                        .upvalues()
                        .for_each(|upvalue| self.mark_object(upvalue));
                }
                Object::Upvalue(upvalue) => self.mark(upvalue.slot().get()),
                Object::Native(native) => native.upvalues().for_each(|slot| self.mark(slot.get())),
                Object::UserData(data) => {
                    self.mark(data.user_value.get());
                    data.metatable
                        .get()
                        .into_iter()
                        .for_each(|table| self.mark_object(table));
                }
                Object::Thread(thread) => self.trace_thread(thread),
            }
        }
    }

    /// Returns how many values were looked at.
    pub fn end(self) -> usize {
        self.pages.worklist = self.pending;
        self.work
    }

    #[cold]
    fn release_awaiting(&mut self, key: Gc<Header>) {
        key.clear(flags::AWAITED);
        for value in self.awaiting.remove(&key.bits()).into_iter().flatten() {
            self.mark(value);
        }
    }

    #[inline(always)]
    fn trace_table(&mut self, table: Gc<TableObject>) {
        if let Some((start, size)) = table.item_buffer() {
            self.pages.mark(start, size);
        }
        if let Some((start, size)) = table.entry_buffer() {
            self.pages.mark(start, size);
        }
        self.work += table.length() + table.all_entries().len();
        if let Some(metatable) = table.metatable.get() {
            self.mark_object(metatable);
            if unlikely(!metatable.lacks(Metamethod::Mode))
                && let Some(mode) = metatable.get_field(self.mode_key).as_string()
                && mode.is_short()
                && self.has_room_for_weak_table()
            {
                let mode = mode.bytes();
                return self.trace_weak_table(table, mode.contains(&b'k'), mode.contains(&b'v'));
            }
        }
        table
            .items()
            .values(table.length())
            .for_each(|item| self.mark(item));
        let mut has_weak_keys = false;
        for entry in table.all_entries() {
            if entry.value().is_nil() {
                has_weak_keys |= is_unmarked(self.pages, entry.key());
            } else {
                self.mark(entry.key());
                self.mark(entry.value());
            }
        }
        if has_weak_keys && self.has_room_for_weak_table() {
            self.weak_keyed.push(table);
        } else if has_weak_keys {
            table.all_entries().for_each(|entry| self.mark(entry.key()));
        }
    }

    /// A collection cannot fail, so what it has no memory to keep track of stays alive this time.
    fn has_room_for_weak_table(&mut self) -> bool {
        self.weak_keyed.try_reserve(1).is_ok() && self.weak_valued.try_reserve(1).is_ok()
    }

    /// Has `value` marked once `key` is, unless there is no memory to note that.
    fn await_key(&mut self, key: Gc<Header>, value: Raw) -> Option<()> {
        self.awaiting.try_reserve(1).ok()?;
        let values = self.awaiting.entry(key.bits()).or_default();
        values.try_reserve(1).ok()?;
        values.push(value);
        key.set(flags::AWAITED);
        Some(())
    }

    #[inline(never)]
    fn trace_weak_table(&mut self, table: Gc<TableObject>, weak_keys: bool, weak_values: bool) {
        // Strings count as values, not objects, so a weak table holds on to them.
        let is_strong = |value: Raw, is_weak: bool| !is_weak || value.as_object().is_none();
        for item in table
            .items()
            .values(table.length())
            .filter(|&item| is_strong(item, weak_values))
        {
            self.mark(item);
        }
        for entry in table.all_entries().filter(|entry| !entry.value().is_nil()) {
            let (key, value) = (entry.key(), entry.value());
            // A string key waits to see whether its weak value lives.
            if is_strong(key, weak_keys)
                && (is_strong(value, weak_values) || key.as_string().is_none())
            {
                self.mark(key);
            }
            if !is_strong(value, weak_values) || !is_unmarked(self.pages, value) {
                continue;
            }
            let unmarked = key
                .as_object()
                .filter(|key| !marks::is_marked(key.address()));
            if unmarked
                .and_then(|key| self.await_key(key, value))
                .is_none()
            {
                self.mark(value);
            }
        }
        self.weak_keyed.push(table);
        if weak_values {
            self.weak_valued.push(table);
        }
    }

    fn trace_thread(&mut self, thread: Gc<ThreadObject>) {
        let (stack, top) = (thread.stack.get(), thread.top.get());
        self.pages
            .mark(stack.address(), thread.stack_size.get() * SLOT_SIZE);
        let frames_size = ThreadObject::frames_size(thread.frame_capacity.get());
        self.pages.mark(thread.frames.get().address(), frames_size);
        stack
            .values(top.since(stack))
            .for_each(|value| self.mark(value));
        // A later frame may cover these slots without writing them, so none may dangle.
        top.clear_until(thread.stack_end());
        self.work += thread.stack_size.get();
        thread
            .all_open_upvalues()
            .for_each(|upvalue| self.mark_object(upvalue));
        thread
            .to_close
            .get()
            .into_iter()
            .for_each(|list| self.mark_object(list));
        thread
            .resumer
            .get()
            .into_iter()
            .for_each(|resumer| self.mark_object(resumer));
        thread
            .error
            .get()
            .into_iter()
            .for_each(|error| self.mark(error));
    }
}
