//! The ways to reach a debuggee: start one, have the client start one in a terminal, or find one.

use std::io;
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::object;
use crate::dap::debuggee::read_path;
use crate::dap::message::{Failure, Request};
use crate::dap::socket::Socket;
use crate::launch::{ChildCommand, Configuration, Console, Group};
use crate::text::printable;

/// How long a terminal's shell has to start the debuggee.
const TERMINAL_SECONDS: i64 = 30;

/// The command that runs [`Debuggee::launched`](crate::dap::Debuggee::launched). It is given the
/// path of a socket as one more argument, or else the connection as its standard input.
pub type DebuggeeCommand = ChildCommand;

pub(super) fn spawn(
    command: &DebuggeeCommand,
    launch: &Configuration,
) -> Result<(Socket, Group), Failure> {
    let started = command.start(&folder(launch)?, &launch.env, None);
    let (connection, group) = started.map_err(|error| cannot("start", &command.program, error))?;
    Ok((connection.into(), group))
}

fn folder(launch: &Configuration) -> Result<PathBuf, Failure> {
    let folder = launch.cwd.as_deref().filter(|path| path != &Path::new(""));
    let folder = &read_path(folder.unwrap_or(Path::new(".")));
    // The dot makes the system check that this is a folder, and one that can be entered.
    let found = folder.join(".").metadata();
    let found = found.and_then(|_| std::path::absolute(folder));
    found.map_err(|error| cannot("work in", folder, error))
}

fn cannot(action: &str, path: &Path, error: io::Error) -> Failure {
    printable(format!("cannot {action} {}: {error}", path.display())).into()
}

/// Where a debuggee that the client starts in a terminal calls back.
pub struct Rendezvous {
    listener: UnixListener,
    path: PathBuf,
    /// No other user can enter it.
    _folder: TempDir,
}

impl Rendezvous {
    pub fn new() -> io::Result<Self> {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix("moonstep").permissions(private).tempdir()?;
        let path = folder.path().join("socket");
        Ok(Self {
            listener: UnixListener::bind(&path)?,
            path,
            _folder: folder,
        })
    }

    /// The arguments of `runInTerminal`.
    pub fn request(
        &self,
        command: &DebuggeeCommand,
        launch: &Configuration,
    ) -> Result<Map<String, Value>, Failure> {
        let mut words = vec![command.program.to_string_lossy().into_owned()];
        words.extend(command.arguments.iter().cloned());
        words.push(self.path.to_string_lossy().into_owned());
        let is_external = launch.console == Console::ExternalTerminal;
        Ok(object(json!({
            "kind": if is_external { "external" } else { "integrated" },
            "title": "Moonstep",
            "cwd": folder(launch)?.to_string_lossy(),
            "args": words,
            "env": launch.env,
        })))
    }

    pub fn accept(self) -> Result<Socket, Failure> {
        let mut wanted = [PollFd::new(&self.listener, PollFlags::IN)];
        let limit = Timespec {
            tv_sec: TERMINAL_SECONDS,
            tv_nsec: 0,
        };
        if rustix::io::retry_on_intr(|| poll(&mut wanted, Some(&limit)))? == 0 {
            let seconds = TERMINAL_SECONDS;
            return Err(format!("the terminal did not start the program in {seconds} s").into());
        }
        Ok(self.listener.accept()?.0.into())
    }
}

/// Connects to the program that an `attach` request names.
pub fn connect(request: &Request) -> Result<Socket, Failure> {
    #[derive(Deserialize)]
    struct Attach {
        port: u16,
    }
    let Attach { port } = request.decode()?;
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        format!("cannot attach to port {port}: {error}; start 'moonstep --listen {port} SCRIPT'")
    })?;
    Ok(Socket::loopback(stream)?)
}
