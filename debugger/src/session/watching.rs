//! Arming watches, judging their writes, and ending them.

use moonstep_vm::inspect::{Binding, Paused, Value};

use super::locals::LEFT_SCOPE;
use super::{Notice, Session};
use crate::evaluation::{Bound, Code};
use crate::fields::{Field, Lookup, News, Seen};
use crate::stack::frames::{Level, Standing, innermost_lua};
use crate::stack::scope::Scope;
use crate::timeline::ASKED_WATCH;
use crate::tracker::Tracker;
use crate::watch_target::WatchTarget;
use crate::watches::{LocalWatch, watch_id};
use crate::{BreakpointId, Error, Position, Reason, Request, Status, Target, Write};

/// What a watch's text stands for in a frame.
pub(crate) enum Watched {
    Variable(Binding),
    /// Evaluates to the table and the key.
    Field(Bound, Lookup),
}

impl Watched {
    pub fn find(scope: &Scope, text: &str) -> Result<Self, Error> {
        match WatchTarget::parse(text)? {
            WatchTarget::Name(name) if scope.names().iter().any(|known| &**known == name) => scope
                .binding(name)
                .map(Self::Variable)
                .ok_or_else(|| Error::NotCaptured(name.to_owned())),
            field => Bound::new(scope, Code::Expression(field.table_and_key().as_bytes()))
                .map(|code| Self::Field(code, field.lookup())),
        }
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
            Watched::Field(code, lookup) => {
                code.look(paused, self.budget)?;
                self.add_field_watch(request, lookup, paused)?
            }
            Watched::Variable(variable) => {
                let level = standing.level_of(paused, &variable, &request.target.to_string())?;
                let id = self.breakpoints.add(request);
                let tracker = match variable {
                    Binding::Register(_, register) => Tracker::of_register(level, register),
                    Binding::Upvalue(_, index) => {
                        paused.watch_variable(watch_id(id), &variable);
                        Tracker::of_upvalue(paused, level, index)
                    }
                    _ => None,
                };
                let now = standing.position(paused);
                let watch = tracker.and_then(|tracker| LocalWatch::arm(id, paused, tracker, now));
                self.local_watches.extend(watch);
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
        lookup: Lookup,
        paused: &Paused,
    ) -> Result<BreakpointId, Error> {
        let (field, _) = evaluated_field(paused, self.budget, lookup)
            .map_err(|why| Error::Invalid(format!("cannot watch '{}': {why}", request.target)))?;
        let is_global = Some(field.table()) == Value::from(paused.globals()).serial()
            && global_of(&request).is_some();
        let id = self.breakpoints.add(request);
        self.follow_field(watch_id(id), field, paused);
        self.global_watches.extend(is_global.then_some(id));
        Ok(id)
    }

    /// With no frame to look in, a name is a global. It is armed as the program starts, is woken,
    /// or loads a chunk.
    pub(super) fn add_global_watch(&mut self, request: Request) -> Result<BreakpointId, Error> {
        if global_of(&request).is_none() {
            return Err(Error::Invalid(
                "only a global can be watched while no program is stopped".to_owned(),
            ));
        }
        let id = self.breakpoints.add(request);
        self.global_watches.push(id);
        self.has_unarmed_globals = true;
        Ok(id)
    }

    pub(crate) fn arm_global_watches(&mut self, paused: &mut Paused) {
        self.arm_awaited_watches(paused);
        if !std::mem::take(&mut self.has_unarmed_globals) {
            return;
        }
        for id in self.global_watches.clone() {
            if self.field_watch(watch_id(id)).is_some() {
                continue;
            }
            let watch = self
                .breakpoints
                .get_mut(id)
                .expect("a watch goes with its breakpoint");
            let (name, lookup) = global_of(&watch.request).expect("it is of a global");
            paused.unwatch_writes(watch_id(id));
            paused.watch_global(watch_id(id), name.as_bytes());
            watch.status = Status::Watching;
            let field = Field::new(paused, watch_id(id), self.budget, lookup);
            self.follow_field(watch_id(id), field, paused);
            // It was set with no program to refuse it for.
            if let Some(why) = self.field_watch(watch_id(id)).and_then(|it| it.refusal()) {
                self.forget_field(watch_id(id));
                paused.unwatch_writes(watch_id(id));
                self.set_status(id, Status::Unverified(why));
            }
        }
    }

    pub(super) fn end_watches_of_run(&mut self) {
        self.local_watches.clear();
        self.field_watches.clear();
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

    pub(super) fn declare_gone(&mut self, id: BreakpointId, why: &str) {
        self.set_status(id, Status::Gone(why.to_owned()));
    }

    fn set_status(&mut self, id: BreakpointId, status: Status) {
        let watch = self
            .breakpoints
            .get_mut(id)
            .expect("a watch goes with its breakpoint");
        // The user hears of it at the stop that a search ends in.
        if watch.status != status && self.timeline.seek.is_none() {
            watch.status = status;
            self.notices.push(Notice::Changed(watch.clone()));
        }
    }

    /// Applies a watch's condition, hit count and message, in the frame that wrote.
    pub(crate) fn judge_write(
        &mut self,
        id: BreakpointId,
        (old, new): News,
        standing: Standing,
        paused: &mut Paused,
    ) -> Option<Reason> {
        if self.awaited_watches.contains(&id) {
            self.arm_awaited_watch(id, paused);
            return None;
        }
        let attention = self.breakpoints.attention;
        let watch = self.breakpoints.get(id).ok()?;
        let (_, level) = innermost_lua(paused).filter(|_| attention.heeds(watch))?;
        let (address, level) = (level.address, Level { standing, ..level });
        let trigger = self.breakpoints.trigger_of_write(id, paused, level).ok()?;
        let (watch, tally) = self.breakpoints.with_tally(id).ok()?;
        let effect = trigger.pull((watch, tally), attention, paused, address, self.budget);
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

    /// Nothing tells of a variable that an error unwinds or the collector frees, so each stop looks.
    /// In the past, what was gone may be there again.
    pub(crate) fn review_watches(&mut self, now: Position, paused: &Paused) {
        self.end_lost_locals(now, paused);
        self.refresh_fields(paused);
        let all = self.breakpoints().iter();
        let watches = all.filter(|it| match it.status {
            Status::Gone(_) => self.timeline.log.is_some(),
            ref status => *status == Status::Watching,
        });
        let watches: Vec<_> = watches.map(|it| (it.id, it.status.clone())).collect();
        for (id, status) in watches {
            let local = self.local_watches.iter().find(|watch| watch.id == id);
            let places = paused.watched_places(watch_id(id));
            if local.is_some_and(|watch| !watch.is_dead)
                || paused.is_watching(watch_id(id))
                || places.iter().any(|it| it.serial() > paused.last_serial())
            {
                self.set_status(id, Status::Watching);
            } else if status == Status::Watching && local.is_some_and(|watch| !watch.is_shared) {
                self.declare_gone(id, LEFT_SCOPE);
            } else if status == Status::Watching {
                if self.timeline.log.is_none() {
                    paused.unwatch_writes(watch_id(id));
                }
                self.declare_gone(id, "what it watched has been collected");
            }
        }
    }
}

/// The field that a [`Watched::Field`] has just evaluated to and its value, or why it cannot be followed.
pub(crate) fn evaluated_field(
    paused: &Paused,
    budget: u64,
    lookup: Lookup,
) -> Result<(Field, Seen), String> {
    let mut values = paused.evaluated();
    let pair = values.next().zip(values.next());
    let (object, key) = pair.expect("two values were asked for");
    let kind = object.lua_type().name();
    let table = (object.as_table()).ok_or_else(|| format!("it is a field of a {kind} value"))?;
    #[expect(clippy::eq_op, reason = "a NaN is not equal to itself")]
    if key.is_nil() || key != key {
        return Err("no table has such a key".to_owned());
    }
    if !paused.is_programs(object) || !(paused.is_programs(key) || key.as_string().is_some()) {
        return Err("the expression makes a new object each time".to_owned());
    }
    paused.unwatch_writes(ASKED_WATCH);
    paused.watch_field(ASKED_WATCH, table, key);
    let field = Field::new(paused, ASKED_WATCH, budget, lookup);
    let seen = field.read(paused, ASKED_WATCH);
    paused.unwatch_writes(ASKED_WATCH);
    let seen = seen.ok_or("it is not of this program")?;
    field.refusal(&seen).map_or(Ok((field, seen)), Err)
}

/// The name of the global that a watch is for, and how that is read.
fn global_of(request: &Request) -> Option<(String, Lookup)> {
    let Target::Watch(text) = &request.target else {
        return None;
    };
    let target = WatchTarget::parse(text).ok()?;
    Some((target.global_name()?.to_owned(), target.lookup()))
}
