//! What a search looks for, beside breakpoints.

use moonstep_compiler::{InstructionIndex, StopPoint};
use moonstep_vm::inspect::{FunctionCode, Paused};

use super::trail::Stretch;
use super::{Arrival, Findings, Question, Sequel, Travel};
use crate::chunks::stop_points::{stop_point_at, stop_point_starting, stop_points};
use crate::chunks::view::{Line, View, Views};
use crate::stack::frames::{Level, Marked};
use crate::tracker::{Sighting, Tracker};
use crate::{Position, Reason};

/// After this many stop points in a row on one line, that line is run without marks.
const MAX_REPEATS: u32 = 64;

#[derive(Clone)]
pub(crate) enum Goal {
    Nothing,
    /// A stop of a step into. The scan takes such steps, so it goes back just as they go forward.
    Step,
    /// A stop of a step over, or else the start of the activation.
    Line(Lines),
    /// Any stop point of an activation.
    Statement(Tracker),
    /// The start of an activation, or of a variable's scope.
    Birth(Tracker),
    /// The last instruction before a position, from which to go on with a travel.
    Instruction(Position, Travel),
    Write(Question),
}

/// Finds where one activation comes to another line.
#[derive(Clone)]
pub(crate) struct Lines {
    tracker: Tracker,
    /// Where the step back began.
    from: Line,
    previous: Previous,
    repeats: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Previous {
    Unknown,
    None,
    Line(Line),
}

impl Goal {
    fn tracker(&self) -> Option<&Tracker> {
        match self {
            Self::Line(Lines { tracker, .. }) | Self::Statement(tracker) | Self::Birth(tracker) => {
                Some(tracker)
            }
            Self::Write(question) => question.tracker.as_ref(),
            Self::Nothing | Self::Step | Self::Instruction(..) => None,
        }
    }

    /// Whether it cannot have been met in a stretch of the run.
    pub fn is_absent_from(&self, stretch: &Stretch) -> bool {
        match self {
            Self::Nothing => true,
            Self::Step | Self::Instruction(..) => false,
            Self::Birth(tracker) if !tracker.can_be_reborn() => stretch.has_kept(tracker.owner),
            Self::Write(question) if question.object.is_some() => false,
            _ => (self.tracker()).is_some_and(|tracker| stretch.has_held_up(tracker.owner)),
        }
    }

    pub fn marks(&self, code: &FunctionCode, views: &Views) -> Vec<InstructionIndex> {
        let points = || stop_points(code.proto());
        match (self, self.tracker().filter(|it| it.is_in(code))) {
            (Self::Instruction(..), _) => (0..code.proto().instructions.len() as u32).collect(),
            (_, None) => Vec::new(),
            (Self::Statement(_), _) => points().map(|point| point.instruction).collect(),
            (Self::Line(lines), Some(tracker)) => {
                let view = views.of(code.chunk());
                let points = points().filter(|point| !lines.passes_over(point, &view));
                let points = points.map(|point| point.instruction);
                points.chain(tracker.marks()).collect()
            }
            (_, Some(tracker)) => tracker.marks(),
        }
    }

    /// The scan has come to its window.
    pub fn open(&mut self, paused: &Paused, views: &Views) {
        match self {
            Self::Line(lines) => lines.open(paused, views),
            Self::Birth(tracker) => drop(tracker.resume(paused)),
            Self::Write(question) => question.open(paused),
            Self::Nothing | Self::Step | Self::Statement(_) | Self::Instruction(..) => {}
        }
    }

