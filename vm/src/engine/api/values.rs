//! Values that borrow from a context. Looking at one runs no Lua code and changes nothing.

use std::marker::PhantomData;

use moonstep_compiler::number::Number;

use crate::engine::interpreter::FunctionCode;
use crate::engine::object::{
    Cursor, Gc, Metamethod, Status, StringObject, TableObject, ThreadObject, UserDataObject,
};
use crate::engine::value::{Raw, Tag, Type};

/// Any Lua value. `==` is `rawequal`.
#[derive(Clone, Copy)]
pub struct Value<'a>(pub(super) Raw, PhantomData<&'a ()>);

/// A value taken apart by type.
#[derive(Clone, Copy)]
pub enum Kind<'a> {
    /// `nil`.
    Nil,
    /// `true` or `false`.
    Boolean(bool),
    /// A number of the integer subtype.
    Integer(i64),
    /// A number of the float subtype.
    Float(f64),
    /// Any bytes.
    String(Str<'a>),
    /// A table.
    Table(Table<'a>),
    /// A Lua function or a native one.
    Function(Function<'a>),
    /// An object of the host's or the library's, such as a file.
    UserData(UserData<'a>),
    /// A bare identity, such as `debug.upvalueid` gives.
    LightUserData(u64),
    /// A coroutine, or the main thread.
    Thread(Thread<'a>),
}

/// Defines a view of each kind of object.
macro_rules! views {
    ($($(#[$doc:meta])* $name:ident($object:ty) $accessor:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'a>(pub(super) $object, PhantomData<&'a ()>);

        impl $name<'_> {
            #[inline(always)]
            pub(super) fn new(object: $object) -> Self {
                Self(object, PhantomData)
            }
        }

        impl<'a> From<$name<'a>> for Value<'a> {
            #[inline(always)]
            fn from(view: $name<'a>) -> Self {
                Self::new(view.0.into())
            }
        }

        impl<'a> Value<'a> {
            /// This value, if it is of that type.
            #[inline(always)]
            pub fn $accessor(self) -> Option<$name<'a>> {
                self.0.$accessor().map($name::new)
            }
        }
    )*};
}

views! {
    /// A string of bytes.
    Str(Gc<StringObject>) as_string;
    /// A table.
    Table(Gc<TableObject>) as_table;
    /// A Lua or native function.
    Function(Raw) as_function;
    /// A handle to something that the host owns, such as a file.
    UserData(Gc<UserDataObject>) as_user_data;
    /// A coroutine, or the main thread.
    Thread(Gc<ThreadObject>) as_thread;
}

impl Raw {
    #[inline(always)]
    fn as_function(self) -> Option<Self> {
        self.is_function().then_some(self)
    }
}

macro_rules! plain_values {
    ($($type:ty => $make:expr),*) => {$(
        impl From<$type> for Value<'_> {
            #[inline(always)]
            fn from(value: $type) -> Self {
                Self::new($make(value))
            }
        }
    )*};
}

plain_values!(bool => Raw::boolean, i64 => Raw::integer, f64 => Raw::float, Number => Raw::from);

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    #[inline(always)]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NIL, Into::into)
    }
}

impl PartialEq for Value<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other.0)
    }
}

impl<'a> Value<'a> {
    /// `nil`.
    pub const NIL: Self = Self(Raw::NIL, PhantomData);

    #[inline(always)]
    pub(super) fn new(raw: Raw) -> Self {
        Self(raw, PhantomData)
    }

