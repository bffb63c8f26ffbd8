//! Telling a follower of the stores to its key.
//!
//! An op whose constant is the key gets an opcode of its own (see `Code::follow`). Any other store
//! tests its table against `key_barrier`, as it must for the collector. While a key is followed
//! that mask matches every table, and only then is the store's key looked at.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use moonstep_compiler::{MAX_SHORT_STRING, Storage};

use crate::engine::api::{
    CLASS_LINKS, Context, FollowedKey, Follower, Interest, NEW_INDEX, Phase, Sighting, Turn,
};
use crate::engine::error::Result;
use crate::engine::hints::unlikely;
use crate::engine::interpreter::{Chunk, Code, Pc};
use crate::engine::machine::Machine;
use crate::engine::object::{FramePointer, Gc, Metamethod, TableObject, flags};
use crate::engine::value::{Raw, Tag};

/// Rules out nearly all other hashes in one test.
#[derive(Clone, Copy)]
struct Filter([bool; 1024]);

impl Default for Filter {
    fn default() -> Self {
        Self([false; _])
    }
}

impl Filter {
    #[inline(always)]
    fn place(&self, hash: u32) -> usize {
        hash as usize % self.0.len()
    }
}

/// What a store compares its key with. A match only means a closer look.
#[derive(Clone, Copy, Default)]
pub struct Following {
    /// Those of the key and the name, if they are short strings, and with a name those of the
    /// links and of `__newindex`. The rest are 0.
    hashes: [u32; 8],
    filter: Filter,
    /// The first of them, if there is a name and no other is the same.
    only_hash: Option<u32>,
    pub index: i64,
    pub turn: Turn,
}

/// The part of following that does not go back in time.
#[derive(Default)]
pub struct Followers {
    interest: RefCell<Option<Rc<Interest>>>,
    /// Taken out while it runs.
    follower: Cell<Option<Box<dyn Follower>>>,
    /// Counts the changes of interest, so that a chunk can tell whether it is up to date.
    generation: Cell<u64>,
    /// See [`Context::natively_diverting`].
    pub diverting: RefCell<Vec<u64>>,
}

impl Followers {
    pub(super) fn has_had_any(&self) -> bool {
        self.generation.get() > 0
    }
}

impl Machine {
    pub fn interest(&self) -> Option<Rc<Interest>> {
        self.outside.followers.interest.borrow().clone()
    }

    pub fn follow(&mut self, new: Option<(Interest, Box<dyn Follower>)>) {
        let ((interest, follower), followers) = (new.unzip(), &self.outside.followers);
        followers.interest.replace(interest.map(Rc::new));
        followers.follower.set(follower);
        followers.generation.update(|generation| generation + 1);
        self.outside.strangers.take();
        self.following.turn = Turn::default();
        self.resume_following();
        for thread in self.active_threads() {
            for frame in thread.frames_from(self.newest_frame(thread)) {
                self.tell_of_variables(frame);
            }
        }
    }

    /// Brings the machine and its code into line with today's interest.
    pub(super) fn resume_following(&mut self) {
        if !self.outside.followers.has_had_any() {
            return;
        }
        self.renew_sieve();
        self.key_barrier = self.barrier;
        if let Some(interest) = self.interest() {
            if interest.key != FollowedKey::Nothing {
                self.key_barrier |= flags::OF_PROGRAM;
            }
            let (text, index) = match &interest.key {
                FollowedKey::Text(text) => (Some(&**text), i64::MIN),
                FollowedKey::Index(index) => (None, *index),
                FollowedKey::Nothing => (None, i64::MIN),
            };
            self.following.index = index;
            let name = interest.name.as_deref().map(str::as_bytes);
            let links = CLASS_LINKS.into_iter().chain([NEW_INDEX]);
            let links = links.map(|link| name.and(Some(link.as_bytes())));
            (self.following.hashes, self.following.filter) = Default::default();
            for (place, text) in [text, name].into_iter().chain(links).enumerate() {
                if let Some(text) = text.filter(|text| text.len() <= MAX_SHORT_STRING) {
                    let hash = self.heap.short_hash(text);
                    self.following.hashes[place] = hash;
                    self.following.filter.0[self.following.filter.place(hash)] = true;
                }
            }
            let [own, others @ ..] = self.following.hashes;
            let is_short = text.is_some_and(|text| text.len() <= MAX_SHORT_STRING);
            let is_only = is_short && name.is_some() && !others.contains(&own);
            self.following.only_hash = is_only.then_some(own);
        }
        for chunk in self.heap.chunks.all().to_vec() {
            self.follow_in(&chunk);
        }
    }

