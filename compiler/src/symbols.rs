//! The names and strings of a chunk, each kept once and known by a number.

use std::num::NonZeroUsize;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use lasso::{Capacity, Key, Rodeo, Spur};

use crate::budget::{map_bytes, vector_bytes};
use crate::bytecode::MAX_SHORT_STRING;
use crate::number::Number;
use crate::proto::{Constant, Name};

/// What a shared name or string takes besides its bytes: its counts, and the allocator's own.
const SHARING_BYTES: usize = 32;

/// An interned name.
pub type Symbol = Spur;

/// An interned string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StringId(u32);

/// A [`Constant`] that is cheap to copy and to hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Nil,
    Boolean(bool),
    Integer(i64),
    /// By its bits, which tell the two zeros apart.
    Float(u64),
    String(StringId),
}

impl Literal {
    pub fn is_true(self) -> bool {
        !matches!(self, Self::Nil | Self::Boolean(false))
    }

    pub fn number(self) -> Option<Number> {
        match self {
            Self::Integer(integer) => Some(Number::Integer(integer)),
            Self::Float(bits) => Some(Number::Float(f64::from_bits(bits))),
            _ => None,
        }
    }
}

impl From<Number> for Literal {
    fn from(number: Number) -> Self {
        match number {
            Number::Integer(integer) => Self::Integer(integer),
            Number::Float(float) => Self::Float(float.to_bits()),
        }
    }
}

/// The entry of a table that is indexed by symbol, and grows on demand.
pub fn entry<T: Default>(table: &mut Vec<T>, symbol: Symbol) -> &mut T {
    let index = symbol.into_usize();
    if index >= table.len() {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}

/// The other forms of a name, each made on first use.
#[derive(Default)]
struct Forms {
    shared: Option<Name>,
    string: Option<StringId>,
}

struct StringEntry {
    bytes: Arc<[u8]>,
    /// The last set that the string joined.
    set: u32,
}

pub struct Symbols {
    names: Rodeo<Symbol, RandomState>,
    forms: Vec<Forms>,
    strings: Vec<StringEntry>,
    string_ids: HashMap<Arc<[u8]>, StringId>,
    current_set: u32,
    /// The size of the names and strings that functions can share.
    pub shared_bytes: usize,
}

impl Symbols {
    /// Makes tables of about the right size for a source of this length.
    pub fn new(source_length: usize) -> Self {
        let count = (source_length / 128).clamp(8, 1024);
        let bytes = NonZeroUsize::MIN.saturating_add(count * 8);
        let capacity = Capacity::new(count, bytes);
        Self {
            names: Rodeo::with_capacity_and_hasher(capacity, RandomState::default()),
            forms: Vec::with_capacity(count),
            strings: Vec::with_capacity(count),
            string_ids: HashMap::with_capacity_and_hasher(count, RandomState::default()),
            current_set: 0,
            shared_bytes: 0,
        }
    }

    pub fn byte_size(&self) -> usize {
        // For each name, the interner has a slice in a list and a key in a table.
        let names = self.names.current_memory_usage() + self.names.len() * 3 * size_of::<&str>();
        names
            + vector_bytes(&self.forms)
            + vector_bytes(&self.strings)
            + map_bytes(&self.string_ids)
            + self.shared_bytes
    }

    pub fn symbol(&mut self, text: &str) -> Symbol {
        self.names.get_or_intern(text)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        self.names.resolve(&symbol)
    }

    pub fn name(&mut self, symbol: Symbol) -> Name {
        let shared = &mut entry(&mut self.forms, symbol).shared;
        shared
            .get_or_insert_with(|| {
                let text = self.names.resolve(&symbol);
                self.shared_bytes += SHARING_BYTES + text.len();
                text.into()
            })
            .clone()
    }

    /// The string that is spelled as `symbol` is.
    pub fn key(&mut self, symbol: Symbol) -> StringId {
        *entry(&mut self.forms, symbol)
            .string
            .get_or_insert_with(|| {
                let bytes = self.names.resolve(&symbol).as_bytes();
                intern(
                    &mut self.strings,
                    &mut self.string_ids,
                    &mut self.shared_bytes,
                    bytes,
                )
            })
    }

    pub fn string(&mut self, bytes: &[u8]) -> StringId {
        intern(
            &mut self.strings,
            &mut self.string_ids,
            &mut self.shared_bytes,
            bytes,
        )
    }

    pub fn bytes(&self, string: StringId) -> &Arc<[u8]> {
        &self.strings[string.0 as usize].bytes
    }

    pub fn is_short(&self, string: StringId) -> bool {
        self.bytes(string).len() <= MAX_SHORT_STRING
    }

    pub fn constant(&self, literal: Literal) -> Constant {
        match literal {
            Literal::Nil => Constant::Nil,
            Literal::Boolean(boolean) => Constant::Boolean(boolean),
            Literal::Integer(integer) => Constant::Integer(integer),
            Literal::Float(bits) => Constant::Float(f64::from_bits(bits)),
            Literal::String(string) => Constant::String(self.bytes(string).clone()),
        }
    }

    pub fn literal(&mut self, constant: &Constant) -> Literal {
        match *constant {
            Constant::Nil => Literal::Nil,
            Constant::Boolean(boolean) => Literal::Boolean(boolean),
            Constant::Integer(integer) => Literal::Integer(integer),
            Constant::Float(float) => Literal::Float(float.to_bits()),
            Constant::String(ref bytes) => Literal::String(self.string(bytes)),
        }
    }

    /// An empty set of strings, as a function that adds one and says whether it was new.
    pub fn string_set(&mut self) -> impl FnMut(StringId) -> bool {
        self.current_set += 1;
        |string| {
            let set = &mut self.strings[string.0 as usize].set;
            std::mem::replace(set, self.current_set) != self.current_set
        }
    }
}

fn intern(
    strings: &mut Vec<StringEntry>,
    ids: &mut HashMap<Arc<[u8]>, StringId>,
    shared_bytes: &mut usize,
    bytes: &[u8],
) -> StringId {
    if let Some(&id) = ids.get(bytes) {
        return id;
    }
    let id = StringId(strings.len() as u32);
    *shared_bytes += SHARING_BYTES + bytes.len();
    let bytes = Arc::<[u8]>::from(bytes);
    ids.insert(bytes.clone(), id);
    strings.push(StringEntry { bytes, set: 0 });
    id
}
