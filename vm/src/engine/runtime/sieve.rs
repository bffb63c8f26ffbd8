//! Telling in a few steps whether a store or a new link concerns only [strangers](super::strangers).

use std::cell::Cell;

use super::births::Births;
use super::serials::{Serials, Window};
use crate::engine::hints::likely;
use crate::engine::interpreter::Stub;
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Horizon, Metamethod, SiteId, TableObject};
use crate::engine::value::{Raw, Tag};

/// How many calls of native functions can pass over tables.
const PASSING_CALLS: usize = 4;
/// The most fields of a metatable that is passed over with its table.
const MAX_OWN_FIELDS: usize = 8;

/// What was found fit a moment ago. Tables are kept by address, which is quicker to test for.
#[derive(Clone, Default)]
struct Recent {
    /// A metatable that is among the [classes](Sieve::classes), or a
    /// [new one](Machine::pass_over_born_metatable) that leads only to one of those.
    class: Cell<u64>,
    /// One of those that was the `__index` of a metatable.
    index: Cell<u64>,
    /// A list that is ignored.
    list: Cell<u64>,
    /// A filter of the sites whose tables were [passed over as metatables](Machine::pass_over_metatable).
    metatable_sites: Cell<u64>,
}

/// Horizons beyond which tables are *fresh*: newer than the last sighting, and than the last time
/// that any object was flagged for the barrier. So one test does for both.
#[derive(Clone, Copy)]
struct Fresh {
    any: Horizon,
    /// The same while there are [births](Sieve::births).
    born: Horizon,
}

impl Default for Fresh {
    fn default() -> Self {
        Self {
            any: Horizon::UNREACHABLE,
            born: Horizon::UNREACHABLE,
        }
    }
}

/// A site or none, in one comparison.
#[derive(Clone, Copy, Default)]
pub struct MaybeSite(u32);

impl MaybeSite {
    pub fn of(site: SiteId) -> Self {
        Self(u32::from(site.0) + 1)
    }

    #[inline(always)]
    fn is(self, site: SiteId) -> bool {
        self.0 == Self::of(site).0
    }
}

#[inline(always)]
fn bit_of(site: SiteId) -> u64 {
    1 << (site.0 % 64)
}

/// What a store needs to know. The machine has a copy at hand, which is renewed after a sighting.
#[derive(Clone, Default)]
pub struct Sieve {
    /// The tables that are ignored, up to the horizon.
    pub(super) ignored: Serials,
    /// Those that were passed over since. Its horizon is at the newest serial at the last
    /// sighting, if there is a name. The follower knows no later table.
    pub(super) passed: Window,
    /// Those that are passed over with no mark. Any with an `__index` may be of the class by itself,
    /// and so is not ignored: it stands for the tables whose metatable it is.
    pub(super) births: Births,
    /// The metatables with which a table can still be passed over.
    pub(super) classes: Serials,
    recent: Recent,
    fresh: Fresh,
    /// The globals if they are ignored, since an address is quicker to test for.
    pub(super) ignored_globals: Option<Gc<TableObject>>,
    /// The addresses of the ops whose native callees pass over tables. They may be gone.
    pub(super) calls: [usize; PASSING_CALLS],
    /// The last site that was added to the births for the sake of such a call.
    pub(super) native_site: MaybeSite,
}

impl Sieve {
    #[inline(always)]
    fn is_new(&self, table: Gc<TableObject>) -> bool {
        table.header.is_beyond(self.passed.horizon)
    }

    /// Whether a new table is passed over.
    #[inline(always)]
    fn has_passed(&self, table: Gc<TableObject>) -> bool {
        self.passed.has(&table.header) || self.births.has(table)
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
        likely(metatable.bits() == self.recent.class.get())
            || self.has_class(metatable, &self.recent.class)
    }

    pub(super) fn can_add_births(&self, site: SiteId) -> bool {
        self.passed.is_open() && !site.is_fixed() && !self.births.has_site(site)
    }
}

impl Machine {
    /// Call it after a collection, a sighting, or flagging an object for the barrier. No table so far
    /// is then fresh or recent.
    #[inline]
    pub fn age_sieve(&mut self) {
        let sieve = &mut self.sieve;
        let any = match self.is_in_hook {
            true => Horizon::UNREACHABLE,
            false => Horizon::at(self.heap.serial.last()).max(sieve.passed.horizon),
        };
        let born = match sieve.births.is_empty() {
            true => Horizon::UNREACHABLE,
            false => any,
        };
        (sieve.fresh, sieve.recent) = (Fresh { any, born }, Recent::default());
    }

