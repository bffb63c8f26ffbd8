//! Converting single values, and how numbers, booleans and options convert.
//!
//! Each trait has a hidden method that works on slots. Its default goes by way of a [`Value`], and
//! the crate's own types override it, so that a call with such arguments makes no handle.

use moonstep_compiler::number::{self, Number};

use super::stack::Stack;
use super::{Error, Lua, Result, Value};
use crate::engine;

/// A Rust value that can become a Lua one.
pub trait IntoLua: Sized {
    /// Converts it.
    fn into_lua(self, lua: &Lua) -> Result<Value>;

    /// Adds exactly one slot, which holds it.
    #[doc(hidden)]
    fn push(self, stack: &mut Stack) -> Result<()> {
        let value = stack.lend(|lua| self.into_lua(lua))?;
        stack.push_value(&value)
    }
}

/// A Rust value that can be made from a Lua one.
pub trait FromLua: Sized {
    /// Converts one.
    fn from_lua(value: Value, lua: &Lua) -> Result<Self>;

    /// Converts what a slot holds, which past the last is nil.
    #[doc(hidden)]
    #[inline]
    fn read(stack: &mut Stack, slot: usize) -> Result<Self> {
        stack.convert(slot)
    }
}

/// A number, or a string that spells one, as everywhere in Lua.
fn number_of(value: &Value) -> Result<Number> {
    let number = match value {
        &Value::Integer(integer) => Some(Number::Integer(integer)),
        &Value::Number(float) => Some(Number::Float(float)),
        Value::String(text) => number::parse(text.as_bytes()),
        _ => None,
    };
    number.ok_or_else(|| Error::mismatch("number", value))
}

#[cold]
fn out_of_range(number: impl std::fmt::Debug, target: &str) -> Error {
    Error::conversion(format!("{number:?} is out of range for {target}"))
}

macro_rules! integers {
    ($($type:ident)*) => {$(
        impl IntoLua for $type {
            fn into_lua(self, _: &Lua) -> Result<Value> {
                lua_integer(self).map(Value::Integer)
            }

            #[inline(always)]
            fn push(self, stack: &mut Stack) -> Result<()> {
                stack.push(lua_integer(self)?).map(drop)
            }
        }

        impl FromLua for $type {
            fn from_lua(value: Value, _: &Lua) -> Result<Self> {
                let integer = number_of(&value)?.to_integer();
                let integer = integer
                    .ok_or_else(|| Error::conversion("number has no integer representation"))?;
                Self::try_from(integer).map_err(|_| out_of_range(integer, stringify!($type)))
            }

            #[inline(always)]
            fn read(stack: &mut Stack, slot: usize) -> Result<Self> {
                match stack.context.slot(slot).as_integer().map(Self::try_from) {
                    Some(Ok(integer)) => Ok(integer),
                    _ => stack.convert(slot),
                }
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

#[inline(always)]
fn lua_integer<T: TryInto<i64> + Copy + std::fmt::Debug>(integer: T) -> Result<i64> {
    (integer.try_into()).map_err(|_| out_of_range(integer, "a Lua integer"))
}

impl IntoLua for f64 {
    fn into_lua(self, _: &Lua) -> Result<Value> {
        Ok(Value::Number(self))
    }

    #[inline(always)]
    fn push(self, stack: &mut Stack) -> Result<()> {
        stack.push(self).map(drop)
    }
}

impl FromLua for f64 {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        number_of(&value).map(Number::to_float)
    }

    #[inline(always)]
    fn read(stack: &mut Stack, slot: usize) -> Result<Self> {
        match stack.context.slot(slot).as_number() {
            Some(number) => Ok(number.to_float()),
            None => stack.convert(slot),
        }
    }
}

impl IntoLua for f32 {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        f64::from(self).into_lua(lua)
    }

    #[inline(always)]
    fn push(self, stack: &mut Stack) -> Result<()> {
        f64::from(self).push(stack)
    }
}

/// It is rounded, but a finite number stays finite.
impl FromLua for f32 {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        narrow(f64::from_lua(value, lua)?)
    }

    #[inline(always)]
    fn read(stack: &mut Stack, slot: usize) -> Result<Self> {
        narrow(f64::read(stack, slot)?)
    }
}

#[inline(always)]
pub(super) fn narrow(wide: f64) -> Result<f32> {
    match wide as f32 {
        narrow if narrow.is_infinite() && wide.is_finite() => Err(out_of_range(wide, "f32")),
        narrow => Ok(narrow),
    }
}

impl IntoLua for bool {
    fn into_lua(self, _: &Lua) -> Result<Value> {
        Ok(Value::Boolean(self))
    }

    #[inline(always)]
    fn push(self, stack: &mut Stack) -> Result<()> {
        stack.push(self).map(drop)
    }
}

/// Any value but nil and false is true, as everywhere in Lua.
impl FromLua for bool {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        Ok(!matches!(value, Value::Nil | Value::Boolean(false)))
    }

    #[inline(always)]
    fn read(stack: &mut Stack, slot: usize) -> Result<Self> {
        Ok(stack.context.slot(slot).is_truthy())
    }
}

impl<T: IntoLua> IntoLua for Option<T> {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        self.map_or(Ok(Value::Nil), |value| value.into_lua(lua))
    }

    #[inline]
    fn push(self, stack: &mut Stack) -> Result<()> {
        match self {
            Some(value) => value.push(stack),
            None => stack.push(engine::Value::NIL).map(drop),
        }
    }
}

impl<T: FromLua> FromLua for Option<T> {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        (!value.is_nil())
            .then(|| T::from_lua(value, lua))
            .transpose()
    }

    #[inline]
    fn read(stack: &mut Stack, slot: usize) -> Result<Self> {
        (!stack.context.slot(slot).is_nil())
            .then(|| T::read(stack, slot))
            .transpose()
    }
}
