//! Turning all that a launched program writes into `output` events, in order.
//!
//! The program's own writes go straight to the outbox. Standard output and error of its process, which
//! its children inherit, are one pipe, so that a child's two streams keep their order. A thread
//! empties the pipe as it fills, and so does the program before it writes after a child may have.

use std::io::{self, PipeReader, Read};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use moonstep_vm::host::{ExitStatus, FileHandle, Host, HostError, SystemHost};

use crate::dap::outbox::{Category, Outbox};
use crate::lock::lock;
use crate::platform::{await_input, bytes_waiting, redirect_output};

pub struct Output {
    outbox: Arc<Outbox>,
    pipe: PipeReader,
    /// Held from a read of the pipe until its bytes are in the outbox.
    buffer: Mutex<Vec<u8>>,
}

impl Output {
    /// Takes over the process's standard output and error.
    pub fn capture(outbox: Arc<Outbox>) -> io::Result<Arc<Self>> {
        let (pipe, writer) = io::pipe()?;
        redirect_output(writer)?;
        let output = Arc::new(Self {
            outbox,
            pipe,
            buffer: Mutex::default(),
        });
        let pump = Arc::clone(&output);
        thread::spawn(move || {
            while await_input(None, Some(&pump.pipe), Duration::MAX).is_ok() {
                pump.drain();
            }
        });
        Ok(output)
    }

    /// Passes on what the pipe holds now, and does not wait for a child that goes on writing.
    pub fn drain(&self) {
        let mut buffer = lock(&self.buffer);
        buffer.resize(bytes_waiting(&self.pipe), 0);
        if (&self.pipe).read_exact(&mut buffer).is_ok() {
            self.outbox.print(Category::Stdout, &buffer);
        }
    }
}

/// The real machine, but for standard output and error.
pub struct CapturingHost {
    system: SystemHost,
    output: Arc<Output>,
    /// Whether the program has done what might put bytes in the pipe since it last wrote.
    may_be_behind: bool,
}

impl CapturingHost {
    pub fn new(system: SystemHost, output: Arc<Output>) -> Self {
        Self {
            system,
            output,
            may_be_behind: false,
        }
    }
}

impl Host for CapturingHost {
    fn write(&mut self, file: FileHandle, bytes: &[u8]) -> Result<(), HostError> {
        let category = match file {
            FileHandle::STDOUT => Category::Stdout,
            FileHandle::STDERR => Category::Stderr,
            _ => {
                self.may_be_behind = true;
                return self.system.write(file, bytes);
            }
        };
        if std::mem::take(&mut self.may_be_behind) {
            self.output.drain();
        }
        self.output.outbox.print(category, bytes);
        Ok(())
    }

    fn flush(&mut self, file: FileHandle) -> Result<(), HostError> {
        self.may_be_behind |= !file.is_standard();
        self.system.flush(file)
    }

    fn close(&mut self, file: FileHandle) -> Result<Option<ExitStatus>, HostError> {
        self.may_be_behind = true;
        self.system.close(file)
    }

    fn execute(&mut self, command: &[u8]) -> Result<ExitStatus, HostError> {
        self.may_be_behind = true;
        self.system.execute(command)
    }

    moonstep_vm::forward_to_host!(this => this.system);
}
