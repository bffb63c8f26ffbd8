//! A compiled function and its debug information.

use std::ops::Range;
use std::sync::Arc;

use ecow::{EcoBytes, EcoString};
use smallvec::SmallVec;

use crate::bytecode::{Instruction, InstructionIndex, Register, UpvalueIndex};

/// The name of a variable or function. A short one is held in place, and a long one is shared.
pub type Name = EcoString;

/// A compiled function. It never changes once it is shared, and has its debug information unless it
/// was stripped.
#[derive(Debug)]
pub struct Proto {
    /// The code, which starts at the first.
    pub instructions: Vec<Instruction>,
    /// Where each instruction comes from. The line is the one that errors report.
    pub positions: Vec<Position>,
    /// The values that instructions name by index.
    pub constants: Vec<Constant>,
    /// The steps of its [data loops](crate::data).
    pub data: Box<[u8]>,
    /// Those of its `NewTable` instructions, in order, so that a loader need not read the code.
    pub table_sizes: SmallVec<[TableSize; 8]>,
    /// The functions that are defined directly in it.
    pub children: Vec<Arc<Proto>>,
    /// The outer variables that it uses.
    pub upvalues: Vec<Upvalue>,
    /// In order of declaration, so the last live one of a name is the innermost.
    pub locals: Vec<Local>,
    /// In order of instruction, at most one for each.
    pub stop_points: Vec<StopPoint>,
    /// What the definition calls the function: `f`, `Account.deposit`, `Account:deposit`.
    pub name: Option<Name>,
    /// The line of `function`; 0 for a main chunk.
    pub first_line: u32,
    /// The line of `end`; 0 for a main chunk.
    pub last_line: u32,
    /// How many named parameters it has, counting `self`.
    pub parameters: u8,
    /// Whether it takes `...`.
    pub is_vararg: bool,
    /// How many registers the function uses.
    pub frame_size: u8,
    /// Whether it comes from a stripped binary chunk. Then it has no stop points, every position is
    /// on line 0, its locals are all hidden, and the names of its upvalues mean nothing.
    pub is_stripped: bool,
    pub(crate) definition: Definition,
    /// For a chunk's outermost function, the size of the source, strings and names that all share.
    pub(crate) shared_bytes: usize,
}

/// A place in the source. Lines and columns count from 1, and columns count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line, from 1.
    pub line: u32,
    /// The byte within the line, from 1.
    pub column: u32,
}

impl Position {
    /// Where a source starts.
    pub const START: Self = Self { line: 1, column: 1 };
}

/// How many list items and other entries a constructor has, each counted up to 255.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TableSize {
    /// Those written without a key.
    pub items: u8,
    /// Those written with one.
    pub fields: u8,
}

/// A value that is known at compile time.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// `nil`.
    Nil,
    /// `true` or `false`.
    Boolean(bool),
    /// A number of the integer subtype.
    Integer(i64),
    /// A number of the float subtype.
    Float(f64),
    /// Any bytes.
    String(EcoBytes),
}

/// A copy of `bytes`. `EcoBytes::from` would copy a long string one byte at a time.
#[inline]
pub fn copy_bytes(bytes: &[u8]) -> EcoBytes {
    EcoBytes::try_inline(bytes).unwrap_or_else(|| {
        let mut copy = EcoBytes::with_capacity(bytes.len());
        copy.extend_from_slice(bytes);
        copy
    })
}

/// A variable of an enclosing function that this one uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upvalue {
    /// The variable's name in the source.
    pub name: Name,
    /// Where it comes from.
    pub capture: Capture,
}

/// Where a new closure finds an upvalue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    /// In a register of the function that makes the closure.
    Local(Register),
    /// Among the upvalues of the function that makes the closure.
    Upvalue(UpvalueIndex),
    /// Whoever loads the chunk supplies it, by name. Only a chunk's outermost function has these.
    Outside,
}

/// A local variable, which is live at the instructions in `start..end`.
#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    /// The names of the compiler's hidden locals start with `(`.
    pub name: Name,
    /// Where its value is.
    pub storage: Storage,
    /// Declared `<const>` or `<close>`.
    pub is_read_only: bool,
    /// The first instruction at which it has its value.
    pub start: InstructionIndex,
    /// The first instruction after its scope.
    pub end: InstructionIndex,
}

