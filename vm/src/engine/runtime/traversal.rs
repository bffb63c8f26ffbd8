//! Loops over `next`, which go by a cursor in the place of their closing value.

use crate::engine::error::Result;
use crate::engine::heap::Heap;
use crate::engine::object::{Cursor, Gc, Native, Role};
use crate::engine::value::{Raw, Slot};

/// The hidden state of a generic loop, by the slot of its iterator.
#[derive(Clone, Copy)]
pub struct LoopState(pub Slot);

impl LoopState {
    const CONTROL: usize = 2;
    const CLOSING: usize = 3;
    pub const SIZE: usize = 4;

    /// The state of the loop whose first visible variable is here.
    #[inline(always)]
    pub fn below(variables: Slot) -> Self {
        Self(variables.sub(Self::SIZE))
    }

    /// `next` and the cursor, if the loop's ops would take them for that.
    #[inline(always)]
    fn traversal(self) -> Option<(Gc<Native>, Cursor)> {
        let cursor = Cursor(self.0.add(Self::CLOSING).get().as_integer()? as u64);
        let iterator = self.0.get().as_native();
        (iterator.filter(|native| native.role == Role::Next)).map(|next| (next, cursor))
    }

    /// The values that the loop would have if it called its iterator.
    pub fn plain_values(self) -> [Raw; Self::SIZE] {
        let mut values = std::array::from_fn(|place| self.0.add(place).get());
        if let Some((_, cursor)) = self.traversal() {
            values[Self::CLOSING] = Raw::NIL;
            // A loop with more than two variables makes calls, and never moves its cursor.
            if let Some(table) = values[1].as_table().filter(|_| cursor != Cursor::START) {
                values[Self::CONTROL] = table.key_before(cursor);
            }
        }
        values
    }

    /// Has the loop go on by calls of its iterator.
    pub fn drop_cursor(self) {
        for (place, value) in self.plain_values().into_iter().enumerate() {
            self.0.add(place).set(value);
        }
    }

    /// For a loop that has no cursor: gives it an ordinary `next`, if it would take its closing
    /// value for one.
    #[inline(always)]
    pub fn disown_cursor(self, heap: &mut Heap) -> Result<()> {
        if let Some((next, _)) = self.traversal() {
            let plain = heap.native(next.function, Role::Ordinary, std::iter::empty())?;
            self.0.set(plain.into());
        }
        Ok(())
    }
}
