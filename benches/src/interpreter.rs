//! A Lua interpreter that the caller names.

use std::fmt;
use std::path::{self, PathBuf};
use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Error, Result};

/// A program and its flags, parsed from words as a shell splits them.
#[derive(Default)]
pub struct Interpreter {
    program: PathBuf,
    flags: Vec<String>,
}

impl Interpreter {
    /// A command that starts it, and still lacks a script.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.flags);
        command
    }
}

impl FromStr for Interpreter {
    type Err = Error;

    fn from_str(command: &str) -> Result<Self> {
        let mut words = shell_words::split(command)?.into_iter();
        let program = words.next().context("the command is empty")?;
        // A path is relative to where the caller is, not to the folder that it runs in.
        let program = if program.contains('/') {
            path::absolute(program)?
        } else {
            program.into()
        };
        let flags = words.collect();
        Ok(Self { program, flags })
    }
}

impl fmt::Display for Interpreter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.program.display().fmt(formatter)
    }
}
