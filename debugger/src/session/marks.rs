//! Keeping the loaded code's marks in step with the breakpoints, the watches and the step.

use std::rc::Rc;

use moonstep_compiler::InstructionIndex;
use moonstep_vm::inspect::{Chunk, FunctionCode, Mark, Paused};

use super::{Notice, Session};
use crate::stack::frames::Level;
use crate::step::{Reach, Step, Terrain};
use crate::timeline::{Purpose, Seek};
use crate::{Breakpoint, BreakpointId, Error};

impl Session {
    /// Takes note of a chunk, and binds the breakpoints in it.
    pub(crate) fn adopt(&mut self, chunk: &Rc<Chunk>) {
        if self.views.drop_dead() {
            self.breakpoints.drop_dead_sites();
        }
        if let Err(error) = self.views.add(chunk, self.reads_source_maps)
            && error.to_string() != self.last_warning
            && self.timeline.newest.is_none()
        {
            self.last_warning = error.to_string();
            self.notices.push(Notice::Warning(error.to_string()));
        }
        let changed = self.breakpoints.bind(chunk, &self.views.of(chunk), 0);
        self.notices
            .extend(changed.into_iter().map(Notice::Changed));
        chunk.functions().for_each(|code| self.mark(&code));
    }

    /// The hook is not told of the chunks that were there before it, or that an evaluation loads.
    pub(crate) fn adopt_unknown(&mut self, paused: &Paused) {
        for chunk in paused.chunks() {
            if self.views.get(&chunk).is_none() {
                self.adopt(&chunk);
            }
        }
    }

    /// Binds the breakpoint that has just been added.
    pub(crate) fn bind_newest(&mut self, id: BreakpointId) -> Result<Breakpoint, Error> {
        self.restart_tally(id)?;
        for (chunk, view) in self.views.live() {
            self.breakpoints.bind(&chunk, view, id);
        }
        self.mark_each(self.functions_of(id));
        self.breakpoint(id).cloned()
    }

    /// The functions whose marks a breakpoint or a watch has a part in.
    pub(super) fn functions_of(&self, id: BreakpointId) -> Vec<FunctionCode> {
        let watches = || self.local_watches.iter().filter(|watch| watch.id == id);
        let is_watch = watches().next().is_some();
        let has_part = |code: &FunctionCode| {
            self.breakpoints.is_bound_in(id, code.proto())
                || (is_watch && watches().any(|watch| watch.tracker.is_in(code)))
        };
        let mut functions = Vec::new();
        for (chunk, _) in self.views.live() {
            functions.extend(chunk.functions().filter(has_part));
        }
        functions
    }

    /// The globs have changed.
    pub(super) fn review_skips(&self) {
        for (_, view) in self.views.live() {
            view.skipped.borrow_mut().clear();
        }
        self.mark_all();
    }

    /// Returns the old step, whose marks are gone.
    pub(crate) fn replace_step(&mut self, step: Step) -> Step {
        let old = std::mem::replace(&mut self.step, step);
        for reach in [old.reach(&self.step), self.step.reach(&old)] {
            match reach {
                Reach::Nowhere => {}
                Reach::Function(code) => self.mark(&code),
                Reach::Everywhere => self.mark_all(),
            }
        }
        old
    }

    pub(super) fn mark_each(&self, functions: Vec<FunctionCode>) {
        functions.iter().for_each(|code| self.mark(code));
    }

    pub(super) fn mark_all(&self) {
        for (chunk, _) in self.views.live() {
            chunk.functions().for_each(|code| self.mark(&code));
        }
    }

    /// The one place that decides at which of a function's instructions the hook is called.
    pub(crate) fn mark(&self, code: &FunctionCode) {
        if self.timeline.is_close {
            return code.set_marks(0..code.proto().instructions.len() as InstructionIndex);
        }
        let watches = self.local_watches.iter();
        let watches = watches.filter(|watch| watch.tracker.is_in(code) && self.follows(watch));
        let goal = match &self.timeline.seek {
            Some(Seek {
                is_open: true,
                purpose: Purpose::Scan(scan),
                ..
            }) => scan.goal.marks(code, &self.views),
            _ => Vec::new(),
        };
        let others = watches
            .flat_map(|watch| watch.marks())
            .chain(self.field_watches.iter().flat_map(|it| it.marks(code)))
            .chain(self.step.marks(code, self.terrain()))
            .chain(goal)
            .map(Mark::from);
        code.set_marks(self.breakpoints.marks(code.proto()).chain(others));
    }

    fn terrain(&self) -> Terrain<'_> {
        Terrain {
            views: &self.views,
            skips: &self.skips,
        }
    }

    /// Whether a plain step would stop in this frame.
    pub(crate) fn is_users_own(&self, level: Level) -> bool {
        self.terrain().is_users_own(level)
    }
}
