//! Memory from the system, for the heap and for the host's log.

#![allow(unsafe_code)]

mod block;
mod buffer;

pub use block::{Block, HUGE_PAGE_SIZE, NoMemory};
pub use buffer::AppendBuffer;
