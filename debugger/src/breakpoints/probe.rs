//! Read-only code that is compiled once for an instruction, and run in any activation there.

use moonstep_compiler::Name;
use moonstep_vm::inspect::{Binding, FrameAddress, FunctionCode, Guard, GuardInput, Paused};

use crate::Error;
use crate::evaluation::{Code, Compiled};
use crate::stack::frames::levels_in;
use crate::stack::scope::Scope;

pub(super) struct Probe {
    compiled: Compiled,
    /// None if it names an outer local that was not captured, which must be found each time.
    inputs: Option<Vec<GuardInput>>,
}

impl Probe {
    pub fn new(paused: &Paused, scope: &Scope, code: Code) -> Result<Self, Error> {
        let compiled = Compiled::new(code, &scope.names())?;
        let own = scope.level().address;
        let input = |(binding, name): (Binding, &Name)| match binding {
            Binding::Register(address, register) if address == own => {
                Some(GuardInput::Register(register))
            }
            Binding::Upvalue(address, index) if address == own => Some(GuardInput::Upvalue(index)),
            Binding::Constant(constant) => Some(GuardInput::Constant(constant)),
            Binding::Globals => Some(GuardInput::Globals),
            // A function that uses no global has no `_ENV` of its own, and so sees its chunk's.
            Binding::Upvalue(..) if &**name == "_ENV" => (paused.variable(&binding)?
                == paused.globals().into())
            .then_some(GuardInput::Globals),
            _ => None,
        };
        let names = compiled.main.upvalues.iter().map(|upvalue| &upvalue.name);
        let bindings = compiled.bind(scope).ok();
        let inputs =
            bindings.and_then(|bindings| bindings.into_iter().zip(names).map(input).collect());
        Ok(Self { compiled, inputs })
    }

    /// It must have the form that [`Guard::new`] asks for.
    pub fn guard(&self, code: &FunctionCode) -> Option<Guard> {
        Guard::new(code, &self.compiled.main, self.inputs.as_ref()?)
    }

    /// Leaves the results in [`Paused::evaluated`].
    pub fn run(
        &self,
        paused: &mut Paused,
        address: FrameAddress,
        budget: u64,
    ) -> Result<(), Error> {
        let bind = |input: &GuardInput| match *input {
            GuardInput::Register(register) => Binding::Register(address, register),
            GuardInput::Upvalue(index) => Binding::Upvalue(address, index),
            GuardInput::Constant(ref constant) => Binding::Constant(constant.clone()),
            GuardInput::Globals => Binding::Globals,
        };
        let bindings = match &self.inputs {
            Some(inputs) => inputs.iter().map(bind).collect(),
            None => {
                let thread = paused.thread(address.thread);
                let level = thread.and_then(|thread| levels_in(paused, thread).nth(address.level));
                self.compiled
                    .bind(&Scope::at(paused, level.expect("the frame exists")))?
            }
        };
        self.compiled.look(paused, &bindings, address, budget)
    }
}
