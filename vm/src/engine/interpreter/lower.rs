//! Turns each instruction into an op: it picks the opcode that suits the operands, and lays them
//! out as that opcode's body expects.

use std::cell::{Cell, UnsafeCell};

use moonstep_compiler::{
    BinaryOperator, Comparison, ConstantIndex, Count, Instruction, InstructionIndex, Operand,
    Register, UnaryOperator, UpvalueIndex,
};
use smallvec::smallvec;

use super::code::{Code, Lowered};
use super::op::{ALL_RESULTS, Op, Pc};
use super::opcodes::Opcode;
use crate::engine::object::{Closure, Shape, SiteId};
use crate::engine::value::{Raw, SLOT_SIZE, Tag};

impl Code {
    /// Lowers the function, if it is not yet, and returns its first op.
    pub(in crate::engine) fn lower(&self) -> Pc {
        let lowered = self.lowered.get_or_init(|| {
            let mut lowering = Lowering {
                code: self,
                sites: self.sites.iter(),
                index: 0,
            };
            let instructions = &self.proto.instructions;
            let mut opcodes = smallvec![Cell::new(Opcode::Nop); instructions.len()];
            let ops = (instructions.iter().zip(&mut opcodes)).map(|(instruction, opcode)| {
                let draft = lowering.lower(instruction);
                lowering.index += 1;
                *opcode = Cell::new(draft.opcode);
                UnsafeCell::new(draft.op)
            });
            Lowered {
                ops: ops.collect(),
                opcodes,
            }
        });
        self.link();
        self.entry
            .set(Pc(UnsafeCell::raw_get(lowered.ops.as_ptr())));
        self.entry.get()
    }

    /// An instruction's opcode while nothing is followed.
    pub(super) fn own_opcode(&self, index: usize) -> Opcode {
        let mut lowering = Lowering {
            code: self,
            sites: [].iter(),
            index,
        };
        lowering.lower(&self.proto.instructions[index]).opcode
    }
}

/// An op that has no handler of its own yet.
struct Draft {
    opcode: Opcode,
    op: Op,
}

#[inline(always)]
fn op(opcode: Opcode, a: u16, b: u16, c: i32) -> Draft {
    Draft {
        opcode,
        op: Op {
            a,
            b,
            ..Op::new(Opcode::Nop, c)
        },
    }
}

impl Draft {
    fn with(mut self, constant: u64) -> Self {
        self.op.constant = constant;
        self
    }
}

/// The offset of the register that is `slots` above `register`.
fn above(register: Register, slots: u8) -> u16 {
    (u16::from(register) + u16::from(slots)) * SLOT_SIZE as u16
}

fn at(register: Register) -> u16 {
    above(register, 0)
}

fn upvalue_at(upvalue: UpvalueIndex) -> u16 {
    Closure::upvalue_offset(upvalue.into()) as u16
}

fn wanted(count: Count) -> i32 {
    match count {
        Count::Fixed(count) => count.into(),
        Count::Open => ALL_RESULTS,
    }
}

/// An op for the values that follow `head`.
#[inline(always)]
fn after([fixed, open]: [Opcode; 2], head: Register, count: Count, c: i32) -> Draft {
    match count {
        Count::Fixed(count) => op(fixed, at(head), above(head, count) + at(1), c),
        Count::Open => op(open, at(head), 0, c),
    }
}

#[inline(always)]
fn lower_return(first: Register, count: Count, close: bool) -> Draft {
    use Opcode::*;
    let (opcodes, fixed) = match count {
        Count::Fixed(0) => ([ReturnNone, CloseAndReturnNone], 0),
        Count::Fixed(1) => ([ReturnOne, CloseAndReturnOne], 1),
        Count::Fixed(count) => ([Return, CloseAndReturn], count),
        Count::Open => ([ReturnOpen, CloseAndReturnOpen], 0),
    };
    op(
        opcodes[usize::from(close)],
        at(first),
        above(first, fixed),
        (count == Count::Open).into(),
    )
}

