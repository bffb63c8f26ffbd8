//! The names that runtime errors give to values.

use moonstep_compiler::{Instruction, Origin};

use crate::compiled;

fn show(origin: Option<Origin>) -> String {
    let words = origin.map(|Origin { kind, name }| {
        format!("{} '{}'", kind.as_str(), String::from_utf8_lossy(&name))
    });
    words.unwrap_or_default()
}

/// The callees of a function's instructions, where `u` is an upvalue and `t` and `k` are locals.
fn callees(body: &str) -> Vec<String> {
    let main = compiled(format!("local u; return function(t, k) {body} end"));
    let proto = &main.children[0];
    let calls = (0..)
        .zip(&proto.instructions)
        .filter_map(|(at, instruction)| {
            let origin = proto.callee_origin(at);
            (origin.is_some() || matches!(instruction, Instruction::Call { .. }))
                .then(|| show(origin))
        });
    calls.collect()
}

#[test]
fn called_values() {
    let long = "n".repeat(41);
    for (body, expected) in [
        ("t()", "local 't'"),
        ("u()", "upvalue 'u'"),
        ("g(k or 1, t and 2)", "global 'g'"),
        ("t.a.b()", "field 'b'"),
        ("u.a()", "field 'a'"),
        ("t:m()", "method 'm'"),
        ("('text')()", "constant 'text'"),
        ("t[255]()", "field 'integer index'"),
        ("t[256]()", "field '?'"),
        ("t[k]()", "field '?'"),
        ("u[k .. 'x']()", "field '?'"),
        ("_ENV[k]()", "global '?'"),
        ("local _ENV = t; g()", "global 'g'"),
        ("t._ENV.g()", "field 'g'"),
        ("local key <const> = 'a'; t[key]()", "field 'a'"),
        (
            "do local dead = t end local live = k; live()",
            "local 'live'",
        ),
        ("(t or k)()", ""),
        ("(t.a and t.b)()", ""),
        ("t()()", ""),
        ("LONG()", "global 'LONG'"),
        ("u.LONG()", "field 'LONG'"),
        ("t.a:LONG()", "method 'LONG'"),
    ] {
        let callees = callees(&body.replace("LONG", &long));
        assert_eq!(
            callees.last(),
            Some(&expected.replace("LONG", &long)),
            "{body}"
        );
    }
}

#[test]
fn metamethods_and_iterators() {
    let events = [
        "index", "unm", "len", "idiv", "concat", "le", "newindex", "close",
    ];
    assert_eq!(
        callees("if -t.a // #t .. k >= 1 then t.b = k end local c <close> = k"),
        events.map(|event| format!("metamethod '{event}'"))
    );
    assert_eq!(
        callees("for _ in t do end")[0],
        "for iterator 'for iterator'"
    );
}

#[test]
fn operands() {
    let proto = compiled("local a; return a .. b .. 1");
    let is_concat = |instruction: &_| matches!(instruction, Instruction::Concat { .. });
    let at = proto.instructions.iter().position(is_concat).unwrap() as u32;
    let names = [1, 2, 3].map(|register| show(proto.register_origin(at, register)));
    assert_eq!(names, ["local 'a'", "global 'b'", ""]);
}
