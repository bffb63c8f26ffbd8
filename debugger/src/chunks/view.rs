//! A loaded chunk as the user sees it: its source, or the originals that it was generated from.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::{Rc, Weak};

use moonstep_compiler::{InstructionIndex, Position, Proto, StopKind, StopPoint};
use moonstep_vm::inspect::Chunk;

use super::stop_points::stop_point_at;
use crate::columns::bytes_in;
use crate::source::{Source, SourceLine, lines, list};
use crate::source_map::{self, SourceMap};
use crate::{Error, Location};

/// A line of one of a chunk's sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Line {
    /// A position in [`View::sources`].
    pub source: usize,
    pub number: u32,
}

impl Line {
    /// The source that the chunk was compiled from.
    pub const OWN: usize = 0;

    fn own(position: Position) -> Self {
        Self {
            source: Self::OWN,
            number: position.line,
        }
    }
}

pub(crate) struct View {
    /// Lets the chunk go, yet keeps its address from being used for another.
    chunk: Weak<Chunk>,
    /// The chunk's own, and then those of its map.
    pub sources: Vec<Source>,
    /// Whether the present globs match each of those that has been asked about. Matching is slow,
    /// and a step asks at every stop point.
    pub skipped: RefCell<foldhash::HashMap<usize, bool>>,
    map: Option<SourceMap>,
}

impl View {
    fn unmapped(chunk: &Rc<Chunk>) -> Self {
        Self {
            chunk: Rc::downgrade(chunk),
            sources: vec![Source::of(chunk)],
            skipped: RefCell::default(),
            map: None,
        }
    }

    fn read_map(&mut self, chunk: &Chunk) -> Result<(), source_map::Error> {
        if let Some((path, text)) = self.sources[Line::OWN].path().zip(chunk.source()) {
            self.map = SourceMap::load(path, text)?.filter(|map| !map.sources().is_empty());
        }
        let originals = self.map.iter().flat_map(SourceMap::sources);
        self.sources
            .extend(originals.map(|original| Source::near(&original.path)));
        Ok(())
    }

    pub fn chunk(&self) -> Option<Rc<Chunk>> {
        self.chunk.upgrade()
    }

    /// Nothing for code that a generator made up.
    pub fn line_of(&self, position: Position) -> Option<Line> {
        let Some(map) = &self.map else {
            return Some(Line::own(position));
        };
        map.original(position).map(|original| Line {
            source: original.source + 1,
            number: original.line,
        })
    }

    /// Where the pieces that were generated from a line of an original start.
    pub fn generated(&self, line: Line) -> impl Iterator<Item = Position> {
        let original = line
            .source
            .checked_sub(1)
            .map(|source| crate::source_map::OriginalLine {
                source,
                line: line.number,
            });
        self.map
            .iter()
            .zip(original)
            .flat_map(|(map, original)| map.generated(original))
    }

    /// Generators map a function's `end` to its header, where nobody expects to stop.
    pub fn line_of_point(&self, point: &StopPoint) -> Option<Line> {
        self.line_of(point.position)
            .filter(|_| self.map.is_none() || point.kind != StopKind::End)
    }

    /// The line that a stop point counts as for a step, forward or back, that is `from` a line of
    /// the same function. Code that a generator made up is stepped only by someone who is in it.
    pub fn line_for_step(&self, point: &StopPoint, from: Option<Line>) -> Option<Line> {
        match from {
            Some(line) if line.source == Line::OWN => Some(self.shown_line(point)),
            _ => self.line_of_point(point),
        }
    }

    /// The line to show a stop point at, which may be one of generated code.
    pub fn shown_line(&self, point: &StopPoint) -> Line {
        self.line_of(point.position)
            .unwrap_or(Line::own(point.position))
    }

    /// The line on which the running statement starts, which its first instruction may not be from.
    pub fn statement_line(&self, proto: &Proto, instruction: InstructionIndex) -> Line {
        stop_point_at(proto, instruction).map_or_else(
            || self.instruction_line(proto, instruction, proto.positions[instruction as usize]),
            |point| self.shown_line(point),
        )
    }

