//! Serving commands, at a stop or while nothing runs.

mod breaking;
mod going_back;
mod journal;
mod journal_rows;
mod listing;
mod looking;
mod saving;

use std::collections::HashMap;
use std::error::Error;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use moonstep_debugger::saved::{Keeper, Store};
use moonstep_debugger::{
    Breakpoint, BreakpointId, Code, Completions, Frontend, Move, Reason, Resume, Session, Source,
    Status, Stop, Stopped, Travel,
};

use super::command::{Command, Listing, Motion};
use super::completion::{Names, Question};
use super::console::Console;
use super::input::{Entries, Entry, Prompts};
use super::launch::{Launch, Ready};
use super::style::Palette;
use super::{show, table};

pub const NOT_RUNNING: &str = "no program is stopped; .run starts one";

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// What a command has to work on.
pub enum Program<'a, 'stop, 'program> {
    Stopped(&'a mut Stopped<'stop, 'program>),
    Absent(&'a mut Session),
}

impl<'stop, 'program> Program<'_, 'stop, 'program> {
    fn session(&mut self) -> &mut Session {
        match self {
            Self::Stopped(program) => program,
            Self::Absent(session) => session,
        }
    }

    fn stopped(&mut self) -> Result<&mut Stopped<'stop, 'program>> {
        match self {
            Self::Stopped(program) => Ok(program),
            Self::Absent(_) => Err(NOT_RUNNING.into()),
        }
    }
}

/// What is to be done from outside the VM, once the program that was running is over.
pub enum Sequel {
    Run(Box<Ready>),
    Travel(Travel),
    /// Start the journal that has been asked for.
    Journal,
    Quit,
}

pub struct Repl {
    /// That of the program which is running, or ran last.
    pub console: Console,
    pub entries: Entries,
    pub launch: Launch,
    pub sequel: Option<Sequel>,
    /// Makes the next stop an unseen one, which serves only this command, if there is one.
    pub errand: Option<Option<Command>>,
    /// Whether an uncaught error goes by, as it does in a line typed at the plain prompt until that
    /// has stopped, unless the user has used `.catch`.
    pub passes_errors: bool,
    /// Whether the program is stopped at an uncaught error, or was when it was given up.
    pub is_at_error: bool,
    /// Whether the user is at a stop. The unseen one of an errand does not count.
    is_stopped: bool,
    has_chosen_catch: bool,
    /// The root of the project in which the REPL was started, whatever folder it has entered since.
    project: PathBuf,
    /// There is one only on a terminal.
    keeper: Option<Keeper>,
    palette: Palette,
    journals: journal::Journals,
    /// What the user was last told of each breakpoint.
    shown_statuses: HashMap<BreakpointId, Status>,
    selected: usize,
    /// The frame that was selected as the last stop ended.
    left_frame: Option<usize>,
    last_move: Option<Command>,
    /// What `.more` goes on with: a listing, its frame, and the next position.
    next_page: Option<(Listing, usize, usize)>,
    /// What a bare `.list` goes on with: a source, and the next line.
    next_line: Option<(Source, u32)>,
}

impl Frontend for Repl {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        let left_frame = self.left_frame.take();
        self.selected = stop.frame;
        if let Some(errand) = self.errand.take() {
            errand.and_then(|command| self.obey(command, &mut Program::Stopped(program)));
            return Resume::Move(Move::Continue);
        }
        let is_at_error = matches!(stop.reason, Reason::Error(_));
        if is_at_error && self.passes_errors && !self.has_chosen_catch {
            return Resume::Move(Move::Continue);
        }
        (self.passes_errors, self.is_at_error, self.next_page) = (false, is_at_error, None);
        self.next_line = None;
        if stop.reason == Reason::Pause && self.entries.is_terminal() {
            self.console.note_echo();
        }
        let has_caught_up = match self.catch_up_journal(stop, program) {
            ControlFlow::Continue(has_caught_up) => has_caught_up,
            ControlFlow::Break(resume) => return resume,
        };
        if !has_caught_up {
            self.console.say(&show::stop(self.palette, stop));
            let shown = self.show_surroundings(program);
            self.report(shown);
            self.show_displays(program);
        }
        if let (Reason::Stayed(_), Some(frame)) = (&stop.reason, left_frame) {
            self.selected = frame.min(program.frame_count() - 1);
        }
        self.is_stopped = true;
        loop {
            if let Some(resume) = self.serve_entry(program) {
                (self.is_stopped, self.left_frame) = (false, Some(self.selected));
                self.is_at_error &= resume == Resume::Abandon;
                (self.selected, self.next_page, self.next_line) = (0, None, None);
                return resume;
            }
        }
    }

    fn breakpoint_changed(&mut self, breakpoint: &Breakpoint) {
        // Binding again after `.run`, just as before, is no news.
        if self.shown_statuses.get(&breakpoint.id) != Some(&breakpoint.status) {
            self.show_breakpoint(breakpoint);
        }
    }

    fn logged(&mut self, _: BreakpointId, message: &str) {
        self.console.say(message);
    }

    fn warned(&mut self, message: &str) {
        self.console.warn(message);
    }
}

impl Repl {
    /// `console` has the real standard input.
    pub fn new(console: Console, first_lines: Vec<Vec<u8>>) -> rustyline::Result<Self> {
        let entries = Entries::new(console.clone(), first_lines)?;
        let store = Store::find(Path::new("."));
        Ok(Self {
            console,
            project: store.root().to_owned(),
            keeper: entries.is_terminal().then(|| Keeper::new(store)),
            entries,
            launch: Launch::default(),
            sequel: None,
            errand: None,
            passes_errors: false,
            is_at_error: false,
            is_stopped: false,
            has_chosen_catch: false,
            palette: Palette::of_stdout(),
            journals: journal::Journals::default(),
            shown_statuses: HashMap::new(),
            selected: 0,
            left_frame: None,
            last_move: None,
            next_page: None,
            next_line: None,
        })
    }

