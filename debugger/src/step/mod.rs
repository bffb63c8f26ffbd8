//! Stepping: one function, [`Step::advance`], and four predicates over (depth, line).
//!
//! A step *follows* one activation in one coroutine. It marks only the stop points at which its
//! predicate can hold, and watches for the activation's end, so all else runs at full speed. When
//! the activation ends in native or skipped code, the step follows that in turn, until the user's
//! own code has control.

mod marks;

use std::rc::Rc;

use moonstep_compiler::InstructionIndex;
use moonstep_vm::inspect::{
    Activation, Chunk, Depth, Event, FrameAddress, FunctionCode, Paused, Status, ThreadId,
};

use crate::chunks::stop_points::{stop_point_starting, stop_points};
use crate::chunks::view::{Line, View};
use crate::stack::frames::{Marked, levels};
use crate::values::preview::{Limits, show_message};
use crate::{Ending, Reason};
pub(crate) use marks::{Reach, Terrain};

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
    /// To a line of a frame's source, or until that frame returns. Recursive calls of the frame's
    /// own function are passed over. [`Stopped::until`](crate::Stopped::until) checks the line.
    Until {
        /// Its number.
        frame: usize,
        /// It resolves as a breakpoint's does.
        line: u32,
    },
    /// To a breakpoint.
    Continue,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    thread: ThreadId,
    depth: Depth,
    /// Native code has none.
    line: Option<Line>,
}

impl Move {
    fn stops(self, from: Place, at: Place) -> bool {
        let is_within = at.thread == from.thread;
        match self {
            Self::Into => at != from,
            Self::Over => is_within && at.depth <= from.depth && at != from,
            Self::Until { .. } => is_within && at.depth <= from.depth,
            Self::Out { .. } => is_within && at.depth < from.depth,
            Self::Continue => false,
        }
    }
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
    /// What its arrival is reported as. Only a plain step passes through skipped code.
    pub reason: Reason,
    /// Where the followed activation was. There is none before the program starts or after it ends.
    from: Option<Place>,
    /// Its code, unless it is native or skipped.
    code: Option<FunctionCode>,
    /// It is in a call which runs the same code, so the marks are off until that call ends.
    is_waiting: bool,
    /// The only places to stop at, if not all stop points are.
    goals: Option<Vec<(FunctionCode, InstructionIndex)>>,
    /// It began in a script's hook. Any other step passes those by, as they run at every line.
    is_in_script_hook: bool,
    pub ending: Option<Ending>,
}

impl Step {
    /// A step that follows nothing: `Into` stops at the first stop point, and the rest never do.
    pub fn unanchored(kind: Move, reason: Reason) -> Self {
        Self {
            kind,
            reason,
            from: None,
            code: None,
            is_waiting: false,
            goals: None,
            is_in_script_hook: false,
            ending: None,
        }
    }

    pub fn none() -> Self {
        Self::unanchored(Move::Continue, Reason::Step)
    }

    /// One that has arrived, in a scan.
    pub fn ended(ending: Option<Ending>) -> Self {
        Self {
            ending,
            ..Self::none()
        }
    }

    /// To a chunk's first statement, passing over what a generator put before that. In a bundle,
    /// that is the whole of the main function.
    pub fn entering(chunk: &Rc<Chunk>, view: &View) -> Self {
        let firsts = chunk.functions().filter_map(|code| {
            let first =
                stop_points(code.proto()).find(|point| view.line_of_point(point).is_some())?;
            Some((code.clone(), first.instruction))
        });
        let mut goals: Vec<_> = firsts.collect();
        let main = chunk
            .functions()
            .next()
            .expect("a chunk has a main function");
        if goals.first().is_none_or(|(code, _)| *code == main) {
            goals.truncate(1);
            let any = stop_points(main.proto())
                .next()
                .filter(|_| goals.is_empty());
            goals.extend(any.map(|point| (main.clone(), point.instruction)));
        }
        Self::unanchored(Move::Into, Reason::Entry).towards(goals)
    }

    pub fn towards(self, goals: Vec<(FunctionCode, InstructionIndex)>) -> Self {
        Self {
            goals: Some(goals),
            ..self
        }
    }

