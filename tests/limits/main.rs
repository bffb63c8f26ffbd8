//! The sandbox, and the limits on memory, fuel and time.

#![cfg(unix)]

#[cfg(target_os = "linux")]
mod address_space;
mod endless;
mod loading;
mod memory;
mod options;
mod refusals;
mod sandbox;
mod state;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod ticks;
