//! Rust values that scripts hold.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use super::stack::Stack;
use super::state::Root;
use super::{
    Error, ErrorKind, FromLua, IntoLua, Lua, Result, UserDataFields, UserDataMethods, Value,
};
use crate::engine;

/// A Rust type whose values scripts can hold, and use through its methods and fields.
///
/// A value is dropped when its userdata is collected, or when the state is dropped.
pub trait UserData: Sized + 'static {
    /// What `tostring` and error messages call it. The default is the type's own name.
    fn type_name() -> &'static str {
        let name = std::any::type_name::<Self>();
        let path = name.split('<').next().unwrap_or(name);
        path.rsplit("::").next().unwrap_or(path)
    }

    /// Declares its fields. This is called once in each state.
    fn add_fields<F: UserDataFields<Self>>(_fields: &mut F) {}

    /// Declares its methods and metamethods. This is called once in each state.
    fn add_methods<M: UserDataMethods<Self>>(_methods: &mut M) {}
}

/// A handle to a userdata of any type.
#[derive(Clone, PartialEq)]
pub struct AnyUserData(pub(super) Root);

/// Where a userdata keeps its value. A shared borrow is a clone of the `Rc`, and a mutable one
/// takes the only `Rc` away for a while. So a borrow has no lifetime, and can outlive the state.
struct Home<T> {
    value: RefCell<Option<Rc<T>>>,
    is_destroyed: Cell<bool>,
}

/// A shared borrow of a userdata's value. As an argument's type, it takes a userdata of type `T`.
pub struct UserDataRef<T>(Rc<T>);

/// A mutable borrow of a userdata's value. As an argument's type, it takes a userdata of type `T`.
pub struct UserDataRefMut<T> {
    home: Rc<Home<T>>,
    value: Option<Rc<T>>,
}

impl<T: UserData> Home<T> {
    #[cold]
    fn refusal(&self) -> Error {
        let (kind, problem) = match self.is_destroyed.get() {
            true => (ErrorKind::Destroyed, "has been destroyed"),
            false => (ErrorKind::Borrowed, "is in use"),
        };
        Error::new(kind, format!("the {} {problem}", T::type_name()))
    }

    #[inline]
    fn take(&self) -> Result<Rc<T>> {
        let only = (self.value.borrow_mut()).take_if(|value| Rc::strong_count(value) == 1);
        only.ok_or_else(|| self.refusal())
    }
}

impl Stack<'_> {
    #[inline]
    fn home<T: UserData>(&self, value: engine::Value) -> Result<Rc<Home<T>>> {
        let home = value.as_user_data().and_then(engine::UserData::owned);
        home.ok_or_else(|| self.mismatch(T::type_name(), value))
    }

    #[cold]
    fn mismatch(&self, expected: &str, value: engine::Value) -> Error {
        let got = String::from_utf8_lossy(self.context.type_name(value));
        Error::conversion(format!("{expected} expected, got {got}"))
    }

    #[inline]
    pub(super) fn borrow<T: UserData>(&self, value: engine::Value) -> Result<UserDataRef<T>> {
        let home = self.home::<T>(value)?;
        let value = home.value.borrow().clone();
        value.map(UserDataRef).ok_or_else(|| home.refusal())
    }

    #[inline]
    fn borrow_mut<T: UserData>(&self, value: engine::Value) -> Result<UserDataRefMut<T>> {
        let home = self.home::<T>(value)?;
        let value = Some(home.take()?);
        Ok(UserDataRefMut { home, value })
    }
}

impl Lua {
    /// Gives a Rust value to Lua.
    pub fn create_userdata<T: UserData>(&self, value: T) -> Result<AnyUserData> {
        let metatable = self.metatable_for::<T>()?;
        let home: Rc<dyn Any> = Rc::new(Home {
            value: RefCell::new(Some(Rc::new(value))),
            is_destroyed: Cell::new(false),
        });
        let data = self.allocate(|context| {
            let data = context.new_owner(Rc::clone(&home), size_of::<T>())?;
            let metatable = metatable.0.get(context).and_then(engine::Value::as_table);
            context.set_metatable(data, metatable)?;
            Ok(data.into())
        });
        data.map(AnyUserData)
    }
}

