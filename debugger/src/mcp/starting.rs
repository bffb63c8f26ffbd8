//! The actions that start runs: `launch` and `sweep`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::answer::{Answer, Finding, LIST_BYTES, RunState, Status, clip, fitting};
use super::arguments::Pace;
use super::journals::{brief, relaunch, summarize};
use super::messages::{Command, Launch, Stopping};
use super::project::Project;
use super::run::Run;
use super::situation::Stops;
use super::tools::{Call, Tools};
use super::{Refusal, breakpoints};
use crate::journal;
use crate::launch::Environment;
use crate::sweep::{Evidence, Findings, Report, Sweep, Verdict};
use crate::worker::{Job, lock, new_seed};

/// However little time a launch has for the program to run, it has this much for it to load.
const LOADING_TIME: Duration = Duration::from_secs(10);

/// How long a program that is out of time gets to say where it is.
const PAUSE_TIME: Duration = Duration::from_millis(300);

/// The most characters of an argument that an answer repeats.
const ECHO_LENGTH: usize = 200;

/// What a launch and a sweep have in common, checked.
struct Setting {
    project: Project,
    program: String,
    environment: Environment,
    stdin: Option<PathBuf>,
    seed: u64,
    journal: Option<journal::Request>,
}

impl Tools {
    fn setting(&self, Call { arguments, .. }: &Call) -> Result<Setting, Refusal> {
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
                stdin: setting.stdin,
                journal: setting.journal,
                time: None,
            },
        };
        let mut loading = call.patience.for_time(LOADING_TIME);
        loading.deadline = loading.deadline.max(call.patience.deadline);
        let run = Run::load(&self.settings, setting.project, &launch, loading)?;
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
        if run.has_journal {
            memory.journals = (Some(run.id.clone()), memory.journals.0.take());
        }
        let last = memory.run.replace(run.clone());
        drop(memory);
        last.map_or(0, |last| {
            last.end("by another launch");
            last.state().sequence
        })
    }

    pub fn sweep(&self, call: &Call) -> Result<Answer, Refusal> {
        let (setting, arguments) = (self.setting(call)?, &call.arguments);
        setting.project.own("journal")?;
        let sweep = Sweep {
            worker: self.settings.sweeper.clone(),
            project: setting.project.root().to_owned(),
            program: setting.program,
            inputs: arguments.inputs(),
            shared_arguments: arguments.args(),
            environment: setting.environment,
            stdin: setting.stdin,
            seed: Some(setting.seed),
            journal: setting.journal.unwrap_or_default(),
            failing: arguments.failing,
            until: arguments.until,
            time: call
                .patience
                .deadline
                .saturating_duration_since(Instant::now()),
        };
        let report = sweep.run(|_| !(call.patience.is_cancelled)());
        let report = report.map_err(|error| error.to_string())?;

        let Findings { runs, failure, .. } = &report.findings;
        let mut memory = lock(&self.memory);
        (memory.project, memory.seed) = (Some(setting.project), Some(report.seed));
        memory.failure = failure.as_ref().map(|it| (it.run_id.clone(), it.moment));
        memory.journals = match failure {
            Some(failure) => (Some(failure.run_id.clone()), failure.passing_run_id.clone()),
            None => (runs.first().map(|row| row.run_id.clone()), None),
        };
        let answer = Answer {
            status: if report.timed_out {
                Status::Timeout
            } else {
                Status::Ok
            },
            run_state: RunState::Exited,
            sequence: memory.run.as_ref().map_or(0, |run| run.state().sequence),
            seed: Some(report.seed),
            ..Answer::default()
        };
        Ok(answer.with(present(&sweep, report)))
    }
}

impl Run {
    /// A program that does not end in time is asked where it is, and then ended.
    fn await_end(&self, call: &Call) -> Answer {
        let has_halted = |state: &super::run::State| state.phase != RunState::Running;
        let is_in_time = has_halted(&self.wait_until(call.patience, has_halted));
        if is_in_time {
            return self.situation(Stops::Untold);
        }
        let briefly = call.patience.for_time(PAUSE_TIME);
        self.ask(Command::Pause, briefly);
        if self.wait_until(briefly, has_halted).phase == RunState::Exited {
            return self.situation(Stops::Untold);
        }
        self.end("since it was still running at timeoutMs");
        Answer {
            status: Status::Timeout,
            next_step: "To give it longer, launch with a larger timeoutMs. To look into a loop, launch without run, then continue and pause.".to_owned(),
            ..self.situation(Stops::Untold)
        }
    }
}

fn echo(input: &mut Vec<String>) {
    input.iter_mut().for_each(|word| clip(word, ECHO_LENGTH));
    let fitting = fitting(input.iter(), 2 * ECHO_LENGTH).len();
    if fitting < input.len() {
        input.splice(fitting.., ["...".to_owned()]);
    }
}

/// Where not all runs fit, those that did not pass come first.
fn present(sweep: &Sweep, report: Report) -> Finding {
    let next_step = after_sweep(sweep, &report);
    let Findings {
        mut runs,
        mut not_run,
        mut failure,
    } = report.findings;
    let mut notes = report.notes;
    (runs
        .iter_mut()
        .map(|row| &mut row.input)
        .chain(&mut not_run))
    .for_each(echo);
    if let Some(failure) = &mut failure {
        echo(&mut failure.input);
        failure.passing_input.iter_mut().for_each(echo);
    }
    if fitting(&runs, LIST_BYTES).len() < runs.len() {
        runs.sort_by_key(|row| row.verdict == Verdict::Passed);
    }
    let (shown, listed) = (fitting(&runs, LIST_BYTES), fitting(&not_run, LIST_BYTES));
    for (name, shown, all) in [
        ("runs", shown.len(), runs.len()),
        ("notRun", listed.len(), not_run.len()),
    ] {
        if shown < all {
            notes.push(format!("{name} has {shown} of {all}"));
        }
    }
    let finding = Finding {
        notes,
        ..Finding::new(report.summary)
    };
    let finding = finding.with("runs", shown).with("notRun", listed);
    finding.with("failure", brief(failure)).then(next_step)
}

fn after_sweep(sweep: &Sweep, report: &Report) -> String {
    if report.is_check_faulty {
        return "Correct journal.changeCheck as the notes say, and sweep again. It can use `before` and `after`.".to_owned();
    }
    let Some(failure) = &report.findings.failure else {
        return if report.timed_out {
            "Sweep the inputs that have no verdict again, with a larger timeoutMs."
        } else if sweep.journal.check.is_some() {
            "Sweep other inputs, or with another `failing` or a stricter check."
        } else {
            "Sweep other inputs; or, to catch a wrong value that raises no error, give journal.changeCheck."
        }
        .to_owned();
    };
    let launch = relaunch(
        &[&*sweep.shared_arguments, &failure.input].concat(),
        report.seed,
    );
    let mut runs = report.findings.runs.iter();
    if runs.any(|row| row.run_id == failure.run_id && row.verdict == Verdict::Unfinished) {
        return format!("To see where that input is stuck, call {launch}, with a short timeoutMs.");
    }
    match &failure.diagnosis.suspect {
        Some(suspect) if suspect.evidence == Evidence::Missing => format!(
            "Read the code that leads to {}, which the failing run does not reach. To debug that run, call {launch}.",
            suspect.change.site
        ),
        Some(suspect) => format!(
            "Read {}. To stand there, call {launch}, then debug_control goto with position \"{}\".",
            suspect.change.site, suspect.change.position
        ),
        None => format!("Sweep again as the summary says, or call {launch}."),
    }
}
