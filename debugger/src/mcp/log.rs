//! The log of calls, `.moonstep/calls.jsonl`.
//!
//! It holds what was asked and how that went, but no answer, since a program may print its secrets.

use std::fs::{self, File};
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use serde_json::{Map, Value, json};

use super::answer::{Answer, Status};
use super::project::Project;
use crate::bounded_file::MEBIBYTE;
use crate::platform::Care;
use crate::project::make_own_folder;

const VERSION: u32 = 1;

/// A log of this size becomes the old one, in place of the one before.
const MAX_BYTES: u64 = 4 * MEBIBYTE as u64;

/// The most bytes of one argument.
const MAX_ARGUMENT: usize = 10_000;

pub struct Entry<'a> {
    pub tool: &'a str,
    pub arguments: &'a Map<String, Value>,
    pub answer: &'a Answer,
    pub duration: Duration,
}

pub fn append(project: &Project, entry: &Entry) -> io::Result<()> {
    let folder = project.own("").map_err(io::Error::other)?;
    let path = folder.join("calls.jsonl");
    make_own_folder(project.root())?;
    if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
        fs::rename(&path, folder.join("calls.old.jsonl"))?;
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let row = json!({
        "version": VERSION,
        "time": now.as_millis() as u64,
        "tool": entry.tool,
        "arguments": entry.kept_arguments(),
        "status": entry.answer.status,
        "runId": entry.answer.run_id,
        "sequence": entry.answer.sequence,
        "durationMs": entry.duration.as_millis() as u64,
    });
    let mut options = File::options();
    options.append(true).create(true).private();
    let mut file = options.without_following().open(path)?;
    // One write keeps the rows of two servers apart.
    file.write_all(format!("{row}\n").as_bytes())
}

impl Entry<'_> {
    /// A call that failed may have its variables under any name, so it keeps only its action.
    fn kept_arguments(&self) -> Map<String, Value> {
        let kept = |(name, value): (&String, &Value)| {
            let value = match (&**name, value) {
                ("env", Value::Object(variables)) if self.answer.status != Status::Error => {
                    json!(variables.keys().collect::<Vec<_>>())
                }
                ("action", Value::String(_)) => value.clone(),
                ("env", _) => Value::Null,
                _ if self.answer.status == Status::Error => Value::Null,
                _ => value.clone(),
            };
            let is_short = value.to_string().len() <= MAX_ARGUMENT;
            (
                crate::printable(name),
                if is_short { value } else { Value::Null },
            )
        };
        self.arguments.iter().take(100).map(kept).collect()
    }
}
