//! Strings, which in Lua are any bytes.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::stack::Stack;
use super::state::Root;
use super::{Error, FromLua, IntoLua, Lua, Result, Value};

/// A handle to a Lua string. Reading it copies nothing, and works even after its state is dropped.
#[derive(Clone)]
pub struct LuaString(pub(super) Root);

/// Bytes that convert to and from a Lua string. A `Vec<u8>` is a list of numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ByteString(pub Vec<u8>);

impl LuaString {
    /// Its bytes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.0.bytes().expect("it is a string")
    }

    /// Its text, if it is UTF-8.
    pub fn to_str(&self) -> Result<&str> {
        str::from_utf8(self.as_bytes()).map_err(|error| {
            let byte = error.valid_up_to() + 1;
            Error::conversion(format!("string is not valid UTF-8 at byte {byte}"))
        })
    }

    /// Its text, with any bytes that are not UTF-8 replaced.
    pub fn to_string_lossy(&self) -> String {
        String::from_utf8_lossy(self.as_bytes()).into_owned()
    }
}

impl AsRef<[u8]> for LuaString {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl<T: AsRef<[u8]> + ?Sized> PartialEq<T> for LuaString {
    fn eq(&self, other: &T) -> bool {
        self.as_bytes() == other.as_ref()
    }
}

impl Eq for LuaString {}

impl Hash for LuaString {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.as_bytes().hash(hasher);
    }
}

impl fmt::Debug for LuaString {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.to_str() {
            Ok(text) => text.fmt(formatter),
            Err(_) => write!(formatter, "b\"{}\"", self.as_bytes().escape_ascii()),
        }
    }
}

impl AsRef<[u8]> for ByteString {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// A number is taken for its text, as everywhere in Lua.
impl FromLua for LuaString {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let mut text = Vec::new();
        match value {
            Value::String(string) => return Ok(string),
            Value::Integer(number) => crate::text::write_integer(&mut text, number),
            Value::Number(number) => crate::text::write_float(&mut text, number),
            other => return Err(Error::mismatch("string", &other)),
        }
        lua.create_string(text)
    }

    #[inline]
    fn read(stack: &mut Stack, slot: usize) -> Result<Self> {
        match stack.context.slot(slot).as_string() {
            Some(string) => Ok(Self(stack.root(string))),
            None => stack.convert(slot),
        }
    }
}

impl FromLua for String {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let string = LuaString::from_lua(value, lua)?;
        lua.count_copied(string.as_bytes().len())?;
        string.to_str().map(Self::from)
    }

    #[inline]
    fn read(stack: &mut Stack, slot: usize) -> Result<Self> {
        let string = stack.context.slot(slot).as_string();
        match string.map(|string| str::from_utf8(string.bytes())) {
            Some(Ok(text)) => (stack.lua.count_copied(text.len())).map(|()| text.to_owned()),
            _ => stack.convert(slot),
        }
    }
}

impl FromLua for Box<str> {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        String::from_lua(value, lua).map(Self::from)
    }
}

impl FromLua for ByteString {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let string = LuaString::from_lua(value, lua)?;
        lua.count_copied(string.as_bytes().len())?;
        Ok(Self(string.as_bytes().to_vec()))
    }
}

macro_rules! strings {
    ($($type:ty: $unit:ty),*) => {$(
        impl IntoLua for $type {
            fn into_lua(self, lua: &Lua) -> Result<Value> {
                lua.create_string(AsRef::<$unit>::as_ref(&self)).map(Value::String)
            }

            #[inline]
            fn push(self, stack: &mut Stack) -> Result<()> {
                stack.push_bytes(AsRef::<$unit>::as_ref(&self).as_ref())
            }
        }
    )*};
}

strings!(
    &str: str, String: str, &String: str, Box<str>: str, Cow<'_, str>: str,
    ByteString: [u8], &ByteString: [u8]
);
