//! Rust values that live as long as an object does.
//!
//! Pages hold plain data only, so the object has just a pointer, and this list has the value.

use std::any::Any;
use std::rc::Rc;

use super::{Heap, marks};
use crate::engine::error::Result;
use crate::engine::object::{Gc, Header};

#[derive(Clone)]
pub struct Owner {
    object: Gc<Header>,
    value: Rc<dyn Any>,
    /// The bytes that it is charged as.
    size: usize,
}

impl Heap {
    /// Keeps `value` until `object`, which is new, is freed.
    pub fn add_owner(&mut self, object: Gc<Header>, value: Rc<dyn Any>, size: usize) -> Result<()> {
        // The collector cannot fail, so the room for an orphan is found now.
        self.orphans.try_reserve(self.owners.all().len() + 1)?;
        self.owners.push(Owner {
            object,
            value,
            size,
        })?;
        self.chunk_bytes += size;
        self.pages.charge(size);
        Ok(())
    }

    /// Makes orphans of the values of unmarked objects. Dropping them runs the host's code, which
    /// must wait until the collection is over.
    pub(super) fn forget_unmarked_owners(&mut self, is_major: bool) {
        let is_dead = |owner: &Owner| !marks::is_marked(owner.object.address());
        self.owners.remove(is_major, is_dead, |owner| {
            self.chunk_bytes -= owner.size;
            self.orphans.push(owner.value);
        });
    }

    /// All the values: the orphans, and then the newest first. No code may run in this heap afterwards.
    pub fn take_owned_values(&mut self) -> impl Iterator<Item = Rc<dyn Any>> + use<> {
        let owners = std::mem::take(&mut self.owners).list;
        let values = owners.into_iter().rev().map(|owner| owner.value);
        std::mem::take(&mut self.orphans).into_iter().chain(values)
    }
}