    /// The value, to match on.
    #[inline]
    pub fn kind(self) -> Kind<'a> {
        let object = match self.0.tag {
            Tag::Nil => return Kind::Nil,
            Tag::False | Tag::True => return Kind::Boolean(self.is_truthy()),
            Tag::Integer => return Kind::Integer(self.0.payload as i64),
            Tag::Float => return Kind::Float(f64::from_bits(self.0.payload)),
            Tag::LightUserData => return Kind::LightUserData(self.0.payload),
            Tag::ShortString | Tag::LongString => self.as_string().map(Kind::String),
            Tag::Table => self.as_table().map(Kind::Table),
            Tag::Closure | Tag::Native => self.as_function().map(Kind::Function),
            Tag::UserData => self.as_user_data().map(Kind::UserData),
            Tag::Thread => self.as_thread().map(Kind::Thread),
        };
        object.unwrap_or(Kind::Nil)
    }

    /// Its type.
    #[inline(always)]
    pub fn lua_type(self) -> Type {
        self.0.tag.lua_type()
    }

    /// Whether it is nil.
    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.0.is_nil()
    }

    /// Whether it is neither nil nor false.
    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        self.0.is_truthy()
    }

    /// This value, if it is an integer.
    #[inline(always)]
    pub fn as_integer(self) -> Option<i64> {
        self.0.as_integer()
    }

    /// This value, if it is a number.
    #[inline(always)]
    pub fn as_number(self) -> Option<Number> {
        self.0.as_number()
    }

    /// Whether it is a string, or a number, which passes for one.
    #[inline(always)]
    pub fn is_text(self) -> bool {
        self.as_string().is_some() || self.as_number().is_some()
    }

    /// The number that it is, or that it spells.
    #[inline]
    pub fn to_number(self) -> Option<Number> {
        self.0.to_number()
    }

    /// The integer that it equals exactly, or that it spells.
    #[inline]
    pub fn to_integer(self) -> Option<i64> {
        self.to_number()?.to_integer()
    }

    /// The number that tells an object apart, where the reference shows an address.
    #[inline]
    pub fn serial(self) -> Option<u64> {
        if self.0.tag == Tag::LightUserData {
            return Some(self.0.payload);
        }
        // Strings are counted apart from other objects, whose serials have 48 bits.
        let of_string = self.0.as_string().map(|string| 1 << 48 | string.serial());
        of_string.or_else(|| self.0.as_object().map(|object| object.serial()))
    }
}

impl<'a> Str<'a> {
    /// Its bytes.
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        self.0.bytes()
    }
}

impl<'a> Table<'a> {
    /// The value of a key, without metamethods.
    #[inline]
    pub fn get(self, key: impl Into<Value<'a>>) -> Value<'a> {
        Value::new(self.0.get(key.into().0))
    }

    /// The same, faster, for an integer.
    #[inline(always)]
    pub fn get_integer(self, key: i64) -> Value<'a> {
        Value::new(self.0.get_integer(key))
    }

    /// `rawlen`.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.0.length()
    }

    /// Its metatable.
    #[inline(always)]
    pub fn metatable(self) -> Option<Self> {
        self.0.metatable.get().map(Self::new)
    }

    /// Whether it certainly has no such metamethod, which must be one of the first few.
    #[inline(always)]
    pub(crate) fn is_free_of(self, metamethod: Metamethod) -> bool {
        self.0.is_free_of(metamethod)
    }

    /// Its keys and values, in the order of `next`.
    #[inline]
    pub fn pairs(self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        let mut cursor = Cursor::START;
        std::iter::from_fn(move || {
            let (key, value);
            (key, value, cursor) = self.0.next(cursor)?;
            Some((Value::new(key), Value::new(value)))
        })
    }

    /// Those of its pairs whose keys are not from 1 to its [`length`](Self::length), in the order in
    /// which the keys were added. The list costs no time.
    pub fn fields(self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        let live = self.0.all_entries().filter(|entry| !entry.value().is_nil());
        live.map(|entry| (Value::new(entry.key()), Value::new(entry.value())))
    }

    /// What `next` gives after `key`; nothing at all if the table cannot have had that key.
    #[inline]
    pub(crate) fn next(self, key: Value<'a>) -> Option<Option<(Value<'a>, Value<'a>)>> {
        let next = self.0.next(self.0.cursor_after(key.0)?);
        Some(next.map(|(key, value, _)| (Value::new(key), Value::new(value))))
    }
}

impl<'a> Function<'a> {
    /// Its code, unless it is native.
    pub fn code(self) -> Option<FunctionCode> {
        self.0.as_closure().map(|closure| closure.code().handle())
    }

    /// The values of its upvalues, in order.
    pub fn upvalues(self) -> impl Iterator<Item = Value<'a>> {
        let of_closure = self
            .0
            .as_closure()
            .into_iter()
            .flat_map(Gc::<crate::engine::object::Closure>::upvalues)
            .map(Gc::slot);
        let of_native = self
            .0
            .as_native()
            .into_iter()
            .flat_map(|native| native.upvalues());
        of_closure
            .chain(of_native)
            .map(|slot| Value::new(slot.get()))
    }
}

impl UserData<'_> {
    /// The number that the host knows it by.
    #[inline(always)]
    pub fn handle(self) -> u64 {
        self.0.handle.get()
    }

    pub(crate) fn set_handle(self, handle: u64) {
        self.0.handle.set(handle);
    }
}

impl Thread<'_> {
    /// What it is doing.
    #[inline(always)]
    pub fn status(self) -> Status {
        self.0.status.get()
    }
}
