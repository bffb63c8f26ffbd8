//! Deciding which changes belong in the journal, now or once their table has joined the class.

use std::sync::Arc;

use moonstep_vm::inspect::{self, Context, FollowedKey, Table};

use super::{DIVERTED, Recorder};
use crate::Position;
use crate::journal::class::{Class, MAX_ANCESTORS, parent_by, parent_of, serial};
use crate::journal::gaps::Role;
use crate::journal::held::MAX_RECENT;
use crate::journal::{Change, Value};
use crate::lock::lock;

impl Recorder {
    /// Whether a table is of the class. All that has joined it by now is admitted.
    pub(super) fn is_member<'a>(&mut self, table: Table<'a>, context: &'a Context) -> bool {
        let Some(class) = &mut self.class else {
            return true;
        };
        let is_included = class.includes(table, context);
        if !class.growth.joined.is_empty() {
            let growth = std::mem::take(&mut class.growth);
            self.admit_held(&growth.joined, context);
            for table in growth.backing {
                self.add_backing(table, context);
            }
            if growth.has_heirs {
                self.heed_all(context);
            }
        }
        is_included
    }

    fn foresees<'a>(&self, table: Table<'a>, context: &'a Context) -> bool {
        let (gaps, own) = (&self.gaps, serial(table));
        gaps.foresees_any(context)
            && (gaps.foresees(own, Role::Member, context)
                || parent_of(table, context)
                    .is_some_and(|it| gaps.foresees_child(own, it, context)))
    }

    /// Asks for another replay if a table has rows only for a metatable that it has just given up.
    pub(super) fn check_foresight<'a>(
        &mut self,
        table: Table<'a>,
        old: Table<'a>,
        context: &'a Context,
    ) {
        let own = serial(table);
        if self.gaps.foresees_any(context)
            && (self.gaps).foresees_child(own, parent_by(table, old, context), context)
            && (self.labels.has(own) || self.labels.is_full())
            && !self.is_member(table, context)
            && !self.foresees(table, context)
        {
            self.gaps.add_leaver(own, context);
        }
    }

    /// Admits a change, or else holds it.
    #[inline(always)]
    pub(super) fn place<'a>(&mut self, table: Table<'a>, mut change: Change, context: &'a Context) {
        let own = serial(table);
        if self.is_member(table, context) {
            if self.held.has(own) {
                self.admit_held(&[own], context);
            }
            return self.admit(own, change, Role::Member, context);
        }
        let is_diverted = self.diversions.explains(own, &change.before, context);
        let is_backing = self.is_backing(own, context);
        let role = match self.foresees(table, context) {
            true => Role::Member,
            false if is_diverted || is_backing => Role::Backing,
            false => return self.hold(table, change, context),
        };
        if is_diverted {
            change.via = Some(Arc::from(DIVERTED));
        }
        if role == Role::Member {
            self.admit_foreseen(own, context);
        }
        if is_backing {
            self.admit_backing(own, context);
        }
        self.admit(own, change, role, context);
    }

    fn is_backing(&self, table: u64, context: &Context) -> bool {
        self.diversions.is_backing(table) || (self.gaps).foresees(table, Role::Backing, context)
    }

    /// A table that has had a change dropped has a gap anyway if it joins. So it is ignored, and
    /// hot code that writes the key in other tables gets its speed back.
    #[inline(always)]
    fn hold<'a>(&mut self, table: Table<'a>, change: Change, context: &'a Context) {
        let may_ignore = self.held.total >= self.gaps.heeds_until;
        if may_ignore && self.gaps.allows_passing() && self.gaps.is_hot(&change.site) {
            // The tables that follow are likely to be as new as this one, and of its class.
            if change.before == Value::Nil {
                context.pass_over_here(table);
            }
            context.ignore_table(serial(table));
            self.give_up_class(table, context);
            return self.make_room(context);
        }
        let owners = (serial(table), parent_of(table, context));
        if let Some(dropped) = self.held.add(owners, change, self.gaps.room_for_good()) {
            context.note_loss(dropped.table);
            if let Some(parent) = dropped.parent
                && !self.gaps.takes_loss(dropped.table, parent, context)
            {
                context.note_loss(parent);
            }
            self.gaps.note_hot(&dropped.change.site);
            if may_ignore {
                context.ignore_table(dropped.table);
            }
        }
        self.make_room(context);
    }

    /// Notes that the class of a table that has lost changes would have a gap too.
    fn give_up_class<'a>(&mut self, table: Table<'a>, context: &'a Context) {
        match parent_of(table, context) {
            Some(parent) if !self.gaps.takes_loss(serial(table), parent, context) => {
                context.note_loss(parent)
            }
            _ => return,
        }
        let metatable = table.metatable();
        // The metatable may be the table's own, and then only its `__index` comes again.
        let index = metatable.and_then(|metatable| context.index_of(metatable).as_table());
        for class in index.into_iter().chain(metatable).map(serial) {
            context.note_loss(class);
            context.ignore_class(class);
        }
    }

    fn make_room(&mut self, context: &Context) {
        if let Some(class) = self.class.as_mut().filter(|class| class.needs_room()) {
            let will_join = |table| self.gaps.foresees(table, Role::Member, context);
            class.make_room(self.held.owners(), will_join, context);
            self.heed_all(context);
        }
    }

    pub(super) fn heed_all(&mut self, context: &Context) {
        context.heed_all_tables();
        self.gaps.heeds_until = self.held.total + MAX_RECENT as u64;
    }

    /// Follows a table from now on, and notes the gap if it has lost changes.
    fn heed(&mut self, table: u64, role: Role, context: &Context) {
        if !context.has_lost(table) {
            return;
        }
        context.heed_table(table);
        if role == Role::Backing {
            // The loss may be that of the tables whose parent it is, which have not joined.
            context.note_loss(table);
        }
        let is_first = !self.gaps.has_any;
        self.gaps.add(table, role, context);
        if is_first {
            self.heed_all(context);
            // A run that is killed must not leave a file that seems whole.
            self.flush();
        }
    }

    pub(super) fn admit(&mut self, table: u64, mut change: Change, role: Role, context: &Context) {
        let class = self.class.as_ref().filter(|_| role == Role::Member);
        change.object = std::mem::take(&mut self.spares.label);
        (self.labels).write(&mut change.object, table, class, context);
        lock(&self.keeper).add_change(change, self.labels.count(), &mut self.spares);
        // The file must not go on saying that nothing matches.
        if self.spelling.is_some() && self.keeper().change_count() > 0 {
            self.spelling = None;
            if self.keeper().has_flushed_notes() {
                self.flush();
            }
        }
    }

    fn admit_backing(&mut self, table: u64, context: &Context) {
        if self.gaps.is_new_backing(table, context) {
            self.heed(table, Role::Backing, context);
        }
        self.admit_own(table, Role::Backing, context);
    }

    /// Its children are left alone. Any with a change that is held will not join with it.
    fn admit_foreseen(&mut self, table: u64, context: &Context) {
        if !self.gaps.foresees(table, Role::Member, context) {
            self.heed(table, Role::Member, context);
        }
        self.admit_own(table, Role::Member, context);
    }

    fn admit_own(&mut self, table: u64, role: Role, context: &Context) {
        for (_, earlier) in self.held.take_own(table) {
            self.admit(table, earlier, role, context);
        }
    }

    /// Catches up with a table that a proxy reads from, and says whether that is news.
    fn add_backing(&mut self, table: u64, context: &Context) -> bool {
        let is_new = self.diversions.add_backing(table);
        if is_new {
            self.admit_backing(table, context);
        }
        is_new
    }

    /// Catches up with the tables that proxies with this metatable read from, one behind the other.
    fn find_backing<'a>(&mut self, metatable: Table<'a>, context: &'a Context) {
        let behind = |table: &Table<'a>| context.backing_of(table.metatable()?);
        for table in
            std::iter::successors(context.backing_of(metatable), behind).take(MAX_ANCESTORS)
        {
            let loss = Loss::of(table, context);
            if !self.is_member(table, context) && self.add_backing(serial(table), context) {
                self.admit_present_value(table, loss, Role::Backing, context);
            }
        }
    }

    /// Admits the changes to some tables, and to those whose parents they are.
    fn admit_held(&mut self, owners: &[u64], context: &Context) {
        let mut changes = Vec::new();
        for &owner in owners {
            self.heed(owner, Role::Member, context);
            while let Some(child) = self.gaps.take_lossy_child(owner) {
                self.heed(child, Role::Member, context);
            }
            changes.extend(self.held.take(owner));
        }
        changes.sort_by_key(|(_, change)| change.position);
        for (table, change) in changes {
            self.admit(table, change, Role::Member, context);
        }
    }

    /// Tells the class of a table's new name or link, and catches up with the table if it is of it.
    pub(super) fn reconsider<'a>(
        &mut self,
        table: Table<'a>,
        context: &'a Context,
        tell: impl FnOnce(&mut Class),
    ) {
        let Some(class) = &mut self.class else {
            return;
        };
        tell(class);
        let (own, loss) = (serial(table), Loss::of(table, context));
        if self.is_member(table, context) {
            self.admit_held(&[own], context);
            self.admit_present_value(table, loss, Role::Member, context);
            // It may be a proxy, or the metatable of some.
            for metatable in table.metatable().into_iter().chain([table]) {
                self.find_backing(metatable, context);
            }
        } else {
            if self.foresees(table, context) {
                self.admit_foreseen(own, context);
            }
            // The parent may yet join.
            self.held.set_parent(own, parent_of(table, context));
            if loss != Loss::None {
                self.give_up_class(table, context);
            }
            self.make_room(context);
        }
    }

    /// Until a gap is filled, one row stands for it.
    fn admit_present_value<'a>(
        &mut self,
        table: Table<'a>,
        loss: Loss,
        role: Role,
        context: &'a Context,
    ) {
        let is_known = self.labels.has(serial(table)) || self.labels.is_full();
        let value = match &self.field.key {
            _ if loss == Loss::None || (loss == Loss::Earlier && is_known) => return,
            FollowedKey::Text(key) => context.field(table, key),
            FollowedKey::Index(index) => table.get_integer(*index),
            FollowedKey::Nothing => return,
        };
        if !value.is_nil() {
            // No such change was made, so the check has no say in it.
            let values = [inspect::Value::NIL, value];
            let change = self.copied_change(values, Ok(false), Position::of(context), context);
            self.admit(serial(table), change, role, context);
        }
    }
}

/// Which of a table's changes are gone.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    None,
    Earlier,
    /// The last may be among them.
    UpToNow,
}

impl Loss {
    fn of<'a>(table: Table<'a>, context: &'a Context) -> Self {
        context.meet_table(table);
        if context.ignores_table(serial(table)) {
            Self::UpToNow
        } else if context.has_lost(serial(table)) {
            Self::Earlier
        } else {
            Self::None
        }
    }
}
