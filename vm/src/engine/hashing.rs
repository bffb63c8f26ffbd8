//! Hash functions that are keyed by a secret seed, so that nobody without it can choose keys
//! that collide.

use std::hash::Hasher;

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// Spreads each bit of a word over the whole result.
#[inline(always)]
pub fn scramble(word: u64) -> u64 {
    let product = u128::from(word) * u128::from(GOLDEN_RATIO);
    (product >> 64) as u64 ^ product as u64
}

/// Hashes the bytes of strings.
///
/// Both of foldhash's seeds must be secret. It multiplies by a word of the input that the shared
/// seed masks, so all strings in which that word equals the mask have one hash.
#[derive(Clone)]
pub struct StringHasher {
    start: u64,
    shared: SharedSeed,
}

impl StringHasher {
    pub fn new(seed: u64) -> Self {
        // Scrambling leaves a zero as it is, and people choose that seed.
        let start = scramble(seed ^ GOLDEN_RATIO);
        let shared = SharedSeed::from_u64(start);
        Self { start, shared }
    }

    #[inline]
    pub fn hash(&self, bytes: &[u8]) -> u32 {
        let mut hasher = FoldHasher::with_seed(self.start, &self.shared);
        hasher.write(bytes);
        hasher.finish() as u32
    }

    #[inline(always)]
    pub fn hash_number(&self, number: u128) -> u32 {
        let mut hasher = FoldHasher::with_seed(self.start, &self.shared);
        hasher.write_u128(number);
        hasher.finish() as u32
    }
}
