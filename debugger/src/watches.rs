//! Data breakpoints.
//!
//! The machine reports writes to fields, and those that closures make to a variable. It does not
//! see a function write its own registers. So while a watched variable is in a register, these of
//! its function's instructions are marked: each write, to note the old value; the one after, to
//! report the new; the one after each closure that captures it; and every way out of its scope.

use std::ops::Range;

use moonstep_compiler::{Capture, Instruction, InstructionIndex, Register, Storage};
use moonstep_vm::inspect::{
    Activation, Binding, Depth, FunctionCode, Paused, Status, ThreadId, WatchId,
};

use crate::BreakpointId;
use crate::frames::{Level, Marked, levels_in};
use crate::preview::Limits;

/// A write to a watched variable or field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    /// The watch.
    pub id: BreakpointId,
    /// What it is for, as it was typed.
    pub expression: String,
    /// A preview of the value before.
    pub old: String,
    /// A preview of the value now, which may be the same.
    pub new: String,
}

pub(crate) fn watch_id(id: BreakpointId) -> WatchId {
    WatchId(id as usize)
}

/// A watched variable that is in a register of one activation.
pub(crate) struct LocalWatch {
    pub id: BreakpointId,
    pub code: FunctionCode,
    thread: ThreadId,
    depth: Depth,
    register: Register,
    live: Range<InstructionIndex>,
    /// A closure has captured it, so it may outlive its scope.
    pub is_shared: bool,
    /// The write that is under way, and the value before it.
    pending: Option<(InstructionIndex, String)>,
}

impl LocalWatch {
    /// Watches the local in a register.
    pub fn arm(
        id: BreakpointId,
        paused: &Paused,
        level: Level,
        register: Register,
    ) -> Option<Self> {
        let code = level.activation.code()?;
        let local = level
            .live_locals(&code)
            .find(|local| local.storage == Storage::Register(register))?;
        level.activation.flag();
        paused.watch_register(watch_id(id), level.address, register);
        let mut watch = Self {
            id,
            live: local.start..local.end,
            code,
            thread: level.address.thread,
            depth: level.activation.depth(),
            register,
            is_shared: false,
            pending: None,
        };
        watch.prepare(paused, level);
        Some(watch)
    }

    /// Watches an upvalue of the function at `level`. While that is still in a register of the
    /// function that declared it, the result watches it there too.
    pub fn arm_upvalue(id: BreakpointId, paused: &Paused, level: Level, index: u8) -> Option<Self> {
        paused.watch_variable(watch_id(id), &Binding::Upvalue(level.address, index));
        let closure = level.activation.function();
        paused
            .threads()
            .flat_map(|thread| levels_in(paused, thread))
            .find_map(|owner| {
                Self::arm(
                    id,
                    paused,
                    owner,
                    owner
                        .activation
                        .register_shared_with(closure, index.into())?,
                )
            })
    }

    /// Its variable has left the register.
    pub fn disarm(&self, paused: &Paused) {
        paused.unwatch_register(watch_id(self.id), self.thread);
    }

    pub fn marks(&self) -> Vec<InstructionIndex> {
        let proto = self.code.proto();
        let mut marks = vec![self.live.end];
        for index in self.live.clone() {
            let instruction = proto.instructions[index as usize];
            if instruction.writes(self.register) {
                marks.extend([index, index + 1]);
            }
            if let Instruction::Closure { child, .. } = instruction {
                let mut upvalues = proto.children[child as usize].upvalues.iter();
                let is_captured =
                    upvalues.any(|upvalue| upvalue.capture == Capture::Local(self.register));
                marks.extend(is_captured.then_some(index + 1));
            }
            marks.extend(is_return(instruction).then_some(index));
            marks.extend(
                instruction
                    .target()
                    .filter(|target| !self.live.contains(target)),
            );
        }
        marks
    }

    fn is_owner(&self, activation: Activation) -> bool {
        activation.depth() == self.depth && activation.is_flagged()
    }

    /// Its activation, if that is what has reached this mark.
    fn owner_at<'a>(&self, at: &Marked, paused: &'a Paused) -> Option<Level<'a>> {
        (at.code == self.code && at.address.thread == self.thread)
            .then(|| at.level(paused))
            .filter(|level| self.is_owner(level.activation))
    }

    /// The instruction that has just written the variable, and the old and the new value.
    pub fn finish_write(
        &mut self,
        at: &Marked,
        paused: &Paused,
    ) -> Option<(InstructionIndex, String, String)> {
        self.pending.as_ref()?;
        let level = self.owner_at(at, paused)?;
        let (instruction, old) = self.pending.take()?;
        (at.instruction == instruction + 1).then(|| (instruction, old, self.show(paused, level)))
    }

    /// Readies for the marked instruction. Says whether the variable is still in its register, and
    /// will stay there if that instruction `is_next`, with no stop before it.
    pub fn pass(&mut self, at: &Marked, paused: &Paused, is_next: bool) -> bool {
        let Some(level) = self.owner_at(at, paused) else {
            // Another activation in its place shows that an error has unwound it.
            return at.address.thread != self.thread
                || at.level(paused).activation.depth() > self.depth;
        };
        if !self.live.contains(&at.instruction) {
            return false;
        }
        self.prepare(paused, level);
        !(is_next && is_return(self.code.proto().instructions[at.instruction as usize]))
    }

    fn prepare(&mut self, paused: &Paused, level: Level) {
        if !self.is_shared {
            let variable = Binding::Register(level.address, self.register);
            self.is_shared = paused.watch_variable(watch_id(self.id), &variable);
        }
        let writes = |&at: &InstructionIndex| {
            self.code.proto().instructions[at as usize].writes(self.register)
        };
        self.pending = level
            .activation
            .instruction()
            .filter(writes)
            .map(|at| (at, self.show(paused, level)));
    }

    fn show(&self, paused: &Paused, level: Level) -> String {
        Limits::BRIEF.show(paused, level.activation.register(self.register).into())
    }

    /// Whether its activation is still there, which an error or a closed coroutine may have ended.
    pub fn has_owner(&self, paused: &Paused) -> bool {
        let thread = paused
            .thread(self.thread)
            .filter(|thread| thread.status() != Status::Dead);
        thread.is_some_and(|thread| {
            paused
                .activations(thread)
                .any(|activation| self.is_owner(activation))
        })
    }
}

fn is_return(instruction: Instruction) -> bool {
    matches!(
        instruction,
        Instruction::Return { .. } | Instruction::TailCall { .. }
    )
}
