//! Starting a numeric `for` loop, with any start, limit and step.

use moonstep_compiler::number::{Number, float_to_integer};

use crate::engine::error::Result;
use crate::engine::interpreter::{Pc, Step};
use crate::engine::machine::Machine;
use crate::engine::value::{Raw, Slot};

/// The last value of an integer loop, unless it has no pass.
fn last_value(start: i64, limit: Number, step: i64) -> Option<i64> {
    let limit = match limit {
        Number::Integer(limit) => limit,
        Number::Float(limit) => match float_to_integer(if step > 0 {
            limit.floor()
        } else {
            limit.ceil()
        }) {
            Some(limit) => limit,
            None if limit > 0.0 => (step > 0).then_some(i64::MAX)?,
            None => (step < 0).then_some(i64::MIN)?,
        },
    };
    let has_pass = if step > 0 {
        start <= limit
    } else {
        start >= limit
    };
    let passes = limit.abs_diff(start) / step.unsigned_abs();
    has_pass.then(|| start.wrapping_add((passes as i64).wrapping_mul(step)))
}

impl Machine {
    fn loop_number(&mut self, slot: Slot, what: &str) -> Result<Number> {
        self.spend_on(slot.get())?;
        slot.get().to_number().ok_or_else(|| {
            let kind = self.type_name(slot.get());
            self.runtime_error(
                [
                    b"bad 'for' ",
                    what.as_bytes(),
                    b" (number expected, got ",
                    kind,
                    b")",
                ]
                .concat(),
            )
        })
    }

    /// Gives the state from `index` on the form that the loop's ops trust, and says whether the
    /// index is not past the limit.
    #[inline(always)]
    fn settle_numeric_loop(&mut self, index: Slot) -> Result<bool> {
        const ZERO_STEP: &str = "'for' step is zero";
        let (last, step) = (index.add(1), index.add(2));
        if let (Some(start), Some(step)) = (index.get().as_integer(), step.get().as_integer()) {
            if step == 0 {
                return Err(self.runtime_error(ZERO_STEP));
            }
            let limit = self.loop_number(last, "limit")?;
            let value = last_value(start, limit, step);
            return Ok(value.map(|value| last.set(Raw::integer(value))).is_some());
        }
        for (slot, what) in [(last, "limit"), (step, "step"), (index, "initial value")] {
            slot.set(Raw::float(self.loop_number(slot, what)?.to_float()));
        }
        if step.float() == 0.0 {
            return Err(self.runtime_error(ZERO_STEP));
        }
        let is_past = if step.float() > 0.0 {
            last.float() < index.float()
        } else {
            index.float() < last.float()
        };
        Ok(!is_past)
    }

    /// The same for a loop under way, whose state a script may have changed. It gives 1 or 0, since
    /// a `Result<bool>` comes back through memory, which would cost the handler its sibling call.
    #[inline(never)]
    pub fn resettle_numeric_loop(&mut self, index: Slot) -> Result<usize> {
        self.settle_numeric_loop(index).map(usize::from)
    }

    pub fn prepare_numeric_loop(&mut self, pc: Pc, base: Slot) -> Step {
        let index = base.add_bytes(pc.a());
        if !self.settle_numeric_loop(index)? {
            return Ok(pc.target());
        }
        index.add(3).set(index.get());
        Ok(pc.next())
    }
}
