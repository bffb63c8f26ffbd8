//! What every call answers.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::bounds::{clip_within, json_length};
use super::breakpoints::Shown;
use super::stops::StopShown;

/// An answer that is longer than this has its texts cut to these lengths, until it is not.
const MAX_BYTES: usize = 30_000;
const CLIPPED_LENGTHS: [usize; 3] = [4000, 400, 40];

/// JavaScript rounds the numbers above this.
const MAX_EXACT: u64 = 1 << 53;

pub const START: &str = "Call debug_session with action launch and a program, or with action sweep, a program and inputs.";

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    #[default]
    Ok,
    /// The call's time was up before what it waited for.
    Timeout,
    Error,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum RunState {
    #[default]
    None,
    Running,
    Stopped,
    /// The program has ended, and the run can go back.
    Exited,
    /// The run's process has gone.
    Terminated,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub status: Status,
    pub summary: String,
    pub run_state: RunState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    pub sequence: u64,
    #[serde(serialize_with = "exactly")]
    pub seed: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    pub stops: Vec<StopShown>,
    pub breakpoints: Vec<Shown>,
    #[serde(flatten)]
    pub details: Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    pub next_step: String,
}

/// What one action has to say. The run's state supplies whatever it leaves out.
#[derive(Default, Serialize, Deserialize)]
pub struct Finding {
    pub summary: Option<String>,
    pub details: Map<String, Value>,
    pub notes: Vec<String>,
    pub next_step: Option<String>,
}

impl Finding {
    pub fn new(summary: impl Into<String>) -> Self {
        Self {
            summary: Some(summary.into()),
            ..Self::default()
        }
    }

    pub fn with(mut self, name: &str, detail: impl Serialize) -> Self {
        let value = serde_json::to_value(detail).unwrap_or_default();
        self.details.insert(name.to_owned(), value);
        self
    }

    pub fn then(self, next_step: impl Into<Option<String>>) -> Self {
        Self {
            next_step: next_step.into(),
            ..self
        }
    }
}

impl Answer {
    pub fn with(mut self, finding: Finding) -> Self {
        self.summary = finding.summary.unwrap_or(self.summary);
        self.next_step = finding.next_step.unwrap_or(self.next_step);
        self.details.extend(finding.details);
        self.notes.extend(finding.notes);
        self
    }

    /// Lists are bounded where they are made, but a program chooses how long its names are.
    pub fn clip_details(&mut self) {
        for length in CLIPPED_LENGTHS {
            if json_length(self) > MAX_BYTES {
                (self.details.values_mut()).for_each(|detail| clip_within(detail, length));
            }
        }
    }
}

/// A seed as every client can read it.
pub fn exact_seed(seed: u64) -> Value {
    if seed > MAX_EXACT {
        seed.to_string().into()
    } else {
        seed.into()
    }
}

fn exactly<S: serde::Serializer>(seed: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
    seed.map(exact_seed).serialize(serializer)
}
