//! Lists of arguments and of results.

use std::ops::{Deref, DerefMut};

use super::stack::Stack;
use super::{FromLua, IntoLua, Result, Value};

/// Arguments or results on their way into Lua: one [`IntoLua`] value, a tuple of them, `()`, or a
/// [`Variadic`], which may also end a tuple.
pub trait IntoLuaMulti: Sized {
    /// Adds a slot for each value.
    #[doc(hidden)]
    fn push_all(self, stack: &mut Stack) -> Result<()>;
}

/// Arguments or results on their way out of Lua: one [`FromLua`] value, a tuple of them, `()`, or a
/// [`Variadic`], which may also end a tuple. Missing values are nil, and extra ones are dropped.
pub trait FromLuaMulti: Sized {
    /// Converts the slots from `first` on.
    #[doc(hidden)]
    fn read_all(stack: &mut Stack, first: usize) -> Result<Self>;
}

/// Any number of values of one type.
#[derive(Clone, Debug, PartialEq)]
pub struct Variadic<T>(pub Vec<T>);

/// Any number of values of any types.
pub type MultiValue = Variadic<Value>;

impl<T> Variadic<T> {
    /// No values.
    pub const fn new() -> Self {
        Self(Vec::new())
    }
}

impl<T> Default for Variadic<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Deref for Variadic<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Variadic<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> FromIterator<T> for Variadic<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(Vec::from_iter(values))
    }
}

impl<T> IntoIterator for Variadic<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<T: IntoLua> IntoLuaMulti for Variadic<T> {
    fn push_all(self, stack: &mut Stack) -> Result<()> {
        self.into_iter().try_for_each(|value| value.push(stack))
    }
}

impl<T: FromLua> FromLuaMulti for Variadic<T> {
    fn read_all(stack: &mut Stack, first: usize) -> Result<Self> {
        let _copying = stack.lua.begin_copy();
        (first..stack.context.count())
            .map(|slot| T::read_all(stack, slot))
            .collect()
    }
}

impl<T: IntoLua> IntoLuaMulti for T {
    #[inline(always)]
    fn push_all(self, stack: &mut Stack) -> Result<()> {
        self.push(stack)
    }
}

impl<T: FromLua> FromLuaMulti for T {
    #[inline(always)]
    fn read_all(stack: &mut Stack, first: usize) -> Result<Self> {
        T::read(stack, first).inspect_err(|_| stack.bad_slot = Some(first))
    }
}

impl IntoLuaMulti for () {
    #[inline(always)]
    fn push_all(self, _: &mut Stack) -> Result<()> {
        Ok(())
    }
}

impl FromLuaMulti for () {
    #[inline(always)]
    fn read_all(_: &mut Stack, _: usize) -> Result<Self> {
        Ok(())
    }
}

/// Implements both traits for the tuple of these types and a last one, and for each shorter tuple.
macro_rules! tuples {
    () => { tuples!(@one); };
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
    (@one $($name:ident)*) => {
        #[allow(non_snake_case)]
        impl<$($name: IntoLua,)* Last: IntoLuaMulti> IntoLuaMulti for ($($name,)* Last,) {
            #[inline(always)]
            fn push_all(self, stack: &mut Stack) -> Result<()> {
                let ($($name,)* last,) = self;
                $($name.push(stack)?;)*
                last.push_all(stack)
            }
        }

        #[allow(non_snake_case)]
        impl<$($name: FromLua,)* Last: FromLuaMulti> FromLuaMulti for ($($name,)* Last,) {
            #[inline(always)]
            fn read_all(stack: &mut Stack, slot: usize) -> Result<Self> {
                $(let ($name, slot) = ($name::read_all(stack, slot)?, slot + 1);)*
                Ok(($($name,)* Last::read_all(stack, slot)?,))
            }
        }
    };
}

tuples!(A B C D E F G H I J K);
