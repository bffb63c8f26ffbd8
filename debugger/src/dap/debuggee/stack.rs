//! A thread's frames, and the error that it has stopped at.

use std::path::is_separator;
use std::rc::Rc;

use dap::requests::{ExceptionInfoArguments, StackTraceArguments};
use dap::responses::ExceptionInfoResponse;
use dap::types::{ExceptionBreakMode, ExceptionDetails};
use foldhash::HashMap;
use moonstep_compiler::Position;
use serde_json::json;

use super::client::Client;
use crate::chunks::view::View;
use crate::dap::message::{Answer, Failure, body};
use crate::dap::payload::{self, StackFrame, StackTrace};
use crate::dap::threads::coroutine_of;
use crate::stack::frames::Place;
use crate::{Catch, Reason, Stop, Stopped};

/// The most frames in the text of `exceptionInfo`. All of them are in `stackTrace`.
const MAX_TRACED: usize = 20;

/// What the debugger calls a native function that has no name.
const NAMELESS: &str = "?";

/// The client's source and column for a position in one of a view's sources. A deep stack repeats a
/// few, and each takes a look at the disk. At a stop, every view outlives the request.
type Places = HashMap<(*const View, usize, u32, u32), (Rc<payload::Source>, u32)>;

/// A count that the protocol leaves open with 0, or by leaving it out.
pub fn limit(count: Option<i64>) -> usize {
    let count = count.and_then(|count| usize::try_from(count).ok());
    count.filter(|&count| count > 0).unwrap_or(usize::MAX)
}

pub fn offset(start: Option<i64>) -> Result<usize, Failure> {
    let start = start.unwrap_or(0).try_into();
    start.map_err(|_| "a page cannot start before 0".into())
}

/// All but the nameless native function that started the script.
fn shown_frame_count(program: &mut Stopped) -> Result<usize, Failure> {
    let count = program.frame_count();
    let bottom = program.frame(count - 1)?;
    Ok(count - usize::from(bottom.location.is_none() && bottom.function == NAMELESS))
}

/// A nameless function goes by its path, which would crowd its own line out of an editor's list.
fn without_folder(name: &str) -> Option<String> {
    let (_, rest) = name.strip_prefix("function <")?.rsplit_once(is_separator)?;
    Some(format!("function <{rest}"))
}

impl Client {
    /// Native frames above the innermost Lua one, such as that of `error`, are left out, so that
    /// every client shows the line.
    pub(super) fn stack_trace(
        &mut self,
        arguments: StackTraceArguments,
        program: &mut Stopped,
    ) -> Answer {
        let coroutine = coroutine_of(arguments.thread_id)?;
        if let Err(failure) = self.references.select(coroutine, program) {
            let has_not_started = program.each_coroutine().any(|it| it.0 == coroutine);
            let empty = json!({"stackFrames": [], "totalFrames": 0});
            return has_not_started.then(|| body(empty)).ok_or(failure);
        }
        let (top, end) = (program.innermost_lua_frame(), shown_frame_count(program)?);
        let start = top.saturating_add(offset(arguments.start_frame)?).min(end);
        let wanted = start..start.saturating_add(limit(arguments.levels)).min(end);
        let first = self.references.add_frames(program)?;
        let mut places = Places::default();
        let calls = program.each_call(wanted).zip(first + start as i32..);
        let frames = calls.map(|(call, id)| self.frame(id, call, &mut places, program));
        let frames = frames.collect();
        let total = end - top;
        Ok(body(StackTrace {
            stack_frames: frames,
            total_frames: total,
        }))
    }

    fn frame(
        &mut self,
        id: i32,
        (name, place): (String, Option<Place>),
        places: &mut Places,
        program: &Stopped,
    ) -> StackFrame {
        let mut shown = StackFrame {
            id,
            name: match &*name {
                NAMELESS => "(native)".to_owned(),
                _ => name,
            },
            source: None,
            line: 0,
            column: 0,
            presentation_hint: Some("subtle"),
        };
        if let Some(place) = place
            && let Some(column) = place.column
        {
            let (source, line) = (place.source(), place.line.number);
            let key = (Rc::as_ptr(&place.view), place.line.source, line, column);
            let (source, column) = places.entry(key).or_insert_with(|| {
                let column =
                    (self.dialect).write_column(program, source, Position { line, column });
                (Rc::new(self.dialect.write_source(source)), column)
            });
            (shown.source, shown.column) = (Some(Rc::clone(source)), *column);
            shown.line = self.dialect.write_line(line);
            shown.presentation_hint = None;
            if let Some(name) = source
                .path
                .as_ref()
                .and_then(|_| without_folder(&shown.name))
            {
                shown.name = name;
            }
        }
        shown
    }

    pub(super) fn exception_info(
        &mut self,
        arguments: ExceptionInfoArguments,
        stop: &Stop,
        program: &mut Stopped,
    ) -> Answer {
        let thread = arguments.thread_id;
        let is_stopped_thread = coroutine_of(thread)? == stop.coroutine;
        let (message, id) = match &stop.reason {
            Reason::Error(message) if is_stopped_thread => (message, "uncaught error"),
            Reason::CaughtError(message) if is_stopped_thread => (message, "error"),
            _ => return Err(format!("thread {thread} has not stopped at an error").into()),
        };
        let message = program.error_in_lines(message);
        let break_mode = match (&stop.reason, program.catch()) {
            (Reason::CaughtError(_), _) | (_, Catch::All) => ExceptionBreakMode::Always,
            _ => ExceptionBreakMode::Unhandled,
        };
        self.references.select(stop.coroutine, program)?;
        let end = shown_frame_count(program)?;
        let frames = program.frames(0..end.min(MAX_TRACED)).into_iter();
        let lines: Vec<_> = frames.map(|frame| frame.description).collect();
        Ok(body(ExceptionInfoResponse {
            exception_id: id.to_owned(),
            description: Some(message.clone()),
            break_mode,
            details: Some(ExceptionDetails {
                message: Some(message),
                stack_trace: Some(lines.join("\n")),
                ..ExceptionDetails::default()
            }),
        }))
    }
}
