//! Strings: immutable bytes, followed by a NUL.
//!
//! A string that can be [`Packed`] is followed by as many as fill its bits, so every string has a
//! *head* of that size, which can be read in one go.

use std::cell::Cell;

use moonstep_compiler::{BinaryOperator, MAX_SHORT_STRING};

use super::{Gc, Packed};
use crate::engine::error::{Error, Result};
use crate::engine::hashing::StringHasher;
use crate::engine::heap::Heap;

/// The most bytes in one string, since its length is kept in 32 bits.
pub const MAX_STRING_LENGTH: usize = u32::MAX as usize - 64;

#[repr(C)]
pub struct StringObject {
    length: u32,
    /// A long string has 0 until it is used as a key.
    hash: Cell<u32>,
    /// As many bits as an object's has, the lowest first.
    serial: [u8; 6],
    /// Which bit stands for this key in a table's filter.
    filter_bit: Cell<u8>,
    /// Where among the entries of a small table this key was last found.
    pub position: Cell<u8>,
}

/// Defines the keys of a metatable that the engine looks up.
macro_rules! metamethods {
    ($($variant:ident $name:literal)*) => {
        /// A key of a metatable that has a meaning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Metamethod { $($variant),* }

        impl Metamethod {
            pub const NAMES: [&str; [$($name),*].len()] = [$($name),*];
        }
    };
}

metamethods! {
    Index "__index" NewIndex "__newindex" Equal "__eq" Length "__len" Finalizer "__gc"
    Mode "__mode" Protection "__metatable" Call "__call" Close "__close" Concat "__concat"
    Less "__lt" LessOrEqual "__le" Negate "__unm" BitNot "__bnot" Add "__add" Subtract "__sub"
    Multiply "__mul" Divide "__div" FloorDivide "__idiv" Modulo "__mod" Power "__pow"
    BitAnd "__band" BitOr "__bor" BitXor "__bxor" ShiftLeft "__shl" ShiftRight "__shr"
    ToString "__tostring" Name "__name" Pairs "__pairs"
}

impl Metamethod {
    /// The first few are usually absent, and each has a filter bit to itself to show it.
    pub const WITH_OWN_BIT: u8 = 7;
}

impl From<BinaryOperator> for Metamethod {
    fn from(operator: BinaryOperator) -> Self {
        match operator {
            BinaryOperator::Add => Self::Add,
            BinaryOperator::Subtract => Self::Subtract,
            BinaryOperator::Multiply => Self::Multiply,
            BinaryOperator::Divide => Self::Divide,
            BinaryOperator::FloorDivide => Self::FloorDivide,
            BinaryOperator::Modulo => Self::Modulo,
            BinaryOperator::Power => Self::Power,
            BinaryOperator::BitAnd => Self::BitAnd,
            BinaryOperator::BitOr => Self::BitOr,
            BinaryOperator::BitXor => Self::BitXor,
            BinaryOperator::ShiftLeft => Self::ShiftLeft,
            BinaryOperator::ShiftRight => Self::ShiftRight,
        }
    }
}

/// The filter bits from this one up are shared among all other short strings.
const FIRST_SHARED_BIT: u32 = Metamethod::WITH_OWN_BIT as u32 + 2;

/// The bytes of a short string that may not exist yet.
trait Spelling: Copy {
    fn hash(self, hasher: &StringHasher) -> u32;
    fn spells(self, string: Gc<StringObject>) -> bool;
    fn allocate(self, heap: &mut Heap) -> Result<Gc<StringObject>>;
}

impl Spelling for Packed {
    #[inline(always)]
    fn hash(self, hasher: &StringHasher) -> u32 {
        hasher.hash_number(self.key())
    }

    #[inline(always)]
    fn spells(self, string: Gc<StringObject>) -> bool {
        string.packed() == self
    }

    #[inline(always)]
    fn allocate(self, heap: &mut Heap) -> Result<Gc<StringObject>> {
        let string = heap.blank_string(self.length, Packed::SIZE)?;
        // SAFETY: the cell has room for these bytes, which need no alignment.
        unsafe {
            string
                .trailer()
                .cast::<Head>()
                .write(self.bits.to_le_bytes())
        };
        Ok(string)
    }
}

/// For bytes that are too many to pack.
impl Spelling for &[u8] {
    #[inline(always)]
    fn hash(self, hasher: &StringHasher) -> u32 {
        hasher.hash(self)
    }

    #[inline(always)]
    fn spells(self, string: Gc<StringObject>) -> bool {
        string.bytes() == self
    }

    #[inline(always)]
    fn allocate(self, heap: &mut Heap) -> Result<Gc<StringObject>> {
        heap.joined_string(self.len(), [self])
    }
}

type Head = [u8; Packed::SIZE];

impl Heap {
    /// A string with these bytes: the existing one, if it is short and there is one.
    #[inline(never)]
    pub fn string(&mut self, bytes: &[u8]) -> Result<Gc<StringObject>> {
        match Packed::of(bytes) {
            Some(packed) => self.packed_string(packed),
            None => self.unpacked_string(bytes),
        }
    }

    /// The one string with these bytes.
    #[inline(never)]
    pub fn packed_string(&mut self, packed: Packed) -> Result<Gc<StringObject>> {
        self.intern(packed)
    }

