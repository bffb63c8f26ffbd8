//! The tables whose stores a follower has no use for.
//!
//! It can have a table *ignored*. It can also have an op *pass over* tables that it has never been
//! told of, which ignores each as it comes. Either way the table has *lost* stores, and that is
//! remembered until the follower asks. All is by serial number, and so outlasts a restore.

use std::cell::Cell;
use std::rc::Rc;

use crate::engine::hints::likely;
use crate::engine::interpreter::{Pc, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Metamethod, TableObject};
use crate::engine::value::Raw;

/// Later tables cannot be ignored, which holds a set of them to 128 MiB.
const MAX_SERIAL: u64 = 1 << 30;
/// How many more objects can be passed over, at least, before the follower is asked again.
const PASSING_SERIALS: u64 = 1 << 16;
/// How many calls of native functions can pass over tables.
const PASSING_CALLS: usize = 4;
/// The most fields of a metatable that is passed over with its table.
const MAX_OWN_FIELDS: usize = 8;

/// A bit for each serial. Clones share their bits, until one has to grow.
#[derive(Clone, Default)]
struct Serials(Rc<[Cell<u64>]>);

impl Serials {
    /// A serial's word and bit, if the set has room for it.
    #[inline(always)]
    fn place(&self, serial: u64) -> Option<(&Cell<u64>, u64)> {
        Some((self.0.get((serial / 64) as usize)?, 1 << (serial % 64)))
    }

    #[inline(always)]
    fn has(&self, serial: u64) -> bool {
        (self.0.get((serial / 64) as usize))
            .is_some_and(|word| word.get() >> (serial % 64) & 1 != 0)
    }

    #[inline(always)]
    fn try_add(&self, serial: u64) -> bool {
        let place = self.place(serial);
        place
            .inspect(|(word, bit)| word.set(word.get() | bit))
            .is_some()
    }

    fn make_room(&mut self, serial: u64) {
        if serial < MAX_SERIAL && self.place(serial).is_none() {
            let length = (serial as usize / 64 + 1).next_power_of_two();
            let word = |index| self.0.get(index).cloned().unwrap_or_default();
            self.0 = (0..length).map(word).collect();
        }
    }

    fn add(&mut self, serial: u64) {
        self.make_room(serial);
        self.try_add(serial);
    }

    fn remove(&self, serial: u64) {
        (self.place(serial)).inspect(|(word, bit)| word.set(word.get() & !bit));
    }
}

/// What a store needs to know. The machine has a copy at hand, which is renewed after a sighting.
#[derive(Clone, Default)]
pub struct Sieve {
    ignored: Serials,
    /// The same set while new tables are passed over, and otherwise an empty one.
    passed: Serials,
    /// The metatables with which a table can still be passed over.
    classes: Serials,
    /// The last of those, which is quicker to test for.
    last_class: u64,
    /// Its `__index`, which is one of them too.
    last_index: u64,
    /// The last [plain metatable](Machine::pass_over_plain_metatable) since a sighting.
    last_metatable: Cell<u64>,
    /// The globals if they are ignored, since an address is quicker to test for.
    ignored_globals: Option<Gc<TableObject>>,
    /// The ops whose native callees pass over tables. They are only compared, so they may be gone.
    calls: [Option<Pc>; PASSING_CALLS],
    /// The newest serial at the last sighting, if there is a name. The follower knows no later table.
    horizon: u64,
}

impl Sieve {
    #[inline(always)]
    fn allows(&self, metatable: Option<Gc<TableObject>>) -> bool {
        let serial = metatable.map(|metatable| metatable.header.serial());
        serial.is_none_or(|serial| {
            likely(serial == self.last_class)
                || serial == self.last_metatable.get()
                || self.classes.has(serial)
        })
    }
}

#[derive(Default)]
pub struct Strangers {
    sieve: Sieve,
    /// Whether the machine's copy differs in more than its horizon.
    has_changed: bool,
    is_passing: bool,
    /// No ignored table has a lower serial. Nothing if there is none.
    oldest_ignored: Option<u64>,
    /// The tables that have lost stores, beside those that are ignored.
    lost: Serials,
    /// Past [`MAX_SERIAL`], all up to this one count as such.
    newest_lost: u64,
    /// Stays empty.
    nothing: Serials,
}

