//! Shows how the cost of common work grows from a usual size to ten times it.

use std::fs;
use std::num::NonZeroU32;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use lexopt::prelude::*;
use moonstep_benches::interpreter::Interpreter;
use moonstep_benches::{table, total_instructions};
use tempfile::NamedTempFile;

const USAGE: &str = "\
usage: growth [OPTIONS] COMMAND [FILTER]

Runs each case whose name contains FILTER on the interpreter COMMAND, at a usual size and at ten
times it. Linear work then costs 10 times as much, and quadratic work 100 times. A case that takes
over 20 times the CPU time is run under valgrind, and fails at over 15 times the instructions.

  -i, --instructions   count the instructions of every case
  -n, --rounds N       take the best CPU time of N rounds (default 3)
  -h, --help           print this

example: growth target/release/moonstep table/";

/// One script, which lists the cases or runs the one that its arguments name.
const SCRIPT: &str = concat!(
    include_str!("cases.lua"),
    include_str!("compiling.lua"),
    include_str!("strings.lua"),
    include_str!("tables.lua"),
    include_str!("collecting.lua"),
    "main(...)\n"
);
const FACTOR: u64 = 10;
/// Ten times the data falls out of a cache or two, which costs time but no instructions.
const MAX_TIME_RATIO: f64 = 20.0;
const MAX_INSTRUCTION_RATIO: f64 = 15.0;

struct Plan {
    interpreter: Interpreter,
    filter: String,
    counts_all: bool,
    rounds: NonZeroU32,
    script: NamedTempFile,
}

impl Plan {
    /// Gives `None` if help is asked for.
    fn from_command_line() -> Result<Option<Self>> {
        let (mut interpreter, mut filter) = (None, None);
        let (mut counts_all, mut rounds) = (false, const { NonZeroU32::new(3).unwrap() });
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Short('i') | Long("instructions") => counts_all = true,
                Short('n') | Long("rounds") => rounds = parser.value()?.parse()?,
                Short('h') | Long("help") => return Ok(None),
                Value(command) if interpreter.is_none() => interpreter = Some(command.parse()?),
                Value(text) if filter.is_none() => filter = Some(text.string()?),
                _ => return Err(argument.unexpected().into()),
            }
        }
        let script = NamedTempFile::new()?;
        fs::write(&script, SCRIPT)?;
        Ok(Some(Self {
            interpreter: interpreter.with_context(|| format!("name an interpreter\n{USAGE}"))?,
            filter: filter.unwrap_or_default(),
            counts_all,
            rounds,
            script,
        }))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.interpreter.command();
        command.arg(self.script.path()).args(arguments);
        command
    }

    /// The least CPU time of a case, in milliseconds.
    fn time(&self, name: &str, size: u64) -> Result<f64> {
        let mut best = f64::INFINITY;
        for _ in 0..self.rounds.get() {
            let seconds = output(&mut self.command(&[name, &size.to_string()]))?;
            best = best.min(seconds.trim().parse()?);
        }
        Ok(best * 1e3)
    }

    /// How the instructions of a case and its set-up grow, without those of starting up.
    fn instruction_ratio(&self, name: &str, size: u64) -> Result<f64> {
        let count = |size: u64| instructions(&self.command(&[name, &size.to_string()]));
        let start_up = count(1)? as f64;
        Ok((count(size * FACTOR)? as f64 - start_up) / (count(size)? as f64 - start_up))
    }

    /// A case's row of the report, and whether the case grows faster than it may.
    fn measure(&self, name: &str, size: u64, must_be_linear: bool) -> Result<(Vec<String>, bool)> {
        let (usual, large) = (self.time(name, size)?, self.time(name, size * FACTOR)?);
        let is_doubtful = self.counts_all || large > usual * MAX_TIME_RATIO;
        let counted = (must_be_linear && is_doubtful)
            .then(|| self.instruction_ratio(name, size))
            .transpose()?;
        let mut row = vec![name.to_owned(), size.to_string()];
        let figures = [Some(usual), Some(large), Some(large / usual), counted];
        row.extend(
            figures.map(|figure| figure.map_or_else(String::new, |figure| format!("{figure:.1}"))),
        );
        Ok((
            row,
            counted.is_some_and(|ratio| ratio > MAX_INSTRUCTION_RATIO),
        ))
    }
}

fn output(command: &mut Command) -> Result<String> {
    let output = (command.output())
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}\n{message}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn instructions(command: &Command) -> Result<u64> {
    let profile = NamedTempFile::new()?;
    output(
        Command::new("valgrind")
            .args(["--quiet", "--tool=callgrind"])
            .arg(format!("--callgrind-out-file={}", profile.path().display()))
            .arg(command.get_program())
            .args(command.get_args()),
    )?;
    total_instructions(profile.path())
}

fn measure() -> Result<()> {
    let Some(plan) = Plan::from_command_line()? else {
        println!("{USAGE}");
        return Ok(());
    };
    let (mut rows, mut too_steep) = (Vec::new(), Vec::new());
    for line in output(&mut plan.command(&[]))?.lines() {
        let [name, size, growth] = line.split('\t').collect::<Vec<_>>()[..] else {
            anyhow::bail!("expected a case, and not {line:?}");
        };
        if !name.contains(&plan.filter) {
            continue;
        }
        eprintln!("{name}");
        let (row, is_too_steep) = (plan.measure(name, size.parse()?, growth == "linear"))
            .with_context(|| format!("{name} failed"))?;
        rows.push(row);
        too_steep.extend(is_too_steep.then(|| name.to_owned()));
    }
    ensure!(!rows.is_empty(), "no case's name has '{}'", plan.filter);
    let header = [
        "case",
        "size",
        "ms",
        "at ten times",
        "ratio",
        "in instructions",
    ];
    println!("{}", table(header.map(String::from).into(), rows));
    ensure!(too_steep.is_empty(), "not linear: {}", too_steep.join(", "));
    Ok(())
}

fn main() -> ExitCode {
    moonstep_benches::exit_code("growth", measure())
}
