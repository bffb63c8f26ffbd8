//! The pages of a table.
//!
//! A table's entries are its list, then its other fields, and last its metatable. A page of the
//! list takes time for that page alone. Fields are in order of key, unless they are very many, and
//! then in the order in which they were added.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::HashSet;
use moonstep_vm::inspect::{Context, Kind, Table, Value};

use super::order::compare_keys;
use super::path::{Key, Path};
use super::preview::Limits;
use super::variables::{Size, Variable};

/// The most entries in one page.
pub(crate) const MAX_PAGE: usize = 1000;
/// The most fields that are put in order. More would take a noticeable time.
const MAX_SORTED: usize = 5000;

/// Some of a table's entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// How many the table has.
    pub total: usize,
    /// How many of each kind.
    pub size: Size,
    /// Those that were asked for, up to the limit of a page.
    pub entries: Vec<Variable>,
    /// The way to the others.
    pub path: Option<Path>,
}

/// Tells whether a read-only evaluation has given the same results again. The program's objects
/// count by identity, and the tables that the evaluation made by their contents.
pub(crate) fn fingerprint<'a>(context: &Context, results: impl Iterator<Item = Value<'a>>) -> u64 {
    let (mut hasher, mut seen) = (DefaultHasher::new(), HashSet::default());
    let mut pending: Vec<_> = results.collect();
    while let Some(value) = pending.pop() {
        match value.kind() {
            Kind::String(text) => text.bytes().hash(&mut hasher),
            _ if context.is_programs(value) => Key::of(value).hash(&mut hasher),
            // A pure native function does not count as the program's, but is as old.
            _ if value.serial() <= Some(context.last_serial()) => value.serial().hash(&mut hasher),
            Kind::Table(table) if seen.insert(value.serial()) => {
                pending.extend(table.pairs().flat_map(<[_; 2]>::from));
                pending.push(table.metatable().into());
                pending.len().hash(&mut hasher);
            }
            _ => value.lua_type().name().hash(&mut hasher),
        }
    }
    hasher.finish()
}

/// What has entries.
pub(crate) enum Entries<'a> {
    Table(Table<'a>),
    Values(Vec<Value<'a>>),
}

impl<'a> Entries<'a> {
    pub fn get(&self, key: &Key) -> Value<'a> {
        let find = |table: Table<'a>, is_key: &dyn Fn(Value) -> bool| {
            let found = table.fields().find(|&(key, _)| is_key(key));
            found.map(|(_, value)| value).into()
        };
        match (self, key) {
            (Self::Values(values), &Key::Integer(index)) => {
                values.get(index as usize - 1).copied().into()
            }
            (Self::Values(_), _) => Value::NIL,
            (Self::Table(table), &Key::Integer(index)) => table.get_integer(index),
            (Self::Table(table), &Key::Float(bits)) => table.get(f64::from_bits(bits)),
            (Self::Table(table), &Key::Boolean(value)) => table.get(value),
            (Self::Table(table), Key::Metatable) => table.metatable().into(),
            (Self::Table(table), Key::Text(text)) => find(*table, &|key| {
                key.as_string().is_some_and(|key| key.bytes() == &**text)
            }),
            (Self::Table(table), &Key::Serial(serial)) => {
                find(*table, &|key| key.serial() == Some(serial))
            }
        }
    }

    /// The entries at some positions. `path` leads here.
    pub fn page(&self, context: &'a Context, path: &Path, wanted: Range<usize>) -> Page {
        let (items, table) = match self {
            Self::Table(table) => (table.length(), Some(*table)),
            Self::Values(values) => (values.len(), None),
        };
        let indices = (wanted.start..wanted.end.min(items)).map(|position| position as i64 + 1);
        let listed = indices.map(|index| (index.into(), self.get(&Key::Integer(index))));
        let beyond = wanted.start.saturating_sub(items)..wanted.end.saturating_sub(items);
        let (count, fields) = table.map_or_else(Default::default, |table| {
            if path.is_to_globals() {
                let own = || {
                    table
                        .fields()
                        .filter(|&(key, value)| !is_standard(context, key, value))
                };
                some_fields(own, beyond.clone())
            } else {
                some_fields(|| table.fields(), beyond.clone())
            }
        });

        let show = |name, key: Key, value, is_named: bool| {
            let expression = path.spell(&key).filter(|_| is_named);
            Variable::new(context, name, value, expression, || path.child(key))
        };
        let pairs = listed.chain(fields).map(|(key, value)| {
            show(
                Limits::BRIEF.show_key(context, key),
                Key::of(key),
                value,
                true,
            )
        });
        let mut entries: Vec<_> = pairs.collect();
        let metatable = table.and_then(Table::metatable);
        if let Some(metatable) = metatable.filter(|_| wanted.contains(&(items + count))) {
            let is_open = context.field(metatable, "__metatable").is_nil();
            let name = "(metatable)".to_owned();
            entries.push(show(name, Key::Metatable, metatable.into(), is_open));
        }
        let size = Size {
            items,
            fields: count,
            has_metatable: metatable.is_some(),
        };
        Page {
            total: size.total(),
            size,
            entries,
            path: Some(path.clone()),
        }
    }
}

/// Whether a global is one that every state starts with, and still has the library's value.
fn is_standard(context: &Context, key: Value, value: Value) -> bool {
    const MODULES: &str = "_G coroutine debug io math os package string table utf8";
    let Some(name) = key.as_string().map(|key| key.bytes()) else {
        return false;
    };
    let is_module = || MODULES.split(' ').any(|it| it.as_bytes() == name);
    match value.kind() {
        Kind::Function(_) => context.is_standard_function(key, value),
        Kind::Table(_) => context.loaded_module(name) == value && is_module(),
        Kind::String(text) => name == b"_VERSION" && text.bytes() == b"Lua 5.4",
        _ => false,
    }
}

/// How many fields there are, and those at some positions.
fn some_fields<'a, I: Iterator<Item = (Value<'a>, Value<'a>)>>(
    all: impl Fn() -> I,
    positions: Range<usize>,
) -> (usize, Vec<(Value<'a>, Value<'a>)>) {
    if !positions.is_empty() && all().nth(MAX_SORTED).is_none() {
        let mut sorted: Vec<_> = all().collect();
        sorted.sort_by(|left, right| compare_keys(left.0, right.0));
        let (count, wanted) = (sorted.len(), sorted.into_iter().skip(positions.start));
        return (count, wanted.take(positions.len()).collect());
    }
    let mut fields = all();
    let before = fields.by_ref().take(positions.start).count();
    let wanted: Vec<_> = fields.by_ref().take(positions.len()).collect();
    (before + wanted.len() + fields.count(), wanted)
}
