//! Who is at the other end of a loopback connection.

#![allow(unsafe_code)]

use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::os::windows::io::{AsRawHandle, FromRawHandle, HandleOrNull, OwnedHandle};
use std::{process, ptr};

use windows_sys::Win32::Foundation::{ERROR_INSUFFICIENT_BUFFER, NO_ERROR};
use windows_sys::Win32::NetworkManagement::IpHelper::{
    GetExtendedTcpTable, MIB_TCP_STATE_ESTAB, TCP_TABLE_OWNER_PID_CONNECTIONS,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, SECURITY_MAX_SID_SIZE, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
};

use super::check;

/// Whether [`is_from_this_user`] can ever say yes.
pub const KNOWS_PEERS: bool = true;

/// `AF_INET`.
const IPV4: u32 = 2;

/// Whether the system says that a process of our user has the other end. In any doubt, it does not.
pub fn is_from_this_user(stream: &TcpStream) -> bool {
    let theirs = peer_process(stream).and_then(user_of);
    theirs.is_some() && theirs == user_of(process::id())
}

fn peer_process(stream: &TcpStream) -> Option<u32> {
    let ends = [stream.peer_addr().ok()?, stream.local_addr().ok()?];
    let address = |host: u32, port: u32| {
        SocketAddr::from((
            Ipv4Addr::from(host.to_ne_bytes()),
            u16::from_be(port as u16),
        ))
    };
    let table = connections()?;
    let (&count, rows) = table.split_first()?;
    let mut rows = rows.as_chunks().0.iter().take(count as usize);
    rows.find_map(|&[state, host, port, far_host, far_port, process]| {
        let is_open = state == MIB_TCP_STATE_ESTAB as u32;
        (is_open && [address(host, port), address(far_host, far_port)] == ends).then_some(process)
    })
}

/// A count, and then six numbers for each connection.
fn connections() -> Option<Vec<u32>> {
    let mut table = vec![0_u32; 1024];
    loop {
        let (room, mut size) = (table.as_mut_ptr().cast(), size_of_val(&table[..]) as u32);
        let class = TCP_TABLE_OWNER_PID_CONNECTIONS;
        // SAFETY: the room has that size, and is aligned for the table's numbers.
        match unsafe { GetExtendedTcpTable(room, &mut size, 0, IPV4, class, 0) } {
            NO_ERROR => return Some(table),
            ERROR_INSUFFICIENT_BUFFER => table.resize(size as usize, 0),
            _ => return None,
        }
    }
}

/// The bytes of the user's security identifier.
fn user_of(process: u32) -> Option<[u8; SECURITY_MAX_SID_SIZE as usize]> {
    /// The system puts the identifier just after the structure that points to it.
    #[repr(C)]
    struct Answer(TOKEN_USER, [u8; SECURITY_MAX_SID_SIZE as usize]);

    let access = PROCESS_QUERY_LIMITED_INFORMATION;
    // SAFETY: the result is a new handle or null.
    let process = unsafe { HandleOrNull::from_raw_handle(OpenProcess(access, 0, process)) };
    let (process, mut token) = (OwnedHandle::try_from(process).ok()?, ptr::null_mut());
    // SAFETY: the process is open, and on success the token is a new handle.
    let token = unsafe {
        check(OpenProcessToken(
            process.as_raw_handle(),
            TOKEN_QUERY,
            &mut token,
        ))
        .ok()?;
        OwnedHandle::from_raw_handle(token)
    };
    let mut answer = Answer(TOKEN_USER::default(), [0; _]);
    let (room, size) = ((&raw mut answer).cast(), size_of::<Answer>() as u32);
    // SAFETY: the token is open, and the room has that size.
    check(unsafe { GetTokenInformation(token.as_raw_handle(), TokenUser, room, size, &mut 0) })
        .ok()?;
    ptr::addr_eq(answer.0.User.Sid, &raw const answer.1).then_some(answer.1)
}
