//! `.journal`: asking for one, and keeping it from run to run.

use std::ops::ControlFlow;
use std::path::PathBuf;

use moonstep_debugger::journal::{self, End, Journal, Request, new_run_id};
use moonstep_debugger::{Debugger, Reason, Resume, Run, Stop, Stopped, printable};
use moonstep_vm::runner::Runner;

use super::journal_rows::describe;
use super::{Program, Repl, Result, Sequel};
use crate::interactive::command::Journalling;
use crate::interactive::show;

/// How many rows are shown unless the user asks for more.
const SHOWN_ROWS: usize = 20;
const REPLACED: &str = "another journal took its place";
const GIVEN_UP: &str = "the run was given up";

/// The journal that the user has asked for.
#[derive(Default)]
pub struct Journals {
    request: Option<Request>,
    /// That of the run which is stopped, or ran last.
    current: Option<Journal>,
    /// How that run ended, if it has.
    end: Option<End>,
    replay: Option<Replay>,
}

/// What to go on with, once the run has been replayed for the journal.
struct Replay {
    selected: usize,
    is_at_error: bool,
    /// Whether the journal starts with it, and so is nothing without it.
    is_first: bool,
    /// How many the user has asked to see.
    rows: Option<usize>,
}

impl Repl {
    /// Says how the stop ends, if the run must be replayed.
    pub(super) fn obey_journal(
        &mut self,
        command: Journalling,
        program: &mut Program,
    ) -> Result<Option<Resume>> {
        let request = match command {
            Journalling::Show(rows) => return self.mend_and_show_journal(rows, program),
            Journalling::Stop => {
                self.journals.request.take().ok_or("there is no journal")?;
                self.drop_journal("the journal was ended");
                self.console.say("ended the journal");
                return Ok(None);
            }
            Journalling::Start(request) => request,
        };
        request.validate()?;
        if self.journals.request.as_ref() == Some(&request) && self.journals.current.is_some() {
            return self.mend_and_show_journal(None, program);
        }
        let Program::Stopped(program) = program else {
            self.drop_journal(REPLACED);
            (self.journals.request, self.sequel) = (Some(request), Some(Sequel::Journal));
            return Ok(None);
        };
        let (run, project) = (self.journalled_run(), self.project());
        let (journal, resume) = program.journal(&request, run, project.as_deref())?;
        self.drop_journal(REPLACED);
        (self.journals.request, self.journals.current) = (Some(request), Some(journal));
        match resume {
            Some(_) => self.await_replay(true, None),
            None => self.say_journal(),
        }
        Ok(resume)
    }

    fn mend_and_show_journal(
        &mut self,
        rows: Option<usize>,
        program: &mut Program,
    ) -> Result<Option<Resume>> {
        if let (Some(journal), Program::Stopped(program)) = (&self.journals.current, program)
            && let Some(resume) = program.mend_journal(journal)
        {
            self.await_replay(false, rows);
            return Ok(Some(resume));
        }
        self.show_journal(rows).map(|()| None)
    }

    fn await_replay(&mut self, is_first: bool, rows: Option<usize>) {
        self.journals.replay = Some(Replay {
            selected: self.selected,
            is_at_error: self.is_at_error,
            is_first,
            rows,
        });
    }

    /// Shows the journal if the user is back from a replay for it, and continues with whether that
    /// is so. It breaks if the journal needs another replay.
    pub(super) fn catch_up_journal(
        &mut self,
        stop: &Stop,
        program: &mut Stopped,
    ) -> ControlFlow<Resume, bool> {
        let Some(replay) = self.journals.replay.take() else {
            return ControlFlow::Continue(false);
        };
        let arrival = (self.journals.current.as_ref()).map_or(Ok(()), |it| it.arrive(stop));
        if stop.reason != Reason::Reviewed && replay.is_first {
            self.give_up_journal("its replay did not finish");
            return ControlFlow::Continue(false);
        } else if self.report(arrival.map_err(Into::into)).is_none() {
            return ControlFlow::Continue(false);
        }
        (self.selected, self.is_at_error) = (replay.selected, replay.is_at_error);
        self.finish_journal();
        let resume = self.mend_and_show_journal(replay.rows, &mut Program::Stopped(program));
        (self.report(resume).flatten()).map_or(ControlFlow::Continue(true), ControlFlow::Break)
    }

