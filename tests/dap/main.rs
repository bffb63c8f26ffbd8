//! The debug adapter, driven through the protocol as editors drive it.

#![cfg(feature = "dap")]

mod attach;
mod bad_input;
mod breakpoints;
mod client;
mod embedded;
mod files;
mod frameworks;
mod going_back;
mod lifecycle;
mod limits;
mod output;
mod schema;
mod stepping;
mod steps;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod variables;
