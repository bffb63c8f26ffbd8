//! The command line of `moonstep debug`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use lexopt::{Arg, Error, Parser};

use crate::options::{Command, Run, seed};

/// What to debug, and how.
#[derive(Default)]
pub struct Options {
    /// The program's own command line.
    pub run: Run,
    pub startup: Vec<Startup>,
    pub stdin: Option<PathBuf>,
}

/// Commands that come before those of standard input.
pub enum Startup {
    Command(Vec<u8>),
    File(PathBuf),
}

/// Parses a whole command line whose second word is `debug`.
pub fn parse(words: Vec<OsString>) -> Result<Command, Error> {
    let mut parser = Parser::from_args(&words[2..]);
    let mut options = Options::default();
    let script = loop {
        match parser.next()?.ok_or("'debug' needs a script")? {
            Arg::Short('c') => options
                .startup
                .push(Startup::Command(parser.value()?.into_vec())),
            Arg::Short('x') => options.startup.push(Startup::File(parser.value()?.into())),
            Arg::Long("stdin") => options.stdin = Some(parser.value()?.into()),
            Arg::Long("seed") => options.run.seed = Some(seed(&mut parser)?),
            Arg::Long("help") => return Ok(Command::Help),
            Arg::Value(script) => break script,
            other => return Err(other.unexpected()),
        }
    };
    // The script sees the `arg` of a plain run, so `arg[-1]` is still an interpreter.
    let plain = [words[0].clone(), script]
        .into_iter()
        .chain(parser.raw_args()?);
    options.run.words = plain.map(OsString::into_vec).collect();
    options.run.script_index = 1;
    Ok(Command::Debug(options))
}
