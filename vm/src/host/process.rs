//! Shell commands that share the script's standard streams, wherever those lead.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process};

use super::device::Device;
use super::{Capture, ExitStatus, Pipe, posix, wait};

pub(super) struct Process {
    child: Child,
    /// Output bound for a capture waits in a file, which unlike a pipe can never block the child.
    spools: Vec<(File, Capture)>,
}

impl Process {
    /// Starts `command` on the given standard input, output and error, one of which `pipe` replaces.
    pub fn start(
        command: &OsStr,
        variables: &BTreeMap<String, Option<String>>,
        directory: Option<PathBuf>,
        streams: [&Device; 3],
        pipe: Option<Pipe>,
    ) -> io::Result<Self> {
        let mut spools = Vec::new();
        let mut connect = |device: &Device, is_piped: bool| -> io::Result<Stdio> {
            Ok(match device {
                _ if is_piped => Stdio::piped(),
                Device::Standard(_) => Stdio::inherit(),
                Device::Owned(descriptor) => descriptor.try_clone()?.into(),
                Device::Empty => Stdio::null(),
                Device::Capture(capture) => {
                    let spool = tempfile::tempfile()?;
                    spools.push((spool.try_clone()?, capture.clone()));
                    spool.into()
                }
            })
        };
        let [input, output, error] = streams;
        let mut shell = Command::new("/bin/sh");
        for (name, value) in variables {
            match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        if let Some(directory) = directory {
            shell.current_dir(directory);
        }
        if pipe.is_some() {
            posix::shield_from_pauses(&mut shell);
        }
        let child = shell
            .arg0("sh")
            .arg("-c")
            .arg(command)
            .stdin(connect(input, pipe == Some(Pipe::ToChild))?)
            .stdout(connect(output, pipe == Some(Pipe::FromChild))?)
            .stderr(connect(error, false)?)
            .spawn()?;
        Ok(Self { child, spools })
    }

    /// The script's end of the pipe.
    pub fn take_pipe(&mut self) -> Option<OwnedFd> {
        let input = self.child.stdin.take().map(OwnedFd::from);
        input.or_else(|| self.child.stdout.take().map(OwnedFd::from))
    }

    /// At the deadline it [ends](Self::end) the command, and fails as interrupted.
    pub fn wait(mut self, deadline: Option<Instant>) -> io::Result<ExitStatus> {
        let status = match deadline {
            Some(deadline) => wait::retry_until(deadline, || self.child.try_wait().transpose()),
            None => Some(self.child.wait()),
        };
        if status.is_none() {
            self.end();
        }
        for (mut spool, capture) in self.spools {
            spool.rewind()?;
            spool.read_to_end(&mut capture.bytes())?;
        }
        let status = status.ok_or(Errno::INTR)??;
        Ok(match status.signal() {
            Some(signal) => ExitStatus::Signalled(signal),
            None => ExitStatus::Exited(status.code().unwrap_or_default()),
        })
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
