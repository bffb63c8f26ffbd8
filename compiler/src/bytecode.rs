//! The instruction set: all that the compiler and the VM agree on.
//!
//! Each function has up to [`MAX_REGISTERS`] registers. Parameters come first, then locals, then
//! temporaries. The VM trusts these rules:
//!
//! - Every register that an instruction touches is below the function's `frame_size`.
//! - An instruction reads all its inputs before it writes, so `to` may equal an input.
//! - Only `Jump`, `ForLoop`, `IteratorLoop` and `DataLoop` go backwards (or to themselves), since
//!   they count ticks.
//! - An instruction that yields [`Count::Open`] values is directly followed by the one that takes
//!   them, which is neither a stop point nor a jump target.
//! - A call may overwrite every register from its function's upwards.
//! - The last instruction is a `Return`.

/// A slot of the running function's frame.
pub type Register = u8;
/// An index into [`Proto::constants`](crate::Proto::constants).
pub type ConstantIndex = u32;
/// An index into [`Proto::upvalues`](crate::Proto::upvalues).
pub type UpvalueIndex = u8;
/// An index into [`Proto::instructions`](crate::Proto::instructions).
pub type InstructionIndex = u32;

/// The most registers that one function may use.
pub const MAX_REGISTERS: usize = 255;
/// The longest string, in bytes, that an instruction may name as a field or compare with. The VM
/// interns strings up to this length, and so can compare them by address.
pub const MAX_SHORT_STRING: usize = 40;

/// An input that is either in a register or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// The value in this register.
    Register(Register),
    /// The function's constant at this index.
    Constant(PackedIndex),
}

/// A [`ConstantIndex`] that needs no alignment, which makes every instruction a third smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed)]
pub struct PackedIndex(ConstantIndex);

impl PackedIndex {
    /// The plain index.
    #[inline(always)]
    pub fn get(self) -> ConstantIndex {
        self.0
    }
}

impl Operand {
    /// The operand for the constant at `index`.
    #[inline(always)]
    pub fn constant(index: ConstantIndex) -> Self {
        Self::Constant(PackedIndex(index))
    }
}

/// How many values an instruction takes or yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// Exactly this many.
    Fixed(u8),
    /// As many as there are: known only when the program runs.
    Open,
}

/// An arithmetic or bitwise operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    /// `a + b`.
    Add,
    /// `a - b`.
    Subtract,
    /// `a * b`.
    Multiply,
    /// `a / b`.
    Divide,
    /// `a // b`.
    FloorDivide,
    /// `a % b`.
    Modulo,
    /// `a ^ b`.
    Power,
    /// `a & b`.
    BitAnd,
    /// `a | b`.
    BitOr,
    /// `a ~ b`.
    BitXor,
    /// `a << b`.
    ShiftLeft,
    /// `a >> b`.
    ShiftRight,
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    /// `-a`.
    Negate,
    /// `~a`.
    BitNot,
    /// `not a`.
    Not,
    /// `#a`.
    Length,
}

/// A comparison. `a > b` is `b < a`, and `a ~= b` is `a == b` with the jump reversed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `a == b`.
    Equal,
    /// `a < b`.
    Less,
    /// `a <= b`.
    LessOrEqual,
}

