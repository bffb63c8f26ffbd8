//! Variables, tables and evaluation.

use std::ops::Range;

use moonstep_vm::Value;

use super::Stopped;
use crate::completion::complete;
use crate::evaluation::{Access, Bound, first_result};
use crate::preview::Limits;
use crate::variables::{self, Entries, Root, is_standard};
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
        self.page(frame, &Path::expression("_ENV"), positions, |key, value| {
            !is_standard(key, value)
        })
    }

    /// A page of the table that a path from this frame leads to. Positions count from 0.
    pub fn entries(
        &mut self,
        frame: usize,
        path: &Path,
        positions: Range<usize>,
    ) -> Result<Page, Error> {
        self.page(frame, path, positions, |_, _| true)
    }

    fn page(
        &mut self,
        frame: usize,
        path: &Path,
        positions: Range<usize>,
        is_wanted: impl Fn(Value, Value) -> bool,
    ) -> Result<Page, Error> {
        fn open(value: Value) -> Result<Entries, Error> {
            let refusal = || {
                Error::Invalid(format!(
                    "a {} value has no entries",
                    value.lua_type().name()
                ))
            };
            value.as_table().map(Entries::of_table).ok_or_else(refusal)
        }
        if let Root::Expression(text) = &path.root {
            self.run(frame, Code::Expression(text), Access::ReadOnly)?;
        }
        let activation = self.lua_frame(frame)?.0.activation;
        let mut entries = match path.root {
            Root::Register(register) => open(activation.register(register).into())?,
            Root::Upvalue(index) => open(activation.function().upvalues().nth(index).into())?,
            Root::Varargs => Entries::of_values(activation.varargs()),
            Root::Expression(_) => open(first_result(self.paused))?,
        };
        for &position in &path.positions {
            entries = open(entries.value_at(position))?;
        }
        Ok(entries.page(self.paused, path, positions, is_wanted))
    }

    /// Runs code on a frame's own variables, and shows its results. No breakpoint fires in it. Code
    /// that only looks leaves no trace; whatever other code changes stays changed.
    pub fn evaluate(&mut self, frame: usize, code: Code) -> Result<Vec<String>, Error> {
        let outcome = self.run(frame, code, Access::Full);
        self.session.adopt_unknown(self.paused);
        outcome.map(|()| Limits::FULL.show_all(self.paused, self.paused.evaluated()))
    }

    /// The first value of a read-only expression, as for a hover.
    pub fn inspect(&mut self, frame: usize, expression: &[u8]) -> Result<Variable, Error> {
        self.run(frame, Code::Expression(expression), Access::ReadOnly)?;
        Ok(Variable::new(
            self.paused,
            printable(expression),
            first_result(self.paused),
            Path::expression(expression),
        ))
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
    pub fn complete(&self, frame: usize, text: &str) -> Completions {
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

    /// Leaves the results in [`Paused::evaluated`](moonstep_vm::Paused::evaluated).
    pub(super) fn run(&mut self, frame: usize, code: Code, access: Access) -> Result<(), Error> {
        Bound::new(&self.scope(frame)?, code)?.run(self.paused, access, self.session.budget())
    }
}
