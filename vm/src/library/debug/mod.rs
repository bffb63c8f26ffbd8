//! The `debug` library.
//!
//! It breaks the language's rules, but never the machine's: whatever it can write, the interpreter
//! and the native functions check before they use it.

mod hooks;
mod info;
mod prompt;
mod values;
mod variables;

use super::new_module;
use crate::engine::{Context, Result, Thread};

pub fn open(context: &Context) -> Result<()> {
    new_module(
        context,
        "debug",
        &[
            ("debug", prompt::debug),
            ("gethook", |context| context.with_room(hooks::gethook)),
            ("getinfo", |context| context.with_room(info::getinfo)),
            ("getlocal", |context| context.with_room(variables::getlocal)),
            ("getmetatable", values::getmetatable),
            ("getregistry", values::getregistry),
            ("getupvalue", |context| {
                context.with_room(variables::getupvalue)
            }),
            ("getuservalue", values::getuservalue),
            ("setcstacklimit", values::setcstacklimit),
            ("sethook", hooks::sethook),
            ("setlocal", variables::setlocal),
            ("setmetatable", values::setmetatable),
            ("setupvalue", variables::setupvalue),
            ("setuservalue", values::setuservalue),
            ("traceback", info::traceback),
            ("upvalueid", variables::upvalueid),
            ("upvaluejoin", variables::upvaluejoin),
        ],
    )
    .map(drop)
}

/// The thread that a function is about, and the slot of its next argument.
fn subject(context: &Context) -> (Thread<'_>, usize) {
    context
        .slot(0)
        .as_thread()
        .map_or((context.running_thread(), 0), |thread| (thread, 1))
}
