//! The sources that are loaded, their text, and where in them the program can stop.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use moonstep_compiler::{Position, Proto, compile, script_text};

use super::Session;
use crate::chunks::stop_points::stop_points;
use crate::chunks::view::{Line, View};
use crate::evaluation::CHUNK_NAME;
use crate::source::{lines, list};
use crate::{Error, Source, SourceLine, bounded_file, source_map};

impl Session {
    /// The sources of the chunks that are loaded, and their originals, the oldest first. Those
    /// that were evaluated at a stop are left out.
    pub fn sources(&self) -> Vec<Source> {
        let mut seen = HashSet::new();
        let of_program = self
            .views
            .live()
            .filter(|(_, view)| view.chunk().is_some_and(|chunk| chunk.name() != CHUNK_NAME));
        let all = of_program.flat_map(|(_, view)| &view.sources);
        all.filter(|&source| seen.insert(source)).cloned().collect()
    }

    /// A binary chunk may hold only a part of its source, and so cannot stand for it.
    fn last_view_of(&self, source: &Source) -> Option<(&View, usize)> {
        let views = self.views.live().rev();
        let mut views = views.filter(|(chunk, _)| chunk.source().is_some());
        views.find_map(|(_, view)| Some((view, view.index_of(source)?)))
    }

    /// Shows `look` the bytes of any source: as it was last loaded, or else as its file is now.
    pub fn with_text<T>(&self, source: &Source, look: impl FnOnce(&[u8]) -> T) -> Result<T, Error> {
        match self.last_view_of(source) {
            Some((view, index)) => view.with_text(index, look),
            None => with_file(source, look),
        }
    }

    /// Whether a source is loaded, and its file now has other lines.
    pub fn is_edited(&self, source: &Source) -> bool {
        self.last_view_of(source).is_some_and(|(view, index)| {
            let differs = |file: &[u8]| {
                view.with_text(index, |text| {
                    lines(script_text(text)).ne(lines(script_text(file)))
                })
            };
            with_file(source, differs) == Ok(Ok(true))
        })
    }

    /// Up to a thousand lines of [that text](Self::with_text).
    pub fn list_source(
        &self,
        source: &Source,
        lines: RangeInclusive<u32>,
    ) -> Result<Vec<SourceLine>, Error> {
        self.with_text(source, |text| list(text, lines))
    }

    /// The same as the next run would load them: from the file, if there is one.
    pub fn list_file(
        &self,
        source: &Source,
        lines: RangeInclusive<u32>,
    ) -> Result<Vec<SourceLine>, Error> {
        with_file(source, |text| list(text, lines.clone()))
            .or_else(|_| self.list_source(source, lines))
    }

    /// A line's bytes, if they may not each be a character.
    pub fn line_unless_ascii(&self, source: &Source, number: u32) -> Option<Vec<u8>> {
        let index = number.checked_sub(1)? as usize;
        let line =
            |text: &[u8]| (!text.is_ascii()).then(|| lines(text).nth(index).map(<[u8]>::to_vec));
        self.with_text(source, line).ok().flatten().flatten()
    }

    /// The stop points in some lines, in order. A file that is not loaded is compiled to find them.
    /// An original's are all in column 1, since breakpoints there go by line.
    pub fn stop_positions(&self, source: &Source, lines: RangeInclusive<u32>) -> Vec<Position> {
        let mut positions = Vec::new();
        match self.last_view_of(source) {
            Some((view, index)) => {
                for code in view.chunk().iter().flat_map(|chunk| chunk.functions()) {
                    positions.extend(stop_points(code.proto()).filter_map(|point| {
                        if index == Line::OWN {
                            return Some(point.position);
                        }
                        let line = view
                            .line_of_point(point)
                            .filter(|line| line.source == index)?;
                        Some(Position {
                            line: line.number,
                            column: 1,
                        })
                    }));
                }
            }
            None => {
                if let Ok(Ok(main)) = self.with_text(source, |text| compile(script_text(text))) {
                    add_positions(&main, &mut positions);
                }
            }
        }
        positions.retain(|position| lines.contains(&position.line));
        positions.sort();
        positions.dedup();
        positions
    }
}

fn with_file<T>(source: &Source, look: impl FnOnce(&[u8]) -> T) -> Result<T, Error> {
    let text = bounded_file::read(source.path().ok_or(Error::NoSource)?, source_map::MAX_BYTES);
    let cannot = |problem| Error::Invalid(format!("cannot read {}: {problem}", source.name()));
    let text = text.map_err(cannot)?;
    // Neither the compiler nor an editor counts a byte order mark as a column.
    Ok(look(
        text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text),
    ))
}

/// The compiler bounds how deep functions nest.
fn add_positions(proto: &Proto, positions: &mut Vec<Position>) {
    positions.extend(stop_points(proto).map(|point| point.position));
    for child in &proto.children {
        add_positions(child, positions);
    }
}
