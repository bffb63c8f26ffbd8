//! Stop points, live ranges, names and sizes.

use moonstep_compiler::StopKind::{End, LoopTest, Statement};
use moonstep_compiler::{Capture, Instruction, Name, Proto, StopKind, compile_in_scope};

use crate::{compiled, rules};

fn stops(proto: &Proto) -> Vec<(StopKind, u32, u32)> {
    let stops = proto.stop_points.iter();
    stops
        .map(|stop| (stop.kind, stop.position.line, stop.last_line))
        .collect()
}

/// The visible locals at each stop point.
fn scopes(proto: &Proto) -> Vec<String> {
    let scopes = proto.stop_points.iter().map(|stop| {
        let locals = proto
            .locals_at(stop.instruction)
            .filter(|local| !local.is_hidden());
        locals
            .map(|local| &*local.name)
            .collect::<Vec<_>>()
            .join(" ")
    });
    scopes.collect()
}

#[test]
fn stop_points_span_statements_and_headers() {
    let lines = [
        "f(1,",
        "  2)",
        "do ; ::label:: end",
        "for i = 1,",
        "  2 do",
        "end",
        "repeat",
        "until a or",
        "  b",
        "if a then",
        "elseif b",
        "then else end",
        "function f(",
        ")",
        "end",
        "-- the end",
    ];
    let proto = compiled(lines.join("\n"));
    let expected = [
        (Statement, 1, 2),
        (Statement, 4, 5),
        (LoopTest, 4, 6),
        (Statement, 8, 9),
        (Statement, 10, 10),
        (Statement, 11, 12),
        (Statement, 13, 14),
        (End, 15, 15),
    ];
    assert_eq!(stops(&proto), expected);
    assert_eq!(stops(&proto.children[0]), [(End, 15, 15)]);
}

#[test]
fn an_end_that_cannot_be_reached_is_no_stop_point() {
    for source in [
        "return",
        "if a then return 1 else return 2 end",
        "while true do end",
    ] {
        assert!(
            stops(&compiled(source)).iter().all(|stop| stop.0 != End),
            "{source}"
        );
    }
    assert_eq!(stops(&compiled("")), [(End, 1, 1)]);
}

#[test]
fn a_local_is_live_from_its_value_to_the_end_of_its_block() {
    let proto = compiled(
        "do local a = 1; f() end
         for k in f do f() end
         local b <const> = 2
         local function c() end
         local b = b",
    );
    assert_eq!(
        scopes(&proto),
        ["", "a", "", "k", "", "", "b", "b c", "b c b"]
    );
}

#[test]
fn functions_are_named_by_their_definitions() {
    let proto = compiled(
        "function a.b.c() end  function a:d() end  local function e() end
         local _, f = 1, function() end
         a.g, a[1].h, a[2] = function() end, function() end, function() end
         return {i = function() end, function() end}",
    );
    let names = proto
        .children
        .iter()
        .map(|child| child.name.as_deref().unwrap_or("?"));
    assert_eq!(
        names.collect::<Vec<_>>(),
        ["a.b.c", "a:d", "e", "f", "a.g", "h", "?", "i", "?"]
    );
}

#[test]
fn names_in_scope_become_upvalues_on_first_use() {
    let names = ["a", "unused", "_ENV", "b", "hidden"].map(Name::from);
    let source = b"local hidden; b = hidden; return function() return a, b, global end";
    let proto = compile_in_scope(source, &names).unwrap();
    rules::check(&proto);
    let upvalues = proto
        .upvalues
        .iter()
        .map(|upvalue| (&*upvalue.name, upvalue.capture));
    assert_eq!(
        upvalues.collect::<Vec<_>>(),
        ["_ENV", "b", "a"].map(|name| (name, Capture::Outside))
    );
    let captures = proto.children[0]
        .upvalues
        .iter()
        .map(|upvalue| upvalue.capture);
    assert_eq!(
        captures.collect::<Vec<_>>(),
        [2, 1, 0].map(Capture::Upvalue)
    );
}

#[test]
fn byte_size_counts_the_source_and_strings_but_not_children() {
    let size = |source: &str| compiled(source).byte_size();
    assert_eq!(size("return 'abcde'"), size("return ''") + 2 * 5);
    assert_eq!(
        size("return function() return 1 end"),
        size("return function()          end")
    );
    assert_eq!(size_of::<Instruction>(), 16);
}
