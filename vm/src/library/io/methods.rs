//! The methods and metamethods of files.

use super::file::{Entry, File, open_argument};
use super::{read, until_answered, write};
use crate::engine::{Context, Result, Return, Value};
use crate::host::{Buffering, FileHandle, Origin};
use crate::library::add_functions;
use crate::library::outcome::{return_exit_status, return_failure, return_outcome};

pub(super) fn create_metatable(context: &Context) -> Result<()> {
    let methods = context.new_table(0, 7)?;
    add_functions(
        context,
        methods,
        &[
            ("close", close),
            ("flush", |context| flush(context, open_argument(context)?)),
            ("lines", lines),
            ("read", |context| {
                read::read(context, open_argument(context)?, 1)
            }),
            ("seek", seek),
            ("setvbuf", setvbuf),
            ("write", |context| {
                write::write(context, open_argument(context)?, 1, |context| {
                    context.slot(0)
                })
            }),
        ],
    )?;
    let metatable = context.new_table(0, 5)?;
    context.set_field(metatable, "__index", methods)?;
    context.set_field(metatable, "__name", context.new_string("FILE*")?)?;
    add_functions(
        context,
        metatable,
        &[
            ("__close", discard),
            ("__gc", discard),
            ("__tostring", describe),
        ],
    )?;
    Entry::Metatable.set(context, metatable)
}

pub(super) fn close(context: &mut Context) -> Result<Return> {
    let handle = open_argument(context)?;
    if handle.is_standard() {
        return context.return_all([
            Value::NIL,
            context.new_string("cannot close standard file")?.into(),
        ]);
    }
    match File::argument(context, 0)?.close(context, handle)? {
        Ok(Some(status)) => {
            context.check_interrupt()?;
            return_exit_status(context, status)
        }
        other => return_outcome(context, other.map(drop), None),
    }
}

pub(super) fn flush(context: &mut Context, handle: FileHandle) -> Result<Return> {
    let flushed = until_answered(context, |host| host.flush(handle))?;
    return_outcome(context, flushed, None)
}

pub(super) fn lines(context: &mut Context) -> Result<Return> {
    open_argument(context)?;
    context.with_room(|context| {
        context.return_one(read::new_iterator(context, read::AtEnd::LeaveOpen)?)
    })
}

fn seek(context: &mut Context) -> Result<Return> {
    let handle = open_argument(context)?;
    let origins = [
        ("set", Origin::Start),
        ("cur", Origin::Current),
        ("end", Origin::End),
    ];
    let origin = context.choice(1, Some("cur"), &origins)?;
    let offset = context.integer_or(2, 0)?;
    let position = until_answered(context, |host| host.seek(handle, origin, offset))?;
    match position {
        Ok(position) => context.return_one(position as i64),
        Err(error) => return_failure(context, error, None),
    }
}

fn setvbuf(context: &mut Context) -> Result<Return> {
    let handle = open_argument(context)?;
    let modes = [
        ("no", Buffering::None),
        ("line", Buffering::Line),
        ("full", Buffering::Full),
    ];
    let buffering = context.choice(1, None, &modes)?;
    // The size is only a hint, which the GNU C library ignores too.
    context.integer_or(2, 0)?;
    let outcome = until_answered(context, |host| host.set_buffering(handle, buffering))?;
    return_outcome(context, outcome, None)
}

fn discard(context: &mut Context) -> Result<Return> {
    File::argument(context, 0)?.discard(context)?;
    context.return_none()
}

fn describe(context: &mut Context) -> Result<Return> {
    let file = File::argument(context, 0)?;
    let mut text = context.buffer();
    text.extend_from_slice(b"file (");
    match file.handle() {
        Some(_) => Context::write_identity(&mut text, file.into()),
        None => text.extend_from_slice(b"closed"),
    }
    text.push(b')');
    context.return_buffer(text)
}
