//! Showing values and variables, and finding their entries. None of it runs Lua code.

pub mod completion;
pub mod entries;
mod layout;
mod order;
pub mod path;
pub mod preview;
pub mod variables;
