//! The parser's tables. Making them takes longer than compiling a small chunk, so each thread keeps
//! one emptied set for those.

use std::cell::Cell;

use super::Parser;
use super::function::Function;
use super::scope::Variable;
use crate::symbols::Symbols;
use crate::tree::Tree;
use crate::unit::Unit;

/// The most text and names in a small unit. It bounds what a thread keeps.
const MAX_SMALL: usize = 8 << 10;
/// How many inner functions' tables a thread keeps.
const MAX_SPARE: usize = 3;

thread_local! {
    static KEPT: Cell<Option<Workspace>> = const { Cell::new(None) };
}

/// The [`Parser`]'s fields of the same names, all empty.
#[expect(clippy::vec_box, reason = "functions move in and out of `function`")]
pub(super) struct Workspace {
    pub symbols: Box<Symbols>,
    pub tree: Tree,
    pub function: Box<Function>,
    pub enclosing: Vec<Box<Function>>,
    pub spare: Vec<Box<Function>>,
    pub variables: Vec<Variable>,
    pub bindings: Vec<Option<u32>>,
}

/// Whether a unit is compiled in the thread's workspace.
#[inline]
pub(super) fn is_small(unit: &Unit) -> bool {
    let constants = unit.definition.constants.iter().map(|(name, _)| name);
    let names = constants.chain(&unit.upvalues).chain(&unit.outside);
    unit.definition.text().len() + names.map(|name| name.len() + 1).sum::<usize>() <= MAX_SMALL
}

impl Workspace {
    pub fn new(symbols: Box<Symbols>) -> Self {
        Self {
            symbols,
            tree: Tree::default(),
            function: Box::default(),
            enclosing: Vec::new(),
            spare: Vec::new(),
            variables: Vec::new(),
            bindings: Vec::new(),
        }
    }

    /// The thread's own, or a new one if that is in use or was lost to an error.
    #[inline]
    pub fn borrow() -> Self {
        // Clearing does not give back an arena's added blocks, so it starts with room for every
        // name, and for the few that the language adds.
        let kept = KEPT.try_with(Cell::take).ok().flatten();
        kept.unwrap_or_else(|| Self::new(Symbols::new(16, MAX_SMALL + 64)))
    }
}

impl Parser<'_> {
    /// Ends a parser that has finished all its functions.
    #[inline]
    pub(super) fn return_workspace(self) {
        if !self.is_small {
            return;
        }
        let mut workspace = Workspace {
            symbols: self.lexer.into_symbols(),
            tree: self.tree,
            function: self.function,
            enclosing: self.enclosing,
            spare: self.spare,
            variables: self.variables,
            bindings: self.bindings,
        };
        workspace.symbols.clear();
        workspace.tree.truncate(0);
        workspace.spare.truncate(MAX_SPARE);
        workspace.variables.clear();
        workspace.bindings.clear();
        // A thread that is ending keeps nothing.
        let _ = KEPT.try_with(|kept| kept.set(Some(workspace)));
    }
}
