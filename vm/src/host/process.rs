//! Shell commands that share the script's standard streams, wherever those lead.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};

use super::stream::Device;
use super::{Capture, ExitStatus, Pipe, posix};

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

    pub fn wait(mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait()?;
        for (mut spool, capture) in self.spools {
            spool.rewind()?;
            spool.read_to_end(&mut capture.bytes())?;
        }
        Ok(match status.signal() {
            Some(signal) => ExitStatus::Signalled(signal),
            None => ExitStatus::Exited(status.code().unwrap_or_default()),
        })
    }
}
