//! A readable listing of compiled functions.

use std::fmt::{self, Display, Formatter};

use crate::bytecode::{
    BinaryOperator, Comparison, ConstantIndex, Count, Instruction, InstructionIndex, Operand,
    Register, UnaryOperator, UpvalueIndex,
};
use crate::proto::{Capture, Constant, Proto, StopKind, Storage};

/// How much of a string is shown. A constant is repeated at each use, so it must be bounded.
const SHOWN_BYTES: usize = 60;

/// Lists a function and, after it, the functions inside it.
///
/// Each instruction has its index and line, and a stop point also has its kind, line and column.
/// `r3` is a register, `^name` an upvalue, and `r3..` the values from there up, however many.
pub fn disassemble(proto: &Proto) -> String {
    let mut listings = Vec::new();
    let mut waiting = vec![proto];
    while let Some(proto) = waiting.pop() {
        listings.push(fmt::from_fn(|out| list(proto, out)).to_string());
        waiting.extend(proto.children.iter().rev().map(|child| &**child));
    }
    listings.join("\n")
}

fn title(proto: &Proto) -> String {
    let name = proto.name.as_deref().unwrap_or("<anonymous>");
    match proto.first_line {
        0 => "main chunk".to_owned(),
        first => format!("function {name} (lines {first}-{})", proto.last_line),
    }
}

fn list(proto: &Proto, out: &mut Formatter) -> fmt::Result {
    let Proto {
        parameters,
        frame_size,
        ..
    } = proto;
    let vararg = if proto.is_vararg { " and ..." } else { "" };
    writeln!(
        out,
        "{}: parameters {parameters}{vararg}, registers {frame_size}",
        title(proto)
    )?;
    for upvalue in &proto.upvalues {
        write!(out, "  upvalue {} from ", upvalue.name.escape_debug())?;
        match upvalue.capture {
            Capture::Local(register) => writeln!(out, "r{register}"),
            Capture::Upvalue(index) => writeln!(out, "upvalue {index}"),
            Capture::Outside => writeln!(out, "outside"),
        }?;
    }
    for local in &proto.locals {
        let attribute = if local.is_read_only { " <const>" } else { "" };
        write!(out, "  local {}{attribute} ", local.name)?;
        match &local.storage {
            Storage::Register(register) => write!(out, "in r{register}"),
            Storage::Constant(constant) => write!(out, "= {constant}"),
        }?;
        writeln!(out, ", live {}..{}", local.start, local.end)?;
    }
    let mut stop_points = proto.stop_points.iter().peekable();
    for (index, position) in (0..).zip(&proto.positions) {
        let stop = stop_points
            .next_if(|stop| stop.instruction == index)
            .map(|stop| {
                let kind = match stop.kind {
                    StopKind::Statement => "stop",
                    StopKind::LoopTest => "loop",
                    StopKind::End => "end",
                };
                format!("{kind} {}:{}", stop.position.line, stop.position.column)
            });
        let (line, stop) = (format!("[{}]", position.line), stop.unwrap_or_default());
        writeln!(
            out,
            "{index:>5} {line:<6} {stop:<12} {}",
            proto.describe(index)
        )?;
    }
    Ok(())
}

/// Shows a constant much as Lua source would, in printable ASCII, with a long string cut short.
impl Display for Constant {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Nil => write!(out, "nil"),
            Self::Boolean(boolean) => write!(out, "{boolean}"),
            Self::Integer(integer) => write!(out, "{integer}"),
            Self::Float(float) => write!(out, "{float:?}"),
            Self::String(bytes) if bytes.len() > SHOWN_BYTES => {
                let start = bytes[..SHOWN_BYTES].escape_ascii();
                write!(out, "\"{start}\"... ({} bytes)", bytes.len())
            }
            Self::String(bytes) => write!(out, "\"{}\"", bytes.escape_ascii()),
        }
    }
}

/// The `count` registers from `first` on.
fn run(first: impl Into<usize>, count: Count) -> String {
    let first = first.into();
    match count {
        Count::Fixed(0) => String::new(),
        Count::Fixed(1) => format!("r{first}"),
        Count::Fixed(count) => format!("r{first}..r{}", first + usize::from(count) - 1),
        Count::Open => format!("r{first}.."),
    }
}

fn binary_sign(operator: BinaryOperator) -> &'static str {
    match operator {
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::FloorDivide => "//",
        BinaryOperator::Modulo => "%",
        BinaryOperator::Power => "^",
        BinaryOperator::BitAnd => "&",
        BinaryOperator::BitOr => "|",
        BinaryOperator::BitXor => "~",
        BinaryOperator::ShiftLeft => "<<",
        BinaryOperator::ShiftRight => ">>",
    }
}

fn unary_sign(operator: UnaryOperator) -> &'static str {
    match operator {
        UnaryOperator::Negate => "-",
        UnaryOperator::BitNot => "~",
        UnaryOperator::Not => "not ",
        UnaryOperator::Length => "#",
    }
}

fn comparison_sign(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "==",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
    }
}

