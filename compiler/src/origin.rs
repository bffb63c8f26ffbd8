//! Works out, for an error message, what the source calls a value.
//!
//! A register is either a live local or a temporary. A temporary was written earlier in the same
//! statement, so the search never leaves that statement. A stripped function has only temporaries,
//! and is all one statement.

use crate::ENVIRONMENT;
use crate::bytecode::{
    Comparison, ConstantIndex, Instruction, InstructionIndex, Operand, Register, UnaryOperator,
    UpvalueIndex,
};
use crate::proto::{Constant, Proto, Storage};

/// Where a value came from, as in "attempt to index a nil value (field 'x')".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// What sort of thing it is.
    pub kind: OriginKind,
    /// What the message quotes.
    pub name: Vec<u8>,
}

/// The kind of thing that an [`Origin`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OriginKind {
    /// A local variable.
    Local,
    /// A variable of an enclosing function.
    Upvalue,
    /// A field of `_ENV`.
    Global,
    /// A field of any other table.
    Field,
    /// The function of a call with `:`.
    Method,
    /// A string in the source.
    Constant,
    /// The function that a generic `for` calls.
    ForIterator,
    /// A function that an operator calls.
    Metamethod,
    /// The function that `debug.sethook` was given.
    Hook,
}

impl OriginKind {
    /// The words that messages use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Local => "local",
            Self::Upvalue => "upvalue",
            Self::Global => "global",
            Self::Field => "field",
            Self::Method => "method",
            Self::Constant => "constant",
            Self::ForIterator => "for iterator",
            Self::Metamethod => "metamethod",
            Self::Hook => "hook",
        }
    }

    fn named(self, name: impl AsRef<[u8]>) -> Origin {
        Origin {
            kind: self,
            name: crate::before_nul(name.as_ref()).to_vec(),
        }
    }
}

/// What a register's value goes back to, once copies are followed.
enum Source {
    Named(Origin),
    Instruction(InstructionIndex),
}

impl Proto {
    /// What to call the value that `register` holds before instruction `at` runs.
    pub fn register_origin(&self, at: InstructionIndex, register: Register) -> Option<Origin> {
        let at = match self.source(at, register)? {
            Source::Named(origin) => return Some(origin),
            Source::Instruction(at) => at,
        };
        let field_of = |table: Option<Origin>| match table {
            Some(Origin {
                kind: OriginKind::Local | OriginKind::Upvalue,
                name,
            }) if name == ENVIRONMENT.as_bytes() => OriginKind::Global,
            _ => OriginKind::Field,
        };
        Some(match self.instructions[at as usize] {
            Instruction::GetUpvalueField { upvalue, key, .. } => {
                field_of(Some(self.upvalue_origin(upvalue))).named(self.string(key)?)
            }
            Instruction::GetField { table, key, .. } => {
                field_of(self.named_source(at, table)).named(self.string(key)?)
            }
            Instruction::GetMethod { key, .. } => OriginKind::Method.named(self.string(key)?),
            Instruction::GetIndex {
                table,
                key: Operand::Constant(key),
                ..
            } => {
                match self.constants[key.get() as usize] {
                    // Lua says so only of the indices that fit in one of its instructions.
                    Constant::Integer(0..=255) => OriginKind::Field.named("integer index"),
                    _ => field_of(self.named_source(at, table)).named("?"),
                }
            }
            Instruction::GetIndex {
                to,
                table,
                key: Operand::Register(key),
            } => {
                let kind = field_of(self.named_source(at, table));
                match self.named_source(at, key) {
                    Some(Origin {
                        kind: OriginKind::Constant,
                        name,
                    }) => {
                        // Only a method with a long name has its object above a constant key.
                        let is_method = key == to && table > to;
                        Origin {
                            kind: if is_method { OriginKind::Method } else { kind },
                            name,
                        }
                    }
                    _ => kind.named("?"),
                }
            }
            _ => return None,
        })
    }

    /// What to call the function that instruction `at` calls, which may be a metamethod.
    pub fn callee_origin(&self, at: InstructionIndex) -> Option<Origin> {
        use Instruction::*;
        let event = match *self.instructions.get(at as usize)? {
            Call { function, .. } | TailCall { function, .. } => {
                return self.register_origin(at, function);
            }
            IteratorCall { .. } => return Some(OriginKind::ForIterator.named("for iterator")),
            GetUpvalueField { .. } | GetField { .. } | GetIndex { .. } | GetMethod { .. } => {
                "index"
            }
            SetUpvalueField { .. } | SetField { .. } | SetIndex { .. } => "newindex",
            Binary { operator, .. } => operator.event(),
            Unary {
                operator: UnaryOperator::Negate,
                ..
            } => "unm",
            Unary {
                operator: UnaryOperator::BitNot,
                ..
            } => "bnot",
            Unary {
                operator: UnaryOperator::Length,
                ..
            } => "len",
            Concat { .. } => "concat",
            Compare {
                comparison: Comparison::Equal,
                ..
            } => "eq",
            Compare {
                comparison: Comparison::Less,
                ..
            } => "lt",
            Compare {
                comparison: Comparison::LessOrEqual,
                ..
            } => "le",
            Close { .. } | Return { close: true, .. } => "close",
            _ => return None,
        };
        Some(OriginKind::Metamethod.named(event))
    }

    /// What to call an upvalue.
    pub fn upvalue_origin(&self, upvalue: UpvalueIndex) -> Origin {
        let name = &*self.upvalues[usize::from(upvalue)].name;
        OriginKind::Upvalue.named(if self.is_stripped { "?" } else { name })
    }

    fn string(&self, constant: ConstantIndex) -> Option<&[u8]> {
        match &self.constants[constant as usize] {
            Constant::String(bytes) => Some(bytes),
            _ => None,
        }
    }

    fn named_source(&self, at: InstructionIndex, register: Register) -> Option<Origin> {
        match self.source(at, register)? {
            Source::Named(origin) => Some(origin),
            Source::Instruction(_) => None,
        }
    }

    fn source(&self, mut at: InstructionIndex, mut register: Register) -> Option<Source> {
        loop {
            let storage = Storage::Register(register);
            if !self.is_stripped
                && let Some(local) = self.locals_at(at).find(|local| local.storage == storage)
            {
                return Some(Source::Named(OriginKind::Local.named(&*local.name)));
            }
            at = self.writer(at, register)?;
            return Some(match self.instructions[at as usize] {
                Instruction::Move { from, .. } if from < register || !self.is_stripped => {
                    register = from;
                    continue;
                }
                Instruction::GetUpvalue { upvalue, .. } => {
                    Source::Named(self.upvalue_origin(upvalue))
                }
                Instruction::LoadConstant { constant, .. } => {
                    Source::Named(OriginKind::Constant.named(self.string(constant)?))
                }
                _ => Source::Instruction(at),
            });
        }
    }

    /// The instruction that wrote the temporary in `register` last, if every path to `at` agrees.
    fn writer(&self, at: InstructionIndex, register: Register) -> Option<InstructionIndex> {
        let begun = self
            .stop_points
            .partition_point(|stop| stop.instruction <= at);
        let first = match self.stop_points[..begun].last() {
            None if self.is_stripped => 0,
            point => point?.instruction,
        };
        let statement = self.instructions.get(first as usize..at as usize)?;
        let offset = statement
            .iter()
            .rposition(|instruction| instruction.writes(register))?;
        let writer = first + offset as InstructionIndex;
        let mut targets = statement[..offset]
            .iter()
            .filter_map(|earlier| earlier.target());
        (!targets.any(|target| writer < target && target <= at)).then_some(writer)
    }
}
