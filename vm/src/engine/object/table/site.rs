//! Making tables, and learning how large the tables of each constructor become.
//!
//! What a site has learnt changes how much is allocated, and so when collections happen. It is
//! therefore part of the heap's state, and a checkpoint saves it.

use std::cell::Cell;
use std::ptr::NonNull;

use super::{Entry, TableObject};
use crate::engine::error::Result;
use crate::engine::heap::{Heap, SizeClass};
use crate::engine::object::{Gc, Header, Kind, flags};
use crate::engine::value::{SLOT_SIZE, Slot};

const MAX_INLINE_ITEMS: usize = 8;
const MAX_INLINE_FIELDS: usize = 16;
/// The first sites stand for one shape each, and never learn.
const FIXED_SITES: usize = (MAX_INLINE_ITEMS + 1) * (MAX_INLINE_FIELDS + 1);
/// A site forgets its counts after this many tables, so that it can follow a change.
const MEMORY: u32 = 4096;

/// How many items and entries a table has room for in its own cell.
#[derive(Clone, Copy)]
pub struct Shape {
    items: u8,
    fields: u8,
}

impl Shape {
    const EMPTY: Self = Self {
        items: 0,
        fields: 0,
    };

    /// The shape for a constructor, unless it is too large for one cell.
    pub fn new(items: usize, fields: usize) -> Option<Self> {
        (items <= MAX_INLINE_ITEMS && fields <= MAX_INLINE_FIELDS).then_some(Self {
            items: items as u8,
            fields: fields as u8,
        })
    }

    /// The site that always gives this shape.
    pub fn fixed_site(self) -> SiteId {
        SiteId(u16::from(self.items) * (MAX_INLINE_FIELDS as u16 + 1) + u16::from(self.fields))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct SiteId(pub u16);

impl SiteId {
    /// Whether it stands for a shape, and not for one constructor.
    #[inline(always)]
    pub fn is_fixed(self) -> bool {
        usize::from(self.0) < FIXED_SITES
    }
}

/// What is known of one table constructor.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Site {
    made: u32,
    class: SizeClass,
    /// Where the list starts in the cell, after the entries.
    items_offset: u16,
    shape: Shape,
    outgrew_items: u16,
    outgrew_fields: u16,
}

impl Site {
    fn new(shape: Shape) -> Self {
        let items_offset =
            size_of::<TableObject>() + usize::from(shape.fields) * size_of::<Entry>();
        Self {
            made: 0,
            class: SizeClass::of(items_offset + usize::from(shape.items) * SLOT_SIZE),
            items_offset: items_offset as u16,
            shape,
            outgrew_items: 0,
            outgrew_fields: 0,
        }
    }

    /// Takes the next larger shape once a third of the tables have outgrown this one.
    fn reconsider(&mut self, outgrown: u16, larger: Option<Shape>) {
        if outgrown >= 2 && u32::from(outgrown) * 3 >= self.made {
            *self = Self::new(larger.unwrap_or(self.shape));
        } else if self.made > MEMORY {
            *self = Self::new(self.shape);
        }
    }
}

#[derive(Clone)]
pub struct Sites {
    all: Vec<Site>,
    free: Vec<SiteId>,
}

impl Default for Sites {
    fn default() -> Self {
        let shapes = (0..=MAX_INLINE_ITEMS).flat_map(|items| {
            (0..=MAX_INLINE_FIELDS).filter_map(move |fields| Shape::new(items, fields))
        });
        Self {
            all: shapes.map(Site::new).collect(),
            free: Vec::new(),
        }
    }
}

impl Sites {
    /// A site that starts from `shape`. It is a fixed one if there are no more to be had.
    pub fn add(&mut self, shape: Shape) -> SiteId {
        if let Some(id) = self.free.pop() {
            self.all[usize::from(id.0)] = Site::new(shape);
            id
        } else if let Ok(id) = u16::try_from(self.all.len()) {
            self.all.push(Site::new(shape));
            SiteId(id)
        } else {
            shape.fixed_site()
        }
    }

