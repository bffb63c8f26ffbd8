//! The `moonstep` command.

#![forbid(unsafe_code)]

fn main() {}
