//! Proving which activation made a closure, so as to reach the locals that it did not capture.
//!
//! A closure does not record its maker, and another call of the same function, or another pass of
//! a loop, has other variables of the same names. There are three proofs: the closure still shares
//! a variable with the activation; the activation still holds the closure where it put it; or the
//! function is a main chunk that can only run once.

use std::sync::Arc;

use moonstep_compiler::{
    Capture, Constant, Instruction, InstructionIndex, Local, Proto, Register, Storage,
};
use moonstep_vm::inspect::{Context, FunctionCode, Thread};

use super::frames::{Level, levels_around};
use crate::chunks::stop_points::stop_point_at;

/// The instruction that makes a function's closures.
pub(crate) struct Definition {
    pub parent: FunctionCode,
    child: Arc<Proto>,
    instruction: InstructionIndex,
    /// Where it puts them.
    register: Register,
}

/// An activation that made a closure.
#[derive(Clone, Copy)]
pub(crate) struct Maker<'a> {
    pub level: Level<'a>,
    /// The variables in the registers below this have not left their scope since.
    unchanged: usize,
}

impl Definition {
    /// There is none for a main chunk.
    pub fn of(code: &FunctionCode) -> Option<Self> {
        let parent = code.parent()?;
        let proto = parent.proto();
        let (instruction, register) =
            (0..)
                .zip(&proto.instructions)
                .find_map(|(index, instruction)| match *instruction {
                    Instruction::Closure { to, child, .. }
                        if Arc::ptr_eq(&proto.children[child as usize], code.proto()) =>
                    {
                        Some((index, to))
                    }
                    _ => None,
                })?;
        Some(Self {
            parent,
            child: Arc::clone(code.proto()),
            instruction,
            register,
        })
    }

    /// The parent's locals that the function could name, the oldest first.
    pub fn locals(&self) -> impl Iterator<Item = &Local> {
        let proto = self.parent.proto();
        let own = proto.locals.iter().filter(|local| self.is_own_name(local));
        proto
            .locals_at(self.instruction)
            .filter(|local| !local.is_hidden())
            .chain(own)
    }

    /// Whether `local` is the `f` of `local function f`, which is in scope before it is live. The
    /// code is that of `local f = function`, where it is not.
    fn is_own_name(&self, local: &Local) -> bool {
        let child = &self.child;
        if local.start != self.instruction + 1 || local.storage != Storage::Register(self.register)
        {
            return false;
        }
        if child.first_line < child.last_line {
            // Only the first form's stop point ends with the function's header.
            let statement = stop_point_at(self.parent.proto(), self.instruction);
            return statement.is_some_and(|statement| statement.last_line < child.last_line);
        }
        // On one line the forms differ only if the function uses the name.
        match child
            .upvalues
            .iter()
            .find(|upvalue| upvalue.name == local.name)
        {
            Some(upvalue) => upvalue.capture == Capture::Local(self.register),
            None => !child
                .constants
                .contains(&Constant::String(local.name.as_bytes().into())),
        }
    }

    /// The activation that made the closure which `inner` runs, if that can be proved.
    pub fn maker_of<'a>(&self, context: &'a Context, inner: Level<'a>) -> Option<Maker<'a>> {
        let closure = inner.activation.function();
        activations_of(context, inner.thread, &self.parent).find_map(|level| {
            let activation = level.activation;
            let is_held = activation.register(self.register) == Some(closure.into())
                && activation
                    .instruction()
                    .is_some_and(|now| self.is_undisturbed(now));
            let upvalues = 0..self.child.upvalues.len();
            let shared =
                upvalues.filter_map(|index| activation.register_shared_with(closure, index));
            let highest = shared.chain(is_held.then_some(self.register)).max()?;
            Some(Maker {
                level,
                unchanged: usize::from(highest) + 1,
            })
        })
    }

    /// Whether at `now` the closure's register must hold what this instruction last put there.
    fn is_undisturbed(&self, now: InstructionIndex) -> bool {
        let since = self.instruction + 1..=now;
        let instructions = (0..).zip(&self.parent.proto().instructions);
        let mut jumps_in = instructions
            .filter(|(_, other)| other.target().is_some_and(|target| since.contains(&target)));
        // A loop that comes back from further on brings all that it writes.
        let mut end = now;
        let is_bypassed = jumps_in.any(|(index, _)| {
            end = end.max(index);
            index < self.instruction
        });
        let between = self
            .parent
            .proto()
            .instructions
            .get(*since.start() as usize..end as usize);
        !is_bypassed
            && between
                .is_some_and(|between| !between.iter().any(|other| other.writes(self.register)))
    }
}

impl<'a> Maker<'a> {
    /// An activation of which nothing more is known.
    pub fn unrelated(level: Level<'a>) -> Self {
        Self {
            level,
            unchanged: 0,
        }
    }

    /// Whether `local` is the very variable that it was when the closure was made.
    pub fn still_has(self, local: &Local, register: Register) -> bool {
        let activation = self.level.activation;
        let (Some(code), Some(now)) = (activation.code(), activation.instruction()) else {
            return false;
        };
        // A loop's own variable starts where the loop jumps to, but so may one just before a loop.
        let later = &code.proto().instructions[local.start as usize..];
        let is_in_loop = (local.start..).zip(later).any(|(index, instruction)| {
            instruction.target().is_some_and(|target| {
                target < local.start || (target == local.start && index >= local.end)
            })
        });
        (local.start..local.end).contains(&now)
            && (usize::from(register) < self.unchanged || !is_in_loop)
    }
}

/// The activation of a main chunk that the host, `require` or `dofile` loaded and ran, and so
/// nothing else can have called.
pub(crate) fn only_run<'a>(context: &'a Context, code: &FunctionCode) -> Option<Maker<'a>> {
    if code.parent().is_some() {
        return None;
    }
    let mut runs = activations_of(context, context.running_thread(), code);
    let level = runs
        .next()
        .filter(|level| !level.activation.is_tail_call())?;
    let mut callers = context
        .activations(level.thread)
        .skip(level.address.level + 1);
    let caller = callers.next()?.function();
    let is_host = callers.next().is_none() && level.thread.id() == context.main_thread().id();
    let is_loader = || {
        matches!(
            context.library_name(caller).as_deref(),
            Some(b"require" | b"dofile")
        )
    };
    (runs.next().is_none() && (is_host || is_loader())).then(|| Maker::unrelated(level))
}

fn activations_of<'a>(
    context: &'a Context,
    thread: Thread<'a>,
    code: &FunctionCode,
) -> impl Iterator<Item = Level<'a>> {
    levels_around(context, thread)
        .filter(move |level| level.activation.code().as_ref() == Some(code))
}
