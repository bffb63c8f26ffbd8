//! What `.run` runs: a script, and all that surrounds it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::PathBuf;

use moonstep_vm::host::os_text;
use moonstep_vm::host::{Host, HostLog, SystemHost};
use moonstep_vm::runner::{Failure, Runner, Source};

use super::console::Console;
use super::input::cannot_read;
use crate::options::Run;
use crate::run::{new_host, new_state};

#[derive(Clone, Default)]
pub struct Launch {
    /// The command line of the plain run that it stands for. It may have no script yet.
    pub run: Run,
    pub stdin: Option<PathBuf>,
    /// Changes to the environment. None removes a variable.
    pub variables: BTreeMap<String, Option<String>>,
    pub keeps_no_history: bool,
}

/// A fresh state in which nothing has run.
pub struct Ready {
    pub lua: Runner,
    pub console: Console,
    pub log: Option<HostLog>,
    pub stops_on_entry: bool,
}

impl Launch {
    /// Replaces the script and its arguments. `arg[-1]` is still the interpreter.
    pub fn set_script(&mut self, words: impl IntoIterator<Item = Vec<u8>>) {
        self.run.words.truncate(1);
        self.run.words.extend(words);
        self.run.script_index = 1;
    }

    /// The script's path, if there is a script.
    pub fn file(&self) -> Option<Cow<'_, OsStr>> {
        let index = self.run.script_index;
        (index > 0).then(|| os_text(&self.run.words[index]))
    }

    pub fn script(&self) -> Source<'_> {
        Source::File(&self.run.words[self.run.script_index])
    }

    /// Refuses a script that cannot start, before a stopped program is given up for it.
    pub fn check(&self) -> Result<(), String> {
        let file = (self.file()).ok_or("there is no script yet; use .run SCRIPT")?;
        // What a pipe holds can be read only once, and that is for the run.
        if fs::metadata(file).is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            return Ok(());
        }
        let compiled = new_state(&self.run, Box::new(SystemHost::new()))
            .and_then(|mut lua| lua.compile(self.script()));
        compiled.map(drop).map_err(describe)
    }

    /// Unless someone is typing, standard input holds commands, which the program must not take.
    pub fn prepare(&self, is_terminal: bool, stops_on_entry: bool) -> Result<Ready, String> {
        let host = new_host(&self.run).with_variables(self.variables.clone());
        let console = Console::new(match &self.stdin {
            Some(path) => {
                host.with_stdin(File::open(path).map_err(|error| cannot_read(path, error))?)
            }
            None if is_terminal => host,
            None => host.with_empty_stdin(),
        });
        let log = (!self.keeps_no_history).then(HostLog::new);
        let host: Box<dyn Host> = match &log {
            Some(log) => Box::new(log.record(console.clone())),
            None => Box::new(console.clone()),
        };
        Ok(Ready {
            lua: new_state(&self.run, host).map_err(describe)?,
            console,
            log,
            stops_on_entry,
        })
    }
}

fn describe(failure: Failure) -> String {
    moonstep_debugger::printable(crate::run::message(&failure))
}
