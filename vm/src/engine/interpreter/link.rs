//! Gives each op its handler. Nothing else writes one, so nothing else can erase a mark.

use super::code::Code;
use super::dispatch::{fused, handler_of};
use super::opcodes::Opcode;

impl Code {
    pub(super) fn link(&self) {
        let Some(lowered) = self.lowered.get() else {
            return;
        };
        let marks = self.marks.borrow();
        let is_marked =
            |index: usize| cfg!(feature = "hook") && marks.binary_search(&(index as u32)).is_ok();
        for (index, (op, &opcode)) in lowered.ops.iter().zip(&lowered.opcodes).enumerate() {
            let handler = if is_marked(index) {
                handler_of(Opcode::Marked)
            } else {
                let second = lowered
                    .opcodes
                    .get(index + 1)
                    .filter(|_| !is_marked(index + 1));
                second
                    .and_then(|&second| fused(opcode, second))
                    .unwrap_or(handler_of(opcode))
            };
            // SAFETY: ops are only ever used through raw pointers, on one thread.
            unsafe { (*op.get()).handler = handler };
        }
    }
}

#[cfg(feature = "hook")]
impl super::FunctionCode {
    /// Has the hook called before each of these instructions, and no others of this function.
    /// All the others run exactly as they do without a hook.
    pub fn set_marks(
        &self,
        instructions: impl IntoIterator<Item = moonstep_compiler::InstructionIndex>,
    ) {
        let mut marks: Vec<_> = instructions.into_iter().collect();
        marks.sort_unstable();
        marks.dedup();
        let code = self.code();
        if *code.marks.borrow() != marks {
            code.marks.replace(marks);
            code.link();
        }
    }
}
