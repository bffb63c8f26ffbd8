//! Finding a table again that has been shown.

use std::ops::Range;

use moonstep_vm::inspect::Value;

use super::Stopped;
use crate::evaluation::{Access, first_result};
use crate::values::entries::{Entries, MAX_PAGE, fingerprint};
use crate::values::path::Root;
use crate::{Code, Error, Page, Path};

impl Stopped<'_, '_> {
    /// Up to a thousand entries of the table that a path from this frame leads to. Positions count
    /// from 0. The entries have no expressions once the table's own has come to mean something else.
    pub fn entries(
        &mut self,
        frame: impl Into<Option<usize>>,
        path: &Path,
        positions: Range<usize>,
    ) -> Result<Page, Error> {
        let end = positions.end.min(positions.start.saturating_add(MAX_PAGE));
        self.all_entries(frame.into(), path, positions.start..end)
    }

    /// The same with no limit, in one walk of the table.
    pub(crate) fn all_entries(
        &mut self,
        frame: Option<usize>,
        path: &Path,
        positions: Range<usize>,
    ) -> Result<Page, Error> {
        let path = &self.respell(frame, path);
        let rerun = self.rerun(frame, &path.root);
        let followed = rerun.and_then(|()| self.follow(frame, path));
        let entries = match (followed, path.serial) {
            (followed, None) => followed?,
            (Ok(Entries::Table(table)), serial) if Value::from(table).serial() == serial => {
                Entries::Table(table)
            }
            (_, Some(serial)) => {
                let gone = Error::Gone("the program no longer has this table");
                Entries::Table(self.paused.find_table(serial).ok_or(gone)?)
            }
        };
        Ok(entries.page(self.paused, path, positions))
    }

    fn respell(&mut self, frame: Option<usize>, path: &Path) -> Path {
        let Some(prefix) = path.prefix().filter(|_| path.serial.is_some()) else {
            return path.clone();
        };
        let outcome = self.run(frame, Code::Expression(prefix.as_bytes()), Access::ReadOnly);
        let value = first_result(self.paused);
        let holds =
            outcome.is_ok() && self.paused.is_programs(value) && value.serial() == path.serial;
        path.clone().spelled(holds.then(|| prefix.to_owned()))
    }

    fn rerun(&mut self, frame: Option<usize>, root: &Root) -> Result<(), Error> {
        let Root::Results {
            code,
            fingerprint: shown,
        } = root
        else {
            return Ok(());
        };
        self.run(frame, Code::Line(code), Access::ReadOnly)?;
        if shown.is_some_and(|shown| shown != fingerprint(self.paused, self.paused.evaluated())) {
            return Err(Error::Gone(
                "what this was made from has changed since; evaluate it again",
            ));
        }
        Ok(())
    }

    /// A root of results must have just been run.
    fn follow(&self, frame: Option<usize>, path: &Path) -> Result<Entries<'_>, Error> {
        fn open(value: Value) -> Result<Entries, Error> {
            let kind = value.lua_type().name();
            let refusal = || Error::Invalid(format!("a {kind} value has no entries"));
            value.as_table().map(Entries::Table).ok_or_else(refusal)
        }
        let activation = self.scope(frame)?.level().activation;
        let start = match path.root {
            Root::Register(register) => open(activation.register(register).into())?,
            Root::Upvalue(index) => open(activation.function().upvalues().nth(index).into())?,
            Root::Varargs => Entries::Values(activation.varargs().collect()),
            Root::Results { .. } => Entries::Values(self.paused.evaluated().collect()),
            Root::Kept(kept) => Entries::Values(self.paused.kept(kept).collect()),
        };
        (path.keys.iter()).try_fold(start, |entries, key| open(entries.get(key)))
    }
}
