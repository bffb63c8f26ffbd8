//! Describing a stack, for errors, the `debug` library and the debugger alike.

use crate::engine::{Activation, Context, Function, Table, Thread, Value};

/// How many of the innermost and outermost levels a long traceback shows.
const SHOWN_LEVELS: (usize, usize) = (10, 11);

/// A script chooses its names, and a traceback copies each outside the heap, once for each level.
const SHOWN_NAME_LENGTH: usize = 1000;

/// How many keys the search for a function's name may pass, since it counts as no work.
const SEARCHED_KEYS: usize = 50_000;

/// The message of an error that is not text, and does not describe itself.
pub(crate) fn error_object_message(error: Value) -> String {
    format!("(error object is a {} value)", error.lua_type().name())
}

fn shortened(name: &[u8]) -> &[u8] {
    &name[..name.len().min(SHOWN_NAME_LENGTH)]
}

impl Context {
    /// What `package.loaded` has under a name.
    pub fn loaded_module(&self, name: &[u8]) -> Value<'_> {
        self.field(crate::library::loaded_modules(self), name)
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
        fields_of(crate::library::loaded_modules(self))?.find_map(|(module_name, module)| {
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

    /// One level of a traceback, such as `main.lua:3: in local 'f'`. The `line` is the
    /// activation's own, or that of the statement which a debugger has stopped before.
    pub fn describe_activation(&self, activation: Activation, line: Option<u32>) -> Vec<u8> {
        let code = activation.code();
        let source = code
            .as_ref()
            .map_or(&b"[C]"[..], |code| code.chunk().short_name());
        let line = line.map_or_else(String::new, |line| format!("{line}:"));
        let function = if let Some(name) = self.library_name(activation.function()) {
            [b"function '", &*name, b"'"].concat()
        } else if let Some(origin) = activation.origin() {
            [
                origin.kind.as_str().as_bytes(),
                b" '",
                shortened(&origin.name),
                b"'",
            ]
            .concat()
        } else {
            match code.as_ref().map(|code| code.proto().first_line) {
                Some(0) => b"main chunk".to_vec(),
                Some(line) => [b"function <", source, format!(":{line}>").as_bytes()].concat(),
                None => b"?".to_vec(),
            }
        };
        [source, b":", line.as_bytes(), b" in ", &function].concat()
    }

    /// What `debug.traceback` gives for a thread, from `level` down.
    pub fn traceback(&self, thread: Thread, message: Option<&[u8]>, level: usize) -> Vec<u8> {
        let mut out = message.map_or_else(Vec::new, |message| [message, b"\n"].concat());
        out.extend_from_slice(b"stack traceback:");
        let (first, last) = SHOWN_LEVELS;
        let levels = self.activations(thread).skip(level).count();
        let hidden = first..if levels > first + last + 1 {
            levels - last
        } else {
            first
        };
        for (index, activation) in self.activations(thread).skip(level).enumerate() {
            if !hidden.contains(&index) {
                out.extend_from_slice(b"\n\t");
                out.extend(self.describe_activation(activation, activation.line()));
                if activation.is_tail_call() {
                    out.extend_from_slice(b"\n\t(...tail calls...)");
                }
            } else if index == first {
                // The reference reports one fewer than it leaves out.
                out.extend(format!("\n\t...\t(skipping {} levels)", hidden.len() - 1).bytes());
            }
        }
        out
    }
}
