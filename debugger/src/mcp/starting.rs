//! The action `launch`, and the checks that a sweep shares with it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::answer::{Answer, RunState, Status};
use super::arguments::Pace;
use super::journals::summarize;
use super::messages::{Command, Launch, Stopping};
use super::project::Project;
use super::run::Run;
use super::situation::Stops;
use super::tools::{Call, Known, Tools};
use super::{Refusal, breakpoints};
use crate::journal;
use crate::launch::Environment;
use crate::lock::lock;
use crate::worker::{Job, new_seed};

/// However little time a launch has for the program to run, it has this much for it to load.
const LOADING_TIME: Duration = Duration::from_secs(10);

/// How long a program that is out of time gets to say where it is.
const PAUSE_TIME: Duration = Duration::from_millis(300);

const CANCELLED: &str = "since its launch was cancelled";

/// What a launch and a sweep have in common, checked.
pub struct Setting {
    pub project: Project,
    pub program: String,
    pub environment: Environment,
    pub stdin: Option<PathBuf>,
    pub seed: u64,
    pub journal: Option<journal::Request>,
}

impl Tools {
    pub fn setting(&self, Call { arguments, .. }: &Call) -> Result<Setting, Refusal> {
        let project = Project::open(arguments.project_dir.as_deref())?;
        let file = |name: &str, path: &Path| {
            let found = project.file(path);
            found.map_err(|refusal| format!("{name}: {refusal}"))
        };
        let given = Path::new(&arguments.program);
        let found = file("program", given)?;
        // The program sees its name as it was given, unless that would lengthen every answer.
        let short = found
            .strip_prefix(project.root())
            .ok()
            .and_then(Path::to_str);
        let program = short
            .filter(|_| given.is_absolute())
            .unwrap_or(&arguments.program);
        let stdin = arguments.stdin.as_deref();
        stdin.map(|path| file("stdin", path)).transpose()?;
        let environment = arguments.environment()?;
        for name in ["LUA_INIT", "LUA_INIT_5_4"] {
            let value = environment.get(name).and_then(Option::as_deref);
            if let Some(path) = value.and_then(|value| value.strip_prefix('@')) {
                file(&format!("env.{name}"), path.as_ref())?;
            }
        }
        Ok(Setting {
            program: program.to_owned(),
            environment,
            stdin: arguments.stdin.clone(),
            seed: (arguments.seed.map(|seed| seed.0).or(self.settings.seed))
                .unwrap_or_else(new_seed),
            journal: arguments.journal()?,
            project,
        })
    }

    pub fn launch(&self, call: &Call) -> Result<Answer, Refusal> {
        let (setting, arguments) = (self.setting(call)?, &call.arguments);
        let check = |given| breakpoints::check(given, &setting.project, setting.program.as_ref());
        let launch = Launch {
            stopping: Stopping {
                breakpoints: arguments.breakpoints.as_deref().map(check).transpose()?,
                exceptions: arguments.stop_on_exceptions,
                frame: None,
            },
            runs_to_end: matches!(arguments.run, Some(Pace::ToEnd)),
            job: Job {
                run: journal::Run {
                    id: journal::new_run_id(),
                    program: setting.program,
                    args: arguments.args(),
                    env_names: setting.environment.keys().cloned().collect(),
                },
                seed: setting.seed,
                environment: setting.environment,
                stdin: setting.stdin.map(Into::into),
                journal: setting.journal,
                time: None,
            },
        };
        let mut loading = call.patience.for_time(LOADING_TIME);
        loading.deadline = loading.deadline.max(call.patience.deadline);
        let run = Run::load(&self.settings, setting.project, &launch, loading)?;
        if loading.is_cancelled() {
            run.end(CANCELLED);
            return Ok(run.situation(Stops::Untold, loading));
        }
        let since = self.replace_run(&run);
        run.begin(since, loading)?;
        if !launch.runs_to_end {
            return Ok(run.await_stop(since, loading));
        }
        let mut answer = run.await_end(call);
        summarize(&run, &mut answer);
        Ok(answer)
    }

    /// Ends the last run, and returns the sequence that it has reached.
    fn replace_run(&self, run: &std::sync::Arc<Run>) -> u64 {
        let mut memory = lock(&self.memory);
        (memory.project, memory.seed) = (Some(run.project.clone()), Some(run.seed));
        let last = memory.run.replace(run.clone());
        let known = Known {
            project: run.project.clone(),
            judgement: None,
        };
        memory.learn([(run.id.clone(), known)]);
        memory.turn_to_launch();
        drop(memory);
        last.map_or(0, |last| {
            last.end("by another launch");
            last.state().sequence
        })
    }
}

impl Run {
    /// A program that does not end in time is asked where it is, and then ended.
    fn await_end(&self, call: &Call) -> Answer {
        let has_halted = |state: &super::run::State| state.phase != RunState::Running;
        let is_in_time = has_halted(&self.wait_until(call.patience, has_halted));
        if is_in_time {
            return self.situation(Stops::Untold, call.patience);
        }
        if call.patience.is_cancelled() {
            self.end(CANCELLED);
            return self.situation(Stops::Untold, call.patience);
        }
        let briefly = call.patience.for_time(PAUSE_TIME);
        self.ask(Command::Pause, briefly);
        if self.wait_until(briefly, has_halted).phase == RunState::Exited {
            return self.situation(Stops::Untold, call.patience);
        }
        self.end("since it was still running at timeoutMs");
        Answer {
            status: Status::Timeout,
            next_step: "To give it longer, launch with a larger timeoutMs. To look into a loop, launch without run, then continue and pause.".to_owned(),
            ..self.situation(Stops::Untold, call.patience)
        }
    }
}
