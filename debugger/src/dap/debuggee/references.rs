//! The numbers by which a client names frames and variables.
//!
//! No number is used twice, so one from an earlier stop fails, and never means something else.
//! So does one into a coroutine that an evaluation has since left waiting somewhere else.

use std::collections::HashMap;
use std::ops::Range;

use crate::dap::message::Failure;
use crate::{CoroutineNumber, Path, Stopped};

/// The most numbers at one stop, which bounds what a client can make the debuggee remember.
pub const MAX_REFERENCES: usize = 1 << 20;

/// A frame of any coroutine.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

impl Thing {
    /// Those of its children, which may end sooner.
    pub fn positions(&self) -> Range<usize> {
        match self {
            Self::Value(contents) => contents.range.clone(),
            _ => 0..usize::MAX,
        }
    }

    /// Where its named children start.
    pub fn indexed(&self) -> usize {
        match self {
            Self::Value(contents) => contents.indexed,
            _ => 0,
        }
    }
}

#[derive(Clone)]
pub struct Contents {
    pub path: Path,
    /// Which positions it has.
    pub range: Range<usize>,
    /// The positions before this are the ones that a client pages through.
    pub indexed: usize,
}

struct Entry {
    frame: FrameOf,
    /// The fingerprint of the stack that the frame's number counts in.
    stack: u64,
    thing: Thing,
    /// The expression for each name that the client has been shown in it, if there is just one.
    expressions: HashMap<String, Option<String>>,
}

#[derive(Default)]
pub struct References {
    /// How many numbers earlier stops have used.
    used: i32,
    entries: Vec<Entry>,
    frames: HashMap<(FrameOf, u64), i32>,
    selected: CoroutineNumber,
    /// The fingerprint of that coroutine's stack.
    stack: u64,
}

impl References {
    pub fn begin_stop(&mut self, running: CoroutineNumber) {
        let used = self.used + self.entries.len() as i32;
        // The protocol's numbers have 31 bits.
        self.used = used % (i32::MAX - 2 * MAX_REFERENCES as i32);
        (self.entries, self.frames, self.selected) = (Vec::new(), HashMap::new(), running);
    }

    /// The frame is one of the coroutine that has just been [selected](Self::select).
    pub fn add(&mut self, frame: FrameOf, thing: Thing) -> Result<i32, Failure> {
        if self.entries.len() == MAX_REFERENCES {
            return Err("too much has been looked at in this stop; step to go on".into());
        }
        self.entries.push(Entry {
            frame,
            stack: self.stack,
            thing,
            expressions: HashMap::new(),
        });
        Ok(self.used + self.entries.len() as i32)
    }

    /// A frame has one number, so that asking for a deep stack again uses up none.
    pub fn add_frame(&mut self, frame: FrameOf) -> Result<i32, Failure> {
        if let Some(&number) = self.frames.get(&(frame, self.stack)) {
            return Ok(number);
        }
        let number = self.add(frame, Thing::Frame)?;
        self.frames.insert((frame, self.stack), number);
        Ok(number)
    }

    fn entry(&mut self, number: i64) -> Result<&mut Entry, Failure> {
        let position = usize::try_from(number.saturating_sub(i64::from(self.used) + 1));
        let entry = position.ok().and_then(|at| self.entries.get_mut(at));
        Ok(entry.ok_or_else(|| format!("the reference {number} is not of this stop"))?)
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
        let (frame, stack, thing) = (entry.frame, entry.stack, entry.thing.clone());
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
