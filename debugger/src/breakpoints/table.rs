//! The list of breakpoints, and the instructions that they are bound to.

use std::rc::Rc;
use std::sync::{Arc, Weak};

use moonstep_compiler::{InstructionIndex, Proto};
use moonstep_vm::inspect::{Chunk, FunctionCode, Guard, Mark, Paused};

use super::resolve::{is_named, resolve_functions, resolve_line};
use super::writers::Writers;
use super::{Attention, Breakpoint, Effect, Request, Resolution, Status, Tally, Target, Trigger};
use crate::chunks::view::{Line, View};
use crate::stack::frames::{Level, Marked};
use crate::{BreakpointId, Error, Source};

/// The most places that a function breakpoint lists.
const MAX_LOCATIONS: usize = 10;

/// The instructions of one function that breakpoints are bound to.
struct Sites {
    /// Lets the code go with its chunk, yet keeps its address from being used for other code.
    proto: Weak<Proto>,
    /// In order of breakpoint.
    list: Vec<Site>,
}

struct Site {
    instruction: InstructionIndex,
    id: BreakpointId,
    /// These are made when the program first gets here.
    trigger: Option<Trigger>,
    guard: Option<Rc<Guard>>,
}

/// Tells a function by where it is defined, which holds from one run to the next.
struct Definition {
    source: Source,
    lines: (u32, u32),
}

#[derive(Default)]
pub(crate) struct Breakpoints {
    /// In order of number.
    pub(super) list: Vec<Breakpoint>,
    /// One for each of those.
    pub(super) tallies: Vec<Tally>,
    pub attention: Attention,
    last_id: BreakpointId,
    sites: foldhash::HashMap<*const Proto, Sites>,
    writers: Writers,
    /// The functions that breakpoints name by a variable, and not as their definitions do.
    aliases: foldhash::HashMap<BreakpointId, Definition>,
}

fn position(list: &[Breakpoint], id: BreakpointId) -> Result<usize, Error> {
    list.binary_search_by_key(&id, |breakpoint| breakpoint.id)
        .map_err(|_| Error::NoSuchBreakpoint(id))
}

impl Breakpoints {
    pub fn all(&self) -> &[Breakpoint] {
        &self.list
    }

    pub fn get(&self, id: BreakpointId) -> Result<&Breakpoint, Error> {
        Ok(&self.list[position(&self.list, id)?])
    }

    pub fn get_mut(&mut self, id: BreakpointId) -> Result<&mut Breakpoint, Error> {
        position(&self.list, id).map(|position| &mut self.list[position])
    }

    pub fn with_tally(&mut self, id: BreakpointId) -> Result<(&mut Breakpoint, &mut Tally), Error> {
        let position = position(&self.list, id)?;
        Ok((&mut self.list[position], &mut self.tallies[position]))
    }

    /// Adds a request that has been checked. It is pending until chunks are bound.
    pub fn add(&mut self, request: Request) -> BreakpointId {
        self.last_id += 1;
        self.tallies.push(Tally::default());
        self.list.push(Breakpoint {
            id: self.last_id,
            request,
            status: Status::Pending,
            hits: 0,
            was_reached: false,
        });
        self.last_id
    }

    /// Has a function breakpoint bind to this function too.
    pub fn alias(&mut self, id: BreakpointId, code: &FunctionCode) {
        let lines = (code.proto().first_line, code.proto().last_line);
        self.aliases.insert(
            id,
            Definition {
                source: Source::of(code.chunk()),
                lines,
            },
        );
    }

    pub fn remove(&mut self, id: BreakpointId) -> Result<(), Error> {
        let position = position(&self.list, id)?;
        self.list.remove(position);
        self.tallies.remove(position);
        self.aliases.remove(&id);
        self.writers.forget(id);
        for sites in self.sites.values_mut() {
            sites.list.retain(|site| site.id != id);
        }
        Ok(())
    }

    /// Drops what was compiled from a request that has changed.
    pub fn recompile(&mut self, id: BreakpointId) {
        self.writers.forget(id);
        let sites = self.sites.values_mut().flat_map(|sites| &mut sites.list);
        for site in sites.filter(|site| site.id == id) {
            (site.trigger, site.guard) = (None, None);
        }
    }

    /// Keeps only the requests, for a new run.
    pub fn reset(&mut self) {
        self.sites.clear();
        self.writers = Writers::default();
        self.tallies.fill_with(Tally::default);
        self.attention = Attention::All;
        for breakpoint in &mut self.list {
            (breakpoint.hits, breakpoint.was_reached) = (0, false);
            if !matches!(breakpoint.status, Status::Gone(_)) {
                breakpoint.status = Status::Pending;
            }
        }
    }

    pub fn drop_dead_sites(&mut self) {
        self.sites.retain(|_, sites| sites.proto.strong_count() > 0);
        self.sites.shrink_to(2 * self.sites.len());
    }

