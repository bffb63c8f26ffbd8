//! Launch configurations: what to run and how, from `.vscode/launch.json` or from an editor.
//!
//! The file is shared with other debuggers. Beyond its syntax, only the known fields of the one
//! configuration that was asked for are looked at, so nothing else in it can be a fault.

mod process;
mod variables;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use serde::Deserialize;
use serde_json::{Map, Value};

pub(crate) use self::process::Group;
pub use self::process::{ChildCommand, Environment};
use self::variables::Expander;
use crate::bounded_file::{self, MEBIBYTE, complaint};
use crate::project::{canonical, nearest_with};
use crate::text::printable;

/// The `type` of our configurations.
pub const DEBUG_TYPE: &str = "moonstep";

/// The most bytes of `launch.json`, and of all that its variables insert.
pub const MAX_BYTES: usize = 4 * MEBIBYTE;

const FILE: &str = ".vscode/launch.json";

/// The field whose own fields override the others on this system.
const SYSTEM: &str = if cfg!(target_os = "macos") {
    "osx"
} else if cfg!(windows) {
    "windows"
} else {
    "linux"
};

/// JSON with comments and trailing commas, and no more: what VS Code takes.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// What to run, and how. Other fields are ignored.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Configuration {
    /// The script. A relative path starts at `cwd`.
    pub program: PathBuf,
    /// Its arguments, each as it is.
    #[serde(default)]
    pub args: Vec<String>,
    /// The working folder. From `launch.json` it is always there, and absolute.
    pub cwd: Option<PathBuf>,
    /// Changes to the environment. None removes a variable.
    #[serde(default)]
    pub env: Environment,
    /// The file that the program reads as its input. A relative path starts at `cwd`.
    pub stdin: Option<PathBuf>,
    /// Whether to stop before the first statement.
    #[serde(default)]
    pub stop_on_entry: bool,
    /// Whether an editor stops once the program has ended, so that it can go back from there.
    #[serde(default)]
    pub stop_on_exit: bool,
    /// The memory for going back, in MiB. With 0 nothing is recorded.
    pub history_megabytes: Option<u32>,
    /// Whether to run without stopping at all.
    #[serde(default)]
    pub no_debug: bool,
    /// The seed of the run.
    pub seed: Option<u64>,
    /// Globs of the files that steps do not stop in.
    #[serde(default)]
    pub skip_files: Vec<String>,
    /// Whether to use source maps, as by default.
    #[serde(default = "yes")]
    pub source_maps: bool,
    /// Where the program's input and output are.
    #[serde(default)]
    pub console: Console,
}

fn yes() -> bool {
    true
}

/// Where an editor runs the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Console {
    /// In its debug console, with no input.
    #[default]
    InternalConsole,
    /// In a terminal of its own.
    IntegratedTerminal,
    /// In a terminal's window.
    ExternalTerminal,
}

/// Where the values of variables come from.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// The working folder. The nearest folder from here upwards that has `.vscode/launch.json` is
    /// `${workspaceFolder}`.
    pub folder: &'a Path,
    /// `${file}`, if the user named one. A relative path starts at `folder`.
    pub file: Option<&'a Path>,
    /// Gives `${env:NAME}`.
    pub environment: &'a dyn Fn(&str) -> Option<OsString>,
}

