//! Where a function can stop.

use moonstep_compiler::{InstructionIndex, Proto, StopKind, StopPoint};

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

/// The stop point that starts at `instruction`.
pub(crate) fn stop_point_starting(
    proto: &Proto,
    instruction: InstructionIndex,
) -> Option<&StopPoint> {
    stop_point_at(proto, instruction)
        .filter(|point| point.instruction == instruction && !is_within_last_statement(proto, point))
}
