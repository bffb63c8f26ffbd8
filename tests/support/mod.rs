//! Runs the `moonstep` binary in a scratch directory.

#[cfg(unix)]
pub mod terminal;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_moonstep");

/// What a finished process wrote, and its exit code.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Runs `command` to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the command starts");
        Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Asserts success, with exactly this output and nothing on standard error.
    #[track_caller]
    pub fn prints(&self, stdout: &str) {
        assert_eq!(
            (self.code, &*self.stdout, &*self.stderr),
            (Some(0), stdout, "")
        );
    }

    /// Asserts exit code 1, with this first line on standard error.
    #[track_caller]
    pub fn fails_with(&self, message: &str) {
        assert_eq!(
            (self.code, self.stderr.lines().next()),
            (Some(1), Some(message)),
            "{self:?}"
        );
    }
}

/// A directory that is removed on drop.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().expect("a scratch directory"))
    }

    /// Adds a file, and the directories above it.
    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().expect("a parent")).expect("the directory is made");
        fs::write(path, contents).expect("the file is written");
        self
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).expect("the file is read")
    }

    /// The binary with `arguments`, an empty standard input, and none of Lua's variables.
    pub fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Outcome {
        let path = self.0.path().join("standard input");
        fs::write(&path, input).expect("the input is written");
        Outcome::of(
            self.command(arguments)
                .stdin(File::open(path).expect("the input is opened")),
        )
    }

    /// Runs a shell command, in which `$0` is the binary.
    pub fn shell(&self, line: &str) -> Outcome {
        Outcome::of(self.program("sh").args(["-c", line, BINARY]))
    }

    fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(&self.0).stdin(Stdio::null());
        command.env_remove("CLICOLOR_FORCE");
        for variable in ["LUA_INIT", "LUA_PATH", "LUA_CPATH"] {
            command
                .env_remove(variable)
                .env_remove(format!("{variable}_5_4"));
        }
        command
    }
}
