//! Variables, tables and evaluation.

use std::ops::Range;

use super::Stopped;
use crate::evaluation::{Access, Bound, Compiled, first_result};
use crate::values::completion::complete;
use crate::values::entries::fingerprint;
use crate::values::path::{Key, Root};
use crate::values::preview::Limits;
use crate::values::variables;
use crate::watch_target::WatchTarget;
use crate::{Code, Completions, DisplayId, Error, Page, Path, Variable, printable};

/// A display, and what it now comes to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Displayed {
    /// Its number.
    pub id: DisplayId,
    /// Its expression.
    pub expression: String,
    /// Previews of its values, with commas between.
    pub value: Result<String, Error>,
}

impl Stopped<'_, '_> {
    /// A frame's live locals, the oldest first, and then `...` if it has any values.
    pub fn locals(&self, frame: usize) -> Result<Vec<Variable>, Error> {
        let (level, code) = self.lua_frame(frame)?;
        Ok(variables::locals(self.paused, level, &code))
    }

    /// The outer variables that a frame's function captured.
    pub fn upvalues(&self, frame: usize) -> Result<Vec<Variable>, Error> {
        let (level, code) = self.lua_frame(frame)?;
        Ok(variables::upvalues(self.paused, level, &code))
    }

    /// A page of the globals that a frame sees, without those of the standard library. All of them
    /// are the [`entries`](Self::entries) of `_ENV`.
    pub fn globals(&mut self, frame: usize, positions: Range<usize>) -> Result<Page, Error> {
        let path = self.path_to_globals(frame)?;
        self.entries(frame, &path, positions)
    }

    pub(crate) fn path_to_globals(&self, frame: usize) -> Result<Path, Error> {
        Ok(Path::globals(self.scope(frame)?.names()))
    }

    /// Runs code on a frame's own variables, and shows its results. No breakpoint fires in it. Code
    /// that only looks leaves no trace; whatever other code changes stays changed.
    pub fn evaluate(
        &mut self,
        frame: impl Into<Option<usize>>,
        code: Code,
    ) -> Result<Vec<String>, Error> {
        self.run_freely(frame, code)?;
        Ok(Limits::FULL.show_all(self.paused, self.paused.evaluated()))
    }

    /// Like [`evaluate`](Self::evaluate), with the results as one list, in lines that are broken to
    /// fit `width` columns. There are none if there are no results.
    pub fn evaluate_to_lines(
        &mut self,
        frame: usize,
        code: Code,
        width: usize,
    ) -> Result<Vec<String>, Error> {
        self.run_freely(frame, code)?;
        Ok(Limits::FULL.show_list(self.paused, self.paused.evaluated(), width))
    }

    /// Like [`evaluate`](Self::evaluate), with the results as one variable that can be opened. What
    /// code has made by changing the program stays alive for the rest of the stop.
    pub fn execute(
        &mut self,
        frame: impl Into<Option<usize>>,
        code: Code,
    ) -> Result<Variable, Error> {
        let shown = self.evaluate(frame, code)?;
        let (Code::Expression(text) | Code::Line(text)) = code;
        let count = self.paused.evaluated().count();
        if count != 1 {
            let root = (count > 1).then(|| self.root_of_results(text));
            return Ok(Variable::of_values(printable(text), &shown, count, root));
        }
        Ok(Variable {
            value: shown.concat(),
            ..self.first_result(text, None)
        })
    }

    /// Gives a variable or a field the value of an expression, and returns that value.
    pub fn assign(
        &mut self,
        frame: impl Into<Option<usize>>,
        target: &str,
        value: &str,
    ) -> Result<Variable, Error> {
        WatchTarget::parse_assignable(target)?;
        Compiled::check_expression(value)?;
        let code = format!("(function(...) {target} = ...; return ... end)(({value}))");
        self.run_freely(frame, Code::Expression(code.as_bytes()))?;
        Ok(self.first_result(code.as_bytes(), Some(target)))
    }

    /// The first value of a read-only expression, as for a hover. But `...` names all its values.
    pub fn inspect(
        &mut self,
        frame: impl Into<Option<usize>>,
        expression: &[u8],
    ) -> Result<Variable, Error> {
        self.run(frame, Code::Expression(expression), Access::ReadOnly)?;
        let count = self.paused.evaluated().count();
        if expression.trim_ascii() == b"..." && count > 1 {
            let shown = Limits::BRIEF.show_all(self.paused, self.paused.evaluated());
            return Ok(Variable::of_varargs(&shown, count));
        }
        Ok(self.first_result(expression, None))
    }

