//! Breakpoints as a call asks for them, and as an answer shows them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Refusal;
use super::arguments::BreakpointArgument;
use super::project::Project;
use crate::source::lines;
use crate::worker::any_path;
use crate::{
    Breakpoint, BreakpointId, Error, Request, Source, Status, Target, bounded_file, source_map,
};

/// Every answer lists them all.
const MAX_BREAKPOINTS: usize = 50;
const MAX_NAME: usize = 200;

/// A request whose file has been found.
#[derive(Serialize, Deserialize)]
pub struct Wanted {
    place: Place,
    condition: Option<String>,
    hit_count: Option<String>,
    log_message: Option<String>,
}

#[derive(Serialize, Deserialize)]
enum Place {
    Line(#[serde(with = "any_path")] PathBuf, u32),
    Function(String),
    Watch(String),
}

/// Checks all that can be checked with no run.
pub fn check(
    given: &[BreakpointArgument],
    project: &Project,
    program: &Path,
) -> Result<Vec<Wanted>, Refusal> {
    if given.len() > MAX_BREAKPOINTS {
        return Err(format!("breakpoints: give at most {MAX_BREAKPOINTS}"));
    }
    let wanted = given.iter().enumerate().map(|(index, given)| {
        let wanted = Wanted::new(given.clone(), project, program);
        wanted.map_err(|problem| format!("breakpoints[{index}]: {problem}"))
    });
    wanted.collect()
}

impl Wanted {
    fn new(given: BreakpointArgument, project: &Project, program: &Path) -> Result<Self, Refusal> {
        let place = match (given.file, given.line, given.function, given.watch) {
            (file, Some(line), None, None) => {
                let file = project.source(file.as_deref().unwrap_or(program))?;
                let line = check_line(&file, line.0, project)?;
                Place::Line(
                    file.strip_prefix(project.root()).unwrap_or(&file).into(),
                    line,
                )
            }
            (None, None, Some(name), None) => Place::Function(name),
            (None, None, None, Some(expression)) => Place::Watch(expression),
            _ => return Err("give `file` and `line`, or `function`, or `watch`".to_owned()),
        };
        if let Place::Function(text) | Place::Watch(text) = &place
            && text.len() > MAX_NAME
        {
            return Err(format!(
                "a function or a watch has at most {MAX_NAME} bytes"
            ));
        }
        let mut wanted = Self {
            place,
            condition: None,
            hit_count: None,
            log_message: None,
        };
        // Each part is checked as it is added, so that a refusal can name it.
        let check = |wanted: &Self, name| {
            let checked = wanted.request().and_then(|request| request.check());
            checked.map_err(|error| format!("{name}: {error}"))
        };
        check(&wanted, "function")?;
        wanted.condition = given.condition.filter(|text| !text.is_empty());
        check(&wanted, "condition")?;
        wanted.hit_count = given.hit_count.map(|word| word.0);
        check(&wanted, "hitCount")?;
        wanted.log_message = given.log_message.filter(|text| !text.is_empty());
        check(&wanted, "logMessage")?;
        Ok(wanted)
    }

    /// Its file is found from the working directory, which in a worker is the project.
    pub fn request(&self) -> Result<Request, Error> {
        let request = match &self.place {
            Place::Line(file, line) => Request::line(Source::file(file), *line),
            Place::Function(name) => Request::new(Target::Function(name.clone())),
            Place::Watch(expression) => Request::new(Target::Watch(expression.clone())),
        };
        Ok(Request {
            condition: self.condition.clone(),
            hit_count: self.hit_count.as_deref().map(str::parse).transpose()?,
            log_message: self.log_message.clone(),
            ..request
        })
    }
}

fn check_line(file: &Path, line: u64, project: &Project) -> Result<u32, Refusal> {
    let name = project.name(file);
    let text = bounded_file::read(file, source_map::MAX_BYTES);
    let count = lines(&text.map_err(|error| format!("cannot read {name}: {error}"))?).count();
    let is_there = |&line: &u32| (1..=count).contains(&(line as usize));
    let refusal = || format!("{name} has no line {line}; its lines are 1 to {count}");
    line.try_into().ok().filter(is_there).ok_or_else(refusal)
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Shown {
    pub id: BreakpointId,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    watch: Option<String>,
    pub verified: bool,
    pub hits: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl From<&Breakpoint> for Shown {
    fn from(breakpoint: &Breakpoint) -> Self {
        let mut shown = Self {
            id: breakpoint.id,
            hits: breakpoint.hits,
            verified: matches!(breakpoint.status, Status::Bound(_) | Status::Watching),
            ..Self::default()
        };
        let target = &breakpoint.request.target;
        match target {
            Target::Line { source, line, .. } => {
                (shown.file, shown.line) = (Some(source.name().to_owned()), Some(*line))
            }
            Target::Function(_) => shown.function = Some(target.to_string()),
            Target::Watch(_) => shown.watch = Some(target.to_string()),
        }
        shown.note = match &breakpoint.status {
            Status::Bound(places) => places.first().and_then(|place| {
                shown.file.get_or_insert_with(|| place.source.clone());
                let asked = shown.line.replace(place.line)?;
                (asked != place.line).then(|| format!("moved from line {asked}"))
            }),
            Status::Watching => None,
            Status::Pending => Some("its code has not been loaded".to_owned()),
            Status::Unverified(reason) | Status::Gone(reason) => Some(reason.clone()),
        };
        shown
    }
}
