//! Runs Lua's official test suite, from a folder that the caller names.

use std::io::{self, Write};
use std::ops::RangeInclusive;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use lexopt::prelude::*;

const USAGE: &str = "\
Usage: suite [--lua PROGRAM] FOLDER [NAME...]

Runs files of Lua 5.4.8's test suite, in a temporary copy of FOLDER.

  FOLDER         The suite's `testes` folder
  NAME           A file, without `.lua`. By default, the 25 that need no C code
                 `main` tests the command line, without the few lines that the output lists
  --lua PROGRAM  The interpreter's path. By default, the `moonstep` beside this command
";

const FILES: &str = "attrib bitwise calls closure constructs coroutine cstack db errors events \
    files gc gengc goto literals locals math nextvar pm sort strings tpack utf8 vararg verybig";

/// The file that tests the command line. It does nothing if it is told to be portable.
const COMMAND_LINE: &str = "main";
/// The lines of that file which are left out, and why.
const SKIPPED: &[(RangeInclusive<usize>, &str)] = &[
    (230..=232, "loads a C module"),
    (443..=443, "wants the reference's name from -v"),
    // When the script wins, the test fails, and leaves an endless loop running.
    (
        519..=566,
        "races a script's first output against its shell's",
    ),
];

struct Plan {
    lua: PathBuf,
    folder: PathBuf,
    names: Vec<String>,
}

impl Plan {
    /// Nothing if the caller asked for help.
    fn from_command_line() -> Result<Option<Self>> {
        let mut lua = env::current_exe()?.with_file_name("moonstep");
        let (mut folder, mut names) = (None, Vec::new());
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Short('h') | Long("help") => return Ok(None),
                Long("lua") => lua = parser.value()?.into(),
                Value(value) if folder.is_none() => folder = Some(value.into()),
                Value(name) => names.push(name.string()?),
                _ => return Err(argument.unexpected().into()),
            }
        }
        if names.is_empty() {
            names.extend(FILES.split(' ').map(String::from));
        }
        let folder = folder.context("name the suite's folder; see --help")?;
        Ok(Some(Self { lua, folder, names }))
    }
}

/// The files load one another, and some write beside themselves.
fn copy_scripts(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|end| end == "lua") {
            fs::write(to.join(entry.file_name()), fs::read(entry.path())?)?;
        }
    }
    Ok(())
}

/// Empties the skipped lines, so that the others keep their numbers.
fn blank_skipped(script: &Path) -> io::Result<()> {
    let text = fs::read(script)?;
    let is_skipped = |number| SKIPPED.iter().any(|(lines, _)| lines.contains(&number));
    let lines = (1..).zip(text.split(|&byte| byte == b'\n'));
    let lines: Vec<_> = lines
        .map(|(number, line)| if is_skipped(number) { b"" } else { line })
        .collect();
    fs::write(script, lines.join(&b'\n'))
}

/// Runs one file, reports on it, and says whether it passed.
fn run(lua: &Path, folder: &Path, name: &str, out: &mut impl Write) -> Result<bool> {
    let file = format!("{name}.lua");
    ensure!(folder.join(&file).is_file(), "the folder has no {file}");
    let mut command = Command::new(lua);
    if name == COMMAND_LINE {
        blank_skipped(&folder.join(&file))?;
        for (lines, why) in SKIPPED {
            writeln!(out, "skip  {file}:{}-{} {why}", lines.start(), lines.end())?;
        }
    } else {
        command.args(["-E", "-e", "_port=true _soft=true"]);
    }
    let output = command
        .arg(&file)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .context("cannot run the interpreter")?;
    if output.status.success() {
        writeln!(out, "pass  {file}")?;
    } else {
        writeln!(out, "FAIL  {file} ({})", output.status)?;
        for line in String::from_utf8_lossy(&output.stderr).lines() {
            writeln!(out, "      {}", line.replace(char::is_control, " "))?;
        }
    }
    Ok(output.status.success())
}

/// Says whether every file passed.
fn suite() -> Result<bool> {
    let mut out = io::stdout();
    let Some(Plan { lua, folder, names }) = Plan::from_command_line()? else {
        out.write_all(USAGE.as_bytes())?;
        return Ok(true);
    };
    let copy = tempfile::tempdir()?;
    copy_scripts(&folder, copy.path())
        .with_context(|| format!("cannot copy {}", folder.display()))?;
    // `main.lua` wants messages to start with the command as it was typed, as they do by this name.
    let link = copy.path().join("lua");
    symlink(
        lua.canonicalize()
            .with_context(|| format!("cannot find {}", lua.display()))?,
        &link,
    )?;
    let mut passed = 0;
    for name in &names {
        passed += usize::from(run(&link, copy.path(), name, &mut out)?);
    }
    writeln!(out, "{passed} of {} passed", names.len())?;
    Ok(passed == names.len())
}

fn main() -> ExitCode {
    match suite() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("suite: {error:#}");
            ExitCode::from(2)
        }
    }
}
