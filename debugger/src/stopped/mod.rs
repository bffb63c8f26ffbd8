//! The commands that a stopped program takes.

mod code;
mod resume;
mod stack;
mod tables;
mod travel;
mod values;

use std::ops::{Deref, DerefMut};

use moonstep_vm::inspect::{FunctionCode, Paused, ThreadId};

pub use code::{Disassembled, Slot};
pub use resume::Resume;
pub use values::Displayed;

use crate::breakpoints::{Resolution, is_named, resolve_line};
use crate::chunks::view::Line;
use crate::evaluation::{Access, first_result};
use crate::session::{Watched, evaluated_field};
use crate::stack::frames::{Level, Standing, levels_from};
use crate::stack::scope::Scope;
use crate::step::Step;
use crate::timeline::Plan;
use crate::{Breakpoint, Code, Error, Move, Position, Reason, Request, Session, Target};

/// A program that is stopped. Only [`evaluate`](Self::evaluate) can change it. It dereferences to
/// the [`Session`], for the breakpoints and settings.
///
/// Frames are numbered from 0, the innermost, through the selected coroutine and its resumers. At
/// each stop, the running coroutine is selected. Where a frame may be `None`, that is the global
/// scope, which has no local or upvalue.
pub struct Stopped<'a, 'program> {
    session: &'a mut Session,
    paused: &'a mut Paused<'program>,
    /// That of the running coroutine's innermost frame.
    standing: Standing,
    selected: ThreadId,
    position: Position,
    plan: Option<Plan>,
    /// Whether code has changed the program since this was last asked.
    has_changed: bool,
}

impl Deref for Stopped<'_, '_> {
    type Target = Session;

    fn deref(&self) -> &Session {
        self.session
    }
}

impl DerefMut for Stopped<'_, '_> {
    fn deref_mut(&mut self) -> &mut Session {
        self.session
    }
}

impl<'a, 'program> Stopped<'a, 'program> {
    pub(crate) fn new(
        session: &'a mut Session,
        paused: &'a mut Paused<'program>,
        standing: Standing,
        position: Position,
    ) -> Self {
        Self {
            position,
            plan: None,
            has_changed: false,
            session,
            selected: paused.running_thread().id(),
            paused,
            standing,
        }
    }

    /// [`add_breakpoint_in`](Self::add_breakpoint_in) the innermost Lua frame.
    pub fn add_breakpoint(&mut self, request: Request) -> Result<Breakpoint, Error> {
        self.add_breakpoint_in(self.innermost_lua_frame(), request)
    }

    /// Like [`Session::add_breakpoint`], with names read as they are in a frame. So any variable or
    /// field can be watched, and a function can go by a variable that holds it.
    pub fn add_breakpoint_in(
        &mut self,
        frame: impl Into<Option<usize>>,
        request: Request,
    ) -> Result<Breakpoint, Error> {
        let frame = frame.into();
        request.check()?;
        let id = match &request.target {
            Target::Watch(text) => {
                let watched = self.watched(frame, text)?;
                self.session
                    .add_watch(request, watched, self.standing, self.paused)?
            }
            Target::Function(name) => {
                let held = self.function_in(frame, name)?;
                let id = self.session.breakpoints.add(request);
                held.inspect(|code| self.session.breakpoints.alias(id, code));
                id
            }
            Target::Line { .. } => self.session.breakpoints.add(request),
        };
        self.session.bind_newest(id)
    }

    /// Like [`Session::await_watch`], and armed now if it can be.
    #[cfg(feature = "dap")]
    pub(crate) fn await_watch(&mut self, request: Request) -> Result<Breakpoint, Error> {
        let id = self.session.await_watch(request)?.id;
        self.session.arm_global_watches(self.paused);
        self.breakpoint(id).cloned()
    }

    /// Fails unless `text` names a variable or a field that can be watched.
    pub fn check_watch(
        &mut self,
        frame: impl Into<Option<usize>>,
        text: &str,
    ) -> Result<(), Error> {
        match self.watched(frame.into(), text)? {
            Watched::Variable(variable) => self
                .standing
                .level_of(self.paused, &variable, text)
                .map(drop),
            Watched::Field(code, lookup) => {
                code.look(self.paused, self.session.budget())?;
                evaluated_field(self.paused, self.session.budget(), lookup)
                    .map(drop)
                    .map_err(Error::Invalid)
            }
        }
    }