    fn follow_in(&mut self, chunk: &Rc<Chunk>) {
        let generation = self.outside.followers.generation.get();
        if chunk.follow(generation, self.interest().as_deref()) {
            self.tell_follower(Sighting::Entered(chunk));
        }
    }

    /// Lowers a function that is about to run for the first time, and returns its first op.
    pub fn lower(&mut self, code: &Code) -> Pc {
        let entry = code.lower();
        if let Some(interest) = self.interest() {
            code.follow(Some(&interest));
            if self.stands_for.is_none() {
                self.follow_in(code.handle().chunk());
            }
        }
        entry
    }

    /// See [`Context::pass_over_here`].
    pub fn pass_over_here(&self, table: Gc<TableObject>) {
        let Some(interest) = self.interest() else {
            return;
        };
        let mut strangers = self.outside.strangers.borrow_mut();
        // An op that passes over tables is slower for those that it cannot.
        if !strangers.was_new(table) {
            return;
        }
        strangers.allow_passing();
        if let Some((_, at)) = self.frame.instruction() {
            let code = Self::closure_at(self.frame.base.get()).code();
            code.pass_over_at(at as usize, &interest, table, || {
                strangers.add_births(table.site)
            });
        } else if self.frame.is_function() {
            let caller = self.frame.below();
            strangers.add_passing_call(caller.pc.get());
            if caller.instruction().is_some()
                && (Self::closure_at(caller.base.get()).code()).makes_strangers_like(table)
            {
                strangers.add_native_births(table.site);
            }
        }
    }

    /// The same, unasked, for the constructor of a metatable that leads only to an ignored class.
    #[inline(never)]
    pub fn pass_over_metatables_here(&mut self, metatable: Gc<TableObject>) {
        if self.sieve.passed.is_open() {
            self.widen_horizon();
            self.pass_over_here(metatable);
            self.update_sieve();
        }
    }

    /// Whether a store must leave the fast paths, for the collector or for an observer.
    #[inline(always)]
    pub fn is_singled_out(&self, table: Gc<TableObject>, key: Raw) -> bool {
        unlikely(table.header.has(self.key_barrier))
            && (table.header.has(self.barrier)
                || match self.is_only_key(key) {
                    true => !self.is_ignored(table),
                    false => self.may_follow(key),
                })
    }

    /// Whether the follower can want a store to this key only if it does not ignore the table. That
    /// is true of its own key, and may be of one that it has no interest in.
    #[inline(always)]
    pub fn is_only_key(&self, key: Raw) -> bool {
        match key.as_string() {
            Some(text) if key.tag == Tag::ShortString => {
                Some(text.short_hash()) == self.following.only_hash
            }
            _ => key.tag == Tag::Integer && key.payload as i64 == self.following.index,
        }
    }

    #[inline(always)]
    pub fn may_follow(&self, key: Raw) -> bool {
        match key.as_string() {
            Some(text) if key.tag == Tag::ShortString => {
                // With no early exit, these are one or two vector comparisons.
                let (hashes, own) = (self.following.hashes.iter(), text.short_hash());
                unlikely(self.following.filter.0[self.following.filter.place(own)])
                    && hashes.fold(false, |has_matched, &hash| has_matched | (hash == own))
            }
            _ if key.tag == Tag::Integer => key.payload as i64 == self.following.index,
            _ => matches!(key.tag, Tag::Float | Tag::LongString),
        }
    }

