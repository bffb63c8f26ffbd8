//! The ways to reach a debuggee: start one, have the client start one in a terminal, or find one.

use std::io;
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::object;
use crate::dap::dialect::{Dialect, read_path};
use crate::dap::message::{Failure, Request};
use crate::dap::socket::Socket;
use crate::launch::{ChildCommand, Configuration, Console, Group};
use crate::platform::Rendezvous;
use crate::project::check_folder;
use crate::text::printable;

/// How long a terminal's shell has to start the debuggee.
const TERMINAL_SECONDS: u64 = 30;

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
    let found = check_folder(folder).and_then(|()| std::path::absolute(folder));
    found.map_err(|error| cannot("work in", folder, error))
}

fn cannot(action: &str, path: &Path, error: io::Error) -> Failure {
    printable(format!("cannot {action} {}: {error}", path.display())).into()
}

/// The arguments of a `runInTerminal` that starts a debuggee, which calls back at `rendezvous`.
/// None if the protocol cannot spell its paths.
pub fn terminal_request(
    command: &DebuggeeCommand,
    launch: &Configuration,
    rendezvous: &Rendezvous,
    dialect: &Dialect,
) -> Result<Option<Map<String, Value>>, Failure> {
    let folder = folder(launch)?;
    let paths = command.program.to_str().zip(rendezvous.path.to_str());
    let Some((program, socket)) = paths.filter(|_| dialect.can_write(&folder)) else {
        return Ok(None);
    };
    let mut words = vec![program];
    words.extend(command.arguments.iter().map(String::as_str));
    words.push(socket);
    let is_external = launch.console == Console::ExternalTerminal;
    Ok(Some(object(json!({
        "kind": if is_external { "external" } else { "integrated" },
        "title": "Moonstep",
        "cwd": dialect.write_path(&folder),
        "args": words,
        "env": launch.env,
    }))))
}

pub fn await_terminal(rendezvous: Rendezvous) -> Result<Socket, Failure> {
    let connection = rendezvous.accept(Duration::from_secs(TERMINAL_SECONDS))?;
    let late = || format!("the terminal did not start the program in {TERMINAL_SECONDS} s");
    Ok(connection.ok_or_else(late)?.into())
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