    /// Starts from an activation, which is shown at `line`.
    pub fn follow(&mut self, paused: &mut Paused, address: FrameAddress, line: Option<Line>) {
        let Some(activation) = paused.activation(address) else {
            return;
        };
        let from = Place {
            thread: address.thread,
            depth: activation.depth(),
            line,
        };
        self.code = activation.code().filter(|_| line.is_some());
        self.is_in_script_hook = paused.is_in_script_hook();
        self.from = paused.watch(address).then_some(from);
    }

    /// Its watches have been taken away. It puts back the one that it cannot do without.
    pub fn watch_again(&mut self, paused: &mut Paused) {
        self.is_waiting = false;
        if let Some(Place { thread, .. }) = self.from
            && let Some(count) = self.from.map(|from| activations_from(paused, from).count())
            && let Some(level) = count.checked_sub(1)
        {
            paused.watch(FrameAddress { thread, level });
        }
    }

    pub fn advance(&mut self, event: &Event, paused: &mut Paused, terrain: Terrain) -> Progress {
        if self.kind == Move::Continue {
            return Progress::Unchanged;
        }
        let is_alive = |paused: &Paused, from| activations_from(paused, from).next().is_some();
        match (event, self.from) {
            (Event::Mark, _) => self.reach_mark(paused, terrain),
            (Event::Returned | Event::Unwound, Some(from)) => {
                let is_alive = is_alive(paused, from);
                // Native code that is still there may yet have caught an error, after running a `__close`.
                if matches!(event, Event::Unwound) && (self.code.is_none() || !is_alive) {
                    self.ending = Some(Ending::Unwound(show_message(paused, paused.error())));
                }
                if is_alive {
                    self.set_waiting(false)
                } else {
                    self.leave(paused, terrain)
                }
            }
            _ => Progress::Unchanged,
        }
    }

    fn reach_mark(&mut self, paused: &mut Paused, terrain: Terrain) -> Progress {
        if self.reason == Reason::Step && paused.is_in_script_hook() && !self.is_in_script_hook {
            return Progress::Unchanged;
        }
        let at = Marked::of(paused);
        // The mark may be only a breakpoint's or a watch's.
        let Some(point) = stop_point_starting(at.code.proto(), at.instruction)
            .filter(|point| self.has_mark(point, &at.code, terrain))
        else {
            return Progress::Unchanged;
        };
        let is_followed = self.code.as_ref() == Some(&at.code);
        let Some(from) = self.from.filter(|_| is_followed) else {
            return Progress::Arrived;
        };
        let line = Some(terrain.views.of(at.code.chunk()).shown_line(point));
        let place = Place {
            thread: at.address.thread,
            depth: at.level(paused).activation.depth(),
            line,
        };
        if self.kind.stops(from, place) {
            return Progress::Arrived;
        }
        let callee = activations_from(paused, from).filter(|above| above.depth() > from.depth);
        let level = callee.count().checked_sub(1);
        let is_watched = level.is_some_and(|level| {
            paused.watch(FrameAddress {
                thread: from.thread,
                level,
            })
        });
        if is_watched {
            self.set_waiting(true)
        } else {
            Progress::Unchanged
        }
    }

    fn set_waiting(&mut self, is_waiting: bool) -> Progress {
        self.is_waiting = is_waiting;
        self.code
            .clone()
            .map_or(Progress::Unchanged, Progress::Remark)
    }

    /// The followed activation has ended.
    fn leave(&mut self, paused: &mut Paused, terrain: Terrain) -> Progress {
        if self.ending.is_none() {
            self.ending = Some(Ending::Returned(
                Limits::BRIEF.show_all(paused, paused.returned()),
            ));
        }
        let caller = levels(paused).next();
        if caller.is_some_and(|caller| match self.reason {
            Reason::Step => terrain.is_users_own(caller),
            _ => caller.steppable_code().is_some(),
        }) {
            return Progress::Arrived;
        }
        let progress = self.set_waiting(false);
        (self.from, self.code) = (None, None);
        if let Some(address) = caller.map(|caller| caller.address) {
            self.follow(paused, address, None);
        }
        progress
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
