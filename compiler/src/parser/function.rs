//! What the parser keeps of each function that it is in.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::budget::{map_bytes, vector_bytes};
use crate::bytecode::{Count, Instruction, InstructionIndex, Register, UpvalueIndex};
use crate::code::Code;
use crate::proto::{Definition, Local, Position, Proto, Upvalue};
use crate::symbols::{Literal, Symbol, Symbols};

/// A function that is being compiled.
#[derive(Default)]
pub struct Function {
    pub code: Code,
    pub locals: Vec<Local>,
    pub upvalues: Vec<Upvalue>,
    /// For each upvalue, the index of the variable that it stands for.
    pub upvalue_variables: Vec<usize>,
    /// The folded variables from outside it that it uses, by their index.
    pub outer_constants: BTreeMap<usize, (Symbol, Literal)>,
    pub children: Vec<Arc<Proto>>,
    /// The index of the function's first variable.
    pub first_variable: usize,
    pub first_line: u32,
    pub parameters: u8,
    pub is_vararg: bool,
    /// Whether a to-be-closed variable is in scope.
    pub has_to_be_closed: bool,
    /// The returns that close nothing so far, in order.
    pub plain_returns: Vec<InstructionIndex>,
    pub heads: Vec<Head>,
    /// The index in `heads` of each visible label.
    pub labels: HashMap<Symbol, usize>,
    pub gotos: Vec<Goto>,
    /// The index in `gotos` of the current block's first.
    pub block_gotos: usize,
    /// For each label, the indices in `gotos` of the jumps that wait for it.
    pub waiting: HashMap<Option<Symbol>, SmallVec<[usize; 2]>>,
}

/// The state to go back to when a block ends.
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub variables: usize,
    pub registers: Register,
    pub heads: usize,
    pub gotos: usize,
    /// The `block_gotos` of the enclosing block.
    pub outer_gotos: usize,
    pub has_to_be_closed: bool,
}

/// A place that later code may jump back to: a visible label, or the top of an enclosing loop.
#[derive(Clone, Copy)]
pub struct Head {
    pub label: Option<Symbol>,
    pub line: u32,
    pub instruction: InstructionIndex,
    pub variables: usize,
    pub registers: Register,
}

/// A forward jump. It stays in the scope of `variables` variables, which take `registers`.
#[derive(Clone, Copy)]
pub struct Goto {
    pub label: Option<Symbol>,
    pub line: u32,
    pub jump: InstructionIndex,
    pub variables: usize,
    pub registers: Register,
    pub must_close: bool,
    pub has_landed: bool,
}

impl Function {
    pub(super) fn find_upvalue(&self, variable: usize) -> Option<UpvalueIndex> {
        let index = self
            .upvalue_variables
            .iter()
            .position(|&known| known == variable)?;
        Some(index as UpvalueIndex)
    }

    /// Makes every return from `open_from` on close the frame's variables.
    pub(super) fn close_at_returns(&mut self, open_from: InstructionIndex) {
        while let Some(index) = self.plain_returns.pop_if(|index| *index >= open_from) {
            if let Instruction::Return { close, .. } = &mut self.code.instructions[index as usize] {
                *close = true;
            }
        }
    }

    /// The first instruction that can run after the current one while `variable` stays in scope.
    pub(super) fn earliest_next(&self, variable: usize) -> InstructionIndex {
        let first = self
            .heads
            .partition_point(|head| head.variables <= variable);
        self.heads
            .get(first)
            .map_or(self.code.here(), |head| head.instruction)
    }

    #[inline]
    pub(super) fn drop_heads(&mut self, keep: usize) {
        for label in self.heads[keep..].iter().filter_map(|head| head.label) {
            self.labels.remove(&label);
        }
        self.heads.truncate(keep);
    }

    /// Moves the jumps that wait in `block` out of its variables' scope.
    pub(super) fn move_gotos_out(&mut self, block: &Block, open_from: Option<InstructionIndex>) {
        for goto in &mut self.gotos[block.gotos..] {
            goto.must_close |= open_from.is_some_and(|open_from| open_from <= goto.jump);
            (goto.variables, goto.registers) = (block.variables, block.registers);
        }
    }

    pub(super) fn emit_return(&mut self, first: Register, count: Count, position: Position) {
        let index = self.code.emit(
            Instruction::Return {
                first,
                count,
                close: false,
            },
            position,
        );
        self.plain_returns.push(index);
        self.code.is_unreachable = true;
    }

    /// Takes the finished function out, in vectors of exact size, and leaves this one empty.
    #[inline(always)]
    pub(super) fn finish(
        &mut self,
        last_line: u32,
        definition: Definition,
        symbols: &Symbols,
    ) -> Proto {
        #[inline(always)]
        fn take_exact<T>(items: &mut Vec<T>) -> Vec<T> {
            /// A longer vector is not worth keeping for the next function, nor holding twice.
            const MAX_COPIED: usize = 4096;
            if items.len() > MAX_COPIED {
                items.shrink_to_fit();
                return mem::take(items);
            }
            let mut exact = Vec::with_capacity(items.len());
            exact.append(items);
            exact
        }
        self.code.thread_jumps();
        let proto = Proto {
            instructions: take_exact(&mut self.code.instructions),
            positions: take_exact(&mut self.code.positions),
            constants: take_exact(&mut self.code.constants),
            data: mem::take(&mut self.code.data).into(),
            table_sizes: mem::take(&mut self.code.table_sizes),
            children: take_exact(&mut self.children),
            upvalues: take_exact(&mut self.upvalues),
            locals: take_exact(&mut self.locals),
            stop_points: take_exact(&mut self.code.stop_points),
            name: None,
            first_line: self.first_line,
            last_line,
            parameters: mem::take(&mut self.parameters),
            is_vararg: mem::take(&mut self.is_vararg),
            frame_size: self.code.frame_size,
            is_stripped: false,
            definition,
            shared_bytes: 0,
        };
        self.code.reset(symbols);
        self.upvalue_variables.clear();
        self.plain_returns.clear();
        if !self.gotos.is_empty() {
            self.gotos.clear();
            // Clearing takes time in proportion to the capacity.
            self.waiting.clear();
            self.waiting.shrink_to(16);
        }
        proto
    }

    pub(super) fn byte_size(&self) -> usize {
        size_of::<Self>()
            + self.code.byte_size()
            + vector_bytes(&self.locals)
            + vector_bytes(&self.upvalues)
            + vector_bytes(&self.upvalue_variables)
            // A tree's nodes are at least half full.
            + 2 * self.outer_constants.len() * size_of::<(usize, (Symbol, Literal))>()
            + vector_bytes(&self.children)
            + vector_bytes(&self.plain_returns)
            + vector_bytes(&self.heads)
            + map_bytes(&self.labels)
            + vector_bytes(&self.gotos)
            + map_bytes(&self.waiting)
            + self.gotos.len() * size_of::<usize>()
    }
}
