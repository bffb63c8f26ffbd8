//! A command that `sh` runs.

use std::ffi::OsStr;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Child, Command};
use std::{fs, io};

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

use super::signals::shield_from_interrupts;
use crate::host::ExitStatus;
use crate::host::wait::Patience;

pub struct Shell {
    pub child: Child,
}

impl Shell {
    pub fn command(line: &OsStr) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.arg0("sh").arg("-c").arg(line);
        shell
    }

    /// One that `is_shielded` ignores Ctrl-C.
    pub fn start(command: &mut Command, is_shielded: bool) -> io::Result<Self> {
        if is_shielded {
            shield_from_interrupts(command);
        }
        command.spawn().map(|child| Self { child })
    }

    /// Waits for it to end, and says whether it has. It gives up once patience has any end.
    pub fn await_exit(&self, patience: Patience) -> bool {
        let child = WaitId::Pid(Pid::from_child(&self.child));
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        while patience.end().is_none() {
            if !matches!(waitid(child.clone(), options), Err(Errno::INTR)) {
                return true;
            }
        }
        false
    }

    pub fn ending(status: process::ExitStatus) -> ExitStatus {
        match status.signal() {
            Some(signal) => ExitStatus::Signalled(signal),
            None => ExitStatus::Exited(status.code().unwrap_or_default()),
        }
    }

    /// Kills the shell and all that descends from it.
    ///
    /// They share our process group, so that they can use the terminal and hear Ctrl-C. So they are
    /// found by their parents, each of which is first stopped to keep it from starting more.
    pub fn end(&mut self) {
        let mut family = Vec::new();
        let mut generation = vec![Pid::from_child(&self.child)];
        // A failure means that the process has gone, or is not ours to end.
        while !generation.is_empty() {
            generation.retain(|&process| kill_process(process, Signal::STOP).is_ok());
            family.append(&mut generation);
            generation = children_of(&family);
            generation.retain(|process| !family.contains(process) && can_signal(*process));
        }
        for &process in family.iter().rev() {
            let _ = kill_process(process, Signal::KILL);
        }
        if !family.is_empty() {
            let _ = self.child.wait();
        }
    }
}

fn can_signal(process: Pid) -> bool {
    rustix::process::test_kill_process(process).is_ok()
}

fn children_of(parents: &[Pid]) -> Vec<Pid> {
    let number = |text: &[u8]| Pid::from_raw(str::from_utf8(text).ok()?.parse().ok()?);
    let as_child = |entry: fs::DirEntry| {
        let process = number(entry.file_name().as_encoded_bytes())?;
        // The line is `ID (NAME) STATE PARENT ...`, and a name may hold any byte.
        let line = fs::read(entry.path().join("stat")).ok()?;
        let fields = line.rsplit(|&byte| byte == b')').next()?;
        let parent = number(fields.split(|&byte| byte == b' ').nth(2)?)?;
        parents.contains(&parent).then_some(process)
    };
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(as_child).collect()
}
