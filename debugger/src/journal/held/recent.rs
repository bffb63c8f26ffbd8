//! The newest changes that are held.
//!
//! Most are never asked for, or only at once, when their new table gets its metatable. A table's
//! changes are no older than its serial, so a look at the newest few answers that. They are counted
//! by table only when a question reaches further back.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::journal::Change;

/// How many there are at most.
pub const MAX_RECENT: usize = 2_000;
/// The most changes that are looked through in place of being counted.
const MAX_UNCOUNTED: usize = 8;

pub struct HeldChange {
    pub table: u64,
    pub parent: Option<u64>,
    /// No table or parent of this change, or of an older one, has a higher serial.
    highest: u64,
    pub change: Change,
}

impl HeldChange {
    pub fn owners(&self) -> impl Iterator<Item = u64> + use<> {
        let table = self.table;
        std::iter::once(table).chain(self.parent.filter(|&parent| parent != table))
    }

    fn is_of(&self, owner: u64) -> bool {
        self.table == owner || self.parent == Some(owner)
    }

    fn count(&self, counts: &mut HashMap<u64, usize>) {
        (self.owners()).for_each(|owner| *counts.entry(owner).or_default() += 1);
    }

    fn uncount(&self, counts: &mut HashMap<u64, usize>) {
        for owner in self.owners() {
            if let Entry::Occupied(mut count) = counts.entry(owner) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                }
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Recent {
    changes: VecDeque<HeldChange>,
    /// How many of the oldest are in `counts`.
    counted: usize,
    /// How many of those each table is the table or the parent of.
    counts: HashMap<u64, usize>,
}

impl Recent {
    /// Gives the change that has had to make way, if any.
    #[inline(always)]
    pub fn add(
        &mut self,
        (table, parent): (u64, Option<u64>),
        change: Change,
    ) -> Option<HeldChange> {
        if self.changes.capacity() == 0 {
            // Growing by steps would touch three times the memory. Room that stays unused is free.
            self.changes.reserve_exact(MAX_RECENT);
        }
        let mut dropped = None;
        if self.changes.len() >= MAX_RECENT {
            self.release(0);
            dropped = self.changes.pop_front();
        }
        let highest = self.changes.back().map_or(0, |newest| newest.highest);
        self.changes.push_back(HeldChange {
            table,
            parent,
            highest: highest.max(table).max(parent.unwrap_or(0)),
            change,
        });
        dropped
    }

    pub fn has(&mut self, owner: u64) -> bool {
        self.count_of(owner) > 0
    }

    /// How many changes a table is the table or the parent of.
    fn count_of(&mut self, owner: u64) -> usize {
        let (mut index, mut count) = (self.changes.len(), 0);
        while index > self.counted && self.changes[index - 1].highest >= owner {
            if self.changes.len() - index == MAX_UNCOUNTED {
                let uncounted = self.changes.range(self.counted..);
                uncounted.for_each(|held| held.count(&mut self.counts));
                (self.counted, count) = (self.changes.len(), 0);
                break;
            }
            index -= 1;
            count += usize::from(self.changes[index].is_of(owner));
        }
        count + self.counts.get(&owner).copied().unwrap_or(0)
    }

    /// The tables that it has changes to, and their parents, some more than once.
    pub fn owners(&self) -> impl Iterator<Item = u64> {
        self.changes.iter().flat_map(HeldChange::owners)
    }

    /// Call it before taking a change out.
    fn release(&mut self, index: usize) {
        if index < self.counted {
            self.changes[index].uncount(&mut self.counts);
            self.counted -= 1;
        }
    }

    /// Notes that a table has a new parent.
    pub fn set_parent(&mut self, table: u64, parent: Option<u64>) {
        let (mut left, mut index) = (self.count_of(table), self.changes.len());
        while left > 0 {
            index -= 1;
            let held = &mut self.changes[index];
            held.highest = held.highest.max(parent.unwrap_or(0));
            left -= usize::from(held.is_of(table));
            if held.table == table && index < self.counted {
                held.uncount(&mut self.counts);
                held.parent = parent;
                held.count(&mut self.counts);
            } else if held.table == table {
                held.parent = parent;
            }
        }
    }

    /// Takes out the changes to a table, and to those whose parent it is, the oldest first.
    pub fn take(&mut self, owner: u64) -> Vec<(u64, Change)> {
        self.take_if(owner, |_| true)
    }

    /// The same for those to the table alone.
    pub fn take_own(&mut self, table: u64) -> Vec<(u64, Change)> {
        self.take_if(table, |held| held.table == table)
    }

    fn take_if(&mut self, owner: u64, test: impl Fn(&HeldChange) -> bool) -> Vec<(u64, Change)> {
        let (mut left, mut index) = (self.count_of(owner), self.changes.len());
        let mut taken = Vec::new();
        // They are nearly always the newest.
        while left > 0 {
            index -= 1;
            let held = &self.changes[index];
            left -= usize::from(held.is_of(owner));
            if held.is_of(owner) && test(held) {
                self.release(index);
                taken.extend(self.changes.remove(index).map(|it| (it.table, it.change)));
            }
        }
        taken.reverse();
        taken
    }
}