/// Why there is no configuration: one printable line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Configuration {
    /// Reads the configuration called `name` from `launch.json`, and expands its variables.
    pub fn load(name: &str, surroundings: Surroundings) -> Result<Self, Error> {
        let Some(workspace) = nearest_with(surroundings.folder, &[FILE]) else {
            let problem = format!("no {FILE} in this folder or the project around it");
            return Err(Error(complaint(&canonical(surroundings.folder), problem)));
        };
        let path = workspace.join(FILE);
        let in_file = |problem| Error(complaint(&path, problem));
        let file = parse(&path).map_err(in_file)?;
        let fields = select(&file, name).map_err(in_file)?;
        let mut configuration = Expander::new(surroundings, &workspace, &file["inputs"])
            .expand_fields(fields)
            .and_then(Self::from_fields)
            .map_err(|problem| in_file(format!("in \"{name}\": {problem}")))?;
        configuration.cwd = Some(match &configuration.cwd {
            Some(folder) => workspace.join(folder),
            None => workspace,
        });
        Ok(configuration)
    }

    /// Reads the arguments of an editor's launch request, whose variables are already expanded.
    /// Unlike plain deserialising, it names a wrong field, and takes `null` for absence.
    pub fn from_json(fields: Map<String, Value>) -> Result<Self, Error> {
        Self::from_fields(fields).map_err(|problem| Error(printable(problem)))
    }

    /// The bytes for the run's history, unless it is not to be recorded.
    pub fn history_budget(&self) -> Option<usize> {
        let chosen = (self.history_megabytes).map(|size| (size as usize).saturating_mul(MEBIBYTE));
        Some(chosen.unwrap_or(crate::DEFAULT_HISTORY_BUDGET)).filter(|&it| it > 0 && !self.no_debug)
    }

    fn from_fields(mut fields: Map<String, Value>) -> Result<Self, String> {
        fields.retain(|_, value| !value.is_null());
        for (name, field) in &mut fields {
            match (&**name, field) {
                ("args", Value::Array(words)) => words.iter_mut().for_each(spell_out),
                ("env", Value::Object(variables)) => variables.values_mut().for_each(spell_out),
                _ => {}
            }
        }
        let this: Self = serde_path_to_error::deserialize(Value::Object(fields))
            .map_err(|error| error.to_string())?;
        if this.program.as_os_str().is_empty() {
            return Err("program: it is empty".to_owned());
        }
        for (name, value) in &this.env {
            if !is_environment_name(name) || value.as_ref().is_some_and(|text| text.contains('\0'))
            {
                return Err(format!(
                    "env: no environment can hold \"{name}\" with this value"
                ));
            }
        }
        Ok(this)
    }
}

/// People write `"PORT": 8080` where only text can go.
fn spell_out(value: &mut Value) {
    if value.is_number() || value.is_boolean() {
        *value = value.to_string().into();
    }
}

fn is_environment_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(['=', '\0'])
}

fn parse(path: &Path) -> Result<Value, String> {
    let bytes = bounded_file::read(path, MAX_BYTES).map_err(|error| error.to_string())?;
    // A comment in JSON ends at any line end, and the parser knows only one.
    let text = decode(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &SYNTAX)
        .map_err(|error| error.to_string())
}

/// UTF-8, or UTF-16 with a byte order mark. What is neither may well be in a comment, so it only
/// becomes U+FFFD.
fn decode(bytes: &[u8]) -> String {
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes).into_owned(),
    };
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units)
}

/// The fields of our configuration called `name`, as they are on this system.
fn select(file: &Value, name: &str) -> Result<Map<String, Value>, String> {
    let list = |key: &str| file[key].as_array().into_iter().flatten();
    let (ours, others): (Vec<_>, Vec<_>) =
        list("configurations").partition(|entry| entry["type"] == DEBUG_TYPE);
    let is_named = |entry: &&Value| entry["name"] == name;

    // Of two with one name, VS Code too takes the first.
    let found = ours.iter().copied().find(is_named);
    let Some(mut fields) = found.and_then(Value::as_object).cloned() else {
        let problem = if others.into_iter().any(|entry| is_named(&entry)) {
            format!("\"{name}\" is not of type \"{DEBUG_TYPE}\"")
        } else if list("compounds").any(|entry| is_named(&entry)) {
            format!("\"{name}\" is a compound, which only an editor can start")
        } else {
            format!("no configuration is called \"{name}\"")
        };
        let names = ours.iter().filter_map(|entry| entry["name"].as_str());
        let names: Vec<_> = names.map(|name| format!("\"{name}\"")).collect();
        return Err(if names.is_empty() {
            format!("{problem}; there is none of type \"{DEBUG_TYPE}\"")
        } else {
            format!("{problem}; choose from {}", names.join(", "))
        });
    };
    match fields.remove(SYSTEM) {
        Some(Value::Object(overrides)) => fields.extend(overrides),
        None | Some(Value::Null) => {}
        Some(_) => return Err(format!("in \"{name}\": {SYSTEM}: expected an object")),
    }
    match fields.get("request") {
        Some(request) if request != "launch" => Err(format!(
            "the request of \"{name}\" is {request}, not \"launch\""
        )),
        _ => Ok(fields),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
