//! Small dead chunks, which are freed one at a time as new ones are loaded.
//!
//! The system's allocator is several times faster at handing back a block that was just freed than
//! at taking in and finding again the thousands that one collection would free together.

use std::rc::Rc;

use super::Chunk;

/// The largest chunk that waits. A larger one has more blocks than the allocator keeps at hand.
const MAX_CHUNK_BYTES: usize = 16 << 10;
/// The most that waits in all. It is no longer charged to the program.
const MAX_BYTES: usize = 2 << 20;

#[derive(Clone, Default)]
pub struct RetiredChunks {
    chunks: Vec<Rc<Chunk>>,
    bytes: usize,
}

impl RetiredChunks {
    /// Takes a dead chunk, and frees it now unless it is worth keeping.
    pub fn add(&mut self, chunk: Rc<Chunk>) {
        // A debugger tells by its weak references which chunks are gone.
        let is_unseen = Rc::weak_count(&chunk) == chunk.functions.len();
        if is_unseen && chunk.byte_size <= MAX_CHUNK_BYTES.min(MAX_BYTES - self.bytes) {
            self.bytes += chunk.byte_size;
            self.chunks.push(chunk);
        }
    }

    pub fn free_one(&mut self) {
        self.bytes -= self.chunks.pop().map_or(0, |chunk| chunk.byte_size);
    }

    /// Frees them all after a major collection, which is also how memory is found at the limit.
    pub fn free_all_if(&mut self, is_major: bool) {
        if is_major {
            *self = Self::default();
        }
    }
}
