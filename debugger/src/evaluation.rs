//! Compiling code as if it stood where a frame is, and running it on that frame's variables.

use std::sync::Arc;

use moonstep_compiler::{Capture, Instruction, Name, Proto, UpvalueIndex, compile_in_scope};
use moonstep_vm::{Binding, EvaluationError, FrameAddress, Halt, Paused, Snippet, Value};

use crate::preview::{Limits, show_error};
use crate::scope::Scope;
use crate::stopped::Error;
use crate::text::printable;

/// The ticks that one evaluation may spend.
pub const DEFAULT_BUDGET: u64 = 10_000_000;
const CHUNK_NAME: &[u8] = b"=(debug)";

/// Lua code to run at a stop.
#[derive(Clone, Copy, Debug)]
pub enum Code<'a> {
    /// One or more expressions, with commas between.
    Expression(&'a [u8]),
    /// Expressions if it can be read so, and otherwise statements.
    Line(&'a [u8]),
}

pub(crate) fn evaluate(
    paused: &mut Paused,
    address: FrameAddress,
    code: Code,
    budget: u64,
) -> Result<Vec<String>, Error> {
    let scope = Scope::at(paused, address);
    let (source, main) = compile(code, &scope.names())?;
    let bindings = bind(&scope, &main)?;
    let snippet = Snippet {
        main,
        name: CHUNK_NAME,
        source: &source,
    };
    match paused.evaluate(snippet, &bindings, address, budget) {
        Ok(()) => Ok(Limits::FULL.show_all(paused, paused.evaluated())),
        Err(EvaluationError::Raised) => {
            let message = show_error(paused, paused.evaluated().next().unwrap_or(Value::NIL));
            // The user has only just typed the line that this names.
            Err(Error::Raised(
                message
                    .strip_prefix("(debug):1: ")
                    .unwrap_or(&message)
                    .to_owned(),
            ))
        }
        Err(EvaluationError::CannotStart | EvaluationError::InNativeWork) => Err(Error::NoRoom),
        Err(EvaluationError::Halted(Halt::Exit { .. })) => Err(Error::Exited),
        Err(EvaluationError::Halted(_)) => Err(Error::OutOfTicks(budget)),
    }
}

fn compile(code: Code, names: &[Name]) -> Result<(Vec<u8>, Arc<Proto>), Error> {
    let attempt = |source: Vec<u8>| compile_in_scope(&source, names).map(|main| (source, main));
    let (Code::Expression(text) | Code::Line(text)) = code;
    let compiled = match (attempt([b"return ", text].concat()), code) {
        // `x +` is more likely half an expression than a wrong statement.
        (Err(error), Code::Line(_)) if !error.is_incomplete() => attempt(text.to_vec()),
        (compiled, _) => compiled,
    };
    compiled.map_err(|error| Error::Syntax(printable(error.message)))
}

/// Finds the variable for each upvalue of `main`, and refuses what Lua would in that place.
fn bind(scope: &Scope, main: &Proto) -> Result<Vec<Binding>, Error> {
    let is_vararg = |instruction: &Instruction| matches!(instruction, Instruction::Vararg { .. });
    if !scope.has_varargs() && main.instructions.iter().any(is_vararg) {
        return Err(Error::Syntax(
            "cannot use '...' outside a vararg function".to_owned(),
        ));
    }
    let bindings = main.upvalues.iter().enumerate().map(|(index, upvalue)| {
        let name = || printable(&*upvalue.name);
        match usage(main, index as UpvalueIndex) {
            // Every chunk has `_ENV`, needed or not.
            Usage::Unused => Ok(Binding::Globals),
            Usage::Assigned if scope.is_read_only(&upvalue.name) => Err(Error::ReadOnly(name())),
            _ => scope
                .binding(&upvalue.name)
                .ok_or_else(|| Error::NotCaptured(name())),
        }
    });
    bindings.collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Unused,
    Read,
    Assigned,
}

/// The most that a function, or any within it, does with one of its upvalues.
fn usage(proto: &Proto, index: UpvalueIndex) -> Usage {
    let own = proto
        .instructions
        .iter()
        .map(|instruction| match *instruction {
            Instruction::SetUpvalue { upvalue, .. } if upvalue == index => Usage::Assigned,
            Instruction::GetUpvalue { upvalue, .. }
            | Instruction::GetUpvalueField { upvalue, .. }
            | Instruction::SetUpvalueField { upvalue, .. }
                if upvalue == index =>
            {
                Usage::Read
            }
            _ => Usage::Unused,
        });
    let inner = proto.children.iter().filter_map(|child| {
        let passed = child
            .upvalues
            .iter()
            .position(|upvalue| upvalue.capture == Capture::Upvalue(index))?;
        Some(usage(child, passed as UpvalueIndex))
    });
    own.chain(inner).max().unwrap_or(Usage::Unused)
}
