//! Following one key through every table, for a journal.
//!
//! A [`Follower`] works beside the hook, and cannot stop or change the program. So it is told at
//! once, even in the middle of native code, and also of what the hook itself evaluates.

use std::rc::Rc;

use moonstep_compiler::{InstructionIndex, Proto};

use super::{Activation, Context, Moment, Table, Value};
use crate::engine::interpreter::{Chunk, Guard};
use crate::engine::object::{Gc, Metamethod, TableObject};
use crate::engine::value::Raw;

/// The fields by which a class leads to another. Libraries that copy a base class into its
/// subclasses keep it in one of those after `__index`.
pub const CLASS_LINKS: [&str; 5] = ["__index", "_base", "super", "__parent", "__class"];

/// The field that makes a metatable a proxy's.
pub(in crate::engine) const NEW_INDEX: &str = "__newindex";

/// Is the same for two calls of one native function, or at one instruction of a living prototype.
pub type CallMark = [u64; 2];

/// A key that can be followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FollowedKey {
    /// A string.
    Text(Box<[u8]>),
    /// An integer.
    Index(i64),
    /// None, for a follower that wants only errors.
    Nothing,
}

/// What a follower is told of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interest {
    /// The key whose stores it wants.
    pub key: FollowedKey,
    /// The name of the variables and fields whose tables it wants to know.
    pub name: Option<Box<str>>,
}

