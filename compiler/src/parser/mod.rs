//! Reads a chunk by recursive descent, and emits each statement as soon as it has been read.

mod control;
mod expression;
mod function;
mod goto;
mod scope;
mod statement;

use std::sync::Arc;

use function::Function;
use scope::Variable;

use crate::ENVIRONMENT;
use crate::code::Start;
use crate::error::{CompileError, Result};
use crate::generator::Generator;
use crate::lexer::{Lexer, Token};
use crate::limits::{MAX_NESTING, MAX_SOURCE};
use crate::proto::{Name, Proto, StopKind};
use crate::symbols::Symbol;
use crate::tree::Tree;

struct Parser<'a> {
    lexer: Lexer<'a>,
    tree: Tree,
    function: Box<Function>,
    /// The functions around the current one, outermost first.
    #[expect(clippy::vec_box, reason = "functions move in and out of `function`")]
    enclosing: Vec<Box<Function>>,
    /// Finished functions, whose memory the next ones use.
    #[expect(clippy::vec_box, reason = "functions move in and out of `function`")]
    spare: Vec<Box<Function>>,
    /// The variables in scope, of all the open functions, in order of declaration.
    variables: Vec<Variable>,
    /// For each symbol, the index of the innermost variable of that name.
    bindings: Vec<Option<u32>>,
    environment: Symbol,
    nesting: usize,
}

/// Compiles a main chunk, around which `_ENV` and `names` are declared.
pub fn parse_chunk(source: &[u8], names: &[Name]) -> Result<Arc<Proto>> {
    let mut lexer = Lexer::new(source);
    if source.len() > MAX_SOURCE {
        let message = format!("chunk is too long (limit is {MAX_SOURCE} bytes)");
        return Err(lexer.plain_error(&message).into());
    }
    let mut parser = Parser {
        environment: lexer.symbols().symbol(ENVIRONMENT),
        lexer,
        tree: Tree::default(),
        function: Box::default(),
        enclosing: Vec::new(),
        spare: Vec::new(),
        variables: Vec::new(),
        bindings: Vec::new(),
        nesting: 0,
    };
    parser.main_function(names)
}

impl Parser<'_> {
    fn token(&self) -> Token {
        self.lexer.current.token
    }

    fn line(&self) -> u32 {
        self.lexer.current.position.line
    }

    /// Takes the current token if it is `token`.
    #[inline]
    fn accept(&mut self, token: Token) -> Result<bool> {
        let matches = self.token() == token;
        if matches {
            self.lexer.advance()?;
        }
        Ok(matches)
    }

    #[inline]
    fn expect(&mut self, token: Token) -> Result {
        if self.accept(token)? {
            Ok(())
        } else {
            self.expected(token.spelling())
        }
    }

    /// Takes the token that closes `opening`, which stands on `line`.
    #[inline]
    fn expect_closing(&mut self, closing: Token, opening: Token, line: u32) -> Result {
        if self.accept(closing)? {
            Ok(())
        } else {
            self.unclosed(closing, opening, line)
        }
    }

    #[cold]
    fn unclosed(&self, closing: Token, opening: Token, line: u32) -> Result {
        let (closing, opening) = (closing.spelling(), opening.spelling());
        if line == self.line() {
            return self.expected(closing);
        }
        self.fail(&format!(
            "{closing} expected (to close {opening} at line {line})"
        ))
    }

    fn name(&mut self) -> Result<Symbol> {
        let Token::Name(name) = self.token() else {
            return self.expected("<name>");
        };
        self.lexer.advance()?;
        Ok(name)
    }

    #[cold]
    fn expected<T>(&self, what: &str) -> Result<T> {
        self.fail(&format!("{what} expected"))
    }

    /// Fails with a message that quotes the current token.
    #[cold]
    fn fail<T>(&self, message: &str) -> Result<T> {
        Err(self.lexer.error(message).into())
    }

    /// Fails with a message that `word` makes from the text of `name`.
    #[cold]
    fn fail_about<T>(&mut self, name: Symbol, word: impl FnOnce(&str) -> String) -> Result<T> {
        let message = word(self.lexer.symbols().text(name));
        Err(self.lexer.plain_error(&message).into())
    }

    /// Goes one level deeper. The caller comes back up by lowering `nesting`.
    fn descend(&mut self) -> Result {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(CompileError::too_deep(self.line()).into());
        }
        Ok(())
    }

    fn generator(&mut self) -> Generator<'_> {
        Generator {
            code: &mut self.function.code,
            tree: &mut self.tree,
            symbols: self.lexer.symbols(),
        }
    }

    /// The next instruction and the current token.
    fn start(&self) -> Start {
        Start {
            instruction: self.function.code.here(),
            position: self.lexer.current.position,
        }
    }

    /// Makes a stop point of the statement or header from `start` to the last token taken.
    fn stop_point(&mut self, start: Start) {
        self.function
            .code
            .stop_point(start, StopKind::Statement, self.lexer.previous.line);
    }
}
