//! Error messages, which read as those of Lua 5.4.8 do.

use moonstep_compiler::{compile, short_source};

use crate::message;

#[track_caller]
fn assert_messages(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(message(source), *expected, "{source}");
    }
}

#[test]
fn malformed_tokens() {
    assert_messages(&[
        ("x = 'a\nb'", "t:1: unfinished string near ''a'"),
        ("x = 'a\\", "t:1: unfinished string near <eof>"),
        (r"x = '\65\q'", r"t:1: invalid escape sequence near ''A\q'"),
        (
            r"x = '\x1g'",
            r"t:1: hexadecimal digit expected near ''\x1g'",
        ),
        (
            r"x = '\256a'",
            r"t:1: decimal escape too large near ''\256a'",
        ),
        (r"x = '\u1'", r"t:1: missing '{' near ''\u1'"),
        (r"x = '\u{1g'", r"t:1: missing '}' near ''\u{1g'"),
        (
            r"x = '\u{80000000}'",
            r"t:1: UTF-8 value too large near ''\u{80000000'",
        ),
        (
            "x = [[\n",
            "t:2: unfinished long string (starting at line 1) near <eof>",
        ),
        (
            "\n--[=[]]",
            "t:2: unfinished long comment (starting at line 2) near <eof>",
        ),
        ("x = [=a", "t:1: invalid long string delimiter near '[='"),
        ("x = 1..2", "t:1: malformed number near '1..2'"),
        ("x = 0x1p+gh", "t:1: malformed number near '0x1p+g'"),
        ("x = \x01", r"t:1: unexpected symbol near '<\1>'"),
        ("x = é", r"t:1: unexpected symbol near '<\195>'"),
        ("x = \0", "t:1: unexpected symbol"),
        ("x = $", "t:1: unexpected symbol near '$'"),
    ]);
}

#[test]
fn bad_grammar() {
    assert_messages(&[
        ("x = 1 1.50", "t:1: unexpected symbol near '1.50'"),
        (
            "x = 1 [=[\na\r\nb]=]",
            "t:3: unexpected symbol near '[=[a\nb]=]'",
        ),
        ("a b", "t:1: syntax error near 'b'"),
        ("(a) = 1", "t:1: syntax error near '='"),
        ("a, f() = 1", "t:1: syntax error near '='"),
        ("a:b = 1", "t:1: function arguments expected near '='"),
        ("local 1", "t:1: <name> expected near '1'"),
        ("for a b", "t:1: '=' or 'in' expected near 'b'"),
        ("for a = 1 do", "t:1: ',' expected near 'do'"),
        ("function f(a, 1)", "t:1: <name> or '...' expected near '1'"),
        ("x = {1 2}", "t:1: '}' expected near '2'"),
        (
            "x = {1\n2}",
            "t:2: '}' expected (to close '{' at line 1) near '2'",
        ),
        (
            "if x then\nelse else",
            "t:2: 'end' expected (to close 'if' at line 1) near 'else'",
        ),
        ("return 1 x", "t:1: <eof> expected near 'x'"),
        (
            "function f() g(...) end",
            "t:1: cannot use '...' outside a vararg function near '...'",
        ),
    ]);
}

#[test]
fn bad_jumps() {
    assert_messages(&[
        ("goto a\n", "t:2: no visible label 'a' for <goto> at line 1"),
        (
            "goto a; do ::a:: end",
            "t:1: no visible label 'a' for <goto> at line 1",
        ),
        (
            "::a:: f(function() goto a end)",
            "t:1: no visible label 'a' for <goto> at line 1",
        ),
        (
            "while x do f(function()\nbreak end) end",
            "t:2: break outside loop at line 2",
        ),
        (
            "::a:: do\n::a:: end",
            "t:2: label 'a' already defined on line 1",
        ),
        (
            "goto a; local x ::a:: f()",
            "t:1: <goto a> at line 1 jumps into the scope of local 'x'",
        ),
        (
            "repeat goto a; local x ::a:: until x",
            "t:1: <goto a> at line 1 jumps into the scope of local 'x'",
        ),
    ]);
}

#[test]
fn bad_attributes() {
    let read_only = "t:1: attempt to assign to const variable 'x'";
    assert_messages(&[
        ("local x <static>", "t:1: unknown attribute 'static'"),
        (
            "local x <close>, y <close>",
            "t:1: multiple to-be-closed variables in local list",
        ),
        ("local x <const> = 1; x = 2", read_only),
        ("local x <close>; y, x = 2", read_only),
        ("local x <const> = {}; f(function() x = 1 end)", read_only),
        ("local x <const> = {}; function x() end", read_only),
    ]);
}

#[test]
fn an_error_at_the_end_is_incomplete() {
    let is_incomplete = |source: &str| compile(source.as_bytes()).unwrap_err().is_incomplete();
    for source in ["if x then", "x =", "f(1,", "x = [[", "x = 'a", "--[["] {
        assert!(is_incomplete(source), "{source}");
    }
    for source in ["x = =", "x = 'a\n", "break", "x = 1 '<eof>'"] {
        assert!(!is_incomplete(source), "{source}");
    }
}

#[test]
fn chunk_names_are_shortened() {
    let long = |length| "a".repeat(length);
    for (name, expected) in [
        (format!("@{}", long(59)), long(59)),
        (format!("@{}b", long(59)), format!("...{}b", long(55))),
        (format!("={}b", long(59)), long(59)),
        (long(44), format!("[string \"{}\"]", long(44))),
        (long(45), format!("[string \"{}...\"]", long(45))),
        (long(99), format!("[string \"{}...\"]", long(45))),
        ("a\nb".into(), "[string \"a...\"]".into()),
        ("a\0b".into(), "[string \"a\"]".into()),
        (String::new(), "[string \"\"]".into()),
    ] {
        assert_eq!(short_source(name.as_bytes()), expected.as_bytes(), "{name}");
    }
}
