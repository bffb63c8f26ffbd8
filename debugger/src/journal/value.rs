//! A Lua value as a row holds it.

use std::fmt;

use moonstep_vm::inspect::{self, Context, Kind};
use serde::{Deserialize, Serialize};

use super::digest::{self, hash};
use crate::text::quote;
use crate::values::preview::Limits;

/// The most bytes of a string that a row holds.
const MAX_STRING: usize = 200;

/// A value at one moment. It displays as Lua spells it, and is plain JSON where that is exact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// `nil`.
    Nil,
    /// `true` or `false`.
    Boolean(bool),
    /// An integer.
    Integer(i64),
    /// A finite float. In JSON it always has a point or an exponent.
    Float(f64),
    /// A short string that is UTF-8.
    Text(Box<str>),
    /// Anything else.
    Described(Box<Described>),
}

/// A value that JSON has no form for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Described {
    /// What Lua's `type` gives.
    #[serde(rename = "type")]
    pub lua_type: std::borrow::Cow<'static, str>,
    /// A literal, or a glance at an object.
    pub shown: String,
    /// An object's number within its run, which `print` shows in hexadecimal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// Tells apart long strings that start alike.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<u32>,
}

/// Descriptions that are no longer needed, whose memory the next ones take over.
#[derive(Default)]
pub(super) struct Spares {
    #[expect(clippy::vec_box, reason = "the boxes are what is used again")]
    boxes: Vec<Box<Described>>,
    /// The same for a table's label.
    pub label: String,
}

impl Spares {
    /// It keeps enough for one change.
    pub fn add(&mut self, spare: Box<Described>) {
        if self.boxes.len() < 2 {
            self.boxes.push(spare);
        }
    }
}

impl Value {
    pub(super) fn of(value: inspect::Value, context: &Context) -> Self {
        Self::reusing(&mut Spares::default(), value, context).0
    }

    /// The same, and whether it is sure to have all that there is to the value.
    #[inline(always)]
    pub(super) fn reusing(
        spares: &mut Spares,
        value: inspect::Value,
        context: &Context,
    ) -> (Self, bool) {
        let copy = match value.kind() {
            Kind::Nil => Self::Nil,
            Kind::Boolean(boolean) => Self::Boolean(boolean),
            Kind::Integer(integer) => Self::Integer(integer),
            Kind::Float(float) if float.is_finite() => Self::Float(float),
            _ => return Self::spell(spares, value, context),
        };
        (copy, true)
    }

    /// One that takes text.
    fn spell(spares: &mut Spares, value: inspect::Value, context: &Context) -> (Self, bool) {
        let mut is_whole = false;
        let lua_type = value.lua_type().name();
        let mut spare = spares.boxes.pop();
        let (shown, id, digest) = match value.kind() {
            // Processors differ in the sign that they give a NaN.
            Kind::Float(float) if float.is_nan() => ("nan".to_owned(), None, None),
            Kind::Float(float) => (float.to_string(), None, None),
            Kind::String(string) => {
                let bytes = string.bytes();
                let is_long = bytes.len() > MAX_STRING;
                if !is_long && let Ok(text) = str::from_utf8(bytes) {
                    return (Self::Text(text.into()), true);
                }
                (
                    quote(bytes, MAX_STRING),
                    None,
                    is_long.then(|| digest::of_ends(bytes)),
                )
            }
            Kind::Table(_) | Kind::Function(_) => {
                let room = spare.as_mut().map(|it| std::mem::take(&mut it.shown));
                let shown;
                (shown, is_whole) =
                    Limits::GLANCE.show_in(room.unwrap_or_default(), context, value);
                (shown, value.serial(), None)
            }
            _ => (lua_type.to_owned(), value.serial(), None),
        };
        let described = Described {
            lua_type: lua_type.into(),
            shown,
            id,
            digest,
        };
        let described = match spare {
            Some(mut spare) => {
                *spare = described;
                spare
            }
            None => Box::new(described),
        };
        (Self::Described(described), is_whole)
    }

    /// Whether values from two runs look the same. Objects' numbers differ between runs.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Described(this), Self::Described(other)) => {
                (&this.shown, this.digest) == (&other.shown, other.digest)
            }
            (Self::Float(this), Self::Float(other)) => this.to_bits() == other.to_bits(),
            _ => self == other,
        }
    }

    /// A digest that is the same for values that [are alike](Self::is_like).
    pub(super) fn likeness(&self) -> u64 {
        match self {
            Self::Nil => hash(0u8),
            Self::Boolean(boolean) => hash((1u8, boolean)),
            Self::Integer(integer) => hash((2u8, integer)),
            Self::Float(float) => hash((3u8, float.to_bits())),
            Self::Text(text) => hash((4u8, text)),
            Self::Described(described) => hash((5u8, &described.shown, described.digest)),
        }
    }

    /// Lua code that gives the value, if the row has all of it.
    pub(super) fn literal(&self) -> Option<String> {
        let Self::Described(described) = self else {
            return Some(self.to_string());
        };
        match (&*described.lua_type, described.digest) {
            ("number", _) => Some(described.shown.replace("nan", "0/0").replace("inf", "1/0")),
            ("string", None) => Some(described.shown.clone()),
            _ => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => formatter.write_str("nil"),
            Self::Boolean(boolean) => write!(formatter, "{boolean}"),
            Self::Integer(integer) => write!(formatter, "{integer}"),
            Self::Float(float) => write!(formatter, "{float:?}"),
            Self::Text(text) => formatter.write_str(&quote(text.as_bytes(), MAX_STRING)),
            Self::Described(described) => formatter.write_str(&crate::printable(&described.shown)),
        }
    }
}
