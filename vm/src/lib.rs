//! The Moonstep virtual machine.

mod text;

pub mod host;
