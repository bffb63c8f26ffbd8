//! What a `why` asks about.

use moonstep_compiler::{Capture, Storage, UpvalueIndex};
use moonstep_vm::inspect::{Binding, FunctionCode, Paused, Phase, WatchId, WatchedPlace};

use crate::fields::{Field, Seen};
use crate::stack::frames::{Level, Marked};
use crate::stack::provenance::Definition;
use crate::tracker::{Owner, Tracker};
use crate::values::preview::Limits;
use crate::watch_target::WatchTarget;
use crate::{Error, Position, printable};

/// The machine's name for what is asked about. No breakpoint has this number.
pub(crate) const ASKED_WATCH: WatchId = WatchId(usize::MAX);

/// A variable or field, as any replay can find it.
#[derive(Clone)]
pub(crate) struct Question {
    pub expression: String,
    /// Whether it is a bare name that no variable in scope has.
    is_global: bool,
    /// Where the machine sees the writes to a variable.
    places: Vec<WatchedPlace>,
    pub field: Option<Field>,
    /// The identity of the value that is asked about, if the collector may have left it so.
    pub(super) weak_value: Option<Option<u64>>,
    /// The serial number of the table or upvalue that holds it.
    pub object: Option<u64>,
    /// Sees those of the function that declared it.
    pub tracker: Option<Tracker>,
    /// Whether the scan has yet to see the object made.
    pub(super) is_unmade: bool,
    /// The write that it is asked again from.
    last_writer: Option<Writer>,
}

/// Orders the writes at one position, where the user's changes follow the program's write.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Writer {
    Program,
    /// After so many other changes.
    User(usize),
}

/// What has led to a stop, so that asking again can go on from there.
pub(crate) struct Answer {
    pub question: Question,
    pub writer: Writer,
    pub is_first_value: bool,
}

impl Question {
    fn new(text: &str, object: Option<u64>) -> Self {
        Self {
            expression: printable(text.trim()),
            is_global: false,
            places: Vec::new(),
            field: None,
            weak_value: None,
            object,
            tracker: None,
            is_unmade: false,
            last_writer: None,
        }
    }

    /// The field reads as `seen` where it is asked about, which is `here`.
    pub fn of_field(text: &str, field: Field, seen: &Seen, here: Position) -> Self {
        // At a write, the answer is the one before, and is not meant to give this value.
        let is_at_write = matches!(here.phase(), None | Some(Phase::Writing));
        let table = field.table();
        Self {
            is_global: matches!(WatchTarget::parse(text), Ok(WatchTarget::Name(_))),
            field: Some(field),
            weak_value: (seen.is_weak && !is_at_write).then_some(seen.identity),
            ..Self::new(text, Some(table))
        }
    }

    /// `level` is the frame that `variable` is a register or an upvalue of.
    pub fn of_variable(text: &str, paused: &Paused, variable: &Binding, level: Level) -> Self {
        let serial = paused.shared_serial(variable);
        let tracker = match *variable {
            Binding::Register(_, register) => Tracker::of_register(level, register),
            Binding::Upvalue(_, index) => Tracker::of_upvalue(paused, level, index)
                .or_else(|| declarer(level.activation.code()?, index, serial?)),
            Binding::Constant(_) | Binding::Globals => None,
        };
        paused.unwatch_writes(ASKED_WATCH);
        paused.watch_variable(ASKED_WATCH, variable);
        if let Some(tracker) = &tracker
            && let Some((owner, register)) = tracker.find(paused).zip(tracker.register)
        {
            paused.watch_register(ASKED_WATCH, owner.address, register);
        }
        let places = paused.watched_places(ASKED_WATCH);
        paused.unwatch_writes(ASKED_WATCH);
        Self {
            places,
            tracker,
            ..Self::new(text, serial)
        }
    }

    /// The same, asked again from its answer.
    pub fn repeated(self, writer: Writer) -> Self {
        Self {
            last_writer: Some(writer),
            weak_value: None,
            ..self
        }
    }

    /// The first position at which such a write is too late, for a question that is asked `here`.
    pub fn limit_for(&self, writer: Writer, here: Position) -> Position {
        let counts_here =
            (self.last_writer).map_or(writer != Writer::Program, |last| writer < last);
        if counts_here { here.next() } else { here }
    }

    /// Whether the program has just come to the start of the variable's scope.
    pub fn is_born_at(&self, paused: &Paused, position: Position) -> bool {
        let is_at_start = |tracker: &Tracker| {
            let at = Marked::of(paused);
            at.instruction == tracker.live.start && tracker.owner_at(&at, paused).is_some()
        };
        position.phase().is_none() && self.tracker.as_ref().is_some_and(is_at_start)
    }

    pub fn unanswered(&self, is_history_whole: bool) -> Error {
        let expression = &self.expression;
        // The user may have meant a local that is out of scope here.
        let kind = if self.is_global { "the global " } else { "" };
        Error::Invalid(if is_history_whole {
            format!("nothing wrote {kind}'{expression}' before this")
        } else {
            format!("nothing wrote {kind}'{expression}' in the history that is kept")
        })
    }

    pub fn open(&mut self, paused: &Paused) {
        paused.watch_places(ASKED_WATCH, &self.places);
        self.is_unmade = self.object > Some(paused.last_serial());
        if let Some(tracker) = &mut self.tracker {
            tracker.resume(paused);
        }
    }

    /// The serial number of its object, until the scan has passed the mark after that was made.
    pub fn unmade(&self) -> Option<u64> {
        self.object.filter(|_| self.is_unmade)
    }

    /// What it holds now: what tells it from others, if its preview does not, and that preview.
    pub fn value(&self, paused: &Paused) -> Option<(Option<u64>, String)> {
        if let Some(field) = &self.field {
            let seen = field.read(paused, ASKED_WATCH)?;
            return Some((seen.identity, seen.preview));
        }
        let in_register = self.tracker.as_ref().and_then(|tracker| {
            let level = tracker.find(paused)?;
            let is_live = tracker.live.contains(&level.activation.instruction()?);
            (level.activation.register(tracker.register?)).filter(|_| is_live)
        });
        let value = in_register.or_else(|| paused.watched_value(ASKED_WATCH))?;
        let object = value.serial().filter(|_| value.as_string().is_none());
        Some((object, Limits::BRIEF.show(paused, value)))
    }
}

/// Follows an upvalue of `code` that has left its register, back in the function that declared it.
fn declarer(mut code: FunctionCode, mut index: UpvalueIndex, serial: u64) -> Option<Tracker> {
    loop {
        let definition = Definition::of(&code)?;
        match code.proto().upvalues[index as usize].capture {
            Capture::Upvalue(outer) => (code, index) = (definition.parent, outer),
            Capture::Local(register) => {
                let locals = definition.locals();
                let local = (locals.filter(|it| it.storage == Storage::Register(register))).last();
                return Tracker::of_local(Owner::Sharing(serial), &definition.parent, local?);
            }
            Capture::Outside => return None,
        }
    }
}
