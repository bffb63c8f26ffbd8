//! Where a function can stop, and which of those places a line stands for.

use std::rc::Rc;

use moonstep_compiler::{InstructionIndex, Position, Proto, StopKind, StopPoint};
use moonstep_vm::{Chunk, FunctionCode};

use crate::frames::function_name;

/// A function's stop points, in order of instruction.
pub(crate) fn stop_points(proto: &Proto) -> impl Iterator<Item = &StopPoint> {
    proto
        .stop_points
        .iter()
        .filter(|point| !is_within_last_statement(proto, point))
}

/// A main chunk has no `end`, and falls off its last token. Stopping there would be stopping twice
/// in the statement or function which that token ends.
fn is_within_last_statement(proto: &Proto, point: &StopPoint) -> bool {
    let line = point.position.line;
    let ends_here =
        |other: &StopPoint| other.kind == StopKind::Statement && other.last_line == line;
    point.kind == StopKind::End
        && proto.first_line == 0
        && (proto.stop_points.iter().any(ends_here)
            || proto
                .children
                .last()
                .is_some_and(|child| child.last_line == line))
}

/// The stop point that `instruction` is part of the code of.
pub(crate) fn stop_point_at(proto: &Proto, instruction: InstructionIndex) -> Option<&StopPoint> {
    let begun = proto
        .stop_points
        .partition_point(|point| point.instruction <= instruction);
    proto.stop_points[..begun].last()
}

/// What a line breakpoint binds to in one chunk.
pub(crate) struct Resolution {
    pub line: u32,
    pub sites: Vec<(FunctionCode, InstructionIndex)>,
}

/// Finds the stop points for a line, or says why there are none.
pub(crate) fn resolve(chunk: &Rc<Chunk>, line: u32) -> Result<Resolution, String> {
    let mut sites = Vec::new();
    for code in chunk.functions() {
        if let Some(first) = first_position(code.proto(), |start| start == line) {
            sites.extend(sites_from(&code, first));
        }
    }
    if !sites.is_empty() {
        return Ok(Resolution { line, sites });
    }

    // Each function comes before those within it.
    let around = chunk.functions().filter(|code| {
        let Proto {
            first_line,
            last_line,
            ..
        } = **code.proto();
        first_line == 0 || (first_line < line && line <= last_line)
    });
    let code = around.last().expect("a chunk has a main function");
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
    Ok(Resolution {
        line: position.line,
        sites: sites_from(&code, position).collect(),
    })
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
