//! The `moonstep` binary from end to end.

#![cfg(unix)]

#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "other tests use the rest")]
mod support;

mod bad_input;
mod ending;
mod environment;
mod help;
mod interrupt;
mod modules;
mod options;
mod outside;
mod prompt;
mod saved_forms;
mod streams;

use support::{Outcome, Scratch};

fn run(arguments: &[&str]) -> Outcome {
    Scratch::new().run(arguments)
}
