//! The lexer's callbacks, for the tokens that a regular expression cannot finish.

use logos::Logos;

use crate::error::{CompileError, ErrorKind, Near};
use crate::number;
use crate::proto::Position;
use crate::symbols::{Literal, Symbols};

type Scanner<'a, T> = logos::Lexer<'a, T>;

/// All that a callback needs to know of the tokens, whose definition names it.
pub trait Tokens: for<'a> Logos<'a, Source = [u8], Extras = State> {}

pub struct State {
    pub symbols: Box<Symbols>,
    /// The value of the last number or string.
    pub literal: Literal,
    /// What was wrong with the last token, if it was malformed.
    pub error: Option<Box<CompileError>>,
    pub line: u32,
    /// The offset of the current line's first byte, which may be before the text's.
    pub line_start: isize,
    /// The most that the shared strings and the copies of one more token may take.
    pub room: usize,
    /// The string being read, after its opening quote if it has one.
    pub buffer: Vec<u8>,
}

/// Why there is no token here.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fault {
    #[default]
    StrayByte,
    Malformed,
}

impl State {
    pub fn new(symbols: Box<Symbols>, start: Position) -> Self {
        Self {
            symbols,
            literal: Literal::Nil,
            error: None,
            line: start.line,
            line_start: 1 - start.column as isize,
            room: usize::MAX,
            buffer: Vec::new(),
        }
    }

    fn start_line(&mut self, offset: usize) {
        self.line += 1;
        self.line_start = offset as isize;
    }

    #[cold]
    fn fail(&mut self, error: CompileError) -> Fault {
        self.error = Some(Box::new(error));
        Fault::Malformed
    }

    #[cold]
    fn fault(&mut self, message: &str, near: Near) -> Fault {
        self.fail(CompileError::new(self.line, message, near))
    }

    /// A fault that quotes the string so far.
    #[cold]
    fn fault_in_string(&mut self, message: &str) -> Fault {
        self.fail(CompileError::new(
            self.line,
            message,
            Near::Text(&self.buffer),
        ))
    }
}

/// Fails if the token so far is too long to copy as often as reading or quoting it takes.
#[inline(always)]
pub fn check_room(scanner: &mut Scanner<impl Tokens>) -> Result<(), Fault> {
    const COPIES: usize = 3;
    let State { symbols, room, .. } = &scanner.extras;
    if symbols.shared_bytes + COPIES * scanner.span().len() <= *room {
        return Ok(());
    }
    let error = CompileError::of_kind(ErrorKind::OutOfMemory);
    Err(scanner.extras.fail(error))
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Passes the bytes before the first that `stops` accepts, and returns them.
#[inline(always)]
fn take_until<'a>(scanner: &mut Scanner<'a, impl Tokens>, stops: impl Fn(u8) -> bool) -> &'a [u8] {
    let rest = scanner.remainder();
    let length = rest
        .iter()
        .position(|&byte| stops(byte))
        .unwrap_or(rest.len());
    scanner.bump(length);
    &rest[..length]
}

/// Passes a line end, if one is next.
fn take_line_end(scanner: &mut Scanner<impl Tokens>) -> bool {
    match scanner.remainder() {
        [b'\n', b'\r', ..] | [b'\r', b'\n', ..] => scanner.bump(2),
        [b'\n' | b'\r', ..] => scanner.bump(1),
        _ => return false,
    }
    line_end(scanner);
    true
}

/// Passing spaces here is quicker than starting the scanner's automaton twice.
#[inline(always)]
pub fn take_spaces(scanner: &mut Scanner<impl Tokens>) {
    take_until(scanner, |byte| byte != b' ');
}

pub fn next_line(scanner: &mut Scanner<impl Tokens>) {
    line_end(scanner);
    take_spaces(scanner);
}

fn line_end(scanner: &mut Scanner<impl Tokens>) {
    let offset = scanner.span().end;
    scanner.extras.start_line(offset);
}

