//! The debugger through its API. In the programs, `⏎` is a line break and `●` a breakpoint.

mod binary_chunks;
mod breakpoints;
mod classic_faults;
mod conditions;
mod coroutines;
mod cost;
mod evaluation;
mod generated;
mod going_back;
mod guards;
mod harness;
mod history;
mod journal;
mod looking;
mod mapped;
mod read_only;
mod readings;
mod recorder;
mod runs;
mod script_hooks;
mod stepping;
mod tables;
mod transparency;
mod walks;
mod watches;
mod why;
