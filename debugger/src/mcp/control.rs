//! The actions on a launched run.

use std::time::Duration;

use super::actions::Motion;
use super::answer::{Answer, Finding, RunState, Status};
use super::bounds::json_length;
use super::journals::summarize;
use super::messages::{Command, Look, Stopping};
use super::movement::Movement;
use super::run::{Patience, Run, State};
use super::situation::Stops;
use super::stops::Cause;
use super::tools::Call;
use super::{Refusal, breakpoints};

/// How long a running program gets to send its latest counts. It may be waiting for a child.
const CATCH_UP_TIME: Duration = Duration::from_millis(200);

/// How long `wait` gives a stopped program to be moved by another call.
const STILL_TIME: Duration = Duration::from_secs(1);

/// How many frames or variables an answer has by default.
const DEFAULT_ITEMS: usize = 50;

/// How many bytes of output an answer has by default, and at most.
const OUTPUT_BYTES: (usize, usize) = (4000, 16_000);

const BUSY: &str = "the program is busy, perhaps with a child process, and will take the call up afterwards; wait, or terminate the run";

impl Run {
    pub fn catch_up(&self, patience: Patience) {
        if self.state().phase == RunState::Running {
            self.ask(Command::CatchUp, patience.for_time(CATCH_UP_TIME));
        }
    }

    /// However little time the call has, a worker that is not busy gets enough to reply.
    fn order(&self, command: Command, mut patience: Patience) -> Result<Finding, Refusal> {
        // It may have been cancelled during an earlier order of the same call.
        if patience.is_cancelled() {
            return Err("the call was cancelled".to_owned());
        }
        patience.deadline = (patience.deadline).max(patience.for_time(STILL_TIME).deadline);
        self.ask(command, patience).ok_or(BUSY)?
    }

    fn since(&self, call: &Call) -> Result<Option<u64>, Refusal> {
        match (call.arguments.since, self.state().sequence) {
            (Some(since), latest) if since.0 > latest => Err(format!(
                "since: give the sequence of an earlier answer, from 0 to {latest}"
            )),
            (since, _) => Ok(since.map(|since| since.0)),
        }
    }

    pub fn status(&self, call: &Call) -> Result<Answer, Refusal> {
        self.catch_up(call.patience);
        Ok(self.situation(Stops::Since(self.since(call)?), call.patience))
    }

    pub fn wait(&self, call: &Call) -> Result<Answer, Refusal> {
        let given = self.since(call)?;
        let since = given.unwrap_or(self.state().told.0);
        let has_news = |state: &State| state.sequence > since;
        let is_moving = |state: &State| has_news(state) || state.phase == RunState::Running;
        let mut briefly = call.patience.for_time(STILL_TIME);
        briefly.deadline = briefly.deadline.min(call.patience.deadline);
        if given.is_some() {
            drop(self.wait_until(briefly, is_moving));
        }
        let is_moving = is_moving(&self.state());
        if is_moving {
            return Ok(self.await_stop(since, call.patience));
        }
        let mut answer = self.situation(Stops::Since(given), call.patience);
        if given.is_some() && answer.run_state == RunState::Stopped {
            answer.status = Status::Timeout;
            answer.summary = format!("nothing new: the program is still {}", answer.summary);
        }
        Ok(answer)
    }

    /// Answers with the stops after `since`, once there is one or the program has ended.
    pub fn await_stop(&self, since: u64, patience: Patience) -> Answer {
        drop(self.wait_until(patience, |state| state.sequence > since));
        self.catch_up(patience);
        let mut answer = self.situation(Stops::Since(Some(since)), patience);
        if answer.sequence <= since && answer.run_state == RunState::Running {
            answer.status = Status::Timeout;
        }
        if answer.run_state == RunState::Exited {
            summarize(self, &mut answer);
        }
        answer
    }

    pub fn terminate(&self, call: &Call) -> Answer {
        self.end("on request");
        self.situation(Stops::Untold, call.patience)
    }

    pub fn pause(&self, call: &Call) -> Result<Answer, Refusal> {
        let (phase, since) = self.state().moment();
        if phase != RunState::Running {
            return Ok(self.situation(Stops::Since(None), call.patience));
        }
        self.ask(Command::Pause, call.patience);
        let mut answer = self.await_stop(since, call.patience);
        if answer.status == Status::Timeout {
            answer.summary = BUSY.to_owned();
        }
        Ok(answer)
    }

    pub fn make_move(&self, motion: Motion, call: &Call) -> Result<Answer, Refusal> {
        let Call { arguments, .. } = call;
        let position = arguments.position()?.map(|position| position.to_string());
        if motion == Motion::Why {
            self.return_to_error(call)?;
        }
        let movement = Movement {
            motion,
            frame: arguments.frame(),
            operand: position
                .or(arguments.expression.clone())
                .unwrap_or_default(),
        };
        let since = self.start_moving(movement, call.patience)?;
        let mut answer = self.await_stop(since, call.patience);
        if answer.stops.iter().any(|stop| stop.reason == Cause::Stayed) {
            answer.status = Status::Error;
        }
        Ok(answer)
    }

