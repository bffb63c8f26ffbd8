//! Code whose hidden registers a script has reached through the `debug` library.
//!
//! A numeric loop's op trusts the types of its state. A constructor adds its keys without looking
//! for them first, and may pass over its table as one with no class. A *wary* function has ops that
//! check instead. It stays so, since they do just the same to registers that nobody has touched, and
//! an earlier moment may be restored.

use super::code::Code;
use super::opcodes::Opcode;

impl Code {
    pub(in crate::engine) fn make_wary(&self) {
        if self.is_wary.replace(true) {
            return;
        }
        let lowered = self.lowered.get().into_iter();
        for opcode in lowered.flat_map(|lowered| &lowered.opcodes) {
            opcode.set(self.as_wary(opcode.get()));
        }
        self.link();
    }

    /// The opcode that stands for this one in this function.
    #[inline(always)]
    pub(super) fn as_wary(&self, opcode: Opcode) -> Opcode {
        match opcode {
            _ if !self.is_wary.get() => opcode,
            Opcode::ForLoop => Opcode::WaryLoop,
            Opcode::InitField | Opcode::FollowedOwnIndex | Opcode::BornOwnIndex => Opcode::SetField,
            Opcode::PassingInit | Opcode::BornInit => Opcode::FollowedStore,
            Opcode::FollowedInitLink => Opcode::FollowedLink,
            Opcode::PassingList | Opcode::PassingListOpen | Opcode::BornList => {
                Opcode::FollowedList
            }
            _ => opcode,
        }
    }
}
