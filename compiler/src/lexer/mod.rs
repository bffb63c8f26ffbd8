//! Turns source into tokens, and words the errors that quote one.

mod scan;
mod token;

use logos::Logos;
pub use scan::encode_utf8;
use scan::{Fault, State};
pub use token::Token;

use crate::error::{CompileError, Near, Result};
use crate::proto::Position;
use crate::symbols::Symbols;

/// A token and its place.
#[derive(Clone, Copy)]
pub struct Lexeme {
    pub token: Token,
    /// For a string that spans lines, the start of its last line.
    pub position: Position,
    pub start: u32,
    pub end: u32,
}

pub struct Lexer<'a> {
    scanner: logos::Lexer<'a, Token>,
    /// The next token for the parser to take.
    pub current: Lexeme,
    /// The position of the token that the parser took last.
    pub previous: Position,
    /// The offset after that token.
    pub previous_end: u32,
}

impl<'a> Lexer<'a> {
    /// Makes a lexer that stands before the first token.
    pub fn new(source: &'a [u8]) -> Self {
        let position = Position { line: 1, column: 1 };
        Self {
            scanner: Token::lexer_with_extras(source, State::new(Symbols::new(source.len()))),
            current: Lexeme {
                token: Token::Stray,
                position,
                start: 0,
                end: 0,
            },
            previous: position,
            previous_end: 0,
        }
    }

    pub fn symbols(&mut self) -> &mut Symbols {
        &mut self.scanner.extras.symbols
    }

    pub fn source(&self) -> &'a [u8] {
        self.scanner.source()
    }

    /// The bytes of the last token, or as far as a malformed one was read.
    pub fn span(&self) -> std::ops::Range<usize> {
        self.scanner.span()
    }

    pub fn advance(&mut self) -> Result {
        self.previous = self.current.position;
        self.previous_end = self.current.end;
        let token = match self.scanner.next() {
            Some(Ok(token)) => token,
            Some(Err(Fault::StrayByte)) => Token::Stray,
            Some(Err(Fault::Malformed(error))) => return Err((*error).into()),
            None => Token::EndOfSource,
        };
        let span = self.scanner.span();
        let State {
            line, line_start, ..
        } = self.scanner.extras;
        let column = span.start.saturating_sub(line_start) as u32 + 1;
        self.current = Lexeme {
            token,
            position: Position { line, column },
            start: span.start as u32,
            end: span.end as u32,
        };
        Ok(())
    }

    /// An error that quotes no token.
    #[cold]
    pub fn plain_error(&self, message: &str) -> CompileError {
        CompileError::new(self.current.position.line, message, Near::Nothing)
    }

    /// An error that quotes the current token.
    #[cold]
    pub fn error(&self, message: &str) -> CompileError {
        let error = |near| CompileError::new(self.current.position.line, message, near);
        let text = self.scanner.slice();
        match (self.current.token, text) {
            (Token::EndOfSource, _) => error(Near::End),
            (Token::Stray, [0]) => error(Near::Nothing),
            (Token::Stray, [byte]) if !byte.is_ascii_graphic() => {
                error(Near::Text(format!("<\\{byte}>").as_bytes()))
            }
            (Token::String(string), _) => {
                let delimiter = scan::long_bracket_length(text, b'[').unwrap_or(1);
                let value = self.scanner.extras.symbols.bytes(string);
                let (opening, closing) = (&text[..delimiter], &text[text.len() - delimiter..]);
                error(Near::Text(&[opening, value, closing].concat()))
            }
            _ => error(Near::Text(text)),
        }
    }
}

/// An error that quotes the first token after `position`.
#[cold]
pub fn error_after(source: &[u8], position: Position, message: &str) -> CompileError {
    let mut lexer = Lexer::new(source);
    while lexer.advance().is_ok()
        && lexer.current.position <= position
        && lexer.current.token != Token::EndOfSource
    {}
    lexer.error(message)
}
