//! The pages of a table, and the paths by which one is found again.
//!
//! A table's entries are its list, then its other fields, and last its metatable. A page of the
//! list takes time for that page alone. Fields are in order of key, unless they are very many, and
//! then in the order in which they were added.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::HashSet;
use moonstep_compiler::{Name, is_name};
use moonstep_vm::inspect::{Context, Kept, Kind, Table, Value};

use crate::preview::{Limits, compare_keys};
use crate::text::quote;
use crate::variables::{Variable, is_standard};

/// The most entries in one page.
pub(crate) const MAX_PAGE: usize = 1000;
/// The most fields that are put in order. More would take a noticeable time.
const MAX_SORTED: usize = 5000;
/// The most bytes of an expression that is made for an entry.
const MAX_EXPRESSION: usize = 1000;

/// The way from a frame to a table, for [`Stopped::entries`](crate::Stopped::entries). That of a
/// variable keeps to the table that was shown, whatever is assigned meanwhile. It is good for one stop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub(crate) root: Root,
    pub(crate) keys: Vec<Key>,
    /// That of the table at its end, if it is known and the program's own.
    pub(crate) serial: Option<u64>,
    spelling: Spelling,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Root {
    Register(u8),
    Upvalue(usize),
    /// This and the rest are lists of values.
    Varargs,
    /// The results of code that only looks, and so can be run again.
    Results {
        code: Vec<u8>,
        /// What [`fingerprint`] made of them, if they have been shown.
        fingerprint: Option<u64>,
    },
    Kept(Kept),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Integer(i64),
    /// Its bits.
    Float(u64),
    Boolean(bool),
    Text(Box<[u8]>),
    /// The serial number of an object, or of a long string.
    Serial(u64),
    Metatable,
}

/// How to make expressions for the entries.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Spelling {
    None,
    /// This can be indexed.
    Prefix(String),
    Varargs,
    /// A script's own globals, where these names mean something else.
    Globals(Vec<Name>),
}

/// How many entries a table has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Those of its list, which may have holes.
    pub items: usize,
    /// Its other keys.
    pub fields: usize,
    /// Whether `(metatable)` follows them.
    pub has_metatable: bool,
}

/// Some of a table's entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// How many the table has.
    pub total: usize,
    /// Those that were asked for, up to a thousand.
    pub entries: Vec<Variable>,
    /// The way to the others.
    pub path: Option<Path>,
}

impl Size {
    pub(crate) fn of(table: Table) -> Self {
        Self {
            items: table.length(),
            fields: table.fields().count(),
            has_metatable: table.metatable().is_some(),
        }
    }

    /// All its entries.
    pub fn total(self) -> usize {
        self.items + self.fields + usize::from(self.has_metatable)
    }
}

impl Path {
    /// The value of a read-only expression.
    pub fn expression(text: impl Into<Vec<u8>>) -> Self {
        let (code, fingerprint) = (text.into(), None);
        Self::from(Root::Results { code, fingerprint }).child(Key::Integer(1))
    }

    pub(crate) fn globals(hidden: Vec<Name>) -> Self {
        Self {
            spelling: Spelling::Globals(hidden),
            ..Self::expression("_ENV")
        }
    }

    pub(crate) fn child(&self, key: Key) -> Self {
        Self {
            root: self.root.clone(),
            keys: self.keys.iter().cloned().chain([key]).collect(),
            serial: None,
            spelling: Spelling::None,
        }
    }

    /// The same, where `prefix` is an expression for its end that can be indexed.
    pub(crate) fn spelled(self, prefix: Option<String>) -> Self {
        let spelling = prefix.map_or(Spelling::None, Spelling::Prefix);
        Self { spelling, ..self }
    }

    /// The same, kept to the table that it now leads to.
    pub(crate) fn ending_at(self, context: &Context, table: Value) -> Self {
        let serial = table.serial().filter(|_| context.is_programs(table));
        Self { serial, ..self }
    }

    pub(crate) fn prefix(&self) -> Option<&str> {
        match &self.spelling {
            Spelling::Prefix(prefix) => Some(prefix),
            _ => None,
        }
    }

    fn spell(&self, key: &Key) -> Option<String> {
        let name = match key {
            Key::Text(text) if is_name(text) => str::from_utf8(text).ok(),
            _ => None,
        };
        let prefix = match (&self.spelling, key, name) {
            (Spelling::Prefix(prefix), ..) => prefix,
            (Spelling::Globals(hidden), _, Some(name)) if !hidden.contains(&name.into()) => {
                return Some(name.to_owned());
            }
            (Spelling::Globals(_), ..) => "_ENV",
            (Spelling::Varargs, Key::Integer(index), _) => {
                return Some(format!("(select({index}, ...))"));
            }
            (Spelling::Varargs | Spelling::None, ..) => return None,
        };
        let expression = match (key, name) {
            (_, Some(name)) => format!("{prefix}.{name}"),
            (Key::Text(text), _) => format!("{prefix}[{}]", quote(text, MAX_EXPRESSION)),
            (Key::Integer(index), _) => format!("{prefix}[{index}]"),
            (Key::Boolean(value), _) => format!("{prefix}[{value}]"),
            (&Key::Float(bits), _) => {
                let digits = format!("{:?}", f64::from_bits(bits)).replace("inf", "1e999");
                format!("{prefix}[{digits}]")
            }
            (Key::Metatable, _) => format!("getmetatable({prefix})"),
            (Key::Serial(_), _) => return None,
        };
        (expression.len() <= MAX_EXPRESSION).then_some(expression)
    }
}

impl From<Root> for Path {
    fn from(root: Root) -> Self {
        let spelling = match root {
            Root::Varargs => Spelling::Varargs,
            _ => Spelling::None,
        };
        Self {
            root,
            keys: Vec::new(),
            serial: None,
            spelling,
        }
    }
}

impl Key {
    fn of(key: Value) -> Self {
        match key.kind() {
            Kind::Integer(value) => Self::Integer(value),
            Kind::Float(value) => Self::Float(value.to_bits()),
            Kind::Boolean(value) => Self::Boolean(value),
            Kind::String(text) if text.bytes().len() <= MAX_EXPRESSION => {
                Self::Text(text.bytes().into())
            }
            _ => Self::Serial(key.serial().unwrap_or_default()),
        }
    }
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
    pub fn page(&self, context: &'a Context, path: &Path, positions: Range<usize>) -> Page {
        let wanted = positions.start..positions.end.min(positions.start.saturating_add(MAX_PAGE));
        let (items, table) = match self {
            Self::Table(table) => (table.length(), Some(*table)),
            Self::Values(values) => (values.len(), None),
        };
        let indices = (wanted.start..wanted.end.min(items)).map(|position| position as i64 + 1);
        let listed = indices.map(|index| (index.into(), self.get(&Key::Integer(index))));
        let beyond = wanted.start.saturating_sub(items)..wanted.end.saturating_sub(items);
        let (count, fields) = table.map_or_else(Default::default, |table| match path.spelling {
            Spelling::Globals(_) => {
                let own = || {
                    table
                        .fields()
                        .filter(|&(key, value)| !is_standard(key, value))
                };
                some_fields(own, beyond.clone())
            }
            _ => some_fields(|| table.fields(), beyond.clone()),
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
        Page {
            total: items + count + usize::from(metatable.is_some()),
            entries,
            path: Some(path.clone()),
        }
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
