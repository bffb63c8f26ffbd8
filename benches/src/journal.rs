//! Times one run with a journal.

use std::time::{Duration, Instant};

use moonstep_debugger::journal::{End, Journal, Request, Run, new_run_id};

use crate::hook::{execute, new_state};

/// Times a run in a new state, with its journal's file. That must count this many changes.
pub fn time(source: &str, request: Option<&Request>, changes: u64) -> Duration {
    let project = tempfile::tempdir().expect("there is a temporary folder");
    let mut lua = new_state().expect("there is memory");
    let start = Instant::now();
    let journal = request.map(|request| {
        let run = Run {
            id: new_run_id(),
            ..Run::default()
        };
        let context = lua.idle_context().expect("nothing runs");
        let journal = Journal::start(request, run, context, Some(project.path()));
        // Sweeps and the debugger do the same, and would replay a run that left a gap.
        (journal.inspect(Journal::count_on_replays)).expect("it is valid")
    });
    execute(&mut lua, "@measured.lua", source).expect("it runs");
    let end = End {
        outcome: "exited with code 0".to_owned(),
        is_failure: false,
    };
    journal
        .iter()
        .for_each(|journal| journal.finish(end.clone()));
    let elapsed = start.elapsed();
    if let Some(journal) = journal {
        assert!(!journal.has_gap());
        assert_eq!(journal.record().changes.len() as u64, changes);
    }
    elapsed
}
