//! Changes that a journal lets go, and the tables that turn out to have needed them.
//!
//! Hot code may write the key in other tables, any of which could yet join the class. Holding all
//! those changes would take too much time and memory. So past a line's share they are dropped, and their
//! tables and lines are no longer followed. If such a table does join, the journal has a *gap*. It is then
//! kept afresh in a replay that *foresees* the table, and takes it for a member from the start.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use moonstep_vm::inspect::Context;

use super::held::Room;
use super::row::Place;
use super::{MAX_ROWS, Site};
use crate::Position;

/// How many changes are held for good, if a replay can get the others back.
const LITTLE_ROOM: Room = Room {
    for_a_line: 1_000,
    in_all: 100_000,
};
/// The same if not. A line then loses a change only once it has made more than can get rows.
const AMPLE_ROOM: Room = Room {
    for_a_line: MAX_ROWS as usize,
    in_all: 250_000,
};
/// The most tables that are foreseen.
const MAX_FORESEEN: usize = 1_000_000;
/// The most lines that are known to be hot.
const MAX_HOT_LINES: usize = 10_000;

/// How a table came into the journal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// It is of the class, and so are those whose parent it is.
    Member,
    /// A proxy of the class reads from it.
    Backing,
}

/// What is foreseen of a table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fate {
    /// It joins with a gap.
    Joins(Role),
    /// It leaves a parent that joins later, and so does not join with that.
    Leaves,
}

/// The last position at which each table has met each fate.
#[derive(Clone, Default)]
struct Joinings {
    tables: HashMap<(u64, Fate), Position>,
    last: Option<Position>,
}

#[derive(Default)]
pub(super) struct Gaps {
    pub counts_on_replays: bool,
    pub has_any: bool,
    /// No table is ignored until this many changes have been held.
    pub heeds_until: u64,
    /// Those that were foreseen, and those found since.
    joinings: Joinings,
    has_found_more: bool,
    /// The tables that have been heeded as [backing](Role::Backing) ones.
    backing: HashSet<u64>,
    /// The tables that are going to leave their parents, and have lost changes, by parent. Those
    /// losses are not their parents'.
    lossy_leavers: BTreeSet<(u64, u64)>,
    /// The lines whose changes have been dropped.
    hot_lines: HashSet<Place>,
}

impl Gaps {
    /// Those of a replay.
    pub fn foreseen(&self) -> Self {
        Self {
            counts_on_replays: true,
            joinings: self.joinings.clone(),
            ..Self::default()
        }
    }

    pub fn room_for_good(&self) -> Room {
        match self.counts_on_replays {
            true => LITTLE_ROOM,
            false => AMPLE_ROOM,
        }
    }

    pub fn can_be_filled(&self) -> bool {
        self.counts_on_replays && self.has_found_more
    }

    pub fn add(&mut self, table: u64, role: Role, context: &Context) {
        self.note(table, Fate::Joins(role), context);
    }

    /// Notes that a table was taken for a member by its parent, which it has left too early.
    pub fn add_leaver(&mut self, table: u64, context: &Context) {
        // It may have been foreseen for that parent's sake. If not, the replay will find out again.
        self.joinings
            .tables
            .remove(&(table, Fate::Joins(Role::Member)));
        self.note(table, Fate::Leaves, context);
    }

    fn note(&mut self, table: u64, fate: Fate, context: &Context) {
        self.has_any = true;
        let (Joinings { tables, last }, now) = (&mut self.joinings, Position::of(context));
        let is_news = match tables.get(&(table, fate)) {
            Some(&known) => known < now,
            None => tables.len() < MAX_FORESEEN,
        };
        if is_news {
            tables.insert((table, fate), now);
            (*last, self.has_found_more) = (Some(now).max(*last), true);
        }
    }

    /// Takes over the loss of a table that would not join with its parent, and says so.
    pub fn takes_loss(&mut self, table: u64, parent: u64, context: &Context) -> bool {
        let is_leaver = self.foresees(parent, Role::Member, context)
            && self.awaits(table, Fate::Leaves, context);
        if is_leaver {
            self.lossy_leavers.insert((parent, table));
        }
        is_leaver
    }

    pub fn note_departure(&mut self, table: u64, parent: u64) {
        self.lossy_leavers.remove(&(parent, table));
    }

    /// One whose loss it has taken over, and that is still with this parent.
    pub fn take_lossy_child(&mut self, parent: u64) -> Option<u64> {
        let mut children =
            (self.lossy_leavers).extract_if((parent, 0)..=(parent, u64::MAX), |_| true);
        children.next().map(|(_, table)| table)
    }

    /// Whether a table that backs a proxy may have lost changes. From now on it loses none.
    pub fn is_new_backing(&mut self, table: u64, context: &Context) -> bool {
        self.backing.insert(table) && !self.foresees(table, Role::Backing, context)
    }

    /// Whether any table is yet to join.
    #[inline]
    pub fn foresees_any(&self, context: &Context) -> bool {
        (self.joinings.last).is_some_and(|last| Position::of(context) <= last)
    }

    pub fn foresees(&self, table: u64, role: Role, context: &Context) -> bool {
        self.awaits(table, Fate::Joins(role), context)
    }

    /// Whether a table is going to join with the parent that it has now.
    pub fn foresees_child(&self, table: u64, parent: u64, context: &Context) -> bool {
        self.foresees(parent, Role::Member, context) && !self.awaits(table, Fate::Leaves, context)
    }

    fn awaits(&self, table: u64, fate: Fate, context: &Context) -> bool {
        (self.joinings.tables.get(&(table, fate)))
            .is_some_and(|&last| Position::of(context) <= last)
    }

    /// Whether new tables may be passed over. After a gap that would hide those that are foreseen,
    /// and a constructor that two classes share would take a replay for each table.
    pub fn allows_passing(&self) -> bool {
        self.counts_on_replays && self.joinings.tables.is_empty()
    }

    pub fn note_hot(&mut self, site: &Site) {
        if self.counts_on_replays && self.hot_lines.len() < MAX_HOT_LINES {
            self.hot_lines.insert(site.place());
        }
    }

    pub fn is_hot(&self, site: &Site) -> bool {
        !self.hot_lines.is_empty() && self.hot_lines.contains(&site.place())
    }
}
