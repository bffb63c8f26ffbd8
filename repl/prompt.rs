//! The Lua prompt.

use moonstep_vm::{Failure, Lua, Outcome, Source, host};
use rustyline::error::ReadlineError;

use crate::line_reader::{Input, LineReader};
use crate::terminal;

/// The global that sets a prompt, and the prompt to show if it is nil.
type Prompt = (&'static str, &'static str);

const FIRST_LINE: Prompt = ("_PROMPT", "> ");
const FURTHER_LINE: Prompt = ("_PROMPT2", ">> ");

/// Runs what is entered until the input ends or the program exits.
pub fn run(lua: &mut Lua) -> Outcome {
    let mut reader = LineReader::new().map_err(input_failure)?;
    loop {
        let text = match read_line(lua, &mut reader, FIRST_LINE)? {
            Input::Line(line) => read_chunk(lua, &mut reader, line)?,
            Input::Interrupted => continue,
            Input::End => break,
        };
        host::catch_next_interrupt();
        match lua.run_and_print(source(&text)) {
            Err(Failure::Load(error)) => terminal::report_bare(&mut *lua.host(), &error.message),
            Err(Failure::Error(message)) => terminal::report_bare(&mut *lua.host(), &message),
            outcome => outcome?,
        }
    }
    if !reader.is_terminal() {
        terminal::print(&mut *lua.host(), b"\n");
    }
    Ok(())
}

fn source(text: &[u8]) -> Source<'_> {
    Source::Text {
        name: b"=stdin",
        text,
    }
}

/// The chunk that starts with `line`: one that returns it, if it is an expression, and otherwise
/// as many lines as a statement needs.
fn read_chunk(lua: &mut Lua, reader: &mut LineReader, line: Vec<u8>) -> Result<Vec<u8>, Failure> {
    // Lua 5.2 wanted `=` before an expression, and 5.4 still allows it.
    let expression = [b"return ", line.strip_prefix(b"=").unwrap_or(&line)].concat();
    // With this `;`, a call that ends in its own is a statement, and its results are not printed.
    if moonstep_compiler::compile(&[&*expression, b";"].concat()).is_ok() {
        return Ok(expression);
    }
    let mut text = if line.starts_with(b"=") {
        expression
    } else {
        line
    };
    while moonstep_compiler::compile(&text).is_err_and(|error| error.is_incomplete()) {
        match read_line(lua, reader, FURTHER_LINE)? {
            Input::Line(line) => text.extend([b"\n", &*line].concat()),
            Input::Interrupted => text.clear(),
            Input::End => break,
        }
    }
    Ok(text)
}

fn read_line(
    lua: &mut Lua,
    reader: &mut LineReader,
    (global, default): Prompt,
) -> Result<Input, Failure> {
    let prompt = lua
        .global_as_text(global)?
        .unwrap_or_else(|| default.into());
    let host = &mut *lua.host();
    // Input that nobody types is shown after its prompt, so that the output reads as a session.
    if !reader.is_terminal() {
        terminal::print(host, &prompt);
    }
    let input = reader
        .read(host, &String::from_utf8_lossy(&prompt))
        .map_err(input_failure)?;
    if let (Input::Line(line), false) = (&input, reader.is_terminal()) {
        terminal::print(host, &[line, &b"\n"[..]].concat());
    }
    Ok(input)
}

fn input_failure(error: ReadlineError) -> Failure {
    Failure::Error(format!("cannot read stdin: {error}").into_bytes())
}
