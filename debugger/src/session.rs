//! The hook: deciding at each event whether to stop, and keeping the marks in step.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use moonstep_vm::{Chunk, Event, FunctionCode, Halt, Hook, Lua, Paused, Verdict};

use crate::breakpoints::{Breakpoint, BreakpointId, Breakpoints};
use crate::evaluation::DEFAULT_BUDGET;
use crate::frames::{Location, levels};
use crate::preview::show_error;
use crate::step::{Ending, Move, Progress, Reach, Step};
use crate::stopped::Stopped;

/// Presents the debugger to a user or a client.
pub trait Frontend {
    /// Serves commands for as long as the program stays stopped.
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume;

    /// A chunk that has just loaded has changed a breakpoint's status.
    fn breakpoint_changed(&mut self, _breakpoint: &Breakpoint) {}
}

/// Where and why the program has stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    /// Why.
    pub reason: Reason,
    /// The number of the innermost Lua frame. It is 0 unless native code has raised an error.
    pub frame: usize,
    /// Where that frame is.
    pub location: Location,
    /// The name of its function.
    pub function: String,
    /// How the function that was being stepped ended, if it did.
    pub ending: Option<Ending>,
}

/// Why the program has stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It is before its first statement.
    Entry,
    /// A step has arrived.
    Step,
    /// It has hit these breakpoints.
    Breakpoint(Vec<BreakpointId>),
    /// The user, or the script itself, has asked for a stop.
    Pause,
    /// It has raised this error, which nothing will catch.
    Error(String),
}

/// How a stop ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    /// The program runs on.
    Move(Move),
    /// The run fails with [`Halt::Abandoned`], and no more Lua code runs.
    Abandon,
}

/// A debugger that is attached to a Lua state.
pub struct Debugger<F>(Rc<RefCell<(Session, F)>>);

impl<F: Frontend + 'static> Debugger<F> {
    /// Becomes the hook of `lua`, whose owner goes on to run code in it as usual.
    pub fn attach(lua: &mut Lua, frontend: F) -> Self {
        let session = Session {
            breakpoints: Breakpoints::default(),
            step: Step::unanchored(Move::Continue),
            is_entering: false,
            budget: DEFAULT_BUDGET,
            changed: Vec::new(),
            event_count: 0,
        };
        let shared = Rc::new(RefCell::new((session, frontend)));
        lua.set_hook(Some(Box::new(Self(Rc::clone(&shared)))));
        Self(shared)
    }

    /// Stops before the first statement of the next chunk that is loaded and run.
    pub fn stop_on_entry(&self) {
        let session = &mut self.0.borrow_mut().0;
        (session.step, session.is_entering) = (Step::unanchored(Move::Into), true);
    }

    /// The breakpoints, between runs. At a stop, ask [`Stopped`].
    pub fn breakpoints(&self) -> Vec<Breakpoint> {
        self.0.borrow().0.breakpoints.all().to_vec()
    }

    /// How often the program has called the debugger, whether or not it then stopped. This is all
    /// that being debugged has cost it.
    pub fn event_count(&self) -> u64 {
        self.0.borrow().0.event_count
    }

    /// The front end, between runs.
    pub fn frontend(&self) -> RefMut<'_, F> {
        RefMut::map(self.0.borrow_mut(), |shared| &mut shared.1)
    }
}

impl<F: Frontend> Hook for Debugger<F> {
    fn event(&mut self, event: Event, paused: &mut Paused) -> Verdict {
        let (session, frontend) = &mut *self.0.borrow_mut();
        session.event_count += 1;
        let verdict = match session.reason_to_stop(&event, paused) {
            Some(reason) => session.stop(reason, &event, paused, frontend),
            None => Verdict::GoOn,
        };
        for breakpoint in session.changed.drain(..) {
            frontend.breakpoint_changed(&breakpoint);
        }
        verdict
    }
}

/// All that the debugger remembers from one event to the next.
pub(crate) struct Session {
    pub breakpoints: Breakpoints,
    step: Step,
    is_entering: bool,
    /// The ticks that one evaluation may spend.
    pub budget: u64,
    /// The changes that the front end has yet to be told of.
    pub changed: Vec<Breakpoint>,
    event_count: u64,
}