impl Proto {
    /// Instruction `at` as [`disassemble`] shows it: its name, and then what it does.
    pub fn describe(&self, at: InstructionIndex) -> String {
        let instruction = self.instructions[at as usize];
        let debug = format!("{instruction:?}");
        let name = debug.split(' ').next().unwrap_or_default();
        format!("{name:<16}{}", self.effect(instruction))
            .trim_end()
            .to_owned()
    }

    fn effect(&self, instruction: Instruction) -> String {
        use Instruction::*;
        let constant = |index: ConstantIndex| &self.constants[index as usize];
        let operand = |operand| match operand {
            Operand::Register(register) => format!("r{register}"),
            Operand::Constant(index) => constant(index.get()).to_string(),
        };
        let outer = |index: UpvalueIndex| self.upvalues[usize::from(index)].name.escape_debug();
        let condition = |when| if when { "if" } else { "unless" };
        let after = |register: Register, count| run(usize::from(register) + 1, count);
        match instruction {
            Nop | VarargPrepare => String::new(),
            Move { to, from } => format!("r{to} = r{from}"),
            LoadNil { to, count } => format!("{} = nil", run(to, Count::Fixed(count))),
            LoadConstant {
                to,
                constant: index,
            } => format!("r{to} = {}", constant(index)),
            GetUpvalue { to, upvalue } => format!("r{to} = ^{}", outer(upvalue)),
            SetUpvalue { upvalue, from } => format!("^{} = r{from}", outer(upvalue)),
            GetUpvalueField { to, upvalue, key } => {
                format!("r{to} = ^{}[{}]", outer(upvalue), constant(key))
            }
            SetUpvalueField { upvalue, key, from } => {
                format!("^{}[{}] = r{from}", outer(upvalue), constant(key))
            }
            GetField { to, table, key } => format!("r{to} = r{table}[{}]", constant(key)),
            SetField { table, key, from } | InitField { table, key, from } => {
                format!("r{table}[{}] = r{from}", constant(key))
            }
            GetIndex { to, table, key } => format!("r{to} = r{table}[{}]", operand(key)),
            SetIndex { table, key, from } => format!("r{table}[{}] = r{from}", operand(key)),
            GetMethod { to, object, key } => {
                format!(
                    "{} = r{object}[{}], r{object}",
                    run(to, Count::Fixed(2)),
                    constant(key)
                )
            }
            NewTable {
                to,
                live,
                items,
                fields,
            } => {
                format!("r{to} = {{}}, items {items}, fields {fields}, live {live}")
            }
            SetList {
                table,
                count,
                stored,
            } => {
                format!(
                    "r{table}[{}..] = {}",
                    u64::from(stored) + 1,
                    after(table, count)
                )
            }
            Binary {
                operator,
                to,
                left,
                right,
            } => {
                format!(
                    "r{to} = {} {} {}",
                    operand(left),
                    binary_sign(operator),
                    operand(right)
                )
            }
            Unary { operator, to, from } => format!("r{to} = {}r{from}", unary_sign(operator)),
            Concat { to, first, count } => format!("r{to} = {}", run(first, Count::Fixed(count))),
            Jump { target } => format!("to {target}"),
            Test {
                value,
                when,
                target,
            } => format!("to {target} {} r{value}", condition(when)),
            Compare {
                comparison,
                left,
                right,
                when,
                target,
            } => {
                let (left, sign, right) =
                    (operand(left), comparison_sign(comparison), operand(right));
                format!("to {target} {} {left} {sign} {right}", condition(when))
            }
            Call {
                function,
                arguments,
                results: Count::Fixed(0),
            }
            | TailCall {
                function,
                arguments,
            } => {
                format!("r{function}({})", after(function, arguments))
            }
            Call {
                function,
                arguments,
                results,
            } => {
                format!(
                    "{} = r{function}({})",
                    run(function, results),
                    after(function, arguments)
                )
            }
            Return {
                first,
                count,
                close,
            } => {
                format!(
                    "{}{}",
                    if close { "(close) " } else { "" },
                    run(first, count)
                )
            }
            DataPrepare { table, start, test } => format!("r{table}, from {start}, test {test}"),
            DataLoop { table, body } => format!("r{table}, body {body}"),
            ForPrepare { base, exit } => format!("r{base}, exit {exit}"),
            ForLoop { base, body } | IteratorLoop { base, body } => format!("r{base}, body {body}"),
            IteratorPrepare { base } => format!("r{base}"),
            IteratorCall { base, results } => {
                let results = run(usize::from(base) + 4, Count::Fixed(results));
                format!("{results} = r{base}({})", after(base, Count::Fixed(2)))
            }
            Closure { to, live, child } => {
                format!(
                    "r{to} = {}, live {live}",
                    title(&self.children[child as usize])
                )
            }
            Vararg { to, count } => format!("{} = ...", run(to, count)),
            ToBeClosed { local } => format!("r{local}"),
            Close { from } => run(from, Count::Open),
        }
    }
}
