//! What to run, as the command line says it.

use std::ffi::OsString;
use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lexopt::prelude::*;
use moonstep_benches::interpreter::Interpreter;

pub const USAGE: &str = "\
usage: compare [OPTIONS] FOLDER LABEL=COMMAND...

Runs each *.lua of FOLDER, from that folder, on every interpreter in turn. Prints CPU time (user
and system) and peak memory as ratios to the first interpreter's.

  -n, --rounds N       take the best of N rounds (default 5)
  -r, --runs FILE      do the runs that FILE lists, one `NAME: ARGUMENTS` a line
  -c, --check-output   fail if a run's standard output differs from the first interpreter's
      --chart FILE     also draw the ratios of time, as SVG
  -h, --help           print this

example: compare benches/programs lua=lua5.4 'luajit=luajit -joff' moonstep=target/release/moonstep
";

const DEFAULT_ROUNDS: NonZeroU32 = NonZeroU32::new(5).unwrap();

pub struct Plan {
    pub folder: PathBuf,
    /// The first is the baseline.
    pub interpreters: Vec<Contestant>,
    pub runs: Vec<Run>,
    pub rounds: NonZeroU32,
    pub checks_output: bool,
    pub chart: Option<PathBuf>,
}

pub struct Contestant {
    pub label: String,
    pub interpreter: Interpreter,
}

/// A script and its arguments.
pub struct Run {
    pub name: String,
    pub arguments: Vec<OsString>,
}

impl Plan {
    /// Gives `None` if help is asked for.
    pub fn from_command_line() -> Result<Option<Self>> {
        let (mut folder, mut list, mut chart) = (None, None, None);
        let (mut rounds, mut checks_output) = (DEFAULT_ROUNDS, false);
        let mut interpreters = Vec::new();
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Short('n') | Long("rounds") => rounds = parser.value()?.parse()?,
                Short('r') | Long("runs") => list = Some(PathBuf::from(parser.value()?)),
                Short('c') | Long("check-output") => checks_output = true,
                Long("chart") => chart = Some(PathBuf::from(parser.value()?)),
                Short('h') | Long("help") => return Ok(None),
                Value(path) if folder.is_none() => folder = Some(PathBuf::from(path)),
                Value(text) => interpreters.push(text.parse_with(Contestant::parse)?),
                _ => return Err(argument.unexpected().into()),
            }
        }
        let folder = (folder.filter(|_| !interpreters.is_empty()))
            .with_context(|| format!("name a folder and an interpreter\n{USAGE}"))?;
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let (origin, runs) = match &list {
            Some(list) => (list, listed_runs(list)),
            None => (&folder, scripts_in(&folder)),
        };
        let runs = runs.with_context(|| format!("cannot read {}", origin.display()))?;
        ensure!(!runs.is_empty(), "{} has nothing to run", origin.display());
        Ok(Some(Self {
            folder,
            interpreters,
            runs,
            rounds,
            checks_output,
            chart,
        }))
    }
}

impl Contestant {
    fn parse(text: &str) -> Result<Self> {
        let (label, command) = text.split_once('=').context("expected LABEL=COMMAND")?;
        Ok(Self {
            label: label.into(),
            interpreter: command.parse()?,
        })
    }
}

impl Run {
    fn parse(line: &str) -> Result<Self> {
        let (name, arguments) = line.split_once(':').context("expected NAME: ARGUMENTS")?;
        let arguments = shell_words::split(arguments)?;
        ensure!(!arguments.is_empty(), "{name} names no script");
        Ok(Self {
            name: name.into(),
            arguments: arguments.into_iter().map(OsString::from).collect(),
        })
    }
}

fn listed_runs(list: &Path) -> Result<Vec<Run>> {
    (fs::read_to_string(list)?.lines().map(str::trim).zip(1..))
        .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
        .map(|(line, number)| Run::parse(line).with_context(|| format!("line {number}")))
        .collect()
}

fn scripts_in(folder: &Path) -> Result<Vec<Run>> {
    let mut runs = Vec::new();
    for entry in fs::read_dir(folder)? {
        // With the dot, no file's name is taken for a flag.
        let script = Path::new(".").join(entry?.file_name());
        if script.extension() == Some("lua".as_ref()) && folder.join(&script).is_file() {
            let name = script.file_stem().unwrap_or_default().display().to_string();
            runs.push(Run {
                name,
                arguments: vec![script.into()],
            });
        }
    }
    runs.sort_by(|left, right| left.name.cmp(&right.name));
    Ok(runs)
}
