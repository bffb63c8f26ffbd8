//! The host that gives a script the real machine.

mod calls;
mod environment;
mod open_files;

use std::collections::BTreeMap;
use std::fs::File;
use std::process::Stdio;

use self::environment::Environment;
use self::open_files::OpenFiles;
use super::device::Device;
use super::platform::{Listing, Shell, WorkingDirectory};
use super::process::Process;
use super::slots::Slots;
use super::stream::{Direction, Stream};
use super::{Capture, FileHandle, HostError, Pipe, os_text, source, until_nul};

/// The real files, clocks, environment and processes. Creating one makes no system call.
///
/// Standard output is flushed before a write to standard error, a wait for standard input and any
/// dealing with a child process, so output keeps its order. Every file is flushed on drop.
///
/// It has a working directory of its own, so `lfs.chdir` does not move the process. Once its
/// deadline has passed nothing waits, and the commands that are still running are killed.
pub struct SystemHost {
    seed: Option<u64>,
    files: OpenFiles,
    listings: Slots<Listing>,
    directory: WorkingDirectory,
    environment: Environment,
    /// A script whose reading Ctrl-C has cut short. A pipe would not give its start again.
    unfinished: Option<source::Reading>,
}

impl SystemHost {
    /// A host on the process's own standard streams, with a random seed.
    pub fn new() -> Self {
        Self {
            seed: None,
            files: OpenFiles::new(),
            listings: Slots::new([]),
            directory: WorkingDirectory::default(),
            environment: Environment::default(),
            unfinished: None,
        }
    }

    /// Fixes the seed, which makes a run repeatable.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Changes the environment that the script and its children see. None removes a variable.
    pub fn with_variables(mut self, variables: BTreeMap<String, Option<String>>) -> Self {
        self.environment = Environment::new(variables);
        self
    }

    /// Takes standard input from `file`.
    pub fn with_stdin(self, file: File) -> Self {
        let mut stream = Stream::new(Device::owned(file), Direction::In);
        stream.set_text_mode(true);
        self.with_stream(FileHandle::STDIN, stream)
    }

    /// Makes standard input empty.
    pub fn with_empty_stdin(self) -> Self {
        self.with_stream(FileHandle::STDIN, Stream::new(Device::Empty, Direction::In))
    }

    /// Sends standard output to `capture`. A child process's output arrives when the child ends.
    pub fn with_stdout(self, capture: &Capture) -> Self {
        self.with_stream(
            FileHandle::STDOUT,
            Stream::unbuffered(Device::Capture(capture.clone())),
        )
    }

    /// Sends standard error to `capture`, which may be the one that takes standard output.
    pub fn with_stderr(self, capture: &Capture) -> Self {
        self.with_stream(
            FileHandle::STDERR,
            Stream::unbuffered(Device::Capture(capture.clone())),
        )
    }

    fn with_stream(mut self, file: FileHandle, stream: Stream) -> Self {
        *self.files.stream(file).expect("a standard stream is open") = stream;
        self
    }

    /// The child may read the script's files, so write them out first.
    fn start(&mut self, line: &[u8], pipe: Option<(Pipe, Stdio)>) -> Result<Process, HostError> {
        let mut command = Shell::command(&os_text(until_nul(line)));
        self.environment.pass_to(&mut command);
        if let Some(directory) = self.directory.way_in()? {
            command.current_dir(directory);
        }
        Ok(Process::start(
            command,
            self.files.standard_devices()?,
            pipe,
        )?)
    }
}

impl Default for SystemHost {
    fn default() -> Self {
        Self::new()
    }
}