    pub fn byte_size(&self) -> usize {
        size_of_val(&*self.all) + size_of_val(&*self.free)
    }

    pub fn remove(&mut self, id: SiteId) {
        if !id.is_fixed() {
            self.free.push(id);
        }
    }

    #[inline(always)]
    fn get(&mut self, id: SiteId) -> &mut Site {
        debug_assert!(usize::from(id.0) < self.all.len());
        // SAFETY: ids come from `add` or `fixed_site`, and the list never shrinks. A checkpoint
        // restores it along with the chunks that hold the ids.
        unsafe { self.all.get_unchecked_mut(usize::from(id.0)) }
    }

    /// The site of a table whose part with this flag is still in the table's cell.
    fn learning_from(&mut self, table: Gc<TableObject>, separate: u8) -> Option<&mut Site> {
        let learns = !table.site.is_fixed() && !table.header.has(separate);
        learns.then(|| self.get(table.site))
    }

    pub(super) fn note_more_items(&mut self, table: Gc<TableObject>) {
        if let Some(site) = self.learning_from(table, flags::SEPARATE_ITEMS)
            && table.item_capacity.get() == u32::from(site.shape.items)
        {
            site.outgrew_items += 1;
            let larger = Shape::new(usize::from(site.shape.items) + 1, site.shape.fields.into());
            site.reconsider(site.outgrew_items, larger);
        }
    }

    pub(super) fn note_more_fields(&mut self, table: Gc<TableObject>) {
        if let Some(site) = self.learning_from(table, flags::SEPARATE_ENTRIES)
            && table.room.get() == site.shape.fields
        {
            site.outgrew_fields += 1;
            let larger = Shape::new(site.shape.items.into(), usize::from(site.shape.fields) + 1);
            site.reconsider(site.outgrew_fields, larger);
        }
    }
}

impl Heap {
    #[inline(always)]
    fn place_table(&mut self, cell: NonNull<u8>, id: SiteId) -> Gc<TableObject> {
        let site = self.sites.get(id);
        site.made = site.made.wrapping_add(1);
        let table = TableObject {
            items: Cell::new(Slot::at(
                cell.as_ptr().wrapping_add(site.items_offset.into()),
            )),
            // SAFETY: the cell is at least as large as a table.
            entries: Cell::new(unsafe { cell.add(size_of::<TableObject>()) }.cast()),
            metatable: Cell::new(None),
            filter: Cell::new(0),
            length: Cell::new(0),
            used: Cell::new(0),
            item_capacity: Cell::new(site.shape.items.into()),
            room: Cell::new(site.shape.fields),
            index_hint: Cell::new(0),
            site: id,
            header: Header::new(Kind::Table, &mut self.serial),
        };
        Gc::place(cell, table)
    }

    /// A table for a constructor, if a cell is at hand.
    #[inline(always)]
    pub fn try_table_from(&mut self, id: SiteId) -> Option<Gc<TableObject>> {
        let cell = self.pages.try_cell(self.sites.get(id).class)?;
        Some(self.place_table(cell, id))
    }

    #[inline]
    pub fn table_from(&mut self, id: SiteId) -> Result<Gc<TableObject>> {
        let cell = self.pages.cell(self.sites.get(id).class)?;
        Ok(self.place_table(cell, id))
    }

    /// A table with room for this many items and other keys.
    pub fn table(&mut self, items: usize, fields: usize) -> Result<Gc<TableObject>> {
        if let Some(shape) = Shape::new(items, fields) {
            return self.table_from(shape.fixed_site());
        }
        let table = self.table_from(Shape::EMPTY.fixed_site())?;
        if items > 0 {
            table.reserve_items(self, items)?;
        }
        if fields > 0 {
            table.rebuild_entries(self, fields)?;
        }
        Ok(table)
    }
}
