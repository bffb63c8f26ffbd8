//! The paths by which a table that has been shown is found again, and the expressions for its entries.

use moonstep_compiler::{Name, is_name};
use moonstep_vm::inspect::{Context, Kept, Kind, Value};

use crate::text::quote;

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
        /// What [`fingerprint`](super::entries::fingerprint) made of them, if they have been shown.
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

    /// Whether it leads to a script's own globals, which leave out the standard ones.
    pub(crate) fn is_to_globals(&self) -> bool {
        matches!(self.spelling, Spelling::Globals(_))
    }

    pub(crate) fn spell(&self, key: &Key) -> Option<String> {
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
    pub fn of(key: Value) -> Self {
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
