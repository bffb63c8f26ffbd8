//! The `coroutine` library.

use super::new_module;
use crate::engine::{Context, Result, ResumeStyle, Return, Status, Thread, Value};

pub fn open(context: &Context) -> Result<()> {
    new_module(
        context,
        "coroutine",
        &[
            ("close", close),
            ("create", |context| context.with_room(create)),
            ("isyieldable", isyieldable),
            ("resume", resume),
            ("running", running),
            ("status", status),
            ("wrap", |context| context.with_room(wrap)),
            ("yield", |context| context.return_yield()),
        ],
    )
    .map(drop)
}

fn status_name(status: Status) -> &'static str {
    match status {
        Status::Suspended => "suspended",
        Status::Running => "running",
        Status::Normal => "normal",
        Status::Dead => "dead",
    }
}

fn return_failure(context: &mut Context, message: &str) -> Result<Return> {
    context.with_room(|context| {
        context.return_all([false.into(), context.new_string(message)?.into()])
    })
}

fn create(context: &Context) -> Result<Return> {
    context.return_one(context.new_coroutine(context.function(0)?)?)
}

fn resume(context: &mut Context) -> Result<Return> {
    context
        .return_resume(|context| context.thread(0), 1, ResumeStyle::Resume)?
        .or_else(|problem| return_failure(context, problem))
}

fn wrap(context: &Context) -> Result<Return> {
    let coroutine = context.new_coroutine(context.function(0)?)?;
    context.return_one(context.new_function(resume_wrapped, &[coroutine.into()])?)
}

fn resume_wrapped(context: &mut Context) -> Result<Return> {
    fn wrapped(context: &Context) -> Result<Thread<'_>> {
        (context.upvalue(0).as_thread()).ok_or_else(|| context.changed_value_error())
    }
    context
        .return_resume(wrapped, 0, ResumeStyle::Wrap)?
        .map_err(|problem| context.error(problem))
}

fn close(context: &mut Context) -> Result<Return> {
    let coroutine = context.thread(0)?;
    if let status @ (Status::Running | Status::Normal) = coroutine.status() {
        return Err(context.error(format!("cannot close a {} coroutine", status_name(status))));
    }
    context
        .return_resume(
            |context| context.thread(0),
            context.count(),
            ResumeStyle::Close,
        )?
        .or_else(|problem| return_failure(context, problem))
}

fn isyieldable(context: &mut Context) -> Result<Return> {
    let thread = if context.count() == 0 {
        context.running_thread()
    } else {
        context.thread(0)?
    };
    context.return_one(context.is_yieldable(thread))
}

fn running(context: &mut Context) -> Result<Return> {
    let (thread, is_main) = context.apparent_thread();
    context.return_all([Value::from(thread), is_main.into()])
}

fn status(context: &mut Context) -> Result<Return> {
    context.return_string(status_name(context.thread(0)?.status()))
}
