//! Making changes and symptoms of what the machine tells.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use moonstep_vm::inspect::{self, Context, FollowedKey, Interest, Sighting, Table, Turn};

use super::check::{Check, Judgement};
use super::class::{Class, parent_by, serial};
use super::digest::{Digests, Rest};
use super::diversions::Diversions;
use super::field::Field;
use super::file::JournalFile;
use super::gaps::{Gaps, Role};
use super::held::Held;
use super::keeper::{Keeper, Notes};
use super::labels::Labels;
use super::sites::Sites;
use super::spelling::{Spelling, Stretch};
use super::value::Spares;
use super::{Change, End, Record, Request, Run, Symptom, Value};
use crate::lock::lock;
use crate::values::preview::show_message;
use crate::{Error, Position};

mod admission;

const DIVERTED: &str = "__newindex";

pub(super) struct Recorder {
    pub late_start: Option<Position>,
    pub gaps: Gaps,
    /// Another thread may have to finish it.
    pub keeper: Arc<Mutex<Keeper>>,
    /// The one that it is to take the place of, once it has caught up.
    pub earlier: Option<Box<Self>>,
    /// The newest that it has seen. Anything before it is a replay.
    pub turn: Turn,
    /// The same, as of when it had been attached.
    pub first_turn: Turn,
    pub has_ended: bool,
    request: Request,
    field: Field,
    check: Option<Check>,
    class: Option<Class>,
    held: Held,
    diversions: Diversions,
    labels: Labels,
    sites: Sites,
    spares: Spares,
    digests: Digests,
    /// Until the first change.
    spelling: Option<Spelling>,
}

impl Recorder {
    pub fn new(
        request: &Request,
        run: Run,
        seed: u64,
        project: Option<&Path>,
    ) -> Result<Self, Error> {
        let compiled = request.compile()?;
        let header = request.header(run, seed)?;
        let file = project.map(|project| JournalFile::create(project, &header.run_id));
        let keeper = Keeper::new(header, file.transpose()?);
        Ok(Self::with_keeper(request, compiled, keeper))
    }

    fn with_keeper(
        request: &Request,
        (field, check): (Option<Field>, Option<Check>),
        keeper: Keeper,
    ) -> Self {
        Self {
            late_start: None,
            gaps: Gaps::default(),
            keeper: Arc::new(Mutex::new(keeper)),
            earlier: None,
            turn: Turn::default(),
            first_turn: Turn::default(),
            has_ended: false,
            request: request.clone(),
            check,
            class: (field.as_ref()).and_then(|field| field.holder.clone().map(Class::new)),
            held: Held::default(),
            diversions: Diversions::new(
                (field.as_ref()).map_or(FollowedKey::Nothing, |it| it.key.clone()),
            ),
            labels: Labels::default(),
            sites: Sites::default(),
            spares: Spares::default(),
            digests: Digests::default(),
            spelling: field.clone().map(Spelling::new),
            field: field.unwrap_or(Field {
                key: FollowedKey::Nothing,
                holder: None,
            }),
        }
    }

    /// One for a replay of the same run, which foresees the tables that this one has gaps for.
    pub fn afresh(&self) -> Self {
        let compiled = self.request.compile().expect("it has compiled before");
        let mut new = Self::with_keeper(&self.request, compiled, self.keeper().afresh());
        new.gaps = self.gaps.foreseen();
        if let (Some(new), Some(old)) = (&mut new.class, &self.class) {
            new.first = old.first;
        }
        new
    }

