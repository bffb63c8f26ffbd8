//! The host that gives a script the real machine.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rustix::fs::{Dir, OFlags};
use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

use super::device::Device;
use super::directory::WorkingDirectory;
use super::process::Process;
use super::slots::Slots;
use super::stream::{Direction, Stream};
use super::{
    Access, Buffering, Capture, DirectoryHandle, ExitStatus, FileHandle, FileStatus, FileTimes,
    GREGORIAN_CYCLE_SECONDS, Host, HostError, LinkKind, Links, Lock, OpenMode, Origin, Pipe, Zone,
    posix, system_text, wait, waker,
};

/// The real files, clocks, environment and processes. Creating one makes no system call.
///
/// Standard output is flushed before a write to standard error, a wait for standard input and any
/// dealing with a child process, so output keeps its order. Every file is flushed on drop.
///
/// It has a working directory of its own, so `lfs.chdir` does not move the process. Once its
/// deadline has passed nothing waits, and the commands that are still running are killed.
pub struct SystemHost {
    seed: Option<u64>,
    /// The three standard streams, which are never closed, and then the script's own files.
    files: Slots<OpenFile>,
    listings: Slots<Dir>,
    directory: WorkingDirectory,
    deadline: Option<Instant>,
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
            files: Slots::new(standard.map(OpenFile::from)),
            listings: Slots::new([]),
            directory: WorkingDirectory::default(),
            deadline: None,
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
            Stream::new(Device::owned(file), Direction::In),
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
        *self.stream(file).expect("a standard stream is open") = stream;
        self
    }

    fn add(&mut self, mut file: OpenFile) -> FileHandle {
        file.stream.deadline = self.deadline;
        FileHandle(self.files.add(file))
    }

    #[inline]
    fn stream(&mut self, file: FileHandle) -> Result<&mut Stream, Errno> {
        Ok(&mut self.files.get(file.0)?.stream)
    }

    /// A stream to read from and, if that is standard input, standard output.
    #[inline]
    fn input(&mut self, file: FileHandle) -> Result<(&mut Stream, Option<&mut Stream>), Errno> {
        if file != FileHandle::STDIN {
            return Ok((self.stream(file)?, None));
        }
        let [input, output, _] = self.files.first_three()?;
        Ok((&mut input.stream, Some(&mut output.stream)))
    }

    fn flush_stdout(&mut self) {
        if let Ok(stdout) = self.stream(FileHandle::STDOUT) {
            stdout.write_out_unasked();
        }
    }

    fn start(&mut self, command: &[u8], pipe: Option<Pipe>) -> Result<Process, HostError> {
        for file in self.files.all() {
            // The child may read these files.
            file.stream.write_out_unasked();
        }
        Ok(Process::start(
            system_text(command),
            &self.variables,
            self.directory.way_in()?,
            self.files.first_three()?.map(|file| &file.stream.device),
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
        if wait::has_passed(self.deadline) {
            let commands = self.files.all().filter_map(|file| file.process.as_mut());
            commands.for_each(Process::end);
        }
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
        let flags = match direction {
            Direction::In => OFlags::RDONLY,
            Direction::Out => OFlags::WRONLY,
            Direction::Both => OFlags::RDWR,
        } | match mode.access {
            Access::Read => OFlags::empty(),
            Access::Write => OFlags::CREATE | OFlags::TRUNC,
            Access::Append => OFlags::CREATE | OFlags::APPEND,
        };
        let file = match self.deadline {
            Some(deadline) => self.directory.open_by(path, flags, deadline),
            None => self.directory.open(path, flags),
        }?;
        let mut stream = Stream::new(Device::owned(file), direction);
        if mode == Access::Append.into() {
            // This only sets the position that the script is told, so a pipe may refuse it.
            let _ = stream.seek(Origin::End, 0);
        }
        Ok(self.add(stream.into()))
    }

    fn open_temporary(&mut self) -> Result<FileHandle, HostError> {
        let device = Device::owned(tempfile::tempfile()?);
        Ok(self.add(Stream::new(device, Direction::Both).into()))
    }

    fn open_process(&mut self, command: &[u8], pipe: Pipe) -> Result<FileHandle, HostError> {
        let mut process = self.start(command, Some(pipe))?;
        let device = Device::owned(process.take_pipe().ok_or(Errno::PIPE)?);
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
        if file.is_standard() {
            return Err(Errno::BADF.into());
        }
        let OpenFile { stream, process } = self.files.remove(file.0)?;
        if process.is_some() {
            self.flush_stdout();
        }
        let closed = stream.close();
        let status = process.map(|it| it.wait(self.deadline)).transpose()?;
        closed.map(|()| status)
    }

    #[inline]
    fn read(
        &mut self,
        file: FileHandle,
        limit: usize,
        into: &mut Vec<u8>,
    ) -> Result<(), HostError> {
        let (stream, prompt) = self.input(file)?;
        Ok(stream.read(limit, None, into, prompt)?)
    }

    #[inline]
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

    #[inline]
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
        for file in self.files.all() {
            let _ = file.stream.flush();
        }
    }

    fn seek(&mut self, file: FileHandle, origin: Origin, offset: i64) -> Result<u64, HostError> {
        Ok(self.stream(file)?.seek(origin, offset)?)
    }

    fn set_buffering(&mut self, file: FileHandle, buffering: Buffering) -> Result<(), HostError> {
        Ok(self.stream(file)?.set_buffering(buffering)?)
    }

    fn is_terminal(&mut self, file: FileHandle) -> bool {
        self.stream(file).is_ok_and(|it| it.device.is_terminal())
    }

    fn lock(&mut self, file: FileHandle, lock: Lock) -> Result<(), HostError> {
        let descriptor = self.stream(file)?.device.descriptor();
        Ok(posix::lock(descriptor.ok_or(Errno::BADF)?, lock)?)
    }

    fn file_status(&mut self, path: &[u8], links: Links) -> Result<FileStatus, HostError> {
        Ok(self.directory.status(path, links)?)
    }

    fn set_file_times(&mut self, path: &[u8], times: Option<FileTimes>) -> Result<(), HostError> {
        Ok(self.directory.set_times(path, times)?)
    }

    fn link(&mut self, target: &[u8], path: &[u8], kind: LinkKind) -> Result<(), HostError> {
        Ok(self.directory.link(target, path, kind)?)
    }

    fn read_link(&mut self, path: &[u8]) -> Result<Vec<u8>, HostError> {
        Ok(self.directory.read_link(path)?)
    }

    fn create_directory(&mut self, path: &[u8]) -> Result<(), HostError> {
        Ok(self.directory.create_directory(path)?)
    }

    fn remove_directory(&mut self, path: &[u8]) -> Result<(), HostError> {
        Ok(self.directory.remove_directory(path)?)
    }

    fn open_directory(&mut self, path: &[u8]) -> Result<DirectoryHandle, HostError> {
        Ok(DirectoryHandle(
            self.listings.add(self.directory.list(path)?),
        ))
    }

    fn read_directory(&mut self, directory: DirectoryHandle) -> Result<Option<Vec<u8>>, HostError> {
        let entry = self.listings.get(directory.0)?.read().transpose()?;
        Ok(entry.map(|entry| entry.file_name().to_bytes().to_vec()))
    }

    fn close_directory(&mut self, directory: DirectoryHandle) {
        drop(self.listings.remove(directory.0));
    }

    fn working_directory(&mut self) -> Result<Vec<u8>, HostError> {
        Ok(self.directory.path()?)
    }

    fn set_working_directory(&mut self, path: &[u8]) -> Result<(), HostError> {
        Ok(self.directory.enter(path)?)
    }

    fn moved_directory(&mut self) -> Option<Vec<u8>> {
        (self.directory.has_moved()).then(|| self.directory.path().ok())?
    }

    fn remove(&mut self, path: &[u8]) -> Result<(), HostError> {
        Ok(self.directory.remove(path)?)
    }

    fn rename(&mut self, from: &[u8], to: &[u8]) -> Result<(), HostError> {
        Ok(self.directory.rename(from, to)?)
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
        Ok(posix::ignoring_interrupts(|| process.wait(self.deadline))?)
    }

    fn variable(&mut self, name: &[u8]) -> Option<Vec<u8>> {
        let name = system_text(name);
        match self
            .variables
            .iter()
            .find(|(known, _)| name == known.as_str())
        {
            Some((_, changed)) => changed.clone().map(String::into_bytes),
            None => std::env::var_os(name).map(OsStringExt::into_vec),
        }
    }

    #[inline]
    fn time(&mut self) -> i64 {
        posix::time()
    }

    fn precise_time(&mut self) -> f64 {
        seconds_on(ClockId::Realtime)
    }

    fn monotonic_time(&mut self) -> f64 {
        seconds_on(ClockId::Monotonic)
    }

    fn sleep_until(&mut self, end: f64) -> Result<(), HostError> {
        self.flush_stdout();
        let length = Duration::try_from_secs_f64((end - self.monotonic_time()).max(0.0));
        let end = length.ok().and_then(|it| Instant::now().checked_add(it));
        Ok(wait::sleep(end, self.deadline)?)
    }

    fn processor_time(&mut self) -> f64 {
        seconds_on(ClockId::ProcessCPUTime)
    }

    fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.deadline = deadline;
        for file in self.files.all() {
            file.stream.deadline = deadline;
        }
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
            .get_or_insert_with(local_time_zone)
            .to_offset_info(moment);
        Zone {
            offset: rule.offset().seconds(),
            is_daylight_saving: rule.dst().is_dst(),
            abbreviation: rule.abbreviation().to_owned(),
        }
    }
}

/// Whole microseconds, like C's clock, which print without a tail of noise.
fn seconds_on(clock: ClockId) -> f64 {
    let time = clock_gettime(clock);
    (time.tv_sec * 1_000_000 + time.tv_nsec / 1_000) as f64 / 1e6
}

/// Asking `jiff` lists the system's whole database of zones, which takes longer than most scripts.
/// Only a zone that is given by name needs that.
fn local_time_zone() -> TimeZone {
    if std::env::var_os("TZ").is_some() {
        return TimeZone::system();
    }
    let rules = std::fs::read("/etc/localtime").unwrap_or_default();
    TimeZone::tzif("Local", &rules).unwrap_or(TimeZone::UTC)
}
