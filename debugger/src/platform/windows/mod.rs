//! What the debugger needs of Windows.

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

/// The outcome of a call that returns 0 when it fails.
fn check(result: i32) -> std::io::Result<()> {
    match result {
        0 => Err(std::io::Error::last_os_error()),
        _ => Ok(()),
    }
}
