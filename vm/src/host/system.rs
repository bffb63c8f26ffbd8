//! The host that gives a script the real machine.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

use super::process::Process;
use super::stream::{Device, Direction, Stream};
use super::{
    Access, Buffering, Capture, ExitStatus, FileHandle, GREGORIAN_CYCLE_SECONDS, Host, HostError,
    OpenMode, Origin, Pipe, Zone, posix, waker,
};

/// The real files, clocks, environment and processes. Creating one makes no system call.
///
/// Standard output is flushed before a write to standard error, a wait for standard input and any
/// dealing with a child process, so output keeps its order. Every file is flushed on drop.
pub struct SystemHost {
    seed: Option<u64>,
    /// The three standard streams, which are never closed, and then the script's own files.
    files: Vec<Option<OpenFile>>,
    free_handles: Vec<FileHandle>,
    time_zone: Option<TimeZone>,
    variables: BTreeMap<String, Option<String>>,
}

struct OpenFile {
    stream: Stream,
    process: Option<Process>,
}

impl From<Stream> for OpenFile {
    fn from(stream: Stream) -> Self {
        Self {
            stream,
            process: None,
        }
    }
}

impl SystemHost {
    /// A host on the process's own standard streams, with a random seed.
    pub fn new() -> Self {
        let standard = [
            Stream::new(Device::Standard(rustix::stdio::stdin()), Direction::In),
            Stream::new(Device::Standard(rustix::stdio::stdout()), Direction::Out),
            Stream::unbuffered(Device::Standard(rustix::stdio::stderr())),
        ];
        Self {
            seed: None,
            files: standard.map(|stream| Some(stream.into())).into(),
            free_handles: Vec::new(),
            time_zone: None,
            variables: BTreeMap::new(),
        }
    }

    /// Fixes the seed, which makes a run repeatable.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Changes the environment that the script and its children see. None removes a variable.
    pub fn with_variables(mut self, variables: BTreeMap<String, Option<String>>) -> Self {
        if let Some(Some(name)) = variables.get("TZ") {
            let zone =
                TimeZone::get(name.trim_start_matches(':')).or_else(|_| TimeZone::posix(name));
            self.time_zone = Some(zone.unwrap_or(TimeZone::UTC));
        }
        self.variables = variables;
        self
    }

    /// Takes standard input from `file`.
    pub fn with_stdin(self, file: File) -> Self {
        self.with_stream(
            FileHandle::STDIN,
            Stream::new(Device::Owned(file.into()), Direction::In),
        )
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
        self.files[file.0 as usize] = Some(stream.into());
        self
    }

    fn add(&mut self, file: OpenFile) -> FileHandle {
        let handle = self.free_handles.pop().unwrap_or_else(|| {
            self.files.push(None);
            FileHandle(self.files.len() as u32 - 1)
        });
        self.files[handle.0 as usize] = Some(file);
        handle
    }

    #[inline]
    fn stream(&mut self, file: FileHandle) -> Result<&mut Stream, Errno> {
        match self.files.get_mut(file.0 as usize) {
            Some(Some(file)) => Ok(&mut file.stream),
            _ => Err(Errno::BADF),
        }
    }

    /// A stream to read from and, if that is standard input, standard output.
    #[inline]
    fn input(&mut self, file: FileHandle) -> Result<(&mut Stream, Option<&mut Stream>), Errno> {
        if file != FileHandle::STDIN {
            return Ok((self.stream(file)?, None));
        }
        let [Some(input), Some(output), ..] = &mut self.files[..] else {
            return Err(Errno::BADF);
        };
        Ok((&mut input.stream, Some(&mut output.stream)))
    }

    fn flush_stdout(&mut self) {
        if let Ok(stdout) = self.stream(FileHandle::STDOUT) {
            stdout.write_out_unasked();
        }
    }

    fn start(&mut self, command: &[u8], pipe: Option<Pipe>) -> Result<Process, HostError> {
        for file in self.files.iter_mut().flatten() {
            // The child may read these files.
            file.stream.write_out_unasked();
        }
        let device = |index: usize| {
            self.files[index]
                .as_ref()
                .map_or(&Device::Empty, |file| &file.stream.device)
        };
        Ok(Process::start(
            system_text(command),
            &self.variables,
            [0, 1, 2].map(device),
            pipe,
        )?)
    }
}

impl Default for SystemHost {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for SystemHost {
    fn drop(&mut self) {
        self.flush_all();
    }
}

impl Host for SystemHost {
    fn seed(&mut self) -> u64 {
        *self
            .seed
            .get_or_insert_with(|| RandomState::new().hash_one(()))
    }

    fn open(&mut self, path: &[u8], mode: OpenMode) -> Result<FileHandle, HostError> {
        let direction = match mode.access {
            _ if mode.update => Direction::Both,
            Access::Read => Direction::In,
            Access::Write | Access::Append => Direction::Out,
        };
        let file = File::options()
            .read(direction != Direction::Out)
            .write(direction != Direction::In)
            .create(mode.access != Access::Read)
            .truncate(mode.access == Access::Write)
            .append(mode.access == Access::Append)
            .open(system_text(path))?;
        let mut stream = Stream::new(Device::Owned(file.into()), direction);
        if mode == Access::Append.into() {
            // This only sets the position that the script is told, so a pipe may refuse it.
            let _ = stream.seek(Origin::End, 0);
        }
        Ok(self.add(stream.into()))
    }

    fn open_temporary(&mut self) -> Result<FileHandle, HostError> {
        let device = Device::Owned(tempfile::tempfile()?.into());
        Ok(self.add(Stream::new(device, Direction::Both).into()))
    }