    /// Binds the breakpoints from number `first` on in a chunk, and returns those whose status
    /// has changed.
    pub fn bind(&mut self, chunk: &Rc<Chunk>, view: &View, first: BreakpointId) -> Vec<Breakpoint> {
        let mut changed = Vec::new();
        let start = self
            .list
            .partition_point(|breakpoint| breakpoint.id < first);
        for breakpoint in &mut self.list[start..] {
            let id = breakpoint.id;
            let mut known = Vec::new();
            let resolution = match breakpoint.request.target {
                Target::Line {
                    ref source,
                    line: number,
                    column,
                } => {
                    let abbreviated =
                        || view.sources.iter().position(|own| source.abbreviates(own));
                    let Some(index) = view.index_of(source).or_else(abbreviated) else {
                        continue;
                    };
                    let line = Line {
                        source: index,
                        number,
                    };
                    let column = match column {
                        Some(units) if source.is_digest() => view.byte_column(line, units),
                        bytes => bytes,
                    };
                    resolve_line(chunk, view, line, column)
                }
                Target::Function(ref name) => {
                    if let Status::Bound(locations) = &breakpoint.status {
                        known.clone_from(locations);
                    }
                    let alias = self
                        .aliases
                        .get(&id)
                        .filter(|alias| alias.source == view.sources[Line::OWN]);
                    Ok(resolve_functions(chunk, view, |proto| {
                        is_named(proto, name)
                            || alias.is_some_and(|alias| {
                                alias.lines == (proto.first_line, proto.last_line)
                            })
                    }))
                }
                Target::Watch(_) => continue,
            };
            let status = match resolution {
                Ok(Resolution { locations, sites }) if !sites.is_empty() => {
                    for (code, instruction) in sites {
                        let sites = self.sites.entry(Arc::as_ptr(code.proto()));
                        let sites = sites.or_insert_with(|| Sites {
                            proto: Arc::downgrade(code.proto()),
                            list: Vec::new(),
                        });
                        sites.list.push(Site {
                            instruction,
                            id,
                            trigger: None,
                            guard: None,
                        });
                    }
                    for location in locations {
                        if known.len() < MAX_LOCATIONS && !known.contains(&location) {
                            known.push(location);
                        }
                    }
                    Status::Bound(known)
                }
                Err(reason) if breakpoint.status == Status::Pending => Status::Unverified(reason),
                _ => continue,
            };
            if status != breakpoint.status {
                breakpoint.status = status;
                changed.push(breakpoint.clone());
            }
        }
        changed
    }

    fn sites_in(&self, proto: &Proto) -> impl Iterator<Item = &Site> {
        let sites = self.sites.get(&std::ptr::from_ref(proto));
        sites.into_iter().flat_map(|sites| &sites.list)
    }

    pub fn is_bound_in(&self, id: BreakpointId, proto: &Proto) -> bool {
        self.sites_in(proto).any(|site| site.id == id)
    }

    /// The marks of the breakpoints that are heeded in a function.
    pub fn marks(&self, proto: &Proto) -> impl Iterator<Item = Mark> {
        let sites = self.sites_in(proto);
        sites.filter(|site| self.heeds(site.id)).map(|site| Mark {
            instruction: site.instruction,
            guard: site.guard.clone(),
        })
    }

    /// Visits those at a mark, in order of number.
    fn visit(
        &mut self,
        at: &Marked,
        mut visit: impl FnMut((&mut Breakpoint, &mut Tally), &mut Site),
    ) {
        let Some(sites) = self.sites.get_mut(&Arc::as_ptr(at.code.proto())) else {
            return;
        };
        for site in sites
            .list
            .iter_mut()
            .filter(|site| site.instruction == at.instruction)
        {
            let position = position(&self.list, site.id).expect("a site goes with its breakpoint");
            if self.attention.heeds(&self.list[position]) {
                visit(
                    (&mut self.list[position], &mut self.tallies[position]),
                    site,
                );
            }
        }
    }

    /// The program is resuming from this place, so it is no news that it never stopped here.
    pub fn stand_at(&mut self, at: &Marked) {
        self.visit(at, |(breakpoint, _), _| breakpoint.was_reached = true);
    }

    /// The program is passing a mark. Adds what comes of that to `effects`, and says whether the
    /// function has a new guard.
    pub fn pass(
        &mut self,
        at: &Marked,
        paused: &mut Paused,
        budget: u64,
        effects: &mut Vec<(BreakpointId, Effect)>,
    ) -> bool {
        let (mut has_new_guard, attention) = (false, self.attention);
        self.visit(at, |breakpoint, site| {
            let trigger = site.trigger.get_or_insert_with(|| {
                let trigger = Trigger::new(&breakpoint.0.request, paused, at.level(paused));
                site.guard = trigger.guard(&at.code);
                has_new_guard |= site.guard.is_some();
                trigger
            });
            match trigger.pull(breakpoint, attention, paused, at.address, budget) {
                Effect::Nothing => {}
                effect => effects.push((site.id, effect)),
            }
        });
        has_new_guard
    }

    /// What a watch does when this Lua frame writes.
    pub fn trigger_of_write(
        &mut self,
        id: BreakpointId,
        paused: &Paused,
        level: Level,
    ) -> Result<Rc<Trigger>, Error> {
        let request = &self.list[position(&self.list, id)?].request;
        Ok(self.writers.trigger(id, request, paused, level))
    }

    #[cfg(test)]
    pub fn function_count(&self) -> usize {
        self.sites.len()
    }
}
