//! A connection between two of our processes, and the pipe of a program's output.
//!
//! A connection is a pipe each way. A socket would lose its last bytes when its process ends.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::net::Shutdown;
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, IntoRawHandle, OwnedHandle};
use std::process::Command;
use std::ptr::null_mut;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::CloseHandle;
use windows_sys::Win32::System::Console::{
    GetStdHandle, STD_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};
use windows_sys::Win32::System::IO::CancelIoEx;
use windows_sys::Win32::System::Pipes::PeekNamedPipe;

use super::check;
use super::group::lead_own_group;
use crate::lock::lock;

/// The longest pause between two looks at a pipe, which cannot be waited on with a limit.
const LONGEST_NAP: Duration = Duration::from_millis(10);

/// One direction, until it is shut. Whoever is using its pipe holds a clone of that.
struct End(Mutex<Option<Arc<File>>>);

impl End {
    fn new(pipe: impl Into<OwnedHandle>) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Some(Arc::new(pipe.into().into())))))
    }

    fn pipe(&self) -> io::Result<Arc<File>> {
        lock(&self.0).clone().ok_or(ErrorKind::BrokenPipe.into())
    }

    fn shut(&self) {
        let Some(pipe) = lock(&self.0).take() else {
            return;
        };
        while Arc::strong_count(&pipe) > 1 {
            // SAFETY: the handle is open, and a call that is cancelled only fails.
            unsafe { CancelIoEx(pipe.as_raw_handle(), null_mut()) };
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// It has the methods of a Unix socket.
pub struct Connection {
    input: Arc<End>,
    output: Arc<End>,
    write_time: Mutex<Option<Duration>>,
}

impl Connection {
    pub(super) fn new(input: impl Into<OwnedHandle>, output: impl Into<OwnedHandle>) -> Self {
        Self {
            input: End::new(input),
            output: End::new(output),
            write_time: Mutex::default(),
        }
    }

    pub fn pair() -> io::Result<(Self, Self)> {
        let (there, back) = (io::pipe()?, io::pipe()?);
        Ok((Self::new(back.0, there.1), Self::new(there.0, back.1)))
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self {
            input: Arc::clone(&self.input),
            output: Arc::clone(&self.output),
            write_time: Mutex::new(*lock(&self.write_time)),
        })
    }

    pub fn set_write_timeout(&self, time: Option<Duration>) -> io::Result<()> {
        *lock(&self.write_time) = time;
        Ok(())
    }

    #[cfg_attr(not(any(feature = "dap", feature = "mcp")), expect(dead_code))]
    pub fn shutdown(&self, direction: Shutdown) -> io::Result<()> {
        if direction != Shutdown::Read {
            self.output.shut();
        }
        if direction != Shutdown::Write {
            self.input.shut();
        }
        Ok(())
    }
}

impl Read for &Connection {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.input.pipe()?.read(into)
    }
}

impl Read for Connection {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        (&*self).read(into)
    }
}

impl Write for &Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(time) = *lock(&self.write_time) else {
            return self.output.pipe()?.write(bytes);
        };
        let (output, (_writing, written)) = (Arc::clone(&self.output), mpsc::channel::<()>());
        thread::Builder::new().spawn(move || {
            if written.recv_timeout(time) == Err(RecvTimeoutError::Timeout) {
                output.shut();
            }
        })?;
        self.output.pipe()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Makes `connection` a child's standard input and output. With no `output` for what it writes, it
/// has our standard error.
pub fn give_connection(
    command: &mut Command,
    connection: Connection,
    output: Option<PipeWriter>,
) -> io::Result<()> {
    command.stdin(connection.input.pipe()?.try_clone()?);
    command.stdout(connection.output.pipe()?.try_clone()?);
    if let Some(pipe) = output {
        command.stderr(pipe);
    }
    Ok(())
}

/// In the child: the connection to the parent. Standard input is empty from now on, and standard
/// output goes where standard error does.
pub fn take_connection() -> io::Result<Connection> {
    lead_own_group()?;
    let input = io::stdin().as_handle().try_clone_to_owned()?;
    let output = io::stdout().as_handle().try_clone_to_owned()?;
    replace(STD_INPUT_HANDLE, File::open("NUL")?.as_handle())?;
    replace(STD_OUTPUT_HANDLE, io::stderr().as_handle())?;
    Ok(Connection::new(input, output))
}

/// Makes `pipe` the process's standard output and error.
#[cfg(feature = "dap")]
pub fn redirect_output(pipe: PipeWriter) -> io::Result<()> {
    use windows_sys::Win32::System::Console::STD_ERROR_HANDLE;
    replace(STD_OUTPUT_HANDLE, pipe.as_handle())?;
    replace(STD_ERROR_HANDLE, pipe.as_handle())
}

/// Closes the old stream, which every child would otherwise inherit.
fn replace(stream: STD_HANDLE, new: BorrowedHandle) -> io::Result<()> {
    let new = new.try_clone_to_owned()?.into_raw_handle();
    // SAFETY: the stream takes over the new handle. The old one was its alone, and is borrowed by
    // nothing, since this comes before the process uses its streams.
    unsafe {
        let old = GetStdHandle(stream);
        check(SetStdHandle(stream, new))?;
        CloseHandle(old);
    }
    Ok(())
}

/// Waits until a read of either would not wait, and says of which that is so.
pub fn await_input(
    connection: Option<&Connection>,
    pipe: Option<&PipeReader>,
    time: Duration,
) -> io::Result<[bool; 2]> {
    let input = connection.map(|it| it.input.pipe()).transpose()?;
    let sources = [
        input.as_ref().map(|it| it.as_handle()),
        pipe.map(AsHandle::as_handle),
    ];
    let start = Instant::now();
    loop {
        let ready = sources.map(|source| source.is_some_and(|it| peek(it) != Some(0)));
        if ready.contains(&true) || start.elapsed() >= time {
            return Ok(ready);
        }
        thread::sleep((start.elapsed() / 8).min(LONGEST_NAP));
    }
}

/// How many bytes a pipe holds now.
pub fn bytes_waiting(pipe: &PipeReader) -> usize {
    peek(pipe.as_handle()).unwrap_or(0)
}

/// The same, or nothing if it is empty and has no other end.
pub(super) fn peek(pipe: BorrowedHandle) -> Option<usize> {
    let (pipe, mut count) = (pipe.as_raw_handle(), 0);
    // SAFETY: the handle is open, and the one pointer that is given is to a local.
    check(unsafe { PeekNamedPipe(pipe, null_mut(), 0, null_mut(), &mut count, null_mut()) })
        .ok()?;
    Some(count as usize)
}
