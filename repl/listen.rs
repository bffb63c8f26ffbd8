//! `moonstep --listen`: a normal run that an editor can attach to.

use std::io::{self, Write};
use std::process::ExitCode;

use lexopt::{Error, Parser, ValueExt};
use moonstep_debugger::dap::{Debuggee, Port};
use moonstep_vm::host::SystemHost;
use moonstep_vm::runner::{Failure, Runner};

use crate::dap::run_loaded;
use crate::options::Run;
use crate::run::{conclude, new_host, new_state, run_preamble};

#[derive(Clone, Default)]
pub struct Options {
    port: Option<u16>,
    pub waits: bool,
}

impl Options {
    pub fn read_port(&mut self, parser: &mut Parser) -> Result<(), Error> {
        self.port = Some(port_number(parser, "--listen")?);
        Ok(())
    }
}

/// The port to listen on, if the command line names one.
pub fn port_of(run: &Run) -> Result<Option<u16>, Error> {
    match run.listen.port {
        None if run.listen.waits => Err("'--wait' needs '--listen'".into()),
        Some(_) if run.script.is_none() => Err("'--listen' needs a script".into()),
        Some(_) if run.shows_version => Err("'--listen' cannot go with '-i' or '-v'".into()),
        port => Ok(port),
    }
}

pub fn port_number(parser: &mut Parser, option: &str) -> Result<u16, Error> {
    let text = parser.value()?.string()?;
    let problem = || format!("'{option}' needs a port from 0 to 65535, not '{text}'").into();
    text.parse().map_err(|_| problem())
}

/// Listens, and says where: the system picks the port if its number is 0.
pub fn open_port(number: u16) -> io::Result<Port> {
    let cannot = |error| io::Error::other(format!("cannot listen on port {number}: {error}"));
    let port = Port::open(number).map_err(cannot)?;
    let note = format!("moonstep: listening on {}\n", port.address()?);
    // Clients can connect whether or not anyone reads this.
    let _ = io::stderr().write_all(note.as_bytes());
    Ok(port)
}

pub fn run(options: &Run, port: u16) -> ExitCode {
    let debuggee = match open_port(port).and_then(Debuggee::listening) {
        Ok(debuggee) => debuggee,
        Err(error) => return crate::fail(error.to_string().as_bytes()),
    };
    match load(&debuggee, options) {
        Ok(lua) => run_loaded(debuggee, lua, options.listen.waits),
        Err(failure) => conclude(&mut SystemHost::new(), Err(failure)),
    }
}

fn load(debuggee: &Debuggee, options: &Run) -> Result<Runner, Failure> {
    let mut lua = new_state(options, debuggee.host(new_host(options)))?;
    debuggee.attach_to(&mut lua);
    run_preamble(&mut lua, options)?;
    let script = options.script.as_ref().expect("the parser wants one");
    debuggee.load_script(&mut lua, script.source())?;
    Ok(lua)
}
