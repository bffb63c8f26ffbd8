//! Blocks, and the statements that declare, assign, call and return.

use std::ops::Range;

use smallvec::SmallVec;

use super::Parser;
use super::expression::Form;
use super::scope::Home;
use crate::bytecode::{Count, Instruction};
use crate::code::Start;
use crate::error::Result;
use crate::lexer::Token;
use crate::proto::{Name, StopKind};
use crate::symbols::Symbol;
use crate::tree::{List, NodeId};

#[derive(Clone, Copy, PartialEq)]
enum Attribute {
    None,
    Const,
    Close,
}

impl Parser<'_> {
    pub(super) fn statements(&mut self) -> Result {
        while !self.token().ends_block() {
            let is_last = self.token() == Token::Return;
            let size = self.tree.size();
            self.descend()?;
            self.statement()?;
            self.nesting -= 1;
            self.tree.truncate(size);
            if is_last {
                break;
            }
        }
        Ok(())
    }

    /// Reads statements in a scope of their own.
    pub(super) fn block(&mut self) -> Result {
        let block = self.enter_block();
        self.statements()?;
        self.close_block(&block);
        self.leave_block(&block);
        Ok(())
    }

    fn statement(&mut self) -> Result {
        let start = self.start();
        match self.token() {
            Token::Semicolon => return self.lexer.advance(),
            Token::DoubleColon => return self.labels(),
            Token::Do => return self.do_statement(),
            Token::If => return self.if_statement(),
            Token::While => return self.while_statement(start),
            Token::Repeat => return self.repeat_statement(),
            Token::For => return self.for_statement(start),
            Token::Function => return self.function_statement(start),
            Token::Local => {
                self.lexer.advance()?;
                return match self.token() {
                    Token::Function => self.local_function(start),
                    _ => self.local_statement(start),
                };
            }
            Token::Return => self.return_statement(),
            Token::Break => self.break_statement(),
            Token::Goto => self.goto_statement(),
            _ => self.expression_statement(),
        }?;
        self.stop_point(start);
        Ok(())
    }

    fn return_statement(&mut self) -> Result {
        self.lexer.advance()?;
        let is_bare = self.token().ends_block() || self.token() == Token::Semicolon;
        let values = if is_bare {
            List::default()
        } else {
            self.expression_list()?
        };
        let (free, closes) = (self.function.code.free, self.function.has_to_be_closed);
        let (first, count) = self.generator().results(values, closes)?;
        self.function.emit_return(first, count, self.lexer.previous);
        self.function.code.free = free;
        self.accept(Token::Semicolon).map(drop)
    }

    fn expression_statement(&mut self) -> Result {
        let offset = self.lexer.current.start;
        let (node, form) = self.prefix_expression()?;
        match (self.token(), form) {
            (Token::Assign | Token::Comma, _) => self.assignment(node, form, offset),
            (_, Form::Call) => self.generator().push_values(node, Count::Fixed(0)),
            _ => self.fail("syntax error"),
        }
    }

    /// Reads the rest of an assignment, whose first target starts at `offset`.
    fn assignment(&mut self, mut target: NodeId, mut form: Form, mut offset: u32) -> Result {
        let nesting = self.nesting;
        let mut targets = List::default();
        let mut spans = SmallVec::<[Range<u32>; 2]>::new();
        loop {
            match form {
                Form::Variable(name) => self.check_writable(name)?,
                Form::Index => {}
                Form::Call | Form::Parenthesized => return self.fail("syntax error"),
            }
            self.tree.append(&mut targets, target);
            spans.push(offset..self.lexer.previous_end);
            if !self.accept(Token::Comma)? {
                break;
            }
            offset = self.lexer.current.start;
            (target, form) = self.prefix_expression()?;
            // Lua counts each further target as a level, which also keeps their number in a byte.
            self.descend()?;
        }
        self.expect(Token::Assign)?;
        let values = self.expression_list()?;
        self.nesting = nesting;
        self.name_functions(values, |this, index| {
            this.dotted_name(spans.get(index)?.clone())
        });
        let position = self.lexer.previous;
        match values.first {
            Some(value) if targets.length == 1 && values.length == 1 => {
                self.generator().assign(target, value, position)
            }
            _ => self.generator().assign_all(targets, values, position),
        }
    }

    /// Gives each function expression among `values` the name that `name` makes for its index.
    fn name_functions(&mut self, values: List, name: impl Fn(&mut Self, usize) -> Option<Name>) {
        let mut next = values.first;
        for index in 0.. {
            let Some(value) = next else { break };
            self.name_function(value, |this| name(this, index));
            next = self.tree[value].next;
        }
    }

    /// The names and dots that a target's text ends with: `b.c` for `a[1].b.c`.
    fn dotted_name(&self, span: Range<u32>) -> Option<Name> {
        let text = &self.lexer.source()[span.start as usize..span.end as usize];
        let mut parts =
            text.rsplit(|&byte| !byte.is_ascii_alphanumeric() && !b"_.".contains(&byte));
        let name = str::from_utf8(parts.next()?).ok()?.trim_start_matches('.');
        (!name.is_empty()).then(|| name.into())
    }

    fn function_statement(&mut self, start: Start) -> Result {
        self.lexer.advance()?;
        let first = self.name()?;
        let mut target = self.variable(first)?;
        let mut path = Name::from(self.lexer.symbols().text(first));
        let (mut is_field, mut is_method) = (false, false);
        while !is_method && matches!(self.token(), Token::Dot | Token::Colon) {
            (is_field, is_method) = (true, self.token() == Token::Colon);
            self.lexer.advance()?;
            let name = self.name()?;
            target = self.field(target, name);
            path.push(if is_method { ':' } else { '.' });
            path.push_str(self.lexer.symbols().text(name));
        }
        let body = self.function_body(start.position.line, is_method)?;
        if !is_field {
            self.check_writable(first)?;
        }
        self.name_function(body.closure, |_| Some(path));
        self.generator()
            .define(target, body.closure, start.position)?;
        self.function
            .code
            .stop_point(start, StopKind::Statement, body.header_line);
        Ok(())
    }

    fn local_function(&mut self, start: Start) -> Result {
        self.lexer.advance()?;
        let name = self.name()?;
        self.check_room(1)?;
        // The name is in scope in the body, but has no value until the closure is made.
        let local = self.function.locals.len();
        self.declare(name, Home::Register(self.function.code.free), false);
        let body = self.function_body(self.line(), false)?;
        self.name_function(body.closure, |this| Some(this.lexer.symbols().name(name)));
        self.generator().push(body.closure)?;
        self.function.locals[local].start = self.function.code.here();
        self.function
            .code
            .stop_point(start, StopKind::Statement, body.header_line);
        Ok(())
    }

    fn local_statement(&mut self, start: Start) -> Result {
        let mut names = SmallVec::<[(Symbol, Attribute); 4]>::new();
        loop {
            let name = self.name()?;
            self.check_room(names.len() + 1)?;
            let attribute = self.attribute()?;
            if attribute == Attribute::Close && names.iter().any(|other| other.1 == attribute) {
                let message = "multiple to-be-closed variables in local list";
                return Err(self.lexer.plain_error(message).into());
            }
            names.push((name, attribute));
            if !self.accept(Token::Comma)? {
                break;
            }
        }
        let has_values = self.accept(Token::Assign)?;
        let values = if has_values {
            self.expression_list()?
        } else {
            List::default()
        };
        self.name_functions(values, |this, index| {
            Some(this.lexer.symbols().name(names.get(index)?.0))
        });
        self.declare_locals(&names, values, start)
    }

    fn attribute(&mut self) -> Result<Attribute> {
        if !self.accept(Token::Less)? {
            return Ok(Attribute::None);
        }
        let name = self.name()?;
        self.mark_significant(name);
        self.expect(Token::Greater)?;
        match self.lexer.symbols().text(name) {
            "const" => Ok(Attribute::Const),
            "close" => Ok(Attribute::Close),
            _ => self.fail_about(name, |name| format!("unknown attribute '{name}'")),
        }
    }

    #[inline(never)]
    fn declare_locals(
        &mut self,
        names: &[(Symbol, Attribute)],
        mut values: List,
        start: Start,
    ) -> Result {
        // Only the last name can be folded, as `debug.getlocal` shows in Lua.
        let folded = match (names.last(), values.last) {
            (Some((_, Attribute::Const)), Some(last)) if names.len() == values.length => {
                self.tree.certain_value(last)
            }
            _ => None,
        };
        let (base, end) = (self.function.code.free, self.lexer.previous);
        let stored = names.len() - usize::from(folded.is_some());
        if folded.is_some() {
            for _ in 0..stored {
                let Some(value) = values.first else { break };
                self.generator().push(value)?;
                values.first = self.tree[value].next;
            }
            if let Some(last) = values
                .last
                .filter(|&last| self.tree.literal(last).is_none())
            {
                // The value is known, but the tests that lead to it may have effects.
                self.function.code.free = self.generator().push(last)?;
            }
        } else {
            self.generator()
                .push_adjusted(values.first, stored as u8, end)?;
        }
        self.stop_point(start);

        let mut to_be_closed = None;
        for (index, &(name, attribute)) in names.iter().enumerate() {
            let register = base + index as u8;
            let home = match folded {
                Some(literal) if index == stored => Home::Constant(literal),
                _ => Home::Register(register),
            };
            self.declare(name, home, attribute != Attribute::None);
            if attribute == Attribute::Close {
                self.mark_to_be_closed();
                to_be_closed = Some(register);
            }
        }
        if let Some(local) = to_be_closed {
            self.function
                .code
                .emit(Instruction::ToBeClosed { local }, end);
        }
        Ok(())
    }
}
