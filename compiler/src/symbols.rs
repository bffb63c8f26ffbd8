//! The names and strings of a chunk, each kept once and known by a number.

use std::cell::Cell;
use std::hash::{BuildHasher, Hasher};
use std::num::NonZeroUsize;

use ecow::EcoBytes;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use lasso::{Capacity, Key, Rodeo, Spur};

use crate::budget::vector_bytes;
use crate::bytecode::{ConstantIndex, MAX_SHORT_STRING};
use crate::number::Number;
use crate::proto::{Constant, Name, copy_bytes};

/// What a name or string takes besides its bytes, once it is shared or loaded.
const SHARING_BYTES: usize = 32;

/// An interned name.
pub type Symbol = Spur;

/// An interned string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StringId(u32);

/// A [`Constant`] that is cheap to copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    Nil,
    Boolean(bool),
    Integer(i64),
    /// By its bits, which tell the two zeros apart.
    Float(u64),
    String(StringId),
}

impl Literal {
    #[inline]
    pub fn is_true(self) -> bool {
        !matches!(self, Self::Nil | Self::Boolean(false))
    }

    #[inline]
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
#[inline]
pub fn entry<T: Default>(table: &mut Vec<T>, symbol: Symbol) -> &mut T {
    #[cold]
    fn grow<T: Default>(table: &mut Vec<T>, index: usize) {
        table.resize_with((index + 1).next_multiple_of(8), T::default);
    }
    let index = symbol.into_usize();
    if index >= table.len() {
        grow(table, index);
    }
    &mut table[index]
}

/// A string's index among the constants of the innermost open function that has it.
#[derive(Clone, Copy, Default)]
pub struct Seat {
    /// That function's depth, from 1, or 0 if there is none.
    pub depth: u32,
    pub index: ConstantIndex,
}

/// The other forms of a name, each made on first use.
#[derive(Default)]
struct Forms {
    shared: Option<Name>,
    string: Option<StringId>,
}

struct StringEntry {
    bytes: EcoBytes,
    /// Half of the hash, which is enough for any table.
    hash: u32,
    /// The last set that the string joined.
    set: u32,
    seat: Cell<Seat>,
}

struct Strings {
    entries: Vec<StringEntry>,
    ids: HashTable<StringId>,
    hasher: RandomState,
}

/// The longest name that [`Symbols::recent`] holds, which leaves room for its symbol.
const MAX_RECENT_NAME: usize = size_of::<u128>() - size_of::<u32>();

/// For each length, the bits that a name takes.
const NAME_MASKS: [u128; MAX_RECENT_NAME + 1] = {
    let (mut masks, mut length) = ([0; _], 1);
    while length <= MAX_RECENT_NAME {
        masks[length] = masks[length - 1] << 8 | 0xff;
        length += 1;
    }
    masks
};

pub struct Symbols {
    /// Short names that were lately read, each with its symbol's number above its bytes. Most names
    /// are found here by one comparison. A miss only means asking the interner.
    recent: [u128; 128],
    names: Rodeo<Symbol, RandomState>,
    forms: Vec<Forms>,
    strings: Strings,
    current_set: u32,
    /// The size of the names and strings that functions can share.
    pub shared_bytes: usize,
}

impl Symbols {
    /// Makes tables with room for `count` names that take `bytes` together.
    pub fn new(count: usize, bytes: usize) -> Box<Self> {
        let capacity = Capacity::new(count, NonZeroUsize::MIN.saturating_add(bytes));
        Box::new(Self {
            recent: [0; _],
            names: Rodeo::with_capacity_and_hasher(capacity, RandomState::default()),
            forms: Vec::with_capacity(count),
            strings: Strings {
                entries: Vec::with_capacity(count),
                ids: HashTable::with_capacity(count),
                hasher: RandomState::default(),
            },
            current_set: 0,
            shared_bytes: 0,
        })
    }

    /// Makes tables of about the right size for a source of this length.
    pub fn for_source(length: usize) -> Box<Self> {
        let count = (length / 64).clamp(8, 1024);
        Self::new(count, count * 8)
    }

