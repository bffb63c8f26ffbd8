//! Watching the value that a field reads as, through any `__index`.

use foldhash::HashSet;
use moonstep_compiler::Register;

use super::{EvaluationError, Paused, Reads, Table, Thread, Value, WatchId, WatchedPlace};
use crate::engine::error::{Halt, Refusal};
use crate::engine::interpreter::FunctionCode;
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Header, Metamethod, Object, Upvalue, flags};
use crate::engine::runtime::{Part, Resolved, WeakKey, WriteWatch};
use crate::engine::value::Raw;

/// What a field reads as.
pub struct Reading<'a> {
    /// Its value, or why it has none.
    pub value: Result<Value<'a>, EvaluationError>,
    /// Whether that is what its own table has, with no `__index` asked.
    pub is_own: bool,
    /// Whether it depends on a weak table, which the collector changes with no write.
    pub is_weak: bool,
    /// The variables that it depends on and that are still in registers. No watch sees their own
    /// functions write them.
    pub registers: Vec<(FunctionCode, Register)>,
}

impl Paused<'_> {
    /// Reads the field that [`watch_field`](Self::watch_field) has given an id, read-only, and shows
    /// `judge` the outcome. From then on the id also watches all that this depended on. There is no
    /// outcome unless the field's table and key are [armed](Self::arm_write_watches).
    pub fn read_watched<T>(
        &self,
        id: WatchId,
        budget: u64,
        judge: impl FnOnce(Reading) -> T,
    ) -> Option<T> {
        self.read_field(id, Some(budget), judge)
    }

    /// The same as `rawget` would read it, with no `__index` asked.
    pub fn read_watched_raw<T>(&self, id: WatchId, judge: impl FnOnce(Reading) -> T) -> Option<T> {
        self.read_field(id, None, judge)
    }

    /// With no budget for an `__index`, the reading is raw.
    fn read_field<T>(
        &self,
        id: WatchId,
        budget: Option<u64>,
        judge: impl FnOnce(Reading) -> T,
    ) -> Option<T> {
        let watches = self.outside().write_watches.borrow();
        let field = watches.iter().find(|watch| watch.id == id)?.place.clone();
        drop(watches);
        let (table, Part::Key(name)) = (self.watched_table(field.serial)?, &field.part) else {
            return None;
        };
        let mut found_again = Vec::new();
        // A string is looked for by its text, as the program may not have made it.
        let key = match *name {
            WeakKey::String(_) => Raw::NIL,
            WeakKey::Plain(key) => key,
            WeakKey::Object { serial } => {
                found_again.push(self.machine().watched_object(serial)?);
                found_again[0].into()
            }
        };
        let get = |table| match name {
            WeakKey::String(text) => self.field(Table::new(table), text).0,
            _ => Table::new(table).0.get(key),
        };
        let is_own = budget.is_none()
            || !get(table.0).is_nil()
            || self.metamethod(table, Metamethod::Index).is_nil();

        let finish = |reads: Reads, value: Result<Value, EvaluationError>| {
            let raw = value.map_or(Raw::NIL, |value| value.0);
            let holder = reads.holder.filter(|&(_, held)| held.equals(raw));
            let holder = holder.map(|(serial, _)| WatchedPlace {
                serial,
                ..field.clone()
            });
            let own_table = raw.as_table().filter(|it| it.header.has(flags::OF_PROGRAM));
            found_again.extend(own_table.map(Gc::<Header>::from));
            let judgement = judge(self.reading(&reads, value, is_own));
            let holders = [field.clone()].into_iter().chain(holder);
            self.watch_sources(id, holders.collect(), &found_again, reads);
            judgement
        };
        let mut reads = Reads::new(name.clone());
        let Some(budget) = budget else {
            let value = get(table.0);
            reads.note_key(table.0, name, value);
            return Some(finish(reads, Ok(Value::new(value))));
        };
        let start = (table.0.into(), Metamethod::Index);
        let (handler, object) = match reads.follow(self.machine(), start, name, get) {
            Some(Resolved::Call { handler, object }) => (handler, object),
            Some(Resolved::Done(value)) => return Some(finish(reads, Ok(Value::new(value)))),
            None => return Some(finish(reads, Err(EvaluationError::Raised))),
        };
        let push = |onlooker: &mut Machine| {
            onlooker.set_alarm(Some(0));
            let key = match name {
                WeakKey::String(text) => onlooker.string(text)?.into(),
                _ => key,
            };
            let call = [Raw::NIL, handler, object, key];
            call.into_iter().try_for_each(|value| onlooker.push(value))
        };
        self.outside().reads.replace(Some(reads));
        Some(self.look_at_call(push, budget, |mut outcome, value| {
            let mut reads = self
                .outside()
                .reads
                .take()
                .expect("they were just put there");
            for code in reads.traced.drain(..) {
                code.set_traced(false);
            }
            if reads.is_untraceable {
                outcome = Err(EvaluationError::Halted(Halt::Refused(Refusal::ImpureCall)));
            }
            finish(reads, outcome.map(|()| value))
        }))
    }

    fn reading<'a>(
        &self,
        reads: &Reads,
        value: Result<Value<'a>, EvaluationError>,
        is_own: bool,
    ) -> Reading<'a> {
        let (mut is_weak, mut registers) = (false, Vec::new());
        for (object, _) in reads.sources.values() {
            match object.object() {
                Object::Table(table) => {
                    let metatable = Table::new(table).metatable();
                    is_weak |= metatable.is_some_and(|it| !self.field(it, "__mode").is_nil());
                }
                Object::Upvalue(upvalue) if upvalue.is_open() => {
                    registers.extend(self.register_of(upvalue));
                }
                _ => {}
            }
        }
        Reading {
            value,
            is_own,
            is_weak,
            registers,
        }
    }

    /// Where an open upvalue's variable is.
    fn register_of(&self, upvalue: Gc<Upvalue>) -> Option<(FunctionCode, Register)> {
        let is_owner = |thread: &Thread| thread.0.all_open_upvalues().any(|it| it == upvalue);
        let thread = self.threads().find(is_owner)?;
        let mut activations = self.activations(thread);
        activations.find_map(|it| Some((it.code()?, it.register_at(upvalue.slot())?)))
    }

    /// Has an id watch just these. The `places` hold the value, and the first is the field itself.
    fn watch_sources(
        &self,
        id: WatchId,
        mut places: Vec<WatchedPlace>,
        found_again: &[Gc<Header>],
        reads: Reads,
    ) {
        let unheard = found_again.iter().map(|&it| (it, vec![Part::Identity]));
        let mut objects = Vec::new();
        for (object, parts) in reads.sources.into_values().chain(unheard) {
            if parts != [Part::Identity] {
                self.machine().flag_as_watched(object);
            }
            objects.push(object);
            places.extend(parts.into_iter().map(|part| WatchedPlace {
                serial: object.serial(),
                part,
                is_holder: false,
            }));
        }
        self.unwatch_writes(id);
        let mut watches = self.outside().write_watches.borrow_mut();
        watches.extend(places.into_iter().map(|place| WriteWatch { id, place }));
        // Watches hear of one write in the same order, however often each has read.
        watches.sort_by_key(|watch| watch.id.0);
        let mut wanted: HashSet<_> = watches.iter().map(|watch| watch.place.serial).collect();
        let watched = &mut self.machine().heap.watched;
        watched.extend(objects);
        watched.retain(|object| wanted.remove(&object.serial()));
    }
}
