//! Reads expressions into the tree.

use super::Parser;
use crate::bytecode::{BinaryOperator, Comparison, UnaryOperator};
use crate::error::Result;
use crate::lexer::Token;
use crate::symbols::{Literal, Symbol};
use crate::tree::{Infix, Kind, List, NodeId, Relation};

/// How tightly an operator binds.
type Precedence = u8;

const UNARY: Precedence = 11;

/// What a statement may do with a prefix expression.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Variable(Symbol),
    Index,
    Call,
    Parenthesized,
}

fn prefix_operator(token: Token) -> Option<UnaryOperator> {
    match token {
        Token::Minus => Some(UnaryOperator::Negate),
        Token::Tilde => Some(UnaryOperator::BitNot),
        Token::Not => Some(UnaryOperator::Not),
        Token::Hash => Some(UnaryOperator::Length),
        _ => None,
    }
}

#[inline(always)]
fn infix_operator(token: Token) -> Option<(Infix, Precedence)> {
    use BinaryOperator::*;
    let compare = |comparison, is_swapped, is_negated| {
        (
            Infix::Compare(Relation {
                comparison,
                is_swapped,
                is_negated,
            }),
            3,
        )
    };
    Some(match token {
        Token::Or => (Infix::Logical { decided_by: true }, 1),
        Token::And => (Infix::Logical { decided_by: false }, 2),
        Token::Equal => compare(Comparison::Equal, false, false),
        Token::NotEqual => compare(Comparison::Equal, false, true),
        Token::Less => compare(Comparison::Less, false, false),
        Token::LessOrEqual => compare(Comparison::LessOrEqual, false, false),
        Token::Greater => compare(Comparison::Less, true, false),
        Token::GreaterOrEqual => compare(Comparison::LessOrEqual, true, false),
        Token::Bar => (Infix::Binary(BitOr), 4),
        Token::Tilde => (Infix::Binary(BitXor), 5),
        Token::Ampersand => (Infix::Binary(BitAnd), 6),
        Token::ShiftLeft => (Infix::Binary(ShiftLeft), 7),
        Token::ShiftRight => (Infix::Binary(ShiftRight), 7),
        Token::Concat => (Infix::Concat, 8),
        Token::Plus => (Infix::Binary(Add), 9),
        Token::Minus => (Infix::Binary(Subtract), 9),
        Token::Star => (Infix::Binary(Multiply), 10),
        Token::Slash => (Infix::Binary(Divide), 10),
        Token::DoubleSlash => (Infix::Binary(FloorDivide), 10),
        Token::Percent => (Infix::Binary(Modulo), 10),
        Token::Caret => (Infix::Binary(Power), UNARY + 1),
        _ => return None,
    })
}

