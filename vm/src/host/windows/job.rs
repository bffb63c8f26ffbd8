//! The nearest thing that Windows has to a process group.

#![allow(unsafe_code)]

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};
use std::process::Child;
use std::{io, ptr};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::check;

/// A process and all that it starts from now on. Dropping it leaves them running.
pub struct Job(OwnedHandle);

impl Job {
    /// The job of a child.
    pub fn of(child: &Child) -> io::Result<Self> {
        Self::around(child.as_raw_handle())
    }

    /// The job of this process.
    pub fn of_this_process() -> io::Result<Self> {
        // SAFETY: the call only gives a constant.
        Self::around(unsafe { GetCurrentProcess() })
    }

    fn around(process: RawHandle) -> io::Result<Self> {
        // SAFETY: both arguments are optional, and the result is a new handle or null.
        let job =
            unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        // SAFETY: both handles are open.
        check(unsafe { AssignProcessToJobObject(job.as_raw_handle(), process) })?;
        Ok(Self(job))
    }

    /// Kills them all.
    pub fn end(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}
