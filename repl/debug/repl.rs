//! Serving commands while the program is stopped.

use std::collections::VecDeque;
use std::error::Error;
use std::ops::Range;

use moonstep_debugger::{
    Breakpoint, Code, Frontend, Move, Reason, Request, Resume, Source, Stop, Stopped, Variable,
};
use moonstep_vm::host::{self, SystemHost};

use super::commands::{self, Command, Motion};
use super::console::Console;
use super::show;
use crate::line_reader::{Input, LineReader};

const PROMPT: &str = "(moonstep) ";
/// How many lines of source are shown on each side of a stop, and of the line that `.list` is for.
const STOP_MARGIN: u32 = 2;
const LIST_MARGIN: u32 = 7;
/// How many of the innermost and outermost frames a long backtrace shows.
const SHOWN_FRAMES: (usize, usize) = (20, 10);

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

pub struct Repl {
    console: Console,
    reader: LineReader,
    /// The real standard input, which may not be the program's.
    input: SystemHost,
    /// The commands from the command line that have yet to run.
    startup: VecDeque<Vec<u8>>,
    selected: usize,
    last_motion: Option<Motion>,
    has_failed: bool,
}

impl Frontend for Repl {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        self.selected = stop.frame;
        self.has_failed = matches!(stop.reason, Reason::Error(_));
        self.console.say(&show::stop(stop));
        let mut outcome = self.list(program, None, STOP_MARGIN).map(|()| None);
        loop {
            match outcome {
                Ok(Some(resume)) => return resume,
                Ok(None) => {}
                Err(error) => self.console.complain(&error.to_string()),
            }
            outcome = self.serve_line(program);
        }
    }

    fn breakpoint_changed(&mut self, breakpoint: &Breakpoint) {
        self.console.say(&show::breakpoint(breakpoint));
    }
}

impl Repl {
    pub fn new(console: Console, reader: LineReader, startup: VecDeque<Vec<u8>>) -> Self {
        Self {
            console,
            reader,
            input: SystemHost::new(),
            startup,
            selected: 0,
            last_motion: None,
            has_failed: false,
        }
    }

    /// Whether the last stop was at an uncaught error, or the commands could not be read.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    fn serve_line(&mut self, program: &mut Stopped) -> Result<Option<Resume>> {
        let is_typed = self.startup.is_empty() && self.reader.is_terminal();
        let line = match self.read_line() {
            Input::Line(line) => line,
            Input::Interrupted => return Ok(None),
            Input::End => return Ok(Some(Resume::Abandon)),
        };
        let command = match (line.trim_ascii(), self.last_motion) {
            ([], Some(motion)) if is_typed => Command::Move(motion),
            ([], _) => return Ok(None),
            (line, _) => commands::parse(line)?,
        };
        host::catch_next_interrupt();
        self.obey(command, program)
    }

    fn read_line(&mut self) -> Input {
        if let Some(line) = self.startup.pop_front() {
            return Input::Line(line);
        }
        self.console.finish_line();
        self.reader
            .read(&mut self.input, PROMPT)
            .unwrap_or_else(|error| {
                self.console
                    .complain(&format!("cannot read a command: {error}"));
                self.has_failed = true;
                Input::End
            })
    }

    fn obey(&mut self, command: Command, program: &mut Stopped) -> Result<Option<Resume>> {
        let frame = self.selected;
        match command {
            Command::Move(motion) => {
                self.last_motion = Some(motion);
                return Ok(Some(Resume::Move(match motion {
                    Motion::Step => Move::Into,
                    Motion::Next => Move::Over,
                    Motion::Out => Move::Out { frame },
                    Motion::Continue => Move::Continue,
                })));
            }
            Command::Quit => return Ok(Some(Resume::Abandon)),
            Command::Break { file, line } => {
                let source =
                    file.map_or_else(|| program.source(frame), |file| Ok(Source::file(file)))?;
                self.console.say(&show::breakpoint(
                    &program.add_breakpoint(Request::line(source, line))?,
                ));
            }
            Command::Breakpoints => self.say_all(
                program.breakpoints().iter().map(show::breakpoint),
                "no breakpoints",
            ),
            Command::Delete(id) => {
                program.delete_breakpoint(id)?;
                self.console.say(&format!("deleted breakpoint {id}"));
            }
            Command::Backtrace { first } => self.backtrace(program, first)?,
            Command::Frame(number) => self.select(program, number.unwrap_or(frame))?,
            Command::Up => self.select(program, frame + 1)?,
            Command::Down => self.select(
                program,
                frame.checked_sub(1).ok_or("frame 0 is the innermost")?,
            )?,
            Command::Locals => self.variables(&program.locals(frame)?, "no locals"),
            Command::Upvalues => self.variables(&program.upvalues(frame)?, "no upvalues"),
            Command::Print(text) => self.say_all(
                joined(program.evaluate(frame, Code::Expression(text))?),
                "no values",
            ),
            Command::Lua(text) => self.say_each(joined(program.evaluate(frame, Code::Line(text))?)),
            Command::List(line) => self.list(program, line, LIST_MARGIN)?,
            Command::Help(topic) => self.say_each(commands::help(topic)?),
        }
        Ok(None)
    }

    fn say_each(&mut self, lines: impl IntoIterator<Item = String>) {
        lines.into_iter().for_each(|line| self.console.say(&line));
    }

    fn say_all(&mut self, lines: impl IntoIterator<Item = String>, if_none: &str) {
        let mut lines = lines.into_iter().peekable();
        if lines.peek().is_none() {
            self.console.say(if_none);
        }
        self.say_each(lines);
    }

    fn variables(&mut self, variables: &[Variable], if_none: &str) {
        self.say_all(variables.iter().map(show::variable), if_none);
    }

    fn select(&mut self, program: &Stopped, number: usize) -> Result {
        let frame = program.frame(number)?;
        self.selected = number;
        self.console.say(&show::frame(&frame, true));
        match frame.location {
            Some(_) => self.list(program, None, STOP_MARGIN),
            None => Ok(()),
        }
    }

    fn list(&mut self, program: &Stopped, line: Option<u32>, margin: u32) -> Result {
        let current = program
            .frame(self.selected)?
            .location
            .map_or(0, |location| location.line);
        let middle = line.unwrap_or(current);
        let lines = program.list(
            self.selected,
            middle.saturating_sub(margin)..=middle.saturating_add(margin),
        )?;
        if line.is_some() && lines.is_empty() {
            return Err(format!("the source has no line {middle}").into());
        }
        self.say_each(show::listing(&lines, current));
        Ok(())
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
            self.say_each(show::backtrace_entry(&frame, frame.number == self.selected));
        }
    }
}

fn joined(values: Vec<String>) -> Option<String> {
    (!values.is_empty()).then(|| values.join(", "))
}
