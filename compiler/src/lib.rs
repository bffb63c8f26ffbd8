//! Compiles Lua 5.4 source to register bytecode with its debug information.
//!
//! There is one pass. The parser resolves names and emits each statement as it reads it. It reads
//! a statement's expressions into a small tree first, so that the generator knows where a value is
//! wanted before it computes it.
//!
//! ```
//! let proto = moonstep_compiler::compile(b"local answer = 6 * 7").unwrap();
//! assert_eq!(&*proto.locals[0].name, "answer");
//!
//! let error = moonstep_compiler::compile(b"x = = 1").unwrap_err();
//! assert_eq!(error.render(b"demo"), b"demo:1: unexpected symbol near '='");
//! ```

#![forbid(unsafe_code)]

pub mod arithmetic;
pub mod binary;
mod budget;
pub mod bytecode;
mod code;
pub mod data;
mod disassemble;
mod error;
mod generator;
pub mod highlight;
mod lexer;
pub mod limits;
pub mod number;
mod origin;
mod packer;
mod parser;
pub mod proto;
mod sealed;
mod symbols;
mod tree;
mod unit;

use std::sync::Arc;

pub use budget::Budget;
pub use bytecode::*;
pub use disassemble::disassemble;
pub use error::{CompileError, ErrorKind, before_nul, short_source};
pub use lexer::{encode_utf8, is_name};
pub use origin::{Origin, OriginKind};
pub use proto::*;
pub use sealed::Sealed;
use unit::Unit;

/// The variable whose fields are the globals.
const ENVIRONMENT: &str = "_ENV";

/// A file's source, without a byte order mark or a first line that starts with `#`. That line's end
/// stays, so the others keep their numbers, unless a binary chunk follows it.
pub fn script_text(file: &[u8]) -> &[u8] {
    let text = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file);
    if !text.starts_with(b"#") {
        return text;
    }
    let end = text.iter().position(|&byte| byte == b'\n');
    match &text[end.unwrap_or(text.len())..] {
        [_, chunk @ ..] if binary::is_binary(chunk) => chunk,
        source => source,
    }
}

/// Compiles a main chunk: a vararg function whose one upvalue is `_ENV`.
///
/// The source must not start with a byte order mark or a `#!` line.
pub fn compile(source: &[u8]) -> Result<Arc<Proto>, CompileError> {
    compile_in_scope(source, &[]).map(Sealed::into_proto)
}

/// Compiles a main chunk as if variables called `names` were declared around it.
///
/// Each one that the chunk uses becomes a [`Capture::Outside`] upvalue, after `_ENV` and in order
/// of first use.
pub fn compile_in_scope(source: &[u8], names: &[Name]) -> Result<Sealed, CompileError> {
    parser::parse(&Unit::main(source.into(), names), Budget::default()).map(Sealed)
}

/// Compiles a main chunk as [`compile`] does, within a budget. The functions share `source`.
pub fn compile_within(source: Arc<[u8]>, budget: Budget) -> Result<Arc<Proto>, CompileError> {
    parser::parse(&Unit::main(source, &[]), budget)
}
