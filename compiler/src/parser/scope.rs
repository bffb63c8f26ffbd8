//! Variables, blocks and upvalues.
//!
//! A variable is *open* once a closure has captured it or it is to be closed, and must then be
//! closed on every way out of its scope. A capture may come after a way out in the source and yet
//! run before it, through a loop or a label. So each variable records the first instruction at
//! which it may be open, and the ways out are settled when its block ends.

use super::Parser;
use super::function::{Block, Function};
use crate::bytecode::{InstructionIndex, Register, UpvalueIndex};
use crate::error::Result;
use crate::limits::{MAX_LOCALS, MAX_UPVALUES};
use crate::proto::{Capture, Local, Storage, Upvalue};
use crate::symbols::{self, Literal, Symbol};
use crate::tree::{Kind, NodeId};

#[derive(Clone, Copy)]
pub struct Variable {
    pub name: Symbol,
    home: Home,
    is_read_only: bool,
    /// The variable of the same name that this one hides.
    shadowed: Option<u32>,
    /// Its index among its function's `locals`.
    local: u32,
    open_from: Option<InstructionIndex>,
}

#[derive(Clone, Copy)]
pub enum Home {
    Register(Register),
    Constant(Literal),
    /// Around the outermost function.
    Outside,
}

impl Parser<'_> {
    /// Checks that `count` more locals fit in the current function.
    #[inline]
    pub(super) fn check_room(&self, count: usize) -> Result {
        if self.variables.len() - self.function.first_variable + count > MAX_LOCALS {
            return self.too_many("local variables", MAX_LOCALS, &self.function);
        }
        Ok(())
    }

    #[cold]
    fn too_many<T>(&self, what: &str, limit: usize, function: &Function) -> Result<T> {
        let function = match function.first_line {
            0 => "main function".to_owned(),
            line => format!("function at line {line}"),
        };
        self.fail(&format!("too many {what} (limit is {limit}) in {function}"))
    }

    /// Brings a variable into scope. It is live from the next instruction on.
    #[inline(always)]
    pub(super) fn declare(&mut self, name: Symbol, home: Home, is_read_only: bool) {
        let index = self.variables.len() as u32;
        let shadowed = symbols::entry(&mut self.bindings, name).replace(index);
        let local = self.function.locals.len() as u32;
        let open_from = None;
        self.variables.push(Variable {
            name,
            home,
            is_read_only,
            shadowed,
            local,
            open_from,
        });
        let symbols = self.lexer.symbols();
        let storage = match home {
            Home::Register(register) => Storage::Register(register),
            Home::Constant(literal) => Storage::Constant(symbols.constant(literal)),
            Home::Outside => return,
        };
        self.function.locals.push(Local {
            name: symbols.name(name),
            storage,
            is_read_only,
            start: self.function.code.here(),
            end: InstructionIndex::MAX,
        });
    }

    /// Declares a variable in a new register.
    #[inline(never)]
    pub(super) fn declare_next(&mut self, name: Symbol) -> Result<Register> {
        let register = self.function.code.reserve(1, self.lexer.previous)?;
        self.declare(name, Home::Register(register), false);
        Ok(register)
    }

    /// Notes that the variable declared last is to be closed.
    pub(super) fn mark_to_be_closed(&mut self) {
        self.function.has_to_be_closed = true;
        if let Some(variable) = self.variables.last_mut() {
            variable.open_from = Some(self.function.code.here());
        }
    }

    /// The first instruction at which a variable from index `first` on may be open, as far as the
    /// source has been read.
    pub(super) fn open_from(&self, first: usize) -> Option<InstructionIndex> {
        self.variables[first..]
            .iter()
            .filter_map(|variable| variable.open_from)
            .min()
    }

    /// Ends the live ranges of the variables from index `first` on, unless they have ended.
    pub(super) fn end_live_ranges(&mut self, first: usize) {
        let here = self.function.code.here();
        for variable in &self.variables[first..] {
            let local = &mut self.function.locals[variable.local as usize];
            local.end = local.end.min(here);
        }
    }

    #[inline]
    pub(super) fn enter_block(&mut self) -> Block {
        let function = &mut *self.function;
        let gotos = function.gotos.len();
        Block {
            variables: self.variables.len(),
            registers: function.code.free,
            heads: function.heads.len(),
            gotos,
            outer_gotos: std::mem::replace(&mut function.block_gotos, gotos),
            has_to_be_closed: function.has_to_be_closed,
        }
    }

    /// Closes the block's open variables, if it has any.
    pub(super) fn close_block(&mut self, block: &Block) {
        if self.open_from(block.variables).is_some() {
            self.function
                .code
                .close(block.registers, self.lexer.previous);
        }
    }

    /// Ends the scope of the block's variables and labels.
    pub(super) fn leave_block(&mut self, block: &Block) {
        if self.variables.len() > block.variables {
            let open_from = self.open_from(block.variables);
            self.function.move_gotos_out(block, open_from);
            if let Some(open_from) = open_from {
                self.function.close_at_returns(open_from);
            }
            self.end_live_ranges(block.variables);
            for variable in self.variables.drain(block.variables..).rev() {
                *symbols::entry(&mut self.bindings, variable.name) = variable.shadowed;
            }
        }
        self.function.drop_heads(block.heads);
        self.function.code.free = block.registers;
        self.function.block_gotos = block.outer_gotos;
        self.function.has_to_be_closed = block.has_to_be_closed;
    }

    #[inline]
    fn binding(&mut self, name: Symbol) -> Option<usize> {
        symbols::entry(&mut self.bindings, name).map(|index| index as usize)
    }

    pub(super) fn check_writable(&mut self, name: Symbol) -> Result {
        if self
            .binding(name)
            .is_some_and(|index| self.variables[index].is_read_only)
        {
            return self.fail_about(name, |name| {
                format!("attempt to assign to const variable '{name}'")
            });
        }
        Ok(())
    }

    /// The expression that `name`, the last token taken, stands for.
    pub(super) fn variable(&mut self, name: Symbol) -> Result<NodeId> {
        let Some(index) = self.binding(name) else {
            let environment = self.variable(self.environment)?;
            return Ok(self.field(environment, name));
        };
        let kind = match self.variables[index].home {
            Home::Constant(literal) => {
                if index < self.function.first_variable {
                    self.function.outer_constants.insert(index, (name, literal));
                }
                Kind::Literal(literal)
            }
            Home::Register(register) if index >= self.function.first_variable => {
                Kind::Register(register)
            }
            _ => Kind::Upvalue(self.upvalue(index)?),
        };
        Ok(self.tree.add(kind, self.lexer.previous))
    }

    /// The current function's upvalue for a variable from outside it.
    pub(super) fn upvalue(&mut self, variable: usize) -> Result<UpvalueIndex> {
        if let Some(upvalue) = self.function.find_upvalue(variable) {
            return Ok(upvalue);
        }
        // Each function inside the variable's own hands it on to the next.
        let inside = self
            .enclosing
            .partition_point(|function| function.first_variable <= variable);
        let mut capture = Capture::Outside;
        let Variable {
            name,
            home,
            open_from,
            ..
        } = &mut self.variables[variable];
        if let Home::Register(register) = *home {
            capture = Capture::Local(register);
            open_from.get_or_insert_with(|| self.enclosing[inside - 1].earliest_next(variable));
        }
        let name = self.lexer.symbols().name(*name);
        let mut index = 0;
        for depth in inside..=self.enclosing.len() {
            let function = self.enclosing.get_mut(depth).unwrap_or(&mut self.function);
            index = match function.find_upvalue(variable) {
                Some(index) => index,
                None if function.upvalues.len() == MAX_UPVALUES => {
                    let function = self.enclosing.get(depth).unwrap_or(&self.function);
                    return self.too_many("upvalues", MAX_UPVALUES, function);
                }
                None => {
                    function.upvalues.push(Upvalue {
                        name: name.clone(),
                        capture,
                    });
                    function.upvalue_variables.push(variable);
                    (function.upvalues.len() - 1) as UpvalueIndex
                }
            };
            capture = Capture::Upvalue(index);
        }
        Ok(index)
    }
}