    /// The same with up to a million characters of the value, as for a clipboard.
    pub fn inspect_fully(
        &mut self,
        frame: impl Into<Option<usize>>,
        expression: &[u8],
    ) -> Result<Variable, Error> {
        let variable = self.inspect(frame, expression)?;
        let value = match variable.kind {
            "..." => Limits::WHOLE
                .show_all(self.paused, self.paused.evaluated())
                .join(", "),
            _ => Limits::WHOLE.show(self.paused, first_result(self.paused)),
        };
        Ok(Variable { value, ..variable })
    }

    fn run_freely(&mut self, frame: impl Into<Option<usize>>, code: Code) -> Result<(), Error> {
        let outcome = self.run(frame, code, Access::Full);
        self.session.adopt_unknown(self.paused);
        outcome
    }

    /// How to find the results of `code`, which has just run, again.
    fn root_of_results(&mut self, code: &[u8]) -> Root {
        let kept = self.paused.keep_evaluated();
        kept.inspect(|_| self.session.timeline.changes.keep_last());
        let again = || Root::Results {
            code: code.to_vec(),
            fingerprint: Some(fingerprint(self.paused, self.paused.evaluated())),
        };
        kept.map_or_else(again, Root::Kept)
    }

    /// The first result of `code`, which has just run, and has put it in `holder` if there is one.
    fn first_result(&mut self, code: &[u8], holder: Option<&str>) -> Variable {
        let is_table = first_result(self.paused).as_table().is_some();
        let root = is_table.then(|| self.root_of_results(code));
        // Code that has changed the program is no name for its result.
        let repeatable = str::from_utf8(code)
            .ok()
            .filter(|_| matches!(root, Some(Root::Results { .. })));
        let expression = holder.or(repeatable).and_then(indexable);
        let path = || Path::from(root.expect("it is a table")).child(Key::Integer(1));
        let name = printable(holder.map_or(code, str::as_bytes));
        Variable::new(
            self.paused,
            name,
            first_result(self.paused),
            expression,
            path,
        )
    }

    /// Evaluates every display in a frame, read-only.
    pub fn displayed(&mut self, frame: usize) -> Vec<Displayed> {
        let displays = self.displays().to_vec().into_iter().map(|display| {
            let outcome = self.run(
                frame,
                Code::Expression(display.expression.as_bytes()),
                Access::ReadOnly,
            );
            Displayed {
                id: display.id,
                expression: printable(display.expression),
                value: outcome.map(|()| {
                    Limits::BRIEF
                        .show_all(self.paused, self.paused.evaluated())
                        .join(", ")
                }),
            }
        });
        displays.collect()
    }

    /// The variables or fields that could finish `text` in a frame. A native frame has only globals.
    pub fn complete(&self, frame: impl Into<Option<usize>>, text: &str) -> Completions {
        let scope = self.scope(frame).ok();
        let names = scope.as_ref().map_or_else(Vec::new, |scope| scope.names());
        // Only a variable that the text goes on from needs its value.
        let value = |name: &str| self.paused.variable(&scope.as_ref()?.binding(name)?);
        let variables: Vec<_> = names
            .iter()
            .map(|name| {
                (
                    &**name,
                    text.contains(&**name).then(|| value(name)).flatten().into(),
                )
            })
            .collect();
        complete(
            self.paused,
            value("_ENV").unwrap_or(self.paused.globals().into()),
            &variables,
            text,
        )
    }

    /// Leaves the results in [`Paused::evaluated`](moonstep_vm::inspect::Paused::evaluated).
    pub(super) fn run(
        &mut self,
        frame: impl Into<Option<usize>>,
        code: Code,
        access: Access,
    ) -> Result<(), Error> {
        let code = Bound::new(&self.scope(frame)?, code)?;
        match code.look(self.paused, self.session.budget()) {
            Err(Error::RefusedWrite | Error::RefusedCall) if access == Access::Full => {
                self.change(code)
            }
            // The program's own heap collects.
            Err(Error::RefusedMemory) if access == Access::Full && !self.is_past() => {
                self.change(code)
            }
            outcome => outcome,
        }
    }
}

/// One expression, in parentheses unless it is a variable or a field.
fn indexable(text: &str) -> Option<String> {
    if WatchTarget::parse_assignable(text).is_ok() {
        return Some(text.trim().to_owned());
    }
    let enclosed = format!("({text})");
    let is_one = Compiled::check_expression(text).and(Compiled::check_expression(&enclosed));
    is_one.ok().map(|()| enclosed)
}
