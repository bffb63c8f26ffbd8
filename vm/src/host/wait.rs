//! Waits that end at a deadline. One that is cut short fails as interrupted.

use std::os::fd::BorrowedFd;
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use smallvec::SmallVec;

use super::{posix, waker};

/// The bounds of a pause between two attempts.
const SHORTEST_NAP: Duration = Duration::from_micros(50);
const LONGEST_NAP: Duration = Duration::from_millis(10);

/// The longest that every system's `poll` waits, with room to spare.
const LONGEST_POLL: Duration = Duration::from_secs(86_400);

pub(super) fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

/// Returns once `input` can be read, or when the read itself may do the waiting. Ctrl-C and a wake
/// also end the wait.
pub(super) fn for_input(input: BorrowedFd, deadline: Option<Instant>) -> Result<(), Errno> {
    // A file that never ends never makes anyone wait.
    if has_passed(deadline) {
        return Err(Errno::INTR);
    }
    if deadline.is_none() && waker::signal().is_none() && !posix::is_interrupted() {
        return Ok(());
    }
    for_input_or_user(Some(input), deadline)
}

/// Waits until `end`, unless the deadline, Ctrl-C or a wake comes first.
pub(super) fn sleep(end: Option<Instant>, deadline: Option<Instant>) -> Result<(), Errno> {
    let outcome = for_input_or_user(None, end.into_iter().chain(deadline).min());
    if has_passed(end) { Ok(()) } else { outcome }
}

fn for_input_or_user(input: Option<BorrowedFd>, end: Option<Instant>) -> Result<(), Errno> {
    let mut wanted: SmallVec<[_; 2]> = (input.into_iter().chain(waker::signal()))
        .map(|descriptor| PollFd::from_borrowed_fd(descriptor, PollFlags::IN))
        .collect();
    // A Ctrl-C ends the wait even if it came just before the wait began.
    let end = || posix::is_interrupted().then(Instant::now).or(end);
    poll_until(&mut wanted, end)?;
    let is_ready = input.is_some() && !wanted[0].revents().is_empty();
    is_ready.then_some(()).ok_or(Errno::INTR)
}

/// Waits until `output` has room for a small write.
pub(super) fn for_room(output: BorrowedFd, deadline: Instant) -> Result<(), Errno> {
    let mut wanted = [PollFd::new(&output, PollFlags::OUT)];
    poll_until(&mut wanted, || Some(deadline))
}

/// Waits for any of `wanted`. `end` is asked again after each signal.
fn poll_until(wanted: &mut [PollFd], end: impl Fn() -> Option<Instant>) -> Result<(), Errno> {
    let timeout = || {
        let left = end()?.saturating_duration_since(Instant::now());
        Timespec::try_from(left.min(LONGEST_POLL)).ok()
    };
    while retry_on_intr(|| poll(wanted, timeout().as_ref()))? == 0 {
        if has_passed(end()) {
            return Err(Errno::INTR);
        }
    }
    Ok(())
}

/// Tries until there is an answer, for what has no descriptor to wait on. The answer is at most an
/// eighth late.
pub(super) fn retry_until<T>(
    deadline: Instant,
    mut attempt: impl FnMut() -> Option<T>,
) -> Option<T> {
    let start = Instant::now();
    loop {
        if let Some(answer) = attempt() {
            return Some(answer);
        }
        let left = deadline.checked_duration_since(Instant::now())?;
        thread::sleep(left.min((start.elapsed() / 8).clamp(SHORTEST_NAP, LONGEST_NAP)));
    }
}