impl Strangers {
    /// A replay goes over old serials again, so the horizon never moves back.
    pub fn widen_horizon(&mut self, serial: u64) {
        self.sieve.horizon = serial.max(self.sieve.horizon);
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

    pub fn ignore_class(&mut self, metatable: u64, index: Option<u64>) {
        let sieve = self.sieve_to_change();
        (sieve.last_class, sieve.last_index) = (metatable, index.unwrap_or(metatable));
        sieve.classes.add(sieve.last_class);
        sieve.classes.add(sieve.last_index);
    }

    /// Has the native function that this op calls pass over tables, in place of the oldest such.
    pub fn add_passing_call(&mut self, call: Pc) {
        let calls = &mut self.sieve_to_change().calls;
        if !calls.contains(&Some(call)) {
            calls.rotate_right(1);
            calls[0] = Some(call);
        }
    }

    pub fn allow_passing(&mut self) {
        self.note_ignoring_from(self.sieve.horizon);
        self.is_passing = true;
        let sieve = self.sieve_to_change();
        (sieve.ignored).make_room((sieve.horizon + PASSING_SERIALS).min(MAX_SERIAL - 1));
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
        self.is_passing = false;
        self.sieve.classes = self.nothing.clone();
        let sieve = self.sieve_to_change();
        (sieve.last_class, sieve.last_index) = (0, 0);
        if let Some(oldest) = self.oldest_ignored.take() {
            let ignored = &self.sieve.ignored.0;
            self.lost
                .make_room((ignored.len() as u64 * 64).saturating_sub(1));
            let words = self
                .lost
                .0
                .iter()
                .zip(&**ignored)
                .skip(oldest as usize / 64);
            words.for_each(|(lost, ignored)| lost.set(lost.get() | ignored.take()));
        }
    }
}

impl Machine {
    /// The hook's own stores are always told: they share a moment, so a replay must count them alike.
    pub fn renew_sieve(&mut self) {
        let mut strangers = self.outside.strangers.borrow_mut();
        strangers.has_changed = false;
        self.sieve = strangers.sieve.clone();
        if self.is_in_hook {
            self.sieve.ignored = strangers.nothing.clone();
        } else if strangers.is_passing {
            self.sieve.passed = self.sieve.ignored.clone();
        }
        self.sieve.ignored_globals = self.is_ignored(self.globals).then_some(self.globals);
    }

    /// The same after a sighting, most of which only move the horizon.
    #[inline]
    pub fn update_sieve(&mut self) {
        let strangers = self.outside.strangers.borrow();
        self.sieve.horizon = strangers.sieve.horizon;
        self.sieve.last_metatable.set(0);
        if strangers.has_changed {
            drop(strangers);
            self.renew_sieve();
        }
    }

    #[inline(always)]
    pub fn is_ignored_globals(&self, table: Gc<TableObject>) -> bool {
        self.sieve.ignored_globals == Some(table)
    }

    #[inline(always)]
    pub fn is_ignored(&self, table: Gc<TableObject>) -> bool {
        self.sieve.ignored.has(table.header.serial())
    }

    /// Ignores a table, if it is one that may be passed over, and says so.
    #[inline(always)]
    pub fn pass_over(&self, table: Gc<TableObject>, metatable: Option<Gc<TableObject>>) -> bool {
        let (sieve, serial) = (&self.sieve, table.header.serial());
        serial > sieve.horizon
            && table.lacks(Metamethod::Index)
            && sieve.allows(metatable)
            && sieve.passed.try_add(serial)
    }

    /// The same, for a table whose metatable may be its own too.
    #[inline(always)]
    pub fn pass_over_any(&self, table: Gc<TableObject>) -> bool {
        let metatable = table.metatable.get();
        self.pass_over(table, metatable)
            || (table.header.serial() > self.sieve.horizon
                && metatable.is_some_and(|it| self.pass_over_metatable(it))
                && self.pass_over(table, None))
    }

