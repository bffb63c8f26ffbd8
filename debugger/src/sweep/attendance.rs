//! Attending one worker while it runs: answering its claims, and ending it when it is due.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::claims::{Answer, Claim, Claims};
use super::reserve::Reserve;
use super::work::{Order, Word};
use crate::lock::lock;
use crate::worker::{Cause, Exit, GRACE_TIME, Messages, Received, Worker};

pub(super) const GLANCE_TIME: Duration = Duration::from_millis(20);
/// How long a worker gets to write out its journal and its files.
const STOP_TIME: Duration = Duration::from_millis(1500);

/// Which runs the sweep still wants.
#[derive(Clone, Copy)]
pub(super) struct Wishes {
    pub deadline: Instant,
    /// The inputs from here on are not wanted.
    pub end: usize,
    /// None is wanted any more.
    pub is_over: bool,
}

/// What the schedule shares with the threads that attend its runs.
pub(super) struct Commons {
    pub wishes: Mutex<Wishes>,
    pub claims: Claims,
    /// A run that others wait for is ended when only this is left. With none, the earlier input
    /// always comes first, and the later one waits or gives way.
    pub reserve: Option<Mutex<Reserve>>,
}

/// How a run has ended.
pub(super) struct Ending {
    pub exit: Exit,
    pub has_had_effect: bool,
    /// Without the time that it has waited for others.
    pub duration: Duration,
    pub is_out_of_time: bool,
    /// Whether it was ended before the limit, for the sake of runs that waited.
    pub is_cut_short: bool,
}

/// Why a run has no ending. It has had no effect.
pub(super) enum Lapse {
    /// The program cannot be started, for this reason.
    Refused(String),
    /// It has given way to another, and is to start again.
    GaveWay,
    /// Its turn at a file never came.
    KeptWaiting,
}

pub(super) struct Attendance<'a> {
    commons: &'a Commons,
    index: usize,
    worker: Worker,
    messages: Messages,
    /// It moves on by the time that the run waits.
    start: Instant,
    /// When it started, last had to wait, or had its first effect.
    turn_start: Instant,
    is_out_of_time: bool,
    is_cut_short: bool,
    has_had_effect: bool,
}

impl<'a> Attendance<'a> {
    pub fn new(commons: &'a Commons, index: usize, (worker, messages): (Worker, Messages)) -> Self {
        Self {
            commons,
            index,
            worker,
            messages,
            start: Instant::now(),
            turn_start: Instant::now(),
            is_out_of_time: false,
            is_cut_short: false,
            has_had_effect: false,
        }
    }

    pub fn worker(&self) -> &Worker {
        &self.worker
    }

    /// Leaves no process of the run's behind.
    pub fn await_end(&mut self) -> Result<Ending, Lapse> {
        let outcome = self.attend();
        self.worker.end();
        let has_given_way = matches!(outcome, Err(Lapse::GaveWay));
        if !self.commons.claims.release(self.index, has_given_way) {
            return Err(Lapse::GaveWay);
        }
        outcome.map(|exit| Ending {
            is_out_of_time: self.is_out_of_time || exit.cause == Cause::TimedOut,
            is_cut_short: self.is_cut_short,
            duration: self.start.elapsed(),
            exit,
            has_had_effect: self.has_had_effect,
        })
    }

    fn attend(&mut self) -> Result<Exit, Lapse> {
        let mut mending = None;
        let exit = loop {
            match self.messages.receive(Instant::now() + GLANCE_TIME) {
                Received::Message(Word::Claim(claim)) => {
                    if let Err(lapse) = self.grant(&claim) {
                        break self.give_up(lapse)?;
                    }
                }
                Received::Message(Word::Refusal(why)) => return Err(Lapse::Refused(why)),
                Received::Message(Word::Mending(exit)) => mending = Some(exit),
                Received::Message(Word::Ended(exit)) => return Ok(exit),
                Received::Closed => break Exit::of_process(self.worker.end()),
                Received::TimedOut => {}
            }
            if self.commons.reserve.is_none() && self.commons.claims.blocks_writer(self.index) {
                break self.give_up(Lapse::GaveWay)?;
            } else if let Some(exit) = self.reason_to_stop() {
                self.stop(&exit);
                break exit;
            }
        };
        Ok(mending.unwrap_or(exit))
    }

    /// A run that has had an effect must be reported as one that was run.
    fn give_up(&mut self, lapse: Lapse) -> Result<Exit, Lapse> {
        let exit = Exit::halted("still waiting for another run's files when the sweep ended");
        self.stop(&exit);
        self.is_out_of_time = true;
        self.has_had_effect.then_some(exit).ok_or(lapse)
    }

    fn is_wanted(&self, wishes: Wishes) -> bool {
        self.index < wishes.end && !wishes.is_over
    }

    fn reason_to_stop(&mut self) -> Option<Exit> {
        let wishes = *lock(&self.commons.wishes);
        if !self.is_wanted(wishes) {
            Some(Exit::abandoned())
        } else if Instant::now() > wishes.deadline + GRACE_TIME {
            Some(Exit::TIMED_OUT)
        } else if self.is_in_reserve(wishes.deadline) {
            (self.is_out_of_time, self.is_cut_short) = (true, true);
            let seconds = self.start.elapsed().as_secs_f64();
            Some(Exit::halted(&format!(
                "ended after {seconds:.2} s, to leave time for the runs that waited for it"
            )))
        } else {
            None
        }
    }

    /// Whether the time that is left belongs to runs that wait for this one.
    fn is_in_reserve(&self, deadline: Instant) -> bool {
        let (waiting, now) = (self.commons.claims.waiting_for(self.index), Instant::now());
        let left = deadline.saturating_duration_since(self.turn_start);
        (self.commons.reserve.as_ref()).is_some_and(|reserve| {
            waiting > 0 && now < deadline && deadline - now < lock(reserve).size(waiting, left)
        })
    }

    fn grant(&mut self, claim: &Claim) -> Result<(), Lapse> {
        loop {
            let asked = Instant::now();
            match self.commons.claims.ask(self.index, claim, GLANCE_TIME) {
                Answer::Granted => break,
                Answer::GiveWay => return Err(Lapse::GaveWay),
                Answer::Never => return Err(Lapse::KeptWaiting),
                Answer::NotYet => self.start += asked.elapsed(),
            }
            self.turn_start = Instant::now();
            let wishes = *lock(&self.commons.wishes);
            if !self.is_wanted(wishes) || Instant::now() >= wishes.deadline {
                return Err(Lapse::KeptWaiting);
            }
        }
        if claim.1.has_effect() && !self.has_had_effect {
            (self.has_had_effect, self.turn_start) = (true, Instant::now());
        }
        self.worker.send(&Order::Granted);
        Ok(())
    }

    /// Has the worker end by itself, so that nothing that it has buffered is lost.
    fn stop(&mut self, exit: &Exit) {
        self.worker.send(&Order::Stop(exit.as_last_row()));
        let deadline = Instant::now() + STOP_TIME;
        while let Received::<Word>::Message(_) = self.messages.receive(deadline) {}
    }
}

impl Exit {
    fn halted(reason: &str) -> Self {
        Self {
            code: None,
            cause: Cause::Halted(reason.to_owned()),
        }
    }

    pub(super) fn abandoned() -> Self {
        Self::halted("still running when the sweep ended")
    }
}
