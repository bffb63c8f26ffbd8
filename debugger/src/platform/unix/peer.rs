//! Who is at the other end of a loopback connection.

use std::net::TcpStream;

/// Whether [`is_from_this_user`] can ever say yes.
pub const KNOWS_PEERS: bool = cfg!(target_os = "linux");

pub fn is_from_this_user(stream: &TcpStream) -> bool {
    is_from(stream, rustix::process::geteuid().as_raw())
}

/// Whether the kernel says that `user` owns the other end. In any doubt, it does not.
#[cfg(target_os = "linux")]
fn is_from(stream: &TcpStream, user: u32) -> bool {
    use std::net::SocketAddr;

    use procfs::net::{TcpState, tcp, tcp6};

    let (Ok(ours), Ok(theirs)) = (stream.local_addr(), stream.peer_addr()) else {
        return false;
    };
    // An IPv6 socket reaches 127.0.0.1 by a mapped address.
    let plain = |address: SocketAddr| SocketAddr::new(address.ip().to_canonical(), address.port());
    let mut sockets = [tcp, tcp6].into_iter().flat_map(|list| list()).flatten();
    // A socket that its owner has closed has no inode, and is listed as root's.
    sockets.any(|socket| {
        (plain(socket.local_address), plain(socket.remote_address)) == (theirs, ours)
            && socket.state == TcpState::Established
            && socket.inode != 0
            && socket.uid == user
    })
}

#[cfg(not(target_os = "linux"))]
fn is_from(_: &TcpStream, _: u32) -> bool {
    false
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::Read;
    use std::net::{Ipv4Addr, TcpListener};

    use super::*;

    #[test]
    fn a_connection_is_from_its_owner_alone_and_only_while_it_is_open() {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let client = TcpStream::connect(port.local_addr().unwrap()).unwrap();
        let (mut stream, _) = port.accept().unwrap();
        let user = rustix::process::geteuid().as_raw();
        assert!(is_from(&stream, user));
        assert!(!is_from(&stream, user + 1));

        drop(client);
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
        assert!(!is_from(&stream, user) && !is_from(&stream, 0));
    }
}
