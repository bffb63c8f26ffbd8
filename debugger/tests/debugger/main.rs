//! The debugger through its API. In the programs, `⏎` is a line break and `●` a breakpoint.

mod breakpoints;
mod cost;
mod evaluation;
mod harness;
mod looking;
mod stepping;
mod transparency;
