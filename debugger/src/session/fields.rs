//! Following the watched fields, and the one that a `why` is about.

use moonstep_vm::inspect::{Paused, WatchId};

use super::Session;
use super::replaying::breakpoint_of;
use crate::BreakpointId;
use crate::fields::{Field, FieldWatch, News};
use crate::stack::frames::{Marked, Standing};
use crate::values::preview::Limits;

impl Session {
    /// Lets each of them act, and keeps the marks in step.
    pub(crate) fn update_fields(&mut self, mut act: impl FnMut(&mut FieldWatch)) {
        let mut remarked = Vec::new();
        for watch in &mut self.field_watches {
            act(watch);
            remarked.append(&mut watch.remarked);
        }
        self.mark_each(remarked);
    }

    pub(super) fn follow_field(&mut self, id: WatchId, field: Field, paused: &Paused) {
        self.forget_field(id);
        self.field_watches.push(FieldWatch::new(paused, id, field));
        self.update_fields(|watch| {
            if watch.id == id {
                watch.refresh(paused);
            }
        });
    }

    pub(crate) fn forget_field(&mut self, id: WatchId) {
        let index = self.field_watches.iter().position(|watch| watch.id == id);
        if let Some(watch) = index.map(|index| self.field_watches.remove(index)) {
            self.mark_each(watch.functions());
        }
    }

    pub(super) fn field_watch(&self, id: WatchId) -> Option<&FieldWatch> {
        self.field_watches.iter().find(|watch| watch.id == id)
    }

    /// The user or the collector may have changed what they read as, of which no watch hears.
    pub(crate) fn refresh_fields(&mut self, paused: &Paused) {
        let is_seeking = self.timeline.seek.is_some();
        self.update_fields(|watch| {
            if watch.seen().is_some() || !is_seeking {
                watch.refresh(paused);
            }
        });
    }

    /// What has come of the write that the machine tells a watch of, be it of a field or a variable.
    pub(crate) fn hear_write(&mut self, id: WatchId, paused: &Paused) -> Option<News> {
        // At the stop for one, the user may change what the others would read.
        self.update_fields(|watch| {
            let write = paused.pending_writes().find(|write| write.id == watch.id);
            if let Some(write) = write.filter(|_| watch.heard.is_none()) {
                watch.heard = Some(watch.hear(paused, write.values));
            }
        });
        if let Some(watch) = self.field_watches.iter_mut().find(|watch| watch.id == id) {
            return watch.heard.take().flatten();
        }
        let (old, new) = paused.pending_writes().next()?.values?;
        Some([old, new].map(|it| Limits::BRIEF.show(paused, it)).into())
    }

    /// The watched fields that the last instruction has changed by writing to a register.
    pub(super) fn fields_changed_at(
        &mut self,
        at: &Marked,
        paused: &Paused,
    ) -> Vec<(BreakpointId, News)> {
        let mut changes = Vec::new();
        self.update_fields(|watch| {
            changes.extend(watch.arrive(at, paused).map(|it| (watch.id, it)))
        });
        let changes = changes
            .into_iter()
            .filter_map(|(id, news)| match breakpoint_of(id) {
                Some(id) => Some((id, news)),
                None => {
                    self.see_write(news, Standing::arriving(at), paused);
                    None
                }
            });
        changes.collect()
    }
}
