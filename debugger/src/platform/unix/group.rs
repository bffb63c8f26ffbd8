//! A child that leads a process group, so that its own children can be ended with it.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use rustix::process::{
    Pid, Signal, getpgrp, getpid, kill_current_process_group, kill_process_group,
};

pub struct Leader(Child);

impl Leader {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        command.process_group(0).spawn().map(Self)
    }

    /// Ends the group, and says how the child ended.
    pub fn end(mut self) -> io::Result<ExitStatus> {
        // Until the child is waited for, its number cannot have gone to another group.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        self.0.wait()
    }
}

/// The number that a shell gives for how a process ended.
pub fn shell_code(status: ExitStatus) -> i32 {
    let signalled = status.signal().map(|signal| 128 + signal);
    status.code().or(signalled).unwrap_or(1)
}

/// In the child: ends it and its children, if they have a group to themselves.
pub fn end_own_group() {
    if getpgrp() == getpid() {
        let _ = kill_current_process_group(Signal::KILL);
    }
}