/// One instruction.
///
/// A `key` that is a [`ConstantIndex`] names a string of at most [`MAX_SHORT_STRING`] bytes.
/// `live` is the number of registers in use as the instruction starts: a collection there ignores
/// and clears the rest, so that a dead temporary keeps nothing alive.
#[rustfmt::skip]
#[expect(missing_docs, reason = "an instruction's own line explains its operands")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    /// Does nothing. It gives a stop point to a statement that has no code.
    Nop,
    /// `to = from`.
    Move { to: Register, from: Register },
    /// Sets `count` registers, at least one, to nil.
    LoadNil { to: Register, count: u8 },
    /// `to = constant`.
    LoadConstant { to: Register, constant: ConstantIndex },
    /// `to = upvalue`.
    GetUpvalue { to: Register, upvalue: UpvalueIndex },
    /// `upvalue = from`.
    SetUpvalue { upvalue: UpvalueIndex, from: Register },
    /// `to = upvalue.key`: a global, or a field of any other upvalue.
    GetUpvalueField { to: Register, upvalue: UpvalueIndex, key: ConstantIndex },
    /// `upvalue.key = from`.
    SetUpvalueField { upvalue: UpvalueIndex, key: ConstantIndex, from: Register },
    /// `to = table.key`.
    GetField { to: Register, table: Register, key: ConstantIndex },
    /// `table.key = from`.
    SetField { table: Register, key: ConstantIndex, from: Register },
    /// `to = table[key]`. A constant key is an integer.
    GetIndex { to: Register, table: Register, key: Operand },
    /// `table[key] = from`. A constant key is an integer.
    SetIndex { table: Register, key: Operand, from: Register },
    /// `to + 1 = object; to = object.key`.
    GetMethod { to: Register, object: Register, key: ConstantIndex },
    /// Makes a table with room for `items` list items and `fields` other entries.
    NewTable { to: Register, live: u8, items: u32, fields: u32 },
    /// `SetField` in a constructor, for a key that the table certainly does not have yet.
    InitField { table: Register, key: ConstantIndex, from: Register },
    /// Stores the `count` registers after `table` at the indices from `stored + 1` on.
    SetList { table: Register, count: Count, stored: u32 },
    /// Starts a [data loop](crate::data) at the offset `start`, and jumps to its `test`. The loop
    /// owns the registers after `table`.
    DataPrepare { table: Register, start: u32, test: InstructionIndex },
    /// Jumps to `body`, the instruction before it, if the loop has more to store.
    DataLoop { table: Register, body: InstructionIndex },
    /// `to = left operator right`. At most one operand is a constant, and it is a number.
    Binary { operator: BinaryOperator, to: Register, left: Operand, right: Operand },
    /// `to = operator from`.
    Unary { operator: UnaryOperator, to: Register, from: Register },
    /// Joins `count` temporaries, at least two, and may overwrite them. They are the last
    /// registers in use.
    Concat { to: Register, first: Register, count: u8 },
    /// Goes on at `target`.
    Jump { target: InstructionIndex },
    /// Jumps if the truth of `value` equals `when`.
    Test { value: Register, when: bool, target: InstructionIndex },
    /// Jumps if the comparison's result equals `when`. At most one operand is a constant: for
    /// `Equal` the right one, of any type but a long string; otherwise a number.
    Compare {
        comparison: Comparison, left: Operand, right: Operand, when: bool, target: InstructionIndex,
    },
    /// The arguments follow `function`, and the results replace it.
    Call { function: Register, arguments: Count, results: Count },
    /// Closes the frame's upvalues and gives the frame to the callee. A native callee runs as a
    /// plain call, so a `Return` of open results from `function` must follow.
    TailCall { function: Register, arguments: Count },
    /// `close` is set if a captured or to-be-closed local may be open here.
    Return { first: Register, count: Count, close: bool },
    /// Starts a numeric loop, or jumps to `exit` if it has no pass. From `base` on stand the start,
    /// limit and step, which the VM then owns, and the visible variable.
    ForPrepare { base: Register, exit: InstructionIndex },
    /// Advances a numeric loop, and jumps to `body` if it has another pass.
    ForLoop { base: Register, body: InstructionIndex },
    /// Starts a generic loop. From `base` on stand the iterator, state, control value and closing
    /// value, which becomes to-be-closed, and then the visible variables.
    IteratorPrepare { base: Register },
    /// Calls the iterator, using the three registers from `base + 4` on, and leaves `results`
    /// values from there. An `IteratorLoop` that is no stop point or jump target must follow.
    IteratorCall { base: Register, results: u8 },
    /// Unless the first variable is nil, makes it the control value and jumps to `body`.
    IteratorLoop { base: Register, body: InstructionIndex },
    /// Makes a closure of [`Proto::children`](crate::Proto::children)`[child]`.
    Closure { to: Register, live: u8, child: u32 },
    /// Sets the extra arguments aside: the first instruction of a vararg function, and never a
    /// stop point or jump target.
    VarargPrepare,
    /// Copies `count` of the extra arguments to the registers from `to` on.
    Vararg { to: Register, count: Count },
    /// Makes `local` to-be-closed. Its live range starts at this instruction or before.
    ToBeClosed { local: Register },
    /// Closes the upvalues and to-be-closed variables in `from` and above.
    Close { from: Register },
}

