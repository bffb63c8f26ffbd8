//! Making changes and symptoms of what the machine tells.

use std::path::Path;
use std::sync::Arc;

use moonstep_vm::inspect::{self, Context, FollowedKey, Interest, Sighting, Table, Turn};

use super::check::Check;
use super::class::{Class, MAX_ANCESTORS, parent_of, serial};
use super::diversions::Diversions;
use super::field::Field;
use super::file::JournalFile;
use super::held::{Held, MAX_HELD};
use super::keeper::Keeper;
use super::labels::Labels;
use super::sites::Sites;
use super::spelling::Spelling;
use super::{Change, End, Record, Request, Run, Symptom, Value};
use crate::preview::show_message;
use crate::{Error, Position};

const DIVERTED: &str = "__newindex";

pub(super) struct Recorder {
    pub late_start: Option<Position>,
    field: Field,
    check: Option<Check>,
    class: Option<Class>,
    held: Held,
    /// No table is ignored until this many changes have been held.
    heeds_until: u64,
    diversions: Diversions,
    /// Whether some changes to the class's tables were dropped before they were known to be.
    lacks_early_changes: bool,
    labels: Labels,
    sites: Sites,
    spelling: Option<Spelling>,
    keeper: Keeper,
    /// The newest that it has seen. Anything before it is a replay.
    turn: Turn,
}

impl Recorder {
    pub fn new(
        request: &Request,
        run: Run,
        seed: u64,
        project: Option<&Path>,
    ) -> Result<Self, Error> {
        let (field, check) = request.compile()?;
        let header = request.header(run, seed)?;
        let file = project.map(|project| JournalFile::create(project, &header.run_id));
        Ok(Self {
            late_start: None,
            check,
            class: (field.as_ref()).and_then(|field| field.holder.clone().map(Class::new)),
            held: Held::default(),
            heeds_until: 0,
            diversions: Diversions::new(
                (field.as_ref()).map_or(FollowedKey::Nothing, |it| it.key.clone()),
            ),
            lacks_early_changes: false,
            labels: Labels::default(),
            sites: Sites::default(),
            spelling: field.clone().map(Spelling::new),
            keeper: Keeper::new(header, file.transpose()?),
            turn: Turn::default(),
            field: field.unwrap_or(Field {
                key: FollowedKey::Nothing,
                holder: None,
            }),
        })
    }

    pub fn has_ended(&self) -> bool {
        self.keeper.has_ended()
    }

    pub fn interest(&self) -> Interest {
        self.field.interest()
    }

