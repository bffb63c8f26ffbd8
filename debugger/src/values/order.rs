//! The order in which keys are shown.

use std::cmp::Ordering;

use moonstep_vm::inspect::{Kind, Value};

/// Numbers, then strings, then the rest by age: an order that does not depend on the run's seed.
#[inline]
pub(crate) fn compare_keys(left: Value, right: Value) -> Ordering {
    let rank = |key: Value| match key.kind() {
        Kind::Integer(key) => (0, key as f64),
        Kind::Float(key) => (0, key),
        Kind::String(_) => (1, 0.0),
        Kind::Boolean(key) => (2, f64::from(key)),
        _ => (3, key.serial().unwrap_or(0) as f64),
    };
    if let (Some(left), Some(right)) = (left.as_string(), right.as_string()) {
        // Most keys differ at once, and are not worth a call of `memcmp`.
        return left.bytes().iter().cmp(right.bytes());
    }
    let (left, right) = (rank(left), rank(right));
    left.0.cmp(&right.0).then(left.1.total_cmp(&right.1))
}
