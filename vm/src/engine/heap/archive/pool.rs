//! The memory that holds copies of the heap, in small parts that checkpoints share.
//!
//! It is used again and again, since copying into fresh memory is many times slower.

use crate::engine::error::Result;
use crate::engine::heap::warming::Warmer;
use crate::memory::{Block, HUGE_PAGE_SIZE};

/// The most bytes in one part. A smaller part is likelier to stay as it was, but costs more to track.
pub const PART_SIZE: usize = 4 << 10;
const PARTS_PER_SLAB: usize = HUGE_PAGE_SIZE / PART_SIZE;

/// A part that is in use. It stays the same when the part is moved.
#[derive(Clone, Copy)]
pub struct PartId(u32);

#[derive(Clone, Copy)]
struct Part {
    users: u32,
    /// Counts through the slabs.
    place: u32,
}

#[derive(Default)]
pub struct Pool {
    slabs: Vec<Block>,
    parts: Vec<Part>,
    free_ids: Vec<PartId>,
    free_places: Vec<u32>,
    warmer: Warmer,
}

impl Pool {
    fn address_of(&self, place: u32) -> *mut u8 {
        let slab = &self.slabs[place as usize / PARTS_PER_SLAB];
        slab.start()
            .wrapping_add(place as usize % PARTS_PER_SLAB * PART_SIZE)
    }

    /// Where a part's [`PART_SIZE`] bytes are, until its room is next set.
    pub fn address(&self, id: PartId) -> *mut u8 {
        self.address_of(self.parts[id.0 as usize].place)
    }

    fn add_slab(&mut self, slab: Block) {
        let start = self.slabs.len() * PARTS_PER_SLAB;
        let end = u32::try_from(start + PARTS_PER_SLAB).expect("a pool has under 16 TiB");
        self.free_places.extend((start as u32..end).rev());
        self.slabs.push(slab);
    }

    fn add_warm_slabs(&mut self) {
        for slab in self.warmer.collect() {
            self.add_slab(slab);
        }
    }

    /// A part with one user, and any contents.
    pub fn add(&mut self) -> Result<PartId> {
        if self.free_places.is_empty() {
            self.add_warm_slabs();
        }
        if self.free_places.is_empty() {
            self.add_slab(Block::for_filling(HUGE_PAGE_SIZE)?);
        }
        let place = self.free_places.pop().expect("a new slab has places");
        let part = Part { users: 1, place };
        let id = self.free_ids.pop().unwrap_or_else(|| {
            self.parts.push(part);
            PartId(self.parts.len() as u32 - 1)
        });
        self.parts[id.0 as usize] = part;
        Ok(id)
    }

    pub fn share(&mut self, id: PartId) {
        self.parts[id.0 as usize].users += 1;
    }

    pub fn release(&mut self, id: PartId) {
        let part = &mut self.parts[id.0 as usize];
        part.users -= 1;
        if part.users == 0 {
            self.free_places.push(part.place);
            self.free_ids.push(id);
        }
    }

    /// The bytes of the parts that are in use.
    pub fn used_bytes(&self) -> usize {
        (self.parts.len() - self.free_ids.len()) * (PART_SIZE + size_of::<Part>())
    }

    /// Has about `wanted` bytes free and ready for use, and no more than `most`.
    pub fn set_room(&mut self, wanted: usize, most: usize) {
        self.add_warm_slabs();
        let free = self.free_places.len() * PART_SIZE;
        self.remove_slabs(free.saturating_sub(most) / HUGE_PAGE_SIZE);
        let lacking = wanted.saturating_sub(free).div_ceil(HUGE_PAGE_SIZE);
        (self.warmer).order(lacking.min(most.saturating_sub(free) / HUGE_PAGE_SIZE));
    }

    /// The parts in them move to the others, which must have room.
    fn remove_slabs(&mut self, surplus: usize) {
        if surplus == 0 {
            return;
        }
        let kept = self.slabs.len() - surplus;
        let is_kept = |place: u32| (place as usize) < kept * PARTS_PER_SLAB;
        self.free_places.retain(|&place| is_kept(place));
        for index in 0..self.parts.len() {
            let Part { users, place } = self.parts[index];
            if users > 0 && !is_kept(place) {
                let new = self.free_places.pop().expect("only a surplus goes");
                // SAFETY: these are two places, each of this size, in slabs that are still here.
                unsafe {
                    (self.address_of(new))
                        .copy_from_nonoverlapping(self.address_of(place), PART_SIZE);
                }
                self.parts[index].place = new;
            }
        }
        self.slabs.truncate(kept);
    }
}
