//! What a journal is asked to record, and of which run.

use serde::{Deserialize, Serialize};

use super::check::Check;
use super::field::Field;
use super::{DEFAULT_SITE_CAP, Header, MAX_ROWS, VERSION};
use crate::Error;

/// The most bytes in a field, a check or a hypothesis.
const MAX_TEXT: usize = 4000;
/// The most bytes in all of a run's inputs, which no command line reaches.
const MAX_INPUTS: usize = 4 << 20;

/// What to record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// `count`, `Shelf.count`, `[1]` or `Shelf["odd key"]`. With none, only errors are recorded.
    pub field: Option<String>,
    /// The caller's own note of what it expects.
    pub hypothesis: Option<String>,
    /// A Lua expression over `before` and `after`, which every change should make true.
    pub check: Option<String>,
    /// The most rows for one line, if not [`DEFAULT_SITE_CAP`].
    pub site_cap: Option<u64>,
}

/// Which run a journal is of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// Names the journal's file: see [`new_run_id`](super::new_run_id).
    pub id: String,
    /// The script.
    pub program: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// The environment variables that were set for it. Their values may be secrets.
    pub env_names: Vec<String>,
}

impl Request {
    /// A request for a field, with no check.
    pub fn new(field: impl Into<String>) -> Self {
        Self {
            field: Some(field.into()),
            ..Self::default()
        }
    }

    /// Refuses what [`Journal::start`](super::Journal::start) would, with no need for a run.
    pub fn validate(&self) -> Result<(), Error> {
        self.compile().map(drop)
    }

    /// Whether its field names a class. No other journal can have a [gap](super::Journal::has_gap).
    pub(crate) fn is_of_class(&self) -> bool {
        let field = self.field.as_deref().map(Field::parse);
        matches!(field, Some(Ok(field)) if field.holder.is_some())
    }

    pub(super) fn compile(&self) -> Result<(Option<Field>, Option<Check>), Error> {
        let refuse = |why: String| Err(Error::Invalid(why));
        for (what, text) in [
            ("field", &self.field),
            ("check", &self.check),
            ("hypothesis", &self.hypothesis),
        ] {
            if text.as_ref().is_some_and(|text| text.len() > MAX_TEXT) {
                return refuse(format!("a {what} has at most {MAX_TEXT} bytes"));
            }
        }
        if (self.site_cap).is_some_and(|cap| !(1..=MAX_ROWS).contains(&cap)) {
            return refuse(format!("a line's cap is from 1 to {MAX_ROWS} rows"));
        }
        if self.check.is_some() && self.field.is_none() {
            return refuse("a check needs a field to journal".to_owned());
        }
        Ok((
            self.field.as_deref().map(Field::parse).transpose()?,
            self.check.as_deref().map(Check::new).transpose()?,
        ))
    }

    pub(super) fn header(&self, run: Run, seed: u64) -> Result<Header, Error> {
        let inputs = run.args.iter().chain(&run.env_names).chain([&run.program]);
        if inputs.map(|input| input.len() + 1).sum::<usize>() > MAX_INPUTS {
            return Err(Error::Invalid(format!(
                "a journalled run has at most {MAX_INPUTS} bytes of arguments"
            )));
        }
        Ok(Header {
            version: VERSION,
            run_id: run.id,
            seed,
            program: run.program,
            args: run.args,
            env_names: run.env_names,
            field: self.field.as_ref().map(|field| field.trim().to_owned()),
            hypothesis: self.hypothesis.clone(),
            change_check: self.check.clone(),
            site_cap: self.site_cap.unwrap_or(DEFAULT_SITE_CAP),
        })
    }
}
