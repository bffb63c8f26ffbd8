//! Scopes, and the children of a scope or a value.
//!
//! A client takes an answer for all that it has asked for, so none is ever cut short. A table that
//! would have too many rows has ranges as its indexed children, and those open in the same way.
//! Which children it has depends on its size and on the client, and never on the request.

use std::ops::Range;

use dap::requests::{ScopesArguments, VariablesArguments};
use dap::responses::{ScopesResponse, VariablesResponse};
use dap::types::{
    self, Scope, ScopePresentationhint, VariablePresentationHint, VariablePresentationHintKind,
    VariablesArgumentsFilter as Filter,
};

use super::client::Client;
use super::references::{Contents, FrameOf, MAX_REFERENCES, Thing};
use super::stack::{limit, offset};
use super::values::top_frame;
use crate::dap::message::{Answer, Failure, body};
use crate::values::entries::MAX_PAGE;
use crate::{Ending, Error, Path, Size, Stop, Stopped, Variable, printable};

/// The most indexed rows for a client that pages. Each may need a reference.
const MAX_PAGED_ROWS: usize = 1_000_000;

/// The most for a client that cannot page, and so has to draw all that it gets.
const MAX_UNPAGED_ROWS: usize = 10_000;

/// Which of the entries of a scope or a value its children stand for. The indexed ones come first.
struct Rows {
    indexed: Range<usize>,
    /// How many entries each indexed child stands for. Above 1, they are ranges.
    span: usize,
    named: usize,
}

impl Rows {
    const ALL_NAMED: Self = Self {
        indexed: 0..0,
        span: 1,
        named: usize::MAX,
    };

    /// Those of a table of this size, or of a range of it.
    fn of(size: Size, range: Option<Range<usize>>, pages: bool) -> Self {
        // Clients page only through what is indexed, so many fields count as that.
        let has_many_fields = size.fields >= MAX_PAGE;
        let end = size.items + if has_many_fields { size.fields } else { 0 };
        let (indexed, named) = match range {
            Some(range) => (range.start.min(end)..range.end.min(end), 0),
            None => (0..end, size.total() - end),
        };
        let most = if pages {
            MAX_PAGED_ROWS
        } else {
            MAX_UNPAGED_ROWS
        };
        let span = match indexed.len() {
            count if count <= most => 1,
            count => MAX_PAGE.pow((count - 1).ilog(MAX_PAGE)),
        };
        Self {
            indexed,
            span,
            named,
        }
    }

    fn indexed_count(&self) -> usize {
        self.indexed.len().div_ceil(self.span)
    }

    /// The position of the first entry that a row stands for, or else the end.
    fn position(&self, row: usize) -> usize {
        match row.checked_sub(self.indexed_count()) {
            None => self.indexed.start + row * self.span,
            Some(past) => self.indexed.end + past.min(self.named),
        }
    }
}

impl Client {
    pub(super) fn scopes(&mut self, arguments: ScopesArguments, program: &mut Stopped) -> Answer {
        let (frame, _) = self.references.get(arguments.frame_id, program)?;
        let number = frame.real_number()?;
        let mut scopes = Vec::new();
        if program.frame(number)?.location.is_some() {
            let path = program.path_to_globals(number)?;
            // An `_ENV` that is no table fails only its own scope, once that is opened.
            let size = program.entries(number, &path, 0..0).map(|it| it.size);
            let rows = Rows::of(size.unwrap_or_default(), None, self.dialect.pages);
            let globals = Thing::Value(Contents { path, range: None });
            let locals = Some(ScopePresentationhint::Locals);
            for (name, thing, presentation_hint, rows) in [
                ("Locals", Thing::Locals, locals, None),
                ("Upvalues", Thing::Upvalues, None, None),
                ("Globals", globals, None, Some(&rows)),
            ] {
                scopes.push(Scope {
                    name: name.to_owned(),
                    presentation_hint,
                    indexed_variables: rows.map(|rows| rows.indexed_count() as i64),
                    named_variables: rows.map(|rows| rows.named as i64),
                    variables_reference: self.references.add(frame, thing)?.into(),
                    ..Scope::default()
                });
            }
        }
        Ok(body(ScopesResponse { scopes }))
    }

