//! A call's arguments, read in whichever plain way they were written.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::{Error as _, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::{Refusal, schema};
use crate::launch::Environment;
use crate::sweep::{Failing, Until};
use crate::text::printable;
use crate::{Catch, Position, journal};

/// Clients give up on a call that takes much longer.
const MAX_TIMEOUT_MS: u64 = 100_000;

/// The arguments of all actions. [`Usage`](super::actions::Usage) says which of them one takes.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Arguments {
    pub program: String,
    pub project_dir: Option<PathBuf>,
    args: Vec<Word>,
    env: BTreeMap<String, Option<Word>>,
    pub stdin: Option<PathBuf>,
    pub seed: Option<Whole>,
    pub breakpoints: Option<Vec<BreakpointArgument>>,
    pub stop_on_exceptions: Option<Exceptions>,
    pub run: Option<Pace>,
    journal: Option<JournalArgument>,
    inputs: Vec<Input>,
    pub failing: Option<Failing>,
    pub until: Until,
    pub since: Option<Whole>,
    timeout_ms: Option<Whole>,
    pub expression: Option<String>,
    position: Option<Word>,
    frame: Option<Whole>,
    pub start: Option<Whole>,
    pub limit: Option<Whole>,
    pub run_id: Option<String>,
    pub other_run_id: Option<String>,
    pub object: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Pace {
    ToEnd,
}

#[derive(Clone, Copy, Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Exceptions {
    None,
    Uncaught,
    All,
}

impl From<Exceptions> for Catch {
    fn from(exceptions: Exceptions) -> Self {
        match exceptions {
            Exceptions::None => Self::None,
            Exceptions::Uncaught => Self::Uncaught,
            Exceptions::All => Self::All,
        }
    }
}

/// Which items of a list are wanted.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Window {
    pub start: usize,
    pub limit: usize,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[serde(expecting = "an object with file and line")]
pub struct BreakpointArgument {
    pub file: Option<PathBuf>,
    pub line: Option<Whole>,
    pub function: Option<String>,
    pub watch: Option<String>,
    pub condition: Option<String>,
    pub hit_count: Option<Word>,
    pub log_message: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[serde(expecting = "an object with a property")]
struct JournalArgument {
    #[serde(alias = "field")]
    property: String,
    hypothesis: Option<String>,
    change_check: Option<String>,
    site_cap: Option<Whole>,
}

/// A number from 0, or its digits, since JavaScript cannot write every seed as a number.
#[derive(Clone, Copy)]
pub struct Whole(pub u64);

/// A string, or a number or boolean that stands for its spelling.
#[derive(Clone)]
pub struct Word(pub String);

/// A list of arguments, or a line of them as a shell would split it.
struct Input(Vec<String>);

impl Whole {
    pub fn as_index(self) -> usize {
        self.0.try_into().unwrap_or(usize::MAX)
    }
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let text = (value.as_str()).map_or_else(|| value.to_string(), str::to_owned);
        let number = text.strip_suffix(".0").unwrap_or(&text).parse();
        let refusal = |_| D::Error::custom(format!("{value} is not a whole number from 0"));
        number.map(Self).map_err(refusal)
    }
}

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            value @ (Value::Number(_) | Value::Bool(_)) => Ok(Self(value.to_string())),
            _ => Err(D::Error::custom("expected a string")),
        }
    }
}

impl<'de> Deserialize<'de> for Input {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let words = match Value::deserialize(deserializer)? {
            Value::String(line) => {
                return crate::split_words(&line)
                    .map(Self)
                    .map_err(D::Error::custom);
            }
            list @ Value::Array(_) => Vec::deserialize(list.into_deserializer()),
            other => Word::deserialize(other.into_deserializer()).map(|word| vec![word]),
        };
        let words = words.map_err(|_| D::Error::custom("expected a list of strings"))?;
        Ok(Self(texts(&words)))
    }
}

fn texts(words: &[Word]) -> Vec<String> {
    words.iter().map(|word| word.0.clone()).collect()
}

