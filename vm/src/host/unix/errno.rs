//! The numbers and the words of failures.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::io;

pub fn error_number(error: &io::Error) -> Option<i32> {
    error.raw_os_error()
}

/// The words for an error number. The standard library gives them only with the number appended.
pub fn describe_error(code: i32, room: &mut [u8]) -> &[u8] {
    // SAFETY: the pointer and the length are those of one writable slice.
    unsafe { libc::strerror_r(code, room.as_mut_ptr().cast(), room.len()) };
    CStr::from_bytes_until_nul(room).map_or(room, CStr::to_bytes)
}
