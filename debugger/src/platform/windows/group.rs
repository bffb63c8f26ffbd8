//! A child in a job, so that its own children can be ended with it.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::OnceLock;

use moonstep_vm::host::Job;
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

/// The child's own, which it can end after its parent has gone.
static OWN_JOB: OnceLock<Job> = OnceLock::new();

pub struct Leader(Child, Job);

impl Leader {
    /// The child starts nothing before it is spoken to, so none of its own can miss the job.
    pub fn start(command: &mut Command) -> io::Result<Self> {
        // The flag keeps our Ctrl-C from it.
        let mut child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        let job = Job::of(&child).inspect_err(|_| drop(child.kill()))?;
        Ok(Self(child, job))
    }

    /// Ends the group, and says how the child ended.
    pub fn end(mut self) -> io::Result<ExitStatus> {
        self.1.end();
        self.0.wait()
    }
}

/// The number that a shell gives for how a process ended.
pub fn shell_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}

/// In the child: makes [`end_own_group`] reach all that it starts from now on.
pub(super) fn lead_own_group() -> io::Result<()> {
    let job = Job::of_this_process()?;
    OWN_JOB.get_or_init(|| job);
    Ok(())
}

/// In the child: ends it and its children.
pub fn end_own_group() {
    OWN_JOB.get().into_iter().for_each(Job::end);
}