impl Instruction {
    /// Where the instruction may jump to.
    #[inline]
    pub fn target(mut self) -> Option<InstructionIndex> {
        self.target_mut().copied()
    }

    pub(crate) fn set_target(&mut self, target: InstructionIndex) {
        *self.target_mut().expect("the instruction is a jump") = target;
    }

    #[inline]
    fn target_mut(&mut self) -> Option<&mut InstructionIndex> {
        match self {
            Self::Jump { target }
            | Self::Test { target, .. }
            | Self::Compare { target, .. }
            | Self::DataPrepare { test: target, .. }
            | Self::DataLoop { body: target, .. }
            | Self::ForPrepare { exit: target, .. }
            | Self::ForLoop { body: target, .. }
            | Self::IteratorLoop { body: target, .. } => Some(target),
            _ => None,
        }
    }

    /// Whether the instruction may change `register`.
    pub fn writes(self, register: Register) -> bool {
        let among = |first: Register, count: u8| register >= first && register - first < count;
        match self {
            Self::Move { to, .. }
            | Self::LoadConstant { to, .. }
            | Self::GetUpvalue { to, .. }
            | Self::GetUpvalueField { to, .. }
            | Self::GetField { to, .. }
            | Self::GetIndex { to, .. }
            | Self::NewTable { to, .. }
            | Self::Binary { to, .. }
            | Self::Unary { to, .. }
            | Self::Closure { to, .. } => register == to,
            Self::LoadNil { to, count }
            | Self::Vararg {
                to,
                count: Count::Fixed(count),
            } => among(to, count),
            Self::GetMethod { to, .. } => among(to, 2),
            Self::Concat { to, first, count } => register == to || among(first, count),
            Self::Call {
                function: first, ..
            }
            | Self::TailCall {
                function: first, ..
            }
            | Self::Vararg {
                to: first,
                count: Count::Open,
            } => register >= first,
            Self::DataPrepare { table, .. } | Self::DataLoop { table, .. } => register > table,
            Self::ForPrepare { base, .. } | Self::ForLoop { base, .. } => among(base, 4),
            Self::IteratorCall { base, .. } => register >= base.saturating_add(4),
            Self::IteratorLoop { base, .. } => register == base.saturating_add(2),
            Self::Nop
            | Self::SetUpvalue { .. }
            | Self::SetUpvalueField { .. }
            | Self::SetField { .. }
            | Self::SetIndex { .. }
            | Self::InitField { .. }
            | Self::SetList { .. }
            | Self::Jump { .. }
            | Self::Test { .. }
            | Self::Compare { .. }
            | Self::Return { .. }
            | Self::IteratorPrepare { .. }
            | Self::VarargPrepare
            | Self::ToBeClosed { .. }
            | Self::Close { .. } => false,
        }
    }
}

impl BinaryOperator {
    /// The name of the operator's metamethod, without the underscores.
    pub fn event(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Subtract => "sub",
            Self::Multiply => "mul",
            Self::Divide => "div",
            Self::FloorDivide => "idiv",
            Self::Modulo => "mod",
            Self::Power => "pow",
            Self::BitAnd => "band",
            Self::BitOr => "bor",
            Self::BitXor => "bxor",
            Self::ShiftLeft => "shl",
            Self::ShiftRight => "shr",
        }
    }
}