struct Lowering<'a> {
    code: &'a Code,
    sites: std::slice::Iter<'a, SiteId>,
    index: usize,
}

impl Lowering<'_> {
    #[inline(always)]
    fn constant(&self, index: ConstantIndex) -> Raw {
        self.code.constants[index as usize]
    }

    #[inline(always)]
    fn jump(&self, target: InstructionIndex) -> i32 {
        (target as i32 - self.index as i32) * size_of::<Op>() as i32
    }

    #[inline(always)]
    fn field(&self, opcode: Opcode, value: Register, table: u16, key: ConstantIndex) -> Draft {
        let key = self.constant(key).as_string().filter(|key| key.is_short());
        let key = key.expect("a field's name is a short string");
        op(opcode, at(value), table, i32::from(key.filter_bit()) << 16).with(key.bits())
    }

    #[inline(always)]
    fn indexing(
        &self,
        opcodes: [Opcode; 2],
        value: Register,
        table: Register,
        key: Operand,
    ) -> Draft {
        match key {
            Operand::Register(key) => op(opcodes[0], at(value), at(table), at(key).into()),
            Operand::Constant(key) => {
                op(opcodes[1], at(value), at(table), 0).with(self.constant(key.get()).payload)
            }
        }
    }

    #[inline(always)]
    fn lower(&mut self, instruction: &Instruction) -> Draft {
        use Instruction as I;
        use Opcode::*;
        match *instruction {
            I::Nop => op(Nop, 0, 0, 0),
            I::Move { to, from } => op(Move, at(to), at(from), 0),
            I::LoadNil { to, count: 1 } => op(LoadConstant, at(to), Tag::Nil as u16, 0),
            I::LoadNil { to, count } => op(LoadNil, at(to), above(to, count), 0),
            I::LoadConstant { to, constant } => {
                let value = self.constant(constant);
                op(LoadConstant, at(to), value.tag as u16, 0).with(value.payload)
            }
            I::GetUpvalue { to, upvalue } => op(GetUpvalue, at(to), upvalue_at(upvalue), 0),
            I::SetUpvalue { upvalue, from } => op(SetUpvalue, at(from), upvalue_at(upvalue), 0),
            I::GetUpvalueField { to, upvalue, key } => {
                self.field(GetUpvalueField, to, upvalue_at(upvalue), key)
            }
            I::SetUpvalueField { upvalue, key, from } => {
                self.field(SetUpvalueField, from, upvalue_at(upvalue), key)
            }
            I::GetField { to, table, key } => self.field(GetField, to, at(table), key),
            I::SetField { table, key, from } => self.field(SetField, from, at(table), key),
            I::InitField { table, key, from } => {
                self.field(self.code.as_wary(InitField), from, at(table), key)
            }
            I::GetMethod { to, object, key } => self.field(GetMethod, to, at(object), key),
            I::GetIndex { to, table, key } => self.indexing([GetIndex, GetInteger], to, table, key),
            I::SetIndex { table, key, from } => {
                self.indexing([SetIndex, SetInteger], from, table, key)
            }
            I::NewTable {
                to,
                live,
                items,
                fields,
            } => match Shape::new(items as usize, fields as usize) {
                Some(shape) => {
                    let site = self.sites.next().copied().unwrap_or(shape.fixed_site());
                    op(NewTable, at(to), at(live), site.0.into())
                }
                None => op(NewLargeTable, at(to), at(live), fields as i32).with(items.into()),
            },
            I::SetList {
                table,
                count,
                stored,
            } => after([SetList, SetListOpen], table, count, 0).with(stored.into()),
            I::DataPrepare { table, start, test } => {
                op(DataPrepare, at(table), 0, self.jump(test)).with(start.into())
            }
            I::DataLoop { table, body } => op(DataLoop, at(table), 0, self.jump(body)),
            I::Binary {
                operator,
                to,
                left,
                right,
            } => self.binary(operator, to, left, right),
            I::Unary { operator, to, from } => {
                let opcode = match operator {
                    UnaryOperator::Negate => Negate,
                    UnaryOperator::BitNot => BitNot,
                    UnaryOperator::Not => Not,
                    UnaryOperator::Length => Length,
                };
                op(opcode, at(to), at(from), 0)
            }
            I::Concat { to, first, count } => op(Concat, at(to), at(first), count.into()),
            I::Jump { target } if target as usize > self.index => op(Jump, 0, 0, self.jump(target)),
            I::Jump { target } => op(JumpBack, 0, 0, self.jump(target)),
            I::Test {
                value,
                when,
                target,
            } => op(
                if when { IfTrue } else { UnlessTrue },
                at(value),
                0,
                self.jump(target),
            ),
            I::Compare {
                comparison,
                left,
                right,
                when,
                target,
            } => self.compare(comparison, left, right, when, self.jump(target)),
            I::Call {
                function,
                arguments,
                results,
            } => after([Call, CallOpen], function, arguments, wanted(results)),
            I::TailCall {
                function,
                arguments,
            } => after([TailCall, TailCallOpen], function, arguments, ALL_RESULTS),
            I::Return {
                first,
                count,
                close,
            } => lower_return(first, count, close),
            I::ForPrepare { base, exit } => op(ForPrepare, at(base), 0, self.jump(exit)),
            I::ForLoop { base, body } => {
                op(self.code.as_wary(ForLoop), at(base), 0, self.jump(body))
            }
            I::IteratorPrepare { base } => op(IteratorPrepare, above(base, 4), 0, 0),
            I::IteratorCall { base, results } => {
                let opcode = if results <= 2 {
                    IteratorCall
                } else {
                    IteratorCallPlainly
                };
                op(opcode, above(base, 4), above(base, 7), results.into())
            }
            I::IteratorLoop { base, body } => op(IteratorLoop, above(base, 4), 0, self.jump(body)),
            I::Closure { to, live, child } => {
                let chunk = self.code.chunk.upgrade().expect("a chunk owns its code");
                let child = &raw const chunk.functions[self.code.first_child + child as usize];
                op(Closure, at(to), at(live), 0).with(child.expose_provenance() as u64)
            }
            I::VarargPrepare => op(VarargPrepare, 0, 0, 0),
            I::Vararg { to, count } => op(Vararg, at(to), 0, wanted(count)),
            I::ToBeClosed { local } => op(ToBeClosed, at(local), 0, 0),
            I::Close { from } => op(Close, at(from), 0, 0),
        }
    }

    #[inline(always)]
    fn binary(
        &self,
        operator: BinaryOperator,
        to: Register,
        left: Operand,
        right: Operand,
    ) -> Draft {
        use BinaryOperator as B;
        use Opcode::*;
        // For two registers; an integer and a float on the right; and any constant on the left,
        // unless the operands may be swapped. The slow path reads the instruction, not the op.
        let (registers, integer, float, on_left) = match operator {
            B::Add => (Add, AddInteger, AddFloat, None),
            B::Subtract => (
                Subtract,
                SubtractInteger,
                SubtractFloat,
                Some(NumberSubtract),
            ),
            B::Multiply => (Multiply, MultiplyInteger, MultiplyFloat, None),
            B::Divide => (Divide, DivideFloat, DivideFloat, Some(FloatDivide)),
            B::FloorDivide => (
                FloorDivide,
                FloorDivideInteger,
                FloorDivideFloat,
                Some(NumberFloorDivide),
            ),
            B::Modulo => (Modulo, ModuloInteger, ModuloFloat, Some(NumberModulo)),
            B::Power => (Power, PowerFloat, PowerFloat, Some(FloatPower)),
            B::BitAnd => (BitAnd, BitAndInteger, BitAndFloat, None),
            B::BitOr => (BitOr, BitOrInteger, BitOrFloat, None),
            B::BitXor => (BitXor, BitXorInteger, BitXorFloat, None),
            B::ShiftLeft => (
                ShiftLeft,
                ShiftLeftNumber,
                ShiftLeftNumber,
                Some(NumberShiftLeft),
            ),
            B::ShiftRight => (
                ShiftRight,
                ShiftRightNumber,
                ShiftRightNumber,
                Some(NumberShiftRight),
            ),
        };
        let (register, constant, special) = match (left, right) {
            (Operand::Register(left), Operand::Register(right)) => {
                return op(registers, at(to), at(left), at(right).into());
            }
            (Operand::Register(register), Operand::Constant(constant)) => {
                (register, constant, None)
            }
            (Operand::Constant(constant), Operand::Register(register)) => {
                (register, constant, on_left)
            }
            (Operand::Constant(_), Operand::Constant(_)) => {
                unreachable!("one operand is a register")
            }
        };
        let mut constant = self.constant(constant.get());
        if let (B::Divide | B::Power, Some(value)) = (operator, constant.as_integer()) {
            constant = Raw::float(value as f64);
        }
        let opcode = special.unwrap_or(if constant.tag == Tag::Integer {
            integer
        } else {
            float
        });
        let opcode = match (opcode, constant.as_integer()) {
            (ShiftLeftNumber, Some(0..64)) => ShiftLeftBits,
            (ShiftRightNumber, Some(0..64)) => ShiftRightBits,
            _ => opcode,
        };
        op(opcode, at(to), at(register), constant.tag as i32).with(constant.payload)
    }

    #[inline(always)]
    fn compare(
        &self,
        comparison: Comparison,
        left: Operand,
        right: Operand,
        when: bool,
        jump: i32,
    ) -> Draft {
        use Comparison::{Equal, Less, LessOrEqual};
        use Opcode::*;
        let pick =
            |[on_success, on_failure]: [Opcode; 2]| if when { on_success } else { on_failure };
        let (register, constant, is_on_left) = match (left, right) {
            (Operand::Register(left), Operand::Register(right)) => {
                let opcodes = match comparison {
                    Equal => [IfEqual, UnlessEqual],
                    Less => [IfLess, UnlessLess],
                    LessOrEqual => [IfAtMost, UnlessAtMost],
                };
                return op(pick(opcodes), at(left), at(right), jump);
            }
            (Operand::Register(register), Operand::Constant(constant)) => {
                (register, constant, false)
            }
            (Operand::Constant(constant), Operand::Register(register)) => {
                (register, constant, true)
            }
            (Operand::Constant(_), Operand::Constant(_)) => {
                unreachable!("one operand is a register")
            }
        };
        let constant = self.constant(constant.get());
        let opcodes = match (comparison, constant.tag, is_on_left) {
            (Equal, Tag::Integer, _) => [IfEqualInteger, UnlessEqualInteger],
            (Equal, Tag::Float, _) => [IfEqualFloat, UnlessEqualFloat],
            (Equal, Tag::ShortString, _) => [IfString, UnlessString],
            (Equal, ..) => [IfTag, UnlessTag],
            (Less, Tag::Integer, false) => [IfLessInteger, UnlessLessInteger],
            (Less, Tag::Integer, true) => [IfIntegerLess, UnlessIntegerLess],
            (Less, _, false) => [IfLessFloat, UnlessLessFloat],
            (Less, _, true) => [IfFloatLess, UnlessFloatLess],
            (LessOrEqual, Tag::Integer, false) => [IfAtMostInteger, UnlessAtMostInteger],
            (LessOrEqual, Tag::Integer, true) => [IfIntegerAtMost, UnlessIntegerAtMost],
            (LessOrEqual, _, false) => [IfAtMostFloat, UnlessAtMostFloat],
            (LessOrEqual, _, true) => [IfFloatAtMost, UnlessFloatAtMost],
        };
        op(pick(opcodes), at(register), constant.tag as u16, jump).with(constant.payload)
    }
}
