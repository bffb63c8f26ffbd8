//! Any Lua value, and what all handles have in common.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::stack::Stack;
use super::{
    AnyUserData, Error, FromLua, Function, IntoLua, Lua, LuaString, Result, Table, Thread,
};

/// Any Lua value. `==` is Lua's `rawequal`.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// `nil`.
    #[default]
    Nil,
    /// `true` or `false`.
    Boolean(bool),
    /// A number that is an integer.
    Integer(i64),
    /// A number that is a float.
    Number(f64),
    /// A string.
    String(LuaString),
    /// A table.
    Table(Table),
    /// A function.
    Function(Function),
    /// A coroutine.
    Thread(Thread),
    /// A userdata.
    UserData(AnyUserData),
}

impl Value {
    /// What Lua's `type` calls it.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Boolean(_) => "boolean",
            Self::Integer(_) | Self::Number(_) => "number",
            Self::String(_) => "string",
            Self::Table(_) => "table",
            Self::Function(_) => "function",
            Self::Thread(_) => "thread",
            Self::UserData(_) => "userdata",
        }
    }

    /// Whether it is nil.
    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
    }

    /// This value, if it is a boolean.
    pub fn as_boolean(&self) -> Option<bool> {
        match *self {
            Self::Boolean(value) => Some(value),
            _ => None,
        }
    }

    /// This value, if it is a number that equals an integer.
    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Integer(value) => Some(value),
            Self::Number(value) => moonstep_compiler::number::float_to_integer(value),
            _ => None,
        }
    }

    /// This value as a float, if it is a number.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(value) => Some(value as f64),
            Self::Number(value) => Some(value),
            _ => None,
        }
    }
}

impl Lua {
    /// What Lua's `tostring` gives, with any bytes that are not UTF-8 replaced.
    pub fn to_string(&self, value: impl IntoLua) -> Result<String> {
        let text: LuaString = self.enter(|stack| {
            let stringify = |context: &mut crate::engine::Context| {
                context.stringify(0)?;
                context.return_one(context.slot(0))
            };
            stack.call_native(stringify, value)
        })?;
        Ok(text.to_string_lossy())
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nil, Self::Nil) => true,
            (Self::Boolean(left), Self::Boolean(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left == right,
            (&Self::Integer(left), right) | (right, &Self::Integer(left)) => {
                right.as_integer() == Some(left)
            }
            (Self::String(left), Self::String(right)) => left == right,
            (Self::Table(left), Self::Table(right)) => left == right,
            (Self::Function(left), Self::Function(right)) => left == right,
            (Self::Thread(left), Self::Thread(right)) => left == right,
            (Self::UserData(left), Self::UserData(right)) => left == right,
            _ => false,
        }
    }
}

impl IntoLua for Value {
    fn into_lua(self, _: &Lua) -> Result<Value> {
        Ok(self)
    }

    #[inline]
    fn push(self, stack: &mut Stack) -> Result<()> {
        stack.push_value(&self)
    }
}

impl IntoLua for &Value {
    fn into_lua(self, _: &Lua) -> Result<Value> {
        Ok(self.clone())
    }

    #[inline]
    fn push(self, stack: &mut Stack) -> Result<()> {
        stack.push_value(self)
    }
}

impl FromLua for Value {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        Ok(value)
    }

    #[inline]
    fn read(stack: &mut Stack, slot: usize) -> Result<Self> {
        Ok(stack.keep(stack.context.slot(slot)))
    }
}

/// Gives each kind of handle its accessor on [`Value`], and its conversions into Lua.
macro_rules! handles {
    ($($handle:ident $variant:ident $accessor:ident;)*) => {$(
        impl Value {
            #[doc = concat!("This value, if it is a [`", stringify!($handle), "`].")]
            pub fn $accessor(&self) -> Option<&$handle> {
                match self {
                    Self::$variant(handle) => Some(handle),
                    _ => None,
                }
            }
        }

        impl IntoLua for $handle {
            fn into_lua(self, _: &Lua) -> Result<Value> {
                Ok(Value::$variant(self))
            }

            #[inline]
            fn push(self, stack: &mut Stack) -> Result<()> {
                stack.push_root(&self.0).map(drop)
            }
        }

        impl IntoLua for &$handle {
            fn into_lua(self, _: &Lua) -> Result<Value> {
                Ok(Value::$variant(self.clone()))
            }

            #[inline]
            fn push(self, stack: &mut Stack) -> Result<()> {
                stack.push_root(&self.0).map(drop)
            }
        }
    )*};
}

handles! {
    LuaString String as_string;
    Table Table as_table;
    Function Function as_function;
    Thread Thread as_thread;
    AnyUserData UserData as_userdata;
}

/// The rest, for the handles that are equal only if they stand for the same object.
macro_rules! objects {
    ($($handle:ident $variant:ident $name:literal $view:ident;)*) => {$(
        impl FromLua for $handle {
            fn from_lua(value: Value, _: &Lua) -> Result<Self> {
                match value {
                    Value::$variant(handle) => Ok(handle),
                    other => Err(Error::mismatch($name, &other)),
                }
            }

            #[inline]
            fn read(stack: &mut Stack, slot: usize) -> Result<Self> {
                match stack.context.slot(slot).$view() {
                    Some(object) => Ok(Self(stack.root(object))),
                    None => stack.convert(slot),
                }
            }
        }

        impl Eq for $handle {}

        impl Hash for $handle {
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                self.0.serial().hash(hasher);
            }
        }

        impl fmt::Debug for $handle {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                write!(formatter, "{}: {:#014x}", $name, self.0.serial().unwrap_or(0))
            }
        }
    )*};
}

objects! {
    Table Table "table" as_table;
    Function Function "function" as_function;
    Thread Thread "thread" as_thread;
    AnyUserData UserData "userdata" as_user_data;
}