    pub fn see<'a>(&mut self, sighting: Sighting<'a>, context: &'a Context) {
        match sighting {
            Sighting::Stored { table, old, new } => {
                if let Some(position) = self.advance(context) {
                    self.see_store(table, [old, new], position, context);
                }
            }
            Sighting::Raised { error, is_caught } => {
                if let Some(position) = self.advance(context) {
                    self.keeper.add_symptom(Symptom {
                        position,
                        message: show_message(context, error),
                        is_caught,
                        site: self.sites.current(context).0,
                        changes_before: self.keeper.change_count(),
                    });
                }
            }
            Sighting::Diverted(table) => {
                if let Some(position) = self.advance(context) {
                    self.see_setter(table, position, context);
                }
            }
            Sighting::Entered(chunk) => {
                self.class.iter_mut().for_each(|class| class.read(chunk));
                if let Some(spelling) = &mut self.spelling
                    && self.keeper.change_count() == 0
                {
                    spelling.read(chunk);
                }
            }
            _ if !self.is_live(context) => {}
            Sighting::Diverting { table, value } if self.includes(table, context) => {
                // The handler may store to a table that has been ignored.
                self.heed_all(context);
                (self.diversions).begin(table, value, self.keeper.change_count(), context);
            }
            Sighting::Diverting { table, .. } => self.diversions.pass(table),
            Sighting::Named(table) => {
                self.reconsider(table, context, |class| class.add_variable(serial(table)));
            }
            Sighting::NamedByField(table) => {
                self.reconsider(table, context, |class| class.add_field(table, context));
            }
            Sighting::Classed(table) => {
                self.reconsider(table, context, |class| class.relink(table, context));
            }
        }
    }

    /// The position of an event, unless it is being replayed.
    #[inline(always)]
    fn advance(&mut self, context: &Context) -> Option<Position> {
        let now = context.moment();
        let turn = context.take_turn(now, 1);
        let is_new = turn > self.turn;
        self.turn = self.turn.max(turn);
        is_new.then(|| Position::at(now))
    }

    /// What comes at the newest event's instruction may be a replay too, but does no harm twice.
    fn is_live(&mut self, context: &Context) -> bool {
        let turn = context.take_turn(context.moment(), 0);
        self.turn = self.turn.max(turn);
        turn == self.turn
    }

    #[inline(always)]
    fn change<'a>(
        &mut self,
        values: [inspect::Value<'a>; 2],
        position: Position,
        context: &'a Context,
    ) -> Change {
        let verdict = (self.check.as_mut()).map_or(Ok(false), |it| it.is_broken(values, context));
        let mut copy = |value| Value::reusing(self.keeper.spares(), value, context);
        let values = [copy(values[0]), copy(values[1])];
        self.judged_change(values, verdict, position, context)
    }

    #[inline(always)]
    fn judged_change(
        &mut self,
        [before, after]: [Value; 2],
        verdict: Result<bool, Error>,
        position: Position,
        context: &Context,
    ) -> Change {
        let (site, via) = self.sites.current(context);
        Change {
            number: 0,
            position,
            object: String::new(),
            before,
            after,
            site,
            via,
            broke_check: matches!(verdict, Ok(true)),
            check_error: verdict.err().map(|error| error.to_string().into()),
        }
    }

    /// Whether the journal is about a table. All that has joined the class by now is admitted.
    fn includes<'a>(&mut self, table: Table<'a>, context: &'a Context) -> bool {
        let Some(class) = &mut self.class else {
            return true;
        };
        let is_included = class.includes(table, context);
        if !class.growth.joined.is_empty() {
            let growth = std::mem::take(&mut class.growth);
            self.lacks_early_changes |= growth.has_lost;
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

    fn see_store<'a>(
        &mut self,
        table: Table<'a>,
        values: [inspect::Value<'a>; 2],
        position: Position,
        context: &'a Context,
    ) {
        let (own, mut change) = (serial(table), self.change(values, position, context));
        if !self.includes(table, context) {
            if self.diversions.explains(own, &change.before, context) {
                change.via = Some(Arc::from(DIVERTED));
            } else if !self.diversions.is_backing(own) {
                return self.hold(table, change, context);
            }
            if self.diversions.is_backing(own) {
                self.admit_backing(own, context);
            }
            return self.admit(own, change, false, context);
        }
        if self.held.has(own) {
            self.admit_held(&[own], context);
        }
        self.admit(own, change, true, context);
    }

    fn see_setter<'a>(&mut self, table: Table<'a>, position: Position, context: &'a Context) {
        if let Some(values) = (self.diversions).end(table, self.keeper.change_count(), context) {
            let check = self.check.as_mut();
            let verdict = check.map_or(Ok(false), |it| it.is_broken_by_copies(&values, context));
            let mut change = self.judged_change(values, verdict, position, context);
            change.via = Some(Arc::from(DIVERTED));
            self.admit(serial(table), change, true, context);
        }
    }

    /// A table that has had a change dropped can have no whole history any more, even if it joins.
    /// So it is ignored, and hot code that writes the key in other tables gets its speed back.
    #[inline(always)]
    fn hold<'a>(&mut self, table: Table<'a>, change: Change, context: &'a Context) {
        let Some(class) = &mut self.class else {
            return;
        };
        let dropped = (self.held).add(serial(table), parent_of(table, context), change);
        if let Some((table, parent)) = dropped {
            parent.inspect(|&parent| class.note_loss(parent));
            if self.held.total >= self.heeds_until {
                context.ignore_table(table);
            }
        }
        self.make_room(context);
    }

    fn make_room(&mut self, context: &Context) {
        if let Some(class) = self.class.as_mut().filter(|class| class.needs_room()) {
            class.make_room(self.held.owners());
            self.heed_all(context);
        }
    }

    fn heed_all(&mut self, context: &Context) {
        context.heed_all_tables();
        self.heeds_until = self.held.total + MAX_HELD as u64;
    }

    /// A table that is not a member backs a proxy that is.
    fn admit(&mut self, table: u64, mut change: Change, is_member: bool, context: &Context) {
        self.lacks_early_changes |= self.held.has_dropped
            && change.before != Value::Nil
            && !self.labels.has(table)
            && !self.labels.is_full()
            && change.via.as_deref() != Some(DIVERTED);
        let class = self.class.as_ref().filter(|_| is_member);
        change.object = self.labels.of(table, class, context);
        self.keeper.add_change(change, self.labels.count());
    }

    fn admit_backing(&mut self, table: u64, context: &Context) {
        for (_, earlier) in self.held.take_own(table) {
            self.admit(table, earlier, false, context);
        }
    }

    /// Catches up with a table that a proxy reads from, and says whether that is news.
    fn add_backing(&mut self, table: u64, context: &Context) -> bool {
        let is_new = self.diversions.add_backing(table);
        if is_new {
            self.lacks_early_changes |= context.ignores_table(table);
            context.heed_table(table);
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
            let (own, is_ignored) = (serial(table), context.ignores_table(serial(table)));
            if !self.includes(table, context) && self.add_backing(own, context) {
                self.admit_present_value(table, is_ignored, false, context);
            }
        }
    }

    /// Admits the changes to some tables, and to those whose parents they are.
    fn admit_held(&mut self, owners: &[u64], context: &Context) {
        let mut changes = Vec::new();
        for &owner in owners {
            context.heed_table(owner);
            changes.extend(self.held.take(owner));
        }
        changes.sort_by_key(|(_, change)| change.position);
        for (table, change) in changes {
            self.admit(table, change, true, context);
        }
    }

    /// Tells the class of a table's new name or link, and catches up with the table if it is of it.
    fn reconsider<'a>(
        &mut self,
        table: Table<'a>,
        context: &'a Context,
        tell: impl FnOnce(&mut Class),
    ) {
        let Some(class) = &mut self.class else {
            return;
        };
        tell(class);
        let (own, is_ignored) = (serial(table), context.ignores_table(serial(table)));
        if self.includes(table, context) {
            self.lacks_early_changes |= is_ignored;
            self.admit_held(&[own], context);
            self.admit_present_value(table, is_ignored, true, context);
            // It may be a proxy, or the metatable of some.
            for metatable in table.metatable().into_iter().chain([table]) {
                self.find_backing(metatable, context);
            }
        } else {
            // The parent may yet join.
            let parent = parent_of(table, context);
            self.held.set_parent(own, parent);
            if let (true, Some(class), Some(parent)) = (is_ignored, &mut self.class, parent) {
                class.note_loss(parent);
            }
            self.make_room(context);
        }
    }

    /// A table's changes may have been dropped, or ignored, by the time that it joins the class.
    fn admit_present_value<'a>(
        &mut self,
        table: Table<'a>,
        was_ignored: bool,
        is_member: bool,
        context: &'a Context,
    ) {
        let is_known = self.labels.has(serial(table)) || self.labels.is_full();
        if !self.held.has_dropped || (is_known && !was_ignored) {
            return;
        }
        let value = match &self.field.key {
            FollowedKey::Text(key) => context.field(table, key),
            FollowedKey::Index(index) => table.get_integer(*index),
            FollowedKey::Nothing => return,
        };
        if !value.is_nil() {
            self.lacks_early_changes = true;
            let change = self.change([inspect::Value::NIL, value], Position::of(context), context);
            self.admit(serial(table), change, is_member, context);
        }
    }

    fn notes(&self, has_ended: bool) -> Vec<String> {
        let late = (self.late_start)
            .map(|start| format!("the journal starts at {start}: nothing earlier was recorded"));
        let mut notes = Vec::from_iter(late);
        if let Some(spelling) = &self.spelling
            && self.keeper.change_count() == 0
        {
            let has_holder = self.class.as_ref().is_some_and(Class::exists);
            notes.push(spelling.note(has_holder, self.held.total > 0, has_ended));
        }
        if let Some(class @ Class { name, .. }) = &self.class {
            if self.lacks_early_changes {
                notes.push(format!(
                    "some changes are missing that were made long before their table became a {name}"
                ));
            }
            if class.is_full() {
                notes.push(format!(
                    "too many tables were called '{name}', and the later ones are left out"
                ));
            }
        }
        if self.labels.is_full() {
            let count = self.labels.count();
            notes.push(format!(
                "only the first {count} tables are counted and numbered"
            ));
        }
        notes.extend(self.diversions.note());
        notes.extend(self.check.as_ref().and_then(Check::note));
        notes
    }

    pub fn flush(&mut self) {
        self.keeper.flush(self.notes(false));
    }

    pub fn finish(&mut self, end: End) {
        self.keeper.finish(end, self.notes(true));
    }

    pub fn record(&self) -> Record {
        self.keeper.record(self.notes(self.has_ended()))
    }

    pub fn path(&self) -> Option<&Path> {
        self.keeper.path()
    }
}