impl AnyUserData {
    fn enter<T>(&self, action: impl FnOnce(&Stack, engine::Value) -> Result<T>) -> Result<T> {
        Lua::of(&self.0).enter_plainly(|stack| action(stack, stack.view(&self.0)?))
    }

    /// Whether it was made from a `T`.
    pub fn is<T: UserData>(&self) -> bool {
        self.enter(|stack, data| stack.home::<T>(data)).is_ok()
    }

    /// Its value, unless that is not a `T`, is mutably borrowed, or has been taken.
    pub fn borrow<T: UserData>(&self) -> Result<UserDataRef<T>> {
        self.enter(|stack, data| stack.borrow(data))
    }

    /// Its value, unless that is not a `T`, is borrowed, or has been taken.
    pub fn borrow_mut<T: UserData>(&self) -> Result<UserDataRefMut<T>> {
        self.enter(|stack, data| stack.borrow_mut(data))
    }

    /// Takes its value out, as a `close` method would. Any later use of the userdata is an error.
    pub fn take<T: UserData>(&self) -> Result<T> {
        let home = self.enter(|stack, data| stack.home::<T>(data))?;
        let value = home.take()?;
        home.is_destroyed.set(true);
        Ok(Rc::into_inner(value).expect("it was the only one"))
    }

    /// The Lua value that goes with it, which starts as nil.
    pub fn user_value<V: FromLua>(&self) -> Result<V> {
        Lua::of(&self.0).enter(|stack| {
            let data = stack.view(&self.0)?.as_user_data();
            let slot = stack.push(data.and_then(|data| stack.context.user_value(data)))?;
            V::read(stack, slot)
        })
    }

    /// Sets that value. The collector sees through it, so unlike a handle within the Rust value, it
    /// may lead back to this userdata without keeping that alive.
    pub fn set_user_value(&self, value: impl IntoLua) -> Result<()> {
        Lua::of(&self.0).enter(|stack| {
            value.push(stack)?;
            let (data, value) = (stack.view(&self.0)?.as_user_data(), stack.context.last());
            let is_set = data.map_or(Ok(false), |data| stack.context.set_user_value(data, value));
            (stack.check(is_set)?.then_some(()))
                .ok_or_else(|| Error::runtime("this userdata has no user value"))
        })
    }
}

impl<T: UserData> IntoLua for T {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        lua.create_userdata(self).map(Value::UserData)
    }
}

macro_rules! borrows {
    ($($guard:ident $borrow:ident),*) => {$(
        impl<T: UserData> FromLua for $guard<T> {
            fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
                lua.enter(|stack| {
                    stack.push_value(&value)?;
                    stack.$borrow(stack.context.last())
                })
            }

            #[inline]
            fn read(stack: &mut Stack, slot: usize) -> Result<Self> {
                stack.$borrow(stack.context.slot(slot))
            }
        }

        impl<T: std::fmt::Debug> std::fmt::Debug for $guard<T> {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                T::fmt(self, formatter)
            }
        }
    )*};
}

borrows!(UserDataRef borrow, UserDataRefMut borrow_mut);

impl<T> Deref for UserDataRef<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Deref for UserDataRefMut<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.as_ref().expect("it has the value until dropped")
    }
}

impl<T> DerefMut for UserDataRefMut<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        let only = self.value.as_mut().and_then(Rc::get_mut);
        only.expect("it has the only pointer until dropped")
    }
}

impl<T> Drop for UserDataRefMut<T> {
    #[inline]
    fn drop(&mut self) {
        self.home.value.replace(self.value.take());
    }
}
