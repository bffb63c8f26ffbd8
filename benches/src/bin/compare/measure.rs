//! Runs one process and says what it cost.
//!
//! Linux counts in a process's peak memory what it had before `exec`. A child of `posix_spawn` has
//! all of its parent's memory then, and a forked child only the pages that the parent wrote. So
//! children are forked, and their output goes to files, which keeps this process small.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use moonstep_benches::interpreter::Interpreter;
use wait4::Wait4;

use crate::plan::Run;

#[derive(Clone, Copy)]
pub struct Cost {
    /// User and system time.
    pub time: Duration,
    /// The most memory that was resident.
    pub peak_bytes: u64,
}

impl Cost {
    pub const WORST: Self = Self {
        time: Duration::MAX,
        peak_bytes: u64::MAX,
    };

    /// The lesser time and the lesser memory.
    pub fn least(self, other: Self) -> Self {
        Self {
            time: self.time.min(other.time),
            peak_bytes: self.peak_bytes.min(other.peak_bytes),
        }
    }
}

/// What a process wrote to one stream.
pub struct Output(File);

impl Output {
    fn new() -> Result<Self> {
        Ok(Self(
            tempfile::tempfile().context("cannot make a temporary file")?,
        ))
    }

    fn reader(&self) -> io::Result<BufReader<&File>> {
        (&self.0).rewind()?;
        Ok(BufReader::new(&self.0))
    }

    pub fn equals(&self, other: &Self) -> io::Result<bool> {
        let (mut left, mut right) = (self.reader()?, other.reader()?);
        loop {
            let (ours, theirs) = (left.fill_buf()?, right.fill_buf()?);
            let length = ours.len().min(theirs.len());
            if length == 0 || ours[..length] != theirs[..length] {
                return Ok(ours == theirs);
            }
            left.consume(length);
            right.consume(length);
        }
    }
}

/// Does a run from `folder`, and gives its cost and standard output.
pub fn measure(interpreter: &Interpreter, run: &Run, folder: &Path) -> Result<(Cost, Output)> {
    let (stdout, stderr) = (Output::new()?, Output::new()?);
    let mut command = interpreter.command();
    // This changes nothing, but `posix_spawn` cannot do it, so the child is forked.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::gid(&mut command, rustix::process::getgid().as_raw());
    let ending = command
        .args(&run.arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(stdout.0.try_clone()?)
        .stderr(stderr.0.try_clone()?)
        .spawn()
        .with_context(|| format!("cannot start {interpreter}"))?
        .wait4()?;
    if !ending.status.success() {
        let mut message = Vec::new();
        stderr.reader()?.read_to_end(&mut message)?;
        bail!(
            "{}\n{}",
            ending.status,
            String::from_utf8_lossy(&message).trim_end()
        );
    }
    let usage = ending.rusage;
    Ok((
        Cost {
            time: usage.utime + usage.stime,
            peak_bytes: usage.maxrss,
        },
        stdout,
    ))
}
