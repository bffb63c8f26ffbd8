//! From Rust to Lua.

use serde::ser::{self, Serialize};

use super::{MAX_SERDE_NESTING, Markers, too_deep};
use crate::embed::{Error, Lua, Result, Table, Value};

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub lua: &'a Lua,
    pub markers: &'a Markers,
    /// How many tables the value will be within.
    pub depth: usize,
}

/// A table that is being filled.
pub struct Builder<'a> {
    /// For what goes in it.
    writer: Writer<'a>,
    table: Table,
    /// What is returned: the table, or the variant around it.
    whole: Value,
    length: usize,
    key: Value,
}

impl<'a> Writer<'a> {
    fn null(self) -> Value {
        Value::UserData(self.markers.null.clone())
    }

    /// A value for a place that cannot hold nil.
    fn present<T: Serialize + ?Sized>(self, value: &T) -> Result<Value> {
        Ok(match value.serialize(self)? {
            Value::Nil => self.null(),
            value => value,
        })
    }

    fn table(self, items: usize, fields: usize) -> Result<Builder<'a>> {
        if self.depth == MAX_SERDE_NESTING {
            return Err(too_deep());
        }
        let table = self.lua.create_table_with_capacity(items, fields)?;
        Ok(Builder {
            writer: Self {
                depth: self.depth + 1,
                ..self
            },
            whole: Value::Table(table.clone()),
            table,
            length: 0,
            key: Value::Nil,
        })
    }

    fn variant(self, name: &str, items: usize, fields: usize) -> Result<Builder<'a>> {
        let outer = self.table(0, 1)?;
        let inner = outer.writer.table(items, fields)?;
        outer.table.raw_set(name, &inner.table)?;
        Ok(Builder {
            whole: outer.whole,
            ..inner
        })
    }
}

macro_rules! scalars {
    ($($method:ident $type:ty),*) => {$(
        fn $method(self, value: $type) -> Result<Value> {
            self.lua.pack(value)
        }
    )*};
}

impl<'a> ser::Serializer for Writer<'a> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Builder<'a>;
    type SerializeTuple = Builder<'a>;
    type SerializeTupleStruct = Builder<'a>;
    type SerializeTupleVariant = Builder<'a>;
    type SerializeMap = Builder<'a>;
    type SerializeStruct = Builder<'a>;
    type SerializeStructVariant = Builder<'a>;

    scalars!(
        serialize_bool bool, serialize_str &str, serialize_f32 f32, serialize_f64 f64,
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64,
        serialize_i128 i128, serialize_u128 u128
    );

    fn serialize_char(self, value: char) -> Result<Value> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value> {
        self.lua.create_string(bytes).map(Value::String)
    }

    fn serialize_none(self) -> Result<Value> {
        Ok(Value::Nil)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value> {
        Ok(self.null())
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Value> {
        Ok(self.null())
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Value> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<Value> {
        let outer = self.table(0, 1)?;
        outer.table.raw_set(variant, outer.writer.present(value)?)?;
        Ok(outer.whole)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Builder<'a>> {
        self.table(length.unwrap_or(0), 0)
    }

    fn serialize_tuple(self, length: usize) -> Result<Builder<'a>> {
        self.table(length, 0)
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<Builder<'a>> {
        self.table(length, 0)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        length: usize,
    ) -> Result<Builder<'a>> {
        self.variant(variant, length, 0)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Builder<'a>> {
        self.table(0, length.unwrap_or(0))
    }

    fn serialize_struct(self, _: &str, length: usize) -> Result<Builder<'a>> {
        self.table(0, length)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        length: usize,
    ) -> Result<Builder<'a>> {
        self.variant(variant, 0, length)
    }
}

macro_rules! lists {
    ($($trait:ident $method:ident),*) => {$(
        impl ser::$trait for Builder<'_> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
                self.length += 1;
                self.table.raw_set(self.length, self.writer.present(item)?)
            }

            fn end(self) -> Result<Value> {
                if self.length == 0 {
                    self.table.set_metatable(Some(self.writer.markers.list.clone()))?;
                }
                Ok(self.whole)
            }
        }
    )*};
}

lists!(
    SerializeSeq serialize_element, SerializeTuple serialize_element,
    SerializeTupleStruct serialize_field, SerializeTupleVariant serialize_field
);

macro_rules! records {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Builder<'_> {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<()> {
                self.table.raw_set(key, value.serialize(self.writer)?)
            }

            fn end(self) -> Result<Value> {
                Ok(self.whole)
            }
        }
    )*};
}

records!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Builder<'_> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.key = self.writer.present(key)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.table.raw_set(&self.key, self.writer.present(value)?)
    }

    fn end(self) -> Result<Value> {
        Ok(self.whole)
    }
}
