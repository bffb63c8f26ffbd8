//! Telling apart values that a row shows only a part of.
//!
//! Storing a value takes no time however large it is, so digesting it must not take long either. A
//! journal has an allowance of steps, to which each such value adds a little.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use moonstep_vm::inspect::{Context, Kind, Table, Value};
use smallvec::SmallVec;

/// How much of each end of a string is digested whatever the allowance.
const DIGESTED_END: usize = 32 << 10;

/// A step is one entry of a table, or this many bytes of a string.
const BYTES_PER_STEP: usize = 128;
const FIRST_STEPS: usize = 4_000_000;
const STEPS_PER_VALUE: usize = 32;
const MAX_STEPS_PER_VALUE: usize = 100_000;
/// The most tables, one within the other.
const MAX_DEPTH: usize = 100;

pub(super) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

pub(super) fn of_ends(bytes: &[u8]) -> u32 {
    let (start, rest) = bytes.split_at(bytes.len().min(DIGESTED_END));
    hash((start, &rest[rest.len().saturating_sub(DIGESTED_END)..])) as u32
}

/// What there is to a value beyond what a row shows.
#[derive(Clone, Copy, Default)]
pub(super) struct Rest {
    pub digest: Option<u32>,
    /// Whether some of it is in neither the row nor the digest.
    pub is_partial: bool,
}

impl Rest {
    pub const UNKNOWN: Self = Self {
        digest: None,
        is_partial: true,
    };
}

#[derive(Default)]
pub(super) struct Digests {
    /// The steps taken, less those that values have added.
    spent: usize,
}

impl Digests {
    /// Of a value that its row may not have whole.
    pub fn rest<'a>(&mut self, value: Value<'a>, context: &'a Context) -> Rest {
        self.spent = self.spent.saturating_sub(STEPS_PER_VALUE);
        match value.kind() {
            Kind::String(string) if string.bytes().len() > 2 * DIGESTED_END => {}
            Kind::Table(_) => {}
            Kind::Function(_) | Kind::Thread(_) | Kind::UserData(_) => {
                return Rest {
                    digest: None,
                    is_partial: has_state(value),
                };
            }
            _ => return Rest::default(),
        }
        let steps = (FIRST_STEPS - self.spent).min(MAX_STEPS_PER_VALUE);
        let mut walk = Walk {
            context,
            steps,
            open: SmallVec::new(),
            is_partial: false,
        };
        let digest = walk.value(value);
        self.spent += steps - walk.steps;
        digest.map_or(Rest::UNKNOWN, |digest| Rest {
            digest: Some(digest as u32),
            is_partial: walk.is_partial,
        })
    }
}

/// Whether an object that is no table has more to it than its name.
fn has_state(object: Value) -> bool {
    (object.as_function()).is_none_or(|function| function.upvalues().next().is_some())
}

struct Walk<'a> {
    context: &'a Context,
    /// How many are left.
    steps: usize,
    /// The tables that are being digested, the outermost first.
    open: SmallVec<[Value<'a>; 8]>,
    is_partial: bool,
}

impl<'a> Walk<'a> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.checked_sub(steps)?;
        Some(())
    }

    /// Nothing if it is too large.
    fn value(&mut self, value: Value<'a>) -> Option<u64> {
        let contents = match value.kind() {
            Kind::Boolean(boolean) => boolean.into(),
            Kind::Integer(integer) => integer as u64,
            Kind::Float(float) if float.is_nan() => hash("nan"),
            Kind::Float(float) => hash(float.to_bits()),
            Kind::String(string) => {
                self.spend(string.bytes().len() / BYTES_PER_STEP)?;
                hash(string.bytes())
            }
            Kind::Table(table) => self.table(table)?,
            Kind::Function(function) => {
                self.is_partial |= has_state(value);
                match function.code() {
                    Some(code) => hash((code.proto().first_line, &code.proto().name)),
                    None => hash(self.context.library_name(function)),
                }
            }
            _ => {
                self.is_partial = true;
                0
            }
        };
        Some(hash((value.lua_type() as u8, contents)))
    }

    /// Its entries count in any order.
    fn table(&mut self, table: Table<'a>) -> Option<u64> {
        let value = table.into();
        if let Some(depth) = self.open.iter().position(|&it| it == value) {
            return Some(hash(("cycle", depth)));
        } else if value == self.context.globals().into() {
            self.is_partial = true;
            return Some(hash("_G"));
        } else if self.open.len() == MAX_DEPTH {
            return None;
        }
        self.is_partial |= table.metatable().is_some();
        self.open.push(value);
        let mut sum = 0u64;
        for (key, value) in table.pairs() {
            self.spend(1)?;
            sum = sum.wrapping_add(hash((self.value(key)?, self.value(value)?)));
        }
        self.open.pop();
        Some(sum)
    }
}
