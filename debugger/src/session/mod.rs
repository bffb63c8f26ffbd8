//! All that the debugger remembers from one event to the next, and the commands that change it.

mod awaited;
mod fields;
mod hits;
mod locals;
mod marks;
mod replaying;
mod seeking;
mod sources;
mod watching;

pub(crate) use replaying::breakpoint_of;
pub(crate) use watching::{Watched, evaluated_field};

use crate::breakpoints::Breakpoints;
use crate::chunks::skips::Skips;
use crate::chunks::view::Views;
use crate::evaluation::{Code, Compiled};
use crate::fields::FieldWatch;
use crate::stack::coroutines::Numbers;
use crate::step::Step;
use crate::timeline::{MIN_HISTORY_BUDGET, Timeline};
use crate::values::completion::bounded;
use crate::watches::{LocalWatch, watch_id};
use crate::{
    Breakpoint, BreakpointId, DEFAULT_BUDGET, DEFAULT_HISTORY_BUDGET, DisplayId, Error, History,
    Position, Request, Source, Target, printable,
};

/// It breaks if the run is abandoned: by the user, or for an errand of the driver's.
pub(crate) type Flow = std::ops::ControlFlow<()>;

/// Which errors stop the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Catch {
    /// None.
    None,
    /// Those that nothing will catch.
    #[default]
    Uncaught,
    /// All.
    All,
}

/// An expression to show at every stop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Display {
    /// Its number.
    pub id: DisplayId,
    /// As it was typed.
    pub expression: String,
}

/// What the front end has yet to be told.
pub(crate) enum Notice {
    Changed(Breakpoint),
    Loaded(Source),
    Logged(BreakpointId, String),
    Warning(String),
}

/// The breakpoints and settings. They can be changed at a stop or while nothing runs, and last from
/// one run to the next.
pub struct Session {
    pub(crate) breakpoints: Breakpoints,
    pub(crate) local_watches: Vec<LocalWatch>,
    pub(crate) field_watches: Vec<FieldWatch>,
    /// The watches on globals, which mean the same in any run.
    global_watches: Vec<BreakpointId>,
    has_unarmed_globals: bool,
    /// The watches on fields whose tables have yet to be found.
    awaited_watches: Vec<BreakpointId>,
    pub(crate) views: Views,
    pub(crate) skips: Skips,
    pub(crate) step: Step,
    pub(crate) is_entering: bool,
    /// Whether the run is all of a host's calls into a state, and not one chunk.
    pub(crate) is_embedded: bool,
    pub(crate) catch: Catch,
    /// The program has run with that from this tick on.
    catch_settled_at: u64,
    pub(crate) budget: u64,
    history_budget: usize,
    pub(crate) timeline: Timeline,
    /// Where the user last saw the program.
    pub(crate) now: Position,
    reads_source_maps: bool,
    displays: Vec<Display>,
    last_display: DisplayId,
    pub(crate) coroutines: Numbers,
    pub(crate) notices: Vec<Notice>,
    last_warning: String,
    /// Counts the states that it has been attached to.
    pub(crate) run: u64,
    pub(crate) event_count: u64,
}

impl Session {
    pub(crate) fn new() -> Self {
        Self {
            breakpoints: Breakpoints::default(),
            local_watches: Vec::new(),
            field_watches: Vec::new(),
            global_watches: Vec::new(),
            has_unarmed_globals: false,
            awaited_watches: Vec::new(),
            views: Views::default(),
            skips: Skips::default(),
            step: Step::none(),
            is_entering: false,
            is_embedded: false,
            catch: Catch::default(),
            catch_settled_at: 0,
            budget: DEFAULT_BUDGET,
            history_budget: DEFAULT_HISTORY_BUDGET,
            timeline: Timeline::default(),
            now: Position::START,
            reads_source_maps: true,
            displays: Vec::new(),
            last_display: 0,
            coroutines: Numbers::default(),
            notices: Vec::new(),
            last_warning: String::new(),
            run: 0,
            event_count: 0,
        }
    }

    /// Forgets the last state, and returns the number of the next.
    pub(crate) fn begin_run(&mut self) -> u64 {
        (self.step, self.timeline) = (Step::none(), Timeline::default());
        (self.now, self.catch_settled_at) = (Position::START, 0);
        self.end_watches_of_run();
        self.breakpoints.reset();
        self.mark_all();
        (self.views, self.coroutines, self.last_warning) = Default::default();
        self.run += 1;
        self.run
    }

    /// Sets a breakpoint, which binds now and whenever a chunk that it is for loads. A condition or
    /// a message that does not compile is refused.
    pub fn add_breakpoint(&mut self, request: Request) -> Result<Breakpoint, Error> {
        request.check()?;
        let id = match request.target {
            Target::Watch(_) => self.add_global_watch(request)?,
            _ => self.breakpoints.add(request),
        };
        self.bind_newest(id)
    }

    /// Changes anything in a request but its target. After an error it is as it was.
    pub fn change_breakpoint(
        &mut self,
        id: BreakpointId,
        change: impl FnOnce(&mut Request),
    ) -> Result<Breakpoint, Error> {
        let breakpoint = self.breakpoints.get_mut(id)?;
        let mut request = breakpoint.request.clone();
        change(&mut request);
        if request.target != breakpoint.request.target {
            return Err(Error::Invalid("a breakpoint cannot be moved".to_owned()));
        }
        request.check()?;
        breakpoint.request = request;
        self.breakpoints.recompile(id);
        self.restart_tally(id)?;
        self.mark_each(self.functions_of(id));
        self.breakpoint(id).cloned()
    }