/// Takes all that looks like part of a numeral, so that `3x` and `1..2` are errors.
#[inline(never)]
pub fn numeral(scanner: &mut Scanner<impl Tokens>) -> Result<(), Fault> {
    let rest = scanner.remainder();
    let is_hexadecimal = matches!((scanner.slice(), rest), ([.., b'0'], [b'x' | b'X', ..]));
    let exponent = if is_hexadecimal { b'p' } else { b'e' };
    let mut length = usize::from(is_hexadecimal);
    while let Some(&byte) = rest.get(length) {
        if byte.to_ascii_lowercase() == exponent {
            length += 1 + usize::from(matches!(rest.get(length + 1), Some(b'+' | b'-')));
        } else if byte.is_ascii_hexdigit() || byte == b'.' {
            length += 1;
        } else {
            length += usize::from(byte.is_ascii_alphabetic() || byte == b'_');
            break;
        }
    }
    scanner.bump(length);
    check_room(scanner)?;
    let text = scanner.slice();
    let Some(number) = number::parse(text) else {
        return Err(scanner.extras.fault("malformed number", Near::Text(text)));
    };
    scanner.extras.literal = number.into();
    Ok(())
}

/// The length of the long bracket made of `bracket` that `text` starts with.
pub fn long_bracket_length(text: &[u8], bracket: u8) -> Option<usize> {
    let rest = text.strip_prefix(&[bracket])?;
    let level = rest.iter().take_while(|&&byte| byte == b'=').count();
    (rest.get(level) == Some(&bracket)).then_some(level + 2)
}

#[inline(never)]
pub fn comment(scanner: &mut Scanner<impl Tokens>) -> Result<(), Fault> {
    if let Some(length) = long_bracket_length(scanner.remainder(), b'[') {
        scanner.bump(length);
        return long_text(scanner, length, false);
    }
    take_until(scanner, is_line_end);
    Ok(())
}

#[inline(never)]
pub fn long_string(scanner: &mut Scanner<impl Tokens>) -> Result<(), Fault> {
    check_room(scanner)?;
    let opening = scanner.slice();
    if !opening.ends_with(b"[") {
        return Err(scanner
            .extras
            .fault("invalid long string delimiter", Near::Text(opening)));
    }
    long_text(scanner, opening.len(), true)?;
    let state = &mut scanner.extras;
    state.literal = Literal::String(state.symbols.string(&state.buffer));
    Ok(())
}

/// Passes all up to a closing long bracket of `length` bytes, and that too. A string's text goes
/// into the buffer.
fn long_text(
    scanner: &mut Scanner<impl Tokens>,
    length: usize,
    is_string: bool,
) -> Result<(), Fault> {
    let first_line = scanner.extras.line;
    scanner.extras.buffer.clear();
    take_line_end(scanner);
    loop {
        let text = take_until(scanner, |byte| byte == b']' || is_line_end(byte));
        if is_string {
            check_room(scanner)?;
            scanner.extras.buffer.extend_from_slice(text);
        }
        let next = if take_line_end(scanner) {
            b'\n'
        } else if long_bracket_length(scanner.remainder(), b']') == Some(length) {
            scanner.bump(length);
            return Ok(());
        } else if scanner.remainder().is_empty() {
            let what = if is_string { "string" } else { "comment" };
            let message = format!("unfinished long {what} (starting at line {first_line})");
            return Err(scanner.extras.fault(&message, Near::End));
        } else {
            scanner.bump(1);
            b']'
        };
        if is_string {
            scanner.extras.buffer.push(next);
        }
    }
}

