//! The tables whose stores a follower has no use for.
//!
//! It can have a table *ignored*. It can also have an op *pass over* tables that it has never been
//! told of, which ignores each as it comes, or all of a constructor's [from birth](super::births).
//! Either way the table has *lost* stores, and that is remembered until the follower asks. All is
//! by serial number and site, and so outlasts a restore.

use super::births::BirthRecord;
use super::serials::{MAX_SERIAL, Serials, Window};
use super::sieve::{MaybeSite, Sieve};
use crate::engine::api::{Context, Turn};
use crate::engine::interpreter::Pc;
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Horizon, SiteId, TableObject};

/// From here on, the tables that could be passed over might not fit in a set.
const LAST_PASSING_HORIZON: u64 = MAX_SERIAL - 2 * Window::LENGTH as u64;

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
    birth_record: BirthRecord,
    /// The tables that may have served as classes, though neither they nor the follower can tell.
    former_classes: Serials,
    /// The newest turn at which it was [settled](Self::settle).
    settled: Option<Turn>,
    /// Where the horizon was before the last sighting.
    former_horizon: Horizon,
    /// Stays empty.
    nothing: Sieve,
}

impl Strangers {
    /// A replay goes over old serials again, so the horizon never moves back.
    #[inline]
    fn widen_horizon(&mut self, serial: u64) {
        let sieve = &mut self.sieve;
        self.former_horizon = sieve.passed.horizon;
        if serial > sieve.passed.horizon.serial() {
            self.has_changed |= sieve.passed.slide(serial, &mut sieve.ignored);
            if serial >= LAST_PASSING_HORIZON {
                self.stop_passing();
            }
        }
    }

    /// Whether a table was new until the last sighting.
    pub fn was_new(&self, table: Gc<TableObject>) -> bool {
        table.header.is_beyond(self.former_horizon)
    }

    /// Call it before the run goes back from this serial and turn. A replay must pass over the tables
    /// up to there as the run did, since the follower takes no note of what it is told again.
    fn settle(&mut self, newest: u64, now: Turn) {
        if self.sieve.passed.is_open() {
            self.widen_horizon(newest);
            self.settled = self.settled.max(Some(now));
        }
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

    /// The same for all the tables of a site, if it can.
    pub fn add_native_births(&mut self, site: SiteId) {
        if self.add_births(site) {
            self.sieve_to_change().native_site = MaybeSite::of(site);
        }
    }

    pub fn allow_passing(&mut self) {
        let horizon = self.sieve.passed.horizon.serial();
        if horizon < LAST_PASSING_HORIZON {
            self.note_ignoring_from(horizon);
            self.sieve_to_change().passed.open();
        }
    }

    /// Passes over the tables of a site beyond the horizon, if it can, and says so.
    pub fn add_births(&mut self, site: SiteId) -> bool {
        if self.sieve.can_add_births(site) {
            let (horizon, births) = (self.sieve.passed.horizon, &mut self.sieve.births);
            self.birth_record.add(site, horizon, births);
            self.has_changed = true;
        }
        self.sieve.births.has_site(site)
    }

    fn stop_births(&mut self) {
        if !self.sieve.births.is_empty() {
            self.birth_record.end(self.sieve.passed.horizon);
            self.sieve_to_change().births = self.nothing.births.clone();
        }
    }

    /// Notes the loss of a table that has been passed over from birth, so that its serial tells.
    #[inline]
    pub fn meet(&mut self, table: Gc<TableObject>) {
        if self.birth_record.meet(table, &self.sieve.births) {
            self.note_loss(table.header.serial());
        }
    }

    fn stop_passing(&mut self) {
        self.stop_births();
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

    pub fn note_former_class(&mut self, serial: u64) {
        self.former_classes.add(serial);
    }

    pub fn has_lost_as_class(&self, serial: u64) -> bool {
        (self.former_classes.has(serial) || serial >= MAX_SERIAL) && self.has_lost(serial)
    }

    /// No one table can be taken out of the births, so those end until they are next asked for.
    pub fn heed(&mut self, serial: u64) {
        self.stop_births();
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
            self.sieve.births = strangers.nothing.births.clone();
            self.sieve.passed = self.sieve.passed.closed(&strangers.nothing.passed);
        }
        self.sieve.ignored_globals = self.is_ignored(self.globals).then_some(self.globals);
        drop(strangers);
        self.age_sieve();
    }

    /// One for a read-only evaluation, to which none of the program's tables is writable.
    pub(super) fn sieve_for_onlooker(&self) -> Sieve {
        self.outside.strangers.borrow().nothing.clone()
    }

    /// Call it before a restore.
    pub fn settle_strangers(&mut self) {
        // A halt may have unwound the stack, which then seems to be further on than it came.
        let now = self.following.turn.max(Turn::start_of(self.clock.ticks()));
        (self.outside.strangers.borrow_mut()).settle(self.heap.serial.last(), now);
    }

    /// Whether the run has been past here. Settling has made old the tables that were new then, so
    /// the follower would hear of links that it never did, and that may have changed since.
    pub(super) fn is_settled(&mut self) -> bool {
        let settled = self.outside.strangers.borrow().settled;
        settled.is_some_and(|settled| self.take_present_turn() < settled)
    }

    /// Goes on to the turn of the present moment.
    pub(super) fn take_present_turn(&mut self) -> Turn {
        let context = Context::of(self);
        context.take_turn(context.moment(), 0)
    }

    /// Call it before a sighting.
    #[inline]
    pub fn widen_horizon(&mut self) {
        let mut strangers = self.outside.strangers.borrow_mut();
        strangers.widen_horizon(self.heap.serial.last());
        self.sieve.passed.horizon = strangers.sieve.passed.horizon;
        drop(strangers);
        self.age_sieve();
    }

    /// Call it after one. Most change nothing more.
    #[inline]
    pub fn update_sieve(&mut self) {
        if self.outside.strangers.borrow().has_changed {
            self.renew_sieve();
        }
    }
}
