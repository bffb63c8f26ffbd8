//! Describing a stack, for errors, the `debug` library and the debugger alike.

use crate::engine::{Activation, Context, Thread, Value, shortened};

/// How many of the innermost and outermost levels a long traceback shows.
const SHOWN_LEVELS: (usize, usize) = (10, 11);

/// The message of an error that is not text, and does not describe itself.
pub(crate) fn error_object_message(error: Value) -> String {
    format!("(error object is a {} value)", error.lua_type().name())
}

impl Context {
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
