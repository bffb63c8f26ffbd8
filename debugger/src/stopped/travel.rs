//! Setting out for another moment, and keeping the past from being changed.

use moonstep_vm::inspect::{Context, Phase};

use super::Stopped;
use crate::evaluation::Bound;
use crate::session::{Watched, evaluated_field};
use crate::stack::frames::Level;
use crate::timeline::{Change, Goal, Lines, Plan, Question, Sequel};
use crate::tracker::Tracker;
use crate::{Back, Error, Position, Resume, SourceLine, Travel, printable};

impl Stopped<'_, '_> {
    /// When the program is stopped.
    pub fn position(&self) -> Position {
        self.position
    }

    /// Whether it has been further than this, and so can only be looked at.
    pub fn is_past(&self) -> bool {
        self.session.timeline.is_past(self.now())
    }

    /// Plans a travel, which starts when the front end resumes with the answer. It ends in one stop.
    pub fn travel(&mut self, travel: Travel) -> Result<Resume, Error> {
        self.plan = Some(self.plan_for(travel, self.position)?);
        Ok(Resume::Travel)
    }

    /// Plans to show `start` the oldest moment, replay all since, and come back to this stop.
    pub(crate) fn review(&mut self, start: Box<dyn FnOnce(&Context)>) -> Result<Resume, Error> {
        self.session.timeline.history()?;
        self.plan = Some(Plan::Review(start));
        Ok(Resume::Travel)
    }

    pub(crate) fn context(&self) -> &Context {
        self.paused
    }

    pub(crate) fn take_plan(&mut self) -> Option<Plan> {
        self.plan.take()
    }

    /// Where the machine is, which may be a little after the write that the stop is shown at.
    fn now(&self) -> Position {
        self.standing.position(self.paused)
    }

    /// Plans the rest of a search that the user began at `origin`.
    pub(crate) fn plan_sequel(&mut self, sequel: Sequel, origin: Position) -> Result<Plan, Error> {
        let goal = match sequel {
            Sequel::Caller => self.caller_of(0).map_or(Goal::Step, Goal::Statement),
            Sequel::Declarer(question) => Goal::Write(*question),
            Sequel::Travel(travel) => return self.plan_for(travel, origin),
        };
        let limit = Position::of(self.paused);
        Ok(Plan::Search { goal, limit })
    }

    fn plan_for(&mut self, travel: Travel, limit: Position) -> Result<Plan, Error> {
        let history = self.session.timeline.history()?;
        let goal = match travel {
            Travel::Goto(target) => {
                let newest = self.session.timeline.newest.map(|it| it.position);
                return Plan::goto(target, history, newest.unwrap_or(self.now()));
            }
            Travel::Why { frame, expression } => Goal::Write(self.question(frame, &expression)?),
            Travel::Back(Back::Continue) => Goal::Nothing,
            Travel::Back(Back::Into) => Goal::Step,
            Travel::Back(Back::Over) => {
                let (level, code) = self.lua_frame(self.innermost_lua_frame())?;
                Goal::Line(Lines::of(level, code, &self.session.views))
            }
            Travel::Back(Back::Out { frame }) => {
                self.levels().nth(frame).ok_or(Error::NoSuchFrame(frame))?;
                let own = self.levels().skip(frame).find_map(follow);
                let caller = self.caller_of(frame).map(Goal::Statement);
                caller.or(own.map(Goal::Birth)).unwrap_or(Goal::Step)
            }
        };
        Ok(Plan::Search { goal, limit })
    }

    /// The nearest of the user's own functions that waits for a frame.
    fn caller_of(&self, frame: usize) -> Option<Tracker> {
        let mut callers = self.levels().skip(frame + 1);
        follow(callers.find(|&level| self.session.is_users_own(level))?)
    }

    fn question(&mut self, frame: usize, text: &str) -> Result<Question, Error> {
        let (question, is_first_value) = match self.repeated_question(frame, text) {
            Some(repeated) => repeated,
            None => (self.new_question(frame, text)?, false),
        };
        if is_first_value || question.is_born_at(self.paused, self.now()) {
            let expression = question.expression;
            let refusal =
                format!("'{expression}' got its first value here; step back to its source");
            return Err(Error::Invalid(refusal));
        }
        Ok(question)
    }

    /// The question that has led to this stop, if `text` asks it again, and whether its answer was
    /// a first value. The names in it may mean something else here, or nothing.
    fn repeated_question(&mut self, frame: usize, text: &str) -> Option<(Question, bool)> {
        let answer = self.session.timeline.answer.as_ref()?;
        let has_left_frame = self.selected != self.paused.running_thread().id()
            || frame > self.innermost_lua_frame();
        if has_left_frame || answer.question.expression != printable(text.trim()) {
            return None;
        }
        let question = answer.question.clone().repeated(answer.writer);
        let is_first_value = answer.is_first_value;
        // After `copy.price = item.price`, the user follows the value to this line's `item`.
        let is_another_field = self.line_mentions(frame, &question.expression)
            && (self.new_question(frame, text)).is_ok_and(|new| new.field != question.field);
        (!is_another_field).then_some((question, is_first_value))
    }

    fn line_mentions(&self, frame: usize, expression: &str) -> bool {
        let location = self.frame(frame).ok().and_then(|frame| frame.location);
        let lines = location.and_then(|it| self.list(frame, it.line..=it.line).ok());
        let is_in_name = |it: char| it.is_ascii_alphanumeric() || it == '_';
        lines.into_iter().flatten().any(|SourceLine { text, .. }| {
            text.match_indices(expression).any(|(start, _)| {
                !text[..start].ends_with(is_in_name)
                    && !text[start + expression.len()..].starts_with(is_in_name)
            })
        })
    }

    fn new_question(&mut self, frame: usize, text: &str) -> Result<Question, Error> {
        match Watched::find(&self.scope(frame)?, text)? {
            Watched::Field(code, lookup) => {
                code.look(self.paused, self.session.budget())?;
                let (field, seen) = evaluated_field(self.paused, self.session.budget(), lookup)
                    .map_err(|why| {
                        Error::Invalid(format!("cannot trace '{}': {why}", printable(text)))
                    })?;
                Ok(Question::of_field(text, field, &seen, self.position))
            }
            Watched::Variable(variable) => {
                let level = self.standing.level_of(self.paused, &variable, text)?;
                Ok(Question::of_variable(text, self.paused, &variable, level))
            }
        }
    }

    /// Whether an evaluation has changed the program since the last call.
    pub fn take_has_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    /// Runs code that changes the program, and has every replay do the same.
    pub(super) fn change(&mut self, code: Bound) -> Result<(), Error> {
        if self.is_past() {
            return Err(Error::InThePast);
        }
        let mut allowance = self.session.budget().into();
        let outcome = code.change(self.paused, allowance);
        match outcome {
            Err(Error::InNativeWork) => return outcome,
            Err(Error::Interrupted) => allowance = self.paused.reached(),
            _ => {}
        }
        self.has_changed = true;
        let position = self.now();
        self.session.notice_captures(position, self.paused);
        self.session.refresh_fields(self.paused);
        let timeline = &self.session.timeline;
        if timeline.log.is_some() {
            let is_write = position.phase() == Some(Phase::Writing);
            let change = Change {
                position,
                code,
                allowance,
                is_kept: false,
                watched: is_write.then(|| (timeline.written.clone(), timeline.trail.open_since)),
                landmark: timeline.landmark(self.paused),
            };
            self.session.timeline.changes.push(change);
        }
        outcome
    }
}

fn follow(level: Level) -> Option<Tracker> {
    Some(Tracker::of_activation(level, level.activation.code()?))
}
