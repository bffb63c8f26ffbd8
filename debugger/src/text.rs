//! Turning the program's bytes into bounded text that is safe to show.

use std::io::Write;

/// The most characters of a name, a message or a line of source.
const LINE_LIMIT: usize = 1000;

/// One bounded line of text, in which anything that a terminal would obey has a Lua escape.
pub fn printable(bytes: impl AsRef<[u8]>) -> String {
    let mut out = Vec::new();
    if !escape(&mut out, bytes.as_ref(), LINE_LIMIT, false) {
        out.extend_from_slice(b"...");
    }
    into_text(out)
}

/// Like [`printable`], but the first hundred lines stay lines.
#[cfg(feature = "dap")]
pub(crate) fn printable_lines(bytes: &[u8]) -> String {
    let lines = bytes.splitn(100, |&byte| byte == b'\n').map(printable);
    lines.collect::<Vec<_>>().join("\n")
}

/// Like [`printable`], with no limit on its length.
pub fn escaped(bytes: impl AsRef<[u8]>) -> String {
    let (mut out, bytes) = (Vec::new(), bytes.as_ref());
    escape(&mut out, bytes, bytes.len(), false);
    into_text(out)
}

/// Cuts a text off after `length` characters.
pub fn clip(text: &mut String, length: usize) {
    if let Some((end, _)) = text.char_indices().nth(length) {
        text.replace_range(end.., "...");
    }
}

/// A string as Lua source spells it, cut off after `limit` characters.
pub(crate) fn quote(bytes: &[u8], limit: usize) -> String {
    let mut out = Vec::new();
    push_quoted(&mut out, bytes, limit);
    into_text(out)
}

/// Appends what [`quote`] gives.
pub(crate) fn push_quoted(out: &mut Vec<u8>, bytes: &[u8], limit: usize) {
    out.push(b'"');
    let is_whole = escape(out, bytes, limit, true);
    out.push(b'"');
    if !is_whole {
        out.extend_from_slice(format!("... ({} bytes)", bytes.len()).as_bytes());
    }
}

/// For bytes that were put together from texts and escapes.
#[inline]
pub(crate) fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("each piece is UTF-8")
}

/// Appends at most `limit` characters, and says whether that was all.
fn escape(out: &mut Vec<u8>, bytes: &[u8], limit: usize, is_quoted: bool) -> bool {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !b"\"\\".contains(byte);
    if bytes.len() <= limit && bytes.iter().all(is_plain) {
        out.extend_from_slice(bytes);
        return true;
    }
    // Decoding looks ahead, so it must not be given all of a huge string.
    let start = &bytes[..bytes.len().min((limit + 1) * char::MAX.len_utf8())];
    let units = start.utf8_chunks().flat_map(|chunk| {
        let invalid = chunk.invalid().iter().copied().map(Err);
        chunk.valid().chars().map(Ok).chain(invalid)
    });
    let mut units = units.peekable();
    for _ in 0..limit {
        let Some(unit) = units.next() else { break };
        let is_before_digit = matches!(units.peek(), Some(Ok('0'..='9')));
        let width = if is_before_digit { 3 } else { 1 };
        // Writing to a vector cannot fail.
        let _ = match unit {
            Ok('\n') => write!(out, "\\n"),
            Ok('\r') => write!(out, "\\r"),
            Ok('\t') if is_quoted => write!(out, "\\t"),
            Ok(character @ ('"' | '\\')) if is_quoted => write!(out, "\\{character}"),
            Ok(character) if is_printable(character) => {
                out.write_all(character.encode_utf8(&mut [0; 4]).as_bytes())
            }
            Ok(character) if character.is_ascii() => write!(out, "\\{:0width$}", character as u8),
            Ok(character) => write!(out, "\\u{{{:x}}}", character as u32),
            Err(byte) => write!(out, "\\{byte}"),
        };
    }
    units.next().is_none()
}

fn is_printable(character: char) -> bool {
    let breaks_or_reorders_lines =
        matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character == '\t' || !(character.is_control() || breaks_or_reorders_lines)
}
