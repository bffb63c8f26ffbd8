//! Arming watches, judging their writes, and ending them.

use moonstep_vm::inspect::{Binding, Paused};

use super::events::Flow;
use super::{Notice, Session};
use crate::breakpoints::Trigger;
use crate::evaluation::{Access, Bound, Code};
use crate::frames::{Level, Marked, Standing, innermost_lua, levels_in};
use crate::scope::Scope;
use crate::watch_target::WatchTarget;
use crate::watches::{LocalWatch, Write, watch_id};
use crate::{BreakpointId, Error, Frontend, Reason, Request, Status, Target};

/// What a watch's text stands for in a frame.
pub(crate) enum Watched {
    Variable(Binding),
    /// Evaluates to the table and the key.
    Field(Bound),
}

impl Watched {
    pub fn find(scope: &Scope, text: &str) -> Result<Self, Error> {
        let (table, key) = match WatchTarget::parse(text)? {
            WatchTarget::Name(name) if scope.is_read_only(name) => {
                return Err(Error::Invalid(format!(
                    "'{name}' is constant, and nothing can write to it"
                )));
            }
            WatchTarget::Name(name) if scope.names().iter().any(|known| &**known == name) => {
                return scope
                    .binding(name)
                    .map(Self::Variable)
                    .ok_or_else(|| Error::NotCaptured(name.to_owned()));
            }
            WatchTarget::Name(name) => ("_ENV", format!("'{name}'")),
            WatchTarget::Field { table, key } => (table, key),
        };
        Bound::new(
            scope,
            Code::Expression(format!("({table}\n), ({key}\n)").as_bytes()),
        )
        .map(Self::Field)
    }
}

impl Session {
    /// `standing` is that of the innermost frame.
    pub(crate) fn add_watch(
        &mut self,
        request: Request,
        watched: Watched,
        standing: Standing,
        paused: &mut Paused,
    ) -> Result<BreakpointId, Error> {
        let id = match watched {
            Watched::Field(code) => {
                code.run(paused, Access::ReadOnly, self.budget)?;
                self.add_field_watch(request, paused)?
            }
            Watched::Variable(variable) => {
                let (Binding::Register(address, _) | Binding::Upvalue(address, _)) = variable
                else {
                    return Err(Error::Invalid(format!(
                        "nothing can write to '{}'",
                        request.target
                    )));
                };
                let level = paused
                    .thread(address.thread)
                    .and_then(|thread| levels_in(paused, thread).nth(address.level));
                let mut level = level.expect("a binding is of a frame that exists");
                if address.level == 0 && address.thread == paused.running_thread().id() {
                    level.standing = standing;
                }
                let id = self.breakpoints.add(request);
                self.local_watches.extend(match variable {
                    Binding::Register(_, register) => LocalWatch::arm(id, paused, level, register),
                    Binding::Upvalue(_, index) => LocalWatch::arm_upvalue(id, paused, level, index),
                    _ => None,
                });
                id
            }
        };
        self.breakpoints.get_mut(id)?.status = Status::Watching;
        Ok(id)
    }

    /// The table and the key have just been evaluated.
    fn add_field_watch(
        &mut self,
        request: Request,
        paused: &Paused,
    ) -> Result<BreakpointId, Error> {
        let mut values = paused.evaluated();
        let (object, key) = values
            .next()
            .zip(values.next())
            .expect("two values were asked for");
        let refuse =
            |why: &str| Error::Invalid(format!("cannot watch '{}': {why}", request.target));
        let kind = object.lua_type().name();
        let table = object
            .as_table()
            .ok_or_else(|| refuse(&format!("it is a field of a {kind} value")))?;
        #[expect(clippy::eq_op, reason = "a NaN is not equal to itself")]
        if key.is_nil() || key != key {
            return Err(refuse("no table has such a key"));
        }
        if !paused.is_programs(object) || !(paused.is_programs(key) || key.as_string().is_some()) {
            return Err(refuse("the expression makes a new object each time"));
        }
        let is_global = object == paused.globals().into() && global_name(&request).is_some();
        let id = self.breakpoints.add(request);
        paused.watch_field(watch_id(id), table, key);
        self.global_watches.extend(is_global.then_some(id));
        Ok(id)
    }

    /// With no frame to look in, a name is a global. It is armed when the next chunk loads.
    pub(super) fn add_global_watch(&mut self, request: Request) -> Result<BreakpointId, Error> {
        if global_name(&request).is_none() {
            return Err(Error::Invalid(
                "only a global can be watched while no program is stopped".to_owned(),
            ));
        }
        let id = self.breakpoints.add(request);
        self.global_watches.push(id);
        self.has_unarmed_globals = true;
        Ok(id)
    }

