//! Threads and their frames.

use dap::requests::StackTraceArguments;
use dap::responses::{ExceptionInfoResponse, ThreadsResponse};
use dap::types::{ExceptionBreakMode, ExceptionDetails, Thread};
use foldhash::HashMap;
use moonstep_compiler::Position;
use moonstep_vm::inspect::Status;
use serde_json::json;

use super::client::Client;
use super::references::FrameOf;
use crate::dap::message::{Answer, Failure, body};
use crate::dap::payload::{self, MAIN_THREAD, StackFrame, StackTrace};
use crate::{CoroutineNumber, Frame, Reason, Source, Stop, Stopped};

/// The most frames in the text of `exceptionInfo`. All of them are in `stackTrace`.
const MAX_TRACED: usize = 20;

/// What the debugger calls a native function that has no name.
const NAMELESS: &str = "?";

/// The client's source and column for a source, a line and a column. A deep stack repeats a few,
/// and each takes a look at the disk.
type Places = HashMap<(Source, u32, u32), (payload::Source, u32)>;

pub fn thread_of(coroutine: CoroutineNumber) -> i64 {
    coroutine as i64 + MAIN_THREAD
}

pub fn coroutine_of(thread: i64) -> Result<CoroutineNumber, Failure> {
    let number = thread.saturating_sub(MAIN_THREAD).try_into();
    number.map_err(|_| format!("there is no thread {thread}").into())
}

pub fn threads(program: &mut Stopped) -> Answer {
    let threads = program.each_coroutine().map(|(number, status)| Thread {
        id: thread_of(number),
        name: match (number, status) {
            (0, _) => "main".to_owned(),
            (_, Status::Suspended) => format!("coroutine {number} (suspended)"),
            (_, Status::Dead) => format!("coroutine {number} (dead)"),
            (_, Status::Running | Status::Normal) => format!("coroutine {number}"),
        },
    });
    let threads = threads.collect();
    Ok(body(ThreadsResponse { threads }))
}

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
        let mut places = Places::default();
        let frames = program.each_frame(wanted);
        let frames = frames.map(|it| self.frame(coroutine, it, &mut places, program));
        let frames = frames.collect::<Result<_, _>>()?;
        let total = end - top;
        Ok(body(StackTrace {
            stack_frames: frames,
            total_frames: total,
        }))
    }

    fn frame(
        &mut self,
        coroutine: CoroutineNumber,
        frame: Frame,
        places: &mut Places,
        program: &Stopped,
    ) -> Result<StackFrame, Failure> {
        let number = Some(frame.number);
        let mut shown = StackFrame {
            id: (self.references).add_frame(FrameOf { coroutine, number })?,
            name: match &*frame.function {
                NAMELESS => "(native)".to_owned(),
                _ => frame.function,
            },
            source: None,
            line: 0,
            column: 0,
            presentation_hint: Some("subtle"),
        };
        if let Some(((source, column), location)) = frame.place.zip(frame.location) {
            let line = location.line;
            let place = places.entry((source, line, column));
            let (source, column) = place.or_insert_with_key(|(source, ..)| {
                let column = self
                    .dialect
                    .write_column(program, source, Position { line, column });
                (self.dialect.write_source(source), column)
            });
            (shown.source, shown.column) = (Some(source.clone()), *column);
            shown.line = self.dialect.write_line(line);
            shown.presentation_hint = None;
        }
        Ok(shown)
    }

    pub(super) fn exception_info(&mut self, stop: &Stop, program: &mut Stopped) -> Answer {
        let (message, id, break_mode) = match &stop.reason {
            Reason::Error(message) => (message, "uncaught error", ExceptionBreakMode::Unhandled),
            Reason::CaughtError(message) => (message, "error", ExceptionBreakMode::Always),
            _ => return Err("the program has not stopped at an error".into()),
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
                message: Some(message.clone()),
                stack_trace: Some(lines.join("\n")),
                ..ExceptionDetails::default()
            }),
        }))
    }
}
