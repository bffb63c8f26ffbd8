//! Work on bytes and numbers that needs no heap and no VM.

mod number;

pub(crate) use number::{write_float, write_integer};
