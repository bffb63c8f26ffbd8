//! Which stop points of a chunk a line or a function's name stands for.

use std::rc::Rc;

use moonstep_compiler::{InstructionIndex, Position, Proto, StopKind, StopPoint};
use moonstep_vm::inspect::{Chunk, FunctionCode};

use crate::Location;
use crate::chunks::stop_points::stop_points;
use crate::chunks::view::{Line, View};
use crate::stack::frames::function_name;

/// How many lines a breakpoint may move down in an original source. A map does not tell where its
/// functions end, so further on it may be in another.
const NEAR: u32 = 3;

/// What a breakpoint binds to in one chunk.
#[derive(Default)]
pub(crate) struct Resolution {
    pub locations: Vec<Location>,
    pub sites: Vec<(FunctionCode, InstructionIndex)>,
}

/// Finds the stop points for a line, or says why there are none.
pub(crate) fn resolve_line(
    chunk: &Rc<Chunk>,
    view: &View,
    line: Line,
    column: Option<u32>,
) -> Result<Resolution, String> {
    let (number, sites) = match (
        line.source,
        column.and_then(|column| at_column(chunk, line.number, column)),
    ) {
        (Line::OWN, Some(sites)) => (line.number, sites),
        (Line::OWN, None) => in_own_source(chunk, line.number)?,
        _ => in_original(chunk, view, line)?,
    };
    Ok(Resolution {
        locations: vec![view.location(Line { number, ..line })],
        sites,
    })
}

/// The first stop point of each function that is wanted.
pub(super) fn resolve_functions(
    chunk: &Rc<Chunk>,
    view: &View,
    is_wanted: impl Fn(&Proto) -> bool,
) -> Resolution {
    let mut resolution = Resolution::default();
    for code in chunk.functions().filter(|code| is_wanted(code.proto())) {
        let mapped = stop_points(code.proto()).find(|point| view.line_of_point(point).is_some());
        if let Some(first) = mapped.or(code.proto().stop_points.first()) {
            resolution
                .locations
                .push(view.location(view.shown_line(first)));
            resolution.sites.push((code.clone(), first.instruction));
        }
    }
    resolution
}

/// Whether `asked` is a definition's name, or its last parts.
pub(crate) fn is_named(proto: &Proto, asked: &str) -> bool {
    // A class that was generated from TypeScript has its methods in `Class.prototype`.
    fn parts(name: &str) -> impl Iterator<Item = &str> {
        let parts = name.rsplit(['.', ':']).enumerate();
        parts
            .filter(|&place| place != (1, "prototype"))
            .map(|(_, part)| part)
    }
    proto.name.as_deref().is_some_and(|name| {
        let mut defined = parts(name);
        parts(asked).all(|part| defined.next() == Some(part))
    })
}

type Sites = Vec<(FunctionCode, InstructionIndex)>;

/// The functions that a line is part of.
fn functions_at(chunk: &Rc<Chunk>, line: u32) -> impl Iterator<Item = FunctionCode> {
    chunk.functions().filter(move |code| {
        let proto = code.proto();
        proto.first_line == 0 || (proto.first_line..=proto.last_line).contains(&line)
    })
}

fn in_own_source(chunk: &Rc<Chunk>, line: u32) -> Result<(u32, Sites), String> {
    let mut sites = Vec::new();
    for code in functions_at(chunk, line) {
        if let Some(first) = first_position(code.proto(), |start| start == line) {
            sites.extend(sites_from(&code, first));
        }
    }
    if !sites.is_empty() {
        return Ok((line, sites));
    }

    // Each function comes before those within it.
    let around = functions_at(chunk, line).filter(|code| code.proto().first_line < line);
    // A binary chunk may hold only one function of its source.
    let Some(code) = around.last() else {
        return Ok((line, Vec::new()));
    };
    let spanning = stop_points(code.proto()).find(|point| {
        point.kind == StopKind::Statement && (point.position.line..=point.last_line).contains(&line)
    });
    let position = spanning
        .map(|point| point.position)
        .or_else(|| first_position(code.proto(), |start| start > line))
        .ok_or_else(|| {
            format!(
                "no statement from this line on in {}",
                function_name(&code, None)
            )
        })?;
    Ok((position.line, sites_from(&code, position).collect()))
}

/// The last stop point of the line that starts at the column or before, in any function.
fn at_column(chunk: &Rc<Chunk>, line: u32, column: u32) -> Option<Sites> {
    let is_begun = |position: &Position| position.line == line && position.column <= column;
    let candidates = functions_at(chunk, line).filter_map(|code| {
        let last = stop_points(code.proto())
            .map(|point| point.position)
            .filter(is_begun)
            .max()?;
        Some((last, code))
    });
    let (position, code) = candidates.max_by_key(|(position, _)| *position)?;
    Some(sites_from(&code, position).collect())
}

fn in_original(chunk: &Rc<Chunk>, view: &View, line: Line) -> Result<(u32, Sites), String> {
    // The later lines of a statement that spans lines are mapped, but start no stop point.
    let statement = || {
        let piece = view.generated(line).next()?;
        let around = chunk.functions().filter_map(|code| {
            let is_around = |point: &&StopPoint| {
                point.kind == StopKind::Statement
                    && point.position <= piece
                    && piece.line <= point.last_line
            };
            stop_points(code.proto())
                .filter(is_around)
                .max_by_key(|point| point.position)
                .copied()
        });
        let start = view.line_of_point(&around.max_by_key(|point| point.position)?)?;
        (start.source == line.source && start.number < line.number).then_some(start.number)
    };
    let below = (1..=NEAR).map(|distance| line.number.saturating_add(distance));
    let mut candidates = [line.number]
        .into_iter()
        .chain(std::iter::once_with(statement).flatten())
        .chain(below);
    let found = candidates.find_map(|number| {
        let is_there =
            |point: &&StopPoint| view.line_of_point(point) == Some(Line { number, ..line });
        let mut sites = Vec::new();
        for code in chunk.functions() {
            if let Some(first) = stop_points(code.proto()).find(is_there) {
                sites.extend(sites_from(&code, first.position));
            }
        }
        (!sites.is_empty()).then_some((number, sites))
    });
    found.ok_or_else(|| "no code was generated from this line, or near it".to_owned())
}

fn first_position(proto: &Proto, accepts_line: impl Fn(u32) -> bool) -> Option<Position> {
    let positions = stop_points(proto).map(|point| point.position);
    positions
        .filter(|position| accepts_line(position.line))
        .min()
}

/// The statement at `first`, and the tests of the loops that start on its line and go on past it.
fn sites_from(
    code: &FunctionCode,
    first: Position,
) -> impl Iterator<Item = (FunctionCode, InstructionIndex)> {
    let points = stop_points(code.proto()).filter(move |point| match point.kind {
        StopKind::LoopTest => point.position.line == first.line && point.last_line > first.line,
        StopKind::Statement | StopKind::End => point.position == first,
    });
    points.map(|point| (code.clone(), point.instruction))
}
