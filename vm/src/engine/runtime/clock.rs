//! Ticks: the measure of a run's progress.
//!
//! Calls and backward jumps count one each, and native code that can run long spends more. The
//! same program with the same inputs always counts the same, whichever loop runs it.

use std::time::Instant;

use crate::engine::api::{Event, Moment, Phase};
use crate::engine::error::{Error, Halt, Result};
use crate::engine::hints::unlikely;
use crate::engine::interpreter::{Pc, Step};
use crate::engine::machine::Machine;
use crate::engine::value::{Raw, SLOT_SIZE, Slot, Tag};
use crate::ticks::COPIED_PER_TICK;

/// The most ticks between two polls.
const POLL_INTERVAL: u64 = 10_000;
/// The same under a time limit.
const TIMED_POLL_INTERVAL: u64 = 200;
/// One tick can stand for a whole function, so where one is long, a time limit has polls come
/// sooner: within this many instructions.
const TIMED_POLL_INSTRUCTIONS: usize = 1 << 20;
/// The same while a pause waits for native code to return. It is prime, so as not to fall in step
/// with a loop.
const OVERDUE_POLL_INTERVAL: u64 = 211;
/// Copying this many values counts as one tick.
pub const VALUES_PER_TICK: usize = COPIED_PER_TICK / SLOT_SIZE;
/// An op copies fewer values than this one by one, and without counting them.
pub const MANY_VALUES: usize = 2 * VALUES_PER_TICK;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Clock {
    /// Counts down to the next poll, which comes once it is negative.
    pub fuel: isize,
    /// What the count of ticks will be when the fuel is zero.
    horizon: u64,
    /// The run halts once the count is past this.
    limit: u64,
    /// The run pauses at its first chance once the count is past this.
    pause: u64,
    /// The hook is called once the count is past this.
    alarm: u64,
    interval: u64,
    /// Counts the starts and ends of native code's own checks, which order the moments of a tick.
    pub checks: u32,
    /// In the first tick past the limit, the run goes on until there have been this many.
    pub limit_checks: u32,
    /// That of the event which the hook is being told of.
    pub phase: Phase,
    /// The moment of the stop, while the hook evaluates code.
    pub evaluating_at: Option<Moment>,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            fuel: 0,
            horizon: 0,
            limit: u64::MAX,
            pause: u64::MAX,
            alarm: u64::MAX,
            interval: POLL_INTERVAL,
            checks: 0,
            limit_checks: 0,
            phase: Phase::Writing,
            evaluating_at: None,
        }
    }
}

impl Clock {
    pub fn ticks(&self) -> u64 {
        self.horizon.wrapping_sub(self.fuel as u64)
    }

    /// Counts ticks, and leaves it to the next one to poll.
    #[inline(always)]
    pub fn count(&mut self, ticks: usize) {
        self.fuel -= ticks.min(i32::MAX as usize / 2) as isize;
    }

    /// Allows this many more ticks.
    pub fn limit_to(&mut self, ticks: u64) {
        self.limit = self.ticks().saturating_add(ticks);
        self.refuel();
    }

    fn is_past_limit(&self) -> bool {
        let ticks = self.ticks();
        ticks > self.limit && (ticks - 1 > self.limit || self.checks >= self.limit_checks)
    }

    pub fn pause_after(&mut self, ticks: u64) {
        self.pause = self.ticks().saturating_add(ticks);
        self.refuel();
    }

    /// Native code that has called back calls this as it ends, or a run that is nearly always in
    /// callbacks would hardly ever pause.
    #[inline(always)]
    pub fn hasten_pause(&mut self) {
        if unlikely(self.ticks() > self.pause) {
            self.poll_at_next_tick();
        }
    }

    pub(super) fn set_alarm(&mut self, tick: Option<u64>) {
        self.alarm = tick.map_or(u64::MAX, |tick| tick.saturating_sub(1));
        // As in `choose_poll_interval`, the next poll must not move away.
        if self.alarm < self.horizon {
            self.refuel();
        }
    }

    pub(super) fn has_alarm(&self) -> bool {
        self.alarm != u64::MAX
    }

    #[inline(always)]
    pub(super) fn is_alarm_due(&self) -> bool {
        self.ticks() > self.alarm
    }

    /// Has no poll come before the limit, so that none takes a Ctrl-C that is the program's.
    pub fn poll_only_at_limit(&mut self) {
        self.interval = isize::MAX as u64;
    }

    pub fn poll_at_next_tick(&mut self) {
        (self.horizon, self.fuel) = (self.ticks(), 0);
    }

    fn refuel(&mut self) {
        self.refuel_until(self.pause);
    }

    fn refuel_until(&mut self, pause: u64) {
        let now = self.ticks();
        let fuel = self
            .limit
            .min(pause)
            .min(self.alarm)
            .saturating_sub(now)
            .min(self.interval);
        self.fuel = fuel as isize;
        self.horizon = now + fuel;
    }
}

impl Machine {
    pub fn halt(&mut self, reason: Halt) -> Error {
        self.halt = reason;
        Error::Halted
    }