impl Session {
    fn reason_to_stop(&mut self, event: &Event, paused: &mut Paused) -> Option<Reason> {
        match event {
            Event::Loaded(chunk) => self.bind(chunk),
            Event::Error { is_caught: false } => {
                return Some(Reason::Error(show_error(paused, paused.error())));
            }
            Event::Interrupted | Event::Requested => return Some(Reason::Pause),
            Event::Mark => {
                let mut hit = Vec::new();
                self.reach_breakpoints(paused, |breakpoint| {
                    breakpoint.hits += 1;
                    hit.push(breakpoint.id);
                });
                if !hit.is_empty() {
                    return Some(Reason::Breakpoint(hit));
                }
            }
            _ => {}
        }
        match self.step.advance(event, paused) {
            Progress::Arrived if self.is_entering => return Some(Reason::Entry),
            Progress::Arrived => return Some(Reason::Step),
            Progress::Remark(code) => self.mark(&code),
            Progress::Unchanged => {}
        }
        None
    }

    /// Visits the breakpoints at the marked instruction that is about to run.
    fn reach_breakpoints(&mut self, paused: &Paused, mut visit: impl FnMut(&mut Breakpoint)) {
        let innermost = levels(paused).next().map(|level| level.activation);
        if let Some((code, instruction)) =
            innermost.and_then(|frame| frame.code().zip(frame.instruction()))
        {
            for breakpoint in self.breakpoints.at(code.proto(), instruction) {
                breakpoint.was_reached = true;
                visit(breakpoint);
            }
        }
    }

    fn stop(
        &mut self,
        reason: Reason,
        event: &Event,
        paused: &mut Paused,
        frontend: &mut impl Frontend,
    ) -> Verdict {
        let is_at_mark = matches!(event, Event::Mark);
        let Some(frame) = levels(paused).position(|level| level.activation.code().is_some()) else {
            return Verdict::GoOn;
        };
        self.is_entering = false;
        paused.unwatch_all();
        let ended = self.replace_step(Step::unanchored(Move::Continue), paused);

        let mut program = Stopped::new(self, paused, is_at_mark);
        let innermost = program.frame(frame).expect("the frame was just found");
        let location = innermost.location.expect("a Lua frame has a location");
        let ending = ended.ending.filter(|_| reason == Reason::Step);
        let stop = Stop {
            reason,
            frame,
            location,
            function: innermost.function,
            ending,
        };
        let Resume::Move(kind) = frontend.stopped(&stop, &mut program) else {
            return Verdict::Halt(Halt::Abandoned);
        };

        if is_at_mark {
            self.reach_breakpoints(paused, |_| {});
        }
        let step = match kind {
            Move::Out { frame } => Step::start(kind, paused, frame, None),
            _ => Step::start(kind, paused, frame, Some(stop.location.line)),
        };
        self.replace_step(step, paused);
        Verdict::GoOn
    }

    /// Returns the old step, whose marks are gone.
    fn replace_step(&mut self, step: Step, paused: &Paused) -> Step {
        let old = std::mem::replace(&mut self.step, step);
        for reach in [old.reach(), self.step.reach()] {
            match reach {
                Reach::Nowhere => {}
                Reach::Function(code) => self.mark(&code),
                Reach::Everywhere => paused
                    .chunks()
                    .iter()
                    .for_each(|chunk| self.mark_chunk(chunk)),
            }
        }
        old
    }

    /// Brings all loaded code up to date with the breakpoints.
    pub fn bind_all(&mut self, paused: &Paused) {
        paused.chunks().iter().for_each(|chunk| self.bind(chunk));
    }

    fn bind(&mut self, chunk: &Rc<Chunk>) {
        self.changed.extend(self.breakpoints.bind(chunk));
        self.mark_chunk(chunk);
    }

    fn mark_chunk(&self, chunk: &Rc<Chunk>) {
        chunk.functions().for_each(|code| self.mark(&code));
    }

    /// The one place that decides at which of a function's instructions the hook is called.
    fn mark(&self, code: &FunctionCode) {
        let breakpoints = self
            .breakpoints
            .sites_in(code.proto())
            .iter()
            .map(|site| site.0);
        code.set_marks(breakpoints.chain(self.step.marks(code)));
    }
}
