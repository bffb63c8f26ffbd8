//! The compiler, through its public API.

mod binary;
mod budget;
mod debug_info;
mod errors;
mod generation;
mod invariants;
mod lexing;
mod limits;
mod origins;
mod random;
mod rules;
mod workspace;

use std::sync::Arc;

use moonstep_compiler::{Proto, compile};

/// Compiles a chunk, and checks it against the rules of the bytecode.
#[track_caller]
fn compiled(source: impl AsRef<[u8]>) -> Arc<Proto> {
    let proto = compile(source.as_ref()).unwrap();
    rules::check(&proto);
    proto
}

/// The error of a chunk called `t`.
#[track_caller]
fn message(source: impl AsRef<[u8]>) -> String {
    let error = compile(source.as_ref()).map(drop).unwrap_err();
    String::from_utf8_lossy(&error.render(b"t")).into_owned()
}
