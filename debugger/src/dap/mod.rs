//! The Debug Adapter Protocol, as a translation of the debugger's API.
//!
//! A session has two halves, which speak the protocol to each other over a socket.
//!
//! - The *adapter* faces the client. It owns the lifecycle, remembers breakpoints from one run to
//!   the next, and relays all else. It runs no Lua, so nothing that a program does can harm it.
//! - The [`Debuggee`] is the process that runs the program, and turns requests into calls of the
//!   debugger. A launched one has its own folder, environment, streams and process group, and a
//!   restart is a new process. One that listens on a [`Port`] runs an adapter for each client.
//!   A host program has its own scripts debugged in that way by calling [`listen`].

mod adapter;
mod debuggee;
mod dialect;
mod framing;
mod inbox;
mod locations;
mod message;
mod outbox;
mod payload;
mod port;
mod socket;
mod threads;

use std::io::{Read, Write};

pub use adapter::DebuggeeCommand;
use adapter::Target;
pub use debuggee::{Debuggee, Listener, listen};
pub use port::Port;

/// Serves one client until it disconnects or its input ends. No program that it launched is left.
pub fn serve(input: impl Read, output: impl Write + Send + 'static, debuggee: DebuggeeCommand) {
    adapter::converse(input, output, Target::Any(debuggee));
}

/// Serves each client that connects, in a session of its own, until the process ends.
pub fn serve_port(port: Port, debuggee: DebuggeeCommand) -> ! {
    port.serve(&Target::Any(debuggee))
}
