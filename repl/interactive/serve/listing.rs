//! Showing source: at a stop, and for `.list`.

use std::ops::RangeInclusive;

use moonstep_debugger::{Error, Source, SourceLine, Stopped};

use super::{Program, Repl, Result};
use crate::interactive::command::Line;
use crate::interactive::show;

/// How many lines of source are shown on each side of a stop, and of the line that `.list` is for.
const STOP_MARGIN: u32 = 2;
const LIST_MARGIN: u32 = 7;
/// How many lines before a listing are searched for the start of a long string or comment.
const COLOUR_CONTEXT: u32 = 900;

impl Repl {
    /// The few lines around the selected frame.
    pub(super) fn show_surroundings(&mut self, program: &Stopped) -> Result {
        self.list_frame(program, None, STOP_MARGIN).map(drop)
    }

    pub(super) fn list(&mut self, line: Option<Line>, program: &mut Program) -> Result {
        let goes_on = line.is_none() && self.next_line.is_some();
        let (source, middle) = match (line, self.next_line.take()) {
            (Some(line), _) => (self.source(line.file, program)?, line.number),
            (None, Some((source, next))) => (source, next.saturating_add(LIST_MARGIN)),
            (None, None) => {
                let program = program.stopped()?;
                let current = self.current_line(program)?;
                (program.source(self.selected)?, current.unwrap_or(1))
            }
        };
        let is_stopped = self.is_stopped;
        let has_lines = match program {
            Program::Stopped(program) if program.source(self.selected).as_ref() == Ok(&source) => {
                self.list_frame(program, Some(middle), LIST_MARGIN)?
            }
            _ => self.show_lines(&source, middle, LIST_MARGIN, None, |lines| {
                if is_stopped {
                    program.session().list_source(&source, lines)
                } else {
                    program.session().list_file(&source, lines)
                }
            })?,
        };
        if has_lines {
            self.next_line = Some((source, middle.saturating_add(LIST_MARGIN + 1)));
        } else if goes_on {
            self.console.say(&format!("(end of {})", source.name()));
        } else {
            return Err(format!("{} has no line {middle}", source.name()).into());
        }
        Ok(())
    }

    fn current_line(&self, program: &Stopped) -> Result<Option<u32>> {
        let location = program.frame(self.selected)?.location;
        Ok(location.map(|location| location.line))
    }

    fn list_frame(&mut self, program: &Stopped, line: Option<u32>, margin: u32) -> Result<bool> {
        let frame = self.selected;
        let source = program.source(frame)?;
        let current = self.current_line(program)?;
        let middle = line.or(current).unwrap_or(1);
        self.show_lines(&source, middle, margin, current, |lines| {
            program.list(frame, lines)
        })
    }

    /// Says whether the source has any of them.
    fn show_lines(
        &mut self,
        source: &Source,
        middle: u32,
        margin: u32,
        current: Option<u32>,
        list: impl FnOnce(RangeInclusive<u32>) -> std::result::Result<Vec<SourceLine>, Error>,
    ) -> Result<bool> {
        // A source map's original is in some other language.
        let is_lua = source
            .path()
            .and_then(|path| path.extension())
            .is_none_or(|extension| extension == "lua");
        let first = middle.saturating_sub(margin);
        let context = if self.palette.has_colour() {
            COLOUR_CONTEXT
        } else {
            0
        };
        let lines = list(first.saturating_sub(context)..=middle.saturating_add(margin))?;
        let shown = show::listing(self.palette, &lines, first, current, is_lua);
        let has_lines = !shown.is_empty();
        self.say_each(shown);
        Ok(has_lines)
    }
}
