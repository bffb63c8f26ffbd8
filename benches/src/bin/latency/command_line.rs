//! Subcommands that run to their end.

use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::{Interface, Place};

pub struct CommandLine<'a>(pub Place<'a>);

impl Interface for CommandLine<'_> {
    fn perform(&mut self, verb: &str, rest: &str) -> Result<Option<String>> {
        let options = match verb {
            "run" => format!("{rest} main.lua"),
            "disasm" => "disasm main.lua".to_owned(),
            "sweep" => {
                let inputs = sweep_inputs(rest)?.map(|[a, b, c]| format!("{a} {b} {c}\n"));
                fs::write(self.0.folder.join("inputs"), inputs.collect::<String>())?;
                "sweep main.lua --inputs inputs --journal Shelf.count".to_owned()
            }
            _ => return Ok(None),
        };
        output(&mut self.0.command(&options)).map(Some)
    }
}

/// The arguments of each run. Some of them fail.
pub fn sweep_inputs(count: &str) -> Result<impl Iterator<Item = [usize; 3]>> {
    Ok((0..count.parse()?).map(|run: usize| [run % 5 + 1, run % 7 + 1, run % 3 + 1]))
}

/// What a command prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {complaint}");
    Ok(String::from_utf8(output.stdout)?)
}