    /// A breakpoint has just been set or changed.
    fn restart_tally(&mut self, id: BreakpointId) -> Result<(), Error> {
        let first_unrun = self.first_unrun_tick();
        let (breakpoint, tally) = self.breakpoints.with_tally(id)?;
        tally.restart(breakpoint, self.now, first_unrun);
        Ok(())
    }

    fn first_unrun_tick(&self) -> u64 {
        let newest = self.timeline.newest.map(|newest| newest.position);
        self.now.max(newest.unwrap_or(self.now)).tick() + 1
    }

    /// Takes a breakpoint or a watch away.
    pub fn delete_breakpoint(&mut self, id: BreakpointId) -> Result<(), Error> {
        let functions = self.functions_of(id);
        self.breakpoints.remove(id)?;
        self.local_watches.retain(|watch| watch.id != id);
        self.forget_field(watch_id(id));
        self.global_watches.retain(|&other| other != id);
        self.awaited_watches.retain(|&other| other != id);
        self.notices
            .retain(|notice| !matches!(notice, Notice::Changed(changed) if changed.id == id));
        self.mark_each(functions);
        Ok(())
    }

    /// The breakpoints and watches, in order of number.
    pub fn breakpoints(&self) -> &[Breakpoint] {
        self.breakpoints.all()
    }

    /// One of them.
    pub fn breakpoint(&self, id: BreakpointId) -> Result<&Breakpoint, Error> {
        self.breakpoints.get(id)
    }

    /// Which errors stop the program.
    pub fn catch(&self) -> Catch {
        self.catch
    }

    /// Changes that.
    pub fn set_catch(&mut self, catch: Catch) {
        if std::mem::replace(&mut self.catch, catch) != catch {
            self.catch_settled_at = self.first_unrun_tick();
        }
    }

    /// The ticks that one evaluation may spend.
    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// Changes that.
    pub fn set_budget(&mut self, ticks: u64) -> Result<(), Error> {
        if ticks == 0 {
            return Err(Error::Invalid("a budget is at least 1 tick".to_owned()));
        }
        self.budget = ticks;
        Ok(())
    }

    /// What has been recorded of the run, unless nothing can be gone back to.
    pub fn history(&self) -> Option<History> {
        self.try_history().ok()
    }

    /// The same, or why there is none.
    pub fn try_history(&self) -> Result<History, Error> {
        let budget = self.history_budget;
        (self.timeline.history()).map(|history| History { budget, ..history })
    }

    /// The bytes that a run's history may take.
    pub fn history_budget(&self) -> usize {
        self.history_budget
    }

    /// Changes that, from the next checkpoint on.
    pub fn set_history_budget(&mut self, bytes: usize) -> Result<(), Error> {
        if bytes < MIN_HISTORY_BUDGET {
            let refusal = format!("a history needs at least {} MiB", MIN_HISTORY_BUDGET >> 20);
            return Err(Error::Invalid(refusal));
        }
        self.history_budget = bytes;
        (self.timeline.log.iter()).for_each(|log| log.wake_above(bytes));
        Ok(())
    }

    /// Whether the chunks that load from now on are shown through their source maps, as by default.
    pub fn set_source_maps(&mut self, are_read: bool) {
        self.reads_source_maps = are_read;
    }

    /// Has steps pass through the files, or the directories, that a glob matches the end of.
    /// Breakpoints and errors still stop there.
    pub fn add_skip(&mut self, glob: &str) -> Result<(), Error> {
        self.skips.add(glob)?;
        self.review_skips();
        Ok(())
    }

    /// Undoes that.
    pub fn remove_skip(&mut self, glob: &str) -> Result<(), Error> {
        let is_removed = self.skips.remove(glob);
        self.review_skips();
        is_removed
            .then_some(())
            .ok_or_else(|| Error::Invalid(format!("'{}' is not skipped", printable(glob))))
    }

    /// The globs that are skipped.
    pub fn skips(&self) -> Vec<String> {
        self.skips.globs()
    }

    /// Adds a read-only expression to those that [`Stopped::displayed`](crate::Stopped::displayed) shows.
    pub fn add_display(&mut self, expression: &str) -> Result<Display, Error> {
        Compiled::new(Code::Expression(expression.as_bytes()), &[])?;
        self.last_display += 1;
        let display = Display {
            id: self.last_display,
            expression: expression.to_owned(),
        };
        self.displays.push(display.clone());
        Ok(display)
    }

    /// Takes a display away.
    pub fn delete_display(&mut self, id: DisplayId) -> Result<(), Error> {
        let position = self.displays.iter().position(|display| display.id == id);
        self.displays
            .remove(position.ok_or(Error::NoSuchDisplay(id))?);
        Ok(())
    }

    /// The displays, in order of number.
    pub fn displays(&self) -> &[Display] {
        &self.displays
    }

    /// The names of the loaded files and their originals that start with `prefix`, in order.
    pub fn file_names(&self, prefix: &str) -> Vec<String> {
        let sources = self.views.live().flat_map(|(_, view)| &view.sources);
        let names = sources
            .filter(|source| source.path().is_some())
            .map(Source::name);
        bounded(
            names
                .map(|name| name.trim_start_matches("./"))
                .filter(|name| name.starts_with(prefix)),
        )
    }

    /// The same for the functions that loaded code defines.
    pub fn function_names(&self, prefix: &str) -> Vec<String> {
        let functions = self
            .views
            .live()
            .flat_map(|(chunk, _)| chunk.functions().collect::<Vec<_>>());
        let names: Vec<_> = functions
            .filter_map(|code| code.proto().name.clone())
            .collect();
        bounded(
            names
                .iter()
                .map(|name| &**name)
                .filter(|name| name.starts_with(prefix)),
        )
    }
}
