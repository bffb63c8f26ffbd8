//! The actions that read journals.

use serde::Serialize;
use serde_json::Value;

use super::Refusal;
use super::answer::{Answer, Finding, RunState, exact_seed};
use super::bounds::{LIST_BYTES, last_fitting};
use super::project::Project;
use super::run::Run;
use super::tools::{Call, Tools};
use crate::journal::{self, Goal, Record};
use crate::printable;
use crate::sweep::{Diagnosis, Evidence, Moment, Verdict};

/// How many changes `leadingTo` gives by default.
const DEFAULT_CHANGES: usize = 10;

/// The most ids that a refusal lists.
const MAX_LISTED: usize = 5;

fn read(project: &Project, id: &str) -> Result<Record, Refusal> {
    journal::check_run_id(id).map_err(|error| error.to_string())?;
    let path = project.own(journal::path(project.root(), id))?;
    if path.exists() {
        return Record::read(path).map_err(|error| error.to_string());
    }
    let entries = path.with_file_name("").read_dir().into_iter().flatten();
    let stem = |entry: std::fs::DirEntry| Some(printable(entry.path().file_stem()?.to_str()?));
    let mut ids: Vec<_> = entries.flatten().filter_map(stem).collect();
    ids.sort();
    Err(match &ids[ids.len().saturating_sub(MAX_LISTED)..] {
        [] => format!("the run {id} has no journal; launch or sweep with `journal`"),
        newest => format!(
            "the run {id} has no journal; the newest that do are: {}",
            newest.join(", ")
        ),
    })
}

/// One sentence on a journal's counts.
fn headline(record: &Record, report: &journal::Report) -> String {
    let field = printable(record.header.field.as_deref().unwrap_or("(none)"));
    let journal::Report {
        changes,
        objects,
        symptoms,
        ..
    } = report;
    let counts = format!("{field}: changes {changes}, objects {objects}, errors {symptoms}");
    match &report.first_broken {
        Some(change) => format!("{counts}; the first of {} broken: {change}", report.broken),
        None => counts,
    }
}

/// Adds what a run's journal comes to, if it has one.
pub fn summarize(run: &Run, answer: &mut Answer) {
    match run.has_journal.then(|| read(&run.project, &run.id)) {
        Some(Ok(record)) => {
            let report = record.report();
            answer.summary += &format!(". Journal of {}", headline(&record, &report));
            answer.notes.extend(report.notes);
            if report.changes == 0 && !answer.stale {
                answer.next_step =
                    "To see changes, launch again with another journal.property.".to_owned();
            }
            let path = journal::path("".as_ref(), &run.id);
            (answer.details).insert("journal".to_owned(), path.to_string_lossy().into());
        }
        Some(Err(problem)) => answer.notes.push(problem),
        None => {}
    }
}

/// Findings without what would only repeat or puzzle: of their changes, only the suspect has a stack.
pub fn brief(findings: impl Serialize) -> Value {
    fn prune(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(prune),
            Value::Object(fields) => {
                fields.retain(|name, _| !matches!(&**name, "stack" | "closest" | "firstUnique"));
                let others = fields.iter_mut().filter(|(name, _)| *name != "suspect");
                others.for_each(|(_, field)| prune(field));
            }
            _ => {}
        }
    }
    let mut value = serde_json::to_value(findings).unwrap_or_default();
    prune(&mut value);
    value
}

/// The call that runs a journal's run again, with the same positions.
pub fn relaunch(args: &[String], seed: u64) -> String {
    // What is cut or escaped for showing would not be the same arguments.
    let args = Some(Value::from(args).to_string()).filter(|args| printable(args) == *args);
    let args = args.as_deref().unwrap_or("as in that run");
    let seed = exact_seed(seed);
    format!(
        "debug_session launch with args {args}, seed {seed}, run toEnd, and any projectDir, program, env and stdin as before"
    )
}

