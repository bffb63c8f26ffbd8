//! The shortest strings, as numbers.
//!
//! Most strings that a program makes fit in two registers. There they are joined, hashed and
//! compared with no loop and no call, and without reading back bytes that were just written one
//! part at a time, which stalls the processor.

/// A few bytes. The first is the lowest of the bits, and those past the last are zeros.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Packed {
    pub(super) bits: u128,
    pub(super) length: usize,
}

impl Packed {
    /// How many bytes the bits take.
    pub const SIZE: usize = size_of::<u128>();
    /// The last byte is left for the NUL in the heap, and for the length in a hash.
    pub const MAX_LENGTH: usize = Self::SIZE - 1;

    /// These bytes, if they fit. The two ends are read whole, and overlap in the middle.
    #[inline(always)]
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let length = bytes.len();
        let bits = if length > Self::MAX_LENGTH {
            return None;
        } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            let rest = u64::from_le_bytes(last) >> 8 >> (8 * (Self::MAX_LENGTH - length));
            u128::from(u64::from_le_bytes(first)) | u128::from(rest) << 64
        } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
            let [first, last] = [first, last].map(|end| u64::from(u32::from_le_bytes(end)));
            (first | last << (8 * (length - 4))).into()
        } else if length > 0 {
            let placed = |position: usize| u32::from(bytes[position]) << (8 * position);
            (placed(0) | placed(length / 2) | placed(length - 1)).into()
        } else {
            0
        };
        Some(Self { bits, length })
    }

    /// These bytes and then `other`'s, which must fit.
    #[inline(always)]
    pub fn followed_by(self, other: Self) -> Self {
        debug_assert!(self.length + other.length <= Self::MAX_LENGTH);
        Self {
            bits: self.bits | other.bits << (8 * self.length),
            length: self.length + other.length,
        }
    }

    /// A number that no other bytes have.
    #[inline(always)]
    pub fn key(self) -> u128 {
        self.bits | (self.length as u128) << (8 * Self::MAX_LENGTH)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_packs_and_joins() {
        let text = b"\xffbcdefgh\x80jklmn\xfep";
        assert!(Packed::of(text).is_none());
        for length in 0..=Packed::MAX_LENGTH {
            let mut padded = [0; Packed::SIZE];
            padded[..length].copy_from_slice(&text[..length]);
            for middle in 0..=length {
                let [left, right] = [&text[..middle], &text[middle..length]].map(Packed::of);
                let joined = left.unwrap().followed_by(right.unwrap());
                assert_eq!((joined.bits.to_le_bytes(), joined.length), (padded, length));
            }
        }
    }
}
