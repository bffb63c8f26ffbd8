//! Function bodies, from their parameters to the finished [`Proto`].

use std::mem;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Parser;
use super::goto::{Goto, Head};
use super::scope::{Block, Home};
use crate::ENVIRONMENT;
use crate::bytecode::{Count, Instruction, InstructionIndex, Register};
use crate::code::{Code, Start};
use crate::error::Result;
use crate::lexer::Token;
use crate::proto::{Local, Name, Position, Proto, StopKind, Upvalue};
use crate::symbols::Symbol;
use crate::tree::{Kind, NodeId};

/// A function that is being compiled.
#[derive(Default)]
pub struct Function {
    pub code: Code,
    pub locals: Vec<Local>,
    pub upvalues: Vec<Upvalue>,
    /// For each upvalue, the index of the variable that it stands for.
    pub upvalue_variables: Vec<usize>,
    children: Vec<Arc<Proto>>,
    /// The index of the function's first variable.
    pub first_variable: usize,
    pub first_line: u32,
    parameters: u8,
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

/// A function expression that has been read.
pub struct Body {
    pub closure: NodeId,
    /// The line on which the parameters end.
    pub header_line: u32,
}

impl Function {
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
    fn finish(&mut self, last_line: u32) -> Arc<Proto> {
        fn take_exact<T>(items: &mut Vec<T>) -> Vec<T> {
            let mut exact = Vec::with_capacity(items.len());
            exact.append(items);
            exact
        }
        self.code.thread_jumps();
        let proto = Proto {
            instructions: take_exact(&mut self.code.instructions),
            positions: take_exact(&mut self.code.positions),
            constants: take_exact(&mut self.code.constants),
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
        };
        self.code.reset();
        self.upvalue_variables.clear();
        self.plain_returns.clear();
        self.gotos.clear();
        self.waiting = HashMap::default();
        Arc::new(proto)
    }
}

impl Parser<'_> {
    pub(super) fn main_function(&mut self, outside: &[Name]) -> Result<Arc<Proto>> {
        self.declare(self.environment, Home::Outside, false);
        for name in outside.iter().filter(|name| &name[..] != ENVIRONMENT) {
            let name = self.lexer.symbols().symbol(name);
            self.declare(name, Home::Outside, false);
        }
        self.function.first_variable = self.variables.len();
        self.upvalue(0)?;
        let block = self.enter_block();
        self.accept_varargs();
        self.lexer.advance()?;
        self.statements()?;
        if self.token() != Token::EndOfSource {
            return self.expected(Token::EndOfSource.spelling());
        }
        self.end_function(&block, 0)
    }

    /// Reads a function from its parameters on. It counts as defined on `line`.
    pub(super) fn function_body(&mut self, line: u32, is_method: bool) -> Result<Body> {
        let inner = self.spare.pop().unwrap_or_default();
        self.enclosing.push(mem::replace(&mut self.function, inner));
        self.function.first_variable = self.variables.len();
        self.function.first_line = line;
        let block = self.enter_block();
        self.parameters(is_method)?;
        let header_line = self.lexer.previous.line;
        self.statements()?;
        self.expect_closing(Token::End, Token::Function, line)?;
        let proto = self.end_function(&block, self.lexer.previous.line)?;

        let outer = self
            .enclosing
            .pop()
            .expect("the enclosing function was pushed above");
        self.spare.push(mem::replace(&mut self.function, outer));
        let child = self.function.children.len() as u32;
        self.function.children.push(proto);
        Ok(Body {
            closure: self.tree.add(Kind::Closure(child), self.lexer.previous),
            header_line,
        })
    }

    fn parameters(&mut self, is_method: bool) -> Result {
        self.expect(Token::OpenParenthesis)?;
        if is_method {
            let name = self.lexer.symbols().symbol("self");
            self.declare_next(name)?;
        }
        let mut has_more = self.token() != Token::CloseParenthesis;
        while has_more {
            if self.accept(Token::Ellipsis)? {
                self.accept_varargs();
                break;
            }
            if !matches!(self.token(), Token::Name(_)) {
                return self.expected("<name> or '...'");
            }
            let name = self.name()?;
            self.check_room(1)?;
            self.declare_next(name)?;
            has_more = self.accept(Token::Comma)?;
        }
        self.function.parameters = self.function.code.free;
        self.expect(Token::CloseParenthesis)
    }

    fn accept_varargs(&mut self) {
        self.function.is_vararg = true;
        self.function
            .code
            .emit(Instruction::VarargPrepare, self.lexer.previous);
    }

    fn end_function(&mut self, block: &Block, last_line: u32) -> Result<Arc<Proto>> {
        let position = self.lexer.previous;
        let end = Start {
            instruction: self.function.code.here(),
            position,
        };
        let falls_off = !self.function.code.is_unreachable;
        self.function.emit_return(0, Count::Fixed(0), position);
        if falls_off {
            self.function
                .code
                .stop_point(end, StopKind::End, position.line);
        }
        self.leave_block(block);
        self.check_gotos_landed()?;
        Ok(self.function.finish(last_line))
    }

    /// If `value` is a function expression, gives it the name that `name` makes.
    pub(super) fn name_function(
        &mut self,
        value: NodeId,
        name: impl FnOnce(&mut Self) -> Option<Name>,
    ) {
        if let Kind::Closure(child) = self.tree[value].kind {
            let name = name(self);
            if let Some(proto) = Arc::get_mut(&mut self.function.children[child as usize]) {
                proto.name = name;
            }
        }
    }
}
