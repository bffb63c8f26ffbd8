//! Reading what a watch is for.

use moonstep_compiler::{compile, is_name};

use crate::evaluation::Compiled;
use crate::fields::Lookup;
use crate::{Error, printable};

pub(crate) enum WatchTarget<'a> {
    /// A local, an upvalue or a global.
    Name(&'a str),
    /// The expressions for a table and for a key, and whether they were given to `rawget`.
    Field {
        table: &'a str,
        key: String,
        is_raw: bool,
    },
}

impl<'a> WatchTarget<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        Self::parse_raw(text).map_or_else(|| Self::parse_assignable(text), Ok)
    }

    /// `rawget(TABLE, KEY)`, whatever that name stands for in the program.
    fn parse_raw(text: &'a str) -> Option<Self> {
        let call = text.trim().strip_prefix("rawget")?.trim_start();
        let (table, key) = split_expressions(call.strip_prefix('(')?.strip_suffix(')')?, ',')?;
        Some(Self::Field {
            table,
            key: key.to_owned(),
            is_raw: true,
        })
    }

    /// Takes only what can stand on the left of an assignment.
    pub fn parse_assignable(text: &'a str) -> Result<Self, Error> {
        let text = text.trim();
        Compiled::check_expression(text)?;
        let named = || {
            let (table, name) = text.rsplit_once('.')?;
            is_name(name.trim().as_bytes()).then(|| Self::Field {
                table,
                key: format!("\"{}\"", name.trim()),
                is_raw: false,
            })
        };
        let indexed = || {
            let (table, key) = split_expressions(text.strip_suffix(']')?, '[')?;
            Some(Self::Field {
                table,
                key: key.to_owned(),
                is_raw: false,
            })
        };
        let target = is_name(text.as_bytes())
            .then_some(Self::Name(text))
            .or_else(named)
            .or_else(indexed);
        target
            .filter(|_| compile(format!("{text} = nil").as_bytes()).is_ok())
            .ok_or_else(|| {
                Error::Invalid(format!(
                    "'{}' is not a variable or a field",
                    printable(text)
                ))
            })
    }

    /// The global that it means where there are no locals, if it is one.
    pub fn global_name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Field { table, key, is_raw } => {
                let unquote = |quote| key.trim().strip_prefix(quote)?.strip_suffix(quote);
                let name = unquote('"').or_else(|| unquote('\''))?;
                let is_global = *is_raw && matches!(table.trim(), "_ENV" | "_G");
                (is_global && is_name(name.as_bytes())).then_some(name)
            }
        }
    }

    /// The two expressions for its table and its key. A name is taken for a global.
    pub fn table_and_key(&self) -> String {
        match self {
            Self::Name(name) => format!("_ENV, '{name}'"),
            Self::Field { table, key, .. } => format!("({table}\n), ({key}\n)"),
        }
    }

    /// How its field is to be read.
    pub fn lookup(&self) -> Lookup {
        let raw = match self {
            Self::Field { is_raw: true, .. } => return Lookup::Raw,
            Self::Field { table, key, .. } => format!("rawget({}, {})", table.trim(), key.trim()),
            Self::Name(name) => format!("rawget(_ENV, \"{name}\")"),
        };
        Lookup::Indexing {
            raw: printable(raw),
        }
    }
}

/// Splits at the last `separator` that has an expression on each side.
fn split_expressions(text: &str, separator: char) -> Option<(&str, &str)> {
    let is_expression = |text: &str| Compiled::check_expression(text).is_ok();
    (text.rmatch_indices(separator))
        .map(|(at, found)| (&text[..at], &text[at + found.len()..]))
        .find(|(left, right)| is_expression(left) && is_expression(right))
}
