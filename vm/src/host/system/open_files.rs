//! The files and pipes that a script has open, and the order of their output.

use std::time::Instant;

use crate::host::device::Device;
use crate::host::process::Process;
use crate::host::slots::Slots;
use crate::host::stream::{Direction, Stream};
use crate::host::wait::{self, Patience};
use crate::host::{ExitStatus, FileHandle, HostError};

pub struct OpenFiles {
    /// The three standard streams, which are never closed, and then the script's own files.
    slots: Slots<OpenFile>,
    deadline: Option<Instant>,
}

struct OpenFile {
    stream: Stream,
    process: Option<Process>,
}

impl OpenFile {
    fn close(&mut self) -> Result<Option<ExitStatus>, HostError> {
        if !self.stream.close() {
            return Err(HostError::INTERRUPTED);
        }
        let patience = Patience::until_interrupt(self.stream.deadline);
        let status = self.process.as_mut().map(|it| it.wait(patience));
        let status = status.transpose()?;
        self.stream.flush().map(|()| status)
    }
}

impl OpenFiles {
    pub fn new() -> Self {
        let standard = [
            Stream::new(Device::Standard(FileHandle::STDIN), Direction::In),
            Stream::new(Device::Standard(FileHandle::STDOUT), Direction::Out),
            Stream::unbuffered(Device::Standard(FileHandle::STDERR)),
        ];
        Self {
            slots: Slots::new(standard.map(|mut stream| {
                stream.set_text_mode(true);
                let process = None;
                OpenFile { stream, process }
            })),
            deadline: None,
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.deadline = deadline;
        for file in self.slots.all() {
            file.stream.deadline = deadline;
        }
    }

    pub fn add(&mut self, mut stream: Stream, process: Option<Process>) -> FileHandle {
        stream.deadline = self.deadline;
        FileHandle(self.slots.add(OpenFile { stream, process }))
    }

    pub fn close(&mut self, file: FileHandle) -> Result<Option<ExitStatus>, HostError> {
        if file.is_standard() {
            return Err(HostError::BAD_FILE);
        }
        if self.slots.get(file.0)?.process.is_some() {
            self.write_out_stdout();
        }
        let outcome = self.slots.get(file.0)?.close();
        if !outcome.is_err_and(HostError::is_interrupt) {
            self.slots.remove(file.0)?;
        }
        outcome
    }

    #[inline]
    pub fn stream(&mut self, file: FileHandle) -> Result<&mut Stream, HostError> {
        Ok(&mut self.slots.get(file.0)?.stream)
    }

    /// A stream to read from and, if that is standard input, standard output.
    #[inline]
    pub fn input(
        &mut self,
        file: FileHandle,
    ) -> Result<(&mut Stream, Option<&mut Stream>), HostError> {
        if file != FileHandle::STDIN {
            return Ok((self.stream(file)?, None));
        }
        let [input, output, _] = self.slots.first_three()?;
        Ok((&mut input.stream, Some(&mut output.stream)))
    }

    /// Reads up to `limit` bytes, and no further than any `end`.
    #[inline]
    pub fn read(
        &mut self,
        file: FileHandle,
        limit: usize,
        end: Option<u8>,
        into: &mut Vec<u8>,
    ) -> Result<(), HostError> {
        let (stream, prompt) = self.input(file)?;
        stream.read(limit, end, into, prompt)
    }

    pub fn standard_devices(&mut self) -> Result<[&Device; 3], HostError> {
        Ok(self.slots.first_three()?.map(|file| &file.stream.device))
    }

    pub fn write_out_stdout(&mut self) {
        if let Ok(stdout) = self.stream(FileHandle::STDOUT) {
            stdout.write_out_unasked();
        }
    }

    pub fn write_out_all(&mut self) {
        for file in self.slots.all() {
            file.stream.write_out_unasked();
        }
    }

    pub fn flush_all(&mut self) {
        for file in self.slots.all() {
            let _ = file.stream.flush();
        }
    }
}

impl Drop for OpenFiles {
    fn drop(&mut self) {
        self.flush_all();
        if wait::has_passed(self.deadline) {
            let commands = self.slots.all().filter_map(|file| file.process.as_mut());
            commands.for_each(Process::end);
        }
    }
}
