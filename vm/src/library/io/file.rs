//! Files as scripts hold them: userdata with the host's handle inside, and their methods.

use super::{read, until_answered, write};
use crate::engine::{Context, Result, Return, UserData, Value};
use crate::host::{Buffering, ExitStatus, FileHandle, Host, HostError, Origin};
use crate::library::add_functions;
use crate::library::outcome::{return_exit_status, return_failure, return_outcome};

/// What `io` keeps in the registry. The keys are integers because every call looks one up.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    Metatable = 1,
    DefaultInput,
    DefaultOutput,
}

impl Entry {
    #[inline]
    pub fn get(self, context: &Context) -> Value<'_> {
        context.registry().get_integer(self as i64)
    }

    pub fn set<'a>(self, context: &'a Context, value: impl Into<Value<'a>>) -> Result<()> {
        context.set_integer(context.registry(), self as i64, value)
    }
}

/// What the userdata of a closed file holds, which is outside the range of handles.
pub const CLOSED: u64 = u64::MAX;

/// How many bytes an open file counts as towards the next collection: a typical share of its
/// buffer. Its userdata alone is so small that thousands could be forgotten between two.
const OPEN_FILE_WEIGHT: usize = 8 * 1024;

/// A file, open or closed.
#[derive(Clone, Copy)]
pub(super) struct File<'a>(UserData<'a>);

impl<'a> From<File<'a>> for Value<'a> {
    fn from(file: File<'a>) -> Self {
        file.0.into()
    }
}

impl<'a> File<'a> {
    pub fn new(context: &'a Context, handle: Option<FileHandle>) -> Result<Self> {
        let data = context.new_user_data(handle.map_or(CLOSED, |handle| handle.0.into()))?;
        context.set_metatable(data, Entry::Metatable.get(context).as_table())?;
        Ok(Self(data))
    }

    /// The file that `value` is, if it is one.
    #[inline]
    pub fn of(context: &'a Context, value: Value<'a>) -> Option<Self> {
        let data = value.as_user_data()?;
        (Value::from(context.metatable(data)?) == Entry::Metatable.get(context))
            .then_some(Self(data))
    }

    /// The argument in `slot`.
    #[inline]
    fn argument(context: &'a Context, slot: usize) -> Result<Self> {
        Self::of(context, context.slot(slot))
            .ok_or_else(|| context.argument_type_error(slot, "FILE*"))
    }

    /// The host's handle, unless the file is closed.
    #[inline]
    pub fn handle(self) -> Option<FileHandle> {
        u32::try_from(self.0.handle()).ok().map(FileHandle)
    }

    /// Closes the file if it is open and may be closed, with no word of how that went.
    pub fn discard(self, context: &Context) -> Result<()> {
        if let Some(handle) = self.handle().filter(|handle| !handle.is_standard()) {
            let _ = self.close(context, handle)?;
        }
        Ok(())
    }

    /// It stays open if Ctrl-C or a limit ends the wait.
    fn close(
        self,
        context: &Context,
        handle: FileHandle,
    ) -> Result<std::result::Result<Option<ExitStatus>, HostError>> {
        let closed = until_answered(context, |host| host.close(handle))?;
        self.0.set_handle(CLOSED);
        Ok(closed)
    }
}

/// The handle of the argument in `slot`, which must be a file, unless that is closed.
pub fn file_argument(context: &Context, slot: usize) -> Result<Option<FileHandle>> {
    File::argument(context, slot).map(File::handle)
}

/// The handle of the first argument, which must be an open file.
#[inline]
pub(super) fn open_argument(context: &Context) -> Result<FileHandle> {
    File::argument(context, 0)?
        .handle()
        .ok_or_else(|| context.error("attempt to use a closed file"))
}

/// Pushes the file that `open` gives. Its userdata comes first, so that no handle is ever without
/// an owner.
pub(super) fn push_opened(
    context: &mut Context,
    is_text: bool,
    open: impl Fn(&mut dyn Host) -> std::result::Result<FileHandle, HostError>,
) -> Result<std::result::Result<(), HostError>> {
    let slot = context.with_room(|context| context.push(File::new(context, None)?))?;
    let opened = open_descriptor(context, open)?;
    if cfg!(windows)
        && is_text
        && let Ok(handle) = opened
    {
        context.host().set_text_mode(handle, true);
    }
    let file = File::argument(context, slot)?;
    Ok(opened.map(|handle| file.0.set_handle(handle.0.into())))
}

/// Opens something that holds a descriptor until it is collected. If the system has none left,
/// that may be for garbage.
pub fn open_descriptor<T: Copy>(
    context: &mut Context,
    open: impl Fn(&mut dyn Host) -> std::result::Result<T, HostError>,
) -> Result<std::result::Result<T, HostError>> {
    context.check_interrupt()?;
    let mut opened = until_answered(context, &open)?;
    let may_collect = !context.is_collector_stopped() && !context.is_finalizing();
    if may_collect && opened.is_err_and(HostError::is_out_of_descriptors) {
        context.collect()?;
        opened = until_answered(context, &open)?;
    }
    if opened.is_ok() {
        context.hasten_collection(OPEN_FILE_WEIGHT);
    }
    Ok(opened)
}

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
