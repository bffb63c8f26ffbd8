//! The `os` library.

mod calendar;
mod fields;
mod format;
mod time;

use super::new_module;
use super::outcome::{return_exit_status, return_failure, return_outcome};
use crate::engine::{Context, Halt, Kind, Result, Return, Value};

pub fn open(context: &Context) -> Result<()> {
    new_module(
        context,
        "os",
        &[
            ("clock", clock),
            ("date", time::date),
            ("difftime", time::difftime),
            ("execute", execute),
            ("exit", exit),
            ("getenv", getenv),
            ("remove", remove),
            ("rename", rename),
            ("setlocale", setlocale),
            ("time", time::time),
            ("tmpname", tmpname),
        ],
    )
    .map(drop)
}

fn clock(context: &mut Context) -> Result<Return> {
    let seconds = context.host().processor_time();
    context.return_one(seconds)
}

fn execute(context: &mut Context) -> Result<Return> {
    let Some(command) = context.optional(0, Context::bytes)? else {
        let has_shell = context.host().execute(b"exit").is_ok();
        return context.return_one(has_shell);
    };
    let status = context.host().execute(command);
    // A loop that only waits for children spends too few ticks to be polled.
    context.check_interrupt()?;
    match status {
        Ok(status) => return_exit_status(context, status),
        Err(error) => return_failure(context, error, None),
    }
}

fn exit(context: &mut Context) -> Result<Return> {
    let code = match context.slot(0).kind() {
        Kind::Boolean(is_success) => i32::from(!is_success),
        _ => context.integer_or(0, 0)? as i32,
    };
    Err(context.halt(Halt::Exit {
        code,
        close: context.slot(1).is_truthy(),
    }))
}

fn getenv(context: &mut Context) -> Result<Return> {
    let name = context.bytes(0)?;
    let value = context.host().variable(name);
    match value {
        Some(value) => context.return_string(value),
        None => context.return_one(Value::NIL),
    }
}

fn remove(context: &mut Context) -> Result<Return> {
    let path = context.bytes(0)?.to_vec();
    let outcome = context.host().remove(&path);
    return_outcome(context, outcome, Some(&path))
}

fn rename(context: &mut Context) -> Result<Return> {
    let (from, to) = (context.bytes(0)?, context.bytes(1)?);
    let outcome = context.host().rename(from, to);
    return_outcome(context, outcome, None)
}

/// The C locale is the only one, so that a script means the same on every machine.
fn setlocale(context: &mut Context) -> Result<Return> {
    let locale = context.optional(0, Context::bytes)?;
    let categories = ["all", "collate", "ctype", "monetary", "numeric", "time"];
    context.choice(1, Some("all"), &categories.map(|category| (category, ())))?;
    match locale {
        None | Some(b"" | b"C" | b"POSIX") => context.return_string("C"),
        Some(_) => context.return_one(Value::NIL),
    }
}

fn tmpname(context: &mut Context) -> Result<Return> {
    let name = context.host().temporary_name();
    let name = name.map_err(|_| context.error("unable to generate a unique filename"))?;
    context.return_string(name)
}
