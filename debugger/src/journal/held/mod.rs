//! Changes to tables that may yet join the class.
//!
//! A table often gets its field before its metatable, and a class before its name. So a change to
//! any other table is held: for a while in any case, and for good if its line has made few.

mod lasting;
mod recent;

use super::Change;
use lasting::Lasting;
pub(super) use lasting::Room;
pub(super) use recent::MAX_RECENT;
use recent::{HeldChange, Recent};

#[derive(Default)]
pub(super) struct Held {
    recent: Recent,
    /// All are older than the recent ones.
    lasting: Lasting,
    /// How many there have been.
    pub total: u64,
}

impl Held {
    /// Holds a change to a table with a parent, and gives the one that there is no `room` for.
    #[inline(always)]
    pub fn add(
        &mut self,
        owners: (u64, Option<u64>),
        change: Change,
        room: Room,
    ) -> Option<HeldChange> {
        self.total += 1;
        let oldest = self.recent.add(owners, change)?;
        self.lasting.add(oldest, room)
    }

    /// Whether a table is the table or the parent of any.
    pub fn has(&mut self, owner: u64) -> bool {
        self.recent.has(owner) || self.lasting.has(owner)
    }

    /// The tables that it has changes to, and their parents, some more than once.
    pub fn owners(&self) -> impl Iterator<Item = u64> {
        self.recent.owners().chain(self.lasting.owners())
    }

    /// Notes that a table has a new parent.
    pub fn set_parent(&mut self, table: u64, parent: Option<u64>) {
        self.recent.set_parent(table, parent);
        self.lasting.set_parent(table, parent);
    }

    /// Takes out the changes to a table, and to those whose parent it is, each one's oldest first.
    pub fn take(&mut self, owner: u64) -> impl Iterator<Item = (u64, Change)> + use<> {
        let lasting = self.lasting.take(owner);
        lasting.into_iter().chain(self.recent.take(owner))
    }

    /// The same for those to the table alone.
    pub fn take_own(&mut self, table: u64) -> impl Iterator<Item = (u64, Change)> + use<> {
        let lasting = self.lasting.take_own(table);
        lasting.into_iter().chain(self.recent.take_own(table))
    }
}
