//! Gives each op its handler. Nothing else writes one, so nothing else can erase a mark.

use std::rc::Rc;

use moonstep_compiler::InstructionIndex;

use super::chain::Chains;
use super::code::Code;
use super::dispatch::{fused, handler_of};
use super::guard::Guard;
use super::op::Pc;
use super::opcodes::Opcode;
use crate::engine::machine::Machine;
use crate::engine::value::Slot;

/// Has the hook called before an instruction.
#[derive(Clone)]
pub struct Mark {
    /// Which instruction.
    pub instruction: InstructionIndex,
    /// A guard that was made for the same function. The hook is not called while it is false.
    pub guard: Option<Rc<Guard>>,
}

impl From<InstructionIndex> for Mark {
    fn from(instruction: InstructionIndex) -> Self {
        Self {
            instruction,
            guard: None,
        }
    }
}

impl PartialEq for Mark {
    fn eq(&self, other: &Self) -> bool {
        self.instruction == other.instruction
            && self.guard.as_ref().map(Rc::as_ptr) == other.guard.as_ref().map(Rc::as_ptr)
    }
}

/// A guarded mark, as its op needs it.
pub(super) struct GuardedOp {
    pc: Pc,
    opcode: Opcode,
    guard: Rc<Guard>,
}

impl Code {
    pub(super) fn link(&self) {
        let Some(lowered) = self.lowered.get() else {
            return;
        };
        let (ops, opcodes) = (&*lowered.ops, &*lowered.opcodes);
        let is_traced = self.is_traced.get();
        let set = |index: usize, handler| {
            let handler = if is_traced {
                handler_of(Opcode::Traced)
            } else {
                handler
            };
            // SAFETY: ops are only ever used through raw pointers, on one thread.
            unsafe { (*ops[index].get()).handler = handler };
        };
        let (chains, mut second) = (Chains::of(&self.proto.instructions), None);
        let opcode_of = |index: usize| self.first_opcode(index, opcodes[index].get());
        for index in (0..opcodes.len()).rev() {
            let opcode = chains.opcode(index, opcode_of(index));
            let pair = second
                .replace(opcode)
                .and_then(|second| fused(opcode, second));
            set(index, pair.unwrap_or_else(|| handler_of(opcode)));
        }
        let mut guarded = Vec::new();
        // Going backwards, splitting the pair before a mark cannot undo a mark that stands there.
        for mark in self.marks.borrow().iter().rev() {
            let index = mark.instruction as usize;
            if index >= ops.len() || !cfg!(feature = "hook") {
                continue;
            }
            if let Some(before) = index.checked_sub(1) {
                set(before, handler_of(opcode_of(before)));
            }
            let Some(guard) = &mark.guard else {
                set(index, handler_of(Opcode::Marked));
                continue;
            };
            guarded.push(GuardedOp {
                pc: Pc(ops[index].get()),
                opcode: opcode_of(index),
                guard: Rc::clone(guard),
            });
            set(index, handler_of(Opcode::Guarded));
        }
        self.guarded.replace(guarded);
    }

    fn set_traced(&self, is_traced: bool) -> bool {
        let is_change = self.is_traced.replace(is_traced) != is_traced;
        if is_change {
            self.link();
        }
        is_change
    }

    /// Whether a traced op has a mark, and no guard that is false.
    #[inline]
    pub fn stops_at(&self, machine: &Machine, pc: Pc, base: Slot) -> bool {
        let marks = self.marks.borrow();
        let found =
            marks.binary_search_by_key(&self.index_of(pc), |mark| mark.instruction as usize);
        found.is_ok() && self.pass_guard(machine, pc, base) == Opcode::Marked
    }

    /// How to run a guarded op: as itself if its guard is false, and otherwise as a marked one.
    #[inline(never)]
    pub(super) fn pass_guard(&self, machine: &Machine, pc: Pc, base: Slot) -> Opcode {
        match self
            .guarded
            .borrow()
            .iter()
            .find(|guarded| guarded.pc == pc)
        {
            Some(guarded) if guarded.guard.refute(machine, base).is_some() => guarded.opcode,
            _ => Opcode::Marked,
        }
    }
}

impl super::Chunk {
    /// Links every op to the tracing handler, or back.
    pub(in crate::engine) fn set_traced(&self, is_traced: bool) {
        for code in &self.functions {
            code.set_traced(is_traced);
        }
    }
}

impl super::FunctionCode {
    /// The same for one function. Says whether that is a change.
    pub(in crate::engine) fn set_traced(&self, is_traced: bool) -> bool {
        self.code().set_traced(is_traced)
    }

    /// Has the hook called before each of these instructions, and no others of this function.
    /// All the others run exactly as they do without a hook. Two marks on one instruction make one
    /// with no guard.
    pub fn set_marks(&self, marks: impl IntoIterator<Item = impl Into<Mark>>) {
        let code = self.code();
        let mut marks: Vec<Mark> = marks.into_iter().map(Into::into).collect();
        marks.sort_unstable_by_key(|mark| mark.instruction);
        marks.dedup_by(|later, kept| {
            let is_same = later.instruction == kept.instruction;
            kept.guard.take_if(|_| is_same);
            is_same
        });
        assert!(
            marks
                .iter()
                .flat_map(|mark| &mark.guard)
                .all(|guard| guard.is_for(code)),
            "a guard is for another function"
        );
        if *code.marks.borrow() != marks {
            code.marks.replace(marks);
            code.link();
        }
    }
}
