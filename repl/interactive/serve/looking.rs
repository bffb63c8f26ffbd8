//! The commands that show frames, values and code.

use std::ops::Range;

use moonstep_debugger::{Code, Page, Path, Stopped, Variable, printable};

use super::{Program, Repl, Result};
use crate::interactive::command::{Listing, Look};
use crate::interactive::show;

/// How many instructions are shown on each side of the current one.
const CODE_MARGIN: u32 = 12;
/// How many of the innermost and outermost frames a long backtrace shows.
const SHOWN_FRAMES: (usize, usize) = (20, 10);
const PAGE_LENGTH: usize = 50;

impl Repl {
    pub(super) fn obey_look(&mut self, command: Look, program: &mut Program) -> Result {
        let (frame, palette) = (self.selected, self.palette);
        match command {
            Look::Backtrace(first) => self.backtrace(program.stopped()?, first.unwrap_or(0))?,
            Look::Frame(number) => self.select(program.stopped()?, number.unwrap_or(frame))?,
            Look::Up => self.select(program.stopped()?, frame + 1)?,
            Look::Down => self.select(
                program.stopped()?,
                frame.checked_sub(1).ok_or("frame 0 is the innermost")?,
            )?,
            Look::Locals => self.variables(&program.stopped()?.locals(frame)?, "no locals"),
            Look::Upvalues => self.variables(&program.stopped()?.upvalues(frame)?, "no upvalues"),
            Look::Stack => {
                let slots = program.stopped()?.slots(frame)?;
                self.say_all(
                    slots.iter().map(|slot| show::slot(palette, slot)),
                    "no slots",
                );
            }
            Look::Print(text) => {
                let code = Code::Expression(text.as_bytes());
                if self.evaluate(program.stopped()?, code)?.is_empty() {
                    self.console.say("no values");
                }
            }
            Look::Page(listing) => self.page(program.stopped()?, listing, frame, 0)?,
            Look::More => {
                let (listing, frame, start) =
                    self.next_page.take().ok_or("there is no more to show")?;
                self.page(program.stopped()?, listing, frame, start)?;
            }
            Look::Display(expression) => self.display(expression, program)?,
            Look::Undisplay(id) => {
                program.session().delete_display(id)?;
                self.console.say(&format!("deleted display {id}"));
            }
            Look::List(line) => self.list(line, program)?,
            Look::Disassemble => {
                let code = program.stopped()?.disassemble(frame, CODE_MARGIN)?;
                self.say_each(
                    code.iter()
                        .map(|instruction| show::instruction(palette, instruction)),
                );
            }
            Look::Coroutine(number) => {
                let program = program.stopped()?;
                let innermost = program.select_coroutine(number)?;
                self.next_page = None;
                self.select(program, innermost.number)?;
            }
        }
        Ok(())
    }

    /// Shows the results, and gives their lines. A program that reads them gets one line.
    pub(super) fn evaluate(&mut self, program: &mut Stopped, code: Code) -> Result<Vec<String>> {
        let width = self.entries.width().unwrap_or(usize::MAX);
        let lines = program.evaluate_to_lines(self.selected, code, width)?;
        let palette = self.palette;
        self.say_each(lines.iter().map(|line| palette.lua(line)));
        Ok(lines)
    }

    pub(super) fn show_displays(&mut self, program: &mut Stopped) {
        for displayed in program.displayed(self.selected) {
            self.console.say(&show::displayed(self.palette, &displayed));
        }
    }

    /// Adds a display and shows it, or shows them all.
    fn display(&mut self, expression: Option<String>, program: &mut Program) -> Result {
        let added = expression
            .map(|text| program.session().add_display(&text))
            .transpose()?;
        let lines: Vec<_> = match program {
            Program::Stopped(program) => program
                .displayed(self.selected)
                .iter()
                .map(|displayed| show::displayed(self.palette, displayed))
                .collect(),
            Program::Absent(session) => session
                .displays()
                .iter()
                .map(|display| format!("{}: {}", display.id, printable(&display.expression)))
                .collect(),
        };
        let hidden = added.map_or(0, |_| lines.len() - 1);
        self.say_all(lines.into_iter().skip(hidden), "no displays");
        Ok(())
    }

    fn variables(&mut self, variables: &[Variable], if_none: &str) {
        let palette = self.palette;
        self.say_all(
            variables
                .iter()
                .map(|variable| show::variable(palette, variable)),
            if_none,
        );
    }

    fn page(
        &mut self,
        program: &mut Stopped,
        listing: Listing,
        frame: usize,
        start: usize,
    ) -> Result {
        let (palette, end) = (self.palette, start + PAGE_LENGTH);
        let mut show_page = |page: Page, if_none| {
            self.variables(&page.entries, if_none);
            page.total
        };
        let total = match &listing {
            Listing::Globals => show_page(
                program.globals(frame, start..end)?,
                "no globals but the standard library's",
            ),
            Listing::Entries(text) => show_page(
                program.entries(frame, &Path::expression(&**text), start..end)?,
                "no entries",
            ),
            Listing::Coroutines => {
                self.say_each(
                    program
                        .coroutines(start..end)
                        .iter()
                        .map(|coroutine| show::coroutine(palette, coroutine)),
                );
                program.coroutine_count()
            }
        };
        self.next_page = (total > end).then_some((listing, frame, end));
        if total > end {
            self.console
                .say(&format!("... ({} more; .more goes on)", total - end));
        }
        Ok(())
    }

    fn select(&mut self, program: &Stopped, number: usize) -> Result {
        let frame = program.frame(number)?;
        (self.selected, self.next_line) = (number, None);
        self.console.say(&show::frame(self.palette, &frame, true));
        frame
            .location
            .map_or(Ok(()), |_| self.show_surroundings(program))
    }

    fn backtrace(&mut self, program: &Stopped, first: usize) -> Result {
        program.frame(first)?;
        let count = program.frame_count();
        let hidden = first + SHOWN_FRAMES.0..count.saturating_sub(SHOWN_FRAMES.1);
        if hidden.len() <= 1 {
            self.frames(program, first..count);
        } else {
            self.frames(program, first..hidden.start);
            self.console.say(&format!(
                "   ... ({} more; .backtrace {} goes on)",
                hidden.len(),
                hidden.start
            ));
            self.frames(program, hidden.end..count);
        }
        Ok(())
    }

    fn frames(&mut self, program: &Stopped, numbers: Range<usize>) {
        for frame in program.frames(numbers) {
            self.say_each(show::backtrace_entry(
                self.palette,
                &frame,
                frame.number == self.selected,
            ));
        }
    }
}
