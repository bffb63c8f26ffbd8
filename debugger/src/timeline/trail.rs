//! A sketch of the whole run, by which a search passes over what it need not replay.

use std::ops::Range;

use moonstep_vm::inspect::{Paused, Thread, ThreadId};

use crate::tracker::Owner;

/// The trail takes at most this share of the history's budget, and this many stretches.
const BUDGET_SHARE: usize = 32;
const MAX_STRETCHES: usize = 1 << 16;

/// The run between two pauses.
#[derive(Clone)]
pub(crate) struct Stretch {
    pub ticks: Range<u64>,
    /// The serial number of the newest object at its end.
    last_serial: u64,
    /// For the main thread and the running one, the depth of the deepest activation that lasted
    /// through it. Those beneath that did not run.
    survivors: [Option<(ThreadId, usize)>; 2],
    /// Whether a breakpoint, a watch or an error stopped the program.
    pub has_stop: bool,
    /// How many slices it stands for.
    weight: u32,
}

#[derive(Default)]
pub(crate) struct Trail {
    stretches: Vec<Stretch>,
    /// Where the stretch that has yet to end began.
    pub open_since: u64,
    pub has_stop: bool,
    /// How many slices a new stretch takes in, less one. It doubles when the trail is full.
    stride: u32,
}

impl Stretch {
    fn survivor(&self, owner: Owner) -> Option<(usize, usize)> {
        let Owner::At(thread, depth) = owner else {
            return None;
        };
        let mut survivors = self.survivors.iter().flatten();
        let (_, deepest) = survivors.find(|survivor| survivor.0 == thread)?;
        Some((*deepest, depth.frames()))
    }

    /// Whether one activation stood in this place throughout.
    pub fn has_kept(&self, owner: Owner) -> bool {
        (self.survivor(owner)).is_some_and(|(deepest, own)| deepest >= own)
    }

    /// Whether that activation also waited for one call throughout.
    pub fn has_held_up(&self, owner: Owner) -> bool {
        (self.survivor(owner)).is_some_and(|(deepest, own)| deepest > own)
    }

    fn absorb(&mut self, next: &Self) {
        (self.ticks.end, self.last_serial) = (next.ticks.end, next.last_serial);
        self.has_stop |= next.has_stop;
        self.weight += next.weight;
        for (own, other) in self.survivors.iter_mut().zip(next.survivors) {
            let both = own.zip(other).filter(|(own, other)| own.0 == other.0);
            *own = both.map(|(own, other)| own.min(other));
        }
    }
}

impl Trail {
    /// The program has paused in the present.
    pub fn extend(&mut self, paused: &Paused, budget: usize) {
        let (main, running) = (paused.main_thread(), paused.running_thread());
        let stretch = Stretch {
            ticks: self.open_since..paused.ticks(),
            last_serial: paused.last_serial(),
            survivors: [Some(main), (running.id() != main.id()).then_some(running)]
                .map(|thread| survivor(paused, thread?)),
            has_stop: std::mem::take(&mut self.has_stop),
            weight: 1,
        };
        self.open_since = paused.ticks();
        match self.stretches.last_mut() {
            Some(last) if last.weight <= self.stride => last.absorb(&stretch),
            _ => self.stretches.push(stretch),
        }
        let room = MAX_STRETCHES.min(budget / BUDGET_SHARE / size_of::<Stretch>());
        if self.stretches.len() >= room {
            let pairs = self.stretches.chunks(2).map(|pair| {
                let mut both = pair[0].clone();
                pair[1..].iter().for_each(|next| both.absorb(next));
                both
            });
            self.stretches = pairs.collect();
            self.stride = self.stride.saturating_mul(2).saturating_add(1);
        }
    }

    pub fn drop_before(&mut self, tick: u64) {
        let count = (self.stretches).partition_point(|stretch| stretch.ticks.end <= tick);
        self.stretches.drain(..count);
    }

    pub fn size(&self) -> usize {
        self.stretches.capacity() * size_of::<Stretch>()
    }

    /// A tick by which the object with this serial number had not been made.
    pub fn tick_before(&self, serial: u64) -> u64 {
        let index = (self.stretches).partition_point(|stretch| stretch.last_serial < serial);
        (self.stretches.get(index)).map_or(self.open_since, |stretch| stretch.ticks.start)
    }

    /// The last of the ticks before `end` that a search must scan, up to `length` of them.
    pub fn last_window(
        &self,
        end: u64,
        length: impl FnOnce(u64) -> u64,
        can_skip: impl Fn(&Stretch) -> bool,
    ) -> Range<u64> {
        let count = (self.stretches).partition_point(|stretch| stretch.ticks.start < end);
        let mut earlier = self.stretches[..count].iter().rev().peekable();
        let mut end = end;
        while let Some(stretch) = earlier.next_if(|it| end <= it.ticks.end && can_skip(it)) {
            end = stretch.ticks.start;
        }
        let start = end.saturating_sub(length(end));
        let mut within = earlier.take_while(|stretch| start < stretch.ticks.end);
        let skipped = within.find(|stretch| can_skip(stretch));
        skipped.map_or(start, |stretch| stretch.ticks.end)..end
    }
}

/// Flags a thread's activations, and finds the deepest that an earlier pause has flagged.
fn survivor(paused: &Paused, thread: Thread) -> Option<(ThreadId, usize)> {
    let mut activations = paused.activations(thread);
    let deepest = activations.find(|activation| {
        let was_flagged = activation.is_flagged();
        activation.flag();
        was_flagged
    });
    deepest.map(|activation| (thread.id(), activation.depth().frames()))
}
