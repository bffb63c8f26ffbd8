//! Marks all that can be reached from some objects.

use std::ops::Range;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::marks;
use super::pages::Pages;
use crate::engine::hints::unlikely;
use crate::engine::object::{
    Entry, Gc, Header, Metamethod, Object, StringObject, TableObject, ThreadObject, flags,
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

/// A table that is being looked into a part at a time. A write may move its values past
/// `position`, but the barrier then has all of it looked into again.
#[derive(Clone, Copy)]
pub struct Scan {
    table: Gc<TableObject>,
    /// It counts the list's items, and then the entries.
    position: usize,
    has_weak_keys: bool,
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
            self.trace(object, Self::trace_table);
        }
    }

    /// The same until the work done comes to `budget`, and says whether that was enough. The tables
    /// in `weak_keyed` must be looked into again.
    pub fn advance(&mut self, budget: usize, scan: &mut Option<Scan>) -> bool {
        *scan = scan.and_then(|scan| self.scan(scan, budget));
        while self.work < budget {
            let Some(object) = self.pending.pop() else {
                return true;
            };
            object.set(flags::UNCHANGED);
            self.work += 4;
            self.trace(object, |tracer, table| {
                *scan = tracer.start_scan(table, budget)
            });
        }
        false
    }

    /// Has objects that are marked already looked into again.
    pub fn revisit(&mut self, objects: &mut Vec<Gc<Header>>) {
        self.pending.append(objects);
    }

    pub fn work(&self) -> usize {
        self.work
    }

    #[inline(always)]
    fn trace(&mut self, object: Gc<Header>, trace_table: impl FnOnce(&mut Self, Gc<TableObject>)) {
        match object.object() {
            Object::Table(table) => trace_table(self, table),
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
        self.work += table.length() + table.all_entries().len();
        if let Some(mode) = self.enter_table(table) {
            return self.trace_weak_table::<true>(table, mode);
        }
        self.mark_items(table, 0..table.length());
        if self.mark_entries(table.all_entries()) {
            self.note_weak_keys(table);
        }
    }

    #[inline(always)]
    fn start_scan(&mut self, table: Gc<TableObject>, budget: usize) -> Option<Scan> {
        if let Some(mode) = self.enter_table(table) {
            self.work += table.length() + table.all_entries().len();
            self.trace_weak_table::<false>(table, mode);
            return None;
        }
        let scan = Scan {
            table,
            position: 0,
            has_weak_keys: false,
        };
        self.scan(scan, budget)
    }

    /// Gives what is left of the scan, if the budget runs out first.
    #[inline(always)]
    fn scan(&mut self, mut scan: Scan, budget: usize) -> Option<Scan> {
        let (table, length) = (scan.table, scan.table.length());
        let entries = table.all_entries().as_slice();
        let size = length + entries.len();
        let start = scan.position.min(size);
        let end = start + (size - start).min(budget.saturating_sub(self.work));
        let items = start.min(length)..end.min(length);
        self.mark_items(table, items.clone());
        scan.has_weak_keys |=
            self.mark_entries(entries[start - items.start..end - items.end].iter());
        self.work += end - start;
        scan.position = end;
        if end == size && scan.has_weak_keys {
            self.note_weak_keys(table);
        }
        (end < size).then_some(scan)
    }

    /// Marks a table's buffers and metatable, and gives its mode if it is weak.
    #[inline(always)]
    fn enter_table(&mut self, table: Gc<TableObject>) -> Option<Gc<StringObject>> {
        if let Some((start, size)) = table.item_buffer() {
            self.pages.mark(start, size);
        }
        if let Some((start, size)) = table.entry_buffer() {
            self.pages.mark(start, size);
        }
        if let Some(metatable) = table.metatable.get() {
            self.mark_object(metatable);
            if unlikely(!metatable.lacks(Metamethod::Mode))
                && let Some(mode) = metatable.get_field(self.mode_key).as_string()
                && mode.is_short()
                && self.has_room_for_weak_table()
            {
                return Some(mode);
            }
        }
        None
    }

    #[inline(always)]
    fn mark_items(&mut self, table: Gc<TableObject>, positions: Range<usize>) {
        for item in table.items().add(positions.start).values(positions.len()) {
            self.mark(item);
        }
    }

    /// Says whether any cleared entry's key is unmarked.
    #[inline(always)]
    fn mark_entries(&mut self, entries: std::slice::Iter<Entry>) -> bool {
        let mut has_weak_keys = false;
        for entry in entries {
            if entry.value().is_nil() {
                has_weak_keys |= is_unmarked(self.pages, entry.key());
            } else {
                self.mark(entry.key());
                self.mark(entry.value());
            }
        }
        has_weak_keys
    }

    #[inline(always)]
    fn note_weak_keys(&mut self, table: Gc<TableObject>) {
        if self.has_room_for_weak_table() {
            self.weak_keyed.push(table);
        } else {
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

    /// Unless this `IS_LAST` look at the table, a value whose key is unmarked waits for the next.
    #[inline(never)]
    fn trace_weak_table<const IS_LAST: bool>(
        &mut self,
        table: Gc<TableObject>,
        mode: Gc<StringObject>,
    ) {
        let (weak_keys, weak_values) = (mode.bytes().contains(&b'k'), mode.bytes().contains(&b'v'));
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
                .and_then(|key| {
                    if IS_LAST {
                        self.await_key(key, value)
                    } else {
                        Some(())
                    }
                })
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

    #[inline(always)]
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
