//! The answers of `Host::time`, of which only the changes are kept.
//!
//! Scripts wait by asking for the time in a loop. A record for each call would push all the rest of
//! the history out within seconds.

#[derive(Clone, Copy)]
struct Change {
    /// How many readings came before it.
    reading: u64,
    time: i64,
}

#[derive(Default)]
pub struct Seconds {
    changes: Vec<Change>,
    /// How many readings there have been.
    pub count: u64,
}

impl Seconds {
    #[inline(always)]
    pub fn add(&mut self, time: i64) {
        if self.changes.last().is_none_or(|last| last.time != time) {
            let reading = self.count;
            self.changes.push(Change { reading, time });
        }
        self.count += 1;
    }

    /// How many changes there are up to this reading.
    fn changes_until(&self, reading: u64) -> usize {
        (self.changes).partition_point(|change| change.reading <= reading)
    }

    pub fn get(&self, reading: u64) -> i64 {
        self.changes[self.changes_until(reading) - 1].time
    }

    pub fn drop_before(&mut self, reading: u64) {
        self.changes
            .drain(..self.changes_until(reading).saturating_sub(1));
    }

    /// The memory that it takes.
    pub fn size(&self) -> usize {
        self.changes.capacity() * size_of::<Change>()
    }
}
