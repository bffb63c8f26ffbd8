//! Scripts and data in each form that people save them in. The results are those of Lua 5.4.8.

use crate::support::Scratch;

const MARK: &str = "\u{feff}";
const LINE_ENDS: [&str; 4] = ["\n", "\r\n", "\r", "\n\r"];

/// Each way to run `m.lua`, and the name that messages then give it.
const WAYS: [(&str, &str); 4] = [
    ("m.lua", "m.lua"),
    ("- <m.lua", "stdin"),
    ("-l m -e ''", "./m.lua"),
    ("-e 'dofile()' <m.lua", "stdin"),
];

/// Checks the output, and the error after the chunk's name, whichever way the file is run.
#[track_caller]
fn check(file: &[u8], stdout: &str, error: Option<&str>) {
    let scratch = Scratch::new().with("m.lua", file);
    for (arguments, name) in WAYS {
        let outcome = scratch.shell(&format!("\"$0\" {arguments}"));
        let is_right = match error {
            Some(error) => {
                outcome.code == Some(1) && outcome.stderr.contains(&format!("{name}:{error}\n"))
            }
            None => outcome.code == Some(0) && outcome.stderr.is_empty(),
        };
        let file = file.escape_ascii();
        assert!(
            is_right && outcome.stdout == stdout,
            "{file} by {arguments}: {outcome:?}"
        );
    }
}

#[test]
fn every_line_end_is_a_newline_in_strings_and_counts_once() {
    let source = "io.write([[\na\nb]], 'c\\\nd')\n-- note\nerror('here')";
    for (end, start) in LINE_ENDS.into_iter().zip(["", MARK].into_iter().cycle()) {
        let file = start.to_owned() + &source.replace('\n', end);
        check(file.as_bytes(), "a\nbc\nd", Some("6: here"));
    }
}

#[test]
fn a_first_line_for_the_system_ends_only_at_a_line_feed() {
    for start in ["", MARK] {
        for end in LINE_ENDS {
            let file = format!("{start}#!/usr/bin/env lua{end}error('here'){end}");
            check(file.as_bytes(), "", (end != "\r").then_some("2: here"));
        }
    }
}

#[test]
fn nothing_is_a_script() {
    for file in ["", MARK, "#!lua", "-- note"] {
        check(file.as_bytes(), "", None);
    }
}

#[test]
fn any_byte_may_be_in_a_string_or_a_comment() {
    check(
        b"print(('\xe9\0\x1a'):byte(1, -1)) --\xe9\0\x1a\nprint(1)",
        "233\t0\t26\n1\n",
        None,
    );
}

#[test]
fn a_stray_byte_is_named() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| "\u{feff}x=1".encode_utf16().flat_map(unit).collect();
    let cases: [(Vec<u8>, _); 6] = [
        (
            utf16(u16::to_le_bytes),
            "1: unexpected symbol near '<\\255>'",
        ),
        (
            utf16(u16::to_be_bytes),
            "1: unexpected symbol near '<\\254>'",
        ),
        (b"x=1\r\n\x1a".into(), "2: unexpected symbol near '<\\26>'"),
        (b"x=1\n\0".into(), "2: unexpected symbol"),
        (b"\xe9=1".into(), "1: unexpected symbol near '<\\233>'"),
        (MARK.repeat(2).into(), "1: unexpected symbol near '<\\239>'"),
    ];
    for (file, error) in cases {
        check(&file, "", Some(error));
    }
}

#[test]
fn data_is_read_byte_for_byte() {
    let reader = "if ... then io.input(...) end
        print(io.read 'n')
        for line in io.lines() do print(line:byte(1, -1)) end";
    let scratch = Scratch::new()
        .with("reader.lua", reader)
        .with("data", b"\xef\xbb\xbf1\r\n\r\0\x1a\n\xe9");
    for arguments in ["data", "<data"] {
        let outcome = scratch.shell(&format!("\"$0\" reader.lua {arguments}"));
        outcome.prints("nil\n239\t187\t191\t49\t13\n13\t0\t26\n233\n");
    }
}
