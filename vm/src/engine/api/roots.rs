//! Values that Rust code keeps alive from outside the heap.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Context, Shared, Value};
use crate::engine::value::Raw;

/// The table that the collector finds roots in.
#[derive(Default)]
pub struct Roots(RefCell<Entries>);

#[derive(Default)]
struct Entries {
    all: Vec<Entry>,
    free: Vec<usize>,
    /// The entries that were filled since the last collection. Marks are sticky, so a minor
    /// collection need look at no others.
    fresh: Vec<usize>,
}

struct Entry {
    value: Raw,
    /// How many [`Root`]s share it.
    count: usize,
    is_fresh: bool,
}

impl Roots {
    #[inline]
    fn add(&self, value: Raw) -> usize {
        let entries = &mut *self.0.borrow_mut();
        let index = entries.free.pop().unwrap_or_else(|| {
            entries.all.push(Entry {
                value: Raw::NIL,
                count: 0,
                is_fresh: false,
            });
            entries.all.len() - 1
        });
        let entry = &mut entries.all[index];
        (entry.value, entry.count) = (value, 1);
        if !std::mem::replace(&mut entry.is_fresh, true) {
            entries.fresh.push(index);
        }
        index
    }

    #[inline]
    fn release(&self, index: usize) {
        let entries = &mut *self.0.borrow_mut();
        let entry = &mut entries.all[index];
        entry.count -= 1;
        if entry.count == 0 {
            entry.value = Raw::NIL;
            entries.free.push(index);
        }
    }

    /// The values that the collection which is starting must mark.
    pub fn to_mark(&self, is_major: bool) -> impl Iterator<Item = Raw> {
        let mut entries = self.0.borrow_mut();
        let mut unseen = if is_major { 0..entries.all.len() } else { 0..0 };
        std::iter::from_fn(move || {
            let index = entries.fresh.pop().or_else(|| unseen.next())?;
            let entry = &mut entries.all[index];
            entry.is_fresh = false;
            Some(entry.value)
        })
    }
}

/// Keeps one value alive, and the memory that it is in, even after its machine has closed.
pub struct Root<T> {
    shared: Rc<Shared<T>>,
    index: usize,
    value: Raw,
}

impl<T> Root<T> {
    /// The value must be one of that machine's.
    #[inline]
    pub fn new(shared: &Rc<Shared<T>>, value: Value) -> Self {
        Self {
            index: shared.roots.add(value.0),
            shared: Rc::clone(shared),
            value: value.0,
        }
    }

    /// The table of globals, which a machine has all its life.
    pub fn of_globals(shared: &Rc<Shared<T>>) -> Self {
        Self::new(shared, Value::new(shared.globals))
    }

    #[inline(always)]
    pub fn shared(&self) -> &Rc<Shared<T>> {
        &self.shared
    }

    /// The value, unless the context is another machine's.
    #[inline(always)]
    pub fn get<'a>(&self, context: &'a Context) -> Option<Value<'a>> {
        Rc::ptr_eq(&context.outside().roots, &self.shared.roots).then(|| Value::new(self.value))
    }

    /// A string's bytes, which neither move nor change.
    #[inline]
    pub fn bytes(&self) -> Option<&[u8]> {
        Some(Value::new(self.value).as_string()?.bytes())
    }

    /// As for [`Value::serial`].
    pub fn serial(&self) -> Option<u64> {
        Value::new(self.value).serial()
    }
}

impl<T> Clone for Root<T> {
    #[inline]
    fn clone(&self) -> Self {
        self.shared.roots.0.borrow_mut().all[self.index].count += 1;
        Self {
            shared: Rc::clone(&self.shared),
            ..*self
        }
    }
}

impl<T> Drop for Root<T> {
    #[inline]
    fn drop(&mut self) {
        self.shared.roots.release(self.index);
    }
}

/// Whether two stand for the same object.
impl<T> PartialEq for Root<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.shared, &other.shared) && self.value.equals(other.value)
    }
}
