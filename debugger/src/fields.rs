//! Following the value that a field reads as, for a watch or a `why`.
//!
//! The field is read without changing the program, and the machine watches every place that this
//! depended on. After a write to any of them it is read again. That is *news* if the value differs,
//! or if the write was to the field's key in its own table or in the one that holds the value.
//! All of this follows from the program's state alone, so a replay can take it up anywhere.

use moonstep_compiler::{InstructionIndex, Register};
use moonstep_vm::inspect::{
    EvaluationError, FunctionCode, Paused, Phase, Reading, Value, WatchId, WatchedPlace,
};

use crate::Error;
use crate::evaluation::explain;
use crate::stack::frames::Marked;
use crate::values::entries::fingerprint;
use crate::values::preview::Limits;

/// Previews of a value before a write and after it.
pub(crate) type News = (String, String);

/// How a field is read.
#[derive(Clone)]
pub(crate) enum Lookup {
    /// Through any `__index`. `raw` is what the user can write to do without that.
    Indexing { raw: String },
    /// In the table alone.
    Raw,
}

/// A key of one table, as any replay can find it.
#[derive(Clone)]
pub(crate) struct Field {
    /// The table's, and the key's if that is an object.
    places: Vec<WatchedPlace>,
    /// The ticks that one reading may spend.
    budget: u64,
    lookup: Lookup,
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.places == other.places
    }
}

/// What a field has read as.
pub(crate) struct Seen {
    /// Tells the value from others. There is none for nil, or for a reading that raises an error.
    pub identity: Option<u64>,
    pub preview: String,
    /// The serial number of the value, if it is a table, whose preview may go out of date.
    table: Option<u64>,
    is_own: bool,
    pub is_weak: bool,
    /// Why it cannot be told, if it cannot.
    failure: Option<Error>,
    registers: Vec<(FunctionCode, Register)>,
}

impl Seen {
    fn of(paused: &Paused, reading: Reading, budget: u64) -> Self {
        let (identity, preview, failure) = match reading.value {
            Ok(value) => {
                let identity = (!value.is_nil()).then(|| fingerprint(paused, [value].into_iter()));
                (identity, Limits::BRIEF.show(paused, value), None)
            }
            Err(EvaluationError::Raised) => (None, "an error".to_owned(), None),
            Err(error) => {
                let preview = "unknown (its __index cannot run read-only)".to_owned();
                let failure = explain(error, Value::NIL, paused, budget);
                (Some(0), preview, Some(failure))
            }
        };
        let table = reading.value.ok().filter(|it| it.as_table().is_some());
        Self {
            identity,
            preview,
            table: table.and_then(Value::serial),
            is_own: reading.is_own,
            is_weak: reading.is_weak,
            failure,
            registers: reading.registers,
        }
    }

    fn show(&self, paused: &Paused) -> String {
        match self.table.and_then(|serial| paused.watched_table(serial)) {
            Some(table) => Limits::BRIEF.show(paused, table.into()),
            None => self.preview.clone(),
        }
    }
}

impl Field {
    /// Takes the field that has just been watched under an id.
    pub fn new(paused: &Paused, id: WatchId, budget: u64, lookup: Lookup) -> Self {
        let places = paused.watched_places(id);
        Self {
            places,
            budget,
            lookup,
        }
    }

    /// The serial number of its table.
    pub fn table(&self) -> u64 {
        self.places[0].serial()
    }

    /// Reads it, if it is armed under this id.
    pub fn read(&self, paused: &Paused, id: WatchId) -> Option<Seen> {
        self.read_with(paused, id, |seen| seen)
    }

    /// The same, and `judge` is called while the machine still has what was last read.
    fn read_with<T>(
        &self,
        paused: &Paused,
        id: WatchId,
        judge: impl FnOnce(Seen) -> T,
    ) -> Option<T> {
        let judge = |reading: Reading| judge(Seen::of(paused, reading, self.budget));
        match self.lookup {
            Lookup::Indexing { .. } => paused.read_watched(id, self.budget, judge),
            Lookup::Raw => paused.read_watched_raw(id, judge),
        }
    }

    /// Why it cannot be followed, if it has read as something that shows that.
    pub fn refusal(&self, seen: &Seen) -> Option<String> {
        let (Some(why), Lookup::Indexing { raw }) = (&seen.failure, &self.lookup) else {
            return None;
        };
        Some(format!(
            "its __index cannot be followed, as {why}; name {raw} to follow only the table's own key"
        ))
    }
}

