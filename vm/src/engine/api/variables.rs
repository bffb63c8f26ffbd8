//! Locals and upvalues by number, as the `debug` library reads and writes them.
//!
//! No write here can reach what the machine relies on. The slot of a running function's own value
//! is outside every frame's range, and the rest are listed in [`Reliance`].

use moonstep_compiler::{Instruction, InstructionIndex, Name, Proto, Register, Storage};

use super::{Activation, Context, Function, Thread, Value};
use crate::engine::error::Result;
use crate::engine::interpreter::Stub;
use crate::engine::object::{Gc, Role, Upvalue};
use crate::engine::value::{Raw, Slot};

/// A slot of an activation: a local variable, an extra argument or a temporary.
pub(crate) struct LocalSlot<'a> {
    pub name: Name,
    thread: Thread<'a>,
    /// Its place in the thread's stack, which may move.
    offset: usize,
    reliance: Option<Reliance>,
}

/// Why a slot may not take just any value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reliance {
    /// A native function checks its arguments once, and keeps its work in its slots.
    NativeWork,
    /// A numeric loop's ops do not check the types of its state.
    NumericLoop,
    /// A loop over `next` goes by a cursor, and not by its control value.
    Traversal,
    /// That cursor, which stands in the place of a nil.
    Cursor,
    /// A constructor adds its keys without looking for them first.
    Constructor,
}

impl Reliance {
    /// Finds the next instruction that cares about a register of the frame at `base`.
    fn of(proto: &Proto, at: InstructionIndex, register: Register, base: Slot) -> Option<Self> {
        for &instruction in &proto.instructions[at as usize..] {
            let place = |first: Register| register.wrapping_sub(first);
            match instruction {
                Instruction::ForLoop { base, .. } if place(base) < 3 => {
                    return Some(Self::NumericLoop);
                }
                Instruction::IteratorPrepare { base } if place(base) < 4 => return None,
                Instruction::IteratorCall { base: first, .. } if place(first) < 4 => {
                    let [iterator, closing] =
                        [0, 3].map(|n| base.add(usize::from(first) + n).get());
                    let is_next = iterator.as_native().is_some_and(|f| f.role == Role::Next);
                    return (is_next && closing.as_integer().is_some()).then_some(
                        match place(first) {
                            3 => Self::Cursor,
                            _ => Self::Traversal,
                        },
                    );
                }
                Instruction::InitField { table, .. } | Instruction::SetList { table, .. }
                    if table == register =>
                {
                    return Some(Self::Constructor);
                }
                Instruction::DataLoop { table, .. } if register >= table => {
                    return Some(Self::Constructor);
                }
                Instruction::IteratorLoop { .. } => {}
                _ if instruction.writes(register) => return None,
                _ => {}
            }
        }
        None
    }

    /// Why `old` may not become `new`, if it may not.
    fn objection(self, old: Raw, new: Raw) -> Option<&'static str> {
        Some(match self {
            Self::NumericLoop if old.tag == new.tag => return None,
            Self::NumericLoop => "cannot change the type of a numeric loop's state",
            Self::NativeWork => "cannot change a value that a native function is using",
            Self::Traversal | Self::Cursor => "cannot change the state of a loop over 'next'",
            Self::Constructor => "cannot change a table that is being constructed",
        })
    }
}

impl<'a> LocalSlot<'a> {
    fn slot(&self) -> Slot {
        self.thread.0.stack.get().add(self.offset)
    }

    /// Its value, or nil for one that no script may hold.
    pub fn value(&self) -> Value<'a> {
        match self.reliance {
            Some(Reliance::Cursor | Reliance::Constructor) => Value::NIL,
            _ => Value::new(self.slot().get()),
        }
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
            frame.above().base.get()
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
            thread: Thread::new(thread),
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
            return Some(found(slot, "(C temporary)".into(), reliance));
        };
        let register = Register::try_from(index).ok();
        let name = proto
            .locals_at(at)
            .find(|local| Some(&local.storage) == register.map(Storage::Register).as_ref())
            .filter(|_| !proto.is_stripped)
            .map_or_else(|| "(temporary)".into(), |local| local.name.clone());
        let reliance = register.and_then(|register| Reliance::of(proto, at, register, base));
        Some(found(slot, name, reliance))
    }

    /// Whether a register of a Lua function may now be given any value at all.
    pub(super) fn is_free(&self, activation: Activation, register: Register) -> bool {
        self.local(activation, i64::from(register) + 1)
            .is_some_and(|local| local.reliance.is_none())
    }

    /// Gives a slot a value, or raises the reason why it cannot have it.
    pub(crate) fn set_local<'a>(&'a self, local: &LocalSlot<'a>, value: Value<'a>) -> Result<()> {
        let (slot, thread) = (local.slot(), local.thread.0);
        if let Some(objection) = local
            .reliance
            .and_then(|reliance| reliance.objection(slot.get(), value.0))
        {
            return Err(self.error(objection));
        }
        self.machine()
            .before_register_store(thread, local.offset, value.0)?;
        slot.set(value.0);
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

    /// Gives an upvalue a value. A native function's is refused, since the function trusts it.
    pub(crate) fn set_upvalue_of<'a>(
        &'a self,
        function: Function<'a>,
        index: usize,
        value: Value<'a>,
    ) -> Result<()> {
        let upvalue = function
            .shared_upvalue(index)
            .ok_or_else(|| self.error("cannot change an upvalue of a native function"))?;
        self.machine().before_upvalue_store(upvalue, value.0)?;
        upvalue.slot().set(value.0);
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
            self.machine().before_change(closure)?;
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
