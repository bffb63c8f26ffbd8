//! The tables whose stores a follower has no use for.
//!
//! It can have a table *ignored*. It can also have an op *pass over* tables that it has never been
//! told of, which ignores each as it comes. Either way the table has *lost* stores, and that is
//! remembered until the follower asks. All is by serial number, and so outlasts a restore.

use std::cell::Cell;

use super::serials::{MAX_SERIAL, Serials, Window};
use crate::engine::hints::{likely, unlikely};
use crate::engine::interpreter::{Pc, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Metamethod, TableObject};
use crate::engine::value::Raw;

/// From here on, the tables that could be passed over might not fit in a set.
const LAST_PASSING_HORIZON: u64 = MAX_SERIAL - 2 * Window::LENGTH as u64;
/// How many calls of native functions can pass over tables.
const PASSING_CALLS: usize = 4;
/// The most fields of a metatable that is passed over with its table.
const MAX_OWN_FIELDS: usize = 8;

/// The addresses of tables that were found fit a moment ago, since those are quicker to test for.
#[derive(Clone, Default)]
struct Recent {
    /// A metatable that is among the [classes](Sieve::classes).
    class: Cell<u64>,
    /// One of those that was the `__index` of a metatable.
    index: Cell<u64>,
    /// A [plain metatable](Machine::pass_over_plain_metatable).
    metatable: Cell<u64>,
}

/// What a store needs to know. The machine has a copy at hand, which is renewed after a sighting.
#[derive(Clone, Default)]
pub struct Sieve {
    /// The tables that are ignored, up to the horizon.
    ignored: Serials,
    /// Those that were passed over since. Its horizon is at the newest serial at the last
    /// sighting, if there is a name. The follower knows no later table.
    passed: Window,
    /// The metatables with which a table can still be passed over.
    classes: Serials,
    recent: Recent,
    /// The globals if they are ignored, since an address is quicker to test for.
    ignored_globals: Option<Gc<TableObject>>,
    /// The addresses of the ops whose native callees pass over tables. They may be gone.
    calls: [usize; PASSING_CALLS],
}

impl Sieve {
    #[inline(always)]
    fn is_new(&self, table: Gc<TableObject>) -> bool {
        table.header.is_beyond(self.passed.horizon)
    }

    #[inline(always)]
    fn has_class(&self, metatable: Gc<TableObject>, recent: &Cell<u64>) -> bool {
        let is_class = self.classes.has(metatable.header.serial());
        if is_class {
            recent.set(metatable.bits());
        }
        is_class
    }

    #[inline(always)]
    fn allows(&self, metatable: Option<Gc<TableObject>>) -> bool {
        let Some(metatable) = metatable else {
            return true;
        };
        metatable.bits() == self.recent.class.get()
            || likely(metatable.bits() == self.recent.metatable.get())
            || self.has_class(metatable, &self.recent.class)
    }

    /// Call it whenever tables may have been freed.
    pub fn forget_addresses(&mut self) {
        self.recent = Recent::default();
    }
}

#[derive(Default)]
pub struct Strangers {
    sieve: Sieve,
    /// Whether the machine's copy differs in more than its horizon.
    has_changed: bool,
    /// No ignored table has a lower serial. Nothing if there is none.
    oldest_ignored: Option<u64>,
    /// The tables that have lost stores, beside those that are ignored.
    lost: Serials,
    /// Past [`MAX_SERIAL`], all up to this one count as such.
    newest_lost: u64,
    /// Stays empty.
    nothing: Sieve,
}

impl Strangers {
    /// A replay goes over old serials again, so the horizon never moves back.
    #[inline]
    fn widen_horizon(&mut self, serial: u64) {
        let sieve = &mut self.sieve;
        if serial > sieve.passed.horizon.serial() {
            self.has_changed |= sieve.passed.slide(serial, &mut sieve.ignored);
            if serial >= LAST_PASSING_HORIZON {
                self.stop_passing();
            }
        }
    }

    /// Call it when the serials go back, which would leave tables that were passed over ahead.
    pub fn settle(&mut self) {
        self.widen_horizon(self.sieve.passed.last());
    }

    fn sieve_to_change(&mut self) -> &mut Sieve {
        self.has_changed = true;
        &mut self.sieve
    }

    fn note_ignoring_from(&mut self, serial: u64) {
        self.oldest_ignored = Some(self.oldest_ignored.map_or(serial, |it| it.min(serial)));
    }

    pub fn ignore(&mut self, serial: u64) {
        self.note_ignoring_from(serial);
        self.sieve_to_change().ignored.add(serial);
    }

