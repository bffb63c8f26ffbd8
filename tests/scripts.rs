//! Runs every script under `tests/lua`, and compares its output with its comments.
//!
//! Each `-- expect: TEXT` comment gives the next line of standard output. Every script runs twice:
//! as usual, and with a collection at every safe point, unless its first line is
//! `-- skip under stress: REASON`. Some run again, with a small incremental step at every safe point.
//! To run only the scripts whose path contains some text, in all three ways:
//!
//! ```text
//! MOONSTEP_SCRIPTS=string/ cargo test --test scripts
//! ```

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::{env, fs, thread};

use moonstep_vm::host::{Capture, SystemHost};
use moonstep_vm::runner::{Failure, Options, Runner, Source};
use walkdir::WalkDir;

/// No script may need more native stack than a Rust thread gets by default.
const STACK_SIZE: usize = 2 << 20;
const SEED: u64 = 1;

const EXPECT: &[u8] = b"-- expect:";
const SKIP_UNDER_STRESS: &[u8] = b"-- skip under stress: ";
/// The folders that run with small steps, unless scripts have been chosen.
const STEPPED: [&str; 3] = ["collector", "coroutine", "table"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Normal,
    Stress,
    Steps,
}

#[test]
fn scripts_print_what_they_expect() {
    check_all(Mode::Normal);
}

#[test]
fn scripts_survive_a_collection_at_every_safe_point() {
    check_all(Mode::Stress);
}

#[test]
fn scripts_survive_a_step_at_every_safe_point() {
    check_all(Mode::Steps);
}

#[test]
fn a_script_fails_on_any_difference() {
    let problem = |source: &str, output: &str| compare(source.as_bytes(), output.as_bytes()).err();
    let source = "f() -- expect: a\n-- expect:\n";
    assert_eq!(problem(source, "a\n\n"), None);
    assert_eq!(
        problem(source, "a \n\n").unwrap(),
        "line 1 expects \"a\", but got \"a \""
    );
    assert_eq!(
        problem(source, "a\n").unwrap(),
        "line 2 expects \"\", but the output ended"
    );
    assert_eq!(
        problem(source, "a\n\nb").unwrap(),
        "unexpected output \"b\""
    );
    assert_eq!(problem("f()", "").unwrap(), "it expects nothing");
}

fn check_all(mode: Mode) {
    let scripts = scripts(mode);
    assert!(!scripts.is_empty(), "no script was found");
    let failures: Vec<_> = scripts
        .iter()
        .filter_map(|path| Some(format!("{}: {}", path.display(), check(path, mode).err()?)))
        .collect();
    assert!(
        failures.is_empty(),
        "{} of {} scripts failed:\n\n{}\n",
        failures.len(),
        scripts.len(),
        failures.join("\n\n")
    );
}

/// Their paths are relative, as they appear in the messages that scripts expect.
fn scripts(mode: Mode) -> Vec<PathBuf> {
    let filter = env::var("MOONSTEP_SCRIPTS").ok();
    let is_stepped = |path: &Path| {
        STEPPED
            .iter()
            .any(|folder| path.starts_with(Path::new("tests/lua").join(folder)))
    };
    let entries = WalkDir::new("tests/lua").sort_by_file_name().into_iter();
    entries
        .map(|entry| entry.expect("the scripts can be listed").into_path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "lua"))
        .filter(|path| match &filter {
            Some(filter) => path.to_string_lossy().contains(filter),
            None => mode != Mode::Steps || is_stepped(path),
        })
        .collect()
}

fn check(path: &Path, mode: Mode) -> Result<(), String> {
    let source = fs::read(path).map_err(|error| error.to_string())?;
    if mode != Mode::Normal && source.starts_with(SKIP_UNDER_STRESS) {
        return Ok(());
    }
    let (stdout, stderr) = (Capture::new(), Capture::new());
    let host = SystemHost::new()
        .with_seed(SEED)
        .with_empty_stdin()
        .with_stdout(&stdout)
        .with_stderr(&stderr);
    // The thread's name tells which script it was if the whole process dies.
    let builder = thread::Builder::new()
        .name(path.display().to_string())
        .stack_size(STACK_SIZE);
    let ending = thread::scope(|scope| {
        builder
            .spawn_scoped(scope, || run(path, host, mode))
            .expect("a thread starts")
            .join()
    });
    let ending = match ending {
        Ok(Ok(())) => Ok(()),
        Ok(Err(Failure::Load(error))) => Err(String::from_utf8_lossy(&error.message).into_owned()),
        Ok(Err(Failure::Error(message))) => Err(String::from_utf8_lossy(&message).into_owned()),
        Ok(Err(Failure::Halted(halt))) => Err(format!("it halted: {halt:?}")),
        Err(_) => Err("it panicked".to_owned()),
    };
    ending
        .and_then(|()| compare(&source, &stdout.take()))
        .map_err(|problem| match &*stderr.take() {
            [] => problem,
            stderr => format!(
                "{problem}\nstandard error:\n{}",
                String::from_utf8_lossy(stderr)
            ),
        })
}

fn run(path: &Path, host: SystemHost, mode: Mode) -> Result<(), Failure> {
    let options = Options {
        ignores_environment: true,
        collects_at_every_safe_point: mode != Mode::Normal,
        ..Options::default()
    };
    let mut lua = Runner::new(Box::new(host), options)?;
    if mode == Mode::Steps {
        let text = b"collectgarbage('incremental', 0, 0, 7)";
        lua.run(
            Source::Text {
                name: b"=steps",
                text,
            },
            &[],
        )?;
    }
    let path = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let path = path.as_bytes();
    lua.set_arguments(&[path], 0)?;
    lua.run(Source::File(path), &[])?;
    lua.close()
}

/// Describes the first difference between what `source` expects and `output`.
fn compare(source: &[u8], output: &[u8]) -> Result<(), String> {
    let mut expectations = (1..)
        .zip(lines(source))
        .filter_map(|(number, line)| Some((number, expectation(line)?)))
        .peekable();
    expectations.peek().ok_or("it expects nothing")?;
    let mut output = lines(output);
    for (number, expected) in expectations {
        let difference = match output.next() {
            Some(actual) if actual == expected => continue,
            Some(actual) => format!("got \"{}\"", actual.escape_ascii()),
            None => "the output ended".to_owned(),
        };
        return Err(format!(
            "line {number} expects \"{}\", but {difference}",
            expected.escape_ascii()
        ));
    }
    output.next().map_or(Ok(()), |extra| {
        Err(format!("unexpected output \"{}\"", extra.escape_ascii()))
    })
}

fn expectation(line: &[u8]) -> Option<&[u8]> {
    let start = line
        .windows(EXPECT.len())
        .position(|window| window == EXPECT)?;
    let text = &line[start + EXPECT.len()..];
    Some(text.strip_prefix(b" ").unwrap_or(text))
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
}