    #[inline(always)]
    pub fn spend(&mut self, ticks: usize) -> Result<()> {
        self.clock.count(ticks);
        if self.clock.fuel < 0 {
            self.poll(true)
        } else {
            Ok(())
        }
    }

    /// Spends the ticks for reading all of a value, if it is a long string.
    #[inline(always)]
    pub fn spend_on(&mut self, value: Raw) -> Result<()> {
        match value.as_string() {
            Some(string) if unlikely(value.tag == Tag::LongString) => {
                self.spend_in_op(string.length() / COPIED_PER_TICK)
            }
            _ => Ok(()),
        }
    }

    /// Counts long work in the middle of an op, where a limit may end it, but no hook may look.
    #[inline]
    pub fn spend_in_op(&mut self, ticks: usize) -> Result<()> {
        self.clock.count(ticks);
        if self.clock.fuel < 0 {
            self.check_limits()
        } else {
            Ok(())
        }
    }

    #[cold]
    fn poll(&mut self, is_in_native_work: bool) -> Result<()> {
        let (now, pause) = (self.clock.ticks(), self.clock.pause);
        let must_wait = now > pause && self.native_depth > 1;
        (self.clock).refuel_until(if must_wait {
            now + OVERDUE_POLL_INTERVAL - 1
        } else {
            pause
        });
        if self.stands_for.is_some() && self.trace_reader() {
            // A Ctrl-C is the program's.
            return self.check_fuel_and_time();
        }
        self.check_interrupt(is_in_native_work)
    }

    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.outside.deadline.set(deadline);
        self.outside.host.borrow_mut().set_deadline(deadline);
        self.choose_poll_interval();
    }

    /// Call it when the deadline changes, and when code is loaded.
    pub fn choose_poll_interval(&mut self) {
        let timed = (TIMED_POLL_INSTRUCTIONS / self.heap.longest_function.max(1)) as u64;
        self.clock.interval = match self.outside.deadline.get() {
            Some(_) => timed.min(TIMED_POLL_INTERVAL),
            None => POLL_INTERVAL,
        };
        // The next poll must never move away, or frequent calls of this would put it off for ever.
        if self.clock.fuel > self.clock.interval as isize {
            self.clock.refuel();
        }
    }

    /// Halts if the fuel or the time has run out. Call it after counting ticks.
    pub fn check_limits(&mut self) -> Result<()> {
        self.sound_alarm_blindly();
        self.check_fuel_and_time()
    }

    fn check_fuel_and_time(&mut self) -> Result<()> {
        if self.clock.is_past_limit() {
            return Err(self.halt(Halt::OutOfTicks));
        }
        if self
            .outside
            .deadline
            .get()
            .is_some_and(|deadline| Instant::now() >= deadline)
        {
            // Should native code drop this error, the next tick brings another.
            self.clock.interval = 0;
            self.clock.refuel();
            return Err(self.halt(Halt::TimedOut));
        }
        Ok(())
    }

    /// The same as a poll, for native code that waits for the host.
    pub fn check_around_wait(&mut self) -> Result<()> {
        self.clock.checks = self.clock.checks.saturating_add(1);
        self.check_interrupt(true)?;
        self.clock.checks = self.clock.checks.saturating_add(1);
        Ok(())
    }

    /// Checks the limits, and acts on a Ctrl-C, if the host has seen one: tells the hook, or else
    /// raises an error. The hook is also told of a wake.
    fn check_interrupt(&mut self, is_in_native_work: bool) -> Result<()> {
        self.sound_alarm(is_in_native_work)?;
        self.check_fuel_and_time()?;
        let event = if self.outside.host.borrow_mut().take_interrupt() {
            // An evaluation ends for good, or a `pcall` in it could keep the user waiting.
            if self.is_in_hook || self.stands_for.is_some() {
                return Err(self.halt(Halt::Abandoned));
            }
            if !self.has_hook() {
                return Err(self.raise_message(b"interrupted!"));
            }
            Event::Interrupted
        } else if self.has_hook() && self.take_wake() {
            Event::Woken
        } else {
            return Ok(());
        };
        self.notify_in(event, is_in_native_work)
    }

    pub(super) fn notify_in(&mut self, event: Event, is_in_native_work: bool) -> Result<()> {
        self.is_in_native_work = is_in_native_work;
        let outcome = self.notify(event, 0);
        self.is_in_native_work = false;
        outcome
    }

    /// Counts a tick, and goes on at `pc`, which is where the newest frame starts.
    pub fn tick_before(&mut self, pc: Pc) -> Step {
        self.frame.pc.set(pc);
        self.clock.fuel -= 1;
        if self.clock.fuel < 0 {
            self.poll_before(pc, Slot::NOWHERE)
        } else {
            Ok(pc)
        }
    }

    /// Polls between two ops. If no native code is waiting, all the run's state is in the machine,
    /// and it can pause.
    pub fn poll_before(&mut self, pc: Pc, _: Slot) -> Step {
        self.poll(false)?;
        if self.clock.ticks() > self.clock.pause && self.native_depth == 1 {
            return Err(self.halt(Halt::Paused));
        }
        Ok(pc)
    }
}
