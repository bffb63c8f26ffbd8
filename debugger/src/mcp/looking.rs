//! What `debug_inspect` finds in a stopped program.

use serde::Serialize;
use serde_json::json;

use super::answer::Finding;
use super::arguments::Window;
use super::bounds::{LIST_BYTES, fitting};
use super::messages::Look;
use crate::{Code, Error, Stopped, Variable};

/// The most bytes of a value that a summary repeats.
const SHORT_VALUE: usize = 100;

#[derive(Serialize)]
struct Shown {
    name: String,
    value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shadowed: bool,
}

impl Shown {
    fn new(variable: Variable, scope: Option<&'static str>) -> Self {
        Self {
            name: variable.name,
            value: variable.value,
            scope,
            shadowed: variable.is_shadowed,
        }
    }
}

pub fn look(look: Look, program: &mut Stopped) -> Result<Finding, Error> {
    let innermost = program.innermost_lua_frame();
    match look {
        Look::Stack(window) => Ok(stack(program, window)),
        Look::Variables {
            frame,
            table: None,
            window,
        } => variables(program, frame.unwrap_or(innermost), window),
        Look::Variables {
            frame,
            table: Some(table),
            window,
        } => entries(program, frame.unwrap_or(innermost), &table, window),
        Look::Evaluate { frame, code } => evaluate(program, frame.unwrap_or(innermost), &code),
    }
}

/// An error at a stop, with what would fit.
pub fn refusal(error: &Error, program: &Stopped) -> String {
    match error {
        Error::NoSuchFrame(_) => format!(
            "{error}; give from 0 to {}",
            program.frame_count().saturating_sub(1)
        ),
        Error::NativeFrame(_) => format!(
            "{error}; the innermost Lua frame is {}",
            program.innermost_lua_frame()
        ),
        _ => error.to_string(),
    }
}

impl Window {
    fn range(self) -> std::ops::Range<usize> {
        self.start..self.start.saturating_add(self.limit)
    }

    /// Those of `items`, which start where the window does, that are wanted and fit.
    fn page<T: Serialize>(
        self,
        name: &str,
        items: impl Iterator<Item = T>,
        total: usize,
    ) -> Finding {
        let items = fitting(items.take(self.limit), LIST_BYTES);
        let end = self.start.saturating_add(items.len());
        let summary = match items.len() {
            all if all == total => format!("{name}: {total}"),
            shown => format!("{name}: {shown} of {total}, from {}", self.start),
        };
        let more = (end < total).then(|| format!("For more, call this again with start {end}."));
        Finding::new(summary)
            .with(name, items)
            .with("total", total)
            .then(more)
    }
}

fn stack(program: &Stopped, window: Window) -> Finding {
    let frames = program.frames(window.range()).into_iter().map(|frame| {
        let mut shown = json!({"frame": frame.number, "function": frame.function});
        match frame.location {
            Some(place) => {
                (shown["file"], shown["line"]) = (place.source.into(), place.line.into())
            }
            None => shown["native"] = true.into(),
        }
        for (name, is_so) in [
            ("tailCall", frame.is_tail_call),
            ("resumer", frame.is_resumer),
        ] {
            if is_so {
                shown[name] = true.into();
            }
        }
        shown
    });
    window.page("frames", frames, program.frame_count())
}

/// Locals, upvalues and globals are one list.
fn variables(program: &mut Stopped, frame: usize, window: Window) -> Result<Finding, Error> {
    let scoped = |scope| move |variable| Shown::new(variable, Some(scope));
    let mut own: Vec<_> = program
        .locals(frame)?
        .into_iter()
        .map(scoped("local"))
        .collect();
    let upvalues = program.upvalues(frame)?.into_iter();
    own.extend(
        upvalues
            .filter(|it| it.name != "_ENV")
            .map(scoped("upvalue")),
    );
    let wanted = window.range();
    let [start, end] = [wanted.start, wanted.end].map(|index| index.saturating_sub(own.len()));
    // A function's `_ENV` may be no table.
    let globals = program.globals(frame, start..end);
    let (count, globals) = globals.map_or((0, Vec::new()), |page| (page.total, page.entries));
    let total = own.len() + count;
    let all = (own.into_iter().skip(window.start)).chain(globals.into_iter().map(scoped("global")));
    Ok(window.page("variables", all, total))
}

fn entries(
    program: &mut Stopped,
    frame: usize,
    table: &str,
    window: Window,
) -> Result<Finding, Error> {
    let variable = program.inspect(frame, table.as_bytes())?;
    let Some(path) = &variable.path else {
        return Ok(window.page("variables", [Shown::new(variable, None)].into_iter(), 1));
    };
    let page = program.entries(frame, path, window.range())?;
    let entries = page
        .entries
        .into_iter()
        .map(|entry| Shown::new(entry, None));
    Ok(window.page("variables", entries, page.total))
}

fn evaluate(program: &mut Stopped, frame: usize, code: &str) -> Result<Finding, Error> {
    let values = program.evaluate(frame, Code::Line(code.as_bytes()))?;
    let count = values.len();
    let values = fitting(values, LIST_BYTES);
    let summary = match (count, values.len()) {
        (0, _) => "done, with no value".to_owned(),
        (1, _) if values[0].len() <= SHORT_VALUE => format!("the value is {}", values[0]),
        (1, _) => "one value".to_owned(),
        (count, shown) if shown < count => format!("the first {shown} of {count} values"),
        (count, _) => format!("{count} values"),
    };
    Ok(Finding::new(summary).with("value", values.join(", ")))
}
