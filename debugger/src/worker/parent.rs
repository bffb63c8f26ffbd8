//! The parent's end of the connection to a worker.

use std::io::{self, PipeReader, Read};
use std::path::Path;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Output, send};
use crate::launch::{ChildCommand, Environment, Group};
use crate::lock::lock;
use crate::platform::{Connection, await_input, bytes_waiting};

/// A worker always reads what it is sent, unless somebody has suspended its process.
const WRITE_TIME: Duration = Duration::from_secs(5);

/// A worker's process. Dropping it ends that, and all that it has started.
pub(crate) struct Worker {
    connection: Mutex<Connection>,
    group: Mutex<Group>,
    output: Arc<Mutex<Output>>,
}

/// What a worker sends. Its output is only collected while somebody waits for these.
pub(crate) struct Messages {
    connection: Connection,
    unread: Vec<u8>,
    /// None once nothing can write to it.
    pipe: Option<PipeReader>,
    output: Arc<Mutex<Output>>,
}

pub(crate) enum Received<T> {
    Message(T),
    TimedOut,
    /// The process has ended.
    Closed,
}

impl Worker {
    /// Starts a worker in `folder`, and keeps the last `kept` bytes of its output.
    pub fn start(
        command: &ChildCommand,
        folder: &Path,
        kept: usize,
    ) -> io::Result<(Self, Messages)> {
        let (pipe, writer) = io::pipe()?;
        let (connection, group) = command.start(folder, &Environment::new(), Some(writer))?;
        connection.set_write_timeout(Some(WRITE_TIME))?;
        let output = Arc::new(Mutex::new(Output::new(kept)));
        let messages = Messages {
            connection: connection.try_clone()?,
            unread: Vec::new(),
            pipe: Some(pipe),
            output: Arc::clone(&output),
        };
        let worker = Self {
            connection: Mutex::new(connection),
            group: Mutex::new(group),
            output,
        };
        Ok((worker, messages))
    }

    /// A worker that cannot be reached is ended, which its [`Messages`] then show.
    pub fn send(&self, message: &impl Serialize) {
        if send(&lock(&self.connection), message).is_err() {
            self.end();
        }
    }

    /// Has the worker write out its files and end.
    #[cfg(feature = "mcp")]
    pub fn hang_up(&self) {
        let _ = lock(&self.connection).shutdown(std::net::Shutdown::Write);
    }

    /// Ends it now. The first call says how its process ended.
    pub fn end(&self) -> Option<ExitStatus> {
        lock(&self.group).end()
    }

    pub fn output(&self) -> MutexGuard<'_, Output> {
        lock(&self.output)
    }
}

impl Messages {
    /// Waits for the next message, and for all output that was written before it.
    pub fn receive<T: DeserializeOwned>(&mut self, deadline: Instant) -> Received<T> {
        loop {
            if let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                let message = serde_json::from_slice(&self.unread[..end]);
                self.unread.drain(..=end);
                return message.map_or(Received::Closed, Received::Message);
            }
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return Received::TimedOut;
            };
            if self.read(left).is_err() {
                return Received::Closed;
            }
        }
    }

    fn read(&mut self, time: Duration) -> io::Result<()> {
        let [has_message, has_output] =
            await_input(Some(&self.connection), self.pipe.as_ref(), time)?;

        let mut buffer = [0; 1 << 14];
        let length = has_message.then(|| self.connection.read(&mut buffer));
        // Only now is everything that came before the message sure to be in the pipe.
        if self.collect_output() == 0 && has_output {
            self.pipe = None;
        }
        match length.transpose()? {
            Some(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            length => self.unread.extend(&buffer[..length.unwrap_or(0)]),
        }
        Ok(())
    }

    /// Takes what the pipe holds now, and does not wait for a program that goes on writing.
    fn collect_output(&mut self) -> usize {
        let Some(pipe) = &mut self.pipe else { return 0 };
        let mut bytes = vec![0; bytes_waiting(pipe)];
        if pipe.read_exact(&mut bytes).is_ok() {
            lock(&self.output).add(&bytes);
        }
        bytes.len()
    }
}
