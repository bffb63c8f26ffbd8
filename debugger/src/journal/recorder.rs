//! Making changes and symptoms of what the machine tells.

use std::path::Path;
use std::sync::Arc;

use moonstep_vm::inspect::{self, Context, FollowedKey, Interest, Sighting, Table, Turn};

use super::check::Check;
use super::field::Field;
use super::file::JournalFile;
use super::keeper::Keeper;
use super::members::{Class, Held, Labels, serial};
use super::sites::Sites;
use super::spelling::Spelling;
use super::{Change, End, Record, Request, Run, Symptom, Value};
use crate::preview::show_message;
use crate::{Error, Position};

pub(super) struct Recorder {
    pub late_start: Option<Position>,
    field: Field,
    check: Option<Check>,
    class: Option<Class>,
    held: Held,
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
            Sighting::Named(table) if self.is_live(context) => self.see_name(table, context),
            Sighting::Classed(table) if self.is_live(context) => self.see_metatable(table, context),
            Sighting::Named(_) | Sighting::Classed(_) => {}
            Sighting::Entered(chunk) => {
                if let Some(spelling) = &mut self.spelling
                    && self.keeper.change_count() == 0
                {
                    spelling.read(chunk);
                }
            }
        }
    }

    /// The position of an event, unless it is being replayed.
    fn advance(&mut self, context: &Context) -> Option<Position> {
        let position = Position::of(context);
        let turn = context.next_turn(position.tick());
        let is_new = turn > self.turn;
        self.turn = self.turn.max(turn);
        is_new.then_some(position)
    }

    /// What comes after the newest event may be a replay too, but does no harm a second time.
    fn is_live(&self, context: &Context) -> bool {
        context.turn(Position::of(context).tick()) >= self.turn
    }

    fn change<'a>(
        &mut self,
        values: [inspect::Value<'a>; 2],
        position: Position,
        context: &'a Context,
    ) -> Change {
        let verdict = (self.check.as_mut()).map_or(Ok(false), |it| it.is_broken(values, context));
        let (site, via) = self.sites.current(context);
        let [before, after] = values.map(|value| Value::of(value, context));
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

    fn see_store<'a>(
        &mut self,
        table: Table<'a>,
        values: [inspect::Value<'a>; 2],
        position: Position,
        context: &'a Context,
    ) {
        let mut change = self.change(values, position, context);
        match &self.class {
            Some(class) if !class.includes(table, context) => {
                if class.is_assigned_to(&self.field.key, context) {
                    change.via = Some(Arc::from("__newindex"));
                    change.object = self.labels.of(serial(table), None, context);
                    self.keeper.add_change(change, self.labels.count());
                } else {
                    self.held.add(table, change);
                }
            }
            _ => {
                // Its class may have become a subclass since those were made.
                self.admit_held(serial(table), context);
                self.admit(serial(table), change, context);
            }
        }
    }

    fn admit(&mut self, table: u64, mut change: Change, context: &Context) {
        change.object = self.labels.of(table, self.class.as_ref(), context);
        self.keeper.add_change(change, self.labels.count());
    }

    /// Admits the changes to a table, and to those whose metatable it is.
    fn admit_held(&mut self, owner: u64, context: &Context) {
        for (table, change) in self.held.take(owner) {
            self.lacks_early_changes |=
                self.held.has_dropped && change.before != Value::Nil && !self.labels.has(table);
            self.admit(table, change, context);
        }
    }

    fn see_name(&mut self, table: Table, context: &Context) {
        if (self.class.as_mut()).is_some_and(|class| class.add(serial(table))) {
            self.admit_held(serial(table), context);
            self.admit_first_value(table, context);
        }
    }

    fn see_metatable<'a>(&mut self, table: Table<'a>, context: &'a Context) {
        let own = serial(table);
        if (self.class.as_ref()).is_some_and(|class| class.includes(table, context)) {
            self.admit_held(own, context);
            self.admit_first_value(table, context);
        } else {
            // The metatable may yet get the name.
            self.held.set_metatable(own, table.metatable().map(serial));
        }
    }

    /// A table's first change may have been dropped by the time that it joins the class.
    fn admit_first_value<'a>(&mut self, table: Table<'a>, context: &'a Context) {
        if !self.held.has_dropped || self.labels.has(serial(table)) || self.labels.is_full() {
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
            self.admit(serial(table), change, context);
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
