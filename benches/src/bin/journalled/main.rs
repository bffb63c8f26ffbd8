//! Times programs with a journal of a field that their hot code does not write, against plain runs.
//!
//! ```text
//! journalled ROUNDS [FILTER]
//! ```
//!
//! The two runs of a round are made back to back, so that a change in the machine's speed hits both.

use std::env;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::{Context, Result};
use moonstep_benches::journal::time;
use moonstep_benches::{exit_code, table};
use moonstep_debugger::journal::Request;

/// The only writes to the fields. They come before each program, so that it runs with the class and
/// its key known, and after it, to prove that the journal was still on.
const WRITES: &str =
    "\nlocal Shelf = {} setmetatable({1, count = 1, [-1] = 1, [20000] = 1}, Shelf)\n";
const FIELDS: [&str; 4] = ["count", "Shelf.count", "[-1]", "[20000]"];

const PROGRAMS: [(&str, &str); 4] = [
    (
        "records",
        concat!(include_str!("../../../hook/tables.lua"), "work(500000, 0)"),
    ),
    ("words", include_str!("words.lua")),
    ("sieve", include_str!("sieve.lua")),
    ("vectors", include_str!("vectors.lua")),
];

const BOXES: &str = "local Box, boxes, key = {}, {}, 'count'
    local model = { count = 1, size = 2, name = 'box' }
    for index = 1, 100 do boxes[index] = setmetatable({ count = 0 }, Box) end";

/// Bodies of a loop that does nothing but write the key of `Shelf.count` in other tables.
const OTHER_COUNTS: [(&str, &str); 10] = [
    ("bare constructors", "boxes[1] = { count = index }"),
    (
        "lasting tables",
        "local box = boxes[index % 100 + 1] box.count = box.count + 1",
    ),
    (
        "constructors",
        "boxes[1] = setmetatable({ count = index }, Box)",
    ),
    (
        "after setmetatable",
        "local box = setmetatable({}, Box) box.count = index boxes[1] = box",
    ),
    (
        "own metatables",
        "boxes[1] = setmetatable({ count = index }, { __index = Box })",
    ),
    (
        "after own metatables",
        "boxes[1] = setmetatable({}, { __index = Box }) boxes[1].count = index",
    ),
    (
        "computed keys",
        "local box = boxes[index % 100 + 1] box[key] = box[key] + 1",
    ),
    (
        "copies",
        "local box = {} for key, value in pairs(model) do box[key] = value end boxes[1] = box",
    ),
    ("rawset", "rawset(boxes[index % 100 + 1], key, index)"),
    ("a global", "count = index"),
];

/// The same for `Shelf[1]`.
const OTHER_ITEMS: [(&str, &str); 3] = [
    ("list constructors", "boxes[2] = { index, index }"),
    (
        "appends",
        "local list = {} list[#list + 1] = index boxes[2] = list",
    ),
    (
        "table.insert",
        "local list = {} table.insert(list, index) boxes[2] = list",
    ),
];

/// Each has a name, a field and a program.
fn cases() -> impl Iterator<Item = (&'static str, &'static str, String)> {
    let unwritten = (PROGRAMS.into_iter())
        .flat_map(|(name, program)| FIELDS.map(|field| (name, field, program.to_owned())));
    let looping = |field| {
        move |(name, body)| {
            (
                name,
                field,
                format!("{BOXES} for index = 1, 5000000 do {body} end"),
            )
        }
    };
    unwritten
        .chain(OTHER_COUNTS.map(looping("Shelf.count")))
        .chain(OTHER_ITEMS.map(looping("Shelf[1]")))
}

/// The median round's plain time in seconds, and the median ratio.
fn compare(field: &str, program: &str, rounds: usize) -> [f64; 2] {
    let (source, request) = ([WRITES, program, WRITES].concat(), Request::new(field));
    let mut figures = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        let [plain, journalled] = [None, Some(&request)].map(|it| time(&source, it, 2));
        figures[0].push(plain.as_secs_f64());
        figures[1].push(journalled.div_duration_f64(plain));
    }
    figures.map(|mut all| *all.select_nth_unstable_by(rounds / 2, f64::total_cmp).1)
}

fn measure() -> Result<()> {
    let mut words = env::args().skip(1);
    let rounds = words.next().context("usage: journalled ROUNDS [FILTER]")?;
    let (rounds, filter) = (
        rounds.parse::<NonZeroUsize>()?,
        words.next().unwrap_or_default(),
    );
    let rows = cases().filter(|(name, ..)| name.contains(&filter));
    let rows = rows.map(|(name, field, program)| {
        let [plain, ratio] = compare(field, &program, rounds.get());
        vec![
            format!("{field}: {name}"),
            format!("{:.0}", plain * 1000.0),
            format!("{ratio:.3}"),
        ]
    });
    let header = ["", "plain ms", "journalled"].map(String::from);
    println!("{}", table(header.into(), rows.collect()));
    Ok(())
}

fn main() -> ExitCode {
    exit_code("journalled", measure())
}
