//! Compiles Lua 5.4 source to register bytecode with its debug information.

#![forbid(unsafe_code)]

pub mod arithmetic;
pub mod bytecode;
pub mod number;
pub mod proto;

pub use bytecode::*;
pub use proto::*;
