//! The one host that the program and the debugger both write through, so their output stays in order.

use std::cell::RefCell;
use std::rc::Rc;

use moonstep_debugger::escaped;
use moonstep_vm::host::{ExitStatus, FileHandle, Host, HostError, SystemHost};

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

    fn flush(&mut self, file: FileHandle) -> Result<(), HostError> {
        self.0.borrow_mut().host.flush(file)
    }

    fn close(&mut self, file: FileHandle) -> Result<Option<ExitStatus>, HostError> {
        self.0.borrow_mut().host.close(file)
    }

    fn execute(&mut self, command: &[u8]) -> Result<ExitStatus, HostError> {
        self.0.borrow_mut().host.execute(command)
    }

    moonstep_vm::forward_to_host!(this => this.0.borrow_mut().host);
}