    /// Returns the sequence that the move starts from.
    fn start_moving(&self, movement: Movement, patience: Patience) -> Result<u64, Refusal> {
        let since = self.still()?;
        let outcome = self.order(Command::Move(movement), patience);
        // A search from the end says that it is under way only when it is asked.
        if outcome.as_ref().is_err_and(|refusal| refusal == BUSY) {
            self.ask(Command::CatchUp, patience.for_time(CATCH_UP_TIME));
            if self.still() != Ok(since) {
                return Ok(since);
            }
        }
        outcome.map(|_| since)
    }

    /// The sequence, unless the program is running. It would take up a command at its next stop,
    /// which the caller has yet to see.
    fn still(&self) -> Result<u64, Refusal> {
        match self.state().moment() {
            (RunState::Running, _) => Err(super::debuggee::RUNNING.to_owned()),
            (_, sequence) => Ok(sequence),
        }
    }

    /// A question about a program that has crashed is about the moment of the crash.
    fn return_to_error(&self, call: &Call) -> Result<(), Refusal> {
        let Some(position) = self.state().fatal_error() else {
            return Ok(());
        };
        let movement = Movement {
            motion: Motion::Goto,
            frame: None,
            operand: position.to_string(),
        };
        let since = self.start_moving(movement, call.patience)?;
        drop(self.wait_until(call.patience, |state| state.sequence > since));
        Ok(())
    }

    pub fn set_breakpoints(&self, call: &Call) -> Result<Answer, Refusal> {
        let Call { arguments, .. } = call;
        if arguments.breakpoints.is_none() && arguments.stop_on_exceptions.is_none() {
            let advice = "give all that are wanted, such as [{\"file\": \"main.lua\", \"line\": 12}], or [] for none";
            return Err(format!("setBreakpoints needs 'breakpoints': {advice}"));
        }
        let check = |given| breakpoints::check(given, &self.project, &self.program);
        let stopping = Stopping {
            breakpoints: arguments.breakpoints.as_deref().map(check).transpose()?,
            exceptions: arguments.stop_on_exceptions,
            frame: arguments.frame(),
        };
        self.order(Command::Configure(stopping), call.patience)?;
        let mut answer = self.situation(Stops::Untold, call.patience);
        let verified = answer.breakpoints.iter().filter(|it| it.verified).count();
        answer.summary = format!(
            "breakpoints: {}, of which {verified} verified",
            answer.breakpoints.len()
        );
        if matches!(answer.run_state, RunState::Stopped | RunState::Exited) && !answer.stale {
            answer.next_step = "Call debug_control continue, or reverseContinue.".to_owned();
        }
        Ok(answer)
    }

    fn look(&self, look: Look, call: &Call) -> Result<Answer, Refusal> {
        self.return_to_error(call)?;
        self.still()?;
        let finding = self.order(Command::Look(look), call.patience)?;
        Ok(self.situation(Stops::Untold, call.patience).with(finding))
    }

    pub fn stack(&self, call: &Call) -> Result<Answer, Refusal> {
        self.look(Look::Stack(call.arguments.window(DEFAULT_ITEMS)), call)
    }

    pub fn variables(&self, call: &Call) -> Result<Answer, Refusal> {
        let look = Look::Variables {
            frame: call.arguments.frame(),
            table: call.arguments.expression.clone(),
            window: call.arguments.window(DEFAULT_ITEMS),
        };
        self.look(look, call)
    }

    pub fn evaluate(&self, call: &Call) -> Result<Answer, Refusal> {
        let look = Look::Evaluate {
            frame: call.arguments.frame(),
            code: call.arguments.expression.clone().unwrap_or_default(),
        };
        self.look(look, call)
    }

    pub fn output(&self, call: &Call) -> Answer {
        let mut length = call
            .arguments
            .window(OUTPUT_BYTES.0)
            .limit
            .min(OUTPUT_BYTES.1);
        let output = self.worker.output();
        let total = output.total();
        let (start, (text, range)) = loop {
            let start =
                (call.arguments.start).map_or(total.saturating_sub(length as u64), |it| it.0);
            let read = output.read(start, length);
            // Escapes can make it several times as long.
            if json_length(&read.0) <= OUTPUT_BYTES.1 * 5 / 4 {
                break (start, read);
            }
            length /= 2;
        };
        drop(output);

        if !call.patience.is_cancelled() {
            self.state().told.1 = total;
        }
        let mut finding = Finding::new(format!(
            "bytes {} to {} of the {total} that the launched run has written",
            range.start, range.end
        ));
        if range.start > start.saturating_add(char::MAX.len_utf8() as u64) {
            finding
                .notes
                .push("the output before that is no longer kept".to_owned());
        }
        let more = format!("For more, call this again with start {}.", range.end);
        let finding = finding
            .with("output", text)
            .then((range.end < total).then_some(more));
        self.situation(Stops::Untold, call.patience).with(finding)
    }
}