    /// Ignores a new metatable that leads only to an ignored class, such as `{ __index = Box }`.
    /// If it gets the name or another link, it is then known to have lost its tables' stores.
    #[inline(always)]
    fn pass_over_metatable(&self, metatable: Gc<TableObject>) -> bool {
        let (sieve, serial) = (&self.sieve, metatable.header.serial());
        let index = Raw::from(self.names.metamethod(Metamethod::Index));
        let (mut leads_astray, fields) = (false, metatable.all_entries());
        if serial <= sieve.horizon
            || metatable.metatable.get().is_some()
            || fields.len() > MAX_OWN_FIELDS
        {
            return false;
        }
        for field in fields {
            let (key, value) = (field.key(), field.value());
            if key.payload == index.payload && key.tag == index.tag {
                let class = value.as_table().filter(|&class| class != metatable);
                leads_astray = !value.is_nil() && sieve.allows(class);
            } else if self.may_follow(key) {
                return false;
            }
        }
        leads_astray && sieve.passed.try_add(serial)
    }

    /// The same in a few steps, for one that has nothing but the same `__index` as the last class.
    #[inline(always)]
    fn pass_over_plain_metatable(&self, metatable: Gc<TableObject>) -> bool {
        let (sieve, serial) = (&self.sieve, metatable.header.serial());
        let is_passed = metatable.all_entries().len() == 1
            && serial > sieve.horizon
            && metatable.metatable.get().is_none()
            && (metatable.field_at(0, self.names.metamethod(Metamethod::Index)))
                .and_then(|index| index.value().as_table())
                .is_some_and(|class| class.header.serial() == sieve.last_index)
            && sieve.passed.try_add(serial);
        if is_passed {
            sieve.last_metatable.set(serial);
        }
        is_passed
    }

    /// The op that has called the running function, if that is native.
    #[inline(always)]
    fn native_call(&self) -> Option<Pc> {
        (self.frame.pc.get() == Stub::Native.pc()).then(|| self.frame.below().pc.get())
    }

    /// Passes over a table with no metatable, if that op is the last to have asked for it.
    #[inline(always)]
    pub fn pass_over_natively(&self, table: Gc<TableObject>) -> bool {
        (self.native_call()).is_some_and(|call| self.sieve.calls[0] == Some(call))
            && table.metatable.get().is_none()
            && self.pass_over(table, None)
    }

    /// Whether a store by native code or a slow path can go untold. It may pass over the table.
    #[inline]
    pub fn spares(&self, table: Gc<TableObject>, key: Raw) -> bool {
        let is_passing = |call| self.sieve.calls.contains(&Some(call));
        self.is_only_key(key)
            && (self.is_ignored(table)
                || (self.native_call().is_some_and(is_passing) && self.pass_over_any(table)))
    }

    /// Whether the follower may want to hear that this table has a new link.
    #[inline(always)]
    pub fn may_follower_know(&self, table: Gc<TableObject>) -> bool {
        let (sieve, serial) = (&self.sieve, table.header.serial());
        serial <= sieve.horizon || sieve.passed.has(serial) || self.is_in_hook
    }

    /// Whether the follower may want to hear that this table has just been given its metatable.
    #[inline(always)]
    pub fn is_class_of_interest(
        &self,
        table: Gc<TableObject>,
        metatable: Option<Gc<TableObject>>,
    ) -> bool {
        if table.header.serial() > self.sieve.horizon {
            let Some(metatable) = metatable else {
                return false;
            };
            if likely(metatable.header.serial() == self.sieve.last_class)
                || self.pass_over_plain_metatable(metatable)
                || self.sieve.allows(Some(metatable))
            {
                return false;
            }
        }
        if self.may_follower_know(table) {
            return !self.stays_passed_over(table);
        }
        self.is_followed_proxy(table)
    }

    #[inline(never)]
    fn stays_passed_over(&self, table: Gc<TableObject>) -> bool {
        table.header.serial() > self.sieve.horizon
            && (table.metatable.get()).is_some_and(|it| self.pass_over_metatable(it))
    }
}
