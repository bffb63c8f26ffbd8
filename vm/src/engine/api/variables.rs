//! Locals and upvalues by number, as the `debug` library reads and writes them.
//!
//! A script may write whatever it can read. What the machine relies on is either put back in its
//! checks first, as listed in [`Reliance`], or is no slot of an activation: a running function's own
//! value, the registers of a data loop, and what a host program is working with.

use moonstep_compiler::{Instruction, InstructionIndex, Name, Proto, Register, Storage};

use super::{Activation, Context, Function, Value};
use crate::engine::error::Result;
use crate::engine::interpreter::Stub;
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Upvalue};
use crate::engine::runtime::LoopState;
use crate::engine::value::{Raw, Slot};

/// A slot of an activation: a local variable, an extra argument or a temporary.
pub(crate) struct LocalSlot<'a> {
    pub name: Name,
    activation: Activation<'a>,
    /// Its place in the thread's stack, which may move.
    offset: usize,
    reliance: Option<Reliance>,
}

/// What takes a slot's value on trust.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reliance {
    /// A native function may have borrowed it, if a debugger has stopped that in its work.
    NativeWork,
    /// A numeric loop's ops do not check the types of its state.
    NumericLoop,
    /// A generic loop may go by a cursor. The slot is at this place in its state.
    GenericLoop(usize),
    /// A constructor takes its table to have no other keys, and no metatable.
    Constructor,
}

impl Reliance {
    /// Finds the next instruction that cares about a register.
    fn of(proto: &Proto, at: InstructionIndex, register: Register) -> Option<Self> {
        for &instruction in &proto.instructions[at as usize..] {
            let place = |first: Register| usize::from(register.wrapping_sub(first));
            match instruction {
                Instruction::ForLoop { base, .. } if place(base) < 3 => {
                    return Some(Self::NumericLoop);
                }
                Instruction::IteratorPrepare { base } if place(base) < LoopState::SIZE => {
                    return None;
                }
                Instruction::IteratorCall { base, .. } if place(base) < LoopState::SIZE => {
                    return Some(Self::GenericLoop(place(base)));
                }
                Instruction::InitField { table, .. } | Instruction::SetList { table, .. }
                    if table == register =>
                {
                    return Some(Self::Constructor);
                }
                Instruction::IteratorLoop { .. } => {}
                _ if instruction.writes(register) => return None,
                _ => {}
            }
        }
        None
    }
}

impl<'a> LocalSlot<'a> {
    fn slot(&self) -> Slot {
        self.activation.thread.stack.get().add(self.offset)
    }

    fn make_code_wary(&self) {
        let closure = Machine::closure_at(self.activation.frame.base.get());
        closure.code().make_wary();
    }

    /// Its value, which a script may then do anything to.
    pub fn value(&self) -> Value<'a> {
        if self.reliance == Some(Reliance::Constructor) {
            self.make_code_wary();
        }
        Value::new(match self.reliance {
            Some(Reliance::GenericLoop(place)) => {
                LoopState(self.slot().sub(place)).plain_values()[place]
            }
            _ => self.slot().get(),
        })
    }
}

impl Context {
    /// Where the slots that are an activation's own end.
    fn end_of(&self, activation: Activation) -> Slot {
        let (machine, frame) = (self.machine(), activation.frame);
        if frame == machine.newest_frame(activation.thread) {
            if activation.thread == machine.thread {
                machine.top
            } else {
                activation.thread.top.get()
            }
        } else if frame.above().is_function() {
            frame.base.get().add_bytes(frame.pc.get().a())
        } else {
            let is_handler = frame.above().pc.get().stub() == Some(Stub::Handler);
            frame.above().base.get().sub(is_handler.into())
        }
    }

