//! Runs generated programs on two interpreters, and compares all that they print.

mod batch;

use std::fs;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use lexopt::prelude::*;
use moonstep_benches::generator;
use moonstep_benches::interpreter::Interpreter;

use batch::{Ending, Log};

const USAGE: &str = "\
usage: differential [OPTIONS] REFERENCE MOONSTEP

Runs generated programs on both commands, and compares their output and errors. For a program
that differs, prints its seed and the first line that differs, and saves it with both logs.

  -n, --count N     run N programs (default 1000)
  -s, --seed N      start from seed N (default 0)
  -o, --out FOLDER  save there (default target/differential)
  -h, --help        print this

example: differential -n 100000 lua5.4 target/release/moonstep";

/// How many programs share a process.
const BATCH_SIZE: usize = 250;
/// The run ends once this many programs have differed.
const MAX_DIFFERENCES: usize = 20;

struct Plan {
    reference: Interpreter,
    subject: Interpreter,
    seeds: Range<u64>,
    folder: PathBuf,
}

/// What the reference did, and how often the subject did something else.
#[derive(Default)]
struct Tally {
    programs: usize,
    failed: usize,
    lines: usize,
    caught: usize,
    differences: usize,
}

/// Gives `None` if help is asked for.
fn read_command_line() -> Result<Option<Plan>> {
    let (mut first, mut count) = (0u64, 1000);
    let mut folder = PathBuf::from("target/differential");
    let mut commands = Vec::new();
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Short('n') | Long("count") => count = parser.value()?.parse()?,
            Short('s') | Long("seed") => first = parser.value()?.parse()?,
            Short('o') | Long("out") => folder = parser.value()?.into(),
            Short('h') | Long("help") => return Ok(None),
            Value(command) => commands.push(command.parse()?),
            _ => return Err(argument.unexpected().into()),
        }
    }
    let Ok([reference, subject]) = <[Interpreter; 2]>::try_from(commands) else {
        bail!("name two interpreters\n{USAGE}");
    };
    ensure!(count > 0, "the count must be at least 1");
    let end = first.checked_add(count).context("the seed is too large")?;
    Ok(Some(Plan {
        reference,
        subject,
        seeds: first..end,
        folder,
    }))
}

/// Saves a program and its logs, and gives the program's path.
fn save(plan: &Plan, seed: u64, program: &str, logs: [&Log; 2]) -> Result<PathBuf> {
    let path = plan.folder.join(format!("{seed}.lua"));
    fs::create_dir_all(&plan.folder)
        .and_then(|()| fs::write(&path, program))
        .and_then(|()| fs::write(path.with_extension("expected"), &logs[0].0))
        .and_then(|()| fs::write(path.with_extension("actual"), &logs[1].0))
        .with_context(|| format!("cannot save {}", path.display()))?;
    Ok(path)
}

fn print_first_difference(expected: &Log, actual: &Log) {
    let pairs = expected.lines().zip(actual.lines());
    let same = pairs.take_while(|(left, right)| left == right).count();
    for (label, log) in [("expected", expected), ("actual  ", actual)] {
        let line = log.lines().nth(same).unwrap_or_default().trim_ascii_end();
        let line = line.escape_ascii().to_string().replace("\\'", "'");
        println!("  {label} {}", line.replace("\\\"", "\""));
    }
}

fn check_batch(plan: &Plan, seeds: Range<u64>, tally: &mut Tally) -> Result<()> {
    let programs: Vec<_> = seeds.clone().map(generator::program).collect();
    let expected = batch::run(&plan.reference, &programs)?;
    let actual = batch::run(&plan.subject, &programs)?;
    for ((seed, program), (expected, actual)) in
        seeds.zip(&programs).zip(expected.iter().zip(&actual))
    {
        let ending = expected.ending();
        if ending == Ending::Broken {
            let path = save(plan, seed, program, [expected, actual])?;
            let last = expected.lines().next_back().unwrap_or_default();
            let reason = last.trim_ascii_end().escape_ascii();
            bail!("the reference cannot run {}: {reason}", path.display());
        }
        tally.programs += 1;
        tally.failed += usize::from(ending == Ending::Failed);
        tally.lines += expected.lines().count();
        tally.caught += (expected.lines())
            .filter(|line| line.starts_with(b"false \"program:"))
            .count();
        if expected != actual {
            let path = save(plan, seed, program, [expected, actual])?;
            println!("seed {seed} differs: {}", path.display());
            print_first_difference(expected, actual);
            tally.differences += 1;
            if tally.differences == MAX_DIFFERENCES {
                break;
            }
        }
    }
    Ok(())
}

fn compare() -> Result<()> {
    let Some(plan) = read_command_line()? else {
        println!("{USAGE}");
        return Ok(());
    };
    let mut tally = Tally::default();
    for first in plan.seeds.clone().step_by(BATCH_SIZE) {
        let end = first.saturating_add(BATCH_SIZE as u64).min(plan.seeds.end);
        check_batch(&plan, first..end, &mut tally)?;
        if tally.differences == MAX_DIFFERENCES {
            break;
        }
    }
    println!(
        "{} programs printed {} lines and caught {} errors; {:.1}% ended in an error; {} differed",
        tally.programs,
        tally.lines,
        tally.caught,
        100.0 * tally.failed as f64 / tally.programs as f64,
        tally.differences
    );
    ensure!(tally.differences == 0, "the interpreters disagree");
    Ok(())
}

fn main() -> ExitCode {
    moonstep_benches::exit_code("differential", compare())
}
