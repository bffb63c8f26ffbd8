//! Turns source into tokens, and words the errors that quote one.

mod names;
mod scan;
mod token;

use logos::Logos;
pub use scan::encode_utf8;
use scan::{Fault, State};
pub use token::Token;

use crate::error::{CompileError, Near, Result};
use crate::proto::Position;
use crate::symbols::{Literal, Symbol, Symbols};
pub use names::is_name;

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
    /// The last name that was read.
    pub name: Symbol,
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
        Self::starting_at(source, Position::START, Symbols::for_source(source.len()))
    }

    /// The same for a piece of a source, which starts at `position`.
    pub fn starting_at(source: &'a [u8], position: Position, symbols: Box<Symbols>) -> Self {
        let state = State::new(symbols, position);
        Self {
            scanner: Token::lexer_with_extras(source, state),
            name: Symbol::default(),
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

    #[inline]
    pub fn symbols(&mut self) -> &mut Symbols {
        &mut self.scanner.extras.symbols
    }

    pub fn into_symbols(self) -> Box<Symbols> {
        self.scanner.extras.symbols
    }

    /// The value of the last number or string that was read.
    #[inline]
    pub fn literal(&self) -> Literal {
        self.scanner.extras.literal
    }

    pub fn source(&self) -> &'a [u8] {
        self.scanner.source()
    }

    /// The bytes of the last token, or as far as a malformed one was read.
    #[inline]
    pub fn span(&self) -> std::ops::Range<usize> {
        self.scanner.span()
    }

    /// Whether the end of the source may have had a say in the last token.
    pub fn has_seen_end(&self) -> bool {
        /// How far past a token, or past the fault in one, the scanner may look.
        const LOOKAHEAD: usize = 2;
        self.scanner.remainder().len() < LOOKAHEAD
    }

    pub fn byte_size(&self) -> usize {
        self.scanner.extras.symbols.byte_size() + self.scanner.extras.buffer.capacity()
    }

    /// Lets new names and strings take this many more bytes.
    pub fn allow(&mut self, bytes: usize) {
        let state = &mut self.scanner.extras;
        state.room = bytes.saturating_add(state.symbols.shared_bytes);
    }

    pub fn advance(&mut self) -> Result {
        self.previous = self.current.position;
        self.previous_end = self.current.end;
        scan::take_spaces(&mut self.scanner);
        let token = match self.scanner.next() {
            Some(Ok(Token::Name)) => self.intern_name()?,
            Some(Ok(token)) => token,
            Some(Err(Fault::StrayByte)) => Token::Stray,
            Some(Err(Fault::Malformed)) => return self.malformed(),
            None => Token::EndOfSource,
        };
        self.set_current(token, self.scanner.span());
        Ok(())
    }

    #[inline(always)]
    fn set_current(&mut self, token: Token, span: std::ops::Range<usize>) {
        let State {
            line, line_start, ..
        } = self.scanner.extras;
        let column = (span.start as isize - line_start).max(0) as u32 + 1;
        self.current = Lexeme {
            token,
            position: Position { line, column },
            start: span.start as u32,
            end: span.end as u32,
        };
    }

    /// Takes the current token and the next, if they are a number or string and a comma that stands
    /// right after it. Data files have little else, and this is far quicker than the general way.
    #[inline(always)]
    pub fn take_literal_and_comma(&mut self) -> Result<Option<Literal>> {
        let (Token::Number | Token::String, [b',', ..]) =
            (self.current.token, self.scanner.remainder())
        else {
            return Ok(None);
        };
        let (literal, start) = (self.literal(), self.current.end as usize);
        self.scanner.bump(1);
        self.set_current(Token::Comma, start..start + 1);
        self.advance()?;
        Ok(Some(literal))
    }

    #[inline(always)]
    fn intern_name(&mut self) -> Result<Token> {
        if scan::check_room(&mut self.scanner).is_err() {
            return self.malformed();
        }
        let (span, source) = (self.span(), self.source());
        self.name = self.symbols().symbol_at(&source[span.start..], span.len());
        Ok(Token::Name)
    }

    #[cold]
    fn malformed<T>(&mut self) -> Result<T> {
        let error = self.scanner.extras.error.take();
        Err((*error.expect("a malformed token has an error")).into())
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
            (Token::String, _) if let Literal::String(string) = self.literal() => {
                let delimiter = scan::long_bracket_length(text, b'[').unwrap_or(1);
                let value = self.scanner.extras.symbols.bytes(string);
                let (opening, closing) = (&text[..delimiter], &text[text.len() - delimiter..]);
                error(Near::Text(&[opening, value.as_slice(), closing].concat()))
            }
            _ => error(Near::Text(text)),
        }
    }

    /// An error that quotes the first token after `position`, which the lexer has yet to pass.
    #[cold]
    pub fn error_after(mut self, position: Position, message: &str) -> CompileError {
        while self.advance().is_ok()
            && self.current.position <= position
            && self.current.token != Token::EndOfSource
        {}
        self.error(message)
    }
}
