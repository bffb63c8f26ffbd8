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
    /// The function that it was made for, whose chunk keeps its strings alive.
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

/// A jump's target is a position among the steps.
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
    Answer { is_false: bool },
}

impl Guard {
    pub(super) fn is_for(&self, code: &Code) -> bool {
        self.function.0.ptr_eq(&code.chunk) && std::ptr::eq(self.function.1, code)
    }

    /// Nothing if it cannot tell. `base` is that of a frame of the guard's function.
    #[inline(always)]
    pub(super) fn is_false(&self, machine: &Machine, base: Slot) -> Option<bool> {
        let mut steps = self.steps.iter();
        loop {
            let jump_if = |condition: bool, target: usize, steps: &mut _| {
                if condition {
                    *steps = self.steps[target..].iter();
                }
            };
            match *steps.next()? {
                Step::Copy { to, from } => to.set(from.get(base)),
                Step::Upvalue { to, index } => {
                    to.set(Machine::closure_at(base).upvalue(index).slot().get())
                }
                Step::Globals { to } => to.set(machine.globals.into()),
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
                Step::LooseField {
                    to,
                    table,
                    ref name,
                } => to.set(loose_field(machine, table.get(base), name)?),
                Step::Index { to, table, key } => {
                    to.set(index(machine, table.get(base), key.get(base))?)
                }
                Step::Binary {
                    to,
                    operator,
                    left,
                    right,
                } => to.set(calculate(operator, left.get(base), right.get(base))?),
                Step::Unary { to, operator, from } => {
                    to.set(unary_plainly(operator, from.get(base))?)
                }
                Step::Compare {
                    comparison,
                    left,
                    right,
                    when,
                    target,
                } => {
                    jump_if(
                        compare_plainly(comparison, left.get(base), right.get(base))? == when,
                        target,
                        &mut steps,
                    );
                }
                Step::IsText {
                    value,
                    ref text,
                    when,
                    target,
                } => {
                    let is_same = value
                        .get(base)
                        .as_string()
                        .is_some_and(|string| string.bytes() == &**text);
                    jump_if(is_same == when, target, &mut steps);
                }
                Step::Test {
                    value,
                    when,
                    target,
                } => jump_if(value.get(base).is_truthy() == when, target, &mut steps),
                Step::Jump { target } => jump_if(true, target, &mut steps),
                Step::Answer { is_false } => return Some(is_false),
            }
        }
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

#[inline(never)]
fn loose_field(machine: &Machine, object: Raw, name: &[u8]) -> Option<Raw> {
    let key = machine.heap.existing_string(name);
    machine.get_plainly(object, |table| {
        key.map_or(Raw::NIL, |key| table.get_field(key))
    })
}

#[inline(never)]
fn index(machine: &Machine, object: Raw, key: Raw) -> Option<Raw> {
    machine.get_plainly(object, |table| table.get(key))
}

#[inline(never)]
fn calculate(operator: BinaryOperator, left: Raw, right: Raw) -> Option<Raw> {
    apply(operator, left.as_number()?, right.as_number()?)
        .ok()
        .map(Raw::from)
}
