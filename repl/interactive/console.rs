//! The one host that the program and the debugger both write through, so their output stays in order.

use std::cell::RefCell;
use std::rc::Rc;

use moonstep_debugger::escaped;
use moonstep_vm::host::{
    Buffering, ExitStatus, FileHandle, Host, HostError, OpenMode, Origin, Pipe, SystemHost, Zone,
};

use super::style::{self, Palette};

/// Clones share the host.
#[derive(Clone)]
pub struct Console(Rc<RefCell<Shared>>);

struct Shared {
    host: SystemHost,
    /// The standard stream on which the program has left a line unfinished.
    unfinished: Option<FileHandle>,
}

impl Console {
    pub fn new(host: SystemHost) -> Self {
        Self(Rc::new(RefCell::new(Shared {
            host,
            unfinished: None,
        })))
    }

    /// Writes a line of its own to standard output. It must be printable, but for its colours.
    pub fn say(&mut self, line: &str) {
        self.write_line(FileHandle::STDOUT, line);
    }

    /// Writes an error, as one line of its own, to standard error.
    pub fn complain(&mut self, message: &str) {
        self.write_labelled("error:", message);
    }

    /// The same for what has stopped nothing.
    pub fn warn(&mut self, message: &str) {
        self.write_labelled("warning:", message);
    }

    /// Takes note that the terminal has echoed Ctrl-C, and is in the middle of a line.
    pub fn note_echo(&mut self) {
        self.0
            .borrow_mut()
            .unfinished
            .get_or_insert(FileHandle::STDOUT);
    }

    fn write_labelled(&mut self, label: &str, message: &str) {
        let label = Palette::of_stderr().paint(style::ERROR, label);
        self.write_line(FileHandle::STDERR, &format!("{label} {}", escaped(message)));
    }

    fn write_line(&mut self, file: FileHandle, line: &str) {
        self.finish_line();
        // There is nowhere to report that reporting failed.
        let _ = self
            .write(file, format!("{line}\n").as_bytes())
            .and_then(|()| self.flush(file));
    }

    /// Shows all that the program has written, and ends its last line if it has not.
    pub fn finish_line(&mut self) {
        let Shared { host, unfinished } = &mut *self.0.borrow_mut();
        // A stream that fails here is the program's to find out about.
        let _ = unfinished.take().map(|file| host.write(file, b"\n"));
        let _ = host.flush(FileHandle::STDOUT);
    }
}

macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        fn $name(&mut self, $($argument: $type),*) $(-> $result)? {
            self.0.borrow_mut().host.$name($($argument),*)
        }
    )*};
}

impl Host for Console {
    fn write(&mut self, file: FileHandle, bytes: &[u8]) -> Result<(), HostError> {
        let shared = &mut *self.0.borrow_mut();
        match bytes.last() {
            Some(b'\n') if shared.unfinished == Some(file) => shared.unfinished = None,
            Some(b'\n') | None => {}
            Some(_) if file.is_standard() => shared.unfinished = Some(file),
            Some(_) => {}
        }
        shared.host.write(file, bytes)
    }

    forward! {
        fn seed() -> u64;
        fn open(path: &[u8], mode: OpenMode) -> Result<FileHandle, HostError>;
        fn open_temporary() -> Result<FileHandle, HostError>;
        fn open_process(command: &[u8], pipe: Pipe) -> Result<FileHandle, HostError>;
        fn close(file: FileHandle) -> Result<Option<ExitStatus>, HostError>;
        fn read(file: FileHandle, limit: usize, into: &mut Vec<u8>) -> Result<(), HostError>;
        fn read_line(file: FileHandle, limit: usize, into: &mut Vec<u8>) -> Result<(), HostError>;
        fn peek(file: FileHandle, into: &mut [u8]) -> Result<usize, HostError>;
        fn flush(file: FileHandle) -> Result<(), HostError>;
        fn flush_all();
        fn seek(file: FileHandle, origin: Origin, offset: i64) -> Result<u64, HostError>;
        fn set_buffering(file: FileHandle, buffering: Buffering) -> Result<(), HostError>;
        fn remove(path: &[u8]) -> Result<(), HostError>;
        fn rename(from: &[u8], to: &[u8]) -> Result<(), HostError>;
        fn temporary_name() -> Result<Vec<u8>, HostError>;
        fn execute(command: &[u8]) -> Result<ExitStatus, HostError>;
        fn variable(name: &[u8]) -> Option<Vec<u8>>;
        fn time() -> i64;
        fn processor_time() -> f64;
        fn zone(time: i64) -> Zone;
        fn take_interrupt() -> bool;
    }
}