impl Tools {
    /// The journal that a call names, or else that of `default`.
    fn record(&self, call: &Call, id: Option<&String>, name: &str) -> Result<Record, Refusal> {
        let memory = self.remembered();
        let id = id.ok_or_else(|| {
            format!("give '{name}', or first launch or sweep with a journal, such as {{\"property\": \"count\"}}")
        })?;
        if let Some(run) = memory.run.as_ref().filter(|run| run.id == *id) {
            run.catch_up(call.patience);
        }
        read(&self.project_of(call, id)?, id).map_err(|refusal| format!("{name}: {refusal}"))
    }

    fn project_of(&self, call: &Call, id: &str) -> Result<Project, Refusal> {
        match (
            &call.arguments.project_dir,
            self.remembered().project_of(Some(id)),
        ) {
            (None, Some(project)) => Ok(project),
            (folder, _) => Project::open(folder.as_deref()),
        }
    }

    fn subject(&self, call: &Call) -> Result<Record, Refusal> {
        let id = call
            .arguments
            .run_id
            .clone()
            .or(self.remembered().journals.0);
        self.record(call, id.as_ref(), "runId")
    }

    /// When a run failed, if a sweep has said that it did not pass.
    fn judged(&self, record: &Record) -> Option<Moment> {
        let (verdict, moment) = self.remembered().judgement_of(&record.header.run_id)?;
        (verdict != Verdict::Passed).then_some(moment)
    }

    fn verdict(&self, record: &Record) -> Verdict {
        let judgement = self.remembered().judgement_of(&record.header.run_id);
        match (judgement, &record.end) {
            (Some((verdict, _)), _) => verdict,
            _ if Moment::of(record) != Moment::End => Verdict::Failed,
            (_, Some(end)) if end.is_failure => Verdict::Failed,
            (_, Some(_)) => Verdict::Passed,
            (_, None) => Verdict::Unfinished,
        }
    }

    /// Refuses two runs that cannot be compared, and has both call their program by one name.
    fn align(&self, call: &Call, one: &Record, other: &mut Record) -> Result<(), Refusal> {
        if one.header.field != other.header.field {
            return Err(
                "the two runs journalled different fields; give two of one field".to_owned(),
            );
        }
        let file = |Record { header, .. }: &Record| {
            let project = self.project_of(call, &header.run_id).ok()?;
            project.file(header.program.as_ref()).ok()
        };
        if one.header.program != other.header.program {
            if file(one).is_none() || file(one) != file(other) {
                return Err(printable(format!(
                    "the two runs are of different programs, {} and {}; give two of one program",
                    one.header.program, other.header.program
                )));
            }
            other.rename_program(&one.header.program);
        }
        Ok(())
    }

    /// An answer about a journal's run, which need not be the launched one.
    fn about(&self, call: &Call, record: &Record, mut finding: Finding) -> Answer {
        let header = &record.header;
        finding.notes.extend(record.report().notes);
        let launched = self.remembered().run;
        let is_launched = launched.as_ref().is_some_and(|run| run.id == header.run_id);
        let answer = if is_launched {
            self.situation(call.patience)
        } else {
            Answer {
                run_state: RunState::Exited,
                run_id: Some(printable(&header.run_id)),
                sequence: launched.map_or(0, |run| run.state().sequence),
                seed: Some(header.seed),
                ..Answer::default()
            }
        };
        answer.with(finding)
    }

    /// How to stand at a change of a journal's run.
    fn way_to(&self, record: &Record, change: Option<&journal::Change>) -> String {
        let Some(change) = change else {
            return "Call debug_inspect report, or journal another field.".to_owned();
        };
        let goto = format!("debug_control goto with position \"{}\"", change.position);
        let header = &record.header;
        let is_alive = |run: &Run| run.state().phase != RunState::Terminated;
        match self.remembered().run {
            Some(run) if run.id == header.run_id && is_alive(&run) => {
                format!("To stand at {}, call {goto}.", change.site)
            }
            _ => format!(
                "To stand at {}, call {}, then {goto}.",
                change.site,
                relaunch(&header.args, header.seed)
            ),
        }
    }

