//! What is done to an open file.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::mem::ManuallyDrop;
use std::os::windows::io::{
    AsHandle, AsRawHandle, BorrowedHandle, FromRawHandle, IntoRawHandle, OwnedHandle,
};

use windows_sys::Win32::Foundation::CloseHandle;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_TYPE_DISK, GetFileType, LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx,
    UnlockFileEx,
};
use windows_sys::Win32::System::IO::OVERLAPPED;

use super::check;
use super::wait::{Wakes, cancellable};
use super::{console, signals};
use crate::host::wait::Patience;
use crate::host::{FileHandle, HostError, Lock, LockMode};

pub type Descriptor<'a> = BorrowedHandle<'a>;
pub type OwnedDescriptor = OwnedHandle;

/// A pipe takes all of a write that is no larger than its buffer, or none of it.
const PIPE_BUFFER: usize = 4096;

pub fn borrow(descriptor: &OwnedDescriptor) -> Descriptor<'_> {
    descriptor.as_handle()
}

pub fn standard(stream: FileHandle) -> Descriptor<'static> {
    let handle = match stream {
        FileHandle::STDIN => io::stdin().as_raw_handle(),
        FileHandle::STDOUT => io::stdout().as_raw_handle(),
        _ => io::stderr().as_raw_handle(),
    };
    // SAFETY: a standard stream stays open. A process without it has a null, which is allowed.
    unsafe { BorrowedHandle::borrow_raw(handle) }
}

fn with_file<T>(file: Descriptor, action: impl FnOnce(&File) -> T) -> T {
    // SAFETY: the handle outlives the action, and the file is never dropped.
    action(&ManuallyDrop::new(unsafe {
        File::from_raw_handle(file.as_raw_handle())
    }))
}

pub fn is_regular(file: Descriptor) -> bool {
    // SAFETY: the call only looks at the handle.
    unsafe { GetFileType(file.as_raw_handle()) == FILE_TYPE_DISK }
}

/// Reads once, at most `limit` bytes, into the room that `into` has for them.
pub fn read(
    from: Descriptor,
    limit: usize,
    into: &mut Vec<u8>,
    patience: Patience,
) -> Result<usize, HostError> {
    let start = into.len();
    into.resize(start + limit, 0);
    let room = &mut into[start..];
    let outcome = with_file(from, |mut file| {
        if is_regular(from) {
            Ok(file.read(room)?)
        } else if console::mode(from).is_some() {
            console::read(from, room, patience)
        } else {
            cancellable(patience, Wakes::Heeded, || file.read(room))
        }
    });
    into.truncate(start + outcome.unwrap_or(0));
    outcome
}

/// Leaves in `bytes` those that it has not written.
pub fn write_all(to: Descriptor, bytes: &mut &[u8], patience: Patience) -> Result<(), HostError> {
    let may_block = !is_regular(to);
    if may_block && let Some(mode) = console::mode(to) {
        return Ok(console::write_all(to, mode, std::mem::take(bytes))?);
    }
    let may_give_up = may_block && (patience.heeds_interrupt || patience.deadline.is_some());
    let write = |piece: &[u8]| {
        with_file(to, |mut file| file.write(piece)).inspect_err(|error| {
            let is_ours = |stream| standard(stream).as_raw_handle() == to.as_raw_handle();
            if error.kind() == ErrorKind::BrokenPipe
                && (is_ours(FileHandle::STDOUT) || is_ours(FileHandle::STDERR))
            {
                signals::note_broken_pipe();
            }
        })
    };
    while !bytes.is_empty() {
        let count = if may_give_up {
            let piece = &bytes[..bytes.len().min(PIPE_BUFFER)];
            cancellable(patience, Wakes::Ignored, || write(piece))?
        } else {
            write(bytes)?
        };
        *bytes = &bytes[count..];
    }
    Ok(())
}

pub fn seek(file: Descriptor, to: SeekFrom) -> Result<u64, HostError> {
    // The system would claim to have moved in a pipe.
    if !is_regular(file) {
        return Err(HostError::NOT_SEEKABLE);
    }
    Ok(with_file(file, |mut file| file.seek(to))?)
}

/// Closes a handle. Dropping it would hide a write that a network file system fails late.
pub fn close(descriptor: OwnedHandle) -> io::Result<()> {
    // SAFETY: the handle is owned, and is given up here.
    check(unsafe { CloseHandle(descriptor.into_raw_handle()) })
}

/// Sets a lock on some bytes, without waiting for one that is in the way.
pub fn lock(file: Descriptor, lock: Lock) -> io::Result<()> {
    let start = lock.start.saturating_add(lock.length.min(0));
    let start = u64::try_from(start).map_err(|_| ErrorKind::InvalidInput)?;
    let length = match lock.length {
        0 => i64::MAX as u64 - start,
        length => length.unsigned_abs(),
    };
    let halves = |number: u64| (number as u32, (number >> 32) as u32);
    let mut place = OVERLAPPED::default();
    (
        place.Anonymous.Anonymous.Offset,
        place.Anonymous.Anonymous.OffsetHigh,
    ) = halves(start);
    let (file, (low, high)) = (file.as_raw_handle(), halves(length));
    let flags = match lock.mode {
        LockMode::Exclusive => LOCKFILE_FAIL_IMMEDIATELY | LOCKFILE_EXCLUSIVE_LOCK,
        _ => LOCKFILE_FAIL_IMMEDIATELY,
    };
    // SAFETY: the handle is open and synchronous, so the calls are done with `place` on return.
    check(unsafe {
        match lock.mode {
            LockMode::Unlocked => UnlockFileEx(file, 0, low, high, &mut place),
            _ => LockFileEx(file, flags, 0, low, high, &mut place),
        }
    })
}
