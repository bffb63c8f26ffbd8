//! Scopes, variables, and the requests that evaluate.

use std::ops::Range;

use dap::requests::{
    CompletionsArguments, EvaluateArguments, ScopesArguments, SetExpressionArguments,
    SetVariableArguments, VariablesArguments,
};
use dap::responses::{CompletionsResponse, EvaluateResponse, ScopesResponse, VariablesResponse};
use dap::types::{
    self, CompletionItem, EvaluateArgumentsContext as Context, Scope, ScopePresentationhint,
    VariablesArgumentsFilter as Filter,
};

use super::client::Client;
use super::references::{Contents, FrameOf, Thing};
use super::stack::{limit, offset};
use crate::dap::message::{Answer, Failure, body};
use crate::values::entries::MAX_PAGE;
use crate::{Code, Ending, Page, Stop, Stopped, Variable, printable};

/// The most variables in one response, however many are asked for.
const MAX_COUNT: usize = 100_000;

impl Client {
    /// The frame that a request names, or else the global scope. No frame has the id 0, which
    /// some clients write for the top one.
    pub(super) fn frame_or_global(
        &mut self,
        id: Option<i64>,
        stop: &Stop,
        program: &mut Stopped,
    ) -> Result<FrameOf, Failure> {
        if let Some(id) = id.filter(|&id| id != 0) {
            return Ok(self.references.get(id, program)?.0);
        }
        self.references.select(stop.coroutine, program)?;
        let top = top_frame(stop);
        Ok(FrameOf {
            number: id.and(top.number),
            ..top
        })
    }

