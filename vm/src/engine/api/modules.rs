//! The loaded modules, and the names that they give to functions.

use super::{Context, Function, Table, Value};

/// The registry's key for `package.loaded`.
pub const LOADED: &str = "_LOADED";

/// A script chooses its names, and a traceback copies each outside the heap, once for each level.
const SHOWN_NAME_LENGTH: usize = 1000;

/// How many keys the search for a function's name may pass, since it counts as no work.
const SEARCHED_KEYS: usize = 50_000;

/// The table that `package.loaded` starts out as.
pub fn loaded_modules(context: &Context) -> Table<'_> {
    context
        .field(context.registry(), LOADED)
        .as_table()
        .expect("the registry has the loaded modules")
}

pub fn shortened(name: &[u8]) -> &[u8] {
    &name[..name.len().min(SHOWN_NAME_LENGTH)]
}

impl Context {
    /// What `package.loaded` has under a name.
    pub fn loaded_module(&self, name: &[u8]) -> Value<'_> {
        self.field(loaded_modules(self), name)
    }

    /// A function's name in the module that exports it, such as `string.rep` or `print`.
    pub fn library_name(&self, function: Function) -> Option<Vec<u8>> {
        let function = Value::from(function);
        let mut allowance = SEARCHED_KEYS;
        let mut fields_of = |table| {
            let fields = Table::fields(table);
            allowance = allowance.checked_sub(fields.size_hint().1?)?;
            Some(fields)
        };
        fields_of(loaded_modules(self))?.find_map(|(module_name, module)| {
            let module_name = shortened(module_name.as_string()?.bytes());
            if module == function {
                return Some(module_name.to_vec());
            }
            let mut fields = fields_of(module.as_table()?)?.filter(|&(_, value)| value == function);
            let name = shortened(fields.find_map(|(name, _)| name.as_string())?.bytes());
            Some(if module_name == b"_G" {
                name.to_vec()
            } else {
                [module_name, b".", name].concat()
            })
        })
    }
}
