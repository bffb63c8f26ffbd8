//! `moonstep sweep`: one run for each input, compared.

mod options;
mod table;

use std::error::Error;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use moonstep_debugger::escaped;
use moonstep_debugger::sweep::{self, Progress, Report, Sweep};
use moonstep_vm::host::{self, Host, SystemHost};

use crate::terminal;

pub use self::options::{Options, parse};

/// How often the line of progress is drawn, and so how long a sweep runs without one.
const DRAWING_INTERVAL: Duration = Duration::from_millis(100);

const ERASE_LINE: &str = "\r\x1b[K";

/// A sweep that finds failures has done its job, and one that is cut short has not.
pub fn run(options: &Options) -> ExitCode {
    let outcome = match options {
        Options::Sweep { sweep, is_json } => try_run(sweep, *is_json),
        Options::Worker(conditions) => Err(sweep::work(conditions).into()),
    };
    outcome.unwrap_or_else(|error| terminal::fail(error.to_string().as_bytes()))
}

fn try_run(sweep: &Sweep, is_json: bool) -> Result<ExitCode, Box<dyn Error>> {
    let (mut host, mut is_interrupted) = (SystemHost::new(), false);
    host::catch_next_interrupt();
    let mut report = run_with_progress(sweep, || {
        is_interrupted |= host.take_interrupt();
        !is_interrupted
    })?;
    report.timed_out &= !is_interrupted;
    let text = if is_json {
        as_json(&report)?
    } else {
        table::lines(sweep, &report).join("\n")
    };
    let code = terminal::show((text + "\n").as_bytes());
    let seconds = sweep.time.as_secs_f64();
    match (is_interrupted, report.timed_out) {
        (true, _) => Err("interrupted!".into()),
        (_, true) if !report.has_met_limit => Err(format!(
            "out of time: a run was ended early, to fit the others in the {seconds} s that --timeout allows"
        )
        .into()),
        (_, true) => Err(format!(
            "time limit reached: the sweep needs more than the {seconds} s that --timeout allows"
        )
        .into()),
        _ => Ok(code),
    }
}

/// What a terminal would obey gets JSON's own escapes, so the text means the same wherever it goes.
fn as_json(report: &Report) -> serde_json::Result<String> {
    let mut text = String::new();
    for character in serde_json::to_string_pretty(report)?.chars() {
        let is_plain = || escaped(character.to_string()).starts_with(character);
        if character <= '~' || is_plain() {
            text.push(character);
        } else {
            let units = character.encode_utf16(&mut [0; 2]).to_vec();
            text.extend(units.iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    Ok(text)
}

fn run_with_progress(
    sweep: &Sweep,
    mut goes_on: impl FnMut() -> bool,
) -> Result<Report, moonstep_debugger::Error> {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    let is_shown = io::stderr().is_terminal() && !is_dumb;
    // Progress that cannot be shown is no loss.
    let draw = |text: &str| drop(write!(io::stderr(), "{ERASE_LINE}{text}"));
    let (start, mut drawings) = (Instant::now(), 0);
    let report = sweep.run(|Progress { done, failed }| {
        if is_shown && start.elapsed() > DRAWING_INTERVAL * (drawings + 1) {
            let (all, seconds) = (sweep.inputs.len(), start.elapsed().as_secs());
            draw(&format!(
                "{done} of {all} done, {failed} failed, {seconds} s"
            ));
            drawings += 1;
        }
        goes_on()
    });
    if drawings > 0 {
        draw("");
    }
    report
}
