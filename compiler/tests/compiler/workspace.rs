//! Small chunks share their thread's tables, and nothing of one compilation shows in another.

use std::cell::Cell;
use std::thread;

use moonstep_compiler::{Budget, Constant, compile, compile_within};

use crate::compiled;

const SOURCES: &[&str] = &[
    "local a, b <const> = 'x', 2 return function(...) return a.x, b, 1.0, 1, {a = {}} end",
    "for a in b do if a then break end goto x ::x:: end return x, 'b'",
    "local x <close> = f() function x.a:b() while self do local y = {'x', ",
    "return a, x, self, 1, 'x' ..",
    "goto x",
    "return a, b, x, self, f, 2, 1",
];

/// All that there is to see of the outcome.
fn outcome(source: &str) -> String {
    format!("{:?}", compile(source.as_bytes()))
}

#[test]
fn a_chunk_is_the_same_whatever_came_before() {
    for source in SOURCES {
        let first = thread::spawn(|| outcome(source)).join().unwrap();
        for earlier in SOURCES {
            outcome(earlier);
            assert_eq!(outcome(source), first, "after {earlier}");
        }
    }
}

#[test]
fn the_memory_that_a_chunk_needs_does_not_depend_on_what_came_before() {
    let fits = |memory| {
        let budget = Budget {
            memory,
            ..Budget::default()
        };
        compile_within(SOURCES[5].as_bytes().into(), budget).is_ok()
    };
    let needed = (0..10_000).step_by(50).find(|&memory| fits(memory));
    compiled(format!("return {{{}}}", "a,".repeat(2000)));
    assert!(fits(needed.unwrap()));
}

#[test]
fn a_poll_may_compile_too() {
    let polls = Cell::new(0);
    let source = format!("do {} end ", SOURCES[1]).repeat(100);
    let poll = |_| {
        polls.set(polls.get() + 1);
        compile(SOURCES[0].as_bytes()).is_ok()
    };
    let budget = Budget {
        poll: &poll,
        ..Budget::default()
    };
    let polled = compile_within(source.as_bytes().into(), budget);
    assert!(polls.get() > 1);
    assert_eq!(format!("{polled:?}"), outcome(&source));
}

#[test]
fn names_that_start_alike_are_told_apart() {
    let names: Vec<_> = (1..=20)
        .flat_map(|length| ('a'..='z').map(move |last| format!("{last:_>length$}")))
        .collect();
    let proto = compiled(format!("return {{{0},{0}}}", names.join(",")));
    let expected = names.iter().map(|name| name.as_bytes().into());
    assert_eq!(
        proto.constants,
        expected.map(Constant::String).collect::<Vec<_>>()
    );
}

#[test]
fn a_string_is_one_constant_of_each_function_that_uses_it() {
    let main = compiled("f(a, b, function() return b, c, b end, c, b)");
    let strings = |names: &[u8]| -> Vec<_> {
        let names = names.chunks(1);
        names.map(|name| Constant::String(name.into())).collect()
    };
    assert_eq!(main.constants, strings(b"fabc"));
    assert_eq!(main.children[0].constants, strings(b"bc"));
    let main = compiled("f(a) g = function() return b, a end f(a, b)");
    assert_eq!(main.constants, strings(b"fagb"));
    assert_eq!(main.children[0].constants, strings(b"ba"));
}
