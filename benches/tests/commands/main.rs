//! Runs this package's commands.

mod compare;
mod differential;