    pub(super) fn variables(
        &mut self,
        arguments: VariablesArguments,
        stop: &Stop,
        program: &mut Stopped,
    ) -> Answer {
        let reference = arguments.variables_reference;
        let (frame, thing) = self.references.get(reference, program)?;
        let mut size = Size::default();
        let rows = match &thing {
            Thing::Value(Contents { path, range }) => {
                // An edit may have changed its size since it was shown.
                size = match program.entries(frame.number, path, 0..0) {
                    Err(Error::Gone(reason)) => return self.show_gone(reason, &arguments),
                    page => page?.size,
                };
                Rows::of(size, range.clone(), self.dialect.pages)
            }
            _ => Rows::ALL_NAMED,
        };
        let indexed = rows.indexed_count();
        let mut wanted = match arguments.filter {
            Some(Filter::Indexed) => 0..indexed,
            Some(Filter::Named) => indexed..usize::MAX,
            None => 0..usize::MAX,
        };
        if self.dialect.pages {
            let start = wanted.start.saturating_add(offset(arguments.start)?);
            wanted = start..wanted.end.min(start.saturating_add(limit(arguments.count)));
        }

        let mut variables = Vec::new();
        match thing {
            Thing::Locals if frame == top_frame(stop) => {
                if let Some(ending) = stop.ending.as_ref().and_then(show_ending) {
                    variables.extend(wanted.contains(&0).then_some(ending));
                    wanted = wanted.start.saturating_sub(1)..wanted.end.saturating_sub(1);
                }
            }
            Thing::Value(Contents { path, .. }) if rows.span > 1 => {
                for row in wanted.start..wanted.end.min(indexed) {
                    let range = rows.position(row)..rows.position(row + 1);
                    variables.push(self.range(frame, path.clone(), size, range)?);
                }
                wanted.start = wanted.start.max(indexed);
            }
            _ => {}
        }
        let positions = rows.position(wanted.start)..rows.position(wanted.end.max(wanted.start));
        for variable in self.page(reference, positions, program)? {
            variables.push(self.show(frame, variable)?);
        }
        Ok(body(VariablesResponse { variables }))
    }

    /// A reference must last for its whole stop, so one whose table is gone has a row that says so.
    fn show_gone(&self, reason: &str, arguments: &VariablesArguments) -> Answer {
        let row = types::Variable {
            name: "(gone)".to_owned(),
            value: reason.to_owned(),
            ..types::Variable::default()
        };
        let is_skipped = matches!(arguments.filter, Some(Filter::Indexed))
            || (self.dialect.pages && offset(arguments.start)? > 0);
        let variables = Vec::from_iter((!is_skipped).then_some(row));
        Ok(body(VariablesResponse { variables }))
    }

    /// A row that holds the entries at these positions.
    fn range(
        &mut self,
        frame: FrameOf,
        path: Path,
        size: Size,
        positions: Range<usize>,
    ) -> Result<types::Variable, Failure> {
        let name = format!("[{}..{}]", positions.start + 1, positions.end);
        let range = Some(positions);
        Ok(types::Variable {
            name,
            presentation_hint: Some(VariablePresentationHint {
                kind: Some(VariablePresentationHintKind::Virtual),
                ..VariablePresentationHint::default()
            }),
            ..self.expandable(frame, Contents { path, range }, size)?
        })
    }

