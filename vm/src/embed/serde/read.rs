//! From Lua to Rust.

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeSeed, Visitor};

use super::{MAX_SERDE_NESTING, Markers, too_deep};
use crate::embed::conversion::narrow;
use crate::embed::{Error, Lua, Result, Table, TablePairs, Value};

pub struct Reader<'a> {
    pub lua: &'a Lua,
    pub markers: &'a Markers,
    pub outer: Option<&'a Level<'a>>,
    pub value: Value,
}

/// A table that is being read, and those that it is in.
pub struct Level<'a> {
    lua: &'a Lua,
    markers: &'a Markers,
    outer: Option<&'a Level<'a>>,
    table: Table,
}

impl Level<'_> {
    fn read<'de, S: DeserializeSeed<'de>>(&self, seed: S, value: Value) -> Result<S::Value> {
        let bytes = value.as_string().map_or(0, |text| text.as_bytes().len());
        self.lua.count_items(1, size_of::<S::Value>() + bytes)?;
        seed.deserialize(Reader {
            lua: self.lua,
            markers: self.markers,
            outer: Some(self),
            value,
        })
    }

    fn visit_list<'de, V: Visitor<'de>>(&self, visitor: V) -> Result<V::Value> {
        let length = self.table.list_length(self.lua)?;
        let mut items = Items(self, 1..length + 1);
        let value = visitor.visit_seq(&mut items)?;
        match items.1.len() {
            0 => Ok(value),
            left => Err(Error::conversion(format!(
                "{} items expected, got {length}",
                length - left
            ))),
        }
    }

    fn entries(&self) -> Entries<'_> {
        Entries {
            level: self,
            pairs: self.table.pairs(),
            pair: Default::default(),
        }
    }
}

impl<'a> Reader<'a> {
    fn is_nothing(&self) -> bool {
        self.value.is_nil() || self.value.as_userdata() == Some(&self.markers.null)
    }

    fn descend(self) -> Result<Level<'a>> {
        let table = Table::to_copy(self.value, self.lua)?;
        let outer = || std::iter::successors(self.outer, |level| level.outer);
        if outer().any(|level| level.table == table) {
            return Err(Error::conversion("a table contains itself"));
        }
        if outer().count() == MAX_SERDE_NESTING {
            return Err(too_deep());
        }
        Ok(Level {
            lua: self.lua,
            markers: self.markers,
            outer: self.outer,
            table,
        })
    }
}

/// A float that equals an integer is one, as everywhere in Lua.
macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match self.value.as_integer() {
                Some(integer) => visitor.visit_i64(integer),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match &self.value {
            _ if self.is_nothing() => visitor.visit_unit(),
            &Value::Boolean(value) => visitor.visit_bool(value),
            &Value::Integer(value) => visitor.visit_i64(value),
            &Value::Number(value) => visitor.visit_f64(value),
            Value::String(string) => match string.to_str() {
                Ok(text) => visitor.visit_str(text),
                Err(_) => visitor.visit_bytes(string.as_bytes()),
            },
            Value::Table(table) => {
                let has_items = table.raw_len()? > 0;
                let is_marked = table.metatable()?.as_ref() == Some(&self.markers.list);
                let level = self.descend()?;
                if (has_items || is_marked) && level.table.is_only_list(level.lua)? {
                    level.visit_list(visitor)
                } else {
                    visitor.visit_map(level.entries())
                }
            }
            other => Err(Error::mismatch("data", other)),
        }
    }

    integers!(
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    );

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value {
            Value::Number(wide) => visitor.visit_f32(narrow(wide)?),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.is_nothing() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match &self.value {
            Value::String(string) => visitor.visit_bytes(string.as_bytes()),
            _ => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.descend()?.visit_list(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(self.descend()?.entries())
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        if let Value::String(name) = &self.value {
            return visitor.visit_enum(StrDeserializer::new(name.to_str()?));
        }
        let level = self.descend()?;
        if level.table.pairs::<Value, Value>().take(2).count() != 1 {
            return Err(Error::conversion(
                "a variant's table must have exactly one key",
            ));
        }
        visitor.visit_enum(MapAccessDeserializer::new(level.entries()))
    }

    /// What nobody asked for need not be data.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any!(bool f64 char str string unit unit_struct identifier);
}

struct Items<'a>(&'a Level<'a>, std::ops::Range<usize>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(key) = self.1.next() else {
            return Ok(None);
        };
        let item = self.0.read(seed, self.0.table.raw_get(key)?);
        item.map(Some)
            .map_err(|error| error.within(format!("item {key}")))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.1.len())
    }
}

struct Entries<'a> {
    level: &'a Level<'a>,
    pairs: TablePairs<Value, Value>,
    pair: (Value, Value),
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(pair) = self.pairs.next() else {
            return Ok(None);
        };
        self.pair = pair?;
        self.level.read(seed, self.pair.0.clone()).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (key, value) = std::mem::take(&mut self.pair);
        self.level.read(seed, value).map_err(|error| match key {
            Value::String(name) => error.within(format!("field {name:?}")),
            Value::Integer(key) => error.within(format!("item {key}")),
            _ => error,
        })
    }
}
