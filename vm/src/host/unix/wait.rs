//! Waiting for a descriptor, a deadline, Ctrl-C and a wake, all at once.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use smallvec::SmallVec;

use crate::host::wait::{Patience, has_passed};
use crate::host::{HostError, wake};

/// The longest that every system's `poll` waits, with room to spare.
const LONGEST_POLL: Duration = Duration::from_secs(86_400);

/// It holds one byte while the waker is set.
static WAKES: OnceLock<(PipeReader, PipeWriter)> = OnceLock::new();

pub fn prepare_for_wakes() -> io::Result<()> {
    let pipe = io::pipe()?;
    WAKES.get_or_init(|| pipe);
    Ok(())
}

/// Tells the waits that the waker has changed.
pub fn announce_wake(is_set: bool) {
    // One byte through a pipe whose two ends are ours can neither wait nor fail.
    let _ = match WAKES.get() {
        Some((_, writer)) if is_set => (&*writer).write_all(&[0]),
        Some((reader, _)) => (&*reader).read_exact(&mut [0]),
        None => Ok(()),
    };
}

/// What can be read while a wake is set, if a wait is to end for one.
fn wakes<'a>() -> Option<BorrowedFd<'a>> {
    let (reader, _) = WAKES.get().filter(|_| !wake::is_postponed())?;
    Some(reader.as_fd())
}

/// Returns once `input` can be read, or when the read itself may do the waiting.
pub fn for_input(input: BorrowedFd, patience: Patience) -> Result<(), Errno> {
    if patience.end().is_none() && wakes().is_none() {
        return Ok(());
    }
    for_input_or_wake(Some(input), patience)
}

/// Waits until patience runs out, or a wake comes.
pub fn sleep(patience: Patience) -> Result<(), HostError> {
    Ok(for_input_or_wake(None, patience)?)
}

fn for_input_or_wake(input: Option<BorrowedFd>, patience: Patience) -> Result<(), Errno> {
    let mut wanted: SmallVec<[_; 2]> = (input.into_iter().chain(wakes()))
        .map(|descriptor| PollFd::from_borrowed_fd(descriptor, PollFlags::IN))
        .collect();
    for_any(&mut wanted, patience)?;
    let is_ready = input.is_some() && !wanted[0].revents().is_empty();
    is_ready.then_some(()).ok_or(Errno::INTR)
}

/// Waits until `output` has room for a small write.
pub fn for_room(output: BorrowedFd, patience: Patience) -> Result<(), Errno> {
    for_any(&mut [PollFd::new(&output, PollFlags::OUT)], patience)
}

fn for_any(wanted: &mut [PollFd], patience: Patience) -> Result<(), Errno> {
    let timeout = || {
        let left = patience.end()?.saturating_duration_since(Instant::now());
        Timespec::try_from(left.min(LONGEST_POLL)).ok()
    };
    while retry_on_intr(|| poll(wanted, timeout().as_ref()))? == 0 {
        if has_passed(patience.end()) {
            return Err(Errno::INTR);
        }
    }
    Ok(())
}
