//! Chooses between the two dispatch loops, which run the same opcode bodies.

#[cfg(not(threaded_dispatch))]
mod portable;
#[cfg(threaded_dispatch)]
mod threaded;

#[cfg(not(threaded_dispatch))]
pub use portable::{Handler, fused, handler_of, run};
#[cfg(threaded_dispatch)]
pub use threaded::{Handler, fused, handler_of, run};
