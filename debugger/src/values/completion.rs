//! The names that could follow some text. Finding them runs no Lua code.

use std::collections::BTreeSet;

use moonstep_compiler::is_name;
use moonstep_vm::inspect::{Context, Kind, Table, Value};
use moonstep_vm::runner::Runner;

/// The most candidates in one answer.
const MAX_CANDIDATES: usize = 1000;
/// How many tables of an `__index` chain are looked at.
const MAX_CHAIN: usize = 16;

/// The ways to finish the last word of some text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completions {
    /// The byte at which that word starts.
    pub start: usize,
    /// Whole words, in order.
    pub candidates: Vec<String>,
}

/// Completes a global or its fields, while nothing runs in `lua`.
pub fn complete_globals(lua: &mut Runner, text: &str) -> Completions {
    match lua.idle_context() {
        Some(context) => complete(context, context.globals().into(), &[], text),
        None => Completions {
            start: text.len(),
            candidates: Vec::new(),
        },
    }
}

/// Completes a chain of names such as `a.b:c` at the end of `text`. A later variable hides an
/// earlier one.
pub(crate) fn complete<'a>(
    context: &'a Context,
    globals: Value<'a>,
    variables: &[(&str, Value<'a>)],
    text: &str,
) -> Completions {
    let before = text
        .trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || "_.:".contains(letter));
    let chain = text[before.len()..].rsplit("..").next().unwrap_or_default();
    let mut owners = chain.split(['.', ':']);
    let word = owners.next_back().unwrap_or_default();
    let start = text.len() - word.len();
    let is_method = text[..start].ends_with(':');

    let field = |owner, name: &str| {
        let mut values = tables_behind(context, owner).map(|table| context.field(table, name));
        values.find(|value| !value.is_nil()).unwrap_or(Value::NIL)
    };
    let (owner, variables) = match owners.next() {
        None => (globals, variables),
        Some(first) => {
            let variable = variables.iter().rfind(|(name, _)| *name == first);
            (
                owners.fold(
                    variable.map_or_else(|| field(globals, first), |found| found.1),
                    field,
                ),
                &[][..],
            )
        }
    };
    let keys = tables_behind(context, owner).flat_map(|table| table.fields());
    let keys = keys
        .filter(|(_, value)| !is_method || matches!(value.kind(), Kind::Function(_)))
        .filter_map(|(key, _)| key.as_string().map(|key| key.bytes()))
        .filter(|key| {
            key.starts_with(word.as_bytes()) && key.len() <= MAX_CANDIDATES && is_name(key)
        })
        .filter_map(|key| str::from_utf8(key).ok());
    let names = variables
        .iter()
        .map(|(name, _)| *name)
        .filter(|name| name.starts_with(word));
    Completions {
        start,
        candidates: bounded(names.chain(keys.map(|key| -> &str { key }))),
    }
}

/// The tables in which indexing a value looks, as far as no function is in the way.
fn tables_behind<'a>(context: &'a Context, value: Value<'a>) -> impl Iterator<Item = Table<'a>> {
    let next = |&value: &Value<'a>| {
        Some(context.field(context.metatable(value)?, "__index")).filter(|next| !next.is_nil())
    };
    std::iter::successors(Some(value), next)
        .take(MAX_CHAIN)
        .filter_map(Value::as_table)
}

/// The first names in order, each once.
pub(crate) fn bounded<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut first = BTreeSet::new();
    for name in names {
        if first.len() < MAX_CANDIDATES || first.last() > Some(&name) {
            first.insert(name);
        }
        if first.len() > MAX_CANDIDATES {
            first.pop_last();
        }
    }
    first.into_iter().map(crate::printable).collect()
}
