//! Labels, `goto` and `break`.
//!
//! A `goto` to a visible label jumps back at once. Any other waits for its label, and moves out of
//! each block that ends meanwhile. If it leaves an open variable on the way, the `Close` stands at
//! the label. A `break` is a `goto` to a label without a name, after its loop.

use smallvec::SmallVec;

use super::Parser;
use super::function::{Goto, Head};
use crate::bytecode::{InstructionIndex, Register};
use crate::code::PENDING;
use crate::error::Result;
use crate::lexer::Token;
use crate::symbols::Symbol;

impl Parser<'_> {
    /// Notes that code in the current block may jump back to the next instruction.
    pub(super) fn add_head(&mut self, label: Option<Symbol>, line: u32) -> InstructionIndex {
        let function = &mut *self.function;
        let (instruction, registers) = (function.code.here(), function.code.free);
        function.code.last_target = instruction;
        let variables = self.variables.len();
        function.heads.push(Head {
            label,
            line,
            instruction,
            variables,
            registers,
        });
        instruction
    }

    pub(super) fn break_statement(&mut self) -> Result {
        let line = self.line();
        self.lexer.advance()?;
        self.jump_forward(None, line);
        Ok(())
    }

    pub(super) fn goto_statement(&mut self) -> Result {
        self.lexer.advance()?;
        let line = self.line();
        let name = self.name()?;
        let Some(&index) = self.function.labels.get(&name) else {
            self.jump_forward(Some(name), line);
            return Ok(());
        };
        let label = self.function.heads[index];
        // With a later head in a variable's scope, a capture further down may run before this.
        let may_reenter = self
            .function
            .heads
            .last()
            .is_some_and(|head| head.variables > label.variables);
        if (may_reenter || self.open_from(label.variables).is_some())
            && self.function.code.free > label.registers
        {
            self.function
                .code
                .close(label.registers, self.lexer.previous);
        }
        self.function
            .code
            .jump(label.instruction, self.lexer.previous);
        Ok(())
    }

    fn jump_forward(&mut self, label: Option<Symbol>, line: u32) {
        let function = &mut *self.function;
        function
            .waiting
            .entry(label)
            .or_default()
            .push(function.gotos.len());
        function.gotos.push(Goto {
            label,
            line,
            jump: function.code.jump(PENDING, self.lexer.previous),
            variables: self.variables.len(),
            registers: function.code.free,
            must_close: false,
            has_landed: false,
        });
    }

    /// Reads a run of labels and semicolons.
    pub(super) fn labels(&mut self) -> Result {
        let mut labels = SmallVec::<[(Symbol, u32); 2]>::new();
        loop {
            self.keep_to_budget()?;
            let line = self.line();
            if self.accept(Token::DoubleColon)? {
                labels.push((self.name()?, line));
                self.expect(Token::DoubleColon)?;
            } else if !self.accept(Token::Semicolon)? {
                break;
            }
        }
        // The test of `until` is still in the scope of the block's variables.
        let ends_scope = self.token().ends_block() && self.token() != Token::Until;
        for (name, line) in labels.into_iter().rev() {
            self.meter.step()?;
            if let Some(other) = self.function.labels.insert(name, self.function.heads.len()) {
                let line = self.function.heads[other].line;
                return self.fail_about(name, |name| {
                    format!("label '{name}' already defined on line {line}")
                });
            }
            let close_from = self.land_gotos(Some(name), ends_scope)?;
            self.close_landed(close_from);
            self.function.code.is_unreachable = false;
            self.add_head(Some(name), line);
        }
        Ok(())
    }

    /// Lands the current block's jumps to `label` on the next instruction, and returns the lowest
    /// register that one of them must close.
    pub(super) fn land_gotos(
        &mut self,
        label: Option<Symbol>,
        ends_scope: bool,
    ) -> Result<Option<Register>> {
        let function = &mut *self.function;
        let Some(waiting) = function.waiting.get_mut(&label) else {
            return Ok(None);
        };
        let first = waiting.partition_point(|&goto| goto < function.block_gotos);
        let landing: SmallVec<[usize; 4]> = waiting.drain(first..).collect();
        let mut close_from = None;
        let mut declared = self.variables.len();
        for index in landing {
            self.function.gotos[index].has_landed = true;
            let goto = self.function.gotos[index];
            if let (Some(label), Some(skipped)) = (label, self.variables.get(goto.variables))
                && !ends_scope
            {
                let local = self.lexer.symbols().name(skipped.name);
                return self.fail_about(label, |label| {
                    let line = goto.line;
                    format!("<goto {label}> at line {line} jumps into the scope of local '{local}'")
                });
            }
            declared = declared.min(goto.variables);
            if goto.must_close {
                close_from = Some(goto.registers.min(close_from.unwrap_or(Register::MAX)));
            }
            self.function.code.land(&[goto.jump]);
        }
        // A variable whose declaration was jumped over has no value to show.
        self.end_live_ranges(declared);
        Ok(close_from)
    }

    pub(super) fn close_landed(&mut self, close_from: Option<Register>) {
        if let Some(from) = close_from {
            self.function.code.close(from, self.lexer.previous);
        }
    }

    /// Fails if a jump still waits at the end of its function.
    pub(super) fn check_gotos_landed(&mut self) -> Result {
        let Some(&Goto { label, line, .. }) =
            self.function.gotos.iter().find(|goto| !goto.has_landed)
        else {
            return Ok(());
        };
        match label {
            Some(label) => self.fail_about(label, |label| {
                format!("no visible label '{label}' for <goto> at line {line}")
            }),
            None => Err(self
                .lexer
                .plain_error(&format!("break outside loop at line {line}"))
                .into()),
        }
    }
}