#[inline(never)]
pub fn quoted_string(scanner: &mut Scanner<impl Tokens>) -> Result<(), Fault> {
    let quote = scanner.slice()[0];
    let stops = |byte| byte == quote || byte == b'\\' || is_line_end(byte);
    let text = take_until(scanner, stops);
    check_room(scanner)?;
    if scanner.remainder().first() == Some(&quote) {
        scanner.extras.literal = Literal::String(scanner.extras.symbols.string(text));
        scanner.bump(1);
        return Ok(());
    }
    let so_far = scanner.slice();
    so_far.clone_into(&mut scanner.extras.buffer);
    loop {
        let text = take_until(scanner, stops);
        check_room(scanner)?;
        let rest = scanner.remainder();
        let state = &mut scanner.extras;
        state.buffer.extend_from_slice(text);
        match rest {
            [] | [b'\\'] => return Err(state.fault("unfinished string", Near::End)),
            [b'\n' | b'\r', ..] => {
                return Err(state.fault_in_string("unfinished string"));
            }
            [b'\\', b'\n' | b'\r', ..] => {
                state.buffer.push(b'\n');
                scanner.bump(1);
                take_line_end(scanner);
            }
            [b'\\', b'z', ..] => {
                scanner.bump(2);
                skip_space(scanner);
            }
            [b'\\', ..] => match escape(rest, &mut state.buffer) {
                Ok(length) => scanner.bump(length),
                Err((message, index)) => {
                    state.buffer.extend(rest.iter().take(index + 1));
                    let fault = state.fault_in_string(message);
                    scanner.bump(index.min(rest.len()));
                    return Err(fault);
                }
            },
            _ => {
                state.literal = Literal::String(state.symbols.string(&state.buffer[1..]));
                scanner.bump(1);
                return Ok(());
            }
        }
    }
}

fn skip_space(scanner: &mut Scanner<impl Tokens>) {
    loop {
        take_until(scanner, |byte| is_line_end(byte) || !number::is_space(byte));
        if !take_line_end(scanner) {
            return;
        }
    }
}

/// What is wrong with an escape sequence, and the index of the last byte to quote.
type BadEscape = (&'static str, usize);

/// Decodes the escape sequence that `text` starts with, and returns its length.
fn escape(text: &[u8], output: &mut Vec<u8>) -> Result<usize, BadEscape> {
    let (byte, length) = match text[1] {
        b'a' => (0x07, 2),
        b'b' => (0x08, 2),
        b'f' => (0x0c, 2),
        b'n' => (b'\n', 2),
        b'r' => (b'\r', 2),
        b't' => (b'\t', 2),
        b'v' => (0x0b, 2),
        byte @ (b'\\' | b'"' | b'\'') => (byte, 2),
        b'x' => (
            (hexadecimal_digit(text, 2)? << 4 | hexadecimal_digit(text, 3)?) as u8,
            4,
        ),
        b'u' => return unicode_escape(text, output),
        b'0'..=b'9' => {
            let digits = text[1..]
                .iter()
                .take(3)
                .take_while(|byte| byte.is_ascii_digit());
            let (value, length) = digits.fold((0, 1), |(value, length), digit| {
                (value * 10 + u32::from(digit - b'0'), length + 1)
            });
            (
                u8::try_from(value).or(Err(("decimal escape too large", length)))?,
                length,
            )
        }
        _ => return Err(("invalid escape sequence", 1)),
    };
    output.push(byte);
    Ok(length)
}

fn hexadecimal_digit(text: &[u8], index: usize) -> Result<u32, BadEscape> {
    let digit = text
        .get(index)
        .and_then(|&byte| char::from(byte).to_digit(16));
    digit.ok_or(("hexadecimal digit expected", index))
}

fn unicode_escape(text: &[u8], output: &mut Vec<u8>) -> Result<usize, BadEscape> {
    if text.get(2) != Some(&b'{') {
        return Err(("missing '{'", 2));
    }
    let mut code = hexadecimal_digit(text, 3)?;
    let mut index = 4;
    while let Ok(digit) = hexadecimal_digit(text, index) {
        if code >= 1 << 27 {
            return Err(("UTF-8 value too large", index));
        }
        code = code << 4 | digit;
        index += 1;
    }
    if text.get(index) != Some(&b'}') {
        return Err(("missing '}'", index));
    }
    encode_utf8(code, output);
    Ok(index + 1)
}

/// Appends `code`, which must be below 2³¹, in Lua's UTF-8: surrogates are allowed, and a sequence
/// has up to six bytes.
pub fn encode_utf8(code: u32, output: &mut Vec<u8>) {
    if code < 0x80 {
        return output.push(code as u8);
    }
    // With n continuation bytes, a sequence holds 5n + 6 bits.
    let continuations = (code.ilog2() - 1) / 5;
    output.push(!(0x7f >> continuations) | (code >> (6 * continuations)) as u8);
    output.extend(
        (0..continuations)
            .rev()
            .map(|index| 0x80 | (code >> (6 * index)) as u8 & 0x3f),
    );
}
