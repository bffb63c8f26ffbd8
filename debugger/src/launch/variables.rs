//! The `${...}` variables of `launch.json`, with the meanings that VS Code gives them.

use std::ffi::{OsStr, OsString};
use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf};

use serde_json::{Map, Value};

use super::{MAX_BYTES, Surroundings, is_environment_name, parse};
use crate::bounded_file;
use crate::platform::HOME;
use crate::project::canonical;

/// The fields that may hold variables.
const TEXT_FIELDS: [&str; 7] = [
    "program",
    "args",
    "cwd",
    "env",
    "stdin",
    "skipFiles",
    "console",
];

const SETTINGS: &str = ".vscode/settings.json";

/// Variables that stand for what the user is doing in an editor.
const OF_AN_EDITOR: [&str; 6] = [
    "columnNumber",
    "defaultBuildTask",
    "execPath",
    "execInstallFolder",
    "lineNumber",
    "selectedText",
];

/// A variable's value, or nothing if there is no such variable, or why it has none.
type Lookup = Result<Option<OsString>, String>;

/// Replaces variables in one pass, so that what is inserted is never looked at.
pub(super) struct Expander<'a> {
    surroundings: Surroundings<'a>,
    workspace: &'a Path,
    /// The file's list of questions for the user.
    inputs: &'a Value,
    /// The workspace's settings, once a variable has needed them.
    settings: Option<Value>,
    inserted: usize,
}

impl<'a> Expander<'a> {
    pub fn new(surroundings: Surroundings<'a>, workspace: &'a Path, inputs: &'a Value) -> Self {
        Self {
            surroundings,
            workspace,
            inputs,
            settings: None,
            inserted: 0,
        }
    }

    pub fn expand_fields(
        &mut self,
        mut fields: Map<String, Value>,
    ) -> Result<Map<String, Value>, String> {
        for field in TEXT_FIELDS {
            if let Some(value) = fields.get_mut(field) {
                self.expand_value(value)
                    .map_err(|problem| format!("{field}: {problem}"))?;
            }
        }
        Ok(fields)
    }

