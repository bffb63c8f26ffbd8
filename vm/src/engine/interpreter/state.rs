//! What an opcode's body works with, and what it answers.

use std::mem::MaybeUninit;

use super::op::Pc;
use super::opcodes::Opcode;
use crate::engine::error::{Error, Result};
use crate::engine::hints::{opaque, unlikely};
use crate::engine::machine::Machine;
use crate::engine::object::{Closure, Gc};
use crate::engine::value::Slot;

/// The op to go on with, in the machine's newest frame.
pub type Step = Result<Pc>;

/// Completes the op at `pc`, for the frame at `base`.
pub type SlowPath = fn(&mut Machine, Pc, Slot) -> Step;

/// What stays in processor registers from one op to the next.
///
/// Only inlined code may borrow it: once its address is taken, it lives in memory, and the
/// handlers no longer chain by sibling calls.
pub struct State {
    pub pc: Pc,
    pub base: Slot,
    pub machine: *mut Machine,
    /// What the op before passed on, if it did.
    pub last_float: MaybeUninit<f64>,
}

pub enum Flow {
    /// Go on with the following op.
    Next,
    /// The same, and pass on a result that has been stored, for the sake of a [chained](super::chain) op.
    NextWith(f64),
    /// Go on at the state's `pc`.
    Jumped,
    /// Run this same op as another opcode, which handles rarer cases.
    Via(Opcode),
    /// The same by way of a cold function, which surely keeps the way to it out of the hot path.
    Aside(Opcode),
    Slow(SlowPath),
    /// Code outside the loop has run, and says to go on here, in the machine's newest frame.
    Resume(Pc),
    /// Code outside the loop has failed.
    Fail(Error),
    /// Return from the loop.
    Leave,
}

impl From<Step> for Flow {
    #[inline(always)]
    fn from(step: Step) -> Self {
        step.map_or_else(Self::Fail, Self::Resume)
    }
}

/// One opcode.
pub trait Body {
    fn run(state: &mut State) -> Flow;
}

impl State {
    #[inline(always)]
    pub fn new(pc: Pc, base: Slot, machine: *mut Machine) -> Self {
        Self {
            pc,
            base,
            machine,
            last_float: MaybeUninit::uninit(),
        }
    }

    /// The state for the following op.
    #[inline(always)]
    pub fn advanced(&self, last_float: MaybeUninit<f64>) -> Self {
        Self {
            pc: self.pc.next(),
            last_float,
            ..*self
        }
    }

    /// The machine, which the caller must not keep across another call to this.
    #[inline(always)]
    pub fn machine<'a>(&self) -> &'a mut Machine {
        // SAFETY: the loop has the machine to itself while it runs.
        unsafe { &mut *self.machine }
    }

    #[inline(always)]
    pub fn a(&self) -> Slot {
        self.base.add_bytes(self.pc.a())
    }

    #[inline(always)]
    pub fn b(&self) -> Slot {
        self.base.add_bytes(self.pc.b())
    }

    #[inline(always)]
    pub fn c(&self) -> Slot {
        self.base.add_bytes(self.pc.c() as u32 as usize)
    }

    #[inline(always)]
    pub fn closure(&self) -> Gc<Closure> {
        Machine::closure_at(self.base)
    }

    /// Takes a forward jump, or does not.
    #[inline(always)]
    pub fn jump_if(&mut self, condition: bool) -> Flow {
        if !condition {
            return Flow::Next;
        }
        // A real branch can be predicted; a conditional move would make the fetch wait.
        self.pc = Pc(opaque(self.pc.target().0));
        Flow::Jumped
    }

    /// Goes on at `pc`, and counts a tick.
    #[inline(always)]
    pub fn tick_to(&mut self, pc: Pc) -> Flow {
        self.pc = pc;
        let fuel = &mut self.machine().clock.fuel;
        *fuel = fuel.wrapping_sub(1);
        if unlikely(*fuel < 0) {
            Flow::Slow(Machine::poll_before)
        } else {
            Flow::Jumped
        }
    }

    /// Hands the state to the machine, before code outside the loop runs.
    #[inline(always)]
    pub fn save(&self) {
        self.machine().frame.pc.set(self.pc);
    }

    /// Takes the state back, to go on at `pc`.
    #[inline(always)]
    pub fn load(machine: *mut Machine, pc: Pc) -> Self {
        let mut state = Self::new(pc, Slot::NOWHERE, machine);
        state.base = state.machine().frame.base.get();
        state
    }
}
