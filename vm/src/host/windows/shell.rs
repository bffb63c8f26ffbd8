//! A command that `cmd` runs.

#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{self, Child, Command};
use std::{env, io};

use windows_sys::Win32::Foundation::WAIT_TIMEOUT;
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, WaitForSingleObject,
};

use super::{Job, threads};
use crate::host::ExitStatus;
use crate::host::wait::Patience;

/// How often a wait for the shell looks for a Ctrl-C.
const GLANCE_MILLISECONDS: u32 = 20;

pub struct Shell {
    pub child: Child,
    /// None if the system would not let it join one.
    job: Option<Job>,
}

impl Shell {
    /// The line goes unquoted, as C's `system` passes it.
    pub fn command(line: &OsStr) -> Command {
        let mut shell = Command::new(env::var_os("COMSPEC").unwrap_or("cmd.exe".into()));
        shell.arg("/c").raw_arg(line);
        shell
    }

    /// One that `is_shielded` ignores Ctrl-C.
    pub fn start(command: &mut Command, is_shielded: bool) -> io::Result<Self> {
        let shield = if is_shielded {
            CREATE_NEW_PROCESS_GROUP
        } else {
            0
        };
        // It must start nothing before it is in the job.
        let child = command.creation_flags(CREATE_SUSPENDED | shield).spawn()?;
        let job = Job::of(&child).ok();
        let mut shell = Self { child, job };
        threads::resume(&shell.child).inspect_err(|_| shell.end())?;
        Ok(shell)
    }

    /// Waits for it to end, and says whether it has. It gives up once patience has any end.
    pub fn await_exit(&self, patience: Patience) -> bool {
        let child = self.child.as_raw_handle();
        while patience.end().is_none() {
            // SAFETY: the handle is open.
            if unsafe { WaitForSingleObject(child, GLANCE_MILLISECONDS) } != WAIT_TIMEOUT {
                return true;
            }
        }
        false
    }

    pub fn ending(status: process::ExitStatus) -> ExitStatus {
        ExitStatus::Exited(status.code().unwrap_or_default())
    }

    /// Kills the shell and all that descends from it.
    pub fn end(&mut self) {
        self.job.iter().for_each(Job::end);
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
