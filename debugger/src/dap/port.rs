//! A port that only this user's own programs can use, since a debugger runs any code it is sent.
//!
//! It listens on 127.0.0.1, which keeps out other machines. The kernel is asked who owns the other
//! end of each connection, which keeps out other users. A connection must begin with a frame, which
//! keeps out web pages: a browser runs as the user, but begins with a request line of its own.

use std::io::{self, Read};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::adapter::{Target, converse};
use super::framing::LENGTH_HEADER;
use super::socket::Socket;
use crate::platform::{KNOWS_PEERS, is_from_this_user};

/// How long to leave the system alone after it has failed to hand over a connection.
const RETRY_TIME: Duration = Duration::from_millis(100);

/// A loopback port for debug clients.
pub struct Port(TcpListener);

impl Port {
    /// Listens on `number`, or for 0 on a port that the system picks.
    pub fn open(number: u16) -> io::Result<Self> {
        if !KNOWS_PEERS {
            return Err(io::Error::other(
                "only Linux and Windows tell which user is at the other end of a connection",
            ));
        }
        TcpListener::bind((Ipv4Addr::LOCALHOST, number)).map(Self)
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    pub(super) fn serve(self, target: &Target) -> ! {
        loop {
            self.serve_next(target);
        }
    }

    /// Serves on a thread of its own, until the result is dropped.
    pub(super) fn serve_behind(self, target: Target) -> io::Result<Service> {
        let (address, is_closing) = (self.address()?, Arc::new(AtomicBool::new(false)));
        let closing = Arc::clone(&is_closing);
        let thread = thread::Builder::new().spawn(move || {
            while !closing.load(Ordering::SeqCst) {
                self.serve_next(&target);
            }
        })?;
        Ok(Service {
            address,
            is_closing,
            thread: Some(thread),
        })
    }

    /// Gives each client a thread, so that one which stays silent keeps no other waiting.
    fn serve_next(&self, target: &Target) {
        match self.0.accept() {
            Ok((stream, _)) if is_from_this_user(&stream) => {
                let target = target.clone();
                // Without a thread the connection closes, which is all that can be said.
                let _ = thread::Builder::new().spawn(move || welcome(stream, target));
            }
            Ok(_) => {}
            Err(_) => thread::sleep(RETRY_TIME),
        }
    }
}

/// A port that is being served. Dropping it closes the port.
pub(super) struct Service {
    pub address: SocketAddr,
    is_closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Service {
    fn drop(&mut self) {
        self.is_closing.store(true, Ordering::SeqCst);
        // Only a connection ends the thread's wait for one.
        if let Some(thread) = self.thread.take()
            && TcpStream::connect(self.address).is_ok()
        {
            let _ = thread.join();
        }
    }
}

fn welcome(stream: TcpStream, target: Target) -> io::Result<()> {
    let mut socket = Socket::loopback(stream)?;
    let mut start = [0; LENGTH_HEADER.len()];
    socket.read_exact(&mut start)?;
    if start.eq_ignore_ascii_case(LENGTH_HEADER) {
        converse(LENGTH_HEADER.chain(socket.clone()), socket.clone(), target);
    }
    socket.shut(Shutdown::Both);
    Ok(())
}
