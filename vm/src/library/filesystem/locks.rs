//! Locks on files and on directories. None of them waits: a lock that is taken is refused.

use std::path::Path;

use super::{Class, open_file_argument, return_refusal, text_argument};
use crate::engine::{Context, Result, Return, Table, Value};
use crate::host::{FileHandle, LinkKind, Lock, LockMode, os_text};
use crate::library::io::CLOSED;

/// A directory's lock. Its handle is its key in [`held_locks`].
const DIRECTORY_LOCK: Class = Class {
    name: "lock metatable",
    methods: &[("free", free)],
    metamethods: &[("__gc", free)],
};

/// Sets a lock's handle apart from those of files and listings.
const TAG: u64 = 1 << 62;

/// The registry's key for [`held_locks`].
const HELD: &str = "lfs locks";

pub(super) fn lock(context: &mut Context) -> Result<Return> {
    let file = open_file_argument(context, "lock")?;
    let mode = match context.bytes(1)?.first() {
        Some(b'r') => LockMode::Shared,
        Some(b'w') => LockMode::Exclusive,
        Some(b'u') => LockMode::Unlocked,
        _ => return Err(context.error("lock: invalid mode")),
    };
    set_lock(context, file, mode, 2)
}

pub(super) fn unlock(context: &mut Context) -> Result<Return> {
    let file = open_file_argument(context, "unlock")?;
    set_lock(context, file, LockMode::Unlocked, 1)
}

/// The start and the length are in the slots from `range` on.
fn set_lock(context: &Context, file: FileHandle, mode: LockMode, range: usize) -> Result<Return> {
    let lock = Lock {
        mode,
        start: context.integer_or(range, 0)?,
        length: context.integer_or(range + 1, 0)?,
    };
    let outcome = context.host().lock(file, lock);
    match outcome {
        Ok(()) => context.return_one(true),
        Err(error) => return_refusal(context, error.to_string()),
    }
}

/// The path of the link that stands for each directory's lock.
fn held_locks(context: &Context) -> Result<Table<'_>> {
    if let Some(held) = context.field(context.registry(), HELD).as_table() {
        return Ok(held);
    }
    let held = context.new_table(0, 0)?;
    context.set_field(context.registry(), HELD, held)?;
    Ok(held)
}

pub(super) fn lock_dir(context: &mut Context) -> Result<Return> {
    let mut path = [text_argument(context, 0)?, b"/lockfile.lfs"].concat();
    // The script may have moved by the time that it frees the lock.
    if !Path::new(&os_text(&path)).is_absolute() {
        let start = context.host().working_directory();
        match start {
            Ok(start) => {
                let whole = Path::new(&os_text(&start)).join(os_text(&path));
                path = whole.into_os_string().into_encoded_bytes();
            }
            Err(error) => return return_refusal(context, error.to_string()),
        }
    }
    // All that can run out of memory comes before the link, which would be left behind.
    let (lock, held) = (
        DIRECTORY_LOCK.instance(context, CLOSED)?,
        held_locks(context)?,
    );
    let key = TAG | Value::from(lock).serial().unwrap_or_default();
    lock.set_handle(key);
    context.set_privately(held, key as i64, context.new_string(&path)?)?;
    let outcome = if cfg!(windows) {
        // There, making a link takes a privilege.
        context.host().create_directory(&path)
    } else {
        context.host().link(b"lock", &path, LinkKind::Symbolic)
    };
    let Err(error) = outcome else {
        return context.return_one(lock);
    };
    context.set_privately(held, key as i64, Value::NIL)?;
    return_refusal(context, error.to_string())
}

fn free(context: &mut Context) -> Result<Return> {
    let key = DIRECTORY_LOCK.argument(context, 0)?.handle() as i64;
    let held = held_locks(context)?;
    if let Some(path) = held.get_integer(key).as_string() {
        context.set_privately(held, key, Value::NIL)?;
        // If someone has removed the link, the lock is as free as it can be.
        let _ = context.host().remove(path.bytes());
    }
    context.return_none()
}
