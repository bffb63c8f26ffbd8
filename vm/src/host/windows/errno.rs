//! The numbers and the words of failures, which are those of the C library and not of the system.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::io::{self, ErrorKind};

use windows_sys::Win32::Foundation::{
    ERROR_INVALID_HANDLE, ERROR_LOCK_VIOLATION, ERROR_NEGATIVE_SEEK, ERROR_NOT_A_REPARSE_POINT,
    ERROR_NOT_LOCKED, ERROR_PRIVILEGE_NOT_HELD, ERROR_SHARING_VIOLATION, ERROR_TOO_MANY_OPEN_FILES,
};

pub fn error_number(error: &io::Error) -> Option<i32> {
    Some(match error.raw_os_error().unwrap_or(0) as u32 {
        ERROR_INVALID_HANDLE => libc::EBADF,
        ERROR_LOCK_VIOLATION | ERROR_NOT_LOCKED | ERROR_SHARING_VIOLATION => libc::EACCES,
        ERROR_NEGATIVE_SEEK | ERROR_NOT_A_REPARSE_POINT => libc::EINVAL,
        ERROR_PRIVILEGE_NOT_HELD => libc::EPERM,
        ERROR_TOO_MANY_OPEN_FILES => libc::EMFILE,
        _ => match error.kind() {
            ErrorKind::AlreadyExists => libc::EEXIST,
            ErrorKind::BrokenPipe => libc::EPIPE,
            ErrorKind::CrossesDevices => libc::EXDEV,
            ErrorKind::DirectoryNotEmpty => libc::ENOTEMPTY,
            ErrorKind::InvalidFilename | ErrorKind::InvalidInput => libc::EINVAL,
            ErrorKind::IsADirectory => libc::EISDIR,
            ErrorKind::NotADirectory => libc::ENOTDIR,
            ErrorKind::NotFound => libc::ENOENT,
            ErrorKind::OutOfMemory => libc::ENOMEM,
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => libc::EACCES,
            ErrorKind::StorageFull => libc::ENOSPC,
            _ => return None,
        },
    })
}

pub fn describe_error(code: i32, room: &mut [u8]) -> &[u8] {
    // SAFETY: the call always gives a string, which is this thread's until its next such call.
    let words = unsafe { CStr::from_ptr(libc::strerror(code)) }.to_bytes();
    let length = words.len().min(room.len());
    room[..length].copy_from_slice(&words[..length]);
    &room[..length]
}
