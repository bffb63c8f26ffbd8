//! The wording of the debugger's answers.

use moonstep_debugger::{
    Breakpoint, Ending, Frame, Reason, SourceLine, Status, Stop, Target, Variable,
};

pub fn stop(stop: &Stop) -> String {
    let reason = match (&stop.reason, &stop.ending) {
        (Reason::Entry, _) => "entry".to_owned(),
        (Reason::Pause | Reason::Requested, _) => "pause".to_owned(),
        (Reason::Step, None) => "step".to_owned(),
        (Reason::Step, Some(Ending::Returned(values))) if values.is_empty() => {
            "returned nothing".to_owned()
        }
        (Reason::Step, Some(Ending::Returned(values))) => format!("returned {}", values.join(", ")),
        (Reason::Step, Some(Ending::Unwound(error))) => format!("unwound by error: {error}"),
        (Reason::Breakpoint(ids), _) => {
            let ids: Vec<_> = ids.iter().map(ToString::to_string).collect();
            format!("breakpoint {}", ids.join(", "))
        }
        (Reason::ConditionFailed(id, error), _) => {
            format!("condition of breakpoint {id} failed: {error}")
        }
        (Reason::Watch(write), _) => format!(
            "watch {}: {} = {}, was {}",
            write.id, write.expression, write.new, write.old
        ),
        (Reason::CaughtError(error), _) => format!("caught error: {error}"),
        (Reason::Error(error), _) => format!("uncaught error: {error}"),
    };
    format!(
        "stopped at {} in {} ({reason})",
        stop.location, stop.function
    )
}

pub fn listing(lines: &[SourceLine], current: u32) -> impl Iterator<Item = String> {
    let width = lines.last().map_or(0, |line| line.number.to_string().len());
    lines.iter().map(move |SourceLine { number, text }| {
        let arrow = if *number == current { "->" } else { "  " };
        format!("{arrow} {number:>width$}  {text}")
            .trim_end()
            .to_owned()
    })
}

pub fn frame(frame: &Frame, is_selected: bool) -> String {
    let arrow = if is_selected { "->" } else { "  " };
    format!("{arrow} #{} {}", frame.number, frame.description)
}

/// A frame, between the notes on what the stack no longer or never shows.
pub fn backtrace_entry(entry: &Frame, is_selected: bool) -> impl Iterator<Item = String> {
    let before = entry.is_resumer.then(|| "      (resumed by)".to_owned());
    let after = entry
        .is_tail_call
        .then(|| "      (...tail calls...)".to_owned());
    before
        .into_iter()
        .chain([frame(entry, is_selected)])
        .chain(after)
}

pub fn variable(variable: &Variable) -> String {
    let note = if variable.is_shadowed {
        " (shadowed)"
    } else {
        ""
    };
    format!("{} = {}{note}", variable.name, variable.value)
}

pub fn breakpoint(breakpoint: &Breakpoint) -> String {
    let asked = asked_line(breakpoint);
    let (line, note) = match &breakpoint.status {
        Status::Watching | Status::Gone(_) => (asked, String::new()),
        Status::Bound(at) if at[0].line == asked => (asked, String::new()),
        Status::Bound(at) => (at[0].line, format!(" (moved from line {asked})")),
        Status::Pending => (asked, format!(" (pending: {})", why_pending(breakpoint))),
        Status::Unverified(reason) => (asked, format!(" (unverified: {reason})")),
    };
    let hits = match breakpoint.hits {
        0 => String::new(),
        1 => ", hit once".to_owned(),
        hits => format!(", hit {hits} times"),
    };
    format!("{}{note}{hits}", heading(breakpoint, line))
}

/// What to say at the program's end about a breakpoint that came to nothing.
pub fn unused_breakpoint(breakpoint: &Breakpoint) -> Option<String> {
    let (line, note) = match &breakpoint.status {
        Status::Watching | Status::Gone(_) => return None,
        Status::Bound(_) if breakpoint.was_reached => return None,
        Status::Bound(at) => (at[0].line, "hit".to_owned()),
        Status::Pending => (
            asked_line(breakpoint),
            format!("bound: {}", why_pending(breakpoint)),
        ),
        Status::Unverified(reason) => (asked_line(breakpoint), format!("bound: {reason}")),
    };
    Some(format!("{} was never {note}", heading(breakpoint, line)))
}

fn asked_line(breakpoint: &Breakpoint) -> u32 {
    match breakpoint.request.target {
        Target::Line { line, .. } => line,
        _ => 0,
    }
}

fn heading(breakpoint: &Breakpoint, line: u32) -> String {
    match &breakpoint.request.target {
        Target::Line { source, .. } => {
            format!("breakpoint {} at {}:{line}", breakpoint.id, source.name())
        }
        target => format!("breakpoint {} on {target}", breakpoint.id),
    }
}

fn why_pending(breakpoint: &Breakpoint) -> &'static str {
    match &breakpoint.request.target {
        Target::Line { source, .. } if source.path().is_some_and(|path| !path.is_file()) => {
            "there is no such file"
        }
        _ => "the file has not been loaded",
    }
}
