//! Work on bytes and numbers that needs no heap and no VM.

pub(crate) mod format;
mod hash;
mod number;
pub(crate) mod pack;
pub(crate) mod pattern;
pub(crate) mod utf8;

pub(crate) use hash::widen_hash;
pub(crate) use number::{write_float, write_integer};
