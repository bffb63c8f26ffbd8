//! Extra arguments.
//!
//! They stay where the caller put them. The function and its parameters are copied above them,
//! and the frame starts there.

use super::{MANY_VALUES, VALUES_PER_TICK};
use crate::engine::interpreter::{Pc, Step};
use crate::engine::machine::Machine;
use crate::engine::value::{SLOT_SIZE, Slot};

impl Machine {
    /// Returns the frame's new base, unless the stack has no room for it.
    #[inline(always)]
    pub fn try_set_varargs_aside(&mut self, base: Slot) -> Option<Slot> {
        let code = Self::closure_at(base).code();
        let (first, top) = (base.add_bytes(code.parameter_bytes), self.top);
        if top <= first {
            return Some(base);
        }
        let new_base = top.add(1);
        self.has_stack_for(new_base, code).then(|| {
            base.sub(1).copy_to(top, first.since(base) + 1);
            base.clear_until(first);
            self.frame.base.set(new_base);
            self.frame.extra.set(top.since(first) as u32);
            new_base
        })
    }

    pub fn set_varargs_aside(&mut self, pc: Pc, base: Slot) -> Step {
        let slots = 1 + Self::closure_at(base).code().frame_bytes / SLOT_SIZE;
        self.with_room(move |machine| machine.reserve(machine.top, slots))?;
        self.try_set_varargs_aside(self.frame.base.get())
            .expect("there is room now");
        Ok(pc.next())
    }

    /// Does a `Vararg` op, unless the values are many, or the stack has no room for them.
    #[inline(always)]
    pub fn try_copy_varargs(&mut self, pc: Pc, base: Slot) -> bool {
        let wanted = self.varargs_wanted(pc);
        let fits = wanted < MANY_VALUES && base.add_bytes(pc.a()).add(wanted) <= self.stack_end;
        if fits {
            self.place_varargs(Slot::copy_to, base, base.add_bytes(pc.a()), wanted);
        }
        fits
    }

    pub fn copy_varargs(&mut self, pc: Pc, base: Slot) -> Step {
        let wanted = self.varargs_wanted(pc);
        self.spend_in_op(wanted / VALUES_PER_TICK)?;
        let to = self.with_room(move |machine| machine.reserve(base.add_bytes(pc.a()), wanted))?;
        self.place_varargs(Slot::move_to, self.frame.base.get(), to, wanted);
        Ok(pc.next())
    }

    #[inline(always)]
    fn varargs_wanted(&self, pc: Pc) -> usize {
        usize::try_from(pc.c()).unwrap_or(self.frame.extra.get() as usize)
    }

    #[inline(always)]
    fn place_varargs(
        &mut self,
        copy: impl Fn(Slot, Slot, usize),
        base: Slot,
        to: Slot,
        wanted: usize,
    ) {
        let count = self.frame.extra.get() as usize;
        copy(base.sub(1 + count), to, count.min(wanted));
        to.add(count).clear_until(to.add(wanted));
        self.top = to.add(wanted);
    }
}