    /// Call it when a run has been launched.
    pub fn adopt_journal(debugger: &Debugger<Self>, run: &mut Run<Self>) {
        let journal = debugger.frontend().journals.current.clone();
        journal.iter().for_each(|it| run.adopt_journal(it));
    }

    /// Fills the gaps in the journal of a run that has come to its end.
    pub fn mend_journal(debugger: &Debugger<Self>, run: &mut Run<Self>) {
        let journal = debugger.frontend().journals.current.clone();
        let outcome = journal.map_or(Ok(()), |journal| run.mend_journal(&journal));
        debugger.frontend().report(outcome.map_err(Into::into));
    }

    /// Journals a run that is over, by a replay.
    pub fn journal_ended_run(debugger: &Debugger<Self>, run: &mut Run<Self>) {
        let mut repl = debugger.frontend();
        let Some(request) = repl.journals.request.clone() else {
            return;
        };
        let (inputs, project) = (repl.journalled_run(), repl.project());
        drop(repl);
        let outcome = run.journal(&request, inputs, project.as_deref());
        let mut repl = debugger.frontend();
        match outcome {
            Ok(journal) => {
                repl.journals.current = Some(journal);
                repl.finish_journal();
                repl.say_journal();
            }
            Err(error) => repl.give_up_journal(&error.to_string()),
        }
    }

    /// Starts the journal that the user has asked for, if any, in a state that is idle.
    pub fn begin_journal(&mut self, lua: &mut Runner) {
        self.drop_journal(GIVEN_UP);
        self.journals.end = None;
        if let Some((request, context)) = self.journals.request.clone().zip(lua.idle_context()) {
            let (run, project) = (self.journalled_run(), self.project());
            let journal = Journal::start(&request, run, context, project.as_deref());
            self.journals.current = self.report(journal.map_err(Into::into));
        }
    }

    /// Call it when the run is over, with its exit code unless it was given up.
    pub fn end_journal(&mut self, code: Option<u8>) {
        self.journals.end = Some(End {
            outcome: code.map_or_else(|| GIVEN_UP.to_owned(), show::exit),
            is_failure: code != Some(0),
        });
        self.finish_journal();
        if code.is_some() && self.journals.current.is_some() {
            self.say_journal();
        }
    }

    /// Gives the journal its last row, if the run has been to its end.
    fn finish_journal(&self) {
        if let (Some(journal), Some(end)) = (&self.journals.current, &self.journals.end) {
            journal.finish(end.clone());
        }
    }

    fn drop_journal(&mut self, why: &str) {
        if let Some(journal) = self.journals.current.take() {
            journal.finish(End {
                outcome: why.to_owned(),
                is_failure: false,
            });
        }
    }

    /// A journal that has seen only a part of the run would mislead.
    fn give_up_journal(&mut self, why: &str) {
        self.drop_journal(why);
        self.journals.request = None;
        self.console
            .complain(&format!("there is no journal: {why}"));
    }

    /// Where the journal's file goes. A project that cannot be written to can still be debugged.
    fn project(&mut self) -> Option<PathBuf> {
        let root = self.project.clone();
        let made = journal::make_folder(&root).inspect_err(|why| {
            let root = root.display();
            (self.console).warn(&printable(format!(
                "the journal gets no file in {root}: {why}"
            )))
        });
        made.ok().map(|()| root)
    }

    fn journalled_run(&self) -> journal::Run {
        let launch = &self.launch;
        let words =
            (launch.file()).map_or(&[][..], |_| &launch.run.words[launch.run.script_index..]);
        let mut words = words
            .iter()
            .map(|word| String::from_utf8_lossy(word).into_owned());
        journal::Run {
            id: new_run_id(),
            program: words.next().unwrap_or_default(),
            args: words.collect(),
            env_names: launch.variables.keys().cloned().collect(),
        }
    }

    pub fn say_journal(&mut self) {
        let shown = self.show_journal(None);
        self.report(shown);
    }

    fn show_journal(&mut self, rows: Option<usize>) -> Result {
        let Journals {
            request, current, ..
        } = &self.journals;
        let request = (request.as_ref()).ok_or("there is no journal; .journal FIELD starts one")?;
        let field = printable(request.field.as_deref().unwrap_or_default());
        let lines = match current {
            Some(journal) => describe(&field, journal, rows.unwrap_or(SHOWN_ROWS)),
            None => vec![format!("the next run will keep a journal of {field}")],
        };
        self.say_each(lines);
        Ok(())
    }
}
