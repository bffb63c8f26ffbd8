//! The time that a run must leave to those that wait for it.

use std::time::Duration;

/// What is allowed for a waiting run, however quick the others have been.
const LEAST_RUN_TIME: Duration = Duration::from_millis(50);

pub(super) struct Reserve {
    /// That of the whole sweep.
    limit: Duration,
    /// How many inputs have yet to start. They come after the runs that wait.
    pub unstarted: usize,
    /// How many runs have ended by themselves, and how long they took together.
    ended: u32,
    spent: Duration,
}

impl Reserve {
    pub fn new(limit: Duration) -> Self {
        Self {
            limit,
            unstarted: 0,
            ended: 0,
            spent: Duration::ZERO,
        }
    }

    pub fn learn(&mut self, duration: Duration) {
        self.ended += 1;
        self.spent += duration;
    }

    /// `left` is the time that there was when the run's turn began. It keeps half of that, or a run
    /// whose turn comes within the reserve would be ended at once. It also keeps what is allowed for
    /// each of the others: to end it sooner would leave its files half written, and gain no verdict.
    pub fn size(&self, waiting: usize, left: Duration) -> Duration {
        let each = (2 * self.spent / self.ended.max(1)).max(LEAST_RUN_TIME);
        let needed = each.saturating_mul((waiting + self.unstarted) as u32);
        let spare = (left / 2).min(left.saturating_sub(each));
        needed.max(self.limit / 10).min(spare)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reserve_grows_with_the_work_that_waits() {
        let seconds = Duration::from_secs;
        let mut reserve = Reserve::new(seconds(30));
        assert_eq!(reserve.size(2, seconds(30)), seconds(3));
        assert_eq!(reserve.size(2, seconds(2)), seconds(1));
        reserve.unstarted = 98;
        assert_eq!(reserve.size(2, seconds(30)), seconds(5));
        reserve.learn(seconds(1));
        assert_eq!(reserve.size(2, seconds(30)), seconds(15));
        reserve.unstarted = 0;
        assert_eq!(reserve.size(2, seconds(30)), seconds(4));
    }

    #[test]
    fn a_run_that_is_no_slower_than_the_others_leaves_no_reserve() {
        let seconds = Duration::from_secs;
        let mut reserve = Reserve::new(seconds(30));
        reserve.learn(seconds(8));
        assert_eq!(reserve.size(8, seconds(22)), seconds(6));
        assert_eq!(reserve.size(7, seconds(14)), Duration::ZERO);
    }
}