/// Something that has just happened. The stack is as it was then.
#[derive(Clone, Copy)]
pub enum Sighting<'a> {
    /// The key has been given a value, without any further metamethod.
    Stored {
        /// The table that changed.
        table: Table<'a>,
        /// What it had.
        old: Value<'a>,
        /// What it has, which may be the same.
        new: Value<'a>,
    },
    /// An assignment to the key is about to go to the table's `__newindex`.
    Diverting {
        /// The table that is assigned in.
        table: Table<'a>,
        /// What is assigned.
        value: Value<'a>,
    },
    /// Such an assignment is over, and has raised no error.
    Diverted(Table<'a>),
    /// A variable, local or global, with the interest's name holds this table.
    Named(Table<'a>),
    /// A field with that name does.
    NamedByField(Table<'a>),
    /// A table has been given a metatable, a `__newindex` or one of the [`CLASS_LINKS`]. Told only
    /// if there is a name, and the table is older than the last sighting, has been
    /// [passed over](Context::pass_over_here), or has become a proxy.
    Classed(Table<'a>),
    /// The same, for a table that had a metatable already.
    Reclassed {
        /// The table, with its new metatable.
        table: Table<'a>,
        /// The one that it had.
        old: Table<'a>,
    },
    /// An error has been raised, outside the hook.
    Raised {
        /// Its value.
        error: Value<'a>,
        /// Whether the script will catch it.
        is_caught: bool,
    },
    /// Code of this chunk is about to run, or was loaded before the follower came.
    Entered(&'a Rc<Chunk>),
}

/// Is told of the stores to a key.
pub trait Follower {
    /// Takes note of one sighting.
    fn see<'a>(&mut self, sighting: Sighting<'a>, context: &'a Context);
}

/// Puts sightings in order. One that is replayed from a checkpoint gets the same turn again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    tick: u64,
    /// Within a tick a run only leaves calls, so this only grows.
    shallowness: u32,
    instruction: InstructionIndex,
    count: u64,
}

impl Turn {
    pub(in crate::engine) fn start_of(tick: u64) -> Self {
        Self {
            tick,
            ..Self::default()
        }
    }
}

impl FollowedKey {
    /// Whether it is this value.
    pub fn matches(&self, key: Value) -> bool {
        self.is(key.0)
    }

    pub(in crate::engine) fn is(&self, key: Raw) -> bool {
        match self {
            Self::Text(text) => key.as_string().is_some_and(|key| key.bytes() == &**text),
            Self::Index(index) => key.as_key().as_integer() == Some(*index),
            Self::Nothing => false,
        }
    }
}

impl Interest {
    pub(in crate::engine) fn has_name(&self, key: Raw) -> bool {
        (self.name.as_ref().zip(key.as_string()))
            .is_some_and(|(name, key)| name.as_bytes() == key.bytes())
    }

    pub(in crate::engine) fn has_link(&self, key: Raw) -> bool {
        let key = key.as_string().filter(|_| self.name.is_some());
        let mut links = CLASS_LINKS.into_iter().chain([NEW_INDEX]);
        key.is_some_and(|key| links.any(|it| it.as_bytes() == key.bytes()))
    }
}

impl Context {
    /// Sets the state's one follower. It stays when a checkpoint is restored.
    pub fn follow(&self, interest: Interest, follower: Box<dyn Follower>) {
        self.machine().follow(Some((interest, follower)));
        if let Some(name) = self.machine().interest().and_then(|it| it.name.clone())
            && let Some(table) = self.field(self.globals(), &*name).as_table()
        {
            self.machine().tell_follower(Sighting::Named(table));
        }
    }

    /// Takes the follower away.
    pub fn unfollow(&self) {
        self.machine().follow(None);
    }

    /// Goes on to the turn of the present moment, and then by `steps`. A replay must take the same
    /// steps at one instruction as the run did.
    #[inline]
    pub fn take_turn(&self, now: Moment, steps: u64) -> Turn {
        let following = &mut self.machine().following;
        let mut turn = following.turn.max(Turn {
            tick: now.tick,
            shallowness: !(now.nesting as u32),
            instruction: now.instruction,
            count: 0,
        });
        turn.count += steps;
        following.turn = turn;
        turn
    }

    /// Lets the stores to the table with this serial go untold, which makes them fast again.
    /// This and the next few are for a follower to call in a sighting of a table.
    pub fn ignore_table(&self, serial: u64) {
        self.outside().strangers.borrow_mut().ignore(serial);
    }

    /// Has the instruction that has just stored to this table leave untold its stores to each table
    /// that is newer than the last sighting, unless that has an `__index`, or a metatable that is not
    /// [ignored](Self::ignore_class) and leads to anything but one that is. It may tell of a store
    /// anyway, to be asked again. It may also leave untold the other stores to such tables, and to
    /// all that their constructor makes. Nothing changes unless this table was such a one.
    pub fn pass_over_here<'a>(&'a self, table: Table<'a>) {
        self.machine().pass_over_here(table.0);
    }

    /// Lets new tables with this metatable be [passed over](Self::pass_over_here).
    pub fn ignore_class(&self, serial: u64) {
        self.outside().strangers.borrow_mut().ignore_class(serial);
    }

    /// Whether a table is [ignored](Self::ignore_table) by its serial.
    #[inline]
    pub fn ignores_table(&self, serial: u64) -> bool {
        self.outside().strangers.borrow().ignores(serial)
    }

    /// Notes that the follower has dropped what it knew of a table.
    pub fn note_loss(&self, serial: u64) {
        self.outside().strangers.borrow_mut().note_loss(serial);
    }

    /// Call it for a table that was in no sighting, before asking whether it [has lost](Self::has_lost)
    /// stores. Only the table itself may tell that it was passed over.
    pub fn meet_table<'a>(&'a self, table: Table<'a>) {
        self.outside().strangers.borrow_mut().meet(table.0);
    }

    /// Whether a loss has been noted, or the table has been ignored or passed over at any time.
    pub fn has_lost(&self, serial: u64) -> bool {
        self.outside().strangers.borrow().has_lost(serial)
    }

    /// Notes that the follower has forgotten that a table serves as a class.
    pub fn note_former_class(&self, serial: u64) {
        self.outside()
            .strangers
            .borrow_mut()
            .note_former_class(serial);
    }

    /// Whether a table has lost stores, and has been [noted](Self::note_former_class) as a class or
    /// has had its `__index` taken away.
    pub fn has_lost_as_class(&self, serial: u64) -> bool {
        self.outside().strangers.borrow().has_lost_as_class(serial)
    }

    /// Ends the ignoring of one table, and forgets its loss.
    pub fn heed_table(&self, serial: u64) {
        self.outside().strangers.borrow_mut().heed(serial);
    }

    /// Ends all ignoring and passing over. Losses are remembered.
    pub fn heed_all_tables(&self) {
        self.outside().strangers.borrow_mut().heed_all();
    }

    /// The raw `__index` of a table that serves as a metatable.
    #[inline]
    pub fn index_of<'a>(&'a self, metatable: Table<'a>) -> Value<'a> {
        Value::new(self.machine().handler(metatable.0, Metamethod::Index))
    }

    /// The table that proxies with this metatable read from: its `__index`, if it also has a
    /// `__newindex`.
    #[inline]
    pub fn backing_of<'a>(&'a self, metatable: Table<'a>) -> Option<Table<'a>> {
        self.machine().backing_of(metatable.0).map(Table::new)
    }

    /// The serials of the tables for which native code is [diverting](Sighting::Diverting).
    pub fn natively_diverting(&self) -> Vec<u64> {
        self.outside().followers.diverting.borrow().clone()
    }

    /// Whether a guard that was made [for values](Guard::for_values) is certainly false of these.
    pub fn refutes<'a>(&'a self, guard: &Guard, values: [Value<'a>; Guard::VALUES]) -> bool {
        guard.refutes_values(self.machine(), values.map(|value| value.0))
    }

    /// Fills `marks` with those of the running coroutine's calls and its resumers', the innermost
    /// first, and says how many it took. It is far quicker than going through their activations.
    pub fn mark_calls(&self, marks: &mut [CallMark]) -> usize {
        let (machine, mut count) = (self.machine(), 0);
        for thread in machine.active_threads() {
            for frame in thread.frames_from(machine.newest_frame(thread)) {
                let Some(mark) = marks.get_mut(count) else {
                    return count;
                };
                *mark = match frame.instruction() {
                    Some((proto, at)) => {
                        // Only a data loop has several lines at one instruction.
                        let line = (proto.data_table(at))
                            .map_or(0, |_| u64::from(frame.position_of(proto, at).line));
                        let place = line << u32::BITS | u64::from(at);
                        [std::ptr::from_ref(proto).addr() as u64, place]
                    }
                    None if frame.is_function() => {
                        let function = Value::new(frame.base.get().sub(1).get());
                        [function.serial().unwrap_or(0), u64::MAX]
                    }
                    None => continue,
                };
                count += 1;
            }
        }
        count
    }

    /// The seed of the run.
    pub fn run_seed(&self) -> u64 {
        self.seed()
    }
}

impl<'a> Activation<'a> {
    /// A Lua function's prototype and [`instruction`](Self::instruction), with no handle made.
    #[inline]
    pub fn running(self) -> Option<(&'a Proto, InstructionIndex)> {
        self.frame.instruction()
    }
}

impl<'a> Sighting<'a> {
    pub(in crate::engine) fn table(self) -> Option<Gc<TableObject>> {
        match self {
            Self::Stored { table, .. }
            | Self::Diverting { table, .. }
            | Self::Diverted(table)
            | Self::Named(table)
            | Self::NamedByField(table)
            | Self::Classed(table)
            | Self::Reclassed { table, .. } => Some(table.0),
            Self::Raised { .. } | Self::Entered(_) => None,
        }
    }

    pub(in crate::engine) fn stored(table: Raw, old: Raw, new: Raw) -> Option<Self> {
        Some(Self::Stored {
            table: Value::new(table).as_table()?,
            old: Value::new(old),
            new: Value::new(new),
        })
    }

    pub(in crate::engine) fn diverting(table: Raw, value: Raw) -> Option<Self> {
        let value = Value::new(value);
        (Value::new(table).as_table()).map(|table| Self::Diverting { table, value })
    }

    /// A sighting of the value, if that is a table.
    pub(in crate::engine) fn of(value: Raw, kind: fn(Table<'a>) -> Self) -> Option<Self> {
        Value::new(value).as_table().map(kind)
    }

    pub(in crate::engine) fn raised(error: Raw, is_caught: bool) -> Self {
        Self::Raised {
            error: Value::new(error),
            is_caught,
        }
    }
}
