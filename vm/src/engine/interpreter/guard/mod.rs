//! Conditions that are tested without calling the hook.
//!
//! A guard is a simple expression, compiled against the registers of the frame that it is tested
//! in. It only ever answers "certainly false" or "ask the hook": a call, a metamethod function, an
//! allocation or an error is left to a full evaluation. So it needs no set-up, and changes nothing.

mod build;

use std::cell::{Cell, UnsafeCell};
use std::rc::Weak;

use moonstep_compiler::arithmetic::apply;
use moonstep_compiler::{BinaryOperator, Comparison, UnaryOperator};

pub use build::GuardInput;

use super::code::{Chunk, Code};
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, StringObject};
use crate::engine::runtime::{compare_plainly, unary_plainly};
use crate::engine::value::{Raw, Slot};

/// A condition on a mark. While it is certainly false, the hook is not called.
pub struct Guard {
    /// The function that it was made for, if any, whose chunk keeps its strings alive.
    function: (Weak<Chunk>, *const Code),
    steps: Box<[Step]>,
    /// Temporaries and constants. The steps hold their addresses.
    _slots: Vec<UnsafeCell<Raw>>,
}

/// A register of the frame or one of the guard's own slots, found without a branch.
#[derive(Clone, Copy)]
struct Place {
    /// All ones for a register.
    base_mask: usize,
    offset: usize,
}

impl Place {
    #[inline(always)]
    fn get(self, base: Slot) -> Raw {
        let address = (base.address().expose_provenance() & self.base_mask) + self.offset;
        Slot::at(std::ptr::with_exposed_provenance_mut(address)).get()
    }
}

/// A jump's target is a position among the steps. Going past the last means false.
#[rustfmt::skip]
#[repr(u8)]
enum Step {
    Copy { to: Slot, from: Place },
    Upvalue { to: Slot, index: usize },
    Globals { to: Slot },
    Field { to: Slot, table: Place, key: Gc<StringObject>, hint: Cell<usize> },
    /// A field whose name the chunk does not have, and which may come and go in the heap.
    LooseField { to: Slot, table: Place, name: Box<[u8]> },
    Index { to: Slot, table: Place, key: Place },
    Binary { to: Slot, operator: BinaryOperator, left: Place, right: Place },
    Unary { to: Slot, operator: UnaryOperator, from: Place },
    Compare { comparison: Comparison, left: Place, right: Place, when: bool, target: usize },
    IsText { value: Place, text: Box<[u8]>, when: bool, target: usize },
    Test { value: Place, when: bool, target: usize },
    Jump { target: usize },
    AskHook,
}

impl Guard {
    pub(super) fn is_for(&self, code: &Code) -> bool {
        self.function.0.ptr_eq(&code.chunk) && std::ptr::eq(self.function.1, code)
    }

    pub(in crate::engine) fn refutes_values(
        &self,
        machine: &Machine,
        mut values: [Raw; Self::VALUES],
    ) -> bool {
        let base = Slot::at(values.as_mut_ptr().cast());
        self.function.1.is_null() && self.refute(machine, base).is_some()
    }

    /// Something if the condition is certainly false. `base` is that of a frame of the guard's function.
    #[inline(always)]
    pub(super) fn refute(&self, machine: &Machine, base: Slot) -> Option<()> {
        let mut position = 0;
        // So few cases make plain branches, which cost less than a jump through a table.
        while let Some(step) = self.steps.get(position) {
            position += 1;
            match *step {
                Step::Field {
                    to,
                    table,
                    key,
                    ref hint,
                } => {
                    let object = table.get(base);
                    match object
                        .as_table()
                        .and_then(|table| table.field_at(hint.get(), key))
                    {
                        Some(entry) if !entry.value().is_nil() => to.set(entry.value()),
                        _ => to.set(search_field(machine, object, key, hint)?),
                    }
                }
                Step::Unary {
                    to,
                    operator: UnaryOperator::Negate,
                    from,
                } => {
                    to.set(unary_plainly(UnaryOperator::Negate, from.get(base))?);
                }
                Step::Compare {
                    comparison,
                    left,
                    right,
                    when,
                    target,
                } => {
                    if compare_plainly(comparison, left.get(base), right.get(base))? == when {
                        position = target;
                    }
                }
                _ => position = step.take(machine, base, position)?,
            }
        }
        Some(())
    }
}

impl Step {
    /// Takes one of the rarer steps, and returns the position of the one to take next.
    #[inline(never)]
    fn take(&self, machine: &Machine, base: Slot, next: usize) -> Option<usize> {
        let jump_if = |condition: bool, target: usize| Some(if condition { target } else { next });
        match *self {
            Self::Copy { to, from } => to.set(from.get(base)),
            Self::Upvalue { to, index } => {
                to.set(Machine::closure_at(base).upvalue(index).slot().get())
            }
            Self::Globals { to } => to.set(machine.globals.into()),
            Self::LooseField {
                to,
                table,
                ref name,
            } => {
                let key = machine.heap.existing_string(name);
                to.set(machine.get_plainly(table.get(base), |table| {
                    key.map_or(Raw::NIL, |key| table.get_field(key))
                })?);
            }
            Self::Index { to, table, key } => {
                to.set(machine.get_plainly(table.get(base), |table| table.get(key.get(base)))?)
            }
            Self::Binary {
                to,
                operator,
                left,
                right,
            } => {
                to.set(
                    apply(
                        operator,
                        left.get(base).as_number()?,
                        right.get(base).as_number()?,
                    )
                    .ok()?
                    .into(),
                );
            }
            Self::Unary { to, operator, from } => to.set(unary_plainly(operator, from.get(base))?),
            Self::IsText {
                value,
                ref text,
                when,
                target,
            } => {
                let is_same = value
                    .get(base)
                    .as_string()
                    .is_some_and(|string| string.bytes() == &**text);
                return jump_if(is_same == when, target);
            }
            Self::Test {
                value,
                when,
                target,
            } => return jump_if(value.get(base).is_truthy() == when, target),
            Self::Jump { target } => return Some(target),
            Self::AskHook | Self::Field { .. } | Self::Compare { .. } => return None,
        }
        Some(next)
    }
}

#[inline(never)]
fn search_field(
    machine: &Machine,
    object: Raw,
    key: Gc<StringObject>,
    hint: &Cell<usize>,
) -> Option<Raw> {
    machine.get_plainly(object, |table| {
        table.search_field(key, |position| hint.set(position))
    })
}
