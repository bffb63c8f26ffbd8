//! `lfs.dir`, and the objects that it gives.

use super::{Class, text_argument};
use crate::engine::{Context, Result, Return, UserData, Value};
use crate::host::DirectoryHandle;
use crate::library::io::{CLOSED, open_descriptor};

const DIRECTORY: Class = Class {
    name: "directory metatable",
    methods: &[("next", next), ("close", close)],
    metamethods: &[("__gc", close), ("__close", close)],
};

/// Sets a handle apart from a file's, since `debug.setmetatable` can pass either off as the other.
const TAG: u64 = 1 << 32;

/// Returns what a generic `for` takes. The object is both its state and its closing value.
pub(super) fn dir(context: &mut Context) -> Result<Return> {
    let path = text_argument(context, 0)?.to_vec();
    // The object comes first, so that no handle is ever without an owner.
    let slot = context.with_room(|context| context.push(DIRECTORY.instance(context, CLOSED)?))?;
    let handle = open_descriptor(context, |host| host.open_directory(&path))?.map_err(|error| {
        context.error([b"cannot open ", &*path, format!(": {error}").as_bytes()].concat())
    })?;
    let directory = DIRECTORY.argument(context, slot)?;
    directory.set_handle(TAG | u64::from(handle.0));
    let methods = context.field(DIRECTORY.metatable(context)?, "__index");
    let iterator = (methods.as_table()).map_or(Value::NIL, |it| context.field(it, "next"));
    context.return_all([iterator, directory.into(), Value::NIL, directory.into()])
}

fn handle_of(directory: UserData) -> Option<DirectoryHandle> {
    u32::try_from(directory.handle() ^ TAG)
        .ok()
        .map(DirectoryHandle)
}

fn next(context: &mut Context) -> Result<Return> {
    let handle = handle_of(DIRECTORY.argument(context, 0)?)
        .ok_or_else(|| context.argument_error(0, "closed directory"))?;
    let entry = context.host().read_directory(handle);
    match entry {
        Ok(Some(name)) => context.return_string(name),
        Ok(None) => close(context),
        // A listing that ended quietly would pass for a whole one.
        Err(error) => Err(context.error(format!("cannot read directory: {error}"))),
    }
}

fn close(context: &mut Context) -> Result<Return> {
    let directory = DIRECTORY.argument(context, 0)?;
    if let Some(handle) = handle_of(directory) {
        directory.set_handle(CLOSED);
        context.host().close_directory(handle);
    }
    context.return_none()
}
