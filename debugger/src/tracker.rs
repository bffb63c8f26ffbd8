//! Following one activation, or one of its variables, by marks alone.
//!
//! The machine does not see a function write its own registers. So these of its instructions are
//! marked: each write, to note the old value; the one after, to report the new; and the start of
//! the scope, where the variable is born unless a loop has jumped back there.

use std::ops::Range;

use moonstep_compiler::{InstructionIndex, Local, Register, Storage};
use moonstep_vm::inspect::{Binding, Depth, FunctionCode, Paused, Status, ThreadId};

use crate::stack::frames::{Level, Marked, levels_in};
use crate::values::preview::Limits;

/// Tells an activation from the others of its function, in any replay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    /// Those that stand here take turns, and each begins with a birth.
    At(ThreadId, Depth),
    /// Closures share its variable through the upvalue with this serial number.
    Sharing(u64),
}

/// What has just happened to what is followed.
pub(crate) enum Sighting {
    /// Its scope has begun.
    Born,
    /// It has been written to, and had this value before.
    Written(String),
}

#[derive(Clone)]
pub(crate) struct Tracker {
    pub code: FunctionCode,
    pub owner: Owner,
    /// There is none if the activation itself is followed.
    pub register: Option<Register>,
    pub live: Range<InstructionIndex>,
    /// The write that is under way, and the value before it.
    pending: Option<(InstructionIndex, String)>,
    /// The instruction that is under way may jump back to the start of the scope.
    is_looping: bool,
}

impl Owner {
    pub fn of(level: Level) -> Self {
        Self::At(level.address.thread, level.activation.depth())
    }
}

impl Tracker {
    /// `code` is the level's own.
    pub fn of_activation(level: Level, code: FunctionCode) -> Self {
        Self {
            live: 0..code.proto().instructions.len() as InstructionIndex,
            code,
            owner: Owner::of(level),
            register: None,
            pending: None,
            is_looping: false,
        }
    }

    /// Follows one of the locals of `code`, unless it is a folded constant.
    pub fn of_local(owner: Owner, code: &FunctionCode, local: &Local) -> Option<Self> {
        let Storage::Register(register) = local.storage else {
            return None;
        };
        Some(Self {
            code: code.clone(),
            owner,
            register: Some(register),
            live: local.start..local.end,
            pending: None,
            is_looping: false,
        })
    }

    /// Follows the local that a level has in a register.
    pub fn of_register(level: Level, register: Register) -> Option<Self> {
        let code = level.activation.code()?;
        let mut locals = level.live_locals(&code);
        let local = locals.find(|local| local.storage == Storage::Register(register))?;
        Self::of_local(Owner::of(level), &code, local)
    }

    /// Follows an upvalue of the function at `level`, if it is still in its declarer's register.
    pub fn of_upvalue(paused: &Paused, level: Level, index: u8) -> Option<Self> {
        let closure = level.activation.function();
        let mut levels = paused.threads().flat_map(|it| levels_in(paused, it));
        levels.find_map(|owner| {
            let register = (owner.activation).register_shared_with(closure, index.into())?;
            Self::of_register(owner, register)
        })
    }

    pub fn is_in(&self, code: &FunctionCode) -> bool {
        self.code.id() == code.id()
    }

    pub fn marks(&self) -> Vec<InstructionIndex> {
        let watched = (self.live.clone()).filter(|&index| self.writes(index) || self.loops(index));
        let marks = watched.flat_map(|index| [index, index + 1]);
        marks.chain([self.live.start]).collect()
    }

    fn writes(&self, index: InstructionIndex) -> bool {
        let instruction = self.code.proto().instructions[index as usize];
        self.register.is_some_and(|it| instruction.writes(it))
    }

    fn loops(&self, index: InstructionIndex) -> bool {
        self.code.proto().instructions[index as usize].target() == Some(self.live.start)
    }

    /// Whether one activation can begin the scope more than once.
    pub fn can_be_reborn(&self) -> bool {
        let later = &self.code.proto().instructions[self.live.end as usize..];
        let inner = &self.code.proto().instructions[self.live.start as usize..];
        let targets = |within: &[moonstep_compiler::Instruction], bound| {
            (within.iter()).any(|it| it.target().is_some_and(|target| target < bound))
        };
        targets(later, self.live.start + 1) || targets(inner, self.live.start)
    }

    fn is_owner(&self, paused: &Paused, level: Level) -> bool {
        let is_placed = match (self.owner, self.register) {
            (Owner::Sharing(serial), Some(register)) => {
                let is_own = level.activation.code().is_some_and(|it| self.is_in(&it));
                let variable = Binding::Register(level.address, register);
                return is_own && paused.shared_serial(&variable) == Some(serial);
            }
            (owner, _) => owner == Owner::of(level),
        };
        is_placed && level.activation.code().is_some_and(|it| self.is_in(&it))
    }

    /// Its activation, if that is what has reached this mark.
    pub fn owner_at<'a>(&self, at: &Marked, paused: &'a Paused) -> Option<Level<'a>> {
        let level = self.is_in(&at.code).then(|| at.level(paused));
        level.filter(|&level| self.is_owner(paused, level))
    }

    /// Its activation, if there is one.
    pub fn find<'a>(&self, paused: &'a Paused) -> Option<Level<'a>> {
        let is_owner = |level: &Level| self.is_owner(paused, *level);
        match self.owner {
            Owner::At(thread, _) => {
                let thread = paused.thread(thread)?;
                levels_in(paused, thread).find(is_owner)
            }
            Owner::Sharing(_) => (paused.threads())
                .filter(|thread| thread.status() != Status::Dead)
                .find_map(|thread| levels_in(paused, thread).find(is_owner)),
        }
    }

    /// Call it first at each mark that its activation reaches.
    pub fn arrive(&mut self, instruction: InstructionIndex) -> Option<Sighting> {
        let (pending, was_looping) = (self.pending.take(), std::mem::take(&mut self.is_looping));
        if instruction == self.live.start && !was_looping {
            return Some(Sighting::Born);
        }
        let (write, old) = pending?;
        (instruction == write + 1).then_some(Sighting::Written(old))
    }

    /// Call it last at each such mark, to ready for the instruction there.
    pub fn prepare(&mut self, paused: &Paused, level: Level) {
        let at = (level.activation.instruction()).filter(|at| self.live.contains(at));
        self.is_looping = at.is_some_and(|at| self.loops(at));
        let write = at.filter(|&at| self.writes(at));
        self.pending = write.map(|at| (at, self.show(paused, level)));
    }

    /// Starts to follow in the middle of a run. A birth that is just happening is missed, as it
    /// cannot be told from a loop.
    pub fn resume<'a>(&mut self, paused: &'a Paused) -> Option<Level<'a>> {
        (self.pending, self.is_looping) = (None, false);
        let level = self.find(paused)?;
        self.prepare(paused, level);
        self.is_looping |= level.activation.instruction() == Some(self.live.start);
        Some(level)
    }

    /// A preview of the variable's value.
    pub fn show(&self, paused: &Paused, level: Level) -> String {
        let value = self.register.and_then(|it| level.activation.register(it));
        Limits::BRIEF.show(paused, value.into())
    }
}
