//! Where a process that somebody else starts calls back: two named pipes.
//!
//! Any user may read a named pipe, but only its owner may write to one. So the caller must be the
//! same process on both.

#![allow(unsafe_code)]

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsHandle, AsRawHandle, HandleOrInvalid, OwnedHandle};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{io, ptr, thread};

use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_INBOUND, PIPE_ACCESS_OUTBOUND,
};
use windows_sys::Win32::System::Pipes::{
    CreateNamedPipeW, GetNamedPipeClientProcessId, PIPE_REJECT_REMOTE_CLIENTS,
};

use super::connection::peek;
use super::group::lead_own_group;
use super::{Connection, check};

const BUFFER_SIZE: u32 = 64 << 10;
const NAP: Duration = Duration::from_millis(10);

pub struct Rendezvous {
    input: OwnedHandle,
    output: OwnedHandle,
    /// A plain word, which no shell alters.
    pub path: PathBuf,
}

impl Rendezvous {
    pub fn new() -> io::Result<Self> {
        let path = PathBuf::from(format!("moonstep-{:x}", RandomState::new().hash_one(())));
        let [input, output] = names(&path);
        Ok(Self {
            input: create(&input, PIPE_ACCESS_INBOUND)?,
            output: create(&output, PIPE_ACCESS_OUTBOUND)?,
            path,
        })
    }

    /// Nothing if nobody has called within `time`.
    pub fn accept(self, time: Duration) -> io::Result<Option<Connection>> {
        let start = Instant::now();
        while start.elapsed() < time {
            // The caller opens this one last.
            if peek(self.input.as_handle()).is_some() {
                if caller(&self.input)? != caller(&self.output)? {
                    return Err(io::Error::other("another process has called back"));
                }
                return Ok(Some(Connection::new(self.input, self.output)));
            }
            thread::sleep(NAP);
        }
        Ok(None)
    }

    /// In the other process.
    pub fn call(path: &Path) -> io::Result<Connection> {
        lead_own_group()?;
        let [output, input] = names(path);
        let input = File::open(input)?;
        Ok(Connection::new(
            input,
            File::options().write(true).open(output)?,
        ))
    }
}

/// Those of the pipes from the caller, and to it.
fn names(path: &Path) -> [PathBuf; 2] {
    ["from", "to"].map(|way| format!(r"\\.\pipe\{}-{way}", path.display()).into())
}

fn create(name: &Path, access: u32) -> io::Result<OwnedHandle> {
    let name: Vec<u16> = name.as_os_str().encode_wide().chain([0]).collect();
    let (access, mode) = (
        access | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_REJECT_REMOTE_CLIENTS,
    );
    let size = BUFFER_SIZE;
    // SAFETY: the name ends in a 0, and the result is a new handle or the invalid one.
    let pipe = unsafe {
        let pipe = CreateNamedPipeW(name.as_ptr(), access, mode, 1, size, size, 0, ptr::null());
        HandleOrInvalid::from_raw_handle(pipe)
    };
    pipe.try_into().map_err(|_| io::Error::last_os_error())
}

/// The process at the other end.
fn caller(pipe: &OwnedHandle) -> io::Result<u32> {
    let mut process = 0;
    // SAFETY: the handle is open, and the pointer is to a local.
    check(unsafe { GetNamedPipeClientProcessId(pipe.as_raw_handle(), &mut process) })?;
    Ok(process)
}
