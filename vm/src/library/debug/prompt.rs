//! `debug.debug`: runs each line of standard input, until one says `cont`.

use crate::engine::{Context, Result, Return, Value};
use crate::host::FileHandle;
use crate::library::io;

pub fn debug(context: &mut Context) -> Result<Return> {
    loop {
        context.set_count(0)?;
        say(context, b"lua_debug> ");
        let line = io::input_line(context)?.as_string();
        let Some(line) = line
            .map(|line| line.bytes().to_vec())
            .filter(|line| line != b"cont")
        else {
            return context.return_none();
        };
        let status = context.push(Value::NIL)?;
        if let Err(error) = context.load(&line, b"=(debug command)", b"bt", None)? {
            say(context, &error.message);
        } else {
            context.call_protected(status)?;
            if context.slot(status).is_truthy() {
                continue;
            }
            context.stringify(status + 1)?;
            say(context, context.bytes(status + 1)?);
        }
        say(context, b"\n");
    }
}

/// There is nowhere to report a failure to.
fn say(context: &Context, text: &[u8]) {
    let _ = context.host().write(FileHandle::STDERR, text);
}
