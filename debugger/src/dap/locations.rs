//! Where a source has room for breakpoints, which needs no running program.

use serde_json::json;

use super::dialect::Dialect;
use super::message::{Answer, Request, body};
use super::payload::BreakpointLocationsArguments;
use crate::Session;

pub fn breakpoint_locations(request: &Request, dialect: &mut Dialect, session: &Session) -> Answer {
    let arguments: BreakpointLocationsArguments = request.decode()?;
    let source = dialect.find_source(&arguments.source, session)?;
    let start = (arguments.line, arguments.column.unwrap_or(0));
    let end = (
        arguments.end_line.unwrap_or(arguments.line),
        arguments.end_column.unwrap_or(u32::MAX),
    );
    let lines = dialect.read_line(start.0)..=dialect.read_line(end.0);
    let positions = session.stop_positions(&source, lines);
    let lines = positions.iter().map(|it| dialect.write_line(it.line));
    let places = lines.zip(dialect.write_columns(session, &source, &positions));
    let places = places.filter(|place| (start..=end).contains(place));
    let places = places.map(|(line, column)| json!({"line": line, "column": column}));
    Ok(body(json!({"breakpoints": places.collect::<Vec<_>>()})))
}