impl Parser<'_> {
    #[inline]
    pub(super) fn expression(&mut self) -> Result<NodeId> {
        self.operation(0, None)
    }

    pub(super) fn expression_list(&mut self) -> Result<List> {
        let mut list = List::default();
        loop {
            let node = self.expression()?;
            self.tree.append(&mut list, node);
            if !self.accept(Token::Comma)? {
                return Ok(list);
            }
            self.tree.settle(node, self.lexer.previous);
        }
    }

    #[inline]
    pub(super) fn settle_last(&mut self, list: List) {
        if let Some(last) = list.last {
            self.tree.settle(last, self.lexer.previous);
        }
    }

    /// Reads an expression whose operators bind at least as tightly as `weakest`. `name` is its
    /// first token, if that has been taken.
    pub(super) fn operation(
        &mut self,
        weakest: Precedence,
        name: Option<Symbol>,
    ) -> Result<NodeId> {
        self.descend()?;
        let mut left = match name {
            Some(name) => self.named_expression(name)?.0,
            None => self.operand()?,
        };
        while let Some((infix, precedence)) = infix_operator(self.token())
            && precedence >= weakest
        {
            self.lexer.advance()?;
            let at = self.lexer.previous;
            self.tree.settle(left, at);
            let leans_right = matches!(infix, Infix::Concat | Infix::Binary(BinaryOperator::Power));
            let right = self.operation(precedence + u8::from(!leans_right), None)?;
            left = self
                .tree
                .infix(infix, [left, right], at, self.lexer.previous);
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<NodeId> {
        let kind = match self.token() {
            Token::Number | Token::String => Kind::Literal(self.lexer.literal()),
            Token::Nil => Kind::Literal(Literal::Nil),
            Token::True => Kind::Literal(Literal::Boolean(true)),
            Token::False => Kind::Literal(Literal::Boolean(false)),
            Token::Ellipsis if self.function.is_vararg => Kind::Vararg,
            Token::Ellipsis => return self.fail("cannot use '...' outside a vararg function"),
            Token::OpenBrace => return self.constructor(),
            Token::Function => {
                self.lexer.advance()?;
                return Ok(self.function_body(self.line(), false)?.closure);
            }
            token => {
                let Some(operator) = prefix_operator(token) else {
                    return Ok(self.prefix_expression()?.0);
                };
                self.lexer.advance()?;
                let at = self.lexer.previous;
                let operand = self.operation(UNARY, None)?;
                return Ok(self.tree.unary(operator, operand, at));
            }
        };
        self.lexer.advance()?;
        Ok(self.tree.add(kind, self.lexer.previous))
    }

    /// Reads a name or parentheses, and the indexings and calls that follow.
    pub(super) fn prefix_expression(&mut self) -> Result<(NodeId, Form)> {
        let line = self.line();
        match self.token() {
            Token::Name => {
                let name = self.lexer.name;
                self.lexer.advance()?;
                self.named_expression(name)
            }
            Token::OpenParenthesis => {
                self.lexer.advance()?;
                let inner = self.expression()?;
                self.expect_closing(Token::CloseParenthesis, Token::OpenParenthesis, line)?;
                let node = self.tree.parenthesize(inner, self.lexer.previous);
                self.suffixes(node, Form::Parenthesized)
            }
            _ => self.fail("unexpected symbol"),
        }
    }

    #[inline]
    fn named_expression(&mut self, name: Symbol) -> Result<(NodeId, Form)> {
        let node = self.variable(name)?;
        self.suffixes(node, Form::Variable(name))
    }

    fn suffixes(&mut self, mut node: NodeId, mut form: Form) -> Result<(NodeId, Form)> {
        loop {
            (node, form) = match self.token() {
                Token::Dot => {
                    self.lexer.advance()?;
                    let name = self.name()?;
                    (self.field(node, name), Form::Index)
                }
                Token::OpenBracket => {
                    let index = Kind::Index {
                        table: node,
                        key: self.bracketed_key()?,
                    };
                    (self.tree.add(index, self.lexer.previous), Form::Index)
                }
                Token::Colon => {
                    let method = self.method(node)?;
                    (self.call(method)?, Form::Call)
                }
                Token::OpenParenthesis | Token::OpenBrace | Token::String => {
                    (self.call(node)?, Form::Call)
                }
                _ => return Ok((node, form)),
            };
        }
    }

    #[inline]
    pub(super) fn name_key(&mut self, name: Symbol) -> NodeId {
        self.mark_significant(name);
        let key = Literal::String(self.lexer.symbols().key(name));
        self.tree.add(Kind::Literal(key), self.lexer.previous)
    }

    /// `table.name`, where `name` is the last token taken.
    pub(super) fn field(&mut self, table: NodeId, name: Symbol) -> NodeId {
        let key = self.name_key(name);
        self.tree
            .add(Kind::Index { table, key }, self.lexer.previous)
    }

    pub(super) fn bracketed_key(&mut self) -> Result<NodeId> {
        self.lexer.advance()?;
        let key = self.expression()?;
        self.expect(Token::CloseBracket)?;
        Ok(key)
    }

    fn method(&mut self, object: NodeId) -> Result<NodeId> {
        self.lexer.advance()?;
        let name = self.name()?;
        self.mark_significant(name);
        let name = self.lexer.symbols().key(name);
        self.tree.settle(object, self.lexer.previous);
        Ok(self
            .tree
            .add(Kind::Method { object, name }, self.lexer.previous))
    }

    fn call(&mut self, function: NodeId) -> Result<NodeId> {
        self.keep_to_budget()?;
        let position = self.lexer.current.position;
        let arguments = match self.token() {
            Token::OpenBrace | Token::String => Some(self.operand()?),
            Token::OpenParenthesis => {
                self.lexer.advance()?;
                let list = match self.token() {
                    Token::CloseParenthesis => List::default(),
                    _ => self.expression_list()?,
                };
                let opening = Token::OpenParenthesis;
                self.expect_closing(Token::CloseParenthesis, opening, position.line)?;
                self.settle_last(list);
                list.first
            }
            _ => return self.expected("function arguments"),
        };
        Ok(self.tree.add(
            Kind::Call {
                function,
                arguments,
            },
            position,
        ))
    }
}
