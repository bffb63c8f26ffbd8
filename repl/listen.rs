//! `moonstep --listen`: a normal run that an editor can attach to.

use std::process::ExitCode;

use lexopt::Error;
use moonstep_debugger::dap::Debuggee;
use moonstep_vm::host::SystemHost;
use moonstep_vm::runner::{Failure, Runner};

use crate::dap::{open_port, run_loaded};
use crate::options::Run;
use crate::run::{conclude, new_host, new_state, run_preamble};
use crate::terminal;

/// The port to listen on, if the command line names one.
pub fn port_of(run: &Run) -> Result<Option<u16>, Error> {
    match run.port {
        None if run.waits => Err("'--wait' needs '--listen'".into()),
        Some(_) if run.script.is_none() => Err("'--listen' needs a script".into()),
        Some(_) if run.shows_version => Err("'--listen' cannot go with '-i' or '-v'".into()),
        port => Ok(port),
    }
}

pub fn run(options: &Run, port: u16) -> ExitCode {
    let debuggee = match open_port(port).and_then(Debuggee::listening) {
        Ok(debuggee) => debuggee,
        Err(error) => return terminal::fail(error.to_string().as_bytes()),
    };
    match load(&debuggee, options) {
        Ok(lua) => run_loaded(debuggee, lua, options.waits),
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
