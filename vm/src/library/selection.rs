//! Which parts of the standard library a state has.

use super::loaded_modules;
use crate::engine::{Context, Result, Value};

bitflags::bitflags! {
    /// Parts of the standard library, and what they may reach. The basic functions are always there.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct StdLib: u16 {
        /// The `coroutine` library.
        const COROUTINE = 1;
        /// The `table` library.
        const TABLE = 1 << 1;
        /// The `string` library, and the methods of strings.
        const STRING = 1 << 2;
        /// The `utf8` library.
        const UTF8 = 1 << 3;
        /// The `math` library.
        const MATH = 1 << 4;
        /// The `io` library. Without [`SYSTEM`](Self::SYSTEM) it has only the standard streams.
        const IO = 1 << 5;
        /// The `os` library. Without [`SYSTEM`](Self::SYSTEM) it has only the time, and `exit`.
        const OS = 1 << 6;
        /// `package` and `require`. Without [`SYSTEM`](Self::SYSTEM) they load no files.
        const PACKAGE = 1 << 7;
        /// Files, processes and environment variables.
        const SYSTEM = 1 << 8;
        /// The built-in modules, such as `lfs`. They need [`SYSTEM`](Self::SYSTEM) too.
        const MODULES = 1 << 9;
        /// Loading what `string.dump` makes.
        const BINARY_CHUNKS = 1 << 10;
        /// The `debug` library, which can read and change any variable.
        const DEBUG = 1 << 11;

        /// Only the basic functions.
        const NONE = 0;
        /// Everything.
        const ALL = (1 << 12) - 1;
        /// Everything but `debug`.
        const ALL_SAFE = Self::ALL.bits() & !Self::DEBUG.bits();
        /// For untrusted scripts: no files, processes, environment, `debug` or binary chunks.
        const SANDBOX = Self::ALL_SAFE.bits()
            & !(Self::SYSTEM.bits() | Self::MODULES.bits() | Self::BINARY_CHUNKS.bits());
    }
}

impl Default for StdLib {
    fn default() -> Self {
        Self::ALL
    }
}

/// All that `io`, `os` and `package` keep without [`StdLib::SYSTEM`]. A function that is added to
/// one of them stays out of the sandbox until it is listed here.
const CONFINED: &[(&str, &[&str])] = &[
    (
        "io",
        &[
            "close", "flush", "input", "lines", "output", "read", "stderr", "stdin", "stdout",
            "type", "write",
        ],
    ),
    (
        "os",
        &["clock", "date", "difftime", "exit", "setlocale", "time"],
    ),
    (
        "package",
        &["config", "cpath", "loaded", "path", "preload", "searchers"],
    ),
];

/// Takes away the functions that reach files, processes or the environment.
pub(super) fn confine(context: &Context) -> Result<()> {
    for name in ["dofile", "loadfile"] {
        context.set_field(context.globals(), name, Value::NIL)?;
    }
    for &(name, kept) in CONFINED {
        let Some(module) = context.field(loaded_modules(context), name).as_table() else {
            continue;
        };
        for name in module.pairs().filter_map(|(key, _)| key.as_string()) {
            if kept.iter().all(|kept| kept.as_bytes() != name.bytes()) {
                context.set_field(module, name.bytes(), Value::NIL)?;
            }
        }
    }
    Ok(())
}
