//! Lines of input for a prompt: edited on a terminal, and read as they come from anything else.

use std::io::{self, IsTerminal};

use moonstep_vm::host::{FileHandle, Host};
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

/// What the user did at a prompt.
pub enum Input {
    /// Entered a line, given here without its newline.
    Line(Vec<u8>),
    /// Pressed Ctrl-C.
    Interrupted,
    /// Ended the input.
    End,
}

pub struct LineReader {
    editor: Option<DefaultEditor>,
}

impl LineReader {
    pub fn new() -> rustyline::Result<Self> {
        // Without the check, the prompt would erase output that did not end its line.
        let config = Config::builder()
            .auto_add_history(true)
            .check_cursor_position(true)
            .build();
        let editor = io::stdin()
            .is_terminal()
            .then(|| DefaultEditor::with_config(config));
        Ok(Self {
            editor: editor.transpose()?,
        })
    }

    /// Whether someone is typing the lines.
    pub fn is_terminal(&self) -> bool {
        self.editor.is_some()
    }

    /// Reads a line. Only a terminal is shown `prompt`. Other input comes through `host`, so that
    /// a script which reads standard input goes on from where the prompt stopped.
    pub fn read(&mut self, host: &mut dyn Host, prompt: &str) -> rustyline::Result<Input> {
        let Some(editor) = &mut self.editor else {
            let mut line = Vec::new();
            host.read_line(FileHandle::STDIN, usize::MAX, &mut line)
                .map_err(io::Error::other)?;
            let is_end = line.pop_if(|byte| *byte == b'\n').is_none() && line.is_empty();
            return Ok(if is_end {
                Input::End
            } else {
                Input::Line(line)
            });
        };
        host.flush(FileHandle::STDOUT).map_err(io::Error::other)?;
        match editor.readline(prompt) {
            Ok(line) => Ok(Input::Line(line.into_bytes())),
            Err(ReadlineError::Interrupted) => Ok(Input::Interrupted),
            Err(ReadlineError::Eof) => Ok(Input::End),
            Err(error) => Err(error),
        }
    }
}