    /// The parser bounds the depth.
    fn expand_value(&mut self, value: &mut Value) -> Result<(), String> {
        match value {
            Value::String(text) => *text = self.expand(text)?,
            Value::Array(items) => items
                .iter_mut()
                .try_for_each(|item| self.expand_value(item))?,
            Value::Object(fields) => {
                for (key, mut value) in std::mem::take(fields) {
                    self.expand_value(&mut value)?;
                    fields.insert(self.expand(&key)?, value);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// What is no variable stays as it is: it may be meant for a shell or a template.
    fn expand(&mut self, mut text: &str) -> Result<String, String> {
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err("it is not UTF-8 text".to_owned());
        }
        let mut result = String::new();
        while let Some((before, rest)) = text.split_once("${")
            && let Some((variable, after)) = rest.split_once('}')
        {
            let spelled = format!("${{{variable}}}");
            let value = match self.value_of(variable) {
                Ok(Some(value)) => {
                    (value.into_string()).map_err(|_| format!("{spelled} is not UTF-8 text"))?
                }
                Ok(None) => spelled,
                Err(problem) => return Err(format!("{spelled} {problem}")),
            };
            self.inserted += value.len();
            bounded_file::check_size(self.inserted as u64, MAX_BYTES)
                .map_err(|problem| format!("what the variables insert is {problem}"))?;
            result.extend([before, &value]);
            text = after;
        }
        Ok(result + text)
    }

    fn value_of(&mut self, variable: &str) -> Lookup {
        let (name, argument) = match variable.split_once(':') {
            Some((name, argument)) => (name, Some(argument)),
            None => (variable, None),
        };
        let (workspace, environment) = (self.workspace, self.surroundings.environment);
        Ok(Some(match (name, argument) {
            ("env", Some(name)) if is_environment_name(name) => {
                environment(name).unwrap_or_default()
            }
            ("env", _) => return Err("names no variable of the environment".to_owned()),
            ("input", Some(id)) => self.input(id)?,
            ("config", Some(key)) => self.setting(key)?,
            _ if name == "command" || OF_AN_EDITOR.contains(&name) => {
                return Err("has a value only in an editor".to_owned());
            }
            ("workspaceFolder" | "workspaceFolderBasename", Some(folder))
                if last_name(workspace) != folder =>
            {
                return Err("is another folder, which only an editor knows".to_owned());
            }
            ("workspaceFolder" | "workspaceRoot" | "fileWorkspaceFolder" | "cwd", _) => {
                workspace.into()
            }
            (
                "workspaceFolderBasename"
                | "workspaceRootFolderName"
                | "fileWorkspaceFolderBasename",
                _,
            ) => last_name(workspace).into(),
            ("userHome", _) => {
                environment(HOME).ok_or(format!("has no value, as {HOME} is not set"))?
            }
            ("pathSeparator" | "/", _) => MAIN_SEPARATOR_STR.into(),
            _ => return self.part_of_file(name),
        }))
    }

    fn part_of_file(&self, name: &str) -> Lookup {
        let part: fn(&Path, &Path) -> OsString = match name {
            "file" => |file, _| file.into(),
            "fileBasename" => |file, _| last_name(file).into(),
            "fileBasenameNoExtension" => |file, _| file.file_stem().unwrap_or_default().into(),
            "fileExtname" => |file, _| {
                let parts = file.extension().map(|it| [OsStr::new("."), it]);
                parts.into_iter().flatten().collect()
            },
            "fileDirname" => |file, _| folder_of(file).into(),
            "fileDirnameBasename" => |file, _| last_name(folder_of(file)).into(),
            "relativeFile" => |file, workspace| way_to(file, workspace).into(),
            "relativeFileDirname" => |file, workspace| way_to(folder_of(file), workspace).into(),
            _ => return Ok(None),
        };
        let Surroundings { folder, file, .. } = self.surroundings;
        let file = folder.join(file.ok_or("has no value, as no file was given")?);
        // The file itself may be a link, and keeps its own name.
        let file = canonical(folder_of(&file)).join(last_name(&file));
        Ok(Some(part(&file, self.workspace)))
    }

    /// The answer of a user who accepts what is offered.
    fn input(&self, id: &str) -> Result<OsString, &'static str> {
        let mut inputs = self.inputs.as_array().into_iter().flatten();
        let input = inputs.rfind(|input| input["id"] == id);
        let default = &input.ok_or("is not among the file's inputs")?["default"];
        as_text(default).ok_or("has no default, and only an editor can ask")
    }

    fn setting(&mut self, key: &str) -> Result<OsString, String> {
        let settings = match &self.settings {
            Some(settings) => settings,
            None => {
                let read = parse(&self.workspace.join(SETTINGS));
                let read = read.map_err(|problem| format!("needs {SETTINGS}: {problem}"))?;
                self.settings.insert(read)
            }
        };
        let nested = || key.split('.').fold(settings, |value, part| &value[part]);
        let value = as_text(&settings[key]).or_else(|| as_text(nested()));
        value.ok_or_else(|| format!("has no value in {SETTINGS}"))
    }
}

fn as_text(value: &Value) -> Option<OsString> {
    match value {
        Value::String(text) => Some(text.into()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        _ => None,
    }
}

fn last_name(path: &Path) -> &OsStr {
    path.components()
        .next_back()
        .map_or(OsStr::new(""), Component::as_os_str)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The relative path from one absolute path to another.
fn way_to(target: &Path, start: &Path) -> PathBuf {
    let shared = (target.iter().zip(start)).take_while(|(one, other)| one == other);
    let shared = shared.count();
    let upwards = start.iter().skip(shared).map(|_| OsStr::new(".."));
    let way: PathBuf = upwards.chain(target.iter().skip(shared)).collect();
    if way.as_os_str().is_empty() {
        ".".into()
    } else {
        way
    }
}
