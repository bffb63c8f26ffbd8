//! Compile errors, and how messages name a chunk.

use std::fmt;

use crate::proto::Position;

/// Why a chunk does not compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    /// The line that the compiler had reached.
    pub line: u32,
    /// The text after `name:line: `. It may quote any bytes of the source.
    pub message: Vec<u8>,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Ordinary,
    AtEnd,
    TooDeep,
}

/// What an error message quotes.
pub(crate) enum Near<'a> {
    Nothing,
    End,
    Text(&'a [u8]),
}

/// What stops the compiler.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Failure {
    Error(CompileError),
    /// The parser is past this position by now, so the token to quote has yet to be found.
    OutOfRegisters(Position),
}

/// The box keeps results, and so the frames of the recursive parser, small.
pub(crate) type Result<T = ()> = std::result::Result<T, Box<Failure>>;

impl From<CompileError> for Box<Failure> {
    #[cold]
    fn from(error: CompileError) -> Self {
        Box::new(Failure::Error(error))
    }
}

impl CompileError {
    #[cold]
    pub(crate) fn new(line: u32, message: &str, near: Near) -> Self {
        let mut kind = Kind::Ordinary;
        let mut message = message.as_bytes().to_vec();
        match near {
            Near::Nothing => {}
            Near::End => {
                kind = Kind::AtEnd;
                message.extend(b" near <eof>");
            }
            Near::Text(text) => message.extend([b" near '", before_nul(text), b"'"].concat()),
        }
        Self {
            line,
            message,
            kind,
        }
    }

    #[cold]
    pub(crate) fn too_deep(line: u32) -> Self {
        Self {
            kind: Kind::TooDeep,
            ..Self::new(line, "C stack overflow", Near::Nothing)
        }
    }

    /// The whole message, for a chunk with this [`short_source`]. As in Lua 5.4, the one for
    /// nesting too deeply names no place.
    pub fn render(&self, short_source: &[u8]) -> Vec<u8> {
        if self.kind == Kind::TooDeep {
            return self.message.clone();
        }
        let line = format!(":{}: ", self.line);
        [short_source, line.as_bytes(), &self.message].concat()
    }

    /// Whether the error is at the end of the source, so that more input might mend it.
    pub fn is_incomplete(&self) -> bool {
        self.kind == Kind::AtEnd
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "line {}: {}",
            self.line,
            String::from_utf8_lossy(&self.message)
        )
    }
}

impl std::error::Error for CompileError {}

fn before_nul(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or(text)
}

/// How messages name a chunk, in at most 59 bytes: `@file` by the end of its path, `=name` by its
/// start, and source text as `[string "first line..."]`.
pub fn short_source(chunk_name: &[u8]) -> Vec<u8> {
    const ROOM: usize = 59;
    const TEXT_ROOM: usize = ROOM - r#"[string "..."]"#.len();
    match before_nul(chunk_name) {
        [b'@', path @ ..] if path.len() > ROOM => {
            [b"...", &path[path.len() - (ROOM - "...".len())..]].concat()
        }
        [b'@' | b'=', name @ ..] => name[..name.len().min(ROOM)].to_vec(),
        text => {
            let line = text
                .iter()
                .take(TEXT_ROOM)
                .take_while(|&&byte| byte != b'\n');
            let shown = line.count();
            let is_whole = shown == text.len() && shown < TEXT_ROOM;
            let ellipsis: &[u8] = if is_whole { b"" } else { b"..." };
            [b"[string \"", &text[..shown], ellipsis, b"\"]"].concat()
        }
    }
}
