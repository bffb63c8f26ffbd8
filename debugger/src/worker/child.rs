//! A worker's end of the connection to its parent.

use std::io::{self, BufRead, BufReader};
use std::time::Duration;
use std::{process, thread};

use moonstep_vm::host::write_out_every_file;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::platform::{Connection, end_own_group, take_connection};

/// How long a program whose parent has hung up gets to end by itself.
pub(crate) const GRACE_TIME: Duration = Duration::from_millis(200);

/// The process that started this one.
pub(crate) struct Parent {
    connection: Connection,
}

impl Parent {
    /// Reads the parent's first message. A thread passes the later ones to `deliver`, and then None
    /// when the parent hangs up, soon after which it ends the process and its children.
    pub fn connect<First: DeserializeOwned, Later: DeserializeOwned>(
        mut deliver: impl FnMut(Option<Later>) + Send + 'static,
    ) -> io::Result<(Self, First)> {
        let connection = take_connection()?;
        let mut lines = BufReader::new(connection.try_clone()?).lines();
        let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        let first = serde_json::from_str(&first)?;
        thread::spawn(move || {
            lines
                .map_while(|line| serde_json::from_str(&line.ok()?).ok())
                .for_each(|message| deliver(Some(message)));
            deliver(None);
            thread::sleep(GRACE_TIME);
            leave()
        });
        Ok((Self { connection }, first))
    }

    /// A parent that has gone is noticed by the thread that reads from it.
    pub fn send(&self, message: &impl Serialize) {
        let _ = super::send(&self.connection, message);
    }
}

/// Writes out the program's files, and ends this process and all that the program has started.
pub(crate) fn leave() -> ! {
    write_out_every_file();
    end_own_group();
    process::exit(1)
}
