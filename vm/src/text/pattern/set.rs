//! Sets of bytes, and skipping over their members.

use std::ops::{BitAnd, BitOr, Not};

/// One bit for each byte.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct ByteSet([u64; 4]);

impl ByteSet {
    pub const EMPTY: Self = Self([0; 4]);
    pub const ALL: Self = Self([u64::MAX; 4]);

    /// The set with just these members.
    pub const fn of(mut bytes: &[u8]) -> Self {
        let mut set = Self::EMPTY;
        while let [byte, rest @ ..] = bytes {
            set.0[*byte as usize / 64] |= 1 << (*byte % 64);
            bytes = rest;
        }
        set
    }

    /// This set with `first..=last` added.
    pub const fn with_range(mut self, first: u8, last: u8) -> Self {
        let mut byte = first as usize;
        while byte <= last as usize {
            self.0[byte / 64] |= 1 << (byte % 64);
            byte += 1;
        }
        self
    }

    /// The class that `%letter` names in the C locale, if it names one.
    pub fn class(letter: u8) -> Option<Self> {
        const LOWER: ByteSet = ByteSet::EMPTY.with_range(b'a', b'z');
        const LETTERS: ByteSet = LOWER.with_range(b'A', b'Z');
        const DIGITS: ByteSet = ByteSet::EMPTY.with_range(b'0', b'9');
        const GRAPHIC: ByteSet = ByteSet::EMPTY.with_range(b'!', b'~');
        let set = match letter.to_ascii_lowercase() {
            b'a' => LETTERS,
            b'c' => const { Self::of(b"\x7f").with_range(0, 0x1f) },
            b'd' => DIGITS,
            b'g' => GRAPHIC,
            b'l' => LOWER,
            b'p' => GRAPHIC & !(LETTERS | DIGITS),
            b's' => const { Self::of(b" \t\n\x0b\x0c\r") },
            b'u' => LETTERS & !LOWER,
            b'w' => LETTERS | DIGITS,
            b'x' => DIGITS | const { Self::of(b"abcdefABCDEF") },
            // The manual has dropped `%z`, but the reference and programs from Lua 5.1 have not.
            b'z' => const { Self::of(b"\0") },
            _ => return None,
        };
        Some(if letter.is_ascii_uppercase() {
            !set
        } else {
            set
        })
    }

    #[inline(always)]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] & 1 << (byte % 64) != 0
    }

    /// Whether `subject` has a member at `position`.
    #[inline(always)]
    pub fn matches(&self, subject: &[u8], position: usize) -> bool {
        subject
            .get(position)
            .is_some_and(|&byte| self.contains(byte))
    }

    fn only_member(&self) -> Option<u8> {
        let mut words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        let (index, word) = words.next()?;
        (word.is_power_of_two() && words.next().is_none())
            .then(|| index as u8 * 64 + word.trailing_zeros() as u8)
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitAnd for ByteSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        !(!self | !other)
    }
}

impl Not for ByteSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

/// A set, with the quickest way to skip a run of its members.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub set: ByteSet,
    shape: Shape,
}

#[derive(Clone, Copy, Default)]
enum Shape {
    All,
    AllBut(u8),
    #[default]
    Other,
}

impl Run {
    pub fn new(set: ByteSet) -> Self {
        let shape = match (!set).only_member() {
            Some(byte) => Shape::AllBut(byte),
            None if set == ByteSet::ALL => Shape::All,
            None => Shape::Other,
        };
        Self { set, shape }
    }

    /// Where the run that starts at `position` ends.
    #[inline(always)]
    pub fn skip(&self, subject: &[u8], mut position: usize) -> usize {
        if !self.set.matches(subject, position) {
            return position;
        }
        position += 1;
        match self.shape {
            Shape::Other => {
                while self.set.matches(subject, position) {
                    position += 1;
                }
                position
            }
            Shape::AllBut(byte) => memchr::memchr(byte, &subject[position..])
                .map_or(subject.len(), |length| position + length),
            Shape::All => subject.len(),
        }
    }
}
