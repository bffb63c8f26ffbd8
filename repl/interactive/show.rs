//! The wording of the debugger's answers. It is all printable text.

use moonstep_debugger::{
    Breakpoint, Coroutine, Disassembled, Displayed, Frame, History, Position, Reason, Request,
    Slot, SourceLine, Status, Stop, Target, Variable, printable,
};

use super::style::{ARROW, ERROR, FAINT, HEADING, NAME, Palette};

pub fn stop(palette: Palette, stop: &Stop) -> String {
    let line = format!(
        "stopped at {} in {} ({})",
        stop.location,
        stop.function,
        stop.explanation()
    );
    palette.paint(
        if matches!(stop.reason, Reason::Error(_)) {
            ERROR
        } else {
            HEADING
        },
        &line,
    )
}

pub fn exit(code: u8) -> String {
    format!("exited with code {code}")
}

/// Where the program is, if it is stopped, and how far back it can go.
pub fn history(position: Option<Position>, history: &History) -> String {
    let here = position.map_or_else(String::new, |position| format!("at {position}; "));
    let reach = if history.is_whole {
        "the start".to_owned()
    } else {
        history.oldest.to_string()
    };
    let [used, budget] = [history.bytes, history.budget].map(|bytes| bytes.div_ceil(1 << 20));
    format!("{here}the history goes back to {reach}, and takes {used} of {budget} MiB")
}

fn joined(items: &[impl ToString]) -> String {
    items
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

fn arrow(palette: Palette, is_shown: bool) -> String {
    if is_shown {
        palette.paint(ARROW, "->")
    } else {
        "  ".to_owned()
    }
}

/// The lines from number `first` on. Those before it tell whether it is in a long string or comment.
pub fn listing(
    palette: Palette,
    lines: &[SourceLine],
    first: u32,
    current: Option<u32>,
    is_lua: bool,
) -> Vec<String> {
    let width = lines.last().map_or(0, |line| line.number.to_string().len());
    let text = lines
        .iter()
        .map(|line| line.text.trim_end())
        .collect::<Vec<_>>()
        .join("\n");
    let text = if is_lua { palette.lua(&text) } else { text };
    let shown = lines
        .iter()
        .map(|line| line.number)
        .zip(text.split('\n'))
        .filter(|&(number, _)| number >= first);
    let shown = shown.map(|(number, text)| {
        let arrow = arrow(palette, Some(number) == current);
        let number = palette.paint(FAINT, &format!("{number:>width$}"));
        format!("{arrow} {number}  {text}").trim_end().to_owned()
    });
    shown.collect()
}

pub fn frame(palette: Palette, frame: &Frame, is_selected: bool) -> String {
    format!(
        "{} #{} {}",
        arrow(palette, is_selected),
        frame.number,
        frame.description
    )
}

/// A frame, between the notes on what the stack no longer or never shows.
pub fn backtrace_entry(
    palette: Palette,
    entry: &Frame,
    is_selected: bool,
) -> impl Iterator<Item = String> {
    let before = entry
        .is_resumer
        .then(|| palette.paint(FAINT, "      (resumed by)"));
    let after = entry
        .is_tail_call
        .then(|| palette.paint(FAINT, "      (...tail calls...)"));
    before
        .into_iter()
        .chain([frame(palette, entry, is_selected)])
        .chain(after)
}

pub fn coroutine(palette: Palette, coroutine: &Coroutine) -> String {
    let place = coroutine.frame.as_ref().and_then(|frame| {
        Some(format!(
            " at {} in {}",
            frame.location.as_ref()?,
            frame.function
        ))
    });
    let arrow = arrow(palette, coroutine.is_selected);
    format!(
        "{arrow} {} {}{}",
        coroutine.number,
        coroutine.value,
        place.unwrap_or_default()
    )
}

fn binding(palette: Palette, name: &str, value: &str) -> String {
    format!("{} = {}", palette.paint(NAME, name), palette.lua(value))
}

pub fn variable(palette: Palette, variable: &Variable) -> String {
    let note = if variable.is_shadowed {
        " (shadowed)"
    } else {
        ""
    };
    binding(palette, &variable.name, &variable.value) + note
}

pub fn slot(palette: Palette, slot: &Slot) -> String {
    let name = slot.name.as_deref().unwrap_or("(temporary)");
    format!(
        "r{:<3} {}",
        slot.register,
        binding(palette, name, &slot.value)
    )
}

pub fn displayed(
    palette: Palette,
    Displayed {
        id,
        expression,
        value,
    }: &Displayed,
) -> String {
    match value {
        Ok(value) => format!("{id}: {}", binding(palette, expression, value)),
        Err(error) => format!(
            "{id}: {} {}",
            palette.paint(NAME, expression),
            palette.paint(FAINT, &format!("({error})"))
        ),
    }
}

pub fn instruction(palette: Palette, instruction: &Disassembled) -> String {
    let Disassembled {
        index, line, text, ..
    } = instruction;
    let mark = if instruction.is_stop_point { '*' } else { ' ' };
    let place = palette.paint(FAINT, &format!("{index:>4} {:<6}", format!("[{line}]")));
    format!(
        "{} {place}{mark} {text}",
        arrow(palette, instruction.is_current)
    )
}

/// What was asked for.
pub fn request(breakpoint: &Breakpoint) -> String {
    heading(breakpoint, &breakpoint.request.target.to_string()) + &settings(&breakpoint.request)
}

/// What was asked for, and what has come of it.
pub fn breakpoint(breakpoint: &Breakpoint) -> String {
    let note = match (&breakpoint.status, &breakpoint.request.target) {
        (Status::Bound(places), Target::Line { line, .. })
            if places.iter().any(|place| place.line != *line) =>
        {
            format!(" (moved from line {line})")
        }
        (Status::Bound(places), Target::Function(_)) => format!(" ({})", joined(places)),
        (Status::Bound(_) | Status::Watching, _) => String::new(),
        (Status::Pending, target) => format!(" (pending: {})", why_pending(target)),
        (Status::Unverified(reason), _) => format!(" (unverified: {reason})"),
        (Status::Gone(reason), _) => format!(" (gone: {reason})"),
    };
    let hits = match breakpoint.hits {
        0 => String::new(),
        1 => ", hit once".to_owned(),
        hits => format!(", hit {hits} times"),
    };
    format!(
        "{}{note}{}{hits}",
        bound_heading(breakpoint),
        settings(&breakpoint.request)
    )
}

/// What to say at the program's end about a breakpoint that came to nothing.
pub fn unused_breakpoint(breakpoint: &Breakpoint) -> Option<String> {
    let note = match &breakpoint.status {
        _ if breakpoint.was_reached || breakpoint.hits > 0 || !breakpoint.request.is_enabled => {
            return None;
        }
        Status::Gone(_) => return None,
        Status::Bound(_) if breakpoint.request.condition.is_some() => {
            "hit with its condition true".to_owned()
        }
        Status::Bound(_) | Status::Watching => "hit".to_owned(),
        Status::Pending => format!("bound: {}", why_pending(&breakpoint.request.target)),
        Status::Unverified(reason) => format!("bound: {reason}"),
    };
    Some(format!("{} was never {note}", bound_heading(breakpoint)))
}

/// What a request is called.
pub fn kind(request: &Request) -> &'static str {
    if matches!(request.target, Target::Watch(_)) {
        "watch"
    } else {
        "breakpoint"
    }
}