    pub fn ignore_class(&mut self, serial: u64) {
        self.sieve_to_change().classes.add(serial);
    }

    /// Has the native function that this op calls pass over tables, in place of the oldest such.
    pub fn add_passing_call(&mut self, call: Pc) {
        let calls = &mut self.sieve_to_change().calls;
        if !calls.contains(&call.address()) {
            calls.rotate_right(1);
            calls[0] = call.address();
        }
    }

    pub fn allow_passing(&mut self) {
        let horizon = self.sieve.passed.horizon.serial();
        if horizon < LAST_PASSING_HORIZON {
            self.note_ignoring_from(horizon);
            self.sieve_to_change().passed.open();
        }
    }

    fn stop_passing(&mut self) {
        self.sieve_to_change().passed = self.sieve.passed.closed(&self.nothing.passed);
    }

    #[inline(always)]
    pub fn ignores(&self, serial: u64) -> bool {
        self.sieve.ignored.has(serial)
    }

    pub fn note_loss(&mut self, serial: u64) {
        self.newest_lost = serial.max(self.newest_lost);
        self.lost.add(serial);
    }

    pub fn has_lost(&self, serial: u64) -> bool {
        self.ignores(serial)
            || self.lost.has(serial)
            || (MAX_SERIAL..=self.newest_lost).contains(&serial)
    }

    pub fn heed(&mut self, serial: u64) {
        self.sieve_to_change().ignored.remove(serial);
        self.lost.remove(serial);
    }

    pub fn heed_all(&mut self) {
        self.stop_passing();
        self.sieve.classes = self.nothing.classes.clone();
        if let Some(oldest) = self.oldest_ignored.take() {
            let newest = self.sieve.passed.horizon.serial();
            self.lost.take_all(&self.sieve.ignored, oldest..=newest);
        }
    }
}

impl Machine {
    /// The hook's own stores are always told: they share a moment, so a replay must count them alike.
    pub fn renew_sieve(&mut self) {
        if !self.outside.followers.has_had_any() {
            return;
        }
        let mut strangers = self.outside.strangers.borrow_mut();
        strangers.has_changed = false;
        self.sieve = strangers.sieve.clone();
        if self.is_in_hook {
            self.sieve.ignored = strangers.nothing.ignored.clone();
            self.sieve.passed = self.sieve.passed.closed(&strangers.nothing.passed);
        }
        self.sieve.ignored_globals = self.is_ignored(self.globals).then_some(self.globals);
    }

    /// Call it before a sighting.
    #[inline]
    pub fn widen_horizon(&mut self) {
        let mut strangers = self.outside.strangers.borrow_mut();
        strangers.widen_horizon(self.heap.serial.last());
        self.sieve.passed.horizon = strangers.sieve.passed.horizon;
        self.sieve.recent.metatable.set(0);
    }

    /// Call it after one. Most change nothing more.
    #[inline]
    pub fn update_sieve(&mut self) {
        if self.outside.strangers.borrow().has_changed {
            self.renew_sieve();
        }
    }

    #[inline(always)]
    pub fn is_ignored_globals(&self, table: Gc<TableObject>) -> bool {
        self.sieve.ignored_globals == Some(table)
    }

    #[inline(always)]
    pub fn is_ignored(&self, table: Gc<TableObject>) -> bool {
        likely(self.sieve.ignored.has(table.header.serial()))
            || self.sieve.passed.has(&table.header)
    }

    /// Ignores a table, if it is one that may be passed over, and says so.
    #[inline(always)]
    pub fn pass_over(&self, table: Gc<TableObject>, metatable: Option<Gc<TableObject>>) -> bool {
        let mark = self.passing_mark(table, metatable);
        mark.inspect(|mark| mark.set(true)).is_some()
    }

    /// What that sets. An op that sets it last need not load anything again.
    #[inline(always)]
    pub fn passing_mark(
        &self,
        table: Gc<TableObject>,
        metatable: Option<Gc<TableObject>>,
    ) -> Option<&Cell<bool>> {
        likely(table.lacks(Metamethod::Index) && self.sieve.allows(metatable)).then_some(())?;
        self.sieve.passed.mark(&table.header)
    }

    /// The same, for a table whose metatable may be its own too.
    #[inline(always)]
    pub fn pass_over_any(&self, table: Gc<TableObject>) -> bool {
        let metatable = table.metatable.get();
        self.sieve.is_new(table)
            && (self.pass_over(table, metatable)
                || (metatable.is_some_and(|it| self.pass_over_metatable(it))
                    && self.pass_over(table, None)))
    }

