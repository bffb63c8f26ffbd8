//! Strings as the keys of a `HashTable`.

/// A string's hash for such a table, which takes bits from both ends.
#[inline(always)]
pub fn widen_hash(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