    #[inline(never)]
    fn unpacked_string(&mut self, bytes: &[u8]) -> Result<Gc<StringObject>> {
        if bytes.len() > MAX_SHORT_STRING {
            return self.joined_string(bytes.len(), [bytes]);
        }
        self.intern(bytes)
    }

    /// The short string with these bytes, if one exists.
    pub fn existing_string(&self, bytes: &[u8]) -> Option<Gc<StringObject>> {
        match Packed::of(bytes) {
            Some(packed) => self.find_string(packed.hash(&self.string_hasher), packed),
            None => self.find_string(bytes.hash(&self.string_hasher), bytes),
        }
    }

    /// The hash that a short string with these bytes has, or would have.
    pub fn short_hash(&self, bytes: &[u8]) -> u32 {
        match Packed::of(bytes) {
            Some(packed) => packed.hash(&self.string_hasher),
            None => bytes.hash(&self.string_hasher),
        }
    }

    #[inline(always)]
    fn find_string(&self, hash: u32, spelling: impl Spelling) -> Option<Gc<StringObject>> {
        self.interner
            .find(hash, move |string| spelling.spells(string))
    }

    #[inline(always)]
    fn intern(&mut self, spelling: impl Spelling) -> Result<Gc<StringObject>> {
        let hash = spelling.hash(&self.string_hasher);
        if let Some(string) = self.find_string(hash, spelling) {
            return Ok(string);
        }
        let string = spelling.allocate(self)?;
        string.hash.set(hash);
        // Taking bits in turn keeps apart the fields that a source file names together.
        string
            .filter_bit
            .set((FIRST_SHARED_BIT + string.serial() as u32 % (64 - FIRST_SHARED_BIT)) as u8);
        self.interner.insert(string)?;
        Ok(string)
    }

    /// A string whose caller must fill in the `room` that follows its fields.
    #[inline(always)]
    fn blank_string(&mut self, length: usize, room: usize) -> Result<Gc<StringObject>> {
        self.string_serial += 1;
        let [serial @ .., _, _] = self.string_serial.to_le_bytes();
        let object = StringObject {
            length: length as u32,
            hash: Cell::new(0),
            serial,
            filter_bit: Cell::new(0),
            position: Cell::new(0),
        };
        let cell = (self.pages).allocate_constant::<StringObject>(room)?;
        Ok(Gc::place(cell, object))
    }

    /// A string that is not interned, from `parts` that add up to `length`, too long to pack.
    #[inline]
    pub fn joined_string<'a>(
        &mut self,
        length: usize,
        parts: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<Gc<StringObject>> {
        assert!(length > Packed::MAX_LENGTH);
        if length > MAX_STRING_LENGTH {
            return Err(Error::OutOfMemory);
        }
        let string = self.blank_string(length, length + 1)?;
        let mut written = 0;
        for part in parts {
            assert!(part.len() <= length - written);
            // SAFETY: the cell has room for `length` bytes, and is new, so overlaps no part.
            unsafe {
                string
                    .trailer()
                    .add(written)
                    .copy_from_nonoverlapping(part.as_ptr(), part.len())
            };
            written += part.len();
        }
        assert!(written == length);
        // SAFETY: the cell's size includes this byte.
        unsafe { string.trailer().add(length).write(0) };
        Ok(string)
    }
}

impl StringObject {
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.length as usize
    }

    #[inline(always)]
    pub fn is_short(&self) -> bool {
        self.length() <= MAX_SHORT_STRING
    }

    /// The bytes that the string takes in the heap.
    #[inline(always)]
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.length() + 1
    }

    pub fn serial(&self) -> u64 {
        let mut bytes = [0; 8];
        bytes[..6].copy_from_slice(&self.serial);
        u64::from_le_bytes(bytes)
    }

    #[inline(always)]
    pub fn short_hash(&self) -> u32 {
        self.hash.get()
    }

    #[inline(always)]
    pub fn filter_bit(&self) -> u8 {
        self.filter_bit.get()
    }

    /// Gives a metamethod's name, which no table has as a key yet, its own filter bit.
    pub fn reserve_filter_bit(&self, bit: u8) {
        self.filter_bit.set(bit);
    }
}

impl Gc<StringObject> {
    /// The bytes, which the caller must not keep longer than it could keep this pointer.
    #[inline(always)]
    pub fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: `length` bytes follow the fields, and never change.
        unsafe { std::slice::from_raw_parts(self.trailer(), self.length()) }
    }

    /// The first bytes, with zeros for any that it lacks.
    #[inline(always)]
    pub fn head(self) -> Head {
        // SAFETY: every string has a head (see the module).
        unsafe { self.trailer().cast::<Head>().read() }
    }

    /// The bytes, if they are few enough. Otherwise it equals no bytes that are.
    #[inline(always)]
    pub fn packed(self) -> Packed {
        Packed {
            bits: u128::from_le_bytes(self.head()),
            length: self.length(),
        }
    }

    #[inline(never)]
    pub fn long_hash(self, seed: u64) -> u32 {
        if self.hash.get() == 0 {
            self.hash.set(StringHasher::new(seed).hash(self.bytes()));
        }
        self.hash.get()
    }
}