    /// The instruction before a mark has ended.
    pub(super) fn arrive(
        &mut self,
        at: &Marked,
        paused: &Paused,
        findings: &mut Findings,
        limit: Position,
    ) {
        let tracker = match self {
            Self::Write(question) => {
                return question.arrive(at, paused, findings, limit);
            }
            Self::Line(Lines { tracker, .. }) | Self::Birth(tracker) => tracker,
            _ => return,
        };
        if tracker.owner_at(at, paused).is_some()
            && let Some(Sighting::Born) = tracker.arrive(at.instruction)
        {
            let birth = Arrival::before(Position::of_arrival(paused), Sequel::Caller);
            // A `why` for a parameter leaves the user at the very birth.
            findings.offer(birth, limit.next());
            if let Self::Line(lines) = self {
                lines.previous = Previous::None;
            }
        }
    }

    /// The instruction at a mark is next. Says whether the marks in its function have changed.
    pub(super) fn pass(
        &mut self,
        at: &Marked,
        paused: &Paused,
        views: &Views,
        findings: &mut Findings,
        limit: Position,
    ) -> bool {
        if let Self::Instruction(end, travel) = self {
            let last = Arrival::before(Position::of(paused), Sequel::Travel(travel.clone()));
            findings.offer(last, limit.min(*end));
        }
        let Some(level) = self.tracker().and_then(|it| it.owner_at(at, paused)) else {
            return false;
        };
        let point = stop_point_starting(at.code.proto(), at.instruction);
        match self {
            Self::Line(lines) => {
                lines.tracker.prepare(paused, level);
                let line = point.and_then(|it| lines.line_of(it, &views.of(at.code.chunk())));
                return lines.pass(line, Position::of(paused), findings, limit);
            }
            Self::Statement(_) => {
                let view = views.of(at.code.chunk());
                if point.is_some_and(|point| view.line_of_point(point).is_some()) {
                    let statement = Arrival::new(Position::of(paused), Reason::Step);
                    findings.offer(statement, limit);
                }
            }
            Self::Birth(tracker)
            | Self::Write(Question {
                tracker: Some(tracker),
                ..
            }) => tracker.prepare(paused, level),
            _ => {}
        }
        false
    }
}

impl Lines {
    /// `code` is the level's own.
    pub fn of(level: Level, code: FunctionCode, views: &Views) -> Self {
        Self {
            from: level.line(&code, &views.of(code.chunk())),
            tracker: Tracker::of_activation(level, code),
            previous: Previous::Unknown,
            repeats: 0,
        }
    }

    fn line_of(&self, point: &StopPoint, view: &View) -> Option<Line> {
        view.line_for_step(point, Some(self.from))
    }

    fn passes_over(&self, point: &StopPoint, view: &View) -> bool {
        let line = self.line_of(point, view);
        line.is_none_or(|it| self.repeats >= MAX_REPEATS && self.previous == Previous::Line(it))
    }

    /// The line that ran last is known if the activation is in the middle of a statement.
    fn open(&mut self, paused: &Paused, views: &Views) {
        let line = self.tracker.resume(paused).and_then(|level| {
            let (code, at) = level.activation.code().zip(level.instruction())?;
            let point = stop_point_at(code.proto(), at).filter(|it| it.instruction < at)?;
            self.line_of(point, &views.of(code.chunk()))
        });
        (self.previous, self.repeats) = (line.map_or(Previous::Unknown, Previous::Line), 0);
    }

    fn pass(
        &mut self,
        line: Option<Line>,
        now: Position,
        findings: &mut Findings,
        limit: Position,
    ) -> bool {
        let was_passing_over = self.repeats >= MAX_REPEATS;
        let current = line.map_or(self.previous, Previous::Line);
        match std::mem::replace(&mut self.previous, current) {
            Previous::Line(previous) if line == Some(previous) => {
                self.repeats = MAX_REPEATS.min(self.repeats + 1);
            }
            Previous::Line(_) | Previous::Unknown if line.is_none() => {}
            Previous::Unknown => findings.doubtful = Some(now),
            _ => {
                self.repeats = 0;
                if line.is_some() {
                    findings.offer(Arrival::new(now, Reason::Step), limit);
                }
            }
        }
        was_passing_over != (self.repeats >= MAX_REPEATS)
    }
}