    /// Forgets everything, and keeps the memory.
    pub fn clear(&mut self) {
        self.recent.fill(0);
        self.names.clear();
        self.forms.clear();
        self.strings.entries.clear();
        self.strings.ids.clear();
        (self.current_set, self.shared_bytes) = (0, 0);
    }

    pub fn byte_size(&self) -> usize {
        // For each name, the interner has a slice in a list and a key in a table.
        let names = self.names.current_memory_usage() + self.names.len() * 3 * size_of::<&str>();
        names
            + vector_bytes(&self.forms)
            + vector_bytes(&self.strings.entries)
            + self.strings.ids.allocation_size()
            + self.shared_bytes
    }

    pub fn symbol(&mut self, text: &str) -> Symbol {
        self.names.get_or_intern(text)
    }

    /// The symbol of the name that is the first `length` bytes of `source`.
    #[inline(always)]
    pub fn symbol_at(&mut self, source: &[u8], length: usize) -> Symbol {
        let (Some(&bytes), ..=MAX_RECENT_NAME) = (source.first_chunk(), length) else {
            return self.symbol_of_ascii(&source[..length]);
        };
        const SYMBOL_SHIFT: usize = 8 * MAX_RECENT_NAME;
        // No name has a zero byte, so padding keeps names apart.
        let name = u128::from_le_bytes(bytes) & NAME_MASKS[length];
        let hash = (name as u64 ^ (name >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let place = (hash >> (u64::BITS - self.recent.len().ilog2())) as usize;
        let known = self.recent[place];
        if known & NAME_MASKS[MAX_RECENT_NAME] == name
            && let Some(symbol) = Symbol::try_from_usize((known >> SYMBOL_SHIFT) as usize)
        {
            return symbol;
        }
        let symbol = self.symbol_of_ascii(&source[..length]);
        self.recent[place] = name | (symbol.into_usize() as u128) << SYMBOL_SHIFT;
        symbol
    }

    #[inline(never)]
    fn symbol_of_ascii(&mut self, name: &[u8]) -> Symbol {
        self.symbol(str::from_utf8(name).expect("a name is ASCII"))
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        self.names.resolve(&symbol)
    }

    #[inline]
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
    #[inline]
    pub fn key(&mut self, symbol: Symbol) -> StringId {
        let string = &mut entry(&mut self.forms, symbol).string;
        *string.get_or_insert_with(|| {
            let bytes = self.names.resolve(&symbol).as_bytes();
            self.strings.intern(bytes, &mut self.shared_bytes)
        })
    }

    pub fn string(&mut self, bytes: &[u8]) -> StringId {
        self.strings.intern(bytes, &mut self.shared_bytes)
    }

    #[inline]
    pub fn bytes(&self, string: StringId) -> &EcoBytes {
        &self.strings.entries[string.0 as usize].bytes
    }

    #[inline]
    pub fn seat(&self, string: StringId) -> &Cell<Seat> {
        &self.strings.entries[string.0 as usize].seat
    }

    #[inline]
    pub fn is_short(&self, string: StringId) -> bool {
        self.bytes(string).len() <= MAX_SHORT_STRING
    }

    #[inline]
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
            let set = &mut self.strings.entries[string.0 as usize].set;
            std::mem::replace(set, self.current_set) != self.current_set
        }
    }
}

impl Strings {
    fn intern(&mut self, bytes: &[u8], shared_bytes: &mut usize) -> StringId {
        // A table looks at both ends of a hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let mut hasher = self.hasher.build_hasher();
        hasher.write(bytes);
        let hash = hasher.finish() as u32;
        let entries = &mut self.entries;
        let is_same = |id: &StringId| entries[id.0 as usize].bytes == *bytes;
        if let Some(&id) = self.ids.find(widen(hash), is_same) {
            return id;
        }
        let id = StringId(entries.len() as u32);
        *shared_bytes += SHARING_BYTES + bytes.len();
        entries.push(StringEntry {
            bytes: copy_bytes(bytes),
            hash,
            set: 0,
            seat: Cell::default(),
        });
        let hash_of = |id: &StringId| widen(entries[id.0 as usize].hash);
        self.ids.insert_unique(widen(hash), id, hash_of);
        id
    }
}