/// Drops nulls, which stand for nothing, and spells out the short forms.
pub fn normalize(arguments: &mut Map<String, Value>) {
    arguments.retain(|_, value| !value.is_null());
    // Some clients send a list or an object as a string of JSON.
    for name in ["args", "env", "breakpoints", "journal", "inputs"] {
        let text = arguments.get(name).and_then(Value::as_str);
        if let Some(parsed @ (Value::Array(_) | Value::Object(_))) =
            text.and_then(|text| serde_json::from_str(text).ok())
        {
            arguments[name] = parsed;
        }
    }
    if let Some(journal @ Value::String(_)) = arguments.get_mut("journal") {
        *journal = serde_json::json!({"property": journal});
    }
    let breakpoints = arguments.get_mut("breakpoints");
    for breakpoint in breakpoints
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
    {
        if let Some((file, line)) = breakpoint.as_str().and_then(|text| text.rsplit_once(':')) {
            *breakpoint = serde_json::json!({"file": file, "line": line});
        }
    }
}

impl Arguments {
    pub fn read(tool: &str, given: &Map<String, Value>) -> Result<Self, Refusal> {
        let arguments: Self = serde_path_to_error::deserialize(given).map_err(|error| {
            let name = error.path().iter().next().map(ToString::to_string);
            let fits = schema::describe(tool, &name.unwrap_or_default());
            let (path, problem) = (error.path().to_string(), error.inner().to_string());
            format!("{}: {}. {fits}", printable(path), printable(problem))
        })?;
        match (arguments.timeout_ms, arguments.limit) {
            (Some(Whole(time)), _) if time > MAX_TIMEOUT_MS => Err(format!(
                "timeoutMs: {time} is too long; give from 0 to {MAX_TIMEOUT_MS}, and wait again if need be"
            )),
            (_, Some(Whole(0))) => Err("limit: give a whole number from 1".to_owned()),
            _ => Ok(arguments),
        }
    }

    pub fn timeout_or(&self, default: Duration) -> Duration {
        (self.timeout_ms).map_or(default, |time| Duration::from_millis(time.0))
    }

    pub fn position(&self) -> Result<Option<Position>, Refusal> {
        let position = self.position.as_ref().map(|word| word.0.parse());
        (position.transpose()).map_err(|error| format!("position: {error}"))
    }

    /// The items that are wanted of a list.
    pub fn window(&self, default_limit: usize) -> Window {
        Window {
            start: self.start.map_or(0, Whole::as_index),
            limit: self.limit.map_or(default_limit, Whole::as_index),
        }
    }

    pub fn frame(&self) -> Option<usize> {
        self.frame.map(Whole::as_index)
    }

    pub fn args(&self) -> Vec<String> {
        texts(&self.args)
    }

    pub fn inputs(&self) -> Vec<Vec<String>> {
        self.inputs.iter().map(|input| input.0.clone()).collect()
    }

    pub fn environment(&self) -> Result<Environment, Refusal> {
        let variable = |(name, value): (&String, &Option<Word>)| {
            let value = value.clone().map(|word| word.0);
            let has_zero = value.as_ref().is_some_and(|value| value.contains('\0'));
            if name.is_empty() || name.contains(['=', '\0']) || has_zero {
                let rule = "a name is not empty and has no '=', and nothing has a zero byte";
                return Err(format!("env: cannot set '{}': {rule}", printable(name)));
            }
            Ok((name.clone(), value))
        };
        self.env.iter().map(variable).collect()
    }

    pub fn journal(&self) -> Result<Option<journal::Request>, Refusal> {
        let Some(given) = &self.journal else {
            return Ok(None);
        };
        // Each part is checked as it is added, so that a refusal can name it.
        let check = |request: &journal::Request, name| {
            (request.validate()).map_err(|error| format!("journal.{name}: {error}"))
        };
        let mut request = journal::Request::new(&given.property);
        check(&request, "property")?;
        request.hypothesis.clone_from(&given.hypothesis);
        check(&request, "hypothesis")?;
        request.check.clone_from(&given.change_check);
        check(&request, "changeCheck")?;
        request.site_cap = given.site_cap.map(|cap| cap.0);
        check(&request, "siteCap")?;
        Ok(Some(request))
    }
}