    /// Whether a table that the follower does not know may show it the way to a backing table.
    #[inline(always)]
    pub fn is_followed_proxy(&self, table: Gc<TableObject>) -> bool {
        self.key_barrier != self.barrier
            && !table.is_free_of(Metamethod::NewIndex)
            && self.may_be_proxy_of_class(table)
    }

    /// The follower hears by other means of a metatable that has the name, and has no need of a
    /// backing table that is itself of the class. So a proxy matters only for some further link.
    #[cold]
    #[inline(never)]
    fn may_be_proxy_of_class(&self, table: Gc<TableObject>) -> bool {
        let leads_on = |metatable: Gc<TableObject>| {
            let names = CLASS_LINKS[1..].iter();
            let mut names = names.filter_map(|link| self.heap.existing_string(link.as_bytes()));
            metatable.metatable.get().is_some()
                || names.any(|name| !metatable.get(name.into()).is_nil())
        };
        (table.metatable.get()).is_some_and(|it| self.backing_of(it).is_some() && leads_on(it))
            && self.interest().is_some_and(|it| it.name.is_some())
    }

    /// A metatable's own `__index` or `__newindex`.
    #[inline]
    pub fn handler(&self, metatable: Gc<TableObject>, metamethod: Metamethod) -> Raw {
        metatable.get_field(self.names.metamethod(metamethod))
    }

    /// See [`Context::backing_of`].
    #[inline]
    pub fn backing_of(&self, metatable: Gc<TableObject>) -> Option<Gc<TableObject>> {
        let diverts = !self.handler(metatable, Metamethod::NewIndex).is_nil();
        let index = diverts.then(|| self.handler(metatable, Metamethod::Index))?;
        index.as_table().filter(|&index| index != metatable)
    }

    /// Tells of an assignment, if it is to the followed key and goes to `__newindex`, and says so.
    #[inline(always)]
    pub fn tell_of_diversion(&mut self, object: Raw, key: Raw, value: Raw) -> bool {
        unlikely(self.key_barrier != self.barrier) && self.tell_if_diverted(object, key, value)
    }

    #[cold]
    #[inline(never)]
    fn tell_if_diverted(&mut self, object: Raw, key: Raw, value: Raw) -> bool {
        let is_diverted = self.interest().is_some_and(|it| it.key.is(key))
            && object
                .as_table()
                .is_some_and(|table| table.get(key).is_nil())
            && !self.metamethod(object, Metamethod::NewIndex).is_nil();
        let sighting = Sighting::diverting(object, value).filter(|_| is_diverted);
        sighting.is_some_and(|sighting| {
            self.tell_follower(sighting);
            true
        })
    }

    /// Tells that an assignment which went to `__newindex` is over.
    #[cold]
    pub fn end_diversion(&mut self, object: Raw) {
        if let Some(sighting) = Sighting::of(object, Sighting::Diverted) {
            self.tell_follower(sighting);
        }
    }

    /// The key that is followed, if it is an integer.
    pub fn followed_index(&self) -> Option<i64> {
        match self.outside.followers.interest.borrow().as_ref()?.key {
            FollowedKey::Index(index) => Some(index),
            _ => None,
        }
    }

    /// Call it after any store that [`is_singled_out`](Self::is_singled_out).
    pub fn tell_of_store(&mut self, table: Gc<TableObject>, key: Raw, old: Raw, new: Raw) {
        let is_programs = table.header.has(flags::OF_PROGRAM) && table != self.registry;
        let may_matter = is_programs && self.may_follow(key);
        let Some(interest) = may_matter.then(|| self.interest()).flatten() else {
            return;
        };
        if !self.is_only_key(key) {
            self.tell_of_name_or_link(&interest, table, key, [old, new]);
        }
        if interest.key.is(key)
            && !self.is_ignored(table)
            && let Some(sighting) = Sighting::stored(table.into(), old, new)
        {
            self.tell_follower(sighting);
        }
    }

