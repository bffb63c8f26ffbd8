//! The `match` loop, for builds in which sibling calls cannot be counted on.

use std::mem::MaybeUninit;

use crate::engine::error::Result;
use crate::engine::interpreter::op::Pc;
use crate::engine::interpreter::opcodes::{self, Opcode, for_each_opcode};
use crate::engine::interpreter::state::{Body, Flow, State};
use crate::engine::machine::Machine;

pub type Handler = Opcode;

pub const fn handler_of(opcode: Opcode) -> Handler {
    opcode
}

/// This loop has no handlers for pairs.
pub fn fused(_: Opcode, _: Opcode) -> Option<Handler> {
    None
}

/// Runs a body, and answers with the opcode to run next, or else with how to go on.
///
/// Unoptimised, it is not inlined, which keeps the loop's own stack frame small.
#[cfg_attr(optimized, inline(always))]
fn step<B: Body>(state: &mut State) -> std::result::Result<Opcode, Flow> {
    match B::run(state) {
        Flow::Next => state.pc = state.pc.next(),
        Flow::NextWith(float) => *state = state.advanced(MaybeUninit::new(float)),
        Flow::Jumped => {}
        Flow::Via(opcode) | Flow::Aside(opcode) => return Ok(opcode),
        flow => return Err(flow),
    }
    Ok(state.pc.handler())
}

macro_rules! define_step {
    ($($name:ident = $body:ty,)*) => {
        #[inline(always)]
        fn step_as(opcode: Opcode, state: &mut State) -> std::result::Result<Opcode, Flow> {
            use opcodes::bodies::*;
            match opcode { $(Opcode::$name => step::<$body>(state),)* }
        }
    };
}

for_each_opcode!(define_step);

/// Runs from `pc` until the newest `Exit` stub is returned to, or an error passes it.
pub fn run(machine: &mut Machine, pc: Pc) -> Result<()> {
    let mut state = State::load(machine, pc);
    let mut opcode = pc.handler();
    loop {
        let step = match step_as(opcode, &mut state) {
            Ok(next) => {
                opcode = next;
                continue;
            }
            Err(Flow::Slow(path)) => {
                state.save();
                path(state.machine(), state.pc, state.base)
            }
            Err(Flow::Resume(pc)) => Ok(pc),
            Err(Flow::Fail(error)) => Err(error),
            Err(_) => {
                state.save();
                return Ok(());
            }
        };
        let pc = step.or_else(|error| state.machine().recover(error))?;
        state = State::load(state.machine, pc);
        opcode = pc.handler();
    }
}
