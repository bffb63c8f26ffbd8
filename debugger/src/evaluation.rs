//! Compiling code as if it stood where a frame is, and running it on that frame's variables.

use moonstep_compiler::{
    Capture, Instruction, Name, Proto, Sealed, UpvalueIndex, compile_in_scope,
};
use moonstep_vm::inspect::{
    Allowance, Binding, Context, EvaluationError, FrameAddress, Paused, Snippet, Value,
};
use moonstep_vm::{Halt, Refusal};

use crate::Error;
use crate::stack::scope::Scope;
use crate::text::printable;
use crate::values::preview::show_message;

/// The ticks that one evaluation may spend.
pub const DEFAULT_BUDGET: u64 = 10_000_000;
pub(crate) const CHUNK_NAME: &[u8] = b"=(debug)";

/// Lua code to run at a stop.
#[derive(Clone, Copy, Debug)]
pub enum Code<'a> {
    /// One or more expressions, with commas between.
    Expression(&'a [u8]),
    /// Expressions if it can be read so, and otherwise statements.
    Line(&'a [u8]),
}

/// Whether code may change the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    ReadOnly,
    /// It is tried read-only first, so that code which only looks leaves no trace.
    Full,
}

/// Code that has been compiled for one place in a function.
pub(crate) struct Compiled {
    pub main: Sealed,
}

/// Compiled code, and the variables of one activation that it is to run on.
pub(crate) struct Bound {
    compiled: Compiled,
    bindings: Vec<Binding>,
    address: FrameAddress,
}

impl Bound {
    pub fn new(scope: &Scope, code: Code) -> Result<Self, Error> {
        let compiled = Compiled::new(code, &scope.names())?;
        Ok(Self {
            bindings: compiled.bind(scope)?,
            compiled,
            address: scope.level().address,
        })
    }

    /// Runs it read-only, and leaves the results in [`Paused::evaluated`].
    pub fn look(&self, paused: &mut Paused, budget: u64) -> Result<(), Error> {
        (self.compiled).look(paused, &self.bindings, self.address, budget)
    }

    /// The same on the program's own heap.
    pub fn change(&self, paused: &mut Paused, allowance: Allowance) -> Result<(), Error> {
        let snippet = self.compiled.snippet();
        let outcome = paused.evaluate(snippet, &self.bindings, self.address, allowance);
        outcome.map_err(|error| explain(error, first_result(paused), paused, allowance.ticks))
    }
}

impl Compiled {
    pub fn new(code: Code, names: &[Name]) -> Result<Self, Error> {
        let attempt = |source: Vec<u8>| compile_in_scope(&source, names).map(|main| Self { main });
        let (Code::Expression(text) | Code::Line(text)) = code;
        let compiled = match (attempt([b"return ", text].concat()), code) {
            // `x +` is more likely half an expression than a wrong statement.
            (Err(error), Code::Line(_)) if !error.is_incomplete() => attempt(text.to_vec()),
            (compiled, _) => compiled,
        };
        compiled.map_err(|error| Error::Syntax(printable(error.message)))
    }

    /// Refuses any text but one expression, which is then safe to put in parentheses.
    pub fn check_expression(text: &str) -> Result<(), Error> {
        let compile = |text: &str| Self::new(Code::Expression(text.as_bytes()), &[]);
        compile(text)?;
        let alone = compile(&format!("({text}\n)"));
        alone
            .map(drop)
            .map_err(|_| Error::Syntax("one expression is needed".to_owned()))
    }

    /// Runs it read-only, and leaves the results in [`Paused::evaluated`].
    pub fn look(
        &self,
        paused: &mut Paused,
        bindings: &[Binding],
        address: FrameAddress,
        budget: u64,
    ) -> Result<(), Error> {
        let outcome = paused.evaluate_read_only(self.snippet(), bindings, address, budget);
        outcome.map_err(|error| explain(error, first_result(paused), paused, budget))
    }

    fn snippet(&self) -> Snippet<'_> {
        Snippet {
            main: self.main.clone(),
            name: CHUNK_NAME,
        }
    }

    /// Finds the variable for each upvalue, and refuses what Lua would in that place.
    pub fn bind(&self, scope: &Scope) -> Result<Vec<Binding>, Error> {
        let main = &self.main;
        let is_vararg =
            |instruction: &Instruction| matches!(instruction, Instruction::Vararg { .. });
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
                Usage::Assigned if scope.is_read_only(&upvalue.name) => {
                    Err(Error::ReadOnly(name()))
                }
                _ => scope
                    .binding(&upvalue.name)
                    .ok_or_else(|| Error::NotCaptured(name())),
            }
        });
        bindings.collect()
    }
}

/// The first result of the last evaluation, or its error.
pub(crate) fn first_result<'a>(paused: &'a Paused) -> Value<'a> {
    paused.evaluated().next().unwrap_or(Value::NIL)
}

/// `raised` is the value of the error, if it is one.
pub(crate) fn explain(
    error: EvaluationError,
    raised: Value,
    context: &Context,
    budget: u64,
) -> Error {
    match error {
        EvaluationError::Raised => {
            let message = show_message(context, raised);
            // A place in the user's own few words tells nothing.
            let bare = message
                .strip_prefix("(debug):")
                .and_then(|rest| rest.split_once(": "));
            Error::Raised(bare.map_or(&*message, |(_, bare)| bare).to_owned())
        }
        EvaluationError::CannotStart => Error::NoRoom,
        EvaluationError::InNativeWork => Error::InNativeWork,
        EvaluationError::Halted(Halt::Exit { .. }) => Error::Exited,
        EvaluationError::Halted(Halt::Refused(Refusal::Write)) => Error::RefusedWrite,
        EvaluationError::Halted(Halt::Refused(Refusal::ImpureCall)) => Error::RefusedCall,
        EvaluationError::Halted(Halt::Refused(Refusal::Memory)) => Error::RefusedMemory,
        EvaluationError::Halted(Halt::Abandoned) => Error::Interrupted,
        EvaluationError::Halted(_) => Error::OutOfTicks(budget),
    }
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
