//! The checkpoints of a run: when to take one, and which to give up.

use std::ops::Range;
use std::time::{Duration, Instant};

use moonstep_vm::runner::Checkpoint;

use crate::breakpoints::SavedTally;
use crate::timeline::Landmark;

/// A step back replays up to this much, unless checkpoints are dear.
const MIN_INTERVAL: Duration = Duration::from_millis(40);
/// The program runs this many times as long as its checkpoints take.
const COST_RATIO: u32 = 16;
/// Where that would make a step back slower than this for each MiB of heap, it runs for less, down
/// to the least ratio.
const INTERVAL_PER_MEBIBYTE: Duration = Duration::from_millis(2);
const LEAST_COST_RATIO: u32 = 8;
/// The first write to fresh memory can take a millisecond for each MiB, which a short run cannot
/// afford. So its history may grow by this much each second, or twice that for its one checkpoint.
const ALLOWANCE_PER_SECOND: usize = 32 << 20;
/// That pays for the fresh memory, so a checkpoint that takes some is only charged for copying the
/// heap at this speed.
const COPIED_PER_SECOND: f64 = 8e9;
/// More would only make a far jump a little shorter.
const MAX_COUNT: usize = 128;
/// Beyond this, checkpoints thin out before the budget is full, since memory that is used again is
/// ten times as quick to fill.
const PLENTY_BYTES: usize = 32 << 20;
/// They thin until each gap is about this share of its distance from the nearest focus.
const THIN_GAP: f64 = 0.75;

pub(super) struct Saved {
    pub tick: u64,
    pub state: Checkpoint,
    pub landmark: Landmark,
    pub tallies: Vec<SavedTally>,
}

/// Decides when a checkpoint is due.
pub(super) struct Pace {
    launched: Instant,
    /// The bytes that the last one added, and those that the heap had then.
    last_size: (usize, usize),
    /// When the program was last at one, less the time that it has stood still since.
    since: Instant,
    /// What the last one took, and the less of that and what the one before did.
    last_cost: Duration,
    cost: Duration,
    /// The most that they have taken together.
    peak_bytes: usize,
    /// Takes the place of all this, if there is one.
    pub fixed_ticks: Option<u64>,
}

impl Pace {
    pub fn new() -> Self {
        Self {
            launched: Instant::now(),
            last_size: (0, 0),
            since: Instant::now(),
            last_cost: Duration::ZERO,
            cost: Duration::ZERO,
            peak_bytes: 0,
            fixed_ticks: None,
        }
    }

    pub fn restart(&mut self) {
        self.since = Instant::now();
    }

    pub fn forgive(&mut self, idle_time: Duration) {
        self.since += idle_time;
    }

    /// One has been taken, from `start` until now, and the `bytes` of all have grown by it.
    pub fn pay(&mut self, start: Instant, bytes: Range<usize>, heap_bytes: usize) {
        self.restart();
        let mut cost = self.since - start;
        if bytes.end > self.peak_bytes + bytes.len() / 4 {
            cost = cost.min(Duration::from_secs_f64(
                heap_bytes as f64 / COPIED_PER_SECOND,
            ));
            self.last_cost = cost;
        }
        self.cost = cost.min(std::mem::replace(&mut self.last_cost, cost));
        self.last_size = (bytes.len(), heap_bytes);
        self.peak_bytes = self.peak_bytes.max(bytes.end);
    }

    /// The bytes that the next one will add, if the program goes on as it has.
    pub fn likely_size(&self, heap_bytes: usize) -> usize {
        let (size, heap_bytes_then) = self.last_size;
        size + heap_bytes.saturating_sub(heap_bytes_then)
    }

    /// The memory that a run of this age can afford.
    pub fn allowance(&self) -> usize {
        if self.fixed_ticks.is_some() {
            return usize::MAX;
        }
        (self.launched.elapsed().as_secs_f64() * ALLOWANCE_PER_SECOND as f64) as usize
    }

    pub fn is_due(&self) -> bool {
        let wanted = INTERVAL_PER_MEBIBYTE * (self.last_size.1 >> 20) as u32;
        let interval = wanted.clamp(self.cost * LEAST_COST_RATIO, self.cost * COST_RATIO);
        self.fixed_ticks.is_some() || self.since.elapsed() >= interval.max(MIN_INTERVAL)
    }

    /// Whether one would pay for itself in a single replay.
    pub fn is_worthwhile(&self) -> bool {
        self.since.elapsed() >= self.cost
    }
}

/// Whether a checkpoint with this loss is not worth keeping, even within the budget.
pub(super) fn is_spare(loss: f64, count: usize, bytes: usize) -> bool {
    count > MAX_COUNT || (bytes > PLENTY_BYTES && loss < THIN_GAP)
}

/// Which checkpoint would be missed least, the oldest apart, and the loss: the gap that it would
/// leave, over its distance from the nearest focus. So checkpoints thin out geometrically.
pub(super) fn least_useful(ticks: &[u64], foci: &[u64]) -> Option<(usize, f64)> {
    let end = foci.iter().chain(ticks).copied().max()?;
    let loss = |index: usize| {
        let gap = ticks.get(index + 1).unwrap_or(&end) - ticks[index - 1];
        let distances = foci.iter().map(|focus| focus.abs_diff(ticks[index]));
        gap as f64 / (distances.min().unwrap_or(0) + 1) as f64
    };
    let losses = (1..ticks.len()).map(|index| (index, loss(index)));
    losses.min_by(|one, other| one.1.total_cmp(&other.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_grow_with_the_distance_from_the_focus() {
        let mut ticks = Vec::new();
        for now in 0..=10_000 {
            ticks.push(now);
            if ticks.len() > 20 {
                ticks.remove(least_useful(&ticks, &[now]).unwrap().0);
            }
        }
        assert_eq!((ticks[0], ticks[19]), (0, 10_000));
        for pair in ticks.windows(2) {
            assert!(pair[1] - pair[0] <= 2 * (10_000 - pair[1]) + 1, "{ticks:?}");
        }
    }
}
