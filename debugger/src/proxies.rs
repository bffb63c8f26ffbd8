//! Following a field that its own table does not hold, without running a metamethod.

use moonstep_vm::inspect::{Context, Table, Value};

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

/// The tables in which to watch a field, and why that may not be all, if it may not.
pub(crate) fn tables_to_watch<'a>(
    context: &'a Context,
    table: Table<'a>,
    key: Value,
) -> (Vec<Table<'a>>, Option<&'static str>) {
    let [read, mut write] =
        ["__index", "__newindex"].map(|event| Chain::follow(context, table, key, event));
    let gap = if write.ends_in_code {
        // Such a function mostly stores where a read will find it.
        write.tables.extend(&read.tables);
        (read.ends_in_code || read.tables.len() == 1)
            .then_some("a __newindex function takes the writes")
    } else {
        let is_watched = |holder: Table| {
            write
                .tables
                .iter()
                .any(|&it| Value::from(it) == holder.into())
        };
        (read.ends_in_code || !read.holder.is_none_or(is_watched))
            .then_some("the value comes from __index")
    };
    (write.tables, gap)
}
