//! A program in a process of its own, which ends with whoever started it.
//!
//! The child leads a group, so that its own children can be ended with it. It starts with a
//! connection to the parent. However the parent ends, the child finds that connection closed.

use std::collections::BTreeMap;
use std::io::{self, PipeWriter};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use crate::platform::{Connection, Leader, give_connection};

/// Changes to the environment. None removes a variable.
pub type Environment = BTreeMap<String, Option<String>>;

/// The command that starts a process to run a program in.
#[derive(Clone, Debug)]
pub struct ChildCommand {
    /// The executable.
    pub program: PathBuf,
    /// Its first arguments.
    pub arguments: Vec<String>,
}

impl ChildCommand {
    /// Starts it in `folder`. With no `output` for its two streams, it has only our standard error.
    pub(crate) fn start(
        &self,
        folder: &Path,
        environment: &Environment,
        output: Option<PipeWriter>,
    ) -> io::Result<(Connection, Group)> {
        let (ours, theirs) = Connection::pair()?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(folder);
        give_connection(&mut command, theirs, output)?;
        for (name, value) in environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok((ours, Group(Some(Leader::start(&mut command)?))))
    }
}

/// A child and all that it has started. Dropping it ends them.
pub(crate) struct Group(Option<Leader>);

impl Group {
    /// Ends them now. The first call says how the child ended.
    pub fn end(&mut self) -> Option<ExitStatus> {
        self.0.take()?.end().ok()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}
