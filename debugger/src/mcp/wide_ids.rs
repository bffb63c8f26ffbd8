//! Request ids that are integers too large for the SDK. The protocol sets them no bound.
//!
//! On its way in, such an id becomes a string: its own digits after a random mark. On the way out,
//! each string with that mark becomes the digits again.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::value::RawValue;

/// The start of such a string, with its quote.
static MARK: LazyLock<String> =
    LazyLock::new(|| format!("\"{:016x}#", RandomState::new().hash_one(())));

/// From here on a float is whole, and may have been rounded.
const MAX_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cancellation<'a> {
    #[serde(borrow)]
    request_id: &'a RawValue,
}

/// A request's own id, or the one that a notification cancels.
fn id_in(text: &[u8]) -> Option<&str> {
    let Message { id, params } = serde_json::from_slice(text).ok()?;
    let cancellation = || serde_json::from_str::<Cancellation>(params?.get()).ok();
    Some(id.or_else(|| Some(cancellation()?.request_id))?.get())
}

fn is_wide(id: &str) -> bool {
    id.parse::<i64>().is_err() && id.parse::<f64>().is_ok_and(|it| it.abs() >= MAX_EXACT)
}

/// A client's message, as the SDK can read it.
pub fn wrap(text: &[u8]) -> Cow<'_, [u8]> {
    let Some(id) = id_in(text).filter(|id| is_wide(id)) else {
        return text.into();
    };
    let (before, rest) = text.split_at(id.as_ptr().addr() - text.as_ptr().addr());
    let (id, after) = rest.split_at(id.len());
    [before, MARK.as_bytes(), id, b"\"", after].concat().into()
}

/// A line of the server's, as the client must get it.
pub fn unwrap(line: String) -> String {
    match line.split_once(&*MARK) {
        None => line,
        Some((start, rest)) => {
            let pieces = rest.split(&*MARK).map(|it| it.replacen('"', "", 1));
            start.to_owned() + &pieces.collect::<String>()
        }
    }
}
