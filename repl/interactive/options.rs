//! The command line of `moonstep debug`.

use std::env;
use std::error::Error;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use lexopt::{Arg, Parser, ValueExt};
use moonstep_debugger::launch::{Configuration, Surroundings};

use super::input::lines_of;
use super::launch::Launch;
use crate::usage;

/// What to debug, and how.
#[derive(Default)]
pub struct Options {
    launch: Launch,
    startup: Vec<Startup>,
    configuration: Option<String>,
    /// The script and its arguments; or with a configuration, its `${file}` and more arguments.
    operands: Vec<OsString>,
}

/// Commands that come before those of standard input.
enum Startup {
    Command(Vec<u8>),
    File(PathBuf),
}

/// Parses a whole command line whose second word is `debug`.
pub fn parse(words: Vec<OsString>) -> Result<Option<Options>, lexopt::Error> {
    let mut parser = Parser::from_args(&words[2..]);
    let mut options = Options::default();
    while let Some(argument) = usage::DEBUG.next(&mut parser)? {
        match argument {
            Arg::Short('c') => options
                .startup
                .push(Startup::Command(parser.value()?.into_encoded_bytes())),
            Arg::Short('x') => options.startup.push(Startup::File(parser.value()?.into())),
            Arg::Long("config") => options.configuration = Some(parser.value()?.string()?),
            Arg::Long("stdin") => options.launch.stdin = Some(parser.value()?.into()),
            Arg::Long("no-history") => options.launch.keeps_no_history = true,
            Arg::Long("help") => return Ok(None),
            Arg::Long(name) => options
                .launch
                .run
                .conditions
                .read(&String::from(name), &mut parser)?,
            Arg::Value(script) => {
                options.operands = [script].into_iter().chain(parser.raw_args()?).collect()
            }
            other => return Err(other.unexpected()),
        }
    }
    if options.operands.is_empty() && options.configuration.is_none() {
        return Err("'debug' needs a script".into());
    }
    options.launch.run.words = vec![words[0].clone().into_encoded_bytes()];
    Ok(Some(options))
}

impl Options {
    /// The lines of `-c` and `-x`, in order.
    pub(super) fn first_lines(&self) -> Result<Vec<Vec<u8>>, String> {
        let mut lines = Vec::new();
        for startup in &self.startup {
            match startup {
                Startup::Command(command) => lines.push(command.clone()),
                Startup::File(path) => lines.extend(lines_of(path)?),
            }
        }
        Ok(lines)
    }

    /// What to run, and the configuration if there is one, whose folder becomes the working one.
    pub(super) fn enter(self) -> Result<(Launch, Option<Configuration>), Box<dyn Error>> {
        let mut launch = self.launch;
        let mut operands = self.operands.into_iter();
        let Some(name) = self.configuration else {
            launch.set_script(operands.map(OsString::into_encoded_bytes));
            return Ok((launch, None));
        };
        let file = operands.next();
        let surroundings = Surroundings {
            folder: Path::new("."),
            file: file.as_ref().map(Path::new),
            environment: &|name| env::var_os(name),
        };
        let configuration = Configuration::load(&name, surroundings)?;
        let words = [configuration.program.clone().into()]
            .into_iter()
            .chain(configuration.args.iter().map(OsString::from));
        launch.set_script(words.chain(operands).map(OsString::into_encoded_bytes));
        // The command line wins over the configuration.
        launch.stdin = launch
            .stdin
            .map(path::absolute)
            .transpose()?
            .or(configuration.stdin.clone());
        launch.run.conditions.seed = launch.run.conditions.seed.or(configuration.seed);
        launch.keeps_no_history |= configuration.history_budget().is_none();
        launch.variables = configuration.env.clone();
        if let Some(folder) = &configuration.cwd {
            env::set_current_dir(folder)
                .map_err(|error| format!("cannot enter {}: {error}", folder.display()))?;
        }
        Ok((launch, Some(configuration)))
    }
}