    pub(super) fn arm_global_watches(&mut self, paused: &Paused) {
        if !std::mem::take(&mut self.has_unarmed_globals) {
            return;
        }
        for &id in &self.global_watches {
            let watch = self
                .breakpoints
                .get_mut(id)
                .expect("a watch goes with its breakpoint");
            paused.watch_global(
                watch_id(id),
                global_name(&watch.request)
                    .expect("it is of a global")
                    .as_bytes(),
            );
            watch.status = Status::Watching;
        }
    }

    pub(super) fn end_watches_of_run(&mut self) {
        self.local_watches.clear();
        self.has_unarmed_globals = true;
        for id in self.armed_watches() {
            if !self.global_watches.contains(&id) {
                self.declare_gone(id, "it belonged to an earlier run");
            }
        }
    }

    fn armed_watches(&self) -> Vec<BreakpointId> {
        let armed = self
            .breakpoints()
            .iter()
            .filter(|watch| watch.status == Status::Watching);
        armed.map(|watch| watch.id).collect()
    }

    fn declare_gone(&mut self, id: BreakpointId, why: &str) {
        let watch = self
            .breakpoints
            .get_mut(id)
            .expect("a watch goes with its breakpoint");
        watch.status = Status::Gone(why.to_owned());
        self.notices.push(Notice::Changed(watch.clone()));
    }

    /// Applies a watch's condition, hit count and message, in the frame that wrote.
    pub(super) fn judge_write(
        &mut self,
        id: BreakpointId,
        (old, new): (String, String),
        standing: Standing,
        paused: &mut Paused,
    ) -> Option<Reason> {
        let Ok(watch) = self.breakpoints.get_mut(id) else {
            // It was deleted, perhaps while there was no program to tell.
            paused.unwatch_writes(watch_id(id));
            return None;
        };
        let (_, level) = innermost_lua(paused).filter(|_| watch.request.is_enabled)?;
        let (trigger, address) = (
            Trigger::new(&watch.request, paused, Level { standing, ..level }),
            level.address,
        );
        let effect = trigger.pull(watch, paused, address, self.budget);
        let expression = watch.request.target.to_string();
        self.settle(vec![(id, effect)]).map(|reason| match reason {
            Reason::Breakpoint(_) => Reason::Watch(Write {
                id,
                expression,
                old,
                new,
            }),
            failure => failure,
        })
    }

    /// Stops for each write to a register that the last instruction made.
    pub(super) fn finish_local_writes(
        &mut self,
        at: &Marked,
        paused: &mut Paused,
        frontend: &mut dyn Frontend,
    ) -> Flow {
        let watches = self.local_watches.iter_mut();
        let writes: Vec<_> = watches
            .filter_map(|watch| Some((watch.id, watch.finish_write(at, paused)?)))
            .collect();
        for (id, (instruction, old, new)) in writes {
            let standing = Standing::After(instruction);
            if let Some(reason) = self.judge_write(id, (old, new), standing, paused) {
                self.stop(reason, standing, paused, frontend)?;
            }
        }
        Flow::Continue(())
    }

    /// Ends the watches whose variables have left their registers, or will if the instruction `is_next`.
    pub(super) fn pass_local_watches(&mut self, at: &Marked, paused: &Paused, is_next: bool) {
        if !self.local_watches.is_empty() {
            self.end_local_watches(paused, |watch| !watch.pass(at, paused, is_next));
        }
    }

    /// Nothing tells of a variable that an error unwinds or the collector frees, so each stop looks.
    pub(super) fn end_lost_watches(&mut self, paused: &Paused) {
        self.end_local_watches(paused, |watch| !watch.has_owner(paused));
        for id in self.armed_watches() {
            if !paused.is_watching(watch_id(id))
                && self.local_watches.iter().all(|watch| watch.id != id)
            {
                paused.unwatch_writes(watch_id(id));
                self.declare_gone(id, "what it watched has been collected");
            }
        }
    }

    fn end_local_watches(
        &mut self,
        paused: &Paused,
        has_ended: impl FnMut(&mut LocalWatch) -> bool,
    ) {
        for watch in self
            .local_watches
            .extract_if(.., has_ended)
            .collect::<Vec<_>>()
        {
            watch.disarm(paused);
            self.mark(&watch.code);
            if !watch.is_shared {
                self.declare_gone(watch.id, "the variable has left its scope");
            }
        }
    }
}

fn global_name(request: &Request) -> Option<&str> {
    let Target::Watch(text) = &request.target else {
        return None;
    };
    match WatchTarget::parse(text) {
        Ok(WatchTarget::Name(name)) => Some(name),
        _ => None,
    }
}