    #[inline(always)]
    pub fn is_ignored_globals(&self, table: Gc<TableObject>) -> bool {
        self.sieve.ignored_globals == Some(table)
    }

    #[inline(always)]
    pub fn is_ignored(&self, table: Gc<TableObject>) -> bool {
        likely(self.sieve.ignored.has(table.header.serial()))
            || self.sieve.passed.has(&table.header)
            || (self.sieve.births.has(table) && table.lacks(Metamethod::Index))
    }

    /// The same for a list, which is then the [last one](Self::is_last_ignored_list).
    #[inline(always)]
    pub fn is_ignored_list(&self, table: Gc<TableObject>) -> bool {
        let is_ignored = self.is_ignored(table);
        if is_ignored {
            self.sieve.recent.list.set(table.bits());
        }
        is_ignored
    }

    #[inline(always)]
    pub fn is_last_ignored_list(&self, payload: u64) -> bool {
        payload == self.sieve.recent.list.get()
    }

    /// Whether a table needs no barrier, and is passed over from birth if any from its site has been.
    /// It may have an `__index`, if its constructor starts with one.
    #[inline(always)]
    pub fn is_freshly_born(&self, table: Gc<TableObject>) -> bool {
        self.is_fresh(table, self.sieve.fresh.born)
    }

    #[inline(always)]
    fn is_fresh(&self, table: Gc<TableObject>, horizon: Horizon) -> bool {
        let is_fresh = table.header.is_beyond(horizon);
        debug_assert!(!is_fresh || !table.header.has(self.barrier));
        is_fresh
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
        let is_passed = leads_astray
            && (sieve.births.has(metatable) || sieve.passed.try_add(&metatable.header));
        if is_passed {
            (sieve.recent.metatable_sites).update(|sites| sites | bit_of(metatable.site));
        }
        is_passed
    }

    /// The same in a few steps, for a [freshly born](Self::is_freshly_born) one that is about to get
    /// this `__index` as its first field.
    #[inline(always)]
    pub fn pass_over_born_metatable(&self, metatable: Gc<TableObject>, index: Raw) {
        let sieve = &self.sieve;
        if (index.as_table()).is_some_and(|class| sieve.has_class(class, &sieve.recent.index)) {
            sieve.recent.class.set(metatable.bits());
        }
    }

    /// The same, only if the `__index` is that of the last one. Says whether it is.
    #[inline(always)]
    pub fn pass_over_like_last(&self, metatable: Gc<TableObject>, index: Raw) -> bool {
        let recent = &self.sieve.recent;
        let is_like = index.tag == Tag::Table && index.payload == recent.index.get();
        if is_like {
            recent.class.set(metatable.bits());
        }
        is_like
    }

    /// Whether a table's constructor is likely to make metatables that are passed over, and not classes.
    #[inline(always)]
    pub fn is_like_passed_metatables(&self, table: Gc<TableObject>, index: Raw) -> bool {
        self.sieve.recent.metatable_sites.get() & bit_of(table.site) != 0
            && (index.as_table()).is_some_and(|class| self.sieve.classes.has(class.header.serial()))
    }

    /// Whether the running native function can append to a table with no more ado.
    #[inline(always)]
    pub fn spares_append(&self, table: Gc<TableObject>) -> bool {
        let is_passing_call = || self.sieve.calls[0] == self.frame.below().pc.get().address();
        let is_born = || self.is_freshly_born(table) && self.sieve.native_site.is(table.site);
        likely(!table.header.has(self.key_barrier))
            || likely(is_born() && table.lacks(Metamethod::Index))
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
        !self.sieve.is_new(table) || self.sieve.has_passed(table) || self.is_in_hook
    }

    /// Whether a table can be given a metatable with no more ado.
    #[inline(always)]
    pub fn spares_relink(&self, table: Gc<TableObject>, metatable: Gc<TableObject>) -> bool {
        let sieve = &self.sieve;
        if likely(!table.header.has(self.key_barrier)) {
            return true;
        } else if !self.is_fresh(table, sieve.fresh.any) {
            std::hint::cold_path();
            return false;
        }
        likely(metatable.bits() == sieve.recent.class.get())
            || (!sieve.has_passed(table) && metatable.lacks(Metamethod::NewIndex))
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
