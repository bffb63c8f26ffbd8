//! The system's answer to each call.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::time::{Duration, Instant, SystemTime};

use super::SystemHost;
use crate::host::device::Device;
use crate::host::stream::{Direction, Stream};
use crate::host::wait::{self, Patience};
use crate::host::{
    Access, Buffering, DirectoryHandle, ExitStatus, FileHandle, FileStatus, FileTimes, Host,
    HostError, LinkKind, Links, Lock, OpenMode, Origin, Pipe, SourceError, Zone, catching,
    interrupt, platform, source, waker,
};

impl Host for SystemHost {
    fn seed(&mut self) -> u64 {
        // It may be written as JSON, whose readers often have only floats.
        let random = || RandomState::new().hash_one(()) % (1 << f64::MANTISSA_DIGITS);
        *self.seed.get_or_insert_with(random)
    }

    fn open(&mut self, path: &[u8], mode: OpenMode) -> Result<FileHandle, HostError> {
        let direction = match mode.access {
            _ if mode.update => Direction::Both,
            Access::Read => Direction::In,
            Access::Write | Access::Append => Direction::Out,
        };
        let patience = Patience::until_interrupt(self.files.deadline());
        let file = self.directory.open(path, mode, patience)?;
        let mut stream = Stream::new(Device::owned(file), direction);
        if mode == Access::Append.into() {
            // This only sets the position that the script is told, so a pipe may refuse it.
            let _ = stream.seek(Origin::End, 0);
        }
        Ok(self.files.add(stream, None))
    }

    fn open_temporary(&mut self) -> Result<FileHandle, HostError> {
        let device = Device::owned(tempfile::tempfile()?);
        Ok(self.files.add(Stream::new(device, Direction::Both), None))
    }

    fn open_process(&mut self, command: &[u8], pipe: Pipe) -> Result<FileHandle, HostError> {
        // On Windows, a wait for the pipe of `Stdio::piped` could not be cancelled.
        let (reader, writer) = io::pipe()?;
        let (ours, direction, theirs) = match pipe {
            Pipe::FromChild => (Device::owned(reader), Direction::In, writer.into()),
            Pipe::ToChild => (Device::owned(writer), Direction::Out, reader.into()),
        };
        self.files.write_out_all();
        let process = self.start(command, Some((pipe, theirs)))?;
        Ok(self.files.add(Stream::new(ours, direction), Some(process)))
    }

    fn close(&mut self, file: FileHandle) -> Result<Option<ExitStatus>, HostError> {
        self.files.close(file)
    }

    fn read_source(&mut self, path: Option<&[u8]>, limit: usize) -> Result<Vec<u8>, SourceError> {
        if let Some(abandoned) = self.unfinished.take_if(|it| !it.is_of(path)) {
            drop(abandoned.finish(self, Ok(())));
        }
        let unfinished = self.unfinished.take();
        let mut reading = unfinished.map_or_else(|| source::Reading::start(self, path), Ok)?;
        match reading.proceed(self, limit) {
            Err(error) if error.is_interrupt() && !wait::has_passed(self.files.deadline()) => {
                self.unfinished = Some(reading);
                Err(SourceError::Read(error))
            }
            outcome => reading.finish(self, outcome),
        }
    }

    #[inline]
    fn read(
        &mut self,
        file: FileHandle,
        limit: usize,
        into: &mut Vec<u8>,
    ) -> Result<(), HostError> {
        self.files.read(file, limit, None, into)
    }

    #[inline]
    fn read_line(
        &mut self,
        file: FileHandle,
        limit: usize,
        into: &mut Vec<u8>,
    ) -> Result<(), HostError> {
        self.files.read(file, limit, Some(b'\n'), into)
    }

    fn peek(&mut self, file: FileHandle, into: &mut [u8]) -> Result<usize, HostError> {
        let (stream, prompt) = self.files.input(file)?;
        Ok(stream.fill(prompt)?.read(into)?)
    }

    #[inline]
    fn write(&mut self, file: FileHandle, bytes: &[u8]) -> Result<(), HostError> {
        if file == FileHandle::STDERR {
            self.files.write_out_stdout();
        }
        self.files.stream(file)?.write(bytes)
    }

    fn flush(&mut self, file: FileHandle) -> Result<(), HostError> {
        self.files.stream(file)?.flush()
    }

    fn flush_all(&mut self) {
        self.files.flush_all();
    }

    fn seek(&mut self, file: FileHandle, origin: Origin, offset: i64) -> Result<u64, HostError> {
        self.files.stream(file)?.seek(origin, offset)
    }

    fn set_buffering(&mut self, file: FileHandle, buffering: Buffering) -> Result<(), HostError> {
        self.files.stream(file)?.set_buffering(buffering)
    }

    fn set_text_mode(&mut self, file: FileHandle, is_text: bool) -> bool {
        (self.files.stream(file)).is_ok_and(|it| it.set_text_mode(is_text))
    }

    fn is_terminal(&mut self, file: FileHandle) -> bool {
        self.files
            .stream(file)
            .is_ok_and(|it| it.device.is_terminal())
    }

    fn lock(&mut self, file: FileHandle, lock: Lock) -> Result<(), HostError> {
        let descriptor = self.files.stream(file)?.device.descriptor();
        Ok(platform::lock(
            descriptor.ok_or(HostError::BAD_FILE)?,
            lock,
        )?)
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
        self.listings.get(directory.0)?.next()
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
        Ok(file.path().as_os_str().as_encoded_bytes().to_vec())
    }

    fn execute(&mut self, command: &[u8]) -> Result<ExitStatus, HostError> {
        // Ctrl-C may yet have to end this wait for room.
        self.files.write_out_all();
        let patience = Patience {
            deadline: self.files.deadline(),
            heeds_interrupt: false,
        };
        catching::left_to_child(|| self.start(command, None)?.wait(patience))
    }

    fn variable(&mut self, name: &[u8]) -> Option<Vec<u8>> {
        self.environment.variable(name)
    }

    #[inline]
    fn time(&mut self) -> i64 {
        platform::time()
    }

    fn precise_time(&mut self) -> f64 {
        (SystemTime::UNIX_EPOCH.elapsed()).map_or_else(|early| -seconds(early.duration()), seconds)
    }

    fn monotonic_time(&mut self) -> f64 {
        seconds(platform::monotonic_time())
    }

    fn sleep_until(&mut self, end: f64) -> Result<(), HostError> {
        self.files.write_out_stdout();
        let length = Duration::try_from_secs_f64((end - self.monotonic_time()).max(0.0));
        let end = length.ok().and_then(|it| Instant::now().checked_add(it));
        let first = end.into_iter().chain(self.files.deadline()).min();
        let outcome = platform::sleep(Patience::until_interrupt(first));
        if wait::has_passed(end) {
            Ok(())
        } else {
            outcome
        }
    }

    fn processor_time(&mut self) -> f64 {
        seconds(platform::processor_time())
    }

    fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.files.set_deadline(deadline);
    }

    fn take_interrupt(&mut self) -> bool {
        interrupt::take()
    }

    fn take_wake(&mut self) -> bool {
        waker::take()
    }

    fn zone(&mut self, time: i64) -> Zone {
        self.environment.zone(time)
    }
}

/// Whole microseconds, like C's clock, which print without a tail of noise.
fn seconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}
