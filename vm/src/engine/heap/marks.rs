//! The mark bits of small cells.
//!
//! A segment is aligned to its size, and its first page holds one bit for each granule of the
//! others. Only the bit of a cell's first granule is used. Every function here takes an address
//! within a segment, and so can find the bit from the address alone.

pub const GRANULE: usize = 16;
pub const PAGE_SIZE: usize = 16 << 10;
pub const SEGMENT_SIZE: usize = PAGE_SIZE * GRANULE * 8;

const BYTES_PER_WORD: usize = GRANULE * 64;
const WORDS_PER_PAGE: usize = PAGE_SIZE / BYTES_PER_WORD;

#[inline(always)]
fn word(address: *mut u8) -> *mut u64 {
    let offset = address.addr() % SEGMENT_SIZE;
    address
        .wrapping_sub(offset)
        .cast::<u64>()
        .wrapping_add(offset / BYTES_PER_WORD)
}

#[inline(always)]
fn read(address: *mut u8) -> u64 {
    // SAFETY: the word is in the first page of the address's segment, and was cleared when the
    // address's page was first used.
    unsafe { word(address).read() }
}

#[inline(always)]
fn bit_index(address: *mut u8) -> usize {
    address.addr() / GRANULE % 64
}

#[inline(always)]
pub fn is_marked(cell: *mut u8) -> bool {
    read(cell) >> bit_index(cell) & 1 != 0
}

/// Marks a cell, and says whether it was unmarked.
#[inline(always)]
pub fn mark(cell: *mut u8) -> bool {
    let (old, bit) = (read(cell), 1 << bit_index(cell));
    // SAFETY: as in `read`.
    unsafe { word(cell).write(old | bit) };
    old & bit == 0
}

pub fn clear_page(page: *mut u8) {
    // SAFETY: the page's words are in the first page of its segment.
    unsafe { word(page).write_bytes(0, WORDS_PER_PAGE) }
}

pub fn count_in_page(page: *mut u8) -> usize {
    (0..WORDS_PER_PAGE)
        .map(|index| read(page.wrapping_add(index * BYTES_PER_WORD)))
        .filter(|&word| word != 0)
        .map(|word| word.count_ones() as usize)
        .sum()
}

/// The first marked cell from `from` on, or else `end`, which is in the same page or just past.
#[inline]
pub fn next_marked(from: *mut u8, end: *mut u8) -> *mut u8 {
    next_set(read, from, end)
}

#[inline(always)]
fn next_set(read: impl Fn(*mut u8) -> u64, mut from: *mut u8, end: *mut u8) -> *mut u8 {
    while from < end {
        let bits = read(from) >> bit_index(from);
        if bits != 0 {
            return from.wrapping_add(bits.trailing_zeros() as usize * GRANULE);
        }
        from = from.wrapping_add(BYTES_PER_WORD - from.addr() % BYTES_PER_WORD);
    }
    end
}

/// The marks that one page had at some time.
#[derive(Clone)]
pub struct PageMarks([u64; WORDS_PER_PAGE]);

impl PageMarks {
    pub fn copy_of(page: *mut u8) -> Self {
        Self(std::array::from_fn(|index| {
            read(page.wrapping_add(index * BYTES_PER_WORD))
        }))
    }

    fn read(&self, address: *mut u8) -> u64 {
        self.0[address.addr() % PAGE_SIZE / BYTES_PER_WORD]
    }

    pub fn has(&self, cell: *mut u8) -> bool {
        self.read(cell) >> bit_index(cell) & 1 != 0
    }

    /// As for [`next_marked`].
    pub fn next_marked(&self, from: *mut u8, end: *mut u8) -> *mut u8 {
        next_set(|address| self.read(address), from, end)
    }
}
