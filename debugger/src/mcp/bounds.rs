//! Keeping an answer's lists and texts short, since an agent pays to read them.

use serde::Serialize;
use serde_json::Value;

use crate::text::clip;

/// The most bytes of one list in an answer.
pub const LIST_BYTES: usize = 6000;

pub fn json_length(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// Cuts off every text in a value.
pub fn clip_within(value: &mut Value, length: usize) {
    match value {
        Value::String(text) => clip(text, length),
        Value::Array(items) => items.iter_mut().for_each(|it| clip_within(it, length)),
        Value::Object(fields) => fields.values_mut().for_each(|it| clip_within(it, length)),
        _ => {}
    }
}

/// The first items, as many as fit in `bytes` of JSON, but at least one.
pub fn fitting<T: Serialize>(items: impl IntoIterator<Item = T>, bytes: usize) -> Vec<T> {
    let mut used = 0;
    let fits = |item: &T| {
        let is_first = used == 0;
        used += json_length(item) + 1;
        is_first || used <= bytes
    };
    items.into_iter().take_while(fits).collect()
}

/// The same for the last items.
pub fn last_fitting<T: Serialize>(
    items: impl DoubleEndedIterator<Item = T>,
    bytes: usize,
) -> Vec<T> {
    let mut last = fitting(items.rev(), bytes);
    last.reverse();
    last
}
