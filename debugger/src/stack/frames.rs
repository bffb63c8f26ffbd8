//! The stack as users see it: a coroutine's frames, and then its resumers'.

use std::rc::Rc;

use moonstep_compiler::{InstructionIndex, Local, Origin, Proto};
use moonstep_vm::inspect::{
    Activation, Binding, Context, FrameAddress, FunctionCode, Paused, Status, Thread,
};

use crate::chunks::stop_points::stop_point_at;
use crate::chunks::view::{Line, View, Views};
use crate::text::printable;
use crate::{Error, Location, Position, Source};

/// One call that has not returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// 0 is the innermost.
    pub number: usize,
    /// Where it is, unless it is native.
    pub location: Option<Location>,
    /// That source, and the byte column in that line. In an original the column is 1.
    pub place: Option<(Source, u32)>,
    /// The best name that its function has.
    pub function: String,
    /// Its line in an error's traceback, with the name of its definition where that has no other.
    pub description: String,
    /// Whether it took the place of its caller.
    pub is_tail_call: bool,
    /// Whether it resumed the coroutine that the frame before it is in.
    pub is_resumer: bool,
}

/// Where a Lua function is shown to be.
pub(crate) struct Place {
    pub view: Rc<View>,
    pub line: Line,
    /// The byte in that line. A stripped function has none, and no line either.
    pub column: Option<u32>,
}

impl Place {
    pub fn source(&self) -> &Source {
        &self.view.sources[self.line.source]
    }
}

/// An activation, and where it is.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a> {
    pub address: FrameAddress,
    pub thread: Thread<'a>,
    pub activation: Activation<'a>,
    pub standing: Standing,
}

/// How far a Lua function has come with its statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Before,
    Within,
    /// It has just run this instruction, and is shown as still there.
    After(InstructionIndex),
}

impl Standing {
    /// At a mark, as the instruction before it ends.
    pub fn arriving(at: &Marked) -> Self {
        Self::After(at.instruction.saturating_sub(1))
    }

    /// The position of a program whose innermost function stands so.
    pub fn position(self, context: &Context) -> Position {
        match self {
            Self::After(_) => Position::of_arrival(context),
            _ => Position::of(context),
        }
    }

    /// In such a program, the frame that a variable named `name` is a register or an upvalue of.
    pub fn level_of<'a>(
        self,
        paused: &'a Paused,
        variable: &Binding,
        name: &str,
    ) -> Result<Level<'a>, Error> {
        let (Binding::Register(address, _) | Binding::Upvalue(address, _)) = *variable else {
            let refusal = format!("nothing can write to '{}'", printable(name));
            return Err(Error::Invalid(refusal));
        };
        let thread = paused.thread(address.thread);
        let level = thread.and_then(|thread| levels_in(paused, thread).nth(address.level));
        let mut level = level.expect("a binding is of a frame that exists");
        if address.level == 0 && address.thread == paused.running_thread().id() {
            level.standing = self;
        }
        Ok(level)
    }
}

/// Every activation of the running coroutine and its resumers, in order of frame number.
pub(crate) fn levels(context: &Context) -> impl Iterator<Item = Level<'_>> {
    context
        .active_threads()
        .flat_map(|thread| levels_in(context, thread))
}

/// The same from any thread on. One that is not active has no resumers.
pub(crate) fn levels_from<'a>(
    context: &'a Context,
    thread: Thread<'a>,
) -> impl Iterator<Item = Level<'a>> {
    let resumers = context
        .active_threads()
        .skip_while(move |other| other.id() != thread.id())
        .skip(1);
    [thread]
        .into_iter()
        .chain(resumers)
        .flat_map(|thread| levels_in(context, thread))
}

/// The activations of a thread, and of all that are active.
pub(crate) fn levels_around<'a>(
    context: &'a Context,
    thread: Thread<'a>,
) -> impl Iterator<Item = Level<'a>> {
    let idle = matches!(thread.status(), Status::Suspended | Status::Dead).then_some(thread);
    idle.into_iter()
        .flat_map(|thread| levels_in(context, thread))
        .chain(levels(context))
}

pub(crate) fn levels_in<'a>(
    context: &'a Context,
    thread: Thread<'a>,
) -> impl Iterator<Item = Level<'a>> {
    context
        .activations(thread)
        .enumerate()
        .map(move |(level, activation)| Level {
            address: FrameAddress {
                thread: thread.id(),
                level,
            },
            thread,
            activation,
            standing: Standing::Within,
        })
}

/// The innermost activation that is not native, and its frame number.
pub(crate) fn innermost_lua(context: &Context) -> Option<(usize, Level<'_>)> {
    levels(context)
        .enumerate()
        .find(|(_, level)| level.activation.instruction().is_some())
}

/// The Lua function that is at a mark.
pub(crate) struct Marked {
    pub address: FrameAddress,
    pub code: FunctionCode,
    pub instruction: InstructionIndex,
}

impl Marked {
    pub fn of(context: &Context) -> Self {
        let level = levels_in(context, context.running_thread()).next();
        let marked = level.and_then(
            |Level {
                 address,
                 activation,
                 ..
             }| {
                Some(Self {
                    address,
                    code: activation.code()?,
                    instruction: activation.instruction()?,
                })
            },
        );
        marked.expect("a mark is in a Lua function")
    }

