//! Reads a chunk by recursive descent, and emits each statement as soon as it has been read.

mod body;
mod constructor;
mod control;
mod expression;
mod function;
mod goto;
mod measure;
mod scope;
mod statement;
mod workspace;

use std::ops::Range;
use std::sync::Arc;

use function::Function;
use scope::Variable;
use workspace::Workspace;

use crate::ENVIRONMENT;
use crate::budget::{Budget, Meter};
use crate::code::Start;
use crate::error::{CompileError, ErrorKind, Failure, Result};
use crate::generator::Generator;
use crate::lexer::{Lexer, Token};
use crate::limits::{MAX_NESTING, MAX_SOURCE};
use crate::proto::{Proto, StopKind};
use crate::symbols::{Symbol, Symbols};
use crate::tree::Tree;
use crate::unit::Unit;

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
    /// Whether it works in the thread's [`Workspace`].
    is_small: bool,
    /// Whether it may pack a data file.
    may_pack: bool,
    environment: Symbol,
    nesting: usize,
    unit: &'a Unit,
    meter: Meter<'a>,
    /// The offset that the lexer had reached at the last measurement.
    measured_at: usize,
    /// The size of the functions that are finished.
    finished_bytes: usize,
    /// Collects the [`significant_names`], if they are wanted.
    significant: Option<Vec<Range<u32>>>,
}

/// Compiles a function.
pub fn parse(unit: &Unit, budget: Budget) -> std::result::Result<Arc<Proto>, CompileError> {
    run(unit, budget, None, true).map(|(proto, _)| proto)
}

/// The names whose spelling matters to what a function does, in order: those of globals, fields,
/// methods and attributes.
pub fn significant_names(unit: &Unit, budget: Budget) -> Result<Vec<Range<u32>>> {
    Ok(run(unit, budget, Some(Vec::new()), true)?.1)
}

/// A data loop takes more registers than the instructions that it stands for, which may yet fit.
#[cold]
#[inline(never)]
fn run_unpacked(
    unit: &Unit,
    budget: Budget,
    significant: Option<Vec<Range<u32>>>,
) -> std::result::Result<(Arc<Proto>, Vec<Range<u32>>), CompileError> {
    run(unit, budget, significant, false)
}

#[inline(always)]
fn run(
    unit: &Unit,
    mut budget: Budget,
    significant: Option<Vec<Range<u32>>>,
    may_pack: bool,
) -> std::result::Result<(Arc<Proto>, Vec<Range<u32>>), CompileError> {
    let text = unit.definition.text();
    if text.len() > MAX_SOURCE {
        return Err(CompileError::too_long());
    }
    budget.nesting = budget.nesting.min(MAX_NESTING);
    let new_lexer = |symbols| Lexer::starting_at(text, unit.definition.start, symbols);
    let is_small = workspace::is_small(unit);
    let workspace = if is_small {
        Workspace::borrow()
    } else {
        Workspace::new(Symbols::for_source(text.len()))
    };
    let mut lexer = new_lexer(workspace.symbols);
    lexer.allow(budget.memory);
    let mut parser = Parser {
        environment: lexer.symbols().symbol(ENVIRONMENT),
        lexer,
        tree: workspace.tree,
        function: workspace.function,
        enclosing: workspace.enclosing,
        spare: workspace.spare,
        variables: workspace.variables,
        bindings: workspace.bindings,
        is_small,
        may_pack,
        nesting: 0,
        unit,
        meter: Meter::new(budget),
        measured_at: 0,
        finished_bytes: 0,
        significant,
    };
    let failure = match parser.outermost_function() {
        Ok(proto) => {
            let significant = parser.significant.take().unwrap_or_default();
            parser.return_workspace();
            return Ok((proto, significant));
        }
        Err(failure) => *failure,
    };
    // The work since the last poll counts too, or failing again and again would be free.
    let (work, is_final) = (parser.unmeasured(), !parser.lexer.has_seen_end());
    let has_packed = !parser.function.code.data.is_empty();
    let significant = parser.significant.as_ref().map(|_| Vec::new());
    drop(parser);
    let error = match failure {
        Failure::Error(error) if error.kind() == ErrorKind::Stopped => return Err(error),
        _ if !(budget.poll)(work) => return Err(CompileError::of_kind(ErrorKind::Stopped)),
        Failure::Error(error) => error,
        Failure::OutOfRegisters(_) if has_packed => return run_unpacked(unit, budget, significant),
        Failure::OutOfRegisters(position) => new_lexer(Symbols::for_source(text.len()))
            .error_after(position, "function or expression needs too many registers"),
    };
    Err(error.with_finality(is_final))
}

impl Parser<'_> {
    #[inline(always)]
    fn token(&self) -> Token {
        self.lexer.current.token
    }

    #[inline(always)]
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
        if self.token() != Token::Name {
            return self.expected("<name>");
        }
        let name = self.lexer.name;
        self.keep_to_budget()?;
        self.lexer.advance()?;
        Ok(name)
    }

    /// Notes that the spelling of `name`, the last token taken, matters.
    #[inline]
    fn mark_significant(&mut self, name: Symbol) {
        if let Some(significant) = &mut self.significant {
            let end = self.lexer.previous_end;
            significant.push(end - self.lexer.symbols().text(name).len() as u32..end);
        }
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
    #[inline(always)]
    fn descend(&mut self) -> Result {
        self.nesting += 1;
        if self.nesting > self.meter.budget.nesting {
            return Err(CompileError::of_kind(ErrorKind::TooDeep).into());
        }
        self.keep_to_budget()
    }

    #[inline(always)]
    fn generator(&mut self) -> Generator<'_> {
        Generator {
            code: &mut self.function.code,
            tree: &mut self.tree,
            symbols: self.lexer.symbols(),
            meter: &self.meter,
        }
    }

    /// The next instruction and the current token.
    #[inline(always)]
    fn start(&self) -> Start {
        Start {
            instruction: self.function.code.here(),
            position: self.lexer.current.position,
        }
    }

    /// Makes a stop point of the statement or header from `start` to the last token taken.
    #[inline(always)]
    fn stop_point(&mut self, start: Start) {
        self.function
            .code
            .stop_point(start, StopKind::Statement, self.lexer.previous.line);
    }
}
