//! The requests that evaluate.

use dap::requests::{
    CompletionsArguments, EvaluateArguments, SetExpressionArguments, SetVariableArguments,
};
use dap::responses::{CompletionsResponse, EvaluateResponse};
use dap::types::{CompletionItem, EvaluateArgumentsContext as Context};
use serde_json::json;

use super::client::Client;
use super::references::FrameOf;
use crate::dap::message::{Answer, Failure, body};
use crate::{Code, Error, Stop, Stopped, Variable};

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
            let (frame, _) = self.references.get(id, program)?;
            // A native function has no variables of its own.
            let number = frame.number.filter(|&number| program.is_lua_frame(number));
            return Ok(FrameOf { number, ..frame });
        }
        self.references.select(stop.coroutine, program)?;
        let top = top_frame(stop);
        Ok(FrameOf {
            number: id.and(top.number),
            ..top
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
            None | Some(Context::Repl) => self.change(frame, program, |program| {
                program.execute(frame.number, Code::Line(text))
            })?,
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
        let assigned = self.change(frame, program, |program| {
            program.assign(frame.number, target, value)
        })?;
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

    /// Runs code that may change the program, and so may resume, close or make coroutines.
    fn change(
        &mut self,
        frame: FrameOf,
        program: &mut Stopped,
        run: impl FnOnce(&mut Stopped) -> Result<Variable, Error>,
    ) -> Result<Variable, Failure> {
        let before = (self.dialect.takes_invalidated).then(|| program.fingerprint_of_coroutines());
        let outcome = run(program);
        if program.take_has_changed() {
            self.threads.renew(program.each_coroutine());
            // After `all`, a client may select another frame.
            self.invalidated = before.map(|it| match it == program.fingerprint_of_coroutines() {
                true => "variables",
                false => "all",
            });
        }
        // A reference to the result is of the stack as it is now.
        self.references.select(frame.coroutine, program)?;
        Ok(outcome?)
    }

    /// Has the client ask again for what an evaluation may have changed.
    pub fn invalidate(&mut self) {
        if let Some(area) = self.invalidated.take() {
            (self.outbox).event("invalidated", body(json!({"areas": [area]})));
        }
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

pub fn top_frame(stop: &Stop) -> FrameOf {
    FrameOf {
        coroutine: stop.coroutine,
        number: Some(stop.frame),
    }
}
