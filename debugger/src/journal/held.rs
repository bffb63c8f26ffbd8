//! Changes to tables that may yet join the class.
//!
//! A table often gets its field before its metatable, and a class before its name. So a change to
//! any other table is held for a while.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::HashMap;
use moonstep_vm::inspect::Table;

use super::Change;
use super::class::serial;

pub(super) const MAX_HELD: usize = 10_000;

struct HeldChange {
    table: u64,
    metatable: Option<u64>,
    change: Change,
}

impl HeldChange {
    fn owners(&self) -> impl Iterator<Item = u64> + use<> {
        let table = self.table;
        std::iter::once(table).chain(self.metatable.filter(|&metatable| metatable != table))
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

/// The newest changes to tables that were not of the class.
#[derive(Default)]
pub(super) struct Held {
    changes: VecDeque<HeldChange>,
    /// How many of them each table is the table or the metatable of.
    counts: HashMap<u64, usize>,
    /// How many there have been.
    pub total: u64,
    pub has_dropped: bool,
}

impl Held {
    /// Gives the table and the metatable of the change that has had to make room, if any.
    pub fn add(&mut self, table: Table, change: Change) -> Option<(u64, Option<u64>)> {
        self.total += 1;
        let dropped = (self.changes.len() == MAX_HELD).then(|| self.remove(0));
        self.has_dropped |= dropped.is_some();
        let held = HeldChange {
            table: serial(table),
            metatable: table.metatable().map(serial),
            change,
        };
        held.count(&mut self.counts);
        self.changes.push_back(held);
        dropped.map(|it| (it.table, it.metatable))
    }

    pub fn has(&self, owner: u64) -> bool {
        self.counts.contains_key(&owner)
    }

    /// The tables that it has changes to, and their metatables.
    pub fn owners(&self) -> impl Iterator<Item = u64> {
        self.counts.keys().copied()
    }

    fn remove(&mut self, index: usize) -> HeldChange {
        let held = self.changes.remove(index).expect("the index is in range");
        held.uncount(&mut self.counts);
        held
    }

    /// Notes that a table has a new metatable.
    pub fn set_metatable(&mut self, table: u64, metatable: Option<u64>) {
        let count = self.counts.get(&table).copied().unwrap_or(0);
        let newest_first = self.changes.iter_mut().rev();
        let owned = newest_first.filter(|held| held.owners().any(|owner| owner == table));
        for held in owned.take(count).filter(|held| held.table == table) {
            held.uncount(&mut self.counts);
            held.metatable = metatable;
            held.count(&mut self.counts);
        }
    }

    /// Takes out the changes to a table, and to those whose metatable it is, the oldest first.
    pub fn take(&mut self, owner: u64) -> Vec<(u64, Change)> {
        self.take_if(owner, |_| true)
    }

    /// The same for those to the table alone.
    pub fn take_own(&mut self, table: u64) -> Vec<(u64, Change)> {
        self.take_if(table, |held| held.table == table)
    }

    fn take_if(&mut self, owner: u64, test: impl Fn(&HeldChange) -> bool) -> Vec<(u64, Change)> {
        let mut taken = Vec::new();
        // They are nearly always the newest.
        for index in (0..self.changes.len()).rev() {
            if !self.has(owner) {
                break;
            }
            let held = &self.changes[index];
            if held.owners().any(|other| other == owner) && test(held) {
                let held = self.remove(index);
                taken.push((held.table, held.change));
            }
        }
        taken.reverse();
        taken
    }
}