    fn watched(&self, frame: Option<usize>, text: &str) -> Result<Watched, Error> {
        let (scope, name) = (self.scope(frame)?, text.trim());
        if scope.is_read_only(name) {
            let refusal = format!("'{name}' is constant, and nothing can write to it");
            return Err(Error::Invalid(refusal));
        }
        Watched::find(&scope, text)
    }

    /// The function that a name now stands for, if any.
    fn function_in(
        &mut self,
        frame: Option<usize>,
        name: &str,
    ) -> Result<Option<FunctionCode>, Error> {
        let outcome = self.run(
            frame,
            Code::Expression(name.replace(':', ".").as_bytes()),
            Access::ReadOnly,
        );
        let function = outcome
            .ok()
            .and_then(|()| first_result(self.paused).as_function());
        match function.map(|function| function.code()) {
            Some(None) if !self.is_defined(name) => Err(Error::Invalid(format!(
                "'{name}' is a native function, and has no line to stop at"
            ))),
            code => Ok(code.flatten()),
        }
    }

    fn is_defined(&self, name: &str) -> bool {
        let mut chunks = self.session.views.live();
        chunks.any(|(chunk, _)| chunk.functions().any(|code| is_named(code.proto(), name)))
    }

    /// The move to a line of a frame's source, unless that has nowhere to stop.
    pub fn until(&self, frame: usize, line: u32) -> Result<Move, Error> {
        self.resolve(frame, line)
            .map(|_| Move::Until { frame, line })
    }

    fn resolve(&self, frame: usize, number: u32) -> Result<Resolution, Error> {
        let (level, code) = self.lua_frame(frame)?;
        if number == 0 {
            return Err(Error::LineZero);
        }
        let view = self.session.views.of(code.chunk());
        resolve_line(
            code.chunk(),
            &view,
            Line {
                number,
                ..level.line(&code, &view)
            },
            None,
        )
        .map_err(Error::Invalid)
    }

    /// `Into` goes on from the running coroutine, and the other moves from the selected one.
    pub(crate) fn start_step(mut self, kind: Move) -> Step {
        if kind == Move::Into || self.levels().next().is_none() {
            self.selected = self.paused.running_thread().id();
        }
        let mut step = Step::unanchored(kind, Reason::Step);
        let frame = match kind {
            Move::Continue => return step,
            Move::Into | Move::Over => self.innermost_lua_frame(),
            Move::Out { frame } => frame,
            Move::Until { frame, line } => {
                step = step.towards(
                    self.resolve(frame, line)
                        .map_or_else(|_| Vec::new(), |found| found.sites),
                );
                frame
            }
        };
        let start = self.levels().nth(frame).map(|level| {
            let line = level
                .activation
                .code()
                .map(|code| level.line(&code, &self.session.views.of(code.chunk())));
            (level.address, line)
        });
        if let Some((address, line)) = start {
            step.follow(self.paused, address, line);
        }
        step
    }

    /// The number of the selected coroutine's innermost Lua frame, or 0 if it has none.
    pub fn innermost_lua_frame(&self) -> usize {
        self.levels()
            .position(|level| level.activation.instruction().is_some())
            .unwrap_or(0)
    }

    fn levels(&self) -> impl Iterator<Item = Level<'_>> {
        self.levels_of(self.selected)
    }

    fn levels_of(&self, thread: ThreadId) -> impl Iterator<Item = Level<'_>> {
        let mut standing = (thread == self.paused.running_thread().id()).then_some(self.standing);
        let levels = self
            .paused
            .thread(thread)
            .into_iter()
            .flat_map(|thread| levels_from(self.paused, thread));
        levels.map(move |level| Level {
            standing: standing.take().unwrap_or(level.standing),
            ..level
        })
    }

    fn lua_frame(&self, number: usize) -> Result<(Level<'_>, FunctionCode), Error> {
        let level = self
            .levels()
            .nth(number)
            .ok_or(Error::NoSuchFrame(number))?;
        Ok((
            level,
            level.activation.code().ok_or(Error::NativeFrame(number))?,
        ))
    }

    fn scope(&self, frame: impl Into<Option<usize>>) -> Result<Scope<'_>, Error> {
        Ok(match frame.into() {
            Some(frame) => Scope::at(self.paused, self.lua_frame(frame)?.0),
            None => Scope::global(self.paused, self.lua_frame(self.innermost_lua_frame())?.0),
        })
    }
}
