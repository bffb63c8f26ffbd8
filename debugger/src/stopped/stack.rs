//! Frames and coroutines.

#[cfg(feature = "dap")]
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use moonstep_vm::inspect::Status;
#[cfg(feature = "dap")]
use moonstep_vm::inspect::{Thread, Value};

use super::Stopped;
use crate::stack::coroutines::listed;
#[cfg(feature = "dap")]
use crate::stack::frames::Place;
use crate::values::preview::Limits;
use crate::{Coroutine, CoroutineNumber, Error, Frame};

/// The most frames or coroutines in one answer.
const MAX_ITEMS: usize = 1000;

impl Stopped<'_, '_> {
    /// How many frames there are.
    pub fn frame_count(&self) -> usize {
        self.levels().count()
    }

    /// Those of the frames in a range that exist, up to a thousand.
    pub fn frames(&self, numbers: Range<usize>) -> Vec<Frame> {
        self.each_frame(numbers).take(MAX_ITEMS).collect()
    }

    /// The same with no limit, in one walk of the stack.
    pub fn each_frame(&self, numbers: Range<usize>) -> impl Iterator<Item = Frame> {
        let wanted = numbers.clone().zip(self.levels().skip(numbers.start));
        wanted.map(|(number, level)| level.frame(self.paused, &self.session.views, number))
    }

    /// One frame.
    pub fn frame(&self, number: usize) -> Result<Frame, Error> {
        let mut frames = self.frames(number..number.saturating_add(1));
        frames.pop().ok_or(Error::NoSuchFrame(number))
    }

    /// How many coroutines there are, the main thread included.
    pub fn coroutine_count(&self) -> usize {
        listed(self.paused).count()
    }

    /// The number and the status of every coroutine, the oldest first.
    pub fn each_coroutine(&mut self) -> impl Iterator<Item = (CoroutineNumber, Status)> {
        let (numbers, paused) = (&mut self.session.coroutines, &*self.paused);
        listed(paused).map(move |thread| (numbers.number_of(paused, thread), thread.status()))
    }

    /// Those at some positions in the list of coroutines, up to a thousand. The oldest is first.
    pub fn coroutines(&mut self, positions: Range<usize>) -> Vec<Coroutine> {
        let mut coroutines = Vec::new();
        for thread in listed(self.paused)
            .skip(positions.start)
            .take(positions.len().min(MAX_ITEMS))
        {
            let number = self.session.coroutines.number_of(self.paused, thread);
            let own = self
                .levels_of(thread.id())
                .take_while(|level| level.address.thread == thread.id());
            let innermost = own
                .enumerate()
                .find(|(_, level)| level.activation.instruction().is_some());
            coroutines.push(Coroutine {
                number,
                value: Limits::BRIEF.show(self.paused, thread.into()),
                status: thread.status(),
                frame: innermost
                    .map(|(number, level)| level.frame(self.paused, &self.session.views, number)),
                is_selected: thread.id() == self.selected,
            });
        }
        coroutines
    }

    /// Makes frame numbers those of a coroutine, and returns its innermost Lua frame. `Over`, `Out`
    /// and `Until` then wait for that coroutine. One with no Lua frame is refused.
    pub fn select_coroutine(&mut self, number: CoroutineNumber) -> Result<Frame, Error> {
        let thread = listed(self.paused)
            .find(|&thread| self.session.coroutines.number_of(self.paused, thread) == number);
        let thread = thread.ok_or(Error::NoSuchCoroutine(number))?.id();
        let frame = self
            .levels_of(thread)
            .position(|level| level.activation.instruction().is_some());
        let frame = frame.ok_or_else(|| {
            Error::Invalid(format!("coroutine {number} has not started any Lua code"))
        })?;
        self.selected = thread;
        self.frame(frame)
    }
}

#[cfg(feature = "dap")]
impl Stopped<'_, '_> {
    /// Only the name and the place of each frame in a range, which is quick enough for a million.
    pub(crate) fn each_call(
        &self,
        numbers: Range<usize>,
    ) -> impl Iterator<Item = (String, Option<Place>)> {
        let wanted = self.levels().skip(numbers.start).take(numbers.len());
        wanted.map(|level| (level.name(self.paused), level.place(&self.session.views)))
    }

    /// The error that a stop's reason has as one line, with its own lines if it is a string.
    pub(crate) fn error_in_lines(&self, line: &str) -> String {
        let text = self.paused.error().as_string().map(|text| text.bytes());
        let text = text.filter(|text| crate::printable(text) == line);
        text.map_or_else(|| line.to_owned(), crate::text::printable_lines)
    }

    pub(crate) fn is_lua_frame(&self, number: usize) -> bool {
        self.lua_frame(number).is_ok()
    }
}

/// An evaluation can resume or close a coroutine. These numbers change when one then waits elsewhere.
#[cfg(feature = "dap")]
impl Stopped<'_, '_> {
    pub(crate) fn fingerprint_of_selected(&self) -> u64 {
        self.fingerprint_of(self.paused.thread(self.selected).into_iter())
    }

    pub(crate) fn fingerprint_of_coroutines(&self) -> u64 {
        self.fingerprint_of(listed(self.paused))
    }

    fn fingerprint_of<'a>(&'a self, threads: impl Iterator<Item = Thread<'a>>) -> u64 {
        let mut hasher = DefaultHasher::new();
        for thread in threads {
            Value::from(thread).serial().hash(&mut hasher);
            // The others cannot move.
            if matches!(thread.status(), Status::Suspended | Status::Dead) {
                for activation in self.paused.activations(thread) {
                    let function = Value::from(activation.function()).serial();
                    (function, activation.instruction()).hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }
}
