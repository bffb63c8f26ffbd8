//! Measuring the parser's work and memory against its budget.

use super::Parser;
use crate::budget::{POLL_INTERVAL, vector_bytes};
use crate::error::Result;

impl Parser<'_> {
    /// Every loop that takes tokens comes by here.
    #[inline]
    pub(super) fn keep_to_budget(&mut self) -> Result {
        if self.unmeasured() < POLL_INTERVAL as usize {
            return Ok(());
        }
        self.measure()
    }

    /// How many bytes have been read since the last measurement.
    #[inline]
    pub(super) fn unmeasured(&self) -> usize {
        self.lexer.span().end - self.measured_at
    }

    /// The size of the tables that it works in, with the names and strings.
    fn workspace_bytes(&self) -> usize {
        let functions = (self.enclosing.iter().chain(&self.spare)).chain([&self.function]);
        self.lexer.byte_size()
            + self.tree.byte_size()
            + functions
                .map(|function| function.byte_size())
                .sum::<usize>()
            + vector_bytes(&self.variables)
            + vector_bytes(&self.bindings)
    }

    #[cold]
    pub(super) fn measure(&mut self) -> Result {
        // The thread's workspace is not this compilation's, and its size depends on earlier ones.
        let working = if self.is_small {
            self.lexer.symbols().shared_bytes
        } else {
            self.workspace_bytes()
        };
        let bytes =
            working + self.finished_bytes + self.significant.as_ref().map_or(0, vector_bytes);
        let work = self.unmeasured();
        self.measured_at += work;
        self.meter.report(work, bytes)?;
        self.lexer.allow(self.meter.budget.memory - bytes);
        Ok(())
    }
}
