//! A compilation ends soon after its budget does, whatever the source is made of.

use std::cell::Cell;

use moonstep_compiler::{Budget, ErrorKind, binary, compile_within};

use crate::compiled;

/// The start, the repeated part and the end of a source. `#` is the number of the repeat.
const SHAPES: &[[&str; 3]] = &[
    ["", "x=1 ", ""],
    ["x=a", "+a", ""],
    ["x=a", ".b", ""],
    ["f", "()", ""],
    ["f", "''", ""],
    ["x={", "#,", "}"],
    ["x={", "'#',", "}"],
    ["if a then ", "elseif a then ", "end"],
    ["", "::l#::", ""],
    ["", "goto l ", "::l::"],
    ["function a", ".b", "() end"],
    ["", "f=function() end ", ""],
    ["", "do local a end ", ""],
];

fn source([start, part, end]: [&str; 3], count: usize) -> String {
    let parts = (0..count).map(|number| part.replace('#', &number.to_string()));
    format!("{start}{}{end}", parts.collect::<String>())
}

/// How it ends, and how much work it reports, if it is stopped after `work`.
fn outcome(source: &str, memory: usize, work: usize) -> (Option<ErrorKind>, usize) {
    let done = Cell::new(0);
    let poll = |more| {
        done.set(done.get() + more);
        done.get() <= work
    };
    let budget = Budget {
        memory,
        poll: &poll,
        ..Budget::default()
    };
    let error = compile_within(source.as_bytes().into(), budget).err();
    (error.map(|error| error.kind()), done.get())
}

#[test]
fn the_poll_and_the_memory_end_it_part_way() {
    for &shape in SHAPES.iter().chain(&[["", ";", ""], ["::l::", ";", ""]]) {
        let (error, work) = outcome(&source(shape, 50_000), usize::MAX, 10_000);
        assert_eq!(error, Some(ErrorKind::Stopped), "{shape:?}");
        assert!(work < 20_000, "{shape:?}");
    }
    for &shape in SHAPES {
        let long = source(shape, 50_000);
        let (error, work) = outcome(&long, 100_000, usize::MAX);
        assert_eq!(error, Some(ErrorKind::OutOfMemory), "{shape:?}");
        assert!(work < long.len() / 2, "{shape:?}");
        assert_eq!(outcome(&source(shape, 50), 100_000, usize::MAX).0, None);
    }
}

#[test]
fn generating_one_long_statement_polls_too() {
    let source = source(["x={", "a,", "}"], 50_000);
    let (error, _) = outcome(&source, usize::MAX, source.len() + 10_000);
    assert_eq!(error, Some(ErrorKind::Stopped));
}

#[test]
fn a_long_token_needs_room_but_a_comment_does_not() {
    for (shape, expected) in [
        (["x='", "a", "'"], Some(ErrorKind::OutOfMemory)),
        (["x='", "\\n", "'"], Some(ErrorKind::OutOfMemory)),
        (["x=[[", "\n", "]]"], Some(ErrorKind::OutOfMemory)),
        (["x=", "a", ""], Some(ErrorKind::OutOfMemory)),
        (["x=", "1", "x"], Some(ErrorKind::OutOfMemory)),
        (["x=[", "=", ""], Some(ErrorKind::OutOfMemory)),
        (["--[[", "a\n", "]]"], None),
    ] {
        let (error, _) = outcome(&source(shape, 300_000), 200_000, usize::MAX);
        assert_eq!(error, expected, "{shape:?}");
    }
}

#[test]
fn work_that_ends_in_an_error_is_reported() {
    let source = source(["--", "a", "\n="], 100_000);
    let expected = (Some(ErrorKind::Syntax), source.len());
    assert_eq!(outcome(&source, usize::MAX, usize::MAX), expected);
    let unfinished = self::source(["x='", "a", ""], 100_000);
    let expected = (Some(ErrorKind::Incomplete), unfinished.len());
    assert_eq!(outcome(&unfinished, usize::MAX, usize::MAX), expected);
}

#[test]
fn a_dump_counts_each_copy_of_a_shared_constant() {
    let source = format!(
        "local s <const> = '{}' {} return function() return {{{}}} end",
        "a".repeat(10_000),
        source(["", "local c# <const> = s ", ""], 100),
        source(["", "c#,", ""], 100),
    );
    let dump = |memory| {
        let budget = Budget {
            memory,
            ..Budget::default()
        };
        let chunk = binary::dump(&compiled(&source).children[0], b"", false, budget);
        chunk.map(drop).map_err(|error| error.kind())
    };
    assert_eq!(dump(1_000_000), Err(ErrorKind::OutOfMemory));
    assert_eq!(dump(1_100_000), Ok(()));
}
