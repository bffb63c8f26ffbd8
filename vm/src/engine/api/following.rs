//! Following one key through every table, for a journal.
//!
//! A [`Follower`] works beside the hook, and cannot stop or change the program. So it is told at
//! once, even in the middle of native code, and also of what the hook itself evaluates.

use std::rc::Rc;

use moonstep_compiler::{InstructionIndex, Proto};

use super::{Activation, Context, Table, Value};
use crate::engine::interpreter::{Chunk, Guard};
use crate::engine::value::Raw;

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
    /// A variable or field with the interest's name holds this table.
    Named(Table<'a>),
    /// A table that may have the key has been given a metatable. Told only if there is a name.
    Classed(Table<'a>),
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
    count: u64,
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

    /// The turn that the program has reached, which is in the tick `tick`.
    pub fn turn(&self, tick: u64) -> Turn {
        self.machine().following.turn.max(Turn { tick, count: 0 })
    }

    /// Goes on to a new turn. A replay must ask for the same ones as the run did.
    pub fn next_turn(&self, tick: u64) -> Turn {
        let mut turn = self.turn(tick);
        turn.count += 1;
        self.machine().following.turn = turn;
        turn
    }

    /// Whether a guard that was made [for values](Guard::for_values) is certainly false of these.
    pub fn refutes<'a>(&'a self, guard: &Guard, values: [Value<'a>; Guard::VALUES]) -> bool {
        guard.refutes_values(self.machine(), values.map(|value| value.0))
    }

    /// The seed of the run.
    pub fn run_seed(&self) -> u64 {
        self.seed()
    }
}

impl<'a> Activation<'a> {
    /// A Lua function's prototype and [`instruction`](Self::instruction), with no handle made.
    pub fn running(self) -> Option<(&'a Proto, InstructionIndex)> {
        self.frame.instruction()
    }
}

impl<'a> Sighting<'a> {
    pub(in crate::engine) fn stored(table: Raw, old: Raw, new: Raw) -> Option<Self> {
        Some(Self::Stored {
            table: Value::new(table).as_table()?,
            old: Value::new(old),
            new: Value::new(new),
        })
    }

    pub(in crate::engine) fn named(value: Raw) -> Option<Self> {
        Value::new(value).as_table().map(Self::Named)
    }

    pub(in crate::engine) fn raised(error: Raw, is_caught: bool) -> Self {
        Self::Raised {
            error: Value::new(error),
            is_caught,
        }
    }
}
