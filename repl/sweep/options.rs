//! The command line of `moonstep sweep`. Options may come before or after the script.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use lexopt::{Arg, Error, Parser, ValueExt};
use moonstep_debugger::journal;
use moonstep_debugger::launch::Environment;
use moonstep_debugger::split_words;
use moonstep_debugger::sweep::{DEFAULT_TIME, Failing, Sweep, Until};

use crate::conditions::{Conditions, value};
use crate::{usage, worker};

pub enum Options {
    Sweep {
        sweep: Box<Sweep>,
        is_json: bool,
    },
    /// This process runs the inputs of another's sweep.
    Worker(Conditions),
}

pub fn parse(words: &[OsString]) -> Result<Option<Options>, Error> {
    let mut parser = Parser::from_args(words);
    let (mut conditions, mut journal) = (Conditions::default(), journal::Request::default());
    let (mut program, mut inputs, mut stdin) = (None, Vec::new(), None);
    let (mut failing, mut until) = (None, Until::All);
    let (mut is_json, mut is_worker) = (false, false);
    while let Some(argument) = usage::SWEEP.next(&mut parser)? {
        match argument {
            Arg::Long("help") => return Ok(None),
            Arg::Long("input") => inputs.push(split(&text(&mut parser)?)?),
            Arg::Long("inputs") => inputs.extend(read_inputs(parser.value()?.as_ref())?),
            Arg::Long("stdin") => stdin = Some(parser.value()?.into()),
            Arg::Long("journal") => journal.field = Some(text(&mut parser)?),
            Arg::Long("check" | "change-check") => journal.check = Some(text(&mut parser)?),
            Arg::Long("hypothesis") => journal.hypothesis = Some(text(&mut parser)?),
            Arg::Long("site-cap") => {
                let number = |text: &str| text.parse().ok();
                journal.site_cap = Some(value(&mut parser, "site-cap", "a whole number", number)?)
            }
            Arg::Long("failing") => {
                let wanted = "uncaught, anySymptom, exitCode or changeCheck";
                let named = |text: &str| serde_json::from_value::<Failing>(text.into()).ok();
                failing = Some(value(&mut parser, "failing", wanted, named)?)
            }
            Arg::Long("until") => {
                let named = |text: &str| serde_json::from_value(text.into()).ok();
                until = value(&mut parser, "until", "all or firstFailure", named)?
            }
            Arg::Long("json") => is_json = true,
            Arg::Long(worker::OPTION) => is_worker = true,
            Arg::Long(name) => conditions.read(&String::from(name), &mut parser)?,
            Arg::Value(script) if program.is_none() => program = Some(script.string()?),
            Arg::Value(word) => {
                let word = word.display();
                let advice = "give each run's arguments as one word, as in --input 'A B'";
                return Err(format!("unexpected argument '{word}': {advice}").into());
            }
            other => return Err(other.unexpected()),
        }
    }
    if is_worker {
        return Ok(Some(Options::Worker(conditions)));
    }
    let program = program.ok_or("'sweep' needs a script")?;
    if inputs.is_empty() {
        return Err("'sweep' needs an --input for each run".into());
    }
    let sweep = Sweep {
        time: conditions.limits.time.take().unwrap_or(DEFAULT_TIME),
        worker: worker::command("sweep", &conditions).map_err(|error| error.to_string())?,
        project: ".".into(),
        program,
        inputs,
        shared_arguments: Vec::new(),
        environment: Environment::new(),
        stdin,
        seed: conditions.seed,
        journal,
        failing,
        until,
    };
    let sweep = Box::new(sweep);
    Ok(Some(Options::Sweep { sweep, is_json }))
}

fn text(parser: &mut Parser) -> Result<String, Error> {
    parser.value()?.string()
}

fn split(line: &str) -> Result<Vec<String>, Error> {
    split_words(line).map_err(|error| format!("the input {line}: {error}").into())
}

/// One input to a line. Blank lines and comments are none.
fn read_inputs(path: &Path) -> Result<Vec<Vec<String>>, Error> {
    let cannot = |error| format!("cannot read {}: {error}", path.display());
    let text = fs::read_to_string(path).map_err(cannot)?;
    let inputs = text.trim_start_matches('\u{feff}').lines().map(split);
    inputs
        .filter(|input| !input.as_ref().is_ok_and(Vec::is_empty))
        .collect()
}
