//! Moonstep's own messages, which quote users' text and must not let it command a terminal.

use std::borrow::Cow;
use std::io::{self, IsTerminal};

use moonstep_vm::host::{FileHandle, Host};

/// Writes `moonstep: MESSAGE` to standard error.
pub fn report(host: &mut dyn Host, message: &[u8]) {
    report_bare(host, &[b"moonstep: ", message].concat());
}

/// Writes a line to standard error, after any output that the script has pending.
pub fn report_bare(host: &mut dyn Host, message: &[u8]) {
    let line = [&fit_for(&io::stderr(), message)[..], b"\n"].concat();
    // There is nowhere left to report that reporting failed.
    let _ = host.write(FileHandle::STDERR, &line);
}

/// Writes to standard output at once. Like Lua's `print`, it reports no failure.
pub fn print(host: &mut dyn Host, text: &[u8]) {
    let written = host.write(FileHandle::STDOUT, &fit_for(&io::stdout(), text));
    let _ = written.and_then(|()| host.flush(FileHandle::STDOUT));
}

/// `text` as it may be written to `stream`: escaped for a terminal, and otherwise unchanged.
pub fn fit_for<'text>(stream: &impl IsTerminal, text: &'text [u8]) -> Cow<'text, [u8]> {
    if stream.is_terminal() {
        escape(text).into()
    } else {
        text.into()
    }
}

/// Spells out control characters, other than tab and newline, and bytes that are not UTF-8.
fn escape(text: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            let mut buffer = [0; 4];
            let bytes = character.encode_utf8(&mut buffer).as_bytes();
            if character.is_control() && !matches!(character, '\t' | '\n') {
                escaped.extend(bytes.escape_ascii());
            } else {
                escaped.extend_from_slice(bytes);
            }
        }
        escaped.extend(chunk.invalid().escape_ascii());
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn escapes_what_a_terminal_would_obey() {
        assert_eq!(
            escape(b"\x1b[2J\r\x07\xc2\x9b\x9b"),
            br"\x1b[2J\r\x07\xc2\x9b\x9b"
        );
    }

    #[test]
    fn keeps_text_and_layout() {
        let text = "na\u{ef}ve \\ 'x'\n\t\u{6708}".as_bytes();
        assert_eq!(escape(text), text);
    }
}
