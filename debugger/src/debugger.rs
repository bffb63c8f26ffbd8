//! Attaching a front end to a Lua state.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use moonstep_vm::Halt;
use moonstep_vm::inspect::{Event, Hook, Paused, Verdict};
use moonstep_vm::runner::Runner;

use crate::{Breakpoint, Frontend, Session};

/// A session and its front end, which debug one Lua state at a time.
pub struct Debugger<F>(Rc<Shared<F>>);

struct Shared<F> {
    session: RefCell<Session>,
    frontend: RefCell<F>,
}

/// The debugger as one state's hook.
struct Attachment<F> {
    shared: Rc<Shared<F>>,
    run: u64,
}

impl<F: Frontend + 'static> Debugger<F> {
    /// A debugger that has no state yet. Its [`session`](Self::session) already takes breakpoints.
    pub fn new(frontend: F) -> Self {
        Self(Rc::new(Shared {
            session: RefCell::new(Session::new()),
            frontend: RefCell::new(frontend),
        }))
    }

    /// Another handle on the same session and front end.
    pub(crate) fn share(&self) -> Self {
        Self(Rc::clone(&self.0))
    }

    /// A new debugger, attached to `lua`.
    pub fn attach(lua: &mut Runner, frontend: F) -> Self {
        let debugger = Self::new(frontend);
        debugger.attach_to(lua);
        debugger
    }

    /// Becomes the hook of `lua`, whose owner goes on to run code in it as usual, and leaves any
    /// earlier state alone. Breakpoints, displays and settings are kept, and hits count from 0.
    /// Watches on globals are kept too; all others are gone.
    pub fn attach_to(&self, lua: &mut Runner) {
        lua.set_hook(Some(self.hook(false)));
    }

    /// The same for a state that a host program calls into. Its code may be loaded already, and a
    /// step that returns to the host goes on into the next call.
    pub fn attach_to_embedded(&self, lua: &moonstep_vm::Lua) -> moonstep_vm::Result<()> {
        lua.set_hook(Some(self.hook(true)))
    }

    fn hook(&self, is_embedded: bool) -> Box<dyn Hook> {
        let mut session = self.session();
        session.is_embedded = is_embedded;
        Box::new(Attachment {
            shared: Rc::clone(&self.0),
            run: session.begin_run(),
        })
    }

    /// Stops before the first statement of the next chunk that is loaded and run.
    pub fn stop_on_entry(&self) {
        self.session().is_entering = true;
    }

    /// The breakpoints and settings, while nothing runs. At a stop, [`Stopped`](crate::Stopped) has them.
    pub fn session(&self) -> RefMut<'_, Session> {
        self.0.session.borrow_mut()
    }

    /// A copy of the breakpoints, while nothing runs.
    pub fn breakpoints(&self) -> Vec<Breakpoint> {
        self.0.session.borrow().breakpoints().to_vec()
    }

    /// How often the program has called the debugger, whether or not it then stopped. Guards
    /// apart, this is all that being debugged has cost it.
    pub fn event_count(&self) -> u64 {
        self.0.session.borrow().event_count
    }

    /// The front end, while nothing runs.
    pub fn frontend(&self) -> RefMut<'_, F> {
        self.0.frontend.borrow_mut()
    }
}

impl<F: Frontend> Hook for Attachment<F> {
    fn event(&mut self, event: Event, paused: &mut Paused) -> Verdict {
        let mut session = self.shared.session.borrow_mut();
        if session.run != self.run {
            // A host that interrupts a script must not be ignored for a hook that was left behind.
            return match event {
                Event::Interrupted if session.is_embedded => Verdict::Halt(Halt::Abandoned),
                _ => Verdict::GoOn,
            };
        }
        session.handle(&event, paused, &mut *self.shared.frontend.borrow_mut())
    }

    fn alarm(&mut self) {
        let mut session = self.shared.session.borrow_mut();
        if session.run == self.run {
            session.set_close(true);
        }
    }
}

#[cfg(test)]
mod tests {
    use moonstep_vm::host::SystemHost;
    use moonstep_vm::runner::Options;

    use super::*;
    use crate::{Request, Resume, Source, Stop, Stopped};

    struct Absent;

    impl Frontend for Absent {
        fn stopped(&mut self, stop: &Stop, _: &mut Stopped) -> Resume {
            panic!("nothing should stop: {stop:?}")
        }
    }

    #[test]
    fn collected_chunks_are_forgotten() {
        let mut lua = Runner::new(Box::new(SystemHost::new()), Options::default()).unwrap();
        let debugger = Debugger::attach(&mut lua, Absent);
        debugger
            .session()
            .add_breakpoint(Request::line(Source::file("made.lua"), 1))
            .unwrap();
        let text = b"for i = 1, 1000 do load('return', '@made.lua') collectgarbage() end";
        lua.run(
            moonstep_vm::runner::Source::Text {
                name: b"=test",
                text,
            },
            &[],
        )
        .unwrap();
        assert!((1..10).contains(&debugger.session().breakpoints.function_count()));
    }
}
