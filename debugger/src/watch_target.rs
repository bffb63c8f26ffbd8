//! Reading what a watch is for.

use moonstep_compiler::{compile, is_name};

use crate::evaluation::Compiled;
use crate::{Error, printable};

pub(crate) enum WatchTarget<'a> {
    /// A local, an upvalue or a global.
    Name(&'a str),
    /// The expressions for a table and for a key.
    Field { table: &'a str, key: String },
}

impl<'a> WatchTarget<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        let text = text.trim();
        Compiled::check_expression(text)?;
        let is_expression = |text: &str| Compiled::check_expression(text).is_ok();
        let named = || {
            let (table, name) = text.rsplit_once('.')?;
            is_name(name.trim().as_bytes()).then(|| Self::Field {
                table,
                key: format!("'{}'", name.trim()),
            })
        };
        let indexed = || {
            let open = text.strip_suffix(']')?;
            let mut splits = open
                .rmatch_indices('[')
                .map(|(at, _)| (&open[..at], &open[at + 1..]));
            let (table, key) =
                splits.find(|(table, key)| is_expression(table) && is_expression(key))?;
            Some(Self::Field {
                table,
                key: key.to_owned(),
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

    /// The two expressions for its table and its key. A name is taken for a global.
    pub fn table_and_key(&self) -> String {
        match self {
            Self::Name(name) => format!("_ENV, '{name}'"),
            Self::Field { table, key } => format!("({table}\n), ({key}\n)"),
        }
    }
}
