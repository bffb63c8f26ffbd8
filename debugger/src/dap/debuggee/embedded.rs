//! Debugging the scripts that run inside a host program.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use moonstep_vm::Lua;

use super::Debuggee;
use crate::dap::adapter::Target;
use crate::dap::inbox::{Bell, Inbox, Incoming};
use crate::dap::port::{Port, Service};
use crate::{Frontend, Wake};

/// Lets an editor attach to the scripts in `lua`, at a port of 127.0.0.1 that only this user's own
/// programs can use. For 0 the system picks the port.
///
/// The editor is served whenever the host calls into Lua, and a stop is such a call that has not
/// returned. Ending the program from the editor fails one call with
/// [`Abandoned`](moonstep_vm::ErrorKind::Abandoned).
pub fn listen(lua: &Lua, port: u16) -> io::Result<Listener> {
    let port = Port::open(port)?;
    let bell = Bell::State(lua.wake_flag().map_err(io::Error::other)?);
    let debuggee = Debuggee::new(Inbox::with_bell(bell, false), None);
    (debuggee.debugger.attach_to_embedded(lua)).map_err(io::Error::other)?;
    debuggee.debugger.frontend().is_ready = true;
    debuggee.inbox.set_running(true);
    Ok(Listener {
        service: port.serve_behind(Target::Here(Arc::clone(&debuggee.inbox)))?,
        debuggee: Some(debuggee),
    })
}

/// An open port of [`listen`]. Dropping it ends any session, closes the port, and lets the scripts
/// run on undebugged.
#[must_use = "dropping it closes the port"]
pub struct Listener {
    service: Service,
    debuggee: Option<Debuggee>,
}

impl Listener {
    fn debuggee(&self) -> &Debuggee {
        self.debuggee.as_ref().expect("it is there until the drop")
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.service.address
    }

    /// Waits until an editor has attached and set its breakpoints, so that the first script can stop.
    pub fn wait_for_editor(&self) {
        let Debuggee {
            debugger, inbox, ..
        } = self.debuggee();
        inbox.set_running(false);
        let is_wanted = (debugger.frontend()).await_configuration(&mut debugger.session());
        inbox.set_running(true);
        if !is_wanted {
            inbox.put_back(Incoming::End);
        }
    }

    /// Answers what the editor has asked, and does not wait. A host needs this only if it goes for
    /// long without calling into Lua.
    pub fn poll(&self) {
        let Debuggee {
            debugger, inbox, ..
        } = self.debuggee();
        // There is nothing to pause or to end until the next call.
        match debugger.frontend().woken(&mut debugger.session()) {
            Wake::GoOn => {}
            Wake::Pause => inbox.put_back(Incoming::Pause),
            Wake::Abandon => inbox.put_back(Incoming::End),
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Some(debuggee) = self.debuggee.take() {
            debuggee.debugger.session().begin_run();
            debuggee.finish(None);
        }
    }
}
