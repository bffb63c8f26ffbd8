//! `require("system.core")`: the clocks and the sleep of LuaSystem 0.2.

use super::add_functions;
use super::io::through_pauses;
use crate::engine::{Context, Result, Return};

/// The module's loader.
pub fn load(context: &mut Context) -> Result<Return> {
    let module = context.new_table(0, 4)?;
    add_functions(
        context,
        module,
        &[
            ("gettime", gettime),
            ("monotime", monotime),
            ("sleep", sleep),
        ],
    )?;
    context.set_field(module, "_VERSION", context.new_string("LuaSystem 0.2.1")?)?;
    context.return_one(module)
}

fn gettime(context: &mut Context) -> Result<Return> {
    let seconds = context.host().precise_time();
    context.return_one(seconds)
}

fn monotime(context: &mut Context) -> Result<Return> {
    let seconds = context.host().monotonic_time();
    context.return_one(seconds)
}

fn sleep(context: &mut Context) -> Result<Return> {
    let seconds = context.float(0)?;
    if seconds > 0.0 {
        let end = context.host().monotonic_time() + seconds;
        through_pauses(context, |host| host.sleep_until(end))
            .map_err(|failure| failure.raised(context))?;
    }
    context.return_none()
}
