//! A frame's source, instructions and slots.

use std::ops::RangeInclusive;

use moonstep_compiler::{Instruction, InstructionIndex, Register, Storage};

use super::Stopped;
use crate::chunks::stop_points::stop_point_starting;
use crate::chunks::view::Line;
use crate::values::preview::Limits;
use crate::{Error, Source, SourceLine, printable};

/// The most instructions on each side of the current one.
const MAX_MARGIN: u32 = 500;

/// One instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disassembled {
    /// Its position in its function.
    pub index: InstructionIndex,
    /// Its line of Lua.
    pub line: u32,
    /// Its name, and what it does.
    pub text: String,
    /// Whether the frame is at it.
    pub is_current: bool,
    /// Whether the debugger can stop before it.
    pub is_stop_point: bool,
}

/// One of a frame's registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// As the disassembly numbers it.
    pub register: Register,
    /// The local in it, which may be one of the compiler's own. A temporary has none, and its
    /// value may be left over from earlier code.
    pub name: Option<String>,
    /// A preview of its value.
    pub value: String,
}

impl Stopped<'_, '_> {
    /// The source that a frame is shown in.
    pub fn source(&self, frame: usize) -> Result<Source, Error> {
        let (level, code) = self.lua_frame(frame)?;
        let view = self.session.views.of(code.chunk());
        Ok(view.sources[level.line(&code, &view).source].clone())
    }

    /// Those of the lines that a frame's source had when it was loaded, up to a thousand.
    pub fn list(&self, frame: usize, lines: RangeInclusive<u32>) -> Result<Vec<SourceLine>, Error> {
        let (level, code) = self.lua_frame(frame)?;
        let view = self.session.views.of(code.chunk());
        let line = level.line(&code, &view);
        if code.chunk().source().is_none() {
            return self.list_source(&view.sources[line.source], lines);
        }
        if line.source != Line::OWN
            && view
                .list(line.source, line.number..=line.number)?
                .is_empty()
        {
            let name = view.sources[line.source].name();
            return Err(Error::Invalid(format!(
                "{name} has no line {}: its source map is out of date",
                line.number
            )));
        }
        view.list(line.source, lines)
    }

    /// The instruction that a frame is at, with up to `margin` on each side.
    pub fn disassemble(&self, frame: usize, margin: u32) -> Result<Vec<Disassembled>, Error> {
        let (level, code) = self.lua_frame(frame)?;
        let (proto, margin) = (code.proto(), margin.min(MAX_MARGIN));
        let current = level.instruction().ok_or(Error::NativeFrame(frame))?;
        let end = (current + margin + 1).min(proto.instructions.len() as u32);
        let instructions = (current.saturating_sub(margin)..end).map(|index| Disassembled {
            index,
            line: proto.positions[index as usize].line,
            text: printable(proto.describe(index)),
            is_current: index == current,
            is_stop_point: stop_point_starting(proto, index).is_some(),
        });
        Ok(instructions.collect())
    }

    /// A frame's registers, but for those that it has handed to a function that it is calling.
    pub fn slots(&self, frame: usize) -> Result<Vec<Slot>, Error> {
        let (level, code) = self.lua_frame(frame)?;
        let (proto, at) = (
            code.proto(),
            level.instruction().ok_or(Error::NativeFrame(frame))?,
        );
        let count = match proto.instructions[at as usize] {
            Instruction::Call { function, .. } | Instruction::TailCall { function, .. }
                if level.address.level > 0 =>
            {
                function + 1
            }
            _ => proto.frame_size,
        };
        let slots = (0..count).map(|register| {
            let local = proto
                .locals_at(at)
                .find(|local| local.storage == Storage::Register(register));
            Slot {
                register,
                name: local.map(|local| printable(&*local.name)),
                value: Limits::BRIEF.show(self.paused, level.activation.register(register).into()),
            }
        });
        Ok(slots.collect())
    }
}
