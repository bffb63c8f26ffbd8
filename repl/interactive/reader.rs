//! Lines of input: edited on a terminal, and read as they come from anything else.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::PathBuf;
use std::{env, fs};

use moonstep_vm::host::{FileHandle, Host};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, CompletionType, Config, Editor};

use super::completion::{self, Assistant, Names};
use super::console::Console;

const HISTORY_LENGTH: usize = 1000;

/// The values of `TERM` under which the editor edits nothing, and would not notice Ctrl-C.
const PLAIN_TERMINALS: [&str; 3] = ["dumb", "cons25", "emacs"];

/// What the user did at a prompt.
pub enum Input {
    /// Entered a line, given here without its newline.
    Line(Vec<u8>),
    /// Pressed Ctrl-C.
    Interrupted,
    /// Ended the input.
    End,
}

pub struct Reader {
    /// Has the real standard input. If that is also a script's, each goes on from where the other
    /// stopped.
    console: Console,
    editor: Option<Editor<Assistant, FileHistory>>,
    /// Where the history is kept, until that fails.
    history: Option<PathBuf>,
}

impl Reader {
    pub fn new(console: Console) -> rustyline::Result<Self> {
        let mut reader = Self {
            console,
            editor: None,
            history: None,
        };
        if io::stdin().is_terminal() {
            // The prompt and the typing do not belong in redirected output.
            let behavior = match io::stdout().is_terminal() {
                true => Behavior::Stdio,
                false => Behavior::PreferTerm,
            };
            let config = Config::builder()
                .behavior(behavior)
                .auto_add_history(true)
                .max_history_size(HISTORY_LENGTH)?
                .completion_type(CompletionType::List)
                .completion_show_all_if_ambiguous(true)
                // Otherwise the prompt would erase a child's output that did not end its line.
                .check_cursor_position(true)
                .build();
            let editor = reader.editor.insert(Editor::with_config(config)?);
            editor.set_helper(Some(Assistant::new()));
            let folder = dirs::state_dir().or_else(dirs::data_local_dir);
            reader.history = folder.map(|folder| folder.join("moonstep/history"));
            reader.with_history(|editor, path| {
                path.parent().map(fs::create_dir_all).transpose()?;
                match editor.load_history(path) {
                    Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::NotFound => Ok(()),
                    outcome => outcome,
                }
            });
        }
        Ok(reader)
    }

    /// Whether someone is typing the lines.
    pub fn is_terminal(&self) -> bool {
        self.editor.is_some()
    }

    /// How many columns the terminal has, if someone is typing and the output goes there.
    pub fn width(&mut self) -> Option<usize> {
        let (columns, _) = self.editor.as_mut()?.dimensions()?;
        io::stdout().is_terminal().then_some(columns.into())
    }

    /// Reads a line. Only a terminal is shown `prompt`, and completes by `names`.
    pub fn read(&mut self, prompt: &str, names: &mut Names) -> rustyline::Result<Input> {
        let Some(editor) = &mut self.editor else {
            return Ok(self.read_unedited()?);
        };
        let name = env::var("TERM").unwrap_or_default();
        if PLAIN_TERMINALS.contains(&&*name.to_ascii_lowercase()) {
            show(prompt)?;
            return Ok(self.read_unedited()?);
        }
        let input = match completion::with_names(names, || editor.readline(prompt)) {
            Ok(line) => Input::Line(line.into_bytes()),
            // A signal is passed on while the editor asks the terminal where its cursor is.
            Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => Input::Interrupted,
            Err(ReadlineError::Eof) => Input::End,
            // A stray byte from the keyboard must not end the session.
            Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                self.console.complain("the line is not UTF-8");
                Input::Interrupted
            }
            Err(error) => return Err(error),
        };
        self.with_history(|editor, path| editor.append_history(path));
        Ok(input)
    }

    fn read_unedited(&mut self) -> io::Result<Input> {
        let mut line = Vec::new();
        while let Err(error) = self
            .console
            .read_line(FileHandle::STDIN, usize::MAX, &mut line)
        {
            if !error.is_interrupt() {
                return Err(io::Error::other(error));
            }
            // Nothing is running, so there is nothing to pause.
            self.console.take_interrupt();
            if self.is_terminal() {
                show("\n")?;
                return Ok(Input::Interrupted);
            }
        }
        let is_end = line.pop_if(|byte| *byte == b'\n').is_none() && line.is_empty();
        Ok(if is_end {
            Input::End
        } else {
            Input::Line(line)
        })
    }

    /// Reads or writes the history's file. After a failure, the file is left alone.
    fn with_history(
        &mut self,
        action: impl FnOnce(&mut Editor<Assistant, FileHistory>, &PathBuf) -> rustyline::Result<()>,
    ) {
        if let Some((editor, path)) = self.editor.as_mut().zip(self.history.as_ref())
            && let Err(error) = action(editor, path)
        {
            let message = format!("cannot keep the history in {}: {error}", path.display());
            self.console.complain(&message);
            self.history = None;
        }
    }
}

/// Writes what is only for whoever is typing.
fn show(text: &str) -> io::Result<()> {
    let mut screen: Box<dyn Write> = match io::stdout().is_terminal() {
        true => Box::new(io::stdout()),
        false => Box::new(io::stderr()),
    };
    screen.write_all(text.as_bytes())?;
    screen.flush()
}
