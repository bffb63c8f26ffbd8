//! The Moonstep virtual machine.

mod text;
