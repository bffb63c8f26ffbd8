//! The numbers by which a client names frames and variables.
//!
//! No number comes again for a billion others, so one from an earlier stop fails, and never means something else.
//! So does one into a coroutine that an evaluation has since left waiting somewhere else.

use std::collections::HashMap;
use std::ops::Range;

use crate::dap::message::Failure;
use crate::{CoroutineNumber, Path, Stopped};

/// The most scopes, values and stacks at one stop, which bounds what a client can make the debuggee
/// remember.
pub const MAX_REFERENCES: usize = 1 << 20;

/// The most numbers at one stop, and the most before it. The protocol's have 31 bits.
const MAX_NUMBERS: usize = 1 << 30;

/// A frame of any coroutine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FrameOf {
    pub coroutine: CoroutineNumber,
    /// With none, it stands for the global scope.
    pub number: Option<usize>,
}

impl FrameOf {
    pub fn real_number(self) -> Result<usize, Failure> {
        Ok(self.number.ok_or("that reference is of no frame")?)
    }
}

/// What a number stands for, in a frame.
#[derive(Clone)]
pub enum Thing {
    Frame,
    Locals,
    Upvalues,
    /// The entries of a value, or the globals.
    Value(Contents),
}

#[derive(Clone)]
pub struct Contents {
    pub path: Path,
    /// Which positions it has, unless that is all.
    pub range: Option<Range<usize>>,
}

/// One number, or for a stack as many as it has frames.
struct Entry {
    first: usize,
    frame: FrameOf,
    /// The fingerprint of the stack that the frame's number counts in.
    stack: u64,
    thing: Thing,
    /// The expression for each name that the client has been shown in it, if there is just one.
    expressions: HashMap<String, Option<String>>,
}

#[derive(Default)]
pub struct References {
    /// How many numbers earlier stops have used, and how many this one has.
    earlier: usize,
    used: usize,
    entries: Vec<Entry>,
    /// The number of each stack's frame 0, by its coroutine and its fingerprint.
    stacks: HashMap<(CoroutineNumber, u64), i32>,
    selected: CoroutineNumber,
    /// The fingerprint of that coroutine's stack.
    stack: u64,
}

impl References {
    pub fn begin_stop(&mut self, running: CoroutineNumber) {
        *self = Self {
            earlier: (self.earlier + self.used) % MAX_NUMBERS,
            selected: running,
            ..Self::default()
        };
    }

    /// The frame is one of the coroutine that has just been [selected](Self::select).
    pub fn add(&mut self, frame: FrameOf, thing: Thing) -> Result<i32, Failure> {
        self.reserve(1, frame, thing)
    }

    fn reserve(&mut self, count: usize, frame: FrameOf, thing: Thing) -> Result<i32, Failure> {
        if self.entries.len() == MAX_REFERENCES || self.used + count >= MAX_NUMBERS {
            return Err("too much has been looked at in this stop; step to go on".into());
        }
        let first = self.earlier + self.used + 1;
        self.used += count;
        self.entries.push(Entry {
            first,
            frame,
            stack: self.stack,
            thing,
            expressions: HashMap::new(),
        });
        Ok(first as i32)
    }

    /// The number of the selected coroutine's frame 0. Those of its other frames follow on.
    pub fn add_frames(&mut self, program: &Stopped) -> Result<i32, Failure> {
        let (coroutine, number) = (self.selected, Some(0));
        if let Some(&first) = self.stacks.get(&(coroutine, self.stack)) {
            return Ok(first);
        }
        let first = self.reserve(
            program.frame_count(),
            FrameOf { coroutine, number },
            Thing::Frame,
        )?;
        self.stacks.insert((coroutine, self.stack), first);
        Ok(first)
    }

    fn entry(&mut self, number: i64) -> Result<&mut Entry, Failure> {
        let ours = self.earlier + 1..=self.earlier + self.used;
        let known = usize::try_from(number).ok().filter(|it| ours.contains(it));
        let known = known.ok_or_else(|| format!("the reference {number} is not of this stop"))?;
        let after = self.entries.partition_point(|entry| entry.first <= known);
        Ok(&mut self.entries[after - 1])
    }

    /// Makes frame numbers those of a coroutine.
    pub fn select(
        &mut self,
        number: CoroutineNumber,
        program: &mut Stopped,
    ) -> Result<(), Failure> {
        if self.selected != number {
            program.select_coroutine(number)?;
            self.selected = number;
        }
        self.stack = program.fingerprint_of_selected();
        Ok(())
    }

    /// What a number stands for. Its coroutine is selected.
    pub fn get(&mut self, number: i64, program: &mut Stopped) -> Result<(FrameOf, Thing), Failure> {
        let entry = self.entry(number)?;
        let (mut frame, stack, thing) = (entry.frame, entry.stack, entry.thing.clone());
        frame.number = frame.number.map(|it| it + number as usize - entry.first);
        self.select(frame.coroutine, program)?;
        if stack != self.stack {
            return Err(format!(
                "the reference {number} is of a coroutine that has since moved on"
            )
            .into());
        }
        Ok((frame, thing))
    }

    /// Notes the names that the client is being shown in a scope or a value.
    pub fn note(&mut self, number: i64, names: impl Iterator<Item = (String, Option<String>)>) {
        let Ok(entry) = self.entry(number) else {
            return;
        };
        for (name, expression) in names {
            let known = entry.expressions.entry(name).or_insert(expression.clone());
            // Two long keys may be cut to the same name.
            known.take_if(|known| Some(&*known) != expression.as_ref());
        }
    }

    /// The expression for a name that has been shown, unless it has none.
    pub fn expression(&mut self, number: i64, name: &str) -> Option<Option<String>> {
        self.entry(number).ok()?.expressions.get(name).cloned()
    }
}
