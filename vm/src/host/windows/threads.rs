//! Letting a child run that was started suspended.
//!
//! `Child` does not give the handle of its thread, so that is found in the system's list.

#![allow(unsafe_code)]

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrInvalid, HandleOrNull, OwnedHandle};
use std::process::Child;

use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::Threading::{OpenThread, ResumeThread, THREAD_SUSPEND_RESUME};

pub fn resume(child: &Child) -> io::Result<()> {
    // Another program, such as a virus scanner, may have given it a thread too.
    let outcomes = threads_of(child)?.into_iter().map(resume_thread);
    (outcomes.reduce(Result::or)).unwrap_or(Err(io::ErrorKind::NotFound.into()))
}

fn threads_of(child: &Child) -> io::Result<Vec<u32>> {
    // SAFETY: the call takes no pointer, and the result is a new handle or the invalid one.
    let list =
        unsafe { HandleOrInvalid::from_raw_handle(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0)) };
    let list = OwnedHandle::try_from(list).map_err(|_| io::Error::last_os_error())?;
    let mut threads = Vec::new();
    let mut is_first = true;
    loop {
        // Each call may lower the size. What it leaves unfilled is 0, which is no child's number.
        let mut entry = THREADENTRY32 {
            dwSize: size_of::<THREADENTRY32>() as u32,
            ..THREADENTRY32::default()
        };
        // SAFETY: the handle is open, and the entry is as large as it says.
        let is_found = unsafe {
            match std::mem::take(&mut is_first) {
                true => Thread32First(list.as_raw_handle(), &mut entry) != 0,
                false => Thread32Next(list.as_raw_handle(), &mut entry) != 0,
            }
        };
        if !is_found {
            return Ok(threads);
        }
        if entry.th32OwnerProcessID == child.id() {
            threads.push(entry.th32ThreadID);
        }
    }
}

/// Does nothing to one that is not suspended.
fn resume_thread(id: u32) -> io::Result<()> {
    // SAFETY: the call takes no pointer, and the result is a new handle or null.
    let thread = unsafe { HandleOrNull::from_raw_handle(OpenThread(THREAD_SUSPEND_RESUME, 0, id)) };
    let thread = OwnedHandle::try_from(thread).map_err(|_| io::Error::last_os_error())?;
    // SAFETY: the handle is open.
    match unsafe { ResumeThread(thread.as_raw_handle()) } {
        u32::MAX => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
