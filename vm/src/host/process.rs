//! Shell commands that share the script's standard streams, wherever those lead.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};

use super::device::Device;
use super::platform::Shell;
use super::wait::{self, Patience};
use super::{Capture, ExitStatus, HostError, Pipe, interrupt};

pub(super) struct Process {
    shell: Shell,
    /// Output bound for a capture waits in a file, which unlike a pipe can never block the child.
    spools: Vec<(File, Capture)>,
}

impl Process {
    /// Starts `command` on the given standard input, output and error, or on the end of a pipe in
    /// place of one of them.
    pub fn start(
        mut command: Command,
        streams: [&Device; 3],
        mut pipe: Option<(Pipe, Stdio)>,
    ) -> io::Result<Self> {
        let is_shielded = pipe.is_some() && interrupt::only_pauses();
        let mut spools = Vec::new();
        let mut connect = |device: &Device, role: Option<Pipe>| -> io::Result<Stdio> {
            Ok(match device {
                _ if let Some((_, end)) = pipe.take_if(|(it, _)| Some(*it) == role) => end,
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
        command
            .stdin(connect(input, Some(Pipe::ToChild))?)
            .stdout(connect(output, Some(Pipe::FromChild))?)
            .stderr(connect(error, None)?);
        let shell = Shell::start(&mut command, is_shielded)?;
        Ok(Self { shell, spools })
    }

    /// At the deadline it [ends](Self::end) the command, which after Ctrl-C runs on.
    pub fn wait(&mut self, patience: Patience) -> Result<ExitStatus, HostError> {
        let status = if self.shell.await_exit(patience) {
            Some(self.shell.child.wait())
        } else {
            wait::retry(patience, || self.shell.child.try_wait().transpose())
        };
        match status {
            None if wait::has_passed(patience.deadline) => self.end(),
            None => return Err(HostError::INTERRUPTED),
            Some(_) => {}
        }
        for (mut spool, capture) in self.spools.drain(..) {
            spool.rewind()?;
            spool.read_to_end(&mut capture.bytes())?;
        }
        Ok(Shell::ending(status.ok_or(HostError::INTERRUPTED)??))
    }

    /// Kills the shell and all that descends from it.
    pub fn end(&mut self) {
        // The number of one that has been waited for may be another's by now.
        if let Ok(None) = self.shell.child.try_wait() {
            self.shell.end();
        }
    }
}
