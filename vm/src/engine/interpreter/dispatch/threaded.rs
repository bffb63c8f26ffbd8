//! Threaded dispatch: one function for each opcode, each ending in a sibling call to the next.
//!
//! Rust does not promise sibling calls. `build.rs` picks this loop only where they are known to
//! be made, and a test reads the machine code to see that they are.

use std::mem::MaybeUninit;

use crate::engine::error::{Error, Result};
use crate::engine::interpreter::op::Pc;
use crate::engine::interpreter::opcodes::{self, Opcode, for_each_opcode, for_each_pair};
use crate::engine::interpreter::state::{Body, Flow, SlowPath, State};
use crate::engine::machine::Machine;
use crate::engine::value::Slot;

pub type Handler = fn(Pc, Slot, *mut Machine, MaybeUninit<f64>) -> Result<()>;

/// Runs from `pc` until the newest `Exit` stub is returned to, or an error passes it.
#[inline(always)]
pub fn run(machine: &mut Machine, pc: Pc) -> Result<()> {
    dispatch(State::load(machine, pc))
}

#[inline(always)]
fn dispatch(state: State) -> Result<()> {
    state.pc.handler()(state.pc, state.base, state.machine, state.last_float)
}

#[inline(always)]
fn follow(flow: Flow, state: State) -> Result<()> {
    let State {
        pc, base, machine, ..
    } = state;
    match flow {
        Flow::Next => dispatch(state.advanced(MaybeUninit::uninit())),
        Flow::NextWith(float) => dispatch(state.advanced(MaybeUninit::new(float))),
        Flow::Jumped => dispatch(State::new(pc, base, machine)),
        Flow::Via(opcode) => handler_of(opcode)(pc, base, machine, MaybeUninit::uninit()),
        Flow::Aside(opcode) => aside(pc, base, machine, handler_of(opcode)),
        Flow::Slow(path) => detour(pc, base, machine, path),
        Flow::Resume(pc) => dispatch(State::load(machine, pc)),
        Flow::Fail(error) => fail(machine, error),
        Flow::Leave => {
            state.save();
            Ok(())
        }
    }
}

#[inline(never)]
fn single<B: Body>(
    pc: Pc,
    base: Slot,
    machine: *mut Machine,
    last_float: MaybeUninit<f64>,
) -> Result<()> {
    let mut state = State {
        pc,
        base,
        machine,
        last_float,
    };
    follow(B::run(&mut state), state)
}

/// Runs two ops in one dispatch. The second stays as it is, for whoever jumps to it.
#[inline(never)]
fn pair<First: Body, Second: Body>(
    pc: Pc,
    base: Slot,
    machine: *mut Machine,
    last_float: MaybeUninit<f64>,
) -> Result<()> {
    let mut state = State {
        pc,
        base,
        machine,
        last_float,
    };
    let passed = match First::run(&mut state) {
        Flow::Next => MaybeUninit::uninit(),
        Flow::NextWith(float) => MaybeUninit::new(float),
        flow => return follow(flow, state),
    };
    let mut state = state.advanced(passed);
    follow(Second::run(&mut state), state)
}

#[cold]
#[inline(never)]
fn aside(pc: Pc, base: Slot, machine: *mut Machine, handler: Handler) -> Result<()> {
    handler(pc, base, machine, MaybeUninit::uninit())
}

/// Takes a slow path on a handler's behalf, so that the handler need save no registers.
#[cold]
#[inline(never)]
fn detour(pc: Pc, base: Slot, machine: *mut Machine, path: SlowPath) -> Result<()> {
    let state = State::new(pc, base, machine);
    state.save();
    follow(path(state.machine(), pc, base).into(), state)
}

#[cold]
#[inline(never)]
fn fail(machine: *mut Machine, error: Error) -> Result<()> {
    // SAFETY: the loop has the machine to itself while it runs.
    let pc = unsafe { &mut *machine }.recover(error)?;
    dispatch(State::load(machine, pc))
}

macro_rules! define_handlers {
    ($($name:ident = $body:ty,)*) => {
        #[inline(always)]
        pub const fn handler_of(opcode: Opcode) -> Handler {
            use opcodes::bodies::*;
            match opcode { $(Opcode::$name => single::<$body>,)* }
        }

        /// Each body, under its opcode's name.
        #[allow(dead_code, reason = "only some opcodes are in pairs")]
        mod named {
            use super::opcodes::bodies;
            $(pub struct $name;)*
            $(impl super::Body for $name {
                #[inline(always)]
                fn run(state: &mut super::State) -> super::Flow {
                    use bodies::*;
                    <$body as super::Body>::run(state)
                }
            })*
        }
    };
}

for_each_opcode!(define_handlers);

macro_rules! define_pairs {
    ($([$($first:ident)*] then $seconds:tt)*) => {
        /// The handler that runs an op of each opcode, one after the other, if there is one.
        pub fn fused(first: Opcode, second: Opcode) -> Option<Handler> {
            None$(.or_else(|| match first {
                $(Opcode::$first => define_pairs!(@second second $first $seconds),)*
                _ => None,
            }))*
        }
    };
    (@second $opcode:ident $first:ident [$($second:ident)*]) => {
        match $opcode {
            $(Opcode::$second => Some(pair::<named::$first, named::$second> as Handler),)*
            _ => None,
        }
    };
}

for_each_pair!(define_pairs);
