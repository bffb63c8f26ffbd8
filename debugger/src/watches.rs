//! Data breakpoints.
//!
//! The machine reports writes to fields, and those that closures make to a variable. While a
//! watched variable is in a register, a [`Tracker`] sees its own function's writes, and these
//! instructions are marked too: the one after each closure that captures it, and every way out of
//! its scope.

use moonstep_compiler::{Capture, Instruction, InstructionIndex, Register};
use moonstep_vm::inspect::{Binding, Paused, Status, WatchId};

use crate::stack::frames::{Level, Marked};
use crate::tracker::{Owner, Sighting, Tracker};
use crate::{BreakpointId, Position};

pub(crate) fn watch_id(id: BreakpointId) -> WatchId {
    WatchId(id as usize)
}

/// A watched variable that is, or was, in a register of one activation. Other variables have had
/// that register before and since, so it keeps the span of time in which it is the one.
pub(crate) struct LocalWatch {
    pub id: BreakpointId,
    pub tracker: Tracker,
    register: Register,
    /// A closure has captured it, so it may outlive its scope.
    pub is_shared: bool,
    /// Where the watch was set, until a search has found the variable's birth.
    pub since: Position,
    pub is_birth_known: bool,
    /// It has been followed without a gap as far as this.
    pub until: Position,
    /// By then it had left the register, and no other had been born there.
    pub died: Option<Position>,
    /// Whether the program is past that.
    pub is_dead: bool,
}

impl LocalWatch {
    /// `tracker` is of a variable that is in a register now.
    pub fn arm(id: BreakpointId, paused: &Paused, tracker: Tracker, now: Position) -> Option<Self> {
        let level = tracker.find(paused)?;
        let mut watch = Self {
            id,
            register: tracker.register?,
            tracker,
            is_shared: false,
            since: now,
            is_birth_known: false,
            until: now,
            died: None,
            is_dead: false,
        };
        paused.watch_register(watch_id(id), level.address, watch.register);
        watch.prepare(paused, level);
        Some(watch)
    }

    /// Starts to follow it again, in the middle of a replay.
    pub fn resume(&mut self, paused: &Paused, now: Position) {
        self.is_dead = self.died.is_some_and(|died| died <= now);
        let level = self.tracker.resume(paused);
        if let Some(level) = level.filter(|_| self.since <= now && !self.is_dead) {
            paused.watch_register(watch_id(self.id), level.address, self.register);
        }
    }

    /// Its variable has left the register.
    pub fn end(&mut self, paused: &Paused, now: Position) {
        self.died = Some(self.died.map_or(now, |died| died.min(now)));
        self.is_dead = true;
        if let Owner::At(thread, _) = self.tracker.owner {
            paused.unwatch_register(watch_id(self.id), thread);
        }
    }

    pub fn marks(&self) -> Vec<InstructionIndex> {
        let (proto, live) = (self.tracker.code.proto(), &self.tracker.live);
        let mut marks = self.tracker.marks();
        marks.push(live.end);
        for index in live.clone() {
            let instruction = proto.instructions[index as usize];
            if let Instruction::Closure { child, .. } = instruction {
                let mut upvalues = proto.children[child as usize].upvalues.iter();
                let is_captured =
                    upvalues.any(|upvalue| upvalue.capture == Capture::Local(self.register));
                marks.extend(is_captured.then_some(index + 1));
            }
            marks.extend(is_return(instruction).then_some(index));
            marks.extend(instruction.target().filter(|it| !live.contains(it)));
        }
        marks
    }

    /// The old and the new value, if the last instruction has written the variable.
    pub fn finish_write(&mut self, at: &Marked, paused: &Paused) -> Option<(String, String)> {
        let level = self.tracker.owner_at(at, paused)?;
        let sighting = self.tracker.arrive(at.instruction)?;
        let now = Position::of_arrival(paused);
        let old = match sighting {
            _ if now < self.since || self.died.is_some_and(|died| died <= now) => return None,
            Sighting::Written(old) => old,
            Sighting::Born if now == self.since => {
                paused.watch_register(watch_id(self.id), level.address, self.register);
                "nil".to_owned()
            }
            Sighting::Born => {
                self.died = Some(now);
                return None;
            }
        };
        Some((old, self.tracker.show(paused, level)))
    }

    /// Readies for the marked instruction. Says whether the variable has yet to leave its register,
    /// and will not if that instruction `is_next`, with no stop before it.
    pub fn pass(&mut self, at: &Marked, paused: &Paused, now: Position, is_next: bool) -> bool {
        let level = self.tracker.owner_at(at, paused);
        if now < self.since {
            level.inspect(|&level| self.tracker.prepare(paused, level));
            return true;
        }
        if self.died.is_some_and(|died| died < now) {
            return false;
        }
        let Some(level) = level else {
            // Another activation in its place shows that an error has unwound it.
            return !matches!(self.tracker.owner, Owner::At(thread, depth)
                if at.address.thread == thread && at.level(paused).activation.depth() <= depth);
        };
        if !self.tracker.live.contains(&at.instruction) {
            return false;
        }
        self.prepare(paused, level);
        !(is_next && is_return(at.code.proto().instructions[at.instruction as usize]))
    }

    fn prepare(&mut self, paused: &Paused, level: Level) {
        self.notice_capture(paused, level);
        self.tracker.prepare(paused, level);
    }

    /// Hears of closures' writes too, once one has captured the variable that `level` has.
    pub fn notice_capture(&mut self, paused: &Paused, level: Level) {
        if !self.is_shared {
            let variable = Binding::Register(level.address, self.register);
            self.is_shared = paused.watch_variable(watch_id(self.id), &variable);
        }
    }

    /// Whether an error or a closed coroutine has taken its scope away.
    pub fn is_lost(&self, paused: &Paused, now: Position) -> bool {
        let live = &self.tracker.live;
        let is_in_scope = |level: Level| {
            let at = level.activation.instruction();
            level.thread.status() != Status::Dead
                && at.is_some_and(|at| (live.start..=live.end).contains(&at))
        };
        self.died.is_some_and(|died| died < now)
            || (self.since <= now && !self.tracker.find(paused).is_some_and(is_in_scope))
    }
}

fn is_return(instruction: Instruction) -> bool {
    matches!(
        instruction,
        Instruction::Return { .. } | Instruction::TailCall { .. }
    )
}