    /// Some of what a reference holds, under the names that the client knows them by.
    fn page(
        &mut self,
        reference: i64,
        positions: Range<usize>,
        program: &mut Stopped,
    ) -> Result<Vec<Variable>, Failure> {
        let (frame, thing) = self.references.get(reference, program)?;
        let cut = |all: Vec<Variable>| {
            let named = mark_shadowed(all).into_iter();
            named.skip(positions.start).take(positions.len()).collect()
        };
        let page: Vec<_> = match thing {
            Thing::Frame => return Err(format!("the reference {reference} is a frame's").into()),
            Thing::Locals => cut(program.locals(frame.real_number()?)?),
            Thing::Upvalues => cut(program.upvalues(frame.real_number()?)?),
            Thing::Value(it) => {
                program
                    .all_entries(frame.number, &it.path, positions)?
                    .entries
            }
        };
        let names = page.iter();
        let names = names.map(|variable| (variable.name.clone(), variable.expression.clone()));
        self.references.note(reference, names);
        Ok(page)
    }

    pub(super) fn show(
        &mut self,
        frame: FrameOf,
        variable: Variable,
    ) -> Result<types::Variable, Failure> {
        let shape = match variable.path {
            Some(path) => self.expandable(frame, Contents { path, range: None }, variable.size)?,
            None => types::Variable::default(),
        };
        Ok(types::Variable {
            name: variable.name,
            value: variable.value,
            type_field: (self.dialect.shows_types).then(|| variable.kind.to_owned()),
            evaluate_name: variable.expression,
            ..shape
        })
    }

    fn expandable(
        &mut self,
        frame: FrameOf,
        contents: Contents,
        size: Size,
    ) -> Result<types::Variable, Failure> {
        let rows = Rows::of(size, contents.range.clone(), self.dialect.pages);
        Ok(types::Variable {
            indexed_variables: Some(rows.indexed_count() as i64),
            named_variables: Some(rows.named as i64),
            variables_reference: self.references.add(frame, Thing::Value(contents))?.into(),
            ..types::Variable::default()
        })
    }

    /// The frame and the expression of what goes by `name` in a scope or a value.
    pub(super) fn member(
        &mut self,
        reference: i64,
        name: &str,
        program: &mut Stopped,
    ) -> Result<(FrameOf, String), Failure> {
        let (frame, thing) = self.references.get(reference, program)?;
        let mut all = 0..MAX_REFERENCES;
        if let Thing::Value(Contents { path, range }) = thing {
            all = range.unwrap_or(all);
            if program.entries(frame.number, &path, 0..0)?.path != Some(path) {
                return Err(
                    "the name that this table was shown by now means something else".into(),
                );
            }
        }
        if self.references.expression(reference, name).is_none() {
            all.end = all.end.min(all.start + MAX_REFERENCES);
            self.page(reference, all, program)?;
        }
        match self.references.expression(reference, name) {
            Some(Some(expression)) => Ok((frame, expression)),
            Some(None) => Err(format!("no expression here names '{}'", printable(name)).into()),
            None => Err(format!("nothing here is called '{}'", printable(name)).into()),
        }
    }
}

/// A client tells variables apart by name alone.
fn mark_shadowed(mut variables: Vec<Variable>) -> Vec<Variable> {
    let mut hidden: Vec<String> = Vec::new();
    for variable in variables.iter_mut().filter(|variable| variable.is_shadowed) {
        let earlier = hidden.iter().filter(|&name| *name == variable.name).count();
        hidden.push(variable.name.clone());
        variable.name += &match earlier {
            0 => " (shadowed)".to_owned(),
            _ => format!(" (shadowed {})", earlier + 1),
        };
    }
    variables
}

fn show_ending(ending: &Ending) -> Option<types::Variable> {
    let (name, value) = match ending {
        Ending::Returned(values) if values.is_empty() => return None,
        Ending::Returned(values) => ("(returned)", values.join(", ")),
        Ending::Unwound(error) => ("(error)", error.clone()),
    };
    Some(types::Variable {
        name: name.to_owned(),
        value,
        ..types::Variable::default()
    })
}
