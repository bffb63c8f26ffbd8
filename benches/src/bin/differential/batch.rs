//! Runs many programs in one process.

use std::io::{Seek, Write};
use std::process::Stdio;

use anyhow::{Context, Result};
use moonstep_benches::interpreter::Interpreter;

const DRIVER: &str = include_str!("driver.lua");
/// Far more than a batch needs. It turns a program that hangs into a difference.
#[cfg(target_os = "linux")]
const MAX_CPU_SECONDS: u64 = 60;

/// How a program ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// With an error that it did not catch.
    Failed,
    /// It did not compile, or it took the interpreter down.
    Broken,
}

/// What a program printed, with a last line on how it ended.
#[derive(PartialEq, Eq)]
pub struct Log(pub Vec<u8>);

impl Log {
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.0.split_inclusive(|&byte| byte == b'\n')
    }

    pub fn ending(&self) -> Ending {
        match self.lines().rfind(|line| line.starts_with(b"\x01")) {
            Some(line) if line[1..].starts_with(b"finished") => Ending::Finished,
            Some(line) if line[1..].starts_with(b"failed") => Ending::Failed,
            _ => Ending::Broken,
        }
    }
}

/// The log of each program. If one ends the process, the rest get a new one.
pub fn run(interpreter: &Interpreter, programs: &[String]) -> Result<Vec<Log>> {
    let mut logs = Vec::new();
    while logs.len() < programs.len() {
        logs.extend(run_until_crash(interpreter, &programs[logs.len()..])?);
    }
    Ok(logs)
}

fn run_until_crash(interpreter: &Interpreter, programs: &[String]) -> Result<Vec<Log>> {
    let mut list = tempfile::tempfile()?;
    for program in programs {
        write!(list, "{}\n{program}", program.len())?;
    }
    list.rewind()?;
    let child = (interpreter.command().args(["-e", DRIVER]))
        .stdin(list)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {interpreter}"))?;
    // Only Linux can limit another process.
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Pid, Resource, Rlimit, prlimit};
        let limit = Rlimit {
            current: Some(MAX_CPU_SECONDS),
            maximum: Some(MAX_CPU_SECONDS),
        };
        prlimit(Some(Pid::from_child(&child)), Resource::Cpu, limit)?;
    }
    let output = child.wait_with_output()?;

    let pieces = output.stdout.split(|&byte| byte == 0);
    let mut logs: Vec<_> = pieces.map(|log| Log(log.to_vec())).collect();
    if logs.len() > programs.len() {
        logs.truncate(programs.len());
    } else if let Some(Log(unfinished)) = logs.last_mut() {
        let message = String::from_utf8_lossy(&output.stderr);
        writeln!(unfinished, "{}: {message:?}", output.status)?;
    }
    Ok(logs)
}
