//! Times every feature through each interface that offers it, on a small and a large input.
//!
//! ```text
//! cargo build --release && target/release/latency target/release/moonstep [FILTER]
//! ```
//!
//! The cases are in `benches/latency/cases.txt`. `FILTER` is a part of `SCENE/INTERFACE`. The command
//! fails if an answer is not the expected one, or if a median is over its limit.

mod adapter;
mod cases;
mod command_line;
#[cfg(unix)]
mod prompt;
mod tools;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Child, Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use moonstep_benches::{exit_code, printable, table};
use tempfile::TempDir;

use adapter::{Adapter, Start};
use cases::{FEW, FOLDER, Scene, Step};
use command_line::CommandLine;
use tools::Tools;

/// How long a program runs before each pause, which is enough for a flood to fill every pipe.
const RUN_TIME: Duration = Duration::from_millis(20);

/// A step is not made again once it has taken this long in all.
const STEP_TIME: Duration = Duration::from_millis(200);

/// One way to use Moonstep.
trait Interface {
    /// Carries out a step, and gives the answer, or `None` if this interface does not offer it.
    /// A refusal is an error.
    fn perform(&mut self, verb: &str, rest: &str) -> Result<Option<String>>;

    /// Lets the program run on, if there is one, and does not wait for it.
    fn resume(&mut self) -> Result<()> {
        Ok(())
    }
}

type Open = fn(Place) -> Box<dyn Interface + '_>;

const INTERFACES: &[(&str, Open)] = &[
    #[cfg(unix)]
    ("pipe", |place| Box::new(prompt::Prompt::new(place, false))),
    #[cfg(unix)]
    ("terminal", |place| {
        Box::new(prompt::Prompt::new(place, true))
    }),
    ("dap", |place| Box::new(Adapter::new(place, Start::Launch))),
    ("listen", |place| {
        Box::new(Adapter::new(place, Start::Listen))
    }),
    ("embedded", |place| {
        Box::new(Adapter::new(place, Start::Embed))
    }),
    ("mcp", |place| Box::new(Tools::new(place))),
    ("command", |place| Box::new(CommandLine(place))),
];

/// The binary, and a folder with a scene's `main.lua`.
#[derive(Clone, Copy)]
struct Place<'a> {
    moonstep: &'a Path,
    folder: &'a Path,
}

impl Place<'_> {
    /// `options` are split at spaces.
    fn command(self, options: &str) -> Command {
        let mut command = Command::new(self.moonstep);
        command.args(options.split_whitespace());
        command.current_dir(self.folder);
        command
    }
}

/// A child that is ended when it is dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The median time of a step in milliseconds, if it is offered.
fn time<'a>(
    step: &Step,
    interface: &mut Box<dyn Interface + 'a>,
    open: impl Fn() -> Box<dyn Interface + 'a>,
) -> Result<Option<f64>> {
    let mut times = Vec::new();
    while times.len() < step.count && times.iter().sum::<Duration>() < STEP_TIME {
        if step.verb == "launch" {
            *interface = open();
        } else if step.verb == "pause" {
            interface.resume()?;
            thread::sleep(RUN_TIME);
        }
        let start = Instant::now();
        let Some(answer) = interface.perform(&step.verb, &step.rest)? else {
            return Ok(None);
        };
        times.push(start.elapsed());
        let expected = &step.expected;
        ensure!(
            answer.contains(expected),
            "no '{expected}' in {answer:.600}"
        );
    }
    times.sort();
    Ok(Some(times[times.len() / 2].as_secs_f64() * 1e3))
}

/// The times of each interface: first the small, then the large.
type Cells = BTreeMap<&'static str, Vec<String>>;

#[derive(Default)]
struct Report {
    /// Each is of a feature and an input.
    rows: Vec<([String; 2], Cells)>,
    faults: Vec<String>,
}

impl Report {
    /// Takes an interface through a scene.
    fn play(
        &mut self,
        scene: &Scene,
        size: usize,
        place: Place,
        (name, open): (&'static str, Open),
    ) -> Result<()> {
        let mut interface = open(place);
        for step in scene.steps(size)? {
            let time = time(&step, &mut interface, || open(place));
            match time.with_context(|| format!("{} {}", step.verb, step.rest))? {
                None if step.feature.is_empty() => break,
                Some(time) if !step.feature.is_empty() => {
                    if time > step.limit {
                        let Step { feature, limit, .. } = &step;
                        (self.faults).push(format!("{feature} takes over {limit} ms in {name}"));
                    }
                    self.add([step.feature, scene.input.clone()], name, time);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, title: [String; 2], interface: &'static str, time: f64) {
        let row = self.rows.iter().position(|(other, _)| *other == title);
        let row = row.unwrap_or_else(|| {
            self.rows.push((title, BTreeMap::new()));
            self.rows.len() - 1
        });
        let digits = usize::from(time < 10.0) + usize::from(time < 1.0);
        let cell = self.rows[row].1.entry(interface).or_default();
        cell.push(format!("{time:.digits$}"));
    }

    fn table(&self) -> String {
        let names = INTERFACES.iter().map(|&(name, _)| name);
        let rows = self.rows.iter().map(|(title, cells)| {
            let cell = |name| {
                cells
                    .get(name)
                    .map_or(String::new(), |times| times.join(" / "))
            };
            title
                .iter()
                .cloned()
                .chain(names.clone().map(cell))
                .collect()
        });
        let header = ["ms, small / large", "input"]
            .into_iter()
            .chain(names.clone());
        table(header.map(String::from).collect(), rows.collect())
    }
}

fn measure(moonstep: &Path, filter: &str) -> Result<()> {
    let mut report = Report::default();
    for scene in cases::read()? {
        let is_wanted =
            |(name, _): &(&str, Open)| format!("{}/{name}", scene.name).contains(filter);
        let wanted: Vec<_> = INTERFACES.iter().copied().filter(is_wanted).collect();
        for size in scene.sizes.into_iter().filter(|_| !wanted.is_empty()) {
            let scratch = TempDir::new().context("cannot make a scratch folder")?;
            let folder = &scratch.path().canonicalize()?;
            let place = Place { moonstep, folder };
            let mut writer = place.command("");
            writer.arg(Path::new(FOLDER).join("programs.lua"));
            command_line::output(writer.arg(&scene.name).arg(size.to_string()))?;
            for &interface in &wanted {
                if let Err(error) = report.play(&scene, size, place, interface) {
                    let (scene, interface) = (&scene.name, interface.0);
                    (report.faults).push(format!("{scene}/{interface} of {size}: {error:#}"));
                }
                // Each interface starts with nothing saved, and most leave nothing to remove.
                let _ = fs::remove_dir_all(folder.join(".moonstep"));
            }
        }
    }
    ensure!(
        report.rows.len() + report.faults.len() > 0,
        "nothing matches '{filter}'"
    );
    println!("{}", printable(&report.table()));
    println!("\n\\* At most {FEW} on a terminal and in the agent tools.");
    ensure!(report.faults.is_empty(), "{}", report.faults.join("\n"));
    Ok(())
}

fn run() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match &arguments[..] {
        [word] if word == adapter::HOST => adapter::host(),
        [moonstep, filter @ ..] if filter.len() < 2 && !moonstep.starts_with('-') => {
            measure(&std::path::absolute(moonstep)?, &filter.concat())
        }
        _ => bail!("usage: latency MOONSTEP [FILTER]"),
    }
}

fn main() -> ExitCode {
    exit_code("latency", run())
}
