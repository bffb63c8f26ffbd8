//! Stepping: one function, [`Step::advance`], and four predicates over (depth, line).
//!
//! A step *follows* one activation in one coroutine. It marks only the stop points at which its
//! predicate can hold, and watches for the activation's end, so all else runs at full speed. When
//! the activation ends in native code, the step follows that in turn, until Lua code has control.

use moonstep_compiler::InstructionIndex;
use moonstep_vm::{Activation, Depth, Event, FunctionCode, Paused, Status, ThreadId};

use crate::frames::{Level, levels, statement_line};
use crate::preview::{Limits, show_error};
use crate::stop_points::stop_points;

/// How far the program runs. A breakpoint or an uncaught error ends any move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// To a stop point on another line or at another depth, in any coroutine.
    Into,
    /// To a stop point on another line at the same depth, or until the function returns.
    Over,
    /// Until a frame returns.
    Out {
        /// Its number; 0 is the innermost.
        frame: usize,
    },
    /// To a breakpoint.
    Continue,
}

/// How the function that was being stepped ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It returned these values.
    Returned(Vec<String>),
    /// This error unwound it.
    Unwound(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    thread: ThreadId,
    depth: Depth,
    /// Native code has none.
    line: Option<u32>,
}

impl Move {
    fn stops(self, from: Place, at: Place) -> bool {
        let is_within = at.thread == from.thread;
        match self {
            Self::Into => at != from,
            Self::Over => is_within && at.depth <= from.depth && at != from,
            Self::Out { .. } => is_within && at.depth < from.depth,
            Self::Continue => false,
        }
    }
}

/// The functions in which a step marks anything.
pub(crate) enum Reach {
    Nowhere,
    Function(FunctionCode),
    Everywhere,
}

/// What an event means to a step.
pub(crate) enum Progress {
    Unchanged,
    /// The step's marks in this function have changed.
    Remark(FunctionCode),
    /// The program stops here.
    Arrived,
}

pub(crate) struct Step {
    kind: Move,
    /// Where the followed activation was. There is none before the program starts or after it ends.
    from: Option<Place>,
    /// Its code, unless it is native.
    code: Option<FunctionCode>,
    /// It is in a call which runs the same code, so the marks are off until that call ends.
    is_waiting: bool,
    pub ending: Option<Ending>,
}

impl Step {
    /// A step that follows nothing: `Into` stops at the first stop point, and the rest never do.
    pub fn unanchored(kind: Move) -> Self {
        Self {
            kind,
            from: None,
            code: None,
            is_waiting: false,
            ending: None,
        }
    }

    /// A step from `frame`, which is shown at `line`.
    pub fn start(kind: Move, paused: &mut Paused, frame: usize, line: Option<u32>) -> Self {
        let mut step = Self::unanchored(kind);
        if kind != Move::Continue {
            step.follow(paused, frame, line);
        }
        step
    }

    fn follow(&mut self, paused: &mut Paused, frame: usize, line: Option<u32>) {
        let Some(Level {
            address,
            thread,
            activation,
        }) = levels(paused).nth(frame)
        else {
            return;
        };
        let from = Place {
            thread: thread.id(),
            depth: activation.depth(),
            line,
        };
        self.code = activation.code();
        self.from = paused.watch(address).then_some(from);
    }

    pub fn reach(&self) -> Reach {
        match (self.kind, &self.code) {
            (Move::Into, _) => Reach::Everywhere,
            (Move::Over, Some(code)) => Reach::Function(code.clone()),
            _ => Reach::Nowhere,
        }
    }

    /// The instructions of `code` at which the step may stop.
    pub fn marks(&self, code: &FunctionCode) -> impl Iterator<Item = InstructionIndex> {
        let is_followed = self.code.as_ref() == Some(code);
        let is_into = self.kind == Move::Into;
        let is_in_reach = is_into || (self.kind == Move::Over && is_followed && !self.is_waiting);
        let own_line = self.from.filter(|_| is_followed).and_then(|from| from.line);
        let points = is_in_reach
            .then(|| stop_points(code.proto()))
            .into_iter()
            .flatten();
        // On its own line a step stops only in a new activation, which starts at the first point.
        points
            .enumerate()
            .filter(move |&(index, point)| {
                Some(point.position.line) != own_line || (is_into && index == 0)
            })
            .map(|(_, point)| point.instruction)
    }

    pub fn advance(&mut self, event: &Event, paused: &mut Paused) -> Progress {
        let Some(from) = self.from else {
            let is_arrived = matches!(event, Event::Mark) && self.kind == Move::Into;
            return if is_arrived {
                Progress::Arrived
            } else {
                Progress::Unchanged
            };
        };
        let is_alive = |paused: &Paused| activations_from(paused, from).next().is_some();
        // Native code that is still there may yet have caught an error, after running a `__close`.
        if matches!(event, Event::Unwound) && (self.code.is_none() || !is_alive(paused)) {
            self.ending = Some(Ending::Unwound(show_error(paused, paused.error())));
        }
        match event {
            Event::Mark if self.kind.stops(from, marked_place(paused)) => Progress::Arrived,
            Event::Mark if self.kind == Move::Over && !self.is_waiting => {
                let callee =
                    activations_from(paused, from).filter(|above| above.depth() > from.depth);
                let level = callee.count().checked_sub(1);
                let is_watched = level.is_some_and(|level| paused.watch_in(from.thread, level));
                self.set_waiting(is_watched)
            }
            Event::Returned | Event::Unwound if is_alive(paused) => self.set_waiting(false),
            Event::Returned | Event::Unwound => self.leave(paused),
            _ => Progress::Unchanged,
        }
    }

    fn set_waiting(&mut self, is_waiting: bool) -> Progress {
        self.is_waiting = is_waiting;
        self.code
            .clone()
            .map_or(Progress::Unchanged, Progress::Remark)
    }

    /// The followed activation has ended.
    fn leave(&mut self, paused: &mut Paused) -> Progress {
        if self.ending.is_none() {
            self.ending = Some(Ending::Returned(
                Limits::BRIEF.show_all(paused, paused.returned()),
            ));
        }
        if levels(paused)
            .next()
            .is_some_and(|level| level.activation.code().is_some())
        {
            return Progress::Arrived;
        }
        let progress = self.set_waiting(false);
        self.follow(paused, 0, None);
        progress
    }
}

fn marked_place(paused: &Paused) -> Place {
    let Level {
        thread, activation, ..
    } = levels(paused).next().expect("a mark is in a function");
    Place {
        thread: thread.id(),
        depth: activation.depth(),
        line: statement_line(activation),
    }
}

/// The activations from the innermost down to the followed one: none, if that has ended.
fn activations_from<'a>(paused: &'a Paused, from: Place) -> impl Iterator<Item = Activation<'a>> {
    let thread = paused
        .thread(from.thread)
        .filter(|thread| thread.status() != Status::Dead);
    let activations = thread
        .into_iter()
        .flat_map(|thread| paused.activations(thread));
    activations.take_while(move |activation| activation.depth() >= from.depth)
}
