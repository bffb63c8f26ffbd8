//! The changes that have rows, packed closely.
//!
//! Fresh memory is much of what a row costs. So the texts of all rows share one string, and a
//! [`Change`] is made again only when somebody asks.

use std::sync::Arc;

use super::value::Spares;
use super::{Change, Described, MAX_BYTES, MAX_ROWS, Site, Value};
use crate::Position;

const TABLE: &str = "table";
/// A journal that has this many rows makes room for all that it may get.
const SAMPLE_ROWS: usize = 4096;

/// The length of a text, which starts where the one before has ended.
type Length = u32;

enum PackedValue {
    Nil,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(Length),
    Table { shown: Length, id: u64 },
    Other(Box<Described>),
}

/// What few changes have.
#[derive(Clone, Default, PartialEq)]
struct Remarks {
    via: Option<Arc<str>>,
    broke_check: bool,
    check_error: Option<Arc<str>>,
    is_excused: bool,
}

struct PackedChange {
    number: u64,
    position: Position,
    object: Length,
    before: PackedValue,
    after: PackedValue,
    after_digest: Option<u32>,
    is_partial: bool,
    site: Arc<Site>,
    remarks: Option<Box<Remarks>>,
}

#[derive(Default)]
pub(super) struct Kept {
    changes: Vec<PackedChange>,
    texts: String,
}

impl Kept {
    pub fn count(&self) -> usize {
        self.changes.len()
    }

    pub fn add(&mut self, change: Change, spares: &mut Spares) {
        // Growing by steps would copy the rows into fresh memory. Room that stays unused is free.
        if self.count() == SAMPLE_ROWS {
            let samples = MAX_ROWS as usize / SAMPLE_ROWS;
            self.changes.reserve(MAX_ROWS as usize);
            self.texts
                .reserve((self.texts.len() * samples).min(MAX_BYTES as usize));
        }
        let remarks = Remarks {
            via: change.via,
            broke_check: change.broke_check,
            check_error: change.check_error,
            is_excused: change.is_excused,
        };
        let packed = PackedChange {
            number: change.number,
            position: change.position,
            object: self.pack_text(&change.object),
            before: self.pack(change.before, spares),
            after: self.pack(change.after, spares),
            after_digest: change.after_digest,
            is_partial: change.is_partial,
            site: change.site,
            remarks: (remarks != Remarks::default()).then(|| Box::new(remarks)),
        };
        self.changes.push(packed);
        spares.label = change.object;
    }

    fn pack_text(&mut self, text: &str) -> Length {
        self.texts.push_str(text);
        Length::try_from(text.len()).expect("a row's texts are short")
    }

    fn pack(&mut self, value: Value, spares: &mut Spares) -> PackedValue {
        match value {
            Value::Nil => PackedValue::Nil,
            Value::Boolean(boolean) => PackedValue::Boolean(boolean),
            Value::Integer(integer) => PackedValue::Integer(integer),
            Value::Float(float) => PackedValue::Float(float),
            Value::Text(text) => PackedValue::Text(self.pack_text(&text)),
            Value::Described(described) => match described.id {
                Some(id) if described.lua_type == TABLE => {
                    let shown = self.pack_text(&described.shown);
                    spares.add(described);
                    PackedValue::Table { shown, id }
                }
                _ => PackedValue::Other(described),
            },
        }
    }

    /// All of them, in the order in which they were added.
    pub fn unpack(&self) -> Vec<Change> {
        let mut texts = Texts(&self.texts);
        let changes = self.changes.iter().map(|packed| {
            let remarks = packed.remarks.as_deref().cloned().unwrap_or_default();
            Change {
                number: packed.number,
                position: packed.position,
                object: texts.take(packed.object).to_owned(),
                before: texts.unpack(&packed.before),
                after: texts.unpack(&packed.after),
                after_digest: packed.after_digest,
                is_partial: packed.is_partial,
                site: Arc::clone(&packed.site),
                via: remarks.via,
                broke_check: remarks.broke_check,
                check_error: remarks.check_error,
                is_excused: remarks.is_excused,
            }
        });
        changes.collect()
    }
}

/// Those that have not been unpacked yet.
struct Texts<'a>(&'a str);

impl Texts<'_> {
    fn take(&mut self, length: Length) -> &str {
        let text;
        (text, self.0) = self.0.split_at(length as usize);
        text
    }

    fn unpack(&mut self, value: &PackedValue) -> Value {
        match *value {
            PackedValue::Nil => Value::Nil,
            PackedValue::Boolean(boolean) => Value::Boolean(boolean),
            PackedValue::Integer(integer) => Value::Integer(integer),
            PackedValue::Float(float) => Value::Float(float),
            PackedValue::Text(length) => Value::Text(self.take(length).into()),
            PackedValue::Table { shown, id } => Value::Described(Box::new(Described {
                lua_type: TABLE.into(),
                shown: self.take(shown).to_owned(),
                id: Some(id),
                digest: None,
            })),
            PackedValue::Other(ref described) => Value::Described(described.clone()),
        }
    }
}
