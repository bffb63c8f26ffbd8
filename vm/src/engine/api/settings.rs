//! The state that the library keeps in the machine.

use super::{Context, Table, Value};
use crate::engine::error::Result;
use crate::engine::value::Tag;

/// The key of the global environment in the scripts' registry.
pub(crate) const GLOBALS_KEY: i64 = 2;

impl Context {
    /// The registry that scripts see, once one has asked for it. It may hold anything.
    #[inline]
    pub(crate) fn scripts_registry(&self) -> Option<Table<'_>> {
        self.machine().scripts_registry.map(Table::new)
    }

    pub(crate) fn set_scripts_registry<'a>(&'a self, registry: Table<'a>) -> Result<()> {
        self.set_field(self.registry(), "_REGISTRY", registry)?;
        self.machine().scripts_registry = Some(registry.0);
        Ok(())
    }

    /// The `_ENV` of a chunk that is given none: the globals, unless a script has replaced them.
    #[inline]
    pub(crate) fn global_environment(&self) -> Value<'_> {
        (self.scripts_registry()).map_or(self.globals().into(), |it| it.get_integer(GLOBALS_KEY))
    }

    /// Keeps a value from ever being collected.
    pub(crate) fn keep_forever(&self, value: Value) -> Result<()> {
        let machine = self.machine();
        let anchor = machine.names.anchor;
        anchor.set_integer(&mut machine.heap, anchor.length() as i64 + 1, value.0)
    }

    /// Call it once, when the globals have all of the library and nothing else.
    pub(crate) fn note_standard_functions(&self) {
        let functions = self.globals().fields().filter_map(named_function);
        (self.outside().standard_functions).get_or_init(|| functions.collect());
    }

    /// Whether this is the function that the library put in the global of this name.
    pub fn is_standard_function(&self, name: Value, value: Value) -> bool {
        let all = self.outside().standard_functions.get();
        (all.zip(named_function((name, value)))).is_some_and(|(all, own)| all.contains(&own))
    }

    pub(crate) fn seed(&self) -> u64 {
        self.machine().seed
    }

    /// Works on the state of `math.random`.
    #[inline]
    pub(crate) fn with_random<T>(&self, action: impl FnOnce(&mut [u64; 4]) -> T) -> T {
        let mut state = self.machine().random;
        let result = action(&mut state);
        self.machine().random = state;
        result
    }

    pub(crate) fn are_warnings_on(&self) -> bool {
        self.machine().are_warnings_on
    }

    pub(crate) fn set_warnings(&self, are_on: bool) {
        self.machine().are_warnings_on = are_on;
    }

    pub(crate) fn warn(&self, message: &[u8]) {
        self.machine().warn(message);
    }
}

fn named_function((name, value): (Value, Value)) -> Option<(u32, u64)> {
    let name = name
        .0
        .as_string()
        .filter(|_| name.0.tag == Tag::ShortString)?;
    Some((name.short_hash(), value.as_function().and(value.serial())?))
}
