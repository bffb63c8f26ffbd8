//! Times journalled runs beside plain ones, and one recorded change.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput};
use moonstep_benches::hook::{execute, new_state};
use moonstep_debugger::journal::{End, Journal, MAX_ROWS, Request, Run, new_run_id};

/// The only writes to the fields. They come before each program, so that it runs with the class and
/// its key known, and after it, to prove that the journal was still on.
const WRITES: &str = "\nlocal Shelf = {} setmetatable({count = 1, [-1] = 1, [20000] = 1}, Shelf)";
const FIELDS: [(&str, &str); 4] = [
    ("any_table", "count"),
    ("class", "Shelf.count"),
    ("index", "[-1]"),
    ("item", "[20000]"),
];

const PROGRAMS: [(&str, &str); 4] = [
    (
        "records",
        concat!(include_str!("../hook/tables.lua"), "work(500000, 0)"),
    ),
    ("words", include_str!("words.lua")),
    ("sieve", include_str!("sieve.lua")),
    ("vectors", include_str!("vectors.lua")),
];

/// As many changes as a journal has rows for, each three calls deep.
const CHANGES: &str = "
    local Shelf = {}
    Shelf.__index = Shelf
    function Shelf:add(amount) self.count = VALUE end
    local shelves = {}
    for index = 1, 100 do shelves[index] = setmetatable({ count = 0 }, Shelf) end
    local function restock()
      for index = 1, #shelves do shelves[index]:add(index) end
    end
    for _ = 2, 1000 do restock() end";

/// The same number, from a recursion in which few stacks are alike.
const DEEP: &str = "
    local Shelf = {}
    local shelf = setmetatable({}, Shelf)
    local function split(count)
      if count == 1 then shelf.count = count return end
      split(count // 2)
      split(count - count // 2)
    end
    split(100000)";

/// Times a run in a new state, with its journal's file. That must count this many changes.
fn time(source: &str, request: Option<&Request>, changes: u64) -> Duration {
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

/// A field that the hot code does not write.
pub fn unwritten(criterion: &mut Criterion) {
    for (name, program) in PROGRAMS {
        let source = [WRITES, "\n", program, WRITES].concat();
        let mut group = criterion.benchmark_group(format!("journal_{name}"));
        group.sampling_mode(SamplingMode::Flat).sample_size(30);
        let requests = FIELDS.map(|(name, field)| (name, Some(Request::new(field))));
        for (name, request) in [("plain", None)].into_iter().chain(requests) {
            group.bench_function(name, |bencher| {
                bencher
                    .iter_custom(|runs| (0..runs).map(|_| time(&source, request.as_ref(), 2)).sum())
            });
        }
        group.finish();
    }
}

/// A class's field whose key the hot code writes, but in other tables.
pub fn elsewhere(criterion: &mut Criterion) {
    for (name, body) in [
        (
            "old",
            "local box = boxes[index % 100 + 1] box.count = box.count + 1",
        ),
        ("new", "boxes[1] = setmetatable({ count = index }, Box)"),
        (
            "filled",
            "local box = setmetatable({}, Box) box.count = index boxes[1] = box",
        ),
    ] {
        let source = format!(
            "{WRITES}
            local Box, boxes = {{}}, {{}}
            for index = 1, 100 do boxes[index] = setmetatable({{ count = 0 }}, Box) end
            for index = 1, 5000000 do {body} end {WRITES}"
        );
        let mut group = criterion.benchmark_group(format!("journal_{name}_strangers"));
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        for (name, request) in [
            ("plain", None),
            ("class", Some(Request::new("Shelf.count"))),
        ] {
            group.bench_function(name, |bencher| {
                bencher
                    .iter_custom(|runs| (0..runs).map(|_| time(&source, request.as_ref(), 2)).sum())
            });
        }
        group.finish();
    }
}

/// The whole run, in which every change to the class gets a row in the file.
pub fn recorded(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("journal_change");
    group.sampling_mode(SamplingMode::Flat).sample_size(20);
    group.throughput(Throughput::Elements(MAX_ROWS));
    let storing = |value| CHANGES.replace("VALUE", value);
    let counting = storing("self.count + amount");
    let of_others = counting.replace("Shelf", "Box");
    for (name, source, check, changes) in [
        ("number", counting.clone(), None, MAX_ROWS),
        ("checked", counting, Some("after >= 0"), MAX_ROWS),
        ("string", storing("'item ' .. amount"), None, MAX_ROWS),
        (
            "table",
            storing("{ name = 'tea', amount = amount }"),
            None,
            MAX_ROWS,
        ),
        ("deep", DEEP.to_owned(), None, MAX_ROWS),
        ("other_class", of_others, None, 0),
    ] {
        let request = Request {
            check: check.map(str::to_owned),
            site_cap: Some(MAX_ROWS),
            ..Request::new("Shelf.count")
        };
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|runs| {
                (0..runs)
                    .map(|_| time(&source, Some(&request), changes))
                    .sum()
            })
        });
    }
    group.finish();
}
