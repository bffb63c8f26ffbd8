//! What the debugger needs of Linux and macOS.

mod connection;
mod files;
mod group;
#[cfg(feature = "dap")]
mod peer;
#[cfg(feature = "dap")]
mod rendezvous;

pub use connection::*;
pub use files::*;
pub use group::*;
#[cfg(feature = "dap")]
pub use peer::*;
#[cfg(feature = "dap")]
pub use rendezvous::*;
