//! What is done to an open file.

#![allow(unsafe_code)]

use std::cell::LazyCell;
use std::io::{self, SeekFrom};
use std::mem;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd, OwnedFd};

use rustix::fs::{self, FileType, fstat};
use rustix::io::Errno;
use rustix::stdio;

use super::wait;
use crate::host::wait::Patience;
use crate::host::{FileHandle, HostError, Lock, LockMode};

pub type Descriptor<'a> = BorrowedFd<'a>;
pub type OwnedDescriptor = OwnedFd;

pub fn borrow(descriptor: &OwnedDescriptor) -> Descriptor<'_> {
    descriptor.as_fd()
}

pub fn standard(stream: FileHandle) -> Descriptor<'static> {
    match stream {
        FileHandle::STDIN => stdio::stdin(),
        FileHandle::STDOUT => stdio::stdout(),
        _ => stdio::stderr(),
    }
}

pub fn is_regular(file: Descriptor) -> bool {
    fstat(file).is_ok_and(|it| FileType::from_raw_mode(it.st_mode) == FileType::RegularFile)
}

/// Reads once, at most `limit` bytes, into the room that `into` has for them.
pub fn read(
    from: Descriptor,
    limit: usize,
    into: &mut Vec<u8>,
    patience: Patience,
) -> Result<usize, HostError> {
    let count = loop {
        wait::for_input(from, patience)?;
        match rustix::io::read(from, &mut into.spare_capacity_mut()[..limit]) {
            Err(Errno::INTR) => {}
            outcome => break outcome?.0.len(),
        }
    };
    debug_assert!(count <= into.capacity() - into.len());
    // SAFETY: the read has filled this many bytes at the start of the spare capacity.
    unsafe { into.set_len(into.len() + count) };
    Ok(count)
}

/// Leaves in `bytes` those that it has not written.
pub fn write_all(to: Descriptor, bytes: &mut &[u8], patience: Patience) -> Result<(), HostError> {
    let may_block = LazyCell::new(|| !is_regular(to));
    while !bytes.is_empty() {
        let mut piece = *bytes;
        if patience.end().is_some() {
            wait::for_room(to, patience)?;
            // Other processes may share the descriptor, so it must stay a blocking one. A piece
            // that is sure to fit cannot block.
            if piece.len() > libc::PIPE_BUF && *may_block {
                piece = &piece[..libc::PIPE_BUF];
            }
        }
        match rustix::io::write(to, piece) {
            Err(Errno::INTR) => {}
            outcome => *bytes = &bytes[outcome?..],
        }
    }
    Ok(())
}

pub fn seek(file: Descriptor, to: SeekFrom) -> Result<u64, HostError> {
    let to = match to {
        SeekFrom::Start(offset) => fs::SeekFrom::Start(offset),
        SeekFrom::Current(offset) => fs::SeekFrom::Current(offset),
        SeekFrom::End(offset) => fs::SeekFrom::End(offset),
    };
    Ok(fs::seek(file, to)?)
}

/// Closes a descriptor. Dropping it would hide a write that a network file system fails late.
pub fn close(descriptor: OwnedFd) -> io::Result<()> {
    // SAFETY: the descriptor is owned, and is given up here.
    match unsafe { libc::close(descriptor.into_raw_fd()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Sets a record lock, without waiting for one that is in the way.
pub fn lock(file: BorrowedFd, lock: Lock) -> io::Result<()> {
    // SAFETY: the structure is plain data, for which zeros are valid.
    let mut request: libc::flock = unsafe { mem::zeroed() };
    request.l_type = match lock.mode {
        LockMode::Shared => libc::F_RDLCK,
        LockMode::Exclusive => libc::F_WRLCK,
        LockMode::Unlocked => libc::F_UNLCK,
    } as _;
    request.l_whence = libc::SEEK_SET as _;
    request.l_start = lock.start as _;
    request.l_len = lock.length as _;
    // SAFETY: the descriptor is open, and this command only reads the structure that it is given.
    match unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLK, &raw const request) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
