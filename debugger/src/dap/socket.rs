//! A connection of either family, which several threads can use at once.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;

use crate::platform::Connection;

/// Clones share the connection.
#[derive(Clone)]
pub enum Socket {
    Local(Arc<Connection>),
    Loopback(Arc<TcpStream>),
}

macro_rules! either {
    ($socket:expr, $stream:ident => $action:expr) => {
        match $socket {
            Socket::Local($stream) => $action,
            Socket::Loopback($stream) => $action,
        }
    };
}

impl From<Connection> for Socket {
    fn from(stream: Connection) -> Self {
        Self::Local(Arc::new(stream))
    }
}

impl Socket {
    pub fn loopback(stream: TcpStream) -> io::Result<Self> {
        // Otherwise an event that follows a response waits some 40 ms for an acknowledgement.
        stream.set_nodelay(true)?;
        Ok(Self::Loopback(Arc::new(stream)))
    }

    /// Ends one direction or both, also for a thread that is waiting on it.
    pub fn shut(&self, direction: Shutdown) {
        // It fails only if the peer has already gone.
        let _ = either!(self, stream => stream.shutdown(direction));
    }
}

impl Read for Socket {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        either!(self, stream => (&**stream).read(into))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        either!(self, stream => (&**stream).write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