    fn open_process(&mut self, command: &[u8], pipe: Pipe) -> Result<FileHandle, HostError> {
        let mut process = self.start(command, Some(pipe))?;
        let device = Device::Owned(process.take_pipe().ok_or(Errno::PIPE)?);
        let direction = match pipe {
            Pipe::FromChild => Direction::In,
            Pipe::ToChild => Direction::Out,
        };
        Ok(self.add(OpenFile {
            stream: Stream::new(device, direction),
            process: Some(process),
        }))
    }

    fn close(&mut self, file: FileHandle) -> Result<Option<ExitStatus>, HostError> {
        let slot = self
            .files
            .get_mut(file.0 as usize)
            .filter(|_| !file.is_standard());
        let OpenFile { stream, process } = slot.and_then(Option::take).ok_or(Errno::BADF)?;
        self.free_handles.push(file);
        if process.is_some() {
            self.flush_stdout();
        }
        let closed = stream.close();
        let status = process.map(Process::wait).transpose()?;
        closed.map(|()| status)
    }

    fn read(
        &mut self,
        file: FileHandle,
        limit: usize,
        into: &mut Vec<u8>,
    ) -> Result<(), HostError> {
        let (stream, prompt) = self.input(file)?;
        Ok(stream.read(limit, None, into, prompt)?)
    }

    fn read_line(
        &mut self,
        file: FileHandle,
        limit: usize,
        into: &mut Vec<u8>,
    ) -> Result<(), HostError> {
        let (stream, prompt) = self.input(file)?;
        Ok(stream.read(limit, Some(b'\n'), into, prompt)?)
    }

    fn peek(&mut self, file: FileHandle, into: &mut [u8]) -> Result<usize, HostError> {
        let (stream, prompt) = self.input(file)?;
        Ok(stream.fill(prompt)?.read(into)?)
    }

    fn write(&mut self, file: FileHandle, bytes: &[u8]) -> Result<(), HostError> {
        if file == FileHandle::STDERR {
            self.flush_stdout();
        }
        Ok(self.stream(file)?.write(bytes)?)
    }

    fn flush(&mut self, file: FileHandle) -> Result<(), HostError> {
        Ok(self.stream(file)?.flush()?)
    }

    fn flush_all(&mut self) {
        for file in self.files.iter_mut().flatten() {
            let _ = file.stream.flush();
        }
    }

    fn seek(&mut self, file: FileHandle, origin: Origin, offset: i64) -> Result<u64, HostError> {
        Ok(self.stream(file)?.seek(origin, offset)?)
    }

    fn set_buffering(&mut self, file: FileHandle, buffering: Buffering) -> Result<(), HostError> {
        Ok(self.stream(file)?.set_buffering(buffering)?)
    }

    fn remove(&mut self, path: &[u8]) -> Result<(), HostError> {
        let path = system_text(path);
        let is_directory = fs::symlink_metadata(path)?.is_dir();
        Ok(if is_directory {
            fs::remove_dir(path)
        } else {
            fs::remove_file(path)
        }?)
    }

    fn rename(&mut self, from: &[u8], to: &[u8]) -> Result<(), HostError> {
        Ok(fs::rename(system_text(from), system_text(to))?)
    }

    fn temporary_name(&mut self) -> Result<Vec<u8>, HostError> {
        let file = tempfile::Builder::new()
            .prefix("lua_")
            .disable_cleanup(true)
            .tempfile()?;
        Ok(file.path().as_os_str().as_bytes().to_vec())
    }

    fn execute(&mut self, command: &[u8]) -> Result<ExitStatus, HostError> {
        let process = self.start(command, None)?;
        Ok(posix::ignoring_interrupts(|| process.wait())?)
    }

    fn variable(&mut self, name: &[u8]) -> Option<Vec<u8>> {
        let name = system_text(name);
        match name.to_str().and_then(|name| self.variables.get(name)) {
            Some(changed) => changed.clone().map(String::into_bytes),
            None => std::env::var_os(name).map(OsStringExt::into_vec),
        }
    }

    fn time(&mut self) -> i64 {
        clock_gettime(ClockId::Realtime).tv_sec
    }

    fn processor_time(&mut self) -> f64 {
        let time = clock_gettime(ClockId::ProcessCPUTime);
        // Whole microseconds, like C's clock, which print without a tail of noise.
        (time.tv_sec * 1_000_000 + time.tv_nsec / 1_000) as f64 / 1e6
    }

    fn take_interrupt(&mut self) -> bool {
        posix::take_interrupt()
    }

    fn take_wake(&mut self) -> bool {
        waker::take()
    }

    fn zone(&mut self, time: i64) -> Zone {
        // Beyond the range of `jiff`, a zone's last rule repeats with the calendar.
        let last_cycle = Timestamp::MAX.as_second() - GREGORIAN_CYCLE_SECONDS;
        let time = if time > last_cycle {
            last_cycle + (time - last_cycle) % GREGORIAN_CYCLE_SECONDS
        } else {
            time
        };
        let moment = Timestamp::from_second(time).unwrap_or(Timestamp::MIN);
        let rule = self
            .time_zone
            .get_or_insert_with(TimeZone::system)
            .to_offset_info(moment);
        Zone {
            offset: rule.offset().seconds(),
            is_daylight_saving: rule.dst().is_dst(),
            abbreviation: rule.abbreviation().to_owned(),
        }
    }
}

/// A Lua string as the system sees it: up to its first NUL.
fn system_text(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())])
}
