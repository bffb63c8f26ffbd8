//! What the server remembers from call to call, and which code serves each action.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use super::actions::{Action, Usage};
use super::answer::{Answer, START, Status};
use super::arguments::{Arguments, normalize};
use super::project::Project;
use super::run::{Patience, Run};
use super::situation::Stops;
use super::{Refusal, Settings, log};
use crate::lock::lock;
use crate::sweep::{Moment, Verdict};
use crate::text::printable;

/// How long a call waits, unless it says.
const WAIT_TIME: Duration = Duration::from_secs(30);

/// The same for a move. An agent that has set an endless loop going soon wants its turn again.
const MOVE_TIME: Duration = Duration::from_secs(5);

/// Past this many, the runs that are known are forgotten.
const MAX_KNOWN: usize = 100_000;

pub struct Tools {
    pub settings: Settings,
    pub memory: Mutex<Memory>,
}

#[derive(Clone, Default)]
pub struct Memory {
    /// The last launch.
    pub run: Option<Arc<Run>>,
    /// That of the last launch or sweep.
    pub project: Option<Project>,
    /// The same.
    pub seed: Option<u64>,
    /// The ids of the journal that a call means by default, and of the one to compare it with.
    pub journals: (Option<String>, Option<String>),
    /// By id, the runs whose journals the client has heard of.
    known: Arc<HashMap<String, Known>>,
}

/// What a journal does not say of its run.
#[derive(Clone)]
pub struct Known {
    pub project: Project,
    /// How a sweep judged it, and by which moment.
    pub judgement: Option<(Verdict, Moment)>,
}

impl Memory {
    /// The project of a run, which for one that is not known is taken to be the latest.
    pub fn project_of(&self, id: Option<&str>) -> Option<Project> {
        let known = id.and_then(|id| self.known.get(id));
        (known.map(|run| &run.project).or(self.project.as_ref())).cloned()
    }

    pub fn judgement_of(&self, id: &str) -> Option<(Verdict, Moment)> {
        self.known.get(id)?.judgement
    }

    pub fn learn(&mut self, runs: impl IntoIterator<Item = (String, Known)>) {
        let known = Arc::make_mut(&mut self.known);
        if known.len() > MAX_KNOWN {
            let launched = self.run.as_ref().map(|run| &run.id);
            known.retain(|id, _| Some(id) == launched);
        }
        known.extend(runs);
    }

    /// Makes the launched run's journal the one that a call means by default.
    pub fn turn_to_launch(&mut self) {
        let id = (self.run.as_ref())
            .filter(|run| run.has_journal)
            .map(|run| run.id.clone());
        if id.is_some() && id != self.journals.0 {
            self.journals = (id, self.journals.0.take());
        }
    }
}

pub struct Call<'a> {
    pub arguments: Arguments,
    pub patience: Patience<'a>,
}

impl Tools {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            memory: Mutex::default(),
        }
    }

    pub fn remembered(&self) -> Memory {
        lock(&self.memory).clone()
    }

    pub fn end_run(&self) {
        (self.remembered().run).inspect(|run| run.end("since the client has gone"));
    }

    pub fn call(
        &self,
        tool: &str,
        mut given: Map<String, Value>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Answer {
        let start = Instant::now();
        normalize(&mut given);
        self.remembered().run.inspect(|run| run.touch());
        let patience = Patience {
            deadline: start,
            is_cancelled,
        };
        let answer = self.serve(tool, &given, patience);
        let mut answer = answer.unwrap_or_else(|refusal| self.refuse(refusal, patience));

        let named = given.get("projectDir").and_then(Value::as_str);
        let project = (named.and_then(|folder| Project::open(Some(folder.as_ref())).ok()))
            .or(self.remembered().project_of(answer.run_id.as_deref()))
            .or_else(|| Project::open(None).ok());
        let entry = log::Entry {
            tool,
            arguments: &given,
            answer: &answer,
            duration: start.elapsed(),
        };
        if let Some(Err(error)) = project.map(|project| log::append(&project, &entry)) {
            let note = printable(format!("this call was not logged: {error}"));
            answer.notes.push(note);
        }
        answer.clip_details();
        answer
    }

    fn serve(
        &self,
        tool: &str,
        given: &Map<String, Value>,
        patience: Patience,
    ) -> Result<Answer, Refusal> {
        let action = Usage::of(tool, given)?.action;
        let arguments = Arguments::read(tool, given)?;
        let time = match action {
            Action::Move(_) | Action::Pause | Action::SetBreakpoints => MOVE_TIME,
            _ => WAIT_TIME,
        };
        let call = &Call {
            patience: patience.for_time(arguments.timeout_or(time)),
            arguments,
        };
        // The answer will be about that run, and so will its advice.
        let run = || (self.current_run(call)).inspect(|_| lock(&self.memory).turn_to_launch());
        match action {
            Action::Launch => self.launch(call),
            Action::Sweep => self.sweep(call),
            Action::Status | Action::Terminate if self.remembered().run.is_none() => {
                Ok(self.situation(patience))
            }
            Action::Status => run()?.status(call),
            Action::Wait => run()?.wait(call),
            Action::Terminate => Ok(run()?.terminate(call)),
            Action::Move(motion) => run()?.make_move(motion, call),
            Action::Pause => run()?.pause(call),
            Action::SetBreakpoints => run()?.set_breakpoints(call),
            Action::Stack => run()?.stack(call),
            Action::Variables => run()?.variables(call),
            Action::Evaluate => run()?.evaluate(call),
            Action::Output => Ok(run()?.output(call)),
            Action::Report => self.report(call),
            Action::LeadingTo => self.leading_to(call),
            Action::Compare => self.compare(call),
        }
    }

    fn current_run(&self, call: &Call) -> Result<Arc<Run>, Refusal> {
        let run = self.remembered().run;
        let run = run.ok_or("there is no run; start one with debug_session launch")?;
        match &call.arguments.run_id {
            Some(id) if *id != run.id => Err(format!(
                "'{}' is not the launched run, {}; to look into another, launch it with its seed and args",
                printable(id),
                run.id
            )),
            _ => Ok(run),
        }
    }

    /// An answer that tells only how things stand.
    pub fn situation(&self, patience: Patience) -> Answer {
        match self.remembered() {
            Memory { run: Some(run), .. } => run.situation(Stops::Untold, patience),
            Memory { seed, .. } => Answer {
                summary: "no program has been launched".to_owned(),
                seed,
                next_step: START.to_owned(),
                ..Answer::default()
            },
        }
    }

    fn refuse(&self, refusal: Refusal, patience: Patience) -> Answer {
        let answer = self.situation(patience);
        Answer {
            status: Status::Error,
            summary: refusal,
            next_step: format!(
                "Correct the call as the summary says. Or: {}",
                answer.next_step
            ),
            ..answer
        }
    }
}
