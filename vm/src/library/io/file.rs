//! Files as scripts hold them: userdata with the host's handle inside.

use super::until_answered;
use crate::engine::{Context, Result, UserData, Value};
use crate::host::{ExitStatus, FileHandle, Host, HostError};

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
    pub fn argument(context: &'a Context, slot: usize) -> Result<Self> {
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
    pub fn close(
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
