//! The `io` library.

mod file;
mod methods;
mod numeral;
mod read;
mod waiting;
mod write;

pub(super) use self::file::{CLOSED, file_argument, open_descriptor};
use self::file::{Entry, File, push_opened};
pub(super) use self::read::input_line;
pub(super) use self::waiting::{through_pauses, until_answered};
use super::new_module;
use super::outcome::return_failure;
use crate::engine::{Context, Result, Return, Value};
use crate::host::{Access, FileHandle, HostError, OpenMode, Pipe};

/// The metatable of files, or nil if the library is not open.
pub(super) fn file_metatable(context: &Context) -> Value<'_> {
    Entry::Metatable.get(context)
}

pub fn open(context: &Context) -> Result<()> {
    methods::create_metatable(context)?;
    let module = new_module(
        context,
        "io",
        &[
            ("close", close),
            ("flush", |context| {
                methods::flush(context, default_output(context)?)
            }),
            ("input", |context| {
                choose_default(context, Entry::DefaultInput, Access::Read)
            }),
            ("lines", lines),
            ("open", open_file),
            ("output", |context| {
                choose_default(context, Entry::DefaultOutput, Access::Write)
            }),
            ("popen", popen),
            ("read", |context| {
                read::read(context, default_input(context)?, 0)
            }),
            ("tmpfile", tmpfile),
            ("type", type_of),
            ("write", write),
        ],
    )?;
    let add_standard = |name, handle| {
        let file = File::new(context, Some(handle))?;
        context.set_field(module, name, file).map(|()| file)
    };
    Entry::DefaultInput.set(context, add_standard("stdin", FileHandle::STDIN)?)?;
    Entry::DefaultOutput.set(context, add_standard("stdout", FileHandle::STDOUT)?)?;
    add_standard("stderr", FileHandle::STDERR).map(drop)
}

#[inline]
fn default_handle(context: &Context, entry: Entry, if_closed: &str) -> Result<FileHandle> {
    File::of(context, entry.get(context))
        .and_then(File::handle)
        .ok_or_else(|| context.error(if_closed))
}

fn default_input(context: &Context) -> Result<FileHandle> {
    default_handle(context, Entry::DefaultInput, "default input file is closed")
}

fn default_output(context: &Context) -> Result<FileHandle> {
    default_handle(
        context,
        Entry::DefaultOutput,
        "default output file is closed",
    )
}

fn write(context: &mut Context) -> Result<Return> {
    write::write(context, default_output(context)?, 0, |context| {
        Entry::DefaultOutput.get(context)
    })
}

fn close(context: &mut Context) -> Result<Return> {
    if context.count() == 0 {
        context.push(Entry::DefaultOutput.get(context))?;
    }
    methods::close(context)
}

/// `io.input` and `io.output`.
fn choose_default(context: &mut Context, entry: Entry, access: Access) -> Result<Return> {
    let choice = context.slot(0);
    if !choice.is_nil() {
        if choice.is_text() {
            replace_path_with_file(context, access)?;
        }
        file::open_argument(context)?;
        entry.set(context, context.slot(0))?;
    }
    context.return_one(entry.get(context))
}

fn lines(context: &mut Context) -> Result<Return> {
    if context.slot(0).is_nil() {
        context.set_count(context.count().max(1))?;
        context.set_slot(0, Entry::DefaultInput.get(context));
        return methods::lines(context);
    }
    replace_path_with_file(context, Access::Read)?;
    context.with_room(|context| {
        let iterator = read::new_iterator(context, read::AtEnd::Close)?;
        context.return_all([iterator.into(), Value::NIL, Value::NIL, context.slot(0)])
    })
}

/// Opens the path in slot 0, for the functions that raise an error if they cannot.
fn replace_path_with_file(context: &mut Context, access: Access) -> Result<()> {
    if !context.allows_system() {
        return Err(context.error("files cannot be opened in the sandbox"));
    }
    let path = context.bytes(0)?.to_vec();
    if let Err(error) = push_opened(context, true, |host| host.open(&path, access.into()))? {
        return Err(context.error(
            [
                b"cannot open file '",
                &*path,
                format!("' ({error})").as_bytes(),
            ]
            .concat(),
        ));
    }
    context.set_slot(0, context.pop());
    Ok(())
}

fn open_file(context: &mut Context) -> Result<Return> {
    let path = context.bytes(0)?.to_vec();
    let (mode, is_text) = mode_argument(context, parse_mode)?;
    let opened = push_opened(context, is_text, |host| host.open(&path, mode))?;
    return_opened(context, opened, Some(&path))
}

fn popen(context: &mut Context) -> Result<Return> {
    let command = context.bytes(0)?.to_vec();
    let (pipe, is_text) = mode_argument(context, |mode| match mode {
        b"r" => Some(Pipe::FromChild),
        b"w" => Some(Pipe::ToChild),
        b"rb" | b"rt" if cfg!(windows) => Some(Pipe::FromChild),
        b"wb" | b"wt" if cfg!(windows) => Some(Pipe::ToChild),
        _ => None,
    })?;
    let opened = push_opened(context, is_text, |host| host.open_process(&command, pipe))?;
    return_opened(context, opened, Some(&command))
}

fn tmpfile(context: &mut Context) -> Result<Return> {
    let opened = push_opened(context, false, |host| host.open_temporary())?;
    return_opened(context, opened, None)
}

fn return_opened(
    context: &mut Context,
    opened: std::result::Result<(), HostError>,
    name: Option<&[u8]>,
) -> Result<Return> {
    match opened {
        Ok(()) => context.return_one(context.last()),
        Err(error) => return_failure(context, error, name),
    }
}

/// The mode, and whether it asks for text.
fn mode_argument<T>(context: &Context, parse: fn(&[u8]) -> Option<T>) -> Result<(T, bool)> {
    let mode = context.optional(1, Context::bytes)?.unwrap_or(b"r");
    let parsed = parse(mode).ok_or_else(|| context.argument_error(1, "invalid mode"))?;
    Ok((parsed, !mode.contains(&b'b')))
}

fn parse_mode(mode: &[u8]) -> Option<OpenMode> {
    let (letter, rest) = mode.split_first()?;
    let access = match letter {
        b'r' => Access::Read,
        b'w' => Access::Write,
        b'a' => Access::Append,
        _ => return None,
    };
    let update = rest.starts_with(b"+");
    rest[usize::from(update)..]
        .iter()
        .all(|&flag| flag == b'b')
        .then_some(OpenMode { access, update })
}

fn type_of(context: &mut Context) -> Result<Return> {
    match File::of(context, context.any(0)?).map(File::handle) {
        Some(Some(_)) => context.return_string("file"),
        Some(None) => context.return_string("closed file"),
        None => context.return_one(Value::NIL),
    }
}
