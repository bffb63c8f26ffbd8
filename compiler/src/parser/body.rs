//! Function bodies, from their parameters to the finished [`Proto`].

use std::mem;
use std::sync::Arc;

use super::Parser;
use super::function::Block;
use super::scope::Home;
use crate::ENVIRONMENT;
use crate::bytecode::{Count, Instruction};
use crate::code::Start;
use crate::error::Result;
use crate::lexer::{Lexeme, Token};
use crate::proto::{Definition, Form, Name, Position, Proto, StopKind};
use crate::tree::{Kind, NodeId};

/// A function expression that has been read.
pub struct Body {
    pub closure: NodeId,
    /// The line on which the parameters end.
    pub header_line: u32,
}

impl Parser<'_> {
    /// Compiles the unit.
    pub(super) fn outermost_function(&mut self) -> Result<Arc<Proto>> {
        self.declare_surroundings()?;
        self.lexer.advance()?;
        let (first, form) = (self.lexer.current, self.unit.definition.form);
        let block = self.begin_function(self.unit.first_line, form)?;
        self.statements()?;
        if form != Form::Main {
            self.expect(Token::End)?;
        }
        if self.token() != Token::EndOfSource {
            return self.expected(Token::EndOfSource.spelling());
        }
        let mut proto = self.end_function(&block, form, first)?;
        self.measure()?;
        proto.shared_bytes = self.unit.definition.source.len() + self.lexer.symbols().shared_bytes;
        Ok(Arc::new(proto))
    }

    fn declare_surroundings(&mut self) -> Result {
        let unit = self.unit;
        self.declare(self.environment, Home::Outside, false);
        let first_upvalue = self.variables.len();
        for name in unit.upvalues.iter().chain(&unit.outside) {
            let name = match name.as_str() {
                ENVIRONMENT => self.environment,
                name => self.lexer.symbols().symbol(name),
            };
            self.declare(name, Home::Outside, false);
        }
        for (name, value) in &unit.definition.constants {
            let symbols = self.lexer.symbols();
            let (name, value) = (symbols.symbol(name), symbols.literal(value));
            self.declare(name, Home::Constant(value), true);
        }
        self.function.locals.clear();
        self.function.first_variable = self.variables.len();
        (first_upvalue..first_upvalue + unit.upvalues.len())
            .try_for_each(|variable| self.upvalue(variable).map(drop))
    }

    /// Reads a function from its parameters on. It counts as defined on `line`.
    pub(super) fn function_body(&mut self, line: u32, is_method: bool) -> Result<Body> {
        let form = if is_method {
            Form::Method
        } else {
            Form::Function
        };
        let inner = self.spare.pop().unwrap_or_default();
        self.enclosing.push(mem::replace(&mut self.function, inner));
        self.function.first_variable = self.variables.len();
        let first = self.lexer.current;
        let block = self.begin_function(line, form)?;
        let header_line = self.lexer.previous.line;
        self.statements()?;
        self.expect_closing(Token::End, Token::Function, line)?;
        Ok(Body {
            closure: self.leave_function(&block, form, first)?,
            header_line,
        })
    }

    fn begin_function(&mut self, line: u32, form: Form) -> Result<Block> {
        self.function.first_line = line;
        self.function.code.depth = self.enclosing.len() as u32 + 1;
        let block = self.enter_block();
        match form {
            Form::Main => self.accept_varargs(Position::START),
            _ => self.parameters(form == Form::Method)?,
        }
        Ok(block)
    }

    /// Ends an inner function. This is out of line to keep its `Proto` out of the recursion's frames.
    #[inline(never)]
    fn leave_function(&mut self, block: &Block, form: Form, first: Lexeme) -> Result<NodeId> {
        let proto = self.end_function(block, form, first)?;
        let outer = self
            .enclosing
            .pop()
            .expect("an inner function has one around it");
        self.spare.push(mem::replace(&mut self.function, outer));
        let child = self.function.children.len() as u32;
        self.function.children.push(Arc::new(proto));
        Ok(self.tree.add(Kind::Closure(child), self.lexer.previous))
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
                self.accept_varargs(self.lexer.previous);
                break;
            }
            if self.token() != Token::Name {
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

    fn accept_varargs(&mut self, position: Position) {
        self.function.is_vararg = true;
        self.function
            .code
            .emit(Instruction::VarargPrepare, position);
    }

    /// Finishes the current function, which began with the token `first`.
    #[inline(always)]
    fn end_function(&mut self, block: &Block, form: Form, first: Lexeme) -> Result<Proto> {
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
        let last_line = if form == Form::Main { 0 } else { position.line };
        let definition = self.definition(form, first)?;
        let mut proto = self
            .function
            .finish(last_line, definition, self.lexer.symbols());
        if self.unit.is_stripped {
            proto.strip();
        }
        self.finished_bytes += proto.byte_size();
        Ok(proto)
    }

    /// The definition of the function that has just been read.
    #[inline(always)]
    fn definition(&mut self, form: Form, first: Lexeme) -> Result<Definition> {
        let mut constants = Vec::with_capacity(self.function.outer_constants.len());
        while let Some((variable, (name, value))) = self.function.outer_constants.pop_first() {
            self.meter.step()?;
            let symbols = self.lexer.symbols();
            constants.push((symbols.name(name), symbols.constant(value)));
            if let Some(outer) = self.enclosing.last_mut()
                && variable < outer.first_variable
            {
                outer.outer_constants.insert(variable, (name, value));
            }
        }
        let whole = &self.unit.definition;
        let offset = whole.range.start;
        let (range, start) = match form {
            Form::Main => (whole.range.clone(), whole.start),
            _ => (
                offset + first.start..offset + self.lexer.previous_end,
                first.position,
            ),
        };
        Ok(Definition {
            source: Arc::clone(&whole.source),
            range,
            start,
            form,
            constants: constants.into(),
        })
    }

    /// If `value` is a function expression, gives it the name that `name` makes.
    #[inline]
    pub(super) fn name_function(
        &mut self,
        value: NodeId,
        name: impl FnOnce(&mut Self) -> Option<Name>,
    ) {
        if let Kind::Closure(child) = self.tree[value].kind
            && !self.unit.is_stripped
        {
            let name = name(self);
            self.finished_bytes += name.as_ref().map_or(0, |name| name.len());
            if let Some(proto) = Arc::get_mut(&mut self.function.children[child as usize]) {
                proto.name = name;
            }
        }
    }
}
