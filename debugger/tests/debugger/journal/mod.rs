//! Journals: what they see, what they keep, their files, and what is made of them.

mod analyses;
mod births;
mod bounds;
mod classes;
mod fields;
mod files;
mod foresight;
mod gaps;
mod generated;
mod late;

use std::path::Path;

use moonstep_debugger::journal::{End, Journal, Record, Request, Run};
use moonstep_vm::runner::Runner;

use crate::harness::{new_state, run_to_end};

fn start(lua: &mut Runner, request: &Request, project: Option<&Path>) -> Journal {
    let run = Run {
        id: "run".to_owned(),
        program: "test.lua".to_owned(),
        args: vec!["3".to_owned()],
        env_names: vec!["TOKEN".to_owned()],
    };
    Journal::start(request, run, lua.idle_context().unwrap(), project).unwrap()
}

/// The journal of a whole run, and its output.
fn run(
    program: &str,
    request: &Request,
    is_stressed: bool,
    project: Option<&Path>,
) -> (Record, String) {
    let (mut lua, output) = new_state(is_stressed);
    let journal = start(&mut lua, request, project);
    let (outcome, output) = run_to_end(lua, &output, program);
    journal.finish(End {
        outcome: format!("exited with code {}", u8::from(outcome.is_err())),
        is_failure: outcome.is_err(),
    });
    (journal.record(), output)
}

fn record(program: &str, request: &Request) -> Record {
    run(program, request, false, None).0
}

fn checked(field: &str, check: &str) -> Request {
    Request {
        check: Some(check.to_owned()),
        ..Request::new(field)
    }
}

/// Each change as `line object before>after`.
fn rows(record: &Record) -> Vec<String> {
    let rows = record.changes.iter().map(|change| {
        let (line, object) = (change.site.line, &change.object);
        format!("{line} {object} {}>{}", change.before, change.after)
    });
    rows.collect()
}

/// Asserts the changes, with and without a collection at every safe point.
#[track_caller]
fn assert_rows(field: &str, program: &str, expected: &[&str]) {
    for is_stressed in [false, true] {
        let (record, _) = run(program, &Request::new(field), is_stressed, None);
        assert_eq!(record.uncaught(), None);
        assert_eq!(rows(&record), expected, "stressed: {is_stressed}");
    }
}
