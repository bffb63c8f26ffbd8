//! When a wait is cut short. One that is fails as interrupted.

use std::thread;
use std::time::{Duration, Instant};

use super::interrupt;

/// The bounds of a pause between two attempts.
const SHORTEST_NAP: Duration = Duration::from_micros(50);
const LONGEST_NAP: Duration = Duration::from_millis(10);

/// What ends a wait early.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    pub deadline: Option<Instant>,
    pub heeds_interrupt: bool,
}

impl Patience {
    pub fn until_interrupt(deadline: Option<Instant>) -> Self {
        Self {
            deadline,
            heeds_interrupt: true,
        }
    }

    /// When to give up, as things stand. A Ctrl-C counts even if it came before the wait began.
    pub fn end(self) -> Option<Instant> {
        let is_interrupted = self.heeds_interrupt && interrupt::is_waiting();
        is_interrupted.then(Instant::now).or(self.deadline)
    }
}

pub(super) fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

/// Tries until there is an answer, for what has no descriptor to wait on. The answer is at most an
/// eighth late.
pub(super) fn retry<T>(patience: Patience, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        if let Some(answer) = attempt() {
            return Some(answer);
        }
        let mut nap = (start.elapsed() / 8).clamp(SHORTEST_NAP, LONGEST_NAP);
        match patience.end() {
            end if has_passed(end) => return None,
            Some(end) => nap = nap.min(end.saturating_duration_since(Instant::now())),
            None => {}
        }
        thread::sleep(nap);
    }
}