    fn tell_of_name_or_link(
        &mut self,
        interest: &Interest,
        table: Gc<TableObject>,
        key: Raw,
        [old, new]: [Raw; 2],
    ) {
        let named = match table == self.globals {
            true => Sighting::Named,
            false => Sighting::NamedByField,
        };
        if interest.has_name(key)
            && let Some(sighting) = Sighting::of(new, named)
        {
            self.tell_follower(sighting);
        }
        if self.may_follower_know(table)
            && interest.has_link(key)
            && let Some(sighting) = Sighting::of(table.into(), Sighting::Classed)
        {
            let is_index = key.as_string() == Some(self.names.metamethod(Metamethod::Index));
            if is_index && new.is_nil() && !old.is_nil() {
                (self.outside.strangers.borrow_mut()).note_former_class(table.header.serial());
            }
            self.tell_follower(sighting);
        }
    }

    /// Makes a change to a list, and tells of it if the followed key is among `keys`.
    pub fn change_items<T>(
        &mut self,
        table: Gc<TableObject>,
        keys: Range<i64>,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let is_wanted =
            |index: &i64| keys.contains(index) && !self.spares(table, Raw::integer(*index));
        let index = self.followed_index().filter(is_wanted);
        let old = index.map(|index| table.get_integer(index));
        let outcome = change(self)?;
        if let Some((index, old)) = index.zip(old) {
            self.tell_of_store(table, Raw::integer(index), old, table.get_integer(index));
        }
        Ok(outcome)
    }

    /// Tells of the tables in a frame's locals and upvalues that have the interest's name.
    #[inline(never)]
    pub fn tell_of_variables(&mut self, frame: FramePointer) {
        let (interest, running) = (self.interest(), frame.instruction());
        let name = interest.as_ref().and_then(|it| it.name.as_deref());
        let Some((name, (proto, at))) = name.zip(running.filter(|it| !it.0.is_stripped)) else {
            return;
        };
        let base = frame.base.get();
        let locals = proto.locals_at(at).filter_map(|local| match local.storage {
            Storage::Register(register) if local.name == name => Some(base.add(register.into())),
            _ => None,
        });
        let upvalues = (proto.upvalues.iter().zip(Self::closure_at(base).upvalues()))
            .filter(|(variable, _)| variable.name == name)
            .map(|(_, upvalue)| upvalue.slot());
        for slot in locals.chain(upvalues) {
            if let Some(sighting) = Sighting::of(slot.get(), Sighting::Named) {
                self.tell_follower(sighting);
            }
        }
    }

    /// Tells of the error that is being raised, once.
    pub(super) fn tell_of_error(&mut self) {
        if self.interest().is_some() && !self.is_error_reported && !self.is_in_hook {
            let phase = std::mem::replace(&mut self.clock.phase, Phase::Failed);
            self.tell_follower(Sighting::raised(self.error, self.is_error_caught()));
            self.clock.phase = phase;
        }
    }

    /// A read-only evaluation changes nothing of the program's, and so has nothing to tell.
    pub fn tell_follower(&mut self, sighting: Sighting) {
        let outside = Rc::clone(&self.outside);
        let followers = &outside.followers;
        let is_link = matches!(sighting, Sighting::Classed(_) | Sighting::Reclassed { .. });
        if self.stands_for.is_none()
            && !(is_link && self.is_settled())
            && let Some(mut follower) = followers.follower.take()
        {
            let generation = followers.generation.get();
            let has_strangers =
                (followers.interest.borrow().as_ref()).is_some_and(|it| it.name.is_some());
            let table = sighting.table().filter(|_| has_strangers);
            if let Some(table) = table {
                self.widen_horizon();
                outside.strangers.borrow_mut().meet(table);
            }
            follower.see(sighting, Context::of(self));
            if table.is_some() {
                self.update_sieve();
            }
            if followers.generation.get() == generation {
                followers.follower.set(Some(follower));
            }
        }
    }
}
