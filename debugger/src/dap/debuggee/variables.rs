//! Scopes, and the children of a scope or a value.
//!
//! A client takes an answer for all that it has asked for, so none is ever cut short. Where that
//! would be too many rows, the indexed ones come as ranges, which open in the same way.

use std::ops::Range;

use dap::requests::{ScopesArguments, VariablesArguments};
use dap::responses::{ScopesResponse, VariablesResponse};
use dap::types::{self, Scope, ScopePresentationhint, VariablesArgumentsFilter as Filter};

use super::client::Client;
use super::references::{Contents, FrameOf, MAX_REFERENCES, Thing};
use super::stack::{limit, offset};
use super::values::top_frame;
use crate::dap::message::{Answer, Failure, body};
use crate::values::entries::MAX_PAGE;
use crate::{Ending, Path, Size, Stop, Stopped, Variable, printable};

/// The most rows in one response. Each may need a reference.
const MAX_ROWS: usize = MAX_REFERENCES;

/// The most indexed rows for a client that cannot page, and so has to draw all that it gets.
const MAX_UNPAGED_ROWS: usize = 10_000;

const WHOLE: Range<usize> = 0..usize::MAX;

impl Client {
    pub(super) fn scopes(&mut self, arguments: ScopesArguments, program: &mut Stopped) -> Answer {
        let (frame, _) = self.references.get(arguments.frame_id, program)?;
        let number = frame.real_number()?;
        let mut scopes = Vec::new();
        if program.frame(number)?.location.is_some() {
            let path = program.path_to_globals(number)?;
            // An `_ENV` that is no table fails only its own scope, once that is opened.
            let size = program.entries(number, &path, 0..0).map(|it| it.size);
            let globals = whole(path, size.unwrap_or_default());
            let paged = (globals.indexed > 0).then_some(globals.indexed as i64);
            let locals = Some(ScopePresentationhint::Locals);
            for (name, thing, presentation_hint, indexed_variables) in [
                ("Locals", Thing::Locals, locals, None),
                ("Upvalues", Thing::Upvalues, None, None),
                ("Globals", Thing::Value(globals), None, paged),
            ] {
                scopes.push(Scope {
                    name: name.to_owned(),
                    presentation_hint,
                    indexed_variables,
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
        let (frame, mut thing) = self.references.get(reference, program)?;
        if let Thing::Value(contents) = &mut thing
            && contents.range == WHOLE
            && arguments.filter.is_some()
        {
            // An edit may have changed its shape since it was shown.
            let size = program.entries(frame.number, &contents.path, 0..0)?.size;
            *contents = whole(contents.path.clone(), size);
        }
        let (all, indexed) = (thing.positions(), thing.indexed());
        let part = match arguments.filter {
            Some(Filter::Indexed) => all.start..indexed,
            Some(Filter::Named) => indexed..all.end,
            None => all,
        };
        let (start, count) = (offset(arguments.start)?, limit(arguments.count));
        let start = part.start.saturating_add(start);
        let mut wanted = start..part.end.min(start.saturating_add(count));

        let mut variables = Vec::new();
        match thing {
            Thing::Locals if frame == top_frame(stop) => {
                if let Some(ending) = stop.ending.as_ref().and_then(show_ending) {
                    variables.extend(wanted.contains(&0).then_some(ending));
                    wanted = wanted.start.saturating_sub(1)..wanted.end.saturating_sub(1);
                }
            }
            Thing::Value(Contents { path, .. }) => {
                let most = if self.dialect.pages {
                    MAX_ROWS
                } else {
                    MAX_UNPAGED_ROWS
                };
                let listed = wanted.start..wanted.end.min(indexed);
                if count == usize::MAX && listed.len() > most {
                    wanted.start = listed.end;
                    variables = self.ranges(frame, &path, listed)?;
                }
            }
            _ => {}
        }
        // One more shows that there are too many.
        wanted.end = wanted.end.min(wanted.start.saturating_add(MAX_ROWS + 1));
        let entries = self.page(reference, wanted, program)?;
        if entries.len() > MAX_ROWS {
            return Err(format!("ask for at most {MAX_ROWS} variables at a time").into());
        }
        for variable in entries {
            variables.push(self.show(frame, variable)?);
        }
        Ok(body(VariablesResponse { variables }))
    }

    /// Up to a thousand rows, which together hold the entries at these positions.
    fn ranges(
        &mut self,
        frame: FrameOf,
        path: &Path,
        positions: Range<usize>,
    ) -> Result<Vec<types::Variable>, Failure> {
        let size = MAX_PAGE.pow((positions.len() - 1).ilog(MAX_PAGE));
        let rows = positions.clone().step_by(size).map(|start| {
            let end = positions.end.min(start + size);
            let contents = Contents {
                path: path.clone(),
                range: start..end,
                indexed: end,
            };
            Ok(types::Variable {
                name: format!("[{}..{end}]", start + 1),
                ..self.expandable(frame, contents)?
            })
        });
        rows.collect()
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
            Some(path) => {
                let contents = whole(path, variable.size);
                types::Variable {
                    named_variables: Some((variable.size.total() - contents.indexed) as i64),
                    ..self.expandable(frame, contents)?
                }
            }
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
    ) -> Result<types::Variable, Failure> {
        Ok(types::Variable {
            indexed_variables: Some((contents.indexed - contents.range.start) as i64),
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
        let all = thing.positions();
        if let Thing::Value(Contents { path, .. }) = thing
            && program.entries(frame.number, &path, 0..0)?.path != Some(path)
        {
            return Err("the name that this table was shown by now means something else".into());
        }
        if self.references.expression(reference, name).is_none() {
            self.page(
                reference,
                all.start..all.end.min(all.start + MAX_ROWS),
                program,
            )?;
        }
        match self.references.expression(reference, name) {
            Some(Some(expression)) => Ok((frame, expression)),
            Some(None) => Err(format!("no expression here names '{}'", printable(name)).into()),
            None => Err(format!("nothing here is called '{}'", printable(name)).into()),
        }
    }
}

/// All of a table's entries, with any that an evaluation adds before the client looks.
fn whole(path: Path, size: Size) -> Contents {
    // Clients page only through what is indexed, so many fields count as that.
    let has_many_fields = size.fields >= MAX_PAGE;
    Contents {
        path,
        range: WHOLE,
        indexed: size.items + if has_many_fields { size.fields } else { 0 },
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
