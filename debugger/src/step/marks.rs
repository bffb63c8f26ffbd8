//! Choosing the instructions that a step marks.

use moonstep_compiler::{InstructionIndex, StopPoint};
use moonstep_vm::inspect::FunctionCode;

use super::{Move, Step};
use crate::Reason;
use crate::chunks::skips::Skips;
use crate::chunks::stop_points::stop_points;
use crate::chunks::view::{Line, View, Views};
use crate::stack::frames::Level;

/// What a step needs to know of the sources.
#[derive(Clone, Copy)]
pub(crate) struct Terrain<'a> {
    pub views: &'a Views,
    pub skips: &'a Skips,
}

impl Terrain<'_> {
    /// Whether it is Lua code that is neither stripped, skipped nor made up by a generator.
    pub fn is_users_own(self, level: Level) -> bool {
        level.steppable_code().is_some_and(|code| {
            let view = self.views.of(code.chunk());
            let source = level.line(&code, &view).source;
            let is_made_up = source == Line::OWN && view.sources.len() > 1;
            !(self.skips.cover(&view, source) || is_made_up)
        })
    }
}

/// The functions in which a step marks anything.
pub(crate) enum Reach {
    Nowhere,
    Function(FunctionCode),
    Everywhere,
}

impl Step {
    fn is_plainly_into(&self) -> bool {
        self.kind == Move::Into && self.reason == Reason::Step && self.goals.is_none()
    }

    /// What stands in for it while the program is stopped. One step into calls is often followed by
    /// another, so the marks that it has all over the program stay.
    pub fn at_rest(&self) -> Self {
        if self.is_plainly_into() {
            Self::unanchored(Move::Into, Reason::Step)
        } else {
            Self::none()
        }
    }

    /// Where its marks may differ from those of the `other`, and differ because of it.
    pub fn reach(&self, other: &Self) -> Reach {
        match (self.kind, &self.code) {
            (_, code) if self.is_plainly_into() && other.is_plainly_into() => {
                code.clone().map_or(Reach::Nowhere, Reach::Function)
            }
            (Move::Into | Move::Until { .. }, _) => Reach::Everywhere,
            (Move::Over, Some(code)) => Reach::Function(code.clone()),
            _ => Reach::Nowhere,
        }
    }

    /// The instructions of `code` at which the step may stop.
    pub fn marks(&self, code: &FunctionCode, terrain: Terrain) -> Vec<InstructionIndex> {
        self.marks_among(stop_points(code.proto()), code, terrain)
    }

    pub(super) fn has_mark(
        &self,
        point: &StopPoint,
        code: &FunctionCode,
        terrain: Terrain,
    ) -> bool {
        (self.marks_among([point].into_iter(), code, terrain)).contains(&point.instruction)
    }

    /// Those of its marks in `code` that are goals, or are at one of `points`.
    fn marks_among<'a>(
        &self,
        points: impl Iterator<Item = &'a StopPoint>,
        code: &FunctionCode,
        terrain: Terrain,
    ) -> Vec<InstructionIndex> {
        let is_followed = self.code.as_ref() == Some(code);
        let is_in_reach = match self.kind {
            Move::Into => true,
            Move::Over => is_followed && !self.is_waiting,
            Move::Until { .. } => !(is_followed && self.is_waiting),
            Move::Out { .. } | Move::Continue => false,
        };
        if !is_in_reach {
            return Vec::new();
        }
        if let Some(goals) = &self.goals {
            return goals
                .iter()
                .filter(|goal| goal.0 == *code)
                .map(|goal| goal.1)
                .collect();
        }
        let view = terrain.views.of(code.chunk());
        let own_line = self.from.filter(|_| is_followed).and_then(|from| from.line);
        let line_of = |point: &StopPoint| {
            let line = match self.reason {
                Reason::Pause => view.shown_line(point),
                _ => view.line_for_step(point, own_line)?,
            };
            (is_followed || !self.skips(terrain, &view, line.source)).then_some(line)
        };
        // On its own line a step stops only in a new activation, which starts at the first point.
        let is_first = |point: &StopPoint| {
            let first = stop_points(code.proto()).find(|point| line_of(point).is_some());
            first.is_some_and(|first| first.instruction == point.instruction)
        };
        let stops = |point: &&StopPoint| {
            line_of(point).is_some_and(|line| {
                Some(line) != own_line || (self.kind == Move::Into && is_first(point))
            })
        };
        points
            .filter(stops)
            .map(|point| point.instruction)
            .collect()
    }

    fn skips(&self, terrain: Terrain, view: &View, source: usize) -> bool {
        self.reason == Reason::Step && terrain.skips.cover(view, source)
    }
}
