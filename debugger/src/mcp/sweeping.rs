//! The action `sweep`, and its report cut down to an answer.

use std::time::Instant;

use super::Refusal;
use super::answer::{Answer, Finding, RunState, Status};
use super::bounds::{LIST_BYTES, fitting};
use super::journals::{brief, relaunch};
use super::project::Project;
use super::tools::{Call, Known, Tools};
use crate::lock::lock;
use crate::sweep::{Evidence, Findings, Report, Sweep, Verdict};
use crate::text::clip;

/// The most characters of an argument that an answer repeats.
const ECHO_LENGTH: usize = 200;

impl Tools {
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
        let report = sweep.run(|_| !call.patience.is_cancelled());
        let report = report.map_err(|error| error.to_string())?;
        // Later calls must not come to mean journals that the client has never heard of.
        if !call.patience.is_cancelled() {
            self.remember_sweep(setting.project, &report);
        }
        let answer = Answer {
            status: if report.timed_out {
                Status::Timeout
            } else {
                Status::Ok
            },
            run_state: RunState::Exited,
            sequence: (self.remembered().run).map_or(0, |run| run.state().sequence),
            seed: Some(report.seed),
            ..Answer::default()
        };
        Ok(answer.with(present(&sweep, report)))
    }

    fn remember_sweep(&self, project: Project, report: &Report) {
        let Findings { runs, failure, .. } = &report.findings;
        let mut memory = lock(&self.memory);
        memory.learn(runs.iter().map(|row| {
            let known = Known {
                project: project.clone(),
                judgement: Some((row.verdict, row.moment)),
            };
            (row.run_id.clone(), known)
        }));
        (memory.project, memory.seed) = (Some(project), Some(report.seed));
        memory.journals = match failure {
            Some(failure) => (Some(failure.run_id.clone()), failure.passing_run_id.clone()),
            None => (runs.first().map(|row| row.run_id.clone()), None),
        };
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
        let mut runs = report.findings.runs.iter();
        return if report.timed_out {
            "Sweep the inputs that have no verdict again, with a larger timeoutMs."
        } else if runs.any(|row| row.verdict == Verdict::Unfinished) {
            "Read the outcomes of the unfinished runs: a value that the check cannot judge may be the wrong one. Correct the journal's property or changeCheck, and sweep again."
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
