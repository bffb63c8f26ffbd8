//! The changes that are held for good. Each line has a share, so that a hot one drops no other's.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::HeldChange;
use crate::journal::Change;
use crate::journal::row::Place;

/// How many changes are held for good.
#[derive(Clone, Copy)]
pub struct Room {
    pub for_a_line: usize,
    pub in_all: usize,
}

#[derive(Default)]
struct History {
    parent: Option<u64>,
    changes: Vec<Change>,
}

#[derive(Default)]
pub(super) struct Lasting {
    tables: HashMap<u64, History>,
    /// The tables that have each parent. No set is empty.
    children: HashMap<u64, HashSet<u64>>,
    lines: HashMap<Place, usize>,
    count: usize,
}

impl Lasting {
    /// Gives the change back if there is no `room` for it.
    pub fn add(&mut self, held: HeldChange, room: Room) -> Option<HeldChange> {
        if self.count >= room.in_all {
            return Some(held);
        }
        let of_line = self.lines.entry(held.change.site.place()).or_default();
        if *of_line >= room.for_a_line {
            return Some(held);
        }
        *of_line += 1;
        self.count += 1;
        let changes = &mut self.tables.entry(held.table).or_default().changes;
        // Most tables have only the one.
        changes.reserve_exact(usize::from(changes.is_empty()));
        changes.push(held.change);
        self.set_parent(held.table, held.parent);
        None
    }

    pub fn has(&self, owner: u64) -> bool {
        self.count > 0 && (self.tables.contains_key(&owner) || self.children.contains_key(&owner))
    }

    pub fn owners(&self) -> impl Iterator<Item = u64> {
        self.tables.keys().chain(self.children.keys()).copied()
    }

    pub fn set_parent(&mut self, table: u64, parent: Option<u64>) {
        let history = self.tables.get_mut(&table);
        let Some(history) = history.filter(|history| history.parent != parent) else {
            return;
        };
        if let Some(old) = std::mem::replace(&mut history.parent, parent)
            && let Some(siblings) = self.children.get_mut(&old)
            && siblings.remove(&table)
            && siblings.is_empty()
        {
            self.children.remove(&old);
        }
        if let Some(parent) = parent {
            self.children.entry(parent).or_default().insert(table);
        }
    }

    pub fn take(&mut self, owner: u64) -> Vec<(u64, Change)> {
        let mut taken = self.take_own(owner);
        let mut children = Vec::from_iter(self.children.remove(&owner).into_iter().flatten());
        // A set's order differs from run to run.
        children.sort_unstable();
        taken.extend(children.into_iter().flat_map(|child| self.take_own(child)));
        taken
    }

    pub fn take_own(&mut self, table: u64) -> Vec<(u64, Change)> {
        self.set_parent(table, None);
        let changes = self.tables.remove(&table).unwrap_or_default().changes;
        self.count -= changes.len();
        for change in &changes {
            let line = self.lines.entry(change.site.place());
            if let Entry::Occupied(count) = line.and_modify(|count| *count -= 1)
                && *count.get() == 0
            {
                count.remove();
            }
        }
        changes.into_iter().map(|change| (table, change)).collect()
    }
}
