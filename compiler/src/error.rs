//! Compile errors, and how messages name a chunk.

use std::fmt;

use crate::limits::MAX_SOURCE;
use crate::proto::Position;

/// Why a chunk does not compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    /// The line that the compiler had reached, if the error is in the source.
    pub line: u32,
    /// The text after `name:line: `. It may quote any bytes of the source.
    pub message: Vec<u8>,
    kind: ErrorKind,
    /// Whether the compiler had yet to see the end of its input.
    is_final: bool,
}

/// What kind of thing stopped the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The source breaks a rule of the language, or is past one of its limits.
    Syntax,
    /// The same, at the end of the source, so that more input might mend it.
    Incomplete,
    /// The source nests more deeply than the [`Budget`](crate::Budget) allows.
    TooDeep,
    /// The budget's memory is used up.
    OutOfMemory,
    /// The budget's poll said to stop.
    Stopped,
    /// A binary chunk is damaged, or is not one of ours.
    BadBinary,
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
        let mut kind = ErrorKind::Syntax;
        let mut message = message.as_bytes().to_vec();
        match near {
            Near::Nothing => {}
            Near::End => {
                kind = ErrorKind::Incomplete;
                message.extend(b" near <eof>");
            }
            Near::Text(text) => message.extend([b" near '", before_nul(text), b"'"].concat()),
        }
        Self {
            line,
            message,
            kind,
            is_final: true,
        }
    }

    /// An error for running out of some part of the budget.
    #[cold]
    pub(crate) fn of_kind(kind: ErrorKind) -> Self {
        let message = match kind {
            ErrorKind::TooDeep => "C stack overflow",
            ErrorKind::OutOfMemory => "not enough memory",
            _ => "stopped",
        };
        Self {
            kind,
            ..Self::new(0, message, Near::Nothing)
        }
    }

    /// The error for a chunk of more than [`MAX_SOURCE`] bytes.
    #[cold]
    pub fn too_long() -> Self {
        let message = format!("chunk is too long (limit is {MAX_SOURCE} bytes)");
        Self::new(1, &message, Near::Nothing)
    }

    #[cold]
    pub(crate) fn bad_binary(reason: &str) -> Self {
        Self {
            kind: ErrorKind::BadBinary,
            ..Self::new(0, &format!("bad binary format ({reason})"), Near::Nothing)
        }
    }

    #[cold]
    pub(crate) fn truncated() -> Self {
        Self {
            is_final: false,
            ..Self::bad_binary("truncated chunk")
        }
    }

    pub(crate) fn with_finality(self, is_final: bool) -> Self {
        Self { is_final, ..self }
    }

    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The whole message, for a chunk with this [`short_source`]. As in Lua 5.4, those for nesting
    /// too deeply and for memory name no place.
    pub fn render(&self, short_source: &[u8]) -> Vec<u8> {
        let separator = match self.kind {
            ErrorKind::Syntax | ErrorKind::Incomplete => format!(":{}: ", self.line),
            ErrorKind::BadBinary => ": ".to_owned(),
            _ => return self.message.clone(),
        };
        [short_source, separator.as_bytes(), &self.message].concat()
    }

    /// Whether the error is at the end of the source, so that more input might mend it.
    pub fn is_incomplete(&self) -> bool {
        self.kind == ErrorKind::Incomplete
    }

    /// Whether the error would be the same whatever was added to the end of the chunk.
    pub fn is_final(&self) -> bool {
        self.is_final
    }
}

impl Failure {
    /// The error of anything but a parser, which alone can run out of registers.
    pub(crate) fn into_error(self) -> CompileError {
        match self {
            Self::Error(error) => error,
            Self::OutOfRegisters(_) => unreachable!("the parser words this itself"),
        }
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

/// As much of a name as the reference shows in a message.
pub fn before_nul(text: &[u8]) -> &[u8] {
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
