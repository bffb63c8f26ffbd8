//! `moonstep sweep`: one run for each input, compared.

mod options;
mod table;

use std::error::Error;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use moonstep_debugger::sweep::{self, Progress, Report, Sweep};

pub use self::options::parse;

/// How often the line of progress is drawn, and so how long a sweep runs without one.
const DRAWING_INTERVAL: Duration = Duration::from_millis(100);

const ERASE_LINE: &str = "\r\x1b[K";

pub struct Options {
    sweep: Sweep,
    is_json: bool,
}

pub fn work(conditions: &crate::conditions::Conditions) -> ExitCode {
    crate::fail(sweep::work(conditions).to_string().as_bytes())
}

/// A sweep that finds failures has done its job, and one that meets its time limit has not.
pub fn run(options: &Options) -> ExitCode {
    match describe(options) {
        Ok((report, text)) => match crate::show(text.as_bytes()) {
            _ if report.timed_out => {
                let seconds = options.sweep.time.as_secs_f64();
                let message = format!(
                    "time limit reached: the sweep needs more than the {seconds} s that --timeout allows"
                );
                crate::fail(message.as_bytes())
            }
            code => code,
        },
        Err(error) => crate::fail(error.to_string().as_bytes()),
    }
}

fn describe(Options { sweep, is_json }: &Options) -> Result<(Report, String), Box<dyn Error>> {
    let report = run_with_progress(sweep)?;
    let text = if *is_json {
        serde_json::to_string_pretty(&report)?
    } else {
        table::lines(sweep, &report).join("\n")
    };
    Ok((report, text + "\n"))
}

fn run_with_progress(sweep: &Sweep) -> Result<Report, moonstep_debugger::Error> {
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
        true
    });
    if drawings > 0 {
        draw("");
    }
    report
}