pub(crate) struct FieldWatch {
    pub id: WatchId,
    field: Field,
    /// There is none until a replay heeds the watch and has made the table. While one value of the
    /// table's own replaces another, it is left as it was.
    seen: Option<Seen>,
    /// What has come of a write, from when that is known until the machine tells this watch of it.
    pub heard: Option<Option<News>>,
    /// The functions whose marks it has changed.
    pub remarked: Vec<FunctionCode>,
}

impl FieldWatch {
    /// It is blind until it is [refreshed](Self::refresh).
    pub fn new(paused: &Paused, id: WatchId, field: Field) -> Self {
        paused.watch_places(id, &field.places);
        Self {
            id,
            field,
            seen: None,
            heard: None,
            remarked: Vec::new(),
        }
    }

    /// The program is at another moment.
    pub fn rewind(&mut self, paused: &Paused) {
        *self = Self::new(paused, self.id, self.field.clone());
    }

    pub fn seen(&self) -> Option<&Seen> {
        self.seen.as_ref()
    }

    /// Why the field cannot be followed now, if it cannot.
    pub fn refusal(&self) -> Option<String> {
        self.field.refusal(self.seen()?)
    }

    /// Takes the value as it is now, with no news, unless there is a write yet to be heard.
    pub fn refresh(&mut self, paused: &Paused) {
        let is_pending = paused.pending_writes().any(|write| write.id == self.id);
        // The first event of a write has had them all heard.
        if self.seen.is_none() || !is_pending || paused.moment().phase == Phase::Writing {
            self.read(paused, false);
        }
    }

    /// One of its places has been written. `values` are those of a place that holds the field.
    pub fn hear(&mut self, paused: &Paused, values: Option<(Value, Value)>) -> Option<News> {
        let is_own = self.seen.as_ref().is_none_or(|seen| seen.is_own);
        let show = |value| Limits::BRIEF.show(paused, value);
        match values {
            Some((old, new)) if self.seen.is_none() => Some((show(old), show(new))),
            Some((old, new)) if is_own && !old.is_nil() && !new.is_nil() => {
                Some((show(old), show(new)))
            }
            Some((old, _)) if is_own => Some((show(old), self.read(paused, true)?.1)),
            _ if self.seen.is_none() => None,
            _ => self.read(paused, values.is_some()),
        }
    }

    /// The instruction before a mark has ended, and may have written a variable that it depends on.
    pub fn arrive(&mut self, at: &Marked, paused: &Paused) -> Option<News> {
        let last = at.code.proto().instructions[at.instruction.checked_sub(1)? as usize];
        let is_written = self.registers_in(&at.code).any(|it| last.writes(it));
        is_written.then(|| self.read(paused, false))?
    }

    /// It `is_written` if even the same value is news.
    fn read(&mut self, paused: &Paused, is_written: bool) -> Option<News> {
        let old = self.seen.take();
        let outcome = self.field.read_with(paused, self.id, |new| {
            let old = (old.as_ref()).filter(|old| is_written || old.identity != new.identity);
            (old.map(|old| (old.show(paused), new.preview.clone())), new)
        });
        if outcome.is_none() {
            // With its table gone, what the value came from no longer matters.
            paused.watch_places(self.id, &self.field.places);
        }
        let (news, seen) = outcome.unzip();
        self.seen = seen;
        let [old, new] =
            [&old, &self.seen].map(|it| it.as_ref().map_or(&[][..], |it| &it.registers));
        for (own, other) in [(old, new), (new, old)] {
            let moved = own.iter().filter(|(code, register)| {
                !(other.iter()).any(|it| (it.0.id(), it.1) == (code.id(), *register))
            });
            self.remarked.extend(moved.map(|(code, _)| code.clone()));
        }
        news.flatten()
    }

    /// The functions that it has marks in.
    pub fn functions(&self) -> Vec<FunctionCode> {
        let all = self.seen.iter().flat_map(|seen| &seen.registers);
        all.map(|it| it.0.clone()).collect()
    }

    fn registers_in(&self, code: &FunctionCode) -> impl Iterator<Item = Register> {
        let all = self.seen.iter().flat_map(|seen| &seen.registers);
        all.filter(|it| it.0.id() == code.id()).map(|it| it.1)
    }

    /// The instruction after each that writes one of those registers.
    pub fn marks(&self, code: &FunctionCode) -> impl Iterator<Item = InstructionIndex> {
        self.registers_in(code).flat_map(|register| {
            let instructions = (1..).zip(&code.proto().instructions);
            instructions.filter_map(move |(next, it)| it.writes(register).then_some(next))
        })
    }
}