    /// The line that an error in this instruction, which is at `position`, is reported at.
    pub fn instruction_line(
        &self,
        proto: &Proto,
        instruction: InstructionIndex,
        position: Position,
    ) -> Line {
        self.line_of(position)
            .or_else(|| self.line_of(stop_point_at(proto, instruction)?.position))
            .unwrap_or(Line::own(position))
    }

    pub fn location(&self, line: Line) -> Location {
        Location {
            source: self.sources[line.source].name().to_owned(),
            line: line.number,
        }
    }

    pub fn index_of(&self, source: &Source) -> Option<usize> {
        self.sources.iter().position(|own| own == source)
    }

    pub fn list(
        &self,
        source: usize,
        lines: RangeInclusive<u32>,
    ) -> Result<Vec<SourceLine>, Error> {
        self.with_text(source, |text| list(text, lines))
    }

    /// The byte column for one that counts UTF-16 units, if there is such a line. Both count from 1.
    pub fn byte_column(&self, line: Line, column: u32) -> Option<u32> {
        let bytes = |text: &[u8]| {
            let text = lines(text).nth(line.number.checked_sub(1)? as usize)?;
            Some(bytes_in(text, column.saturating_sub(1) as usize) as u32 + 1)
        };
        self.with_text(line.source, bytes).ok()?
    }

    pub fn with_text<T>(&self, source: usize, look: impl FnOnce(&[u8]) -> T) -> Result<T, Error> {
        if let Some((map, index)) = self.map.as_ref().zip(source.checked_sub(1)) {
            let text = map.sources()[index].text();
            return Ok(look(
                &text.map_err(|error| Error::Invalid(error.to_string()))?,
            ));
        }
        let chunk = self.chunk().ok_or(Error::NoSource)?;
        Ok(look(chunk.source().ok_or(Error::NoSource)?))
    }
}

/// The views of the chunks that are loaded. They keep no chunk alive.
#[derive(Default)]
pub(crate) struct Views {
    oldest_first: Vec<Rc<View>>,
    by_chunk: foldhash::HashMap<*const Chunk, Rc<View>>,
    /// How many were left when the dead were last dropped.
    survivors: usize,
    added: u64,
}

impl Views {
    pub fn get(&self, chunk: &Rc<Chunk>) -> Option<&Rc<View>> {
        self.by_chunk.get(&Rc::as_ptr(chunk))
    }

    /// A chunk that nobody has announced is shown as it is.
    pub fn of(&self, chunk: &Rc<Chunk>) -> Rc<View> {
        self.get(chunk)
            .map_or_else(|| Rc::new(View::unmapped(chunk)), Rc::clone)
    }

    /// A map that cannot be used is left out, and the error says why.
    pub fn add(&mut self, chunk: &Rc<Chunk>, reads_map: bool) -> Result<(), source_map::Error> {
        let mut view = View::unmapped(chunk);
        let outcome = if reads_map {
            view.read_map(chunk)
        } else {
            Ok(())
        };
        let view = Rc::new(view);
        self.by_chunk.insert(Rc::as_ptr(chunk), Rc::clone(&view));
        self.oldest_first.push(view);
        self.added += 1;
        outcome
    }

    /// Says whether it looked. Waiting until the list has doubled makes this constant time for
    /// each chunk, on average.
    pub fn drop_dead(&mut self) -> bool {
        let is_due = self.oldest_first.len() > 2 * self.survivors;
        if is_due {
            self.oldest_first
                .retain(|view| view.chunk.strong_count() > 0);
            self.by_chunk
                .retain(|_, view| view.chunk.strong_count() > 0);
            self.survivors = self.oldest_first.len();
            self.by_chunk.shrink_to(4 * self.survivors);
        }
        is_due
    }

    /// How many chunks there have been, and how many there are. It changes whenever they do.
    #[cfg(feature = "dap")]
    pub fn census(&self) -> (u64, usize) {
        (self.added, self.live().count())
    }

    /// The oldest first.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = (Rc<Chunk>, &View)> {
        self.oldest_first
            .iter()
            .filter_map(|view| Some((view.chunk()?, &**view)))
    }
}