    /// Ignores a new metatable that leads only to an ignored class, such as `{ __index = Box }`.
    /// If it gets the name or another link, it is then known to have lost its tables' stores.
    #[inline(always)]
    fn pass_over_metatable(&self, metatable: Gc<TableObject>) -> bool {
        let sieve = &self.sieve;
        let index = Raw::from(self.names.metamethod(Metamethod::Index));
        let (mut leads_astray, fields) = (false, metatable.all_entries());
        if !sieve.is_new(metatable)
            || metatable.metatable.get().is_some()
            || fields.len() > MAX_OWN_FIELDS
        {
            return false;
        }
        for field in fields {
            let (key, value) = (field.key(), field.value());
            if key.payload == index.payload && key.tag == index.tag {
                let class = value.as_table().filter(|&class| class != metatable);
                leads_astray = !value.is_nil()
                    && class.is_none_or(|class| sieve.has_class(class, &sieve.recent.index));
            } else if self.may_follow(key) {
                return false;
            }
        }
        leads_astray && sieve.passed.try_add(&metatable.header)
    }

    /// The same in a few steps, for one whose only field is the recent `__index`. A value that only
    /// has the same bits leads nowhere. But one with no `__index` will not do: the follower would
    /// not take it for a class when it gets a link.
    #[inline(always)]
    fn pass_over_plain_metatable(&self, metatable: Gc<TableObject>) -> bool {
        let sieve = &self.sieve;
        if metatable.all_entries().len() == 1
            && let Some(field) = metatable.field_at(0, self.names.metamethod(Metamethod::Index))
            && likely(field.value().payload == sieve.recent.index.get())
            && likely(!field.value().is_nil())
            && likely(metatable.metatable.get().is_none())
            && likely(sieve.passed.try_add(&metatable.header))
        {
            sieve.recent.metatable.set(metatable.bits());
            return true;
        }
        false
    }

    /// Whether the running native function can append to a table with no more ado.
    #[inline(always)]
    pub fn spares_append(&self, table: Gc<TableObject>) -> bool {
        let is_passing_call = || self.sieve.calls[0] == self.frame.below().pc.get().address();
        likely(!table.header.has(self.key_barrier))
            || (!table.header.has(self.barrier)
                && (table.length() as i64 + 1 != self.following.index
                    || (likely(is_passing_call())
                        && likely(table.metatable.get().is_none())
                        && self.pass_over(table, None))))
    }

    /// Whether a store by native code or a slow path can go untold. It may pass over the table.
    #[inline]
    pub fn spares(&self, table: Gc<TableObject>, key: Raw) -> bool {
        let is_passing_call = || {
            self.frame.pc.get() == Stub::Native.pc()
                && (self.sieve.calls).contains(&self.frame.below().pc.get().address())
        };
        self.is_only_key(key)
            && (self.is_ignored(table) || (is_passing_call() && self.pass_over_any(table)))
    }

    /// Whether the follower may want to hear that this table has a new link.
    #[inline(always)]
    pub fn may_follower_know(&self, table: Gc<TableObject>) -> bool {
        !self.sieve.is_new(table) || self.sieve.passed.has(&table.header) || self.is_in_hook
    }

    /// Whether a table can be given a metatable with no more ado.
    #[inline(always)]
    pub fn spares_relink(&self, table: Gc<TableObject>, metatable: Gc<TableObject>) -> bool {
        let sieve = &self.sieve;
        if likely(!table.header.has(self.key_barrier)) {
            return true;
        } else if unlikely(table.header.has(self.barrier)) || unlikely(!sieve.is_new(table)) {
            return false;
        }
        metatable.bits() == sieve.recent.class.get()
            || likely(self.pass_over_plain_metatable(metatable))
            || (!self.may_follower_know(table) && metatable.lacks(Metamethod::NewIndex))
            || sieve.has_class(metatable, &sieve.recent.class)
    }

    /// Whether the follower may want to hear that this table has just been given its metatable.
    pub fn is_class_of_interest(&self, table: Gc<TableObject>) -> bool {
        let (is_new, metatable) = (self.sieve.is_new(table), table.metatable.get());
        if is_new && self.sieve.allows(metatable) {
            false
        } else if self.may_follower_know(table) {
            !(is_new && metatable.is_some_and(|it| self.pass_over_metatable(it)))
        } else {
            self.is_followed_proxy(table)
        }
    }
}
