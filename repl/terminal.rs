//! Moonstep's own messages, which quote users' text and must not let it command a terminal.

use std::borrow::Cow;
use std::env;
use std::ffi::OsStr;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use moonstep_debugger::escaped;
use moonstep_vm::host::{FileHandle, Host, SystemHost};

const NAME: &str = "moonstep";

/// Writes `moonstep: MESSAGE` to standard error. Started by another name, such as a link called
/// `lua`, it gives that as it was typed, as the reference does.
pub fn report(host: &mut dyn Host, message: &[u8]) {
    let is_alias = |name: &OsStr| name != NAME && !name.eq_ignore_ascii_case("moonstep.exe");
    let alias =
        (env::args_os().next()).filter(|word| Path::new(word).file_name().is_some_and(is_alias));
    let name = alias.as_deref().unwrap_or(NAME.as_ref());
    report_bare(host, &[name.as_encoded_bytes(), b": ", message].concat());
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

/// Ends a command by writing its result.
pub fn show(text: &[u8]) -> ExitCode {
    let mut host = SystemHost::new();
    let written = host.write(FileHandle::STDOUT, &fit_for(&io::stdout(), text));
    match written.and_then(|()| host.flush(FileHandle::STDOUT)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => fail(format!("cannot write the output: {error}").as_bytes()),
    }
}

/// Ends a command by reporting why it has failed.
pub fn fail(message: &[u8]) -> ExitCode {
    report(&mut SystemHost::new(), message);
    ExitCode::FAILURE
}

/// `text` as it may be written to `stream`: escaped for a terminal, and otherwise unchanged.
pub fn fit_for<'text>(stream: &impl IsTerminal, text: &'text [u8]) -> Cow<'text, [u8]> {
    if stream.is_terminal() {
        escape(text).into()
    } else {
        text.into()
    }
}

/// Keeps the lines apart, and spells out all else that a terminal would obey.
fn escape(text: &[u8]) -> Vec<u8> {
    let lines: Vec<_> = text.split(|&byte| byte == b'\n').map(escaped).collect();
    lines.join("\n").into_bytes()
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn escapes_what_a_terminal_would_obey() {
        assert_eq!(
            escape(b"\x1b[2J\r\x07\xc2\x9b\x9b"),
            br"\27[2J\r\7\u{9b}\155"
        );
    }

    #[test]
    fn keeps_text_and_layout() {
        let text = "na\u{ef}ve \\ 'x'\n\t\u{6708}".as_bytes();
        assert_eq!(escape(text), text);
    }
}
