//! The strings that the engine needs at hand.

use super::error::Result;
use super::heap::Heap;
use super::object::{Gc, Metamethod, StringObject, TableObject};
use super::value::{Raw, Type};

type Name = Gc<StringObject>;

#[derive(Clone)]
pub struct Names {
    metamethods: [Name; Metamethod::NAMES.len()],
    types: [Name; Type::NAMES.len()],
    /// Every string of one byte, since parsers make them all the time.
    bytes: [Name; 256],
    pub empty: Name,
    pub out_of_memory: Name,
    pub error_in_handler: Name,
    /// Keeps them all alive, at no cost to a minor collection.
    pub anchor: Gc<TableObject>,
}

impl Names {
    pub fn new(heap: &mut Heap) -> Result<Self> {
        let empty = heap.string(b"")?;
        let mut names = Self {
            metamethods: [empty; _],
            types: [empty; _],
            bytes: [empty; _],
            empty,
            out_of_memory: heap.string(b"not enough memory")?,
            error_in_handler: heap.string(b"error in error handling")?,
            anchor: heap.table(Metamethod::NAMES.len() + Type::NAMES.len() + 256 + 3, 0)?,
        };
        let texts = Metamethod::NAMES.iter().chain(&Type::NAMES);
        for (name, text) in names
            .metamethods
            .iter_mut()
            .chain(&mut names.types)
            .zip(texts)
        {
            *name = heap.string(text.as_bytes())?;
        }
        for (byte, name) in (0..=u8::MAX).zip(&mut names.bytes) {
            *name = heap.string(&[byte])?;
        }
        for (bit, name) in (0..Metamethod::WITH_OWN_BIT).zip(names.metamethods) {
            name.reserve_filter_bit(bit);
        }
        for (key, name) in (1..).zip(names.all()) {
            names.anchor.set_integer(heap, key, name)?;
        }
        Ok(names)
    }

    #[inline(always)]
    pub fn metamethod(&self, metamethod: Metamethod) -> Name {
        self.metamethods[metamethod as usize]
    }

    #[inline(always)]
    pub fn of_type(&self, lua_type: Type) -> Name {
        self.types[lua_type as usize]
    }

    #[inline(always)]
    pub fn byte(&self, byte: u8) -> Name {
        self.bytes[usize::from(byte)]
    }

    fn all(&self) -> impl Iterator<Item = Raw> {
        let others = [self.empty, self.out_of_memory, self.error_in_handler];
        let lists = self
            .metamethods
            .iter()
            .chain(&self.types)
            .chain(&self.bytes);
        lists.copied().chain(others).map(Raw::from)
    }
}
