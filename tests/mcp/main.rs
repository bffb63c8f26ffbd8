//! Sweeps, and the agent tools driven through the protocol as a client drives them.

#![cfg(unix)]

#[cfg(feature = "mcp")]
mod bad_input;
#[cfg(feature = "mcp")]
mod book;
#[cfg(feature = "mcp")]
mod cancelling;
#[cfg(feature = "mcp")]
mod client;
#[cfg(feature = "mcp")]
mod going_back;
#[cfg(feature = "mcp")]
mod journals;
#[cfg(all(feature = "mcp", target_os = "linux"))]
mod lifetimes;
#[cfg(feature = "mcp")]
mod protocol;
#[cfg(feature = "mcp")]
mod runs;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod sweep;

use serde_json::Value;

const STOCKROOM: &str = include_str!("../../examples/stockroom.lua");

/// Whether `actual` has all that `expected` has. An object may have more fields.
fn covers(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => expected
            .iter()
            .all(|(name, value)| actual.get(name).is_some_and(|it| covers(it, value))),
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| covers(a, b))
        }
        _ => actual == expected,
    }
}

trait Expect {
    /// Asserts that this [`covers`] what is expected.
    fn has(&self, expected: Value) -> &Self;
    /// Asserts that a field, as JSON spells it, has these words.
    fn says(&self, field: &str, words: &str) -> &Self;
}

impl Expect for Value {
    #[track_caller]
    fn has(&self, expected: Value) -> &Self {
        assert!(covers(self, &expected), "{self:#}\nlacks\n{expected:#}");
        self
    }

    #[track_caller]
    fn says(&self, field: &str, words: &str) -> &Self {
        let text = self[field].to_string();
        assert!(text.contains(words), "no '{words}' in {field} of {self:#}");
        self
    }
}

/// One field of each item of a list.
fn column(list: &Value, field: &str) -> Value {
    let items = list.as_array().expect("a list").iter();
    items.map(|item| item[field].clone()).collect()
}
