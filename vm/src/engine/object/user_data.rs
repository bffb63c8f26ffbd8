//! Userdata: a handle to something that the host owns.

use std::cell::Cell;

use super::{Gc, Header, Kind, TableObject};
use crate::engine::error::Result;
use crate::engine::heap::Heap;

#[repr(C)]
pub struct UserDataObject {
    pub header: Header,
    pub metatable: Cell<Option<Gc<TableObject>>>,
    pub handle: Cell<u64>,
}

impl Heap {
    pub fn user_data(&mut self, handle: u64) -> Result<Gc<UserDataObject>> {
        let cell = self.pages.allocate(size_of::<UserDataObject>())?;
        let header = Header::new(Kind::UserData, &mut self.serial);
        let (metatable, handle) = (Cell::new(None), Cell::new(handle));
        Ok(Gc::place(
            cell,
            UserDataObject {
                header,
                metatable,
                handle,
            },
        ))
    }
}
