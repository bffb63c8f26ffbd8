//! Following a field that its own table does not hold, without changing the program.

use moonstep_compiler::{Name, compile_in_scope};
use moonstep_vm::inspect::{Context, Kind, Paused, Snippet, Table, Value, WatchId};

use crate::evaluation::CHUNK_NAME;
use crate::text::quote;

/// The most tables that are looked in for one field, which ends a loop of metatables.
const MAX_CHAIN: usize = 100;

/// The tables that an access to a field passes through.
pub(crate) struct Chain<'a> {
    /// From the one that was named on.
    pub tables: Vec<Table<'a>>,
    /// The last of them, if it has the field.
    pub holder: Option<Table<'a>>,
    /// Whether the last hands the access on to something that is no table.
    ends_in_code: bool,
}

impl<'a> Chain<'a> {
    /// `event` is `__index` or `__newindex`.
    pub fn follow(context: &'a Context, mut table: Table<'a>, key: Value, event: &str) -> Self {
        let mut tables = Vec::new();
        loop {
            tables.push(table);
            let holder = (!table.get(key).is_nil()).then_some(table);
            let metatable = table.metatable().filter(|_| holder.is_none());
            let handler = metatable.map_or(Value::NIL, |it| context.field(it, event));
            match handler.as_table() {
                Some(next) if tables.len() < MAX_CHAIN => table = next,
                _ => {
                    return Self {
                        tables,
                        holder,
                        ends_in_code: !handler.is_nil(),
                    };
                }
            }
        }
    }
}

/// Watches the places where a field is kept, and says why those may not be all, if they may not.
pub(crate) fn watch_field<'a>(
    paused: &'a Paused,
    id: WatchId,
    (table, key): (Table<'a>, Value<'a>),
    budget: u64,
) -> Option<&'static str> {
    let [read, mut write] =
        ["__index", "__newindex"].map(|event| Chain::follow(paused, table, key, event));
    if write.ends_in_code {
        // Such a function mostly stores where a read will find it.
        write.tables.extend(&read.tables);
    }
    for &table in &write.tables {
        paused.watch_field(id, table, key);
    }
    if read.ends_in_code {
        return watch_behind_function(paused, id, (&read, key), budget);
    }
    let is_watched = |holder: Table| {
        let mut tables = write.tables.iter();
        tables.any(|&it| Value::from(it) == holder.into())
    };
    if write.ends_in_code {
        (read.tables.len() == 1).then_some("a __newindex function takes the writes")
    } else {
        (!read.holder.is_none_or(is_watched)).then_some("the value comes from __index")
    }
}

/// Watches the places that the `__index` function at the end of a chain gets the value from.
fn watch_behind_function<'a>(
    paused: &'a Paused,
    id: WatchId,
    (chain, key): (&Chain<'a>, Value<'a>),
    budget: u64,
) -> Option<&'static str> {
    let proxy = *chain.tables.last().expect("a chain starts with a table");
    let names = ["proxy", "key"].map(Name::from);
    // A string may be one that only the watch's own expression has made.
    let literal = (key.as_string()).map(|text| quote(text.bytes(), text.bytes().len()));
    let source = format!("return proxy[{}]", literal.as_deref().unwrap_or("key"));
    let main = compile_in_scope(source.as_bytes(), &names).expect("it is valid");
    let value_of = |name: &Name| if *name == names[0] { proxy.into() } else { key };
    let upvalues = Vec::from_iter(main.upvalues.iter().map(|it| value_of(&it.name)));
    let name = CHUNK_NAME;
    if let Some(is_covered) = paused.watch_sources(id, Snippet { main, name }, &upvalues, budget) {
        return (!is_covered).then_some("__index computes the value, or reads it from a local");
    }
    // One that logs its reads is refused. Its store is nearly always right at its hand.
    let getter = paused.field(proxy.metatable()?, "__index").kind();
    let captured = match getter {
        Kind::Function(getter) => Vec::from_iter(getter.upvalues()),
        _ => Vec::new(),
    };
    let own = proxy.pairs().map(|(_, value)| value).take(MAX_CHAIN);
    let near = captured.into_iter().chain(own);
    for table in near.filter(|&it| it != paused.globals().into()) {
        if let Some(table) = table.as_table() {
            paused.watch_field(id, table, key);
        }
    }
    Some("__index fails when it is run read-only")
}
