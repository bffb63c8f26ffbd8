//! Runs the binary on a pseudo-terminal, and waits for what it writes.

use std::io::{Read, Write};
use std::process::Child;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use pty_process::Size;
use pty_process::blocking::{Command, Pty, open};

use super::{BINARY, Scratch};

/// Only a session that has hung waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
/// The editor turns bracketed paste on as it starts to read a line, and off when it has one.
const EDITING_STARTS: &str = "\x1b[?2004h";
const EDITING_ENDS: &str = "\x1b[?2004l";
/// The editor ends each drawing of its line with this.
const LINE_IS_DRAWN: &str = "\x1b[?2026l";

pub struct Terminal {
    child: Child,
    pty: Arc<Pty>,
    output: Receiver<Vec<u8>>,
    /// What has come, and has not been waited for.
    unread: Vec<u8>,
}

impl Terminal {
    /// Starts the binary, whose home is `home` in the scratch directory.
    pub fn start(scratch: &Scratch, arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        Self::of(Command::new(BINARY).args(arguments), scratch, variables)
    }

    /// The same with its standard output in a file of the scratch directory.
    pub fn redirected(scratch: &Scratch, arguments: &[&str], file: &str) -> Self {
        let file = std::fs::File::create(scratch.path().join(file)).expect("a file");
        Self::of(
            Command::new(BINARY).args(arguments).stdout(file),
            scratch,
            &[],
        )
    }

    fn of(command: Command, scratch: &Scratch, variables: &[(&str, &str)]) -> Self {
        let (pty, pts) = open().expect("a pseudo-terminal");
        pty.resize(Size::new(50, 200)).expect("a size");
        let child = command
            .current_dir(scratch.path())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("HOME", scratch.path().join("home"))
            .env("TERM", "xterm")
            .envs(variables.iter().copied())
            .spawn(pts)
            .expect("the binary starts");
        let pty = Arc::new(pty);
        let (sender, output) = channel();
        let screen = Arc::clone(&pty);
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = (&*screen).read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        Self {
            child,
            pty,
            output,
            unread: Vec::new(),
        }
    }

    pub fn press(&mut self, keys: impl AsRef<[u8]>) {
        (&*self.pty)
            .write_all(keys.as_ref())
            .expect("the keys are sent");
    }

    /// Waits for `text`, and gives what came before it.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        loop {
            let mut windows = self.unread.windows(text.len());
            if let Some(start) = windows.position(|window| window == text.as_bytes()) {
                let before = String::from_utf8_lossy(&self.unread[..start]).replace('\r', "");
                self.unread.drain(..start + text.len());
                return before;
            }
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => self.unread.extend(bytes),
                Err(error) => panic!("no {text:?} in \"{}\": {error}", self.unread.escape_ascii()),
            }
        }
    }

    /// Waits for the next prompt, and gives what came before it.
    #[track_caller]
    pub fn wait_for_prompt(&mut self) -> String {
        let before = self.wait_for(EDITING_STARTS);
        self.wait_for(LINE_IS_DRAWN);
        before
    }

    /// Types at a prompt, presses Enter, and waits until the editor has let go of the terminal.
    #[track_caller]
    pub fn enter(&mut self, keys: &str) {
        self.press(format!("{keys}\r"));
        self.wait_for(EDITING_ENDS);
        self.wait_for("\n");
    }

    /// Enters a line, and gives all that is written before the next prompt.
    #[track_caller]
    pub fn ask(&mut self, keys: &str) -> String {
        self.enter(keys);
        self.wait_for_prompt()
    }

    /// Presses Ctrl-C, and gives all that is written before the next prompt.
    #[track_caller]
    pub fn interrupt(&mut self) -> String {
        self.press("\x03");
        self.wait_for_prompt()
    }

    /// Presses Ctrl-D at a prompt, and gives the exit code.
    pub fn finish(mut self) -> Option<i32> {
        self.press("\x04");
        self.wait_for(EDITING_ENDS);
        self.child.wait().expect("the binary ends").code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