    pub fn keeper(&self) -> MutexGuard<'_, Keeper> {
        lock(&self.keeper)
    }

    fn change_count(&self) -> u64 {
        self.keeper().change_count()
    }

    pub fn interest(&self) -> Interest {
        self.field.interest()
    }

    pub fn see<'a>(&mut self, sighting: Sighting<'a>, context: &'a Context) {
        match sighting {
            Sighting::Stored { table, old, new } => {
                if let Some(position) = self.advance(context) {
                    let check = self.check.as_mut();
                    let verdict = check.map_or(Ok(false), |it| it.judge([old, new], context));
                    let change = self.copied_change([old, new], verdict, position, context);
                    self.place(table, change, context);
                }
            }
            Sighting::Raised { error, is_caught } => {
                if let Some(position) = self.advance(context) {
                    let symptom = Symptom {
                        position,
                        message: show_message(context, error),
                        is_caught,
                        site: self.sites.current(context).0,
                        changes_before: self.change_count(),
                    };
                    self.keeper().add_symptom(symptom);
                }
            }
            Sighting::Diverted(table) => {
                if let Some(position) = self.advance(context) {
                    self.see_setter(table, position, context);
                }
            }
            Sighting::Entered(chunk) => {
                self.class.iter_mut().for_each(|class| class.read(chunk));
                self.check.iter_mut().for_each(|check| check.read(chunk));
                self.spelling.iter_mut().for_each(|it| it.read(chunk));
            }
            _ if !self.is_live(context) => {}
            Sighting::Diverting { table, value } if self.is_member(table, context) => {
                // The handler may store to a table that has been ignored.
                self.heed_all(context);
                let changes = self.change_count();
                self.diversions.begin(table, value, changes, context);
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
            Sighting::Reclassed { table, old } => {
                (self.gaps).note_departure(serial(table), parent_by(table, old, context));
                self.reconsider(table, context, |class| class.relink(table, context));
                self.check_foresight(table, old, context);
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
    fn copied_change<'a>(
        &mut self,
        values: [inspect::Value<'a>; 2],
        verdict: Judgement,
        position: Position,
        context: &'a Context,
    ) -> Change {
        let mut copy = |value| Value::reusing(&mut self.spares, value, context);
        let ((before, _), (after, is_whole)) = (copy(values[0]), copy(values[1]));
        let rest = match is_whole {
            true => Rest::default(),
            false => self.digests.rest(values[1], context),
        };
        self.judged_change([before, after], rest, verdict, position, context)
    }

    #[inline(always)]
    fn judged_change(
        &mut self,
        [before, after]: [Value; 2],
        rest: Rest,
        verdict: Judgement,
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
            after_digest: rest.digest,
            is_partial: rest.is_partial,
            site,
            via,
            broke_check: matches!(verdict, Ok(true)),
            is_excused: verdict.as_ref().is_err_and(|it| it.is_excused),
            check_error: verdict.err().map(|it| it.error.to_string().into()),
        }
    }

    fn see_setter<'a>(&mut self, table: Table<'a>, position: Position, context: &'a Context) {
        let changes = self.change_count();
        if let Some(values) = self.diversions.end(table, changes, context) {
            let check = self.check.as_mut();
            let verdict = check.map_or(Ok(false), |it| it.judge_copies(&values, context));
            // The value is gone, and only its row has it.
            let rest = (values[1].literal()).map_or(Rest::UNKNOWN, |_| Rest::default());
            let mut change = self.judged_change(values, rest, verdict, position, context);
            change.via = Some(Arc::from(DIVERTED));
            self.admit(serial(table), change, Role::Member, context);
        }
    }

    /// Why changes may be missing even from the counts.
    fn omissions(&self) -> Vec<String> {
        let late = (self.late_start)
            .map(|start| format!("the journal starts at {start}: nothing earlier was recorded"));
        let mut notes = Vec::from_iter(late);
        if let Some(class @ Class { name, .. }) = &self.class {
            if self.gaps.has_any {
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
        notes.extend(self.diversions.note());
        notes
    }

    fn notes(&self, has_ended: bool) -> Notes {
        let mut notes = self.omissions();
        let omission = notes.first().cloned();
        // A field that could not be read back has been assigned to.
        if let Some(spelling) = &self.spelling
            && self.diversions.note().is_none()
        {
            let has_holder = self.class.as_ref().is_some_and(Class::exists);
            let stretch = match (self.late_start, has_ended) {
                (Some(_), _) => Stretch::Late,
                (None, false) => Stretch::SoFar,
                (None, true) => Stretch::Whole,
            };
            notes.push(spelling.note(has_holder, self.held.total > 0, stretch));
        }
        if self.labels.is_full() {
            let count = self.labels.count();
            notes.push(format!(
                "only the first {count} tables are counted and numbered"
            ));
        }
        notes.extend(self.check.as_ref().and_then(Check::note));
        Notes {
            all: notes,
            omission,
        }
    }

    pub fn flush(&mut self) {
        let notes = self.notes(false);
        self.keeper().flush(notes);
    }

    pub fn finish(&mut self, end: End) {
        self.has_ended = true;
        let notes = self.notes(true);
        self.keeper().finish(end, notes);
    }

    pub fn record(&self) -> Record {
        let notes = self.notes(self.has_ended);
        self.keeper().record(notes)
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.keeper().path().map(Path::to_owned)
    }
}