    pub fn level<'a>(&self, context: &'a Context) -> Level<'a> {
        levels_in(context, context.running_thread())
            .next()
            .expect("a mark is in a function")
    }
}

/// What a function's definition calls it.
pub(crate) fn defined_name(code: &FunctionCode) -> Option<String> {
    code.proto().name.as_deref().map(printable)
}

/// What its definition calls a function, or else its caller, or else where it is defined.
pub(crate) fn function_name(code: &FunctionCode, origin: Option<Origin>) -> String {
    match code.proto().first_line {
        0 => "main chunk".to_owned(),
        _ => defined_name(code)
            .or_else(|| origin.map(|origin| printable(origin.name)))
            .unwrap_or_else(|| nameless(code)),
    }
}

/// How a traceback shows a function for which it has no name.
fn nameless(code: &FunctionCode) -> String {
    let source = printable(code.chunk().short_name());
    format!("function <{source}:{}>", code.proto().first_line)
}

/// A traceback's line, with the defined name if the traceback has found none.
fn with_defined_name(description: String, code: &FunctionCode) -> String {
    let named = description
        .strip_suffix(&nameless(code))
        .zip(defined_name(code));
    named
        .map(|(place, name)| format!("{place}function '{name}'"))
        .unwrap_or(description)
}

impl Level<'_> {
    pub fn instruction(self) -> Option<InstructionIndex> {
        match self.standing {
            Standing::After(instruction) => Some(instruction),
            _ => self.activation.instruction(),
        }
    }

    /// Its code, unless that is native or stripped, and so has no statement to stop at.
    pub fn steppable_code(self) -> Option<FunctionCode> {
        (self.activation.code()).filter(|code| !code.proto().is_stripped)
    }

    /// The line that it is shown at. `code` and `view` are its own.
    pub fn line(self, code: &FunctionCode, view: &View) -> Line {
        let instruction = self
            .instruction()
            .expect("a Lua function is at an instruction");
        match self.standing {
            Standing::Before => view.statement_line(code.proto(), instruction),
            _ => view.instruction_line(
                code.proto(),
                instruction,
                self.activation.position_of(instruction),
            ),
        }
    }

    fn column(self, proto: &Proto) -> Option<u32> {
        let instruction = self.instruction()?;
        let position = match self.standing {
            Standing::Before => stop_point_at(proto, instruction)?.position,
            _ => self.activation.position_of(instruction),
        };
        Some(position.column)
    }

    /// The locals that a Lua function can name at its instruction, the oldest first.
    pub fn live_locals<'a>(
        self,
        code: &'a FunctionCode,
    ) -> impl Iterator<Item = &'a Local> + use<'a> {
        let (shown, next) = (self.instruction(), self.activation.instruction());
        // A function that is shown after an instruction already has what that has declared.
        let is_live = move |local: &Local| {
            let is_live_at = |at| (local.start..local.end).contains(&at);
            shown.is_some_and(is_live_at)
                || (next == Some(local.start) && next.is_some_and(is_live_at))
        };
        let locals = code.proto().locals.iter();
        locals.filter(move |local| is_live(local) && !local.is_hidden())
    }

    /// The best name that its function has.
    pub fn name(self, context: &Context) -> String {
        let activation = self.activation;
        match activation.code() {
            Some(code) => function_name(&code, activation.origin()),
            None => (context.library_name(activation.function()))
                .or_else(|| activation.origin().map(|origin| origin.name))
                .map_or_else(|| "?".to_owned(), printable),
        }
    }

    /// A native function has none.
    pub fn place(self, views: &Views) -> Option<Place> {
        let code = self.activation.code()?;
        let view = views.of(code.chunk());
        let line = self.line(&code, &view);
        let column = self
            .column(code.proto())
            .filter(|_| line.source == Line::OWN);
        let column = (!code.proto().is_stripped).then_some(column.unwrap_or(1));
        Some(Place { view, line, column })
    }

    fn describe(self, context: &Context, place: Option<&Place>) -> String {
        let number = place.and_then(|place| place.column.and(Some(place.line.number)));
        let text = context.describe_activation(self.activation, number);
        let Some((place, code)) = place.zip(self.activation.code()) else {
            return printable(text);
        };
        let description = match place.line.source {
            Line::OWN => printable(text),
            _ => {
                place.source().name().to_owned()
                    + &printable(&text[code.chunk().short_name().len()..])
            }
        };
        with_defined_name(description, &code)
    }

    pub fn frame(self, context: &Context, views: &Views, number: usize) -> Frame {
        let place = self.place(views);
        let place = place.as_ref();
        Frame {
            number,
            location: place.map(|place| place.view.location(place.line)),
            place: place.and_then(|place| Some((place.source().clone(), place.column?))),
            function: self.name(context),
            description: self.describe(context, place),
            is_tail_call: self.activation.is_tail_call(),
            is_resumer: number > 0 && self.address.level == 0,
        }
    }
}
