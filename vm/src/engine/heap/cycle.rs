//! The incremental mode: a major collection whose marking is spread over steps.
//!
//! The program runs between steps, under the barrier that minor collections use. An object that was
//! looked into and then written to is set aside, and looked into again in the next *round*. Each
//! round has less to do than the one before, and once that stops being so the cycle ends as a minor
//! collection would. Nothing is freed before then, so a cycle can be given up at any time.

use super::tracer::{Scan, Tracer};
use super::{Heap, marks};
use crate::engine::object::{Gc, Header, StringObject};
use crate::engine::value::Raw;

/// The step multiplier counts objects. This is the tracer's work for one with a few fields.
const WORK_PER_OBJECT: usize = 8;
/// With less, a script could make objects faster than they are marked, and no cycle would end.
const MIN_STEP_MULTIPLIER: u16 = 25;
/// A step pays one part in this many of a large debt, so that one large request makes no long pause.
const INSTALMENTS: usize = 16;

#[derive(Clone)]
pub struct Cycle {
    /// How much of the worklist the last step left. The barrier has added the rest.
    unfinished: usize,
    scan: Option<Scan>,
    /// Marked objects that the next round must look into again.
    set_aside: Vec<Gc<Header>>,
    round_work: usize,
    last_round_work: usize,
    /// The bytes in use at the last step.
    bytes: usize,
    /// The bytes that were allocated until then, and that no step has paid for.
    debt: usize,
}

impl Cycle {
    pub fn list_bytes(&self) -> usize {
        size_of_val(&*self.set_aside)
    }

    /// Takes what the barrier has caught off the worklist, or an object that is written to all the
    /// time would take up every step.
    fn set_written_aside(&mut self, worklist: &mut Vec<Gc<Header>>) {
        // An unmarked one is looked into anyway, if it is ever reached.
        let is_unmarked = |object: &mut Gc<Header>| !marks::is_marked(object.address());
        (worklist.extract_if(self.unfinished.., is_unmarked)).for_each(drop);
        let written = worklist.len() - self.unfinished;
        if self.set_aside.try_reserve(written).is_ok() {
            self.set_aside.extend(worklist.drain(self.unfinished..));
        }
    }

    /// Does about `budget` work, and says whether it is time to end.
    fn advance(&mut self, tracer: &mut Tracer, budget: usize) -> bool {
        let is_round_over = tracer.advance(budget, &mut self.scan);
        let work = tracer.work();
        self.round_work += work;
        if !is_round_over || self.round_work > self.last_round_work / 2 {
            return is_round_over;
        }
        tracer.revisit(&mut self.set_aside);
        let is_round_over = tracer.advance(budget, &mut self.scan);
        (self.last_round_work, self.round_work) = (self.round_work, tracer.work() - work);
        is_round_over
    }
}

impl Heap {
    pub fn is_in_cycle(&self) -> bool {
        self.cycle.is_some()
    }

    /// Marks as much as allocating `bytes` pays for. It starts a cycle if need be, and may end it.
    #[inline(never)]
    pub(super) fn step(
        &mut self,
        bytes: usize,
        mode_key: Gc<StringObject>,
        roots: impl Iterator<Item = Raw>,
    ) {
        let debt = self.debt().saturating_sub(bytes);
        let mut cycle = self.cycle.take().unwrap_or_else(|| self.start_cycle());
        (cycle.bytes, cycle.debt) = (self.pages.bytes_in_use(), debt);
        cycle.set_written_aside(&mut self.pages.worklist);

        let multiplier = self.pace.tuning().step_multiplier.max(MIN_STEP_MULTIPLIER);
        let budget = bytes.saturating_mul(usize::from(multiplier) * WORK_PER_OBJECT);
        let mut tracer = Tracer::new(&mut self.pages, mode_key);
        roots.for_each(|root| tracer.mark(root));
        let is_over = cycle.advance(&mut tracer, budget.div_ceil(1024));
        let weak_tables = std::mem::take(&mut tracer.weak_keyed);
        tracer.end();
        cycle.unfinished = self.pages.worklist.len();
        // What they lose is known only at the end.
        weak_tables
            .into_iter()
            .for_each(|table| self.remember(table));

        if is_over {
            self.pages.worklist.append(&mut cycle.set_aside);
            self.remember_stray_upvalues();
            self.complete(true, mode_key, std::iter::empty());
        } else {
            self.cycle = Some(cycle);
            self.schedule_step();
        }
    }

    fn start_cycle(&mut self) -> Box<Cycle> {
        self.pages.note_gaps();
        self.pages.clear_marks();
        Box::new(Cycle {
            unfinished: 0,
            scan: None,
            set_aside: Vec::new(),
            round_work: 0,
            last_round_work: usize::MAX,
            bytes: 0,
            debt: 0,
        })
    }

    /// A thread writes to its open upvalues with no barrier, and may never be reached itself.
    fn remember_stray_upvalues(&mut self) {
        for index in 0..self.threads.all().len() {
            let thread = self.threads.all()[index];
            if !marks::is_marked(thread.address()) {
                (thread.all_open_upvalues())
                    .filter(|upvalue| marks::is_marked(upvalue.address()))
                    .for_each(|upvalue| self.remember(upvalue));
            }
        }
    }

    /// The bytes that were allocated since the last step, or since a cycle became due.
    fn unpaid_bytes(&self) -> usize {
        let since = (self.cycle.as_ref()).map_or(self.pace.major_threshold, |cycle| cycle.bytes);
        self.pages.bytes_in_use().saturating_sub(since)
    }

    fn debt(&self) -> usize {
        self.unpaid_bytes() + self.cycle.as_ref().map_or(0, |cycle| cycle.debt)
    }

    /// The bytes that the step which is due must pay for.
    pub(super) fn due_bytes(&self) -> usize {
        (self.debt() / INSTALMENTS).max(self.pace.tuning().step_bytes)
    }

    /// Sets the allowance in the middle of a cycle.
    pub(super) fn schedule_step(&mut self) {
        let step = (self.pace.tuning().step_bytes).saturating_sub(self.unpaid_bytes());
        self.allow(step, self.room_for_cycle());
    }
}