    pub(super) fn scopes(&mut self, arguments: ScopesArguments, program: &mut Stopped) -> Answer {
        let (frame, _) = self.references.get(arguments.frame_id, program)?;
        let mut scopes = Vec::new();
        if program.frame(frame.real_number()?)?.location.is_some() {
            let locals = Some(ScopePresentationhint::Locals);
            for (name, thing, presentation_hint) in [
                ("Locals", Thing::Locals, locals),
                ("Upvalues", Thing::Upvalues, None),
                ("Globals", Thing::Globals, None),
            ] {
                scopes.push(Scope {
                    name: name.to_owned(),
                    presentation_hint,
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
        let (all, indexed) = match &thing {
            Thing::Value(contents) => (contents.range.clone(), contents.indexed),
            _ => (0..usize::MAX, 0),
        };
        let part = match arguments.filter {
            Some(Filter::Indexed) => all.start..indexed,
            Some(Filter::Named) => indexed..all.end,
            None => all,
        };
        let start = part.start.saturating_add(offset(arguments.start)?);
        let wanted = start..part.end.min(start.saturating_add(limit(arguments.count)));

        let mut variables = Vec::new();
        if matches!(thing, Thing::Locals) && frame == top_frame(stop) && wanted.contains(&0) {
            variables.extend(stop.ending.iter().flat_map(show_ending));
        }
        let mut page = self.page(reference, wanted.clone(), program)?;
        // A client that has given a count takes a short answer for the end.
        let is_counted = arguments.count.is_some_and(|count| count > 0);
        let end = wanted
            .end
            .min(page.total)
            .min(start.saturating_add(MAX_COUNT));
        while is_counted && start + page.entries.len() < end {
            let next = self.page(reference, start + page.entries.len()..end, program)?;
            if next.entries.is_empty() {
                break;
            }
            page.entries.extend(next.entries);
        }
        let rest = start.saturating_add(page.entries.len())..wanted.end.min(page.total);
        for variable in page.entries {
            variables.push(self.show(frame, variable)?);
        }
        if let Some(path) = page.path.filter(|_| !rest.is_empty()) {
            let (value, indexed) = (format!("{} more", rest.len()), rest.end);
            let contents = Contents {
                path,
                range: rest,
                indexed,
            };
            variables.push(types::Variable {
                name: "(more)".to_owned(),
                value,
                ..self.expandable(frame, contents)?
            });
        }
        Ok(body(VariablesResponse { variables }))
    }

    /// Some of what a reference holds, under the names that the client knows them by.
    fn page(
        &mut self,
        reference: i64,
        positions: Range<usize>,
        program: &mut Stopped,
    ) -> Result<Page, Failure> {
        let (frame, thing) = self.references.get(reference, program)?;
        let cut = |all: Vec<Variable>| {
            let (total, named) = (all.len(), mark_shadowed(all).into_iter());
            let entries = named.skip(positions.start).take(positions.len()).collect();
            Page {
                total,
                entries,
                path: None,
            }
        };
        let page = match thing {
            Thing::Frame => return Err(format!("the reference {reference} is a frame's").into()),
            Thing::Locals => cut(program.locals(frame.real_number()?)?),
            Thing::Upvalues => cut(program.upvalues(frame.real_number()?)?),
            Thing::Globals => program.globals(frame.real_number()?, positions)?,
            Thing::Value(contents) => program.entries(frame.number, &contents.path, positions)?,
        };
        let names = page.entries.iter();
        let names = names.map(|variable| (variable.name.clone(), variable.expression.clone()));
        self.references.note(reference, names);
        Ok(page)
    }

    fn show(&mut self, frame: FrameOf, variable: Variable) -> Result<types::Variable, Failure> {
        let size = variable.size;
        let shape = match variable.path {
            Some(path) => {
                // Clients page only through what is indexed, so many fields count as that.
                let has_many_fields = size.fields >= MAX_PAGE;
                let indexed = size.items + if has_many_fields { size.fields } else { 0 };
                let range = 0..size.total();
                let mut shape = self.expandable(
                    frame,
                    Contents {
                        path,
                        range,
                        indexed,
                    },
                )?;
                shape.named_variables = Some((size.total() - indexed) as i64);
                shape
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
        mut contents: Contents,
    ) -> Result<types::Variable, Failure> {
        let indexed = contents.indexed - contents.range.start;
        if contents.range.start == 0 {
            // An evaluation may add entries before the client looks.
            contents.range.end = usize::MAX;
        }
        Ok(types::Variable {
            indexed_variables: Some(indexed as i64),
            variables_reference: self.references.add(frame, Thing::Value(contents))?.into(),
            ..types::Variable::default()
        })
    }

    pub(super) fn evaluate(
        &mut self,
        arguments: EvaluateArguments,
        stop: &Stop,
        program: &mut Stopped,
    ) -> Answer {
        let frame = self.frame_or_global(arguments.frame_id, stop, program)?;
        let text = arguments.expression.as_bytes();
        let result = match arguments.context {
            None | Some(Context::Repl) => program.execute(frame.number, Code::Line(text))?,
            Some(Context::Clipboard) => program.inspect_fully(frame.number, text)?,
            Some(_) => program.inspect(frame.number, text)?,
        };
        let shown = self.show(frame, result)?;
        Ok(body(EvaluateResponse {
            result: shown.value,
            type_field: shown.type_field.filter(|kind| kind != "..."),
            variables_reference: shown.variables_reference,
            named_variables: shown.named_variables,
            indexed_variables: shown.indexed_variables,
            ..EvaluateResponse::default()
        }))
    }

    /// The frame and the expression of what goes by `name` in a scope or a value.
    pub(super) fn member(
        &mut self,
        reference: i64,
        name: &str,
        program: &mut Stopped,
    ) -> Result<(FrameOf, String), Failure> {
        let (frame, thing) = self.references.get(reference, program)?;
        if let Thing::Value(Contents { path, .. }) = thing
            && program.entries(frame.number, &path, 0..0)?.path != Some(path)
        {
            return Err("the name that this table was shown by now means something else".into());
        }
        if self.references.expression(reference, name).is_none() {
            self.page(reference, 0..usize::MAX, program)?;
        }
        match self.references.expression(reference, name) {
            Some(Some(expression)) => Ok((frame, expression)),
            Some(None) => Err(format!("no expression here names '{}'", printable(name)).into()),
            None => Err(format!("nothing here is called '{}'", printable(name)).into()),
        }
    }

    pub(super) fn set_variable(
        &mut self,
        arguments: SetVariableArguments,
        program: &mut Stopped,
    ) -> Answer {
        let (frame, target) =
            self.member(arguments.variables_reference, &arguments.name, program)?;
        self.assign(frame, &target, &arguments.value, program)
    }

    pub(super) fn set_expression(
        &mut self,
        arguments: SetExpressionArguments,
        stop: &Stop,
        program: &mut Stopped,
    ) -> Answer {
        let frame = self.frame_or_global(arguments.frame_id, stop, program)?;
        self.assign(frame, &arguments.expression, &arguments.value, program)
    }

    fn assign(
        &mut self,
        frame: FrameOf,
        target: &str,
        value: &str,
        program: &mut Stopped,
    ) -> Answer {
        let assigned = program.assign(frame.number, target, value)?;
        let shown = self.show(frame, assigned)?;
        Ok(body(dap::responses::SetExpressionResponse {
            value: shown.value,
            type_field: shown.type_field,
            presentation_hint: None,
            variables_reference: Some(shown.variables_reference),
            named_variables: shown.named_variables.map(|count| count as i32),
            indexed_variables: shown.indexed_variables.map(|count| count as i32),
        }))
    }

    pub(super) fn completions(
        &mut self,
        arguments: CompletionsArguments,
        stop: &Stop,
        program: &mut Stopped,
    ) -> Answer {
        let frame = self.frame_or_global(arguments.frame_id, stop, program)?;
        let whole = |number: i64| u32::try_from(number).map_err(|_| "bad arguments: position");
        let line = arguments.line.map(whole).transpose()?;
        let line = line.map_or(1, |line| self.dialect.read_line(line)) as usize;
        let text = arguments.text.split('\n').nth(line.saturating_sub(1));
        let text = text.unwrap_or_default();
        let before = &text[..self.dialect.read_offset(text, whole(arguments.column)?)];

        let found = program.complete(frame.number, before);
        let start = self.dialect.write_offset(&before[..found.start]).into();
        let length = (before.len() - found.start) as i64;
        let targets = found.candidates.into_iter().map(|label| CompletionItem {
            label,
            start: Some(start),
            length: Some(length),
            ..CompletionItem::default()
        });
        let targets = targets.collect();
        Ok(body(CompletionsResponse { targets }))
    }
}

fn top_frame(stop: &Stop) -> FrameOf {
    FrameOf {
        coroutine: stop.coroutine,
        number: Some(stop.frame),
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
