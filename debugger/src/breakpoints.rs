//! Breakpoints: what was asked for, kept apart from the instructions that it resolved to.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use moonstep_compiler::{InstructionIndex, Proto};
use moonstep_vm::Chunk;

use crate::source::Source;
use crate::stop_points::resolve;

/// A breakpoint's number. They count from 1, and none is used twice.
pub type BreakpointId = u32;

/// A request to stop at a line, and what has come of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakpoint {
    /// Its number.
    pub id: BreakpointId,
    /// The source that was asked for.
    pub source: Source,
    /// The line that was asked for.
    pub line: u32,
    /// What it resolved to.
    pub status: Status,
    /// How many times it has stopped the program.
    pub hits: u64,
    /// Whether the program has been there: by a hit, or since it was set where the program stood.
    pub was_reached: bool,
}

/// What a breakpoint resolved to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// No chunk from its source has been seen.
    Pending,
    /// It stops the program.
    Bound {
        /// Where, which may not be the line that was asked for.
        line: u32,
    },
    /// Its source is loaded, but it has nowhere to go, for this reason.
    Unverified(String),
}

/// The instructions of one function that breakpoints are bound to.
struct Sites {
    /// Lets the code go with its chunk, yet keeps its address from being used for other code.
    proto: Weak<Proto>,
    list: Vec<(InstructionIndex, BreakpointId)>,
}

#[derive(Default)]
pub(crate) struct Breakpoints {
    /// In order of number.
    list: Vec<Breakpoint>,
    last_id: BreakpointId,
    sites: HashMap<*const Proto, Sites>,
    /// How many functions were left in `sites` when the dead were last dropped.
    survivors: usize,
}

impl Breakpoints {
    pub fn all(&self) -> &[Breakpoint] {
        &self.list
    }

    /// Adds a request, which is pending until chunks are bound.
    pub fn add(&mut self, source: Source, line: u32) {
        self.last_id += 1;
        let (id, status) = (self.last_id, Status::Pending);
        self.list.push(Breakpoint {
            id,
            source,
            line,
            status,
            hits: 0,
            was_reached: false,
        });
    }

    /// Says whether there was such a breakpoint.
    pub fn remove(&mut self, id: BreakpointId) -> bool {
        for sites in self.sites.values_mut() {
            sites.list.retain(|site| site.1 != id);
        }
        self.list
            .extract_if(.., |breakpoint| breakpoint.id == id)
            .count()
            > 0
    }

    /// Binds every breakpoint in a chunk's source, and returns those whose status has changed.
    /// Binding a chunk again adds only what is new.
    pub fn bind(&mut self, chunk: &Rc<Chunk>) -> Vec<Breakpoint> {
        let mut changed = Vec::new();
        if self.list.is_empty() {
            return changed;
        }
        let source = Source::of(chunk);
        for breakpoint in self
            .list
            .iter_mut()
            .filter(|breakpoint| breakpoint.source == source)
        {
            let resolution = resolve(chunk, breakpoint.line);
            let mut is_new = false;
            for (code, instruction) in resolution.iter().flat_map(|found| &found.sites) {
                let sites = self.sites.entry(Arc::as_ptr(code.proto()));
                let sites = sites.or_insert_with(|| Sites {
                    proto: Arc::downgrade(code.proto()),
                    list: Vec::new(),
                });
                if !sites.list.contains(&(*instruction, breakpoint.id)) {
                    sites.list.push((*instruction, breakpoint.id));
                    is_new = true;
                }
            }
            let status = match resolution {
                Ok(found) if is_new => Status::Bound { line: found.line },
                Err(reason) if breakpoint.status == Status::Pending => Status::Unverified(reason),
                _ => continue,
            };
            if status != breakpoint.status {
                breakpoint.status = status;
                changed.push(breakpoint.clone());
            }
        }
        // Waiting until the table has doubled makes this constant time for each chunk, on average.
        if self.sites.len() > 2 * self.survivors {
            self.sites.retain(|_, sites| sites.proto.strong_count() > 0);
            self.survivors = self.sites.len();
            self.sites.shrink_to(4 * self.survivors);
        }
        changed
    }

    /// The instructions of a function that have a breakpoint, and which.
    pub fn sites_in(&self, proto: &Proto) -> &[(InstructionIndex, BreakpointId)] {
        self.sites
            .get(&std::ptr::from_ref(proto))
            .map_or(&[], |sites| &sites.list)
    }

    /// The breakpoints at an instruction, in order of number.
    pub fn at(
        &mut self,
        proto: &Proto,
        instruction: InstructionIndex,
    ) -> impl Iterator<Item = &mut Breakpoint> {
        let sites = self.sites.get(&std::ptr::from_ref(proto));
        self.list.iter_mut().filter(move |breakpoint| {
            sites.is_some_and(|sites| sites.list.contains(&(instruction, breakpoint.id)))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use moonstep_vm::host::SystemHost;
    use moonstep_vm::{Event, Hook, Lua, Options, Paused, Verdict};

    use super::*;

    struct Binder(Rc<RefCell<Breakpoints>>);

    impl Hook for Binder {
        fn event(&mut self, event: Event, _: &mut Paused) -> Verdict {
            if let Event::Loaded(chunk) = event {
                self.0.borrow_mut().bind(&chunk);
            }
            Verdict::GoOn
        }
    }

    #[test]
    fn collected_chunks_are_forgotten() {
        let breakpoints = Rc::new(RefCell::new(Breakpoints::default()));
        breakpoints.borrow_mut().add(Source::file("made.lua"), 1);
        let mut lua = Lua::new(Box::new(SystemHost::new()), Options::default()).unwrap();
        lua.set_hook(Some(Box::new(Binder(Rc::clone(&breakpoints)))));
        let text = b"for i = 1, 1000 do load('return', '@made.lua') collectgarbage() end";
        lua.run(
            moonstep_vm::Source::Text {
                name: b"=test",
                text,
            },
            &[],
        )
        .unwrap();
        assert!((1..10).contains(&breakpoints.borrow().sites.len()));
    }
}
