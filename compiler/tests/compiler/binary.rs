//! Binary chunks that are damaged, forged or from elsewhere.

use moonstep_compiler::{Budget, ErrorKind, binary};

use crate::{compiled, invariants, rules};

const CHUNK: &[u8] = include_bytes!("../fixtures/version-1.luac");
/// The offsets of the version, the body's length, and the body.
const VERSION: usize = 45;
const LENGTH: usize = 46;
const BODY: usize = 54;

fn refusal(chunk: &[u8]) -> String {
    let error = binary::load(chunk, Budget::default())
        .map(drop)
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadBinary);
    String::from_utf8(error.render(b"t")).unwrap()
}

/// A chunk with this body, and the right length and checksum.
fn forged(body: &[u8]) -> Vec<u8> {
    let fields = [body.len() as u32, crc32fast::hash(body)].map(u32::to_le_bytes);
    [&CHUNK[..LENGTH], fields.as_flattened(), body].concat()
}

/// A function with nothing around it, whose text starts at this line and column.
fn function_at(line: u32, column: u32, text: &str) -> Vec<u8> {
    let place = [0, 0, 1, line, column].map(u32::to_le_bytes);
    let length = (text.len() as u32).to_le_bytes();
    forged(
        &[
            &[1, 0],
            place.as_flattened(),
            &[0; 5],
            &length,
            text.as_bytes(),
        ]
        .concat(),
    )
}

#[test]
fn every_truncation_is_called_that() {
    for length in 0..CHUNK.len() {
        let message = refusal(&CHUNK[..length]);
        assert_eq!(message, "t: bad binary format (truncated chunk)");
    }
}

#[test]
fn every_flipped_bit_is_noticed() {
    for bit in 0..8 * CHUNK.len() {
        let mut chunk = CHUNK.to_vec();
        chunk[bit / 8] ^= 1 << (bit % 8);
        refusal(&chunk);
    }
}

#[test]
fn a_forged_chunk_is_refused_or_obeys_the_rules() {
    let mut loads = 0;
    for offset in 0..CHUNK.len() - BODY {
        for byte in [0, 1, 2, 5, b'(', b'_', 0x7f, 0xff] {
            let mut body = CHUNK[BODY..].to_vec();
            body[offset] = byte;
            match binary::load(&forged(&body), Budget::default()) {
                Ok(loaded) => {
                    rules::check(&loaded.main);
                    loads += 1;
                }
                Err(error) => assert_eq!(error.kind(), ErrorKind::BadBinary),
            }
        }
    }
    assert!(loads > 100, "only {loads} forgeries load");
}

#[test]
fn lines_and_columns_cannot_overflow() {
    let last = (1 << 30) + 1 - "()\nend".len() as u32;
    let loaded = function_at(last, last, "()\nend");
    let loaded = binary::load(&loaded, Budget::default()).unwrap();
    assert_eq!(loaded.main.last_line, last + 1);
    for (line, column) in [(last + 1, 1), (1, last + 1), (u32::MAX, 1), (0, 1), (1, 0)] {
        assert_eq!(
            refusal(&function_at(line, column, "()\nend")),
            "t: bad binary format (its position is out of range)"
        );
    }
}

#[test]
fn the_text_must_be_one_function() {
    assert_eq!(
        refusal(&function_at(3, 1, "() end x = 1")),
        "t: bad binary format (line 3: <eof> expected near 'x')"
    );
}

#[test]
fn other_formats_are_named() {
    let mut newer = CHUNK.to_vec();
    newer[VERSION] = 2;
    assert_eq!(
        refusal(&newer),
        "t: bad binary format (it is version 2, and this release of Moonstep reads version 1)"
    );
    // Lua 5.4 goes on with the number of upvalues, and Lua 5.1 differs at once.
    for foreign in [&[&CHUNK[..31], b"\x01\x80"].concat(), &b"\x1bLua\x51"[..]] {
        assert_eq!(
            refusal(foreign),
            "t: bad binary format (it is bytecode for another Lua; load its source instead)"
        );
    }
}

#[test]
fn awkward_text_survives_stripping() {
    for source in [
        "local a <const> = -0.0 local b <const> = 0/0 return function() return a, b end",
        "local _ENV <const> = 5 return function() return x end",
        "local x, _ENV = 1, {} return function() return y, x end",
        "local const <const>, close <close> = 1 return const, close",
        "local self = 1 function t.a:self() return function() return self.self end end",
        "local _2, x = _1 return function() return _2, _3, x, {x = x, _2 = _2} end",
        "local a = 1 .. 2 - -3 // 0x.1p1 return a[ [[\n]] ], a < -a, a . a, function\n(\n) end",
        "--[[\r\n\n\r]] x = 'a\\\n\\z\n b' --\n--\rf = function() goto l ::l:: end",
    ] {
        invariants::check_dumps(&compiled(source));
    }
}
