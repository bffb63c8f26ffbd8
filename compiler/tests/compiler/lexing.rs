//! Literals, comments and line ends.

use moonstep_compiler::Constant;

use crate::{compiled, message};

fn value(literal: &[u8]) -> Constant {
    compiled([b"return ", literal].concat()).constants[0].clone()
}

#[test]
fn strings() {
    for (literal, bytes) in [
        (
            &br#"'\a\b\f\n\r\t\v\\\"\''"#[..],
            &b"\x07\x08\x0c\n\r\t\x0b\\\"'"[..],
        ),
        (br"'\0\65\0659\xfF'", b"\0AA9\xff"),
        (
            br"'\u{41}\u{80}\u{7ff}\u{D800}'",
            b"A\xc2\x80\xdf\xbf\xed\xa0\x80",
        ),
        (
            br"'\u{10000}\u{0007FFFFFFF}'",
            b"\xf0\x90\x80\x80\xfd\xbf\xbf\xbf\xbf\xbf",
        ),
        (b"'a\\z \r\n\t b\\\r\nc'", b"ab\nc"),
        (b"\"\xff'\0\" -- \xfe", b"\xff'\0"),
        (b"[==[\r\na]]\n\r]=]\\n]]==]", b"a]]\n]=]\\n]"),
        (b"--[[ \xfe ]] --[=x\n''", b""),
    ] {
        assert_eq!(
            value(literal),
            Constant::String(bytes.into()),
            "{}",
            literal.escape_ascii()
        );
    }
}

#[test]
fn numerals() {
    assert_eq!(value(b"0xe+1"), Constant::Integer(15));
    assert_eq!(value(b"1e+1"), Constant::Float(10.0));
    assert_eq!(value(b".5"), Constant::Float(0.5));
    assert_eq!(value(b"0x.8p-1"), Constant::Float(0.25));
}

#[test]
fn each_form_of_line_end_counts_once() {
    for end in ["\n", "\r", "\r\n", "\n\r"] {
        let source = "--c||--[[|]] a = [[||]] b = '\\|\\z||' )".replace('|', end);
        assert_eq!(
            message(source),
            "t:9: unexpected symbol near ')'",
            "{end:?}"
        );
    }
}