    /// An activation's slot, counting from 1; or its extra argument, counting from -1.
    pub(crate) fn local<'a>(
        &'a self,
        activation: Activation<'a>,
        number: i64,
    ) -> Option<LocalSlot<'a>> {
        let (frame, thread) = (activation.frame, activation.thread);
        let (base, running) = (frame.base.get(), frame.instruction());
        let index = usize::try_from(number.unsigned_abs().checked_sub(1)?).ok()?;
        let found = |slot: Slot, name: Name, reliance| LocalSlot {
            name,
            activation,
            offset: slot.since(thread.stack.get()),
            reliance,
        };
        if number < 0 {
            let count = running.map_or(0, |_| frame.extra.get() as usize);
            return (index < count)
                .then(|| found(base.sub(count + 1).add(index), "(vararg)".into(), None));
        }
        if index >= self.end_of(activation).max(base).since(base) {
            return None;
        }
        let slot = base.add(index);
        let Some((proto, at)) = running else {
            // A hook sees a native function only before it starts and after it ends.
            let is_at_work = self.hook_stub_above(activation).is_none();
            let reliance = is_at_work.then_some(Reliance::NativeWork);
            return (!is_at_work || !activation.is_hosts())
                .then(|| found(slot, "(C temporary)".into(), reliance));
        };
        if (proto.data_table(at)).is_some_and(|table| index > table.into()) {
            return None;
        }
        let register = Register::try_from(index).ok();
        let name = proto
            .locals_at(at)
            .find(|local| Some(&local.storage) == register.map(Storage::Register).as_ref())
            .filter(|_| !proto.is_stripped)
            .map_or_else(|| "(temporary)".into(), |local| local.name.clone());
        let reliance = register.and_then(|register| Reliance::of(proto, at, register));
        Some(found(slot, name, reliance))
    }

    /// Whether a register of a Lua function may now be given any value at all.
    pub(super) fn is_free(&self, activation: Activation, register: Register) -> bool {
        self.local(activation, i64::from(register) + 1)
            .is_some_and(|local| local.reliance.is_none())
    }

    /// Gives a slot a value.
    pub(crate) fn set_local<'a>(&'a self, local: &LocalSlot<'a>, value: Value<'a>) -> Result<()> {
        if local.reliance == Some(Reliance::NativeWork) {
            self.check_native_change()?;
        }
        let (slot, thread) = (local.slot(), local.activation.thread);
        self.machine()
            .before_register_store(thread, local.offset, value.0)?;
        match local.reliance {
            Some(Reliance::NumericLoop | Reliance::Constructor) => local.make_code_wary(),
            Some(Reliance::GenericLoop(place)) => {
                let state = LoopState(slot.sub(place));
                state.drop_cursor();
                slot.set(value.0);
                return state.disown_cursor(&mut self.machine().heap);
            }
            Some(Reliance::NativeWork) | None => {}
        }
        slot.set(value.0);
        Ok(())
    }

    /// A native function lets go of its values before a script's code runs, but not before a
    /// debugger's does.
    fn check_native_change(&self) -> Result<()> {
        if self.machine().is_in_hook {
            return Err(self.error("cannot change a native function's values at a stop"));
        }
        Ok(())
    }

    /// The frame from which a script's hook has been called about this activation, if it has.
    pub(super) fn hook_stub_above(
        &self,
        activation: Activation,
    ) -> Option<crate::engine::object::FramePointer> {
        Some(activation.frame.above()).filter(|&above| {
            above <= self.machine().newest_frame(activation.thread)
                && above.pc.get().stub() == Some(Stub::Hook)
        })
    }

    /// Gives an upvalue a value. The function must have that upvalue.
    pub(crate) fn set_upvalue_of<'a>(
        &'a self,
        function: Function<'a>,
        index: usize,
        value: Value<'a>,
    ) -> Result<()> {
        if let Some(native) = function.0.as_native() {
            self.check_native_change()?;
            let machine = self.machine();
            machine.before_change(native)?;
            machine.before_relink(machine.registry.into())?;
            native.upvalue(index).set(value.0);
        } else if let Some(upvalue) = function.shared_upvalue(index) {
            self.machine().before_upvalue_store(upvalue, value.0)?;
            upvalue.slot().set(value.0);
        }
        Ok(())
    }

    /// Makes an upvalue of one Lua function that of another, if both exist.
    pub(crate) fn join_upvalues<'a>(
        &'a self,
        (function, index): (Function<'a>, usize),
        (owner, owners_index): (Function<'a>, usize),
    ) -> Result<()> {
        if let (Some(closure), Some(upvalue)) =
            (function.0.as_closure(), owner.shared_upvalue(owners_index))
        {
            self.machine().before_relink(closure.into())?;
            closure.replace_upvalue(index, upvalue);
        }
        Ok(())
    }
}

impl Activation<'_> {
    /// Whether a register holds a variable of the script's, and so stays free until its scope ends.
    pub(super) fn has_variable_in(self, register: Register) -> bool {
        self.frame.instruction().is_some_and(|(proto, at)| {
            (proto.locals_at(at))
                .any(|local| local.storage == Storage::Register(register) && !local.is_hidden())
        })
    }
}

impl<'a> Function<'a> {
    fn shared_upvalue(self, index: usize) -> Option<Gc<Upvalue>> {
        self.0.as_closure()?.upvalues().nth(index)
    }

    /// A light userdata that is the same for two upvalues only if they are one variable.
    pub(crate) fn upvalue_identity(self, index: usize) -> Option<Value<'a>> {
        /// Above the serials of objects and of strings.
        const INDEX_SHIFT: u32 = 49;
        self.upvalues().nth(index)?;
        let number = match self.shared_upvalue(index) {
            Some(upvalue) => upvalue.header.serial(),
            None => Value::from(self).serial()? | (index as u64 + 1) << INDEX_SHIFT,
        };
        Some(Value::new(Raw::light_user_data(number)))
    }
}