fn heading(breakpoint: &Breakpoint, place: &str) -> String {
    let preposition = if matches!(breakpoint.request.target, Target::Watch(_)) {
        "on"
    } else {
        "at"
    };
    format!(
        "{} {} {preposition} {place}",
        kind(&breakpoint.request),
        breakpoint.id
    )
}

/// With the line that it went to.
fn bound_heading(breakpoint: &Breakpoint) -> String {
    let mut target = breakpoint.request.target.clone();
    if let (Target::Line { line, .. }, Status::Bound(places)) = (&mut target, &breakpoint.status) {
        *line = places.first().map_or(*line, |place| place.line);
    }
    heading(breakpoint, &target.to_string())
}

fn settings(request: &Request) -> String {
    let parts = [
        request
            .condition
            .as_ref()
            .map(|text| format!(" if {}", printable(text))),
        request.hit_count.map(|count| format!(", on hit {count}")),
        request
            .log_message
            .as_ref()
            .map(|text| format!(", logs \"{}\"", printable(text))),
        request.is_temporary.then(|| ", temporary".to_owned()),
        (!request.is_enabled).then(|| ", disabled".to_owned()),
    ];
    parts.into_iter().flatten().collect()
}

fn why_pending(target: &Target) -> &'static str {
    match target {
        Target::Line { source, .. } if source.path().is_some_and(|path| !path.is_file()) => {
            "there is no such file, and no loaded file's path ends so"
        }
        Target::Line { .. } => "the file has not been loaded",
        Target::Function(_) => "no function of that name has been loaded",
        Target::Watch(_) => "the program has not started",
    }
}