/// Where a local's value is.
#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// A slot of the function's frame.
    Register(Register),
    /// A `<const>` local that was folded, and has no register.
    Constant(Constant),
}

/// A place where the debugger may stop, before `instruction` runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StopPoint {
    /// The first instruction of what it stands for.
    pub instruction: InstructionIndex,
    /// What it stands for.
    pub kind: StopKind,
    /// Where that starts in the source.
    pub position: Position,
    /// The last line of the statement; for one with a block, the last line of its header or test.
    pub last_line: u32,
}

/// What a stop point stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    /// The start of a statement, or the test of an `elseif` or `until`.
    Statement,
    /// A `for` loop's test after each pass. It has the position of the loop's statement, and its
    /// `last_line` is the line of the loop's `end`.
    LoopTest,
    /// The `end` that a function falls off.
    End,
}

impl Local {
    /// Whether the compiler made this local for its own use.
    pub fn is_hidden(&self) -> bool {
        self.name.starts_with('(')
    }
}

/// What a function's text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// A main chunk: statements.
    Main,
    /// From the `(` of the parameters to the `end`.
    Function,
    /// The same, with `self` before the parameters.
    Method,
}

/// A piece of a source, which all of a chunk's functions share.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub source: Arc<[u8]>,
    pub range: Range<u32>,
    /// Where the piece starts.
    pub start: Position,
    pub form: Form,
    /// The folded `<const>` locals of enclosing functions that it uses, which are no upvalues.
    pub constants: Box<[(Name, Constant)]>,
}

impl Definition {
    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.source[self.range.start as usize..self.range.end as usize]
    }
}

impl Proto {
    /// The locals that are live before `instruction` runs, outermost first.
    pub fn locals_at(&self, instruction: InstructionIndex) -> impl Iterator<Item = &Local> {
        self.locals
            .iter()
            .filter(move |local| (local.start..local.end).contains(&instruction))
    }

    /// The line that errors report for an instruction, unless the function is stripped.
    pub fn line(&self, instruction: InstructionIndex) -> Option<u32> {
        (!self.is_stripped).then(|| self.positions[instruction as usize].line)
    }

    /// The text of a main chunk, unless it is stripped.
    pub fn main_source(&self) -> Option<&[u8]> {
        (self.definition.form == Form::Main && !self.is_stripped).then(|| self.definition.text())
    }

    /// The folded `<const>` locals of enclosing functions that it, or a function inside it, uses.
    pub fn outer_constants(&self) -> &[(Name, Constant)] {
        &self.definition.constants
    }

    /// An estimate of the memory that this function takes, without its children's. What they all
    /// share counts towards the outermost one. It depends only on the source.
    pub fn byte_size(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.instructions[..])
            + size_of_val(&self.positions[..])
            + size_of_val(&self.constants[..])
            + self.data.len()
            + size_of_val(&self.table_sizes[..])
            + size_of_val(&self.children[..])
            + size_of_val(&self.upvalues[..])
            + size_of_val(&self.locals[..])
            + size_of_val(&self.stop_points[..])
            + size_of_val(&self.definition.constants[..])
            + self.name.as_ref().map_or(0, |name| name.len())
            + self.shared_bytes
    }

    /// For a chunk's outermost function, about the size of all its distinct strings and names.
    pub fn string_bytes(&self) -> usize {
        (self.shared_bytes).saturating_sub(self.definition.source.len())
    }

    /// Drops the debug information. The locals stay, unnamed, to say which registers are in use.
    pub(crate) fn strip(&mut self) {
        let unnamed = Name::from("(temporary)");
        self.is_stripped = true;
        self.positions.fill(Position { line: 0, column: 1 });
        self.stop_points = Vec::new();
        self.locals
            .retain(|local| matches!(local.storage, Storage::Register(_)));
        for local in self.locals.iter_mut().filter(|local| !local.is_hidden()) {
            local.name = unnamed.clone();
        }
    }
}
