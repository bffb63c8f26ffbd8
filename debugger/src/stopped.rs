//! The commands that a stopped program takes.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use moonstep_vm::{FunctionCode, Paused};

use crate::breakpoints::{Breakpoint, BreakpointId};
use crate::evaluation::{Code, evaluate};
use crate::frames::{self, Frame, Level, Variable, levels, statement_line};
use crate::session::Session;
use crate::source::{Source, SourceLine, list};

/// The most frames in one answer.
const MAX_FRAMES: usize = 1000;

/// Why a command failed. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// There is no frame of this number.
    NoSuchFrame(usize),
    /// The frame of this number has no source or variables.
    NativeFrame(usize),
    /// There is no breakpoint of this number.
    NoSuchBreakpoint(BreakpointId),
    /// A breakpoint was asked for on line 0.
    LineZero,
    /// The frame's chunk was loaded before the debugger was attached.
    NoSource,
    /// The code does not compile, with this message.
    Syntax(String),
    /// The code names this outer local, whose value cannot be found.
    NotCaptured(String),
    /// The code assigns to this `<const>` or `<close>` variable.
    ReadOnly(String),
    /// The code raised this error.
    Raised(String),
    /// The code used up its budget of this many ticks.
    OutOfTicks(u64),
    /// The code called `os.exit`, which ended only the evaluation.
    Exited,
    /// The program has left no stack or memory to run the code in.
    NoRoom,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoSuchFrame(number) => write!(formatter, "there is no frame {number}"),
            Self::NativeFrame(number) => write!(
                formatter,
                "frame {number} is native code, and has no source or variables"
            ),
            Self::NoSuchBreakpoint(id) => write!(formatter, "there is no breakpoint {id}"),
            Self::LineZero => write!(formatter, "lines count from 1"),
            Self::NoSource => write!(
                formatter,
                "this code was loaded before the debugger was attached"
            ),
            Self::Syntax(message) | Self::Raised(message) => formatter.write_str(message),
            Self::NotCaptured(name) => write!(
                formatter,
                "this function did not capture the outer local '{name}', which may no longer exist"
            ),
            Self::ReadOnly(name) => {
                write!(formatter, "attempt to assign to const variable '{name}'")
            }
            Self::OutOfTicks(budget) => write!(
                formatter,
                "the evaluation was ended after its budget of {budget} ticks"
            ),
            Self::Exited => write!(formatter, "an evaluation cannot exit the program"),
            Self::NoRoom => write!(formatter, "there is no stack or memory left to evaluate in"),
        }
    }
}

impl std::error::Error for Error {}

/// A program that is stopped. Only [`evaluate`](Self::evaluate) can change it.
///
/// Frames are numbered from 0, the innermost, through the running coroutine and its resumers.
pub struct Stopped<'a, 'program> {
    session: &'a mut Session,
    paused: &'a mut Paused<'program>,
    /// Whether frame 0 is before a statement, and not in the middle of one.
    is_at_mark: bool,
}

impl<'a, 'program> Stopped<'a, 'program> {
    pub(crate) fn new(
        session: &'a mut Session,
        paused: &'a mut Paused<'program>,
        is_at_mark: bool,
    ) -> Self {
        Self {
            session,
            paused,
            is_at_mark,
        }
    }

    /// Sets a breakpoint, which binds now and whenever a chunk from its source loads.
    pub fn add_breakpoint(&mut self, source: Source, line: u32) -> Result<Breakpoint, Error> {
        if line == 0 {
            return Err(Error::LineZero);
        }
        self.session.breakpoints.add(source, line);
        self.session.bind_all(self.paused);
        let added = self
            .breakpoints()
            .last()
            .expect("one was just added")
            .clone();
        self.session
            .changed
            .retain(|changed| changed.id != added.id);
        Ok(added)
    }

    /// Takes a breakpoint away.
    pub fn delete_breakpoint(&mut self, id: BreakpointId) -> Result<(), Error> {
        if !self.session.breakpoints.remove(id) {
            return Err(Error::NoSuchBreakpoint(id));
        }
        self.session.changed.retain(|changed| changed.id != id);
        self.session.bind_all(self.paused);
        Ok(())
    }

    /// The breakpoints, in order of number.
    pub fn breakpoints(&self) -> &[Breakpoint] {
        self.session.breakpoints.all()
    }

    /// How many frames there are.
    pub fn frame_count(&self) -> usize {
        levels(self.paused).count()
    }

    /// Those of the frames in a range that exist, up to a thousand.
    pub fn frames(&self, numbers: Range<usize>) -> Vec<Frame> {
        let wanted = numbers.clone().zip(levels(self.paused).skip(numbers.start));
        let frames = wanted.take(MAX_FRAMES).map(|(number, level)| {
            let line = if number == 0 && self.is_at_mark {
                statement_line(level.activation)
            } else {
                level.activation.line()
            };
            level.frame(self.paused, number, line)
        });
        frames.collect()
    }

    /// One frame.
    pub fn frame(&self, number: usize) -> Result<Frame, Error> {
        let mut frames = self.frames(number..number.saturating_add(1));
        frames.pop().ok_or(Error::NoSuchFrame(number))
    }

    /// A frame's live locals, the oldest first, and then `...` if it has any values.
    pub fn locals(&self, frame: usize) -> Result<Vec<Variable>, Error> {
        let (level, code) = self.lua_frame(frame)?;
        Ok(frames::locals(self.paused, level.activation, &code))
    }

    /// The outer variables that a frame's function captured.
    pub fn upvalues(&self, frame: usize) -> Result<Vec<Variable>, Error> {
        let (level, code) = self.lua_frame(frame)?;
        Ok(frames::upvalues(self.paused, level.activation, &code))
    }

    /// The source of a frame's function.
    pub fn source(&self, frame: usize) -> Result<Source, Error> {
        Ok(Source::of(self.lua_frame(frame)?.1.chunk()))
    }

    /// Those of the lines that a frame's source had when it was loaded, up to a thousand.
    pub fn list(&self, frame: usize, lines: RangeInclusive<u32>) -> Result<Vec<SourceLine>, Error> {
        let (_, code) = self.lua_frame(frame)?;
        Ok(list(code.chunk().source().ok_or(Error::NoSource)?, lines))
    }

    /// Runs code on a frame's own variables, and shows its results. No breakpoint fires in it, and
    /// whatever it changes stays changed.
    pub fn evaluate(&mut self, frame: usize, code: Code) -> Result<Vec<String>, Error> {
        let address = self.lua_frame(frame)?.0.address;
        let results = evaluate(self.paused, address, code, self.session.budget);
        if !self.breakpoints().is_empty() {
            // The hook is not told of the chunks that an evaluation loads.
            self.session.bind_all(self.paused);
        }
        results
    }

    fn lua_frame(&self, number: usize) -> Result<(Level<'_>, FunctionCode), Error> {
        let level = levels(self.paused)
            .nth(number)
            .ok_or(Error::NoSuchFrame(number))?;
        Ok((
            level,
            level.activation.code().ok_or(Error::NativeFrame(number))?,
        ))
    }
}