    pub fn report(&self, call: &Call) -> Result<Answer, Refusal> {
        let record = self.subject(call)?;
        let mut report = record.report();
        report.notes.clear();
        let mut finding = Finding::new(headline(&record, &report)).with("report", report);
        if let Some(hypothesis) = &record.header.hypothesis {
            finding = finding.with("hypothesis", printable(hypothesis));
        }
        let next = "Call debug_inspect leadingTo for the last changes, or compare.".to_owned();
        Ok(self.about(call, &record, finding.then(next)))
    }

    pub fn leading_to(&self, call: &Call) -> Result<Answer, Refusal> {
        let Call { arguments, .. } = call;
        let goal = arguments.position()?.map(Goal::Position);
        let record = self.subject(call)?;
        let limit = arguments.window(DEFAULT_CHANGES).limit;
        let object = arguments.object.as_deref();
        if let Some(object) = object {
            (record.check_object(object)).map_err(|error| format!("object: {error}"))?;
        }
        let mut lead = match (goal, self.judged(&record)) {
            (None, Some(moment)) => moment.lead(&record, object, limit),
            _ => record.leading_to(goal.unwrap_or(Goal::Failure), object, limit),
        };
        let dropped = lead.changes.len() - last_fitting(lead.changes.iter(), 2 * LIST_BYTES).len();
        lead.changes.drain(..dropped);
        lead.earlier += dropped as u64;
        let summary = match lead.changes.last() {
            Some(change) => format!("the last change up to {}: {change}", lead.goal),
            None => format!("no change comes before {}", lead.goal),
        };
        let next = self.way_to(&record, lead.changes.last());
        let finding = Finding::new(summary).with("leadingTo", lead).then(next);
        Ok(self.about(call, &record, finding))
    }

    pub fn compare(&self, call: &Call) -> Result<Answer, Refusal> {
        let mut failing = self.subject(call)?;
        let (last, other) = self.remembered().journals;
        let is_another = |id: &String| *id != failing.header.run_id;
        let default = other.filter(is_another).or(last.filter(is_another));
        let other = call.arguments.other_run_id.clone().or(default);
        let mut passing = self.record(call, other.as_ref(), "otherRunId")?;
        let mut verdicts = [&failing, &passing].map(|record| self.verdict(record));
        if verdicts[1] == Verdict::Failed && verdicts[0] != Verdict::Failed {
            std::mem::swap(&mut failing, &mut passing);
            verdicts.reverse();
        }
        self.align(call, &failing, &mut passing)?;
        let diagnosis = Diagnosis::new(
            &failing,
            self.judged(&failing).unwrap_or(Moment::of(&failing)),
            &[],
            &[&passing],
        );
        let parting = diagnosis
            .comparison
            .as_ref()
            .and_then(|it| it.parting.as_ref());
        let summary = match (parting, &diagnosis.suspect) {
            (Some(parting), Some(suspect)) => format!("{suspect}. The runs part {parting}"),
            (Some(parting), None) => format!("the runs part {parting}"),
            (None, _) => (diagnosis.comparison.as_ref().and_then(|it| it.doubt()))
                .unwrap_or_else(|| "the two journals show no difference".to_owned()),
        };
        let on_caps = parting.and(diagnosis.comparison.as_ref().and_then(|it| it.on_caps()));
        let suspect = diagnosis.suspect.as_ref();
        let whose = if suspect.is_some_and(|it| it.evidence == Evidence::Missing) {
            &passing
        } else {
            &failing
        };
        let mut finding = Finding::new(summary)
            .then(self.way_to(whose, suspect.map(|suspect| &suspect.change)))
            .with("otherRunId", printable(&passing.header.run_id))
            .with("suspect", &diagnosis.suspect)
            .with("comparison", brief(&diagnosis.comparison));
        finding.notes.extend(on_caps);
        if let [one, other] = verdicts
            && verdicts != [Verdict::Failed, Verdict::Passed]
        {
            finding.notes.push(format!(
                "runId and otherRunId are taken as the failing and the passing run, though their verdicts are {one} and {other}"
            ));
        }
        if failing.header.seed != passing.header.seed {
            finding
                .notes
                .push("the two runs had different seeds".to_owned());
        }
        Ok(self.about(call, &failing, finding))
    }
}
