//! The stack as users see it: the running coroutine's frames, and then its resumers'.

use std::fmt;

use moonstep_compiler::{Constant, Local, Origin, Storage};
use moonstep_vm::{Activation, Context, FrameAddress, FunctionCode, Thread, Value};

use crate::preview::Limits;
use crate::source::source_name;
use crate::stop_points::stop_point_at;
use crate::text::printable;

/// A line of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// A path as it was loaded, or a chunk's name.
    pub source: String,
    /// It counts from 1.
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.source, self.line)
    }
}

/// One call that has not returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// 0 is the innermost.
    pub number: usize,
    /// Where it is, unless it is native.
    pub location: Option<Location>,
    /// The best name that its function has.
    pub function: String,
    /// Its line in an error's traceback.
    pub description: String,
    /// Whether it took the place of its caller.
    pub is_tail_call: bool,
    /// Whether it resumed the coroutine that the frame before it is in.
    pub is_resumer: bool,
}

/// A local variable, an upvalue, or `...`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// A preview of its value.
    pub value: String,
    /// Whether a later variable of the same name hides it.
    pub is_shadowed: bool,
}

/// An activation, and where it is.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a> {
    pub address: FrameAddress,
    pub thread: Thread<'a>,
    pub activation: Activation<'a>,
}

/// Every activation, in order of frame number.
pub(crate) fn levels(context: &Context) -> impl Iterator<Item = Level<'_>> {
    context
        .active_threads()
        .enumerate()
        .flat_map(|(index, thread)| {
            context
                .activations(thread)
                .enumerate()
                .map(move |(level, activation)| Level {
                    address: FrameAddress {
                        thread: index,
                        level,
                    },
                    thread,
                    activation,
                })
        })
}

/// The line on which the running statement starts, which its first instruction may not be from.
pub(crate) fn statement_line(activation: Activation) -> Option<u32> {
    let code = activation.code()?;
    stop_point_at(code.proto(), activation.instruction()?).map(|point| point.position.line)
}

/// What a function's definition calls it.
pub(crate) fn defined_name(code: &FunctionCode) -> Option<String> {
    code.proto().name.as_deref().map(printable)
}

/// What its definition calls a function, or else its caller, or else where it is defined.
pub(crate) fn function_name(code: &FunctionCode, origin: Option<Origin>) -> String {
    match code.proto().first_line {
        0 => "main chunk".to_owned(),
        line => defined_name(code)
            .or_else(|| origin.map(|origin| printable(origin.name)))
            .unwrap_or_else(|| {
                format!("function <{}:{line}>", printable(code.chunk().short_name()))
            }),
    }
}

impl Level<'_> {
    pub fn frame(self, context: &Context, number: usize, line: Option<u32>) -> Frame {
        let activation = self.activation;
        let code = activation.code();
        let function = match &code {
            Some(code) => function_name(code, activation.origin()),
            None => (context.library_name(activation.function()))
                .or_else(|| activation.origin().map(|origin| origin.name))
                .map_or_else(|| "?".to_owned(), printable),
        };
        Frame {
            number,
            location: code.zip(line).map(|(code, line)| Location {
                source: source_name(code.chunk()),
                line,
            }),
            function,
            description: printable(context.describe_activation(activation, line)),
            is_tail_call: activation.is_tail_call(),
            is_resumer: self.address.thread > 0 && self.address.level == 0,
        }
    }
}

/// The locals that a Lua function can name at the instruction that it is at, the oldest first.
pub(crate) fn live_locals<'a>(
    activation: Activation,
    code: &'a FunctionCode,
) -> impl Iterator<Item = &'a Local> + use<'a> {
    let locals = activation
        .instruction()
        .into_iter()
        .flat_map(|at| code.proto().locals_at(at));
    locals.filter(|local| !local.is_hidden())
}

pub(crate) fn locals(
    context: &Context,
    activation: Activation,
    code: &FunctionCode,
) -> Vec<Variable> {
    let live: Vec<_> = live_locals(activation, code).collect();
    let named = live.iter().enumerate().map(|(index, local)| Variable {
        name: printable(&*local.name),
        value: match &local.storage {
            Storage::Register(register) => {
                Limits::BRIEF.show(context, activation.register(*register).into())
            }
            Storage::Constant(constant) => show_constant(context, constant),
        },
        is_shadowed: live[index + 1..]
            .iter()
            .any(|later| later.name == local.name),
    });
    let varargs = code
        .proto()
        .is_vararg
        .then(|| Limits::BRIEF.show_all(context, activation.varargs()));
    let varargs = varargs
        .filter(|values| !values.is_empty())
        .map(|values| Variable {
            name: "...".to_owned(),
            value: values.join(", "),
            is_shadowed: false,
        });
    named.chain(varargs).collect()
}

fn show_constant(context: &Context, constant: &Constant) -> String {
    let value = match *constant {
        Constant::Nil => Value::NIL,
        Constant::Boolean(value) => value.into(),
        Constant::Integer(value) => value.into(),
        Constant::Float(value) => value.into(),
        Constant::String(ref bytes) => return Limits::BRIEF.show_string(bytes),
    };
    Limits::BRIEF.show(context, value)
}

pub(crate) fn upvalues(
    context: &Context,
    activation: Activation,
    code: &FunctionCode,
) -> Vec<Variable> {
    let upvalues = code
        .proto()
        .upvalues
        .iter()
        .zip(activation.function().upvalues());
    let variables = upvalues.map(|(upvalue, value)| Variable {
        name: printable(&*upvalue.name),
        value: Limits::BRIEF.show(context, value),
        is_shadowed: live_locals(activation, code).any(|local| local.name == upvalue.name),
    });
    variables.collect()
}
