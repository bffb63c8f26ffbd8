//! A program in a process of its own, which ends with whoever started it.
//!
//! The child leads a process group, so that its own children can be ended with it. Its standard
//! input is a socket to the parent. However the parent ends, the child finds that socket closed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{
    Pid, Signal, getpgrp, getpid, kill_current_process_group, kill_process_group,
};

/// Changes to the environment. None removes a variable.
pub type Environment = BTreeMap<String, Option<String>>;

/// The command that starts a process to run a program in.
#[derive(Clone, Debug)]
pub struct ChildCommand {
    /// The executable.
    pub program: PathBuf,
    /// Its first arguments.
    pub arguments: Vec<String>,
}

impl ChildCommand {
    /// Starts it in `folder`. With no `output` for its two streams, it has only our standard error.
    pub(crate) fn start(
        &self,
        folder: &Path,
        environment: &Environment,
        output: Option<PipeWriter>,
    ) -> io::Result<(UnixStream, Group)> {
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(folder);
        command.stdin(OwnedFd::from(theirs));
        match output {
            Some(pipe) => command.stdout(pipe.try_clone()?).stderr(pipe),
            None => command.stdout(Stdio::null()),
        };
        for (name, value) in environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok((ours, Group(Some(command.process_group(0).spawn()?))))
    }
}

/// A child and all that it has started. Dropping it ends them.
pub(crate) struct Group(Option<Child>);

impl Group {
    /// Ends them now. The first call says how the child ended.
    pub fn end(&mut self) -> Option<ExitStatus> {
        let mut child = self.0.take()?;
        // Until the child is waited for, its number cannot have gone to another group.
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        child.wait().ok()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

/// The number that a shell gives for how a process ended.
pub(crate) fn shell_code(status: ExitStatus) -> i32 {
    let signalled = status.signal().map(|signal| 128 + signal);
    status.code().or(signalled).unwrap_or(1)
}

/// In the child: the socket to the parent. Standard input is empty from now on.
pub(crate) fn take_connection() -> io::Result<UnixStream> {
    let connection = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(connection.into())
}

/// In the child: ends it and its children, if they have a group to themselves.
pub(crate) fn end_own_group() {
    if getpgrp() == getpid() {
        let _ = kill_current_process_group(Signal::KILL);
    }
}
