//! What the debugger needs of the system. Each part is written for Unix and for Windows.

#[cfg_attr(unix, path = "unix/connection.rs")]
#[cfg_attr(windows, path = "windows/connection.rs")]
mod connection;
#[cfg_attr(unix, path = "unix/files.rs")]
#[cfg_attr(windows, path = "windows/files.rs")]
mod files;
#[cfg_attr(unix, path = "unix/group.rs")]
#[cfg_attr(windows, path = "windows/group.rs")]
mod group;
#[cfg(feature = "dap")]
#[cfg_attr(unix, path = "unix/peer.rs")]
#[cfg_attr(windows, path = "windows/peer.rs")]
mod peer;
#[cfg(feature = "dap")]
#[cfg_attr(unix, path = "unix/rendezvous.rs")]
#[cfg_attr(windows, path = "windows/rendezvous.rs")]
mod rendezvous;

pub use connection::*;
pub use files::*;
pub use group::*;
#[cfg(feature = "dap")]
pub use peer::*;
#[cfg(feature = "dap")]
pub use rendezvous::*;

/// The outcome of a Windows call that returns 0 when it fails.
#[cfg(windows)]
fn check(result: i32) -> std::io::Result<()> {
    match result {
        0 => Err(std::io::Error::last_os_error()),
        _ => Ok(()),
    }
}
