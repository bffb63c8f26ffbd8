//! Saved moments of a heap, and what they cost together.
//!
//! Objects do not move, so a heap goes back by writing its old bytes to their old addresses. Each
//! saved heap therefore *holds* the blocks and the code that the heap had then, so that they stay
//! allocated. Memory is compared with the heap that was last saved or restored, and only what
//! differs is copied.

mod image;
mod pool;

use std::any::Any;
use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use foldhash::HashMap;

use super::Heap;
use super::interner::SavedStrings;
use crate::engine::error::Result;
use image::Image;
pub use image::Span;
use pool::Pool;

/// All the saved moments of one heap.
#[derive(Clone, Default)]
pub struct Archive(Rc<RefCell<Contents>>);

#[derive(Default)]
struct Contents {
    pool: Pool,
    /// The one that was last saved or restored comes last.
    images: Vec<Rc<Image>>,
    /// By address.
    holdings: HashMap<usize, Holding>,
    /// The sum of the holdings' sizes, and of all the saved heaps' `own_bytes`.
    bytes: usize,
    /// How much of the pool the last save took.
    last_growth: usize,
}

struct Holding {
    _value: Rc<dyn Any>,
    size: usize,
    holders: usize,
}

/// What a clone of a heap lacks to be a checkpoint.
pub struct SavedHeap {
    archive: Archive,
    image: Rc<Image>,
    strings: SavedStrings,
    held: Vec<usize>,
    /// The bytes that it shares with no other, those of the clone included.
    own_bytes: usize,
}

fn key_of<T>(value: &Rc<T>) -> usize {
    Rc::as_ptr(value).addr()
}

impl Contents {
    fn hold<T: Any>(&mut self, value: &Rc<T>, size: usize) -> usize {
        let holding = self.holdings.entry(key_of(value)).or_insert_with(|| {
            self.bytes += size;
            Holding {
                _value: value.clone(),
                size,
                holders: 0,
            }
        });
        holding.holders += 1;
        key_of(value)
    }

    fn let_go(&mut self, key: usize) {
        if let Entry::Occupied(mut holding) = self.holdings.entry(key) {
            holding.get_mut().holders -= 1;
            if holding.get().holders == 0 {
                self.bytes -= holding.remove().size;
            }
        }
    }
}

impl Archive {
    /// Saves a heap. `other_bytes` is what the checkpoint takes for all but the heap.
    pub fn save(&self, heap: &Heap, other_bytes: usize) -> Result<SavedHeap> {
        let contents = &mut *self.0.borrow_mut();
        let earlier = contents.images.last().cloned().unwrap_or_default();
        let used = contents.pool.used_bytes();
        // SAFETY: the spans are in the heap's blocks, and all the images are of this pool.
        let image = unsafe { Image::copy_of(heap.pages.spans(), &earlier, &mut contents.pool) };
        let image = Rc::new(image?);
        contents.images.push(Rc::clone(&image));
        contents.last_growth = contents.pool.used_bytes() - used;

        let strings = heap.interner.save();
        let (table, table_bytes) = strings.shared();
        let mut held = vec![contents.hold(table, table_bytes)];
        held.extend((heap.pages.blocks()).map(|block| contents.hold(block, block.size())));
        held.extend((heap.chunks.all().iter()).map(|chunk| contents.hold(chunk, chunk.byte_size)));

        let own_bytes = other_bytes
            + heap.list_bytes()
            + image.own_bytes()
            + strings.own_bytes()
            + size_of_val(&*held);
        contents.bytes += own_bytes;
        Ok(SavedHeap {
            archive: self.clone(),
            image,
            strings,
            held,
            own_bytes,
        })
    }

    /// The memory that the saved heaps need, beyond what `heap` has anyway.
    pub fn bytes_beside(&self, heap: &Heap) -> usize {
        let contents = self.0.borrow();
        let blocks = heap.pages.blocks().map(key_of);
        let in_use = blocks.chain(heap.chunks.all().iter().map(key_of));
        let in_use = in_use.filter_map(|key| Some(contents.holdings.get(&key)?.size));
        contents.pool.used_bytes() + contents.bytes - in_use.sum::<usize>()
    }

    /// Keeps at most about `spare` bytes for later saves, and within that readies room for the next.
    pub fn set_room(&self, spare: usize) {
        let contents = &mut *self.0.borrow_mut();
        contents.pool.set_room(contents.last_growth * 5 / 4, spare);
    }
}

impl SavedHeap {
    /// Completes `clone`, which has just taken the place of `former`.
    ///
    /// # Safety
    /// It must be a clone of the heap as that was saved, and no object may be borrowed.
    pub unsafe fn restore(&self, clone: &mut Heap, former: Heap) {
        let Contents { pool, images, .. } = &mut *self.archive.0.borrow_mut();
        // SAFETY: the image's blocks are held.
        unsafe { self.image.write_back(pool) };
        images.retain(|image| !Rc::ptr_eq(image, &self.image));
        images.push(Rc::clone(&self.image));
        clone.interner = former.interner;
        clone.interner.restore(&self.strings);
        clone.pages.regain_room();
    }
}

impl Drop for SavedHeap {
    fn drop(&mut self) {
        let contents = &mut *self.archive.0.borrow_mut();
        (contents.images).retain(|image| !Rc::ptr_eq(image, &self.image));
        self.image.release(&mut contents.pool);
        self.held.iter().for_each(|&key| contents.let_go(key));
        contents.bytes -= self.own_bytes;
    }
}