    /// The next entry. `lua` completes variables and fields.
    pub fn read(
        &mut self,
        prompts: &Prompts,
        session: &Session,
        lua: &mut dyn FnMut(&str) -> Completions,
    ) -> Entry {
        if !prompts.is_transcript {
            self.console.finish_line();
        }
        let names: &mut Names = &mut |question| match question {
            Question::Lua(text) => lua(text),
            Question::Place(start) => Completions {
                start: 0,
                candidates: [session.file_names(start), session.function_names(start)].concat(),
            },
        };
        self.entries.next(prompts, names)
    }

    /// The command on a line, or else nothing but a complaint.
    pub fn parse(&mut self, line: &[u8]) -> Option<Command> {
        self.report(table::parse(line).map_err(Into::into))
    }

    /// Helps whoever types `quit` or `bt`, as in other debuggers, once that has come to nothing as Lua.
    pub fn suggest_dot(&mut self, line: &[u8]) {
        if let Some(name) = table::without_dot(line).filter(|_| self.entries.is_terminal()) {
            self.console
                .say(&format!("that was read as Lua; did you mean .{name}?"));
        }
    }

    fn serve_entry(&mut self, program: &mut Stopped) -> Option<Resume> {
        if !self.entries.has_queue() {
            self.restore(program);
        }
        let frame = self.selected;
        let command = match self.read(&Prompts::default(), program, &mut |text| {
            program.complete(frame, text)
        }) {
            Entry::Command(line) => self.parse(&line)?,
            Entry::Lua(text) => {
                let outcome = self.evaluate(program, Code::Line(&text));
                let is_senseless = match &outcome {
                    Ok(lines) => lines == &["nil"],
                    Err(error) => matches!(
                        error.downcast_ref(),
                        Some(moonstep_debugger::Error::Syntax(_))
                    ),
                };
                self.report(outcome);
                if is_senseless {
                    self.suggest_dot(&text);
                }
                return None;
            }
            Entry::Enter => self.last_move.clone()?,
            Entry::Nothing => return None,
            Entry::End => Command::Quit,
        };
        self.obey(command, &mut Program::Stopped(program))
    }

    /// Serves a command, and says how the stop ends if it does.
    pub fn obey(&mut self, command: Command, program: &mut Program) -> Option<Resume> {
        let repeatable = command.is_move().then(|| command.clone());
        let outcome = self.try_to_obey(command, program);
        if outcome.is_ok() && repeatable.is_some() {
            self.last_move = repeatable;
        }
        let resume = self.report(outcome).flatten();
        if resume.is_some() {
            self.restore(program.session());
        }
        self.save(program.session());
        resume
    }

    fn try_to_obey(&mut self, command: Command, program: &mut Program) -> Result<Option<Resume>> {
        match command {
            Command::Break(command) => self.obey_break(command, program)?,
            Command::Look(command) => self.obey_look(command, program)?,
            Command::Move(motion) => {
                program.stopped()?;
                return Ok(Some(Resume::Move(self.plan(motion))));
            }
            Command::Until(line) => {
                let kind = program.stopped()?.until(self.selected, line)?;
                return Ok(Some(Resume::Move(kind)));
            }
            Command::Travel(journey) => return self.travel(journey, program),
            Command::Journal(command) => return self.obey_journal(command, program),
            Command::History(budget) => self.history(budget, program)?,
            Command::Run {
                words,
                stops_on_entry,
            } => {
                let mut launch = self.launch.clone();
                if !words.is_empty() {
                    launch.set_script(words.into_iter().map(String::into_bytes));
                }
                launch.check()?;
                let ready = launch.prepare(self.entries.is_terminal(), stops_on_entry)?;
                (self.launch, self.sequel) = (launch, Some(Sequel::Run(Box::new(ready))));
                return Ok(Some(Resume::Abandon));
            }
            Command::Kill => {
                program.stopped()?;
                self.console.say("killed the program");
                return Ok(Some(Resume::Abandon));
            }
            Command::Quit => {
                self.sequel = Some(Sequel::Quit);
                return Ok(Some(Resume::Abandon));
            }
            Command::Skip(glob) => {
                glob.map(|glob| program.session().add_skip(&glob))
                    .transpose()?;
                self.show_skips(program.session());
            }
            Command::Unskip(glob) => {
                program.session().remove_skip(&glob)?;
                self.show_skips(program.session());
            }
            Command::Budget(ticks) => {
                ticks
                    .map(|ticks| program.session().set_budget(ticks))
                    .transpose()?;
                let budget = program.session().budget();
                self.console
                    .say(&format!("an evaluation may spend {budget} ticks"));
            }
            Command::Help(topic) => self.say_each(table::help(&topic)?),
            Command::Source(path) => self.entries.source(Path::new(&path))?,
        }
        Ok(None)
    }

    fn plan(&self, motion: Motion) -> Move {
        match motion {
            Motion::Step => Move::Into,
            Motion::Next => Move::Over,
            Motion::Out => Move::Out {
                frame: self.selected,
            },
            Motion::Continue => Move::Continue,
        }
    }

    fn show_skips(&mut self, session: &Session) {
        let globs = session
            .skips()
            .into_iter()
            .map(|glob| format!("skipping {glob}"));
        self.say_all(globs, "nothing is skipped");
    }

    fn report<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome
            .inspect_err(|error| self.console.complain(&error.to_string()))
            .ok()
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
}
