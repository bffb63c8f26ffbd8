//! Userdata: something that the host owns, known by a number or by a pointer.

use std::any::Any;
use std::cell::Cell;
use std::ptr::NonNull;

use super::{Gc, Header, Kind, TableObject};
use crate::engine::error::Result;
use crate::engine::heap::Heap;
use crate::engine::value::Raw;

#[repr(C)]
pub struct UserDataObject {
    pub header: Header,
    pub metatable: Cell<Option<Gc<TableObject>>>,
    pub handle: Cell<u64>,
    /// The Rust value that the heap holds for it, if a host program made it.
    pub owned: Cell<Option<NonNull<dyn Any>>>,
    pub user_value: Cell<Raw>,
}

impl Heap {
    pub fn user_data(&mut self, handle: u64) -> Result<Gc<UserDataObject>> {
        let cell = self.pages.allocate(size_of::<UserDataObject>())?;
        let data = UserDataObject {
            header: Header::new(Kind::UserData, &mut self.serial),
            metatable: Cell::new(None),
            handle: Cell::new(handle),
            owned: Cell::new(None),
            user_value: Cell::new(Raw::NIL),
        };
        Ok(Gc::place(cell, data))
    }
}
