//! The statements that hold blocks: `do`, `if` and the loops.

use smallvec::{SmallVec, smallvec};

use super::Parser;
use super::function::Block;
use super::scope::Home;
use crate::bytecode::{Instruction, InstructionIndex, Register};
use crate::code::{Jumps, PENDING, Start};
use crate::error::Result;
use crate::lexer::Token;
use crate::proto::{Position, StopKind};
use crate::symbols::{Literal, Symbol};
use crate::tree::{Kind, NodeId};

/// The hidden locals of a numeric loop: start, limit and step.
const NUMERIC_STATE: u8 = 3;
/// The hidden locals of a generic loop: iterator, state, control value and closing value.
const GENERIC_STATE: u8 = 4;
/// The registers that a call of the iterator takes after those.
const ITERATOR_CALL: usize = 3;

impl Parser<'_> {
    pub(super) fn do_statement(&mut self) -> Result {
        let line = self.line();
        self.lexer.advance()?;
        self.block()?;
        self.expect_closing(Token::End, Token::Do, line)
    }

    /// Tests a condition at the last token taken, and returns the jumps taken if its truth equals
    /// `when`.
    fn test(&mut self, condition: NodeId, when: bool) -> Result<Jumps> {
        let mut jumps = Jumps::new();
        self.tree.settle(condition, self.lexer.previous);
        self.generator().branch(condition, when, &mut jumps)?;
        Ok(jumps)
    }

    /// Reads the header of an `if` or `elseif`, and returns the jumps that skip its block.
    fn if_header(&mut self) -> Result<Jumps> {
        let (start, size) = (self.start(), self.tree.size());
        self.lexer.advance()?;
        let condition = self.expression()?;
        self.expect(Token::Then)?;
        let skips = self.test(condition, false)?;
        self.tree.truncate(size);
        self.stop_point(start);
        Ok(skips)
    }

    pub(super) fn if_statement(&mut self) -> Result {
        let line = self.line();
        let mut exits = Jumps::new();
        loop {
            let skips = self.if_header()?;
            let (first, then) = (self.function.code.here(), self.lexer.previous);
            let starts_with_break = self.token() == Token::Break;
            self.block()?;
            if starts_with_break {
                // The reference makes it part of the test, so its line is never active.
                self.function.code.positions[first as usize] = then;
            }
            let has_more = matches!(self.token(), Token::Elseif | Token::Else);
            let code = &mut self.function.code;
            if has_more && !code.is_unreachable {
                exits.push(code.jump(PENDING, self.lexer.previous));
            }
            code.land(&skips);
            if self.token() != Token::Elseif {
                break;
            }
        }
        if self.accept(Token::Else)? {
            self.block()?;
        }
        self.function.code.land(&exits);
        self.expect_closing(Token::End, Token::If, line)
    }

    fn jump_back(&mut self, top: InstructionIndex) {
        if !self.function.code.is_unreachable {
            self.function.code.jump(top, self.lexer.previous);
        }
    }

    /// Lands a loop's breaks, and leaves the block that surrounds it. `exits` need no `Close`.
    fn leave_loop(&mut self, outer: &Block, exits: &[InstructionIndex]) -> Result {
        let close_from = self.land_gotos(None, true)?;
        self.close_landed(close_from);
        self.function.code.land(exits);
        self.leave_block(outer);
        Ok(())
    }

    pub(super) fn while_statement(&mut self, start: Start) -> Result {
        let line = start.position.line;
        let outer = self.enter_block();
        let top = self.add_head(None, line);
        self.lexer.advance()?;
        let condition = self.expression()?;
        let exits = self.test(condition, false)?;
        self.expect(Token::Do)?;
        self.stop_point(start);
        self.block()?;
        self.jump_back(top);
        self.expect_closing(Token::End, Token::While, line)?;
        self.leave_loop(&outer, &exits)
    }

    pub(super) fn repeat_statement(&mut self) -> Result {
        let line = self.line();
        let outer = self.enter_block();
        let top = self.add_head(None, line);
        let body = self.enter_block();
        self.lexer.advance()?;
        self.statements()?;
        let test = self.start();
        self.expect_closing(Token::Until, Token::Repeat, line)?;
        let condition = self.expression()?;
        let exits = self.test(condition, true)?;
        self.close_block(&body);
        self.jump_back(top);
        self.function.code.land(&exits);
        self.close_block(&body);
        self.stop_point(test);
        self.leave_block(&body);
        self.leave_loop(&outer, &[])
    }

    pub(super) fn for_statement(&mut self, start: Start) -> Result {
        self.lexer.advance()?;
        let name = self.name()?;
        match self.token() {
            Token::Assign => self.numeric_for(name, start),
            Token::Comma | Token::In => self.generic_for(name, start),
            _ => self.expected("'=' or 'in'"),
        }
    }

    fn push_expression(&mut self) -> Result {
        let value = self.expression()?;
        self.generator().push(value).map(drop)
    }

    /// Ends a `for` loop's header, and declares the `count` hidden locals that stand from `base`.
    #[inline(never)]
    fn declare_state(&mut self, base: Register, count: u8, start: Start) -> Result {
        self.expect(Token::Do)?;
        self.stop_point(start);
        let name = self.lexer.symbols().symbol("(for state)");
        for register in base..base + count {
            self.declare(name, Home::Register(register), false);
        }
        Ok(())
    }

    /// Reads a `for` loop's block, in which `names` are new on each pass, and its `end`.
    fn for_body(&mut self, names: &[Symbol], line: u32) -> Result<InstructionIndex> {
        let top = self.add_head(None, line);
        let body = self.enter_block();
        for &name in names {
            self.declare_next(name)?;
        }
        self.statements()?;
        self.close_block(&body);
        self.leave_block(&body);
        self.expect_closing(Token::End, Token::For, line)?;
        Ok(top)
    }

    /// Emits the first instruction of the test after a pass of the loop that began at `start`.
    fn loop_test(&mut self, test: Instruction, position: Position, start: Start) {
        let code = &mut self.function.code;
        let start = Start {
            instruction: code.emit(test, position),
            ..start
        };
        code.stop_point(start, StopKind::LoopTest, self.lexer.previous.line);
    }

    fn numeric_for(&mut self, name: Symbol, start: Start) -> Result {
        let outer = self.enter_block();
        let base = outer.registers;
        self.check_room(usize::from(NUMERIC_STATE) + 1)?;
        self.lexer.advance()?;
        self.push_expression()?;
        self.expect(Token::Comma)?;
        self.push_expression()?;
        if self.accept(Token::Comma)? {
            self.push_expression()?;
        } else {
            let step = self
                .tree
                .add(Kind::Literal(Literal::Integer(1)), self.lexer.previous);
            self.generator().push(step)?;
        }
        self.declare_state(base, NUMERIC_STATE, start)?;
        let prepare = Instruction::ForPrepare {
            base,
            exit: PENDING,
        };
        let prepare = self.function.code.emit(prepare, self.lexer.previous);
        let body = self.for_body(&[name], start.position.line)?;
        self.loop_test(Instruction::ForLoop { base, body }, start.position, start);
        self.function.code.land(&[prepare]);
        self.leave_loop(&outer, &[])
    }

    fn generic_for(&mut self, first: Symbol, start: Start) -> Result {
        let outer = self.enter_block();
        let base = outer.registers;
        let mut names: SmallVec<[Symbol; 4]> = smallvec![first];
        loop {
            self.check_room(usize::from(GENERIC_STATE) + names.len())?;
            if !self.accept(Token::Comma)? {
                break;
            }
            names.push(self.name()?);
        }
        self.expect(Token::In)?;
        let position = self.lexer.current.position;
        let values = self.expression_list()?;
        let end = self.lexer.previous;
        self.generator()
            .push_adjusted(values.first, GENERIC_STATE, end)?;
        self.declare_state(base, GENERIC_STATE, start)?;
        self.mark_to_be_closed();

        // The first test has its own copy, so that it is part of the statement's stop point.
        let call = Instruction::IteratorCall {
            base,
            results: names.len() as u8,
        };
        let code = &mut self.function.code;
        code.free = code.reserve(ITERATOR_CALL, end)?;
        code.emit(Instruction::IteratorPrepare { base }, self.lexer.previous);
        code.emit(call, position);
        let enter = code.emit(
            Instruction::IteratorLoop {
                base,
                body: PENDING,
            },
            position,
        );
        let exit = code.jump(PENDING, position);
        code.land(&[enter]);

        let body = self.for_body(&names, start.position.line)?;
        self.loop_test(call, position, start);
        self.function
            .code
            .emit(Instruction::IteratorLoop { base, body }, position);
        self.function.code.land(&[exit]);
        // Closing the loop's state also closes whatever a `break` left open.
        self.land_gotos(None, true)?;
        self.close_block(&outer);
        self.leave_block(&outer);
        Ok(())
    }
}
