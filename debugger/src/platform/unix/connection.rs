//! A connection between two of our processes, and the pipe of a program's output.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{ioctl_fionread, retry_on_intr};

/// On macOS, `poll` refuses a time of more than 24 days.
const LONGEST_POLL: Duration = Duration::from_secs(86_400);

pub type Connection = std::os::unix::net::UnixStream;

/// Makes `connection` a child's standard input. With no `output` for its two other streams, it has
/// only our standard error.
pub fn give_connection(
    command: &mut Command,
    connection: Connection,
    output: Option<PipeWriter>,
) -> io::Result<()> {
    command.stdin(OwnedFd::from(connection));
    match output {
        Some(pipe) => command.stdout(pipe.try_clone()?).stderr(pipe),
        None => command.stdout(Stdio::null()),
    };
    Ok(())
}

/// In the child: the connection to the parent. Standard input is empty from now on.
pub fn take_connection() -> io::Result<Connection> {
    let connection = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(connection.into())
}

/// Makes `pipe` the process's standard output and error.
#[cfg(feature = "dap")]
pub fn redirect_output(pipe: PipeWriter) -> io::Result<()> {
    rustix::stdio::dup2_stdout(&pipe)?;
    Ok(rustix::stdio::dup2_stderr(&pipe)?)
}

/// Waits until a read of either would not wait, and says of which that is so. A very long wait
/// may end early, with neither.
pub fn await_input(
    connection: Option<&Connection>,
    pipe: Option<&PipeReader>,
    time: Duration,
) -> io::Result<[bool; 2]> {
    let sources = [connection.map(AsFd::as_fd), pipe.map(AsFd::as_fd)];
    let wanted = sources
        .iter()
        .flatten()
        .map(|it| PollFd::new(it, PollFlags::IN));
    let mut wanted = Vec::from_iter(wanted);
    let time = Timespec::try_from(time.min(LONGEST_POLL)).ok();
    retry_on_intr(|| poll(&mut wanted, time.as_ref()))?;
    let mut ready = wanted.iter().map(|it| !it.revents().is_empty());
    Ok(sources.map(|source| source.is_some() && ready.next() == Some(true)))
}

/// How many bytes a pipe holds now.
pub fn bytes_waiting(pipe: &PipeReader) -> usize {
    ioctl_fionread(pipe).unwrap_or(0) as usize
}
