//! Declaring a userdata's methods and fields.

use super::callback::{Body, body_of, exclusive};
use super::stack::Stack;
use super::{
    FromLua, FromLuaMulti, IntoLua, IntoLuaMulti, Lua, Result, UserData, UserDataRef,
    UserDataRefMut,
};

macro_rules! metamethods {
    ($($variant:ident $name:literal)*) => {
        /// The name of a metamethod. A string does as well.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum MetaMethod { $(#[doc = concat!("`", $name, "`")] $variant),* }

        impl AsRef<str> for MetaMethod {
            fn as_ref(&self) -> &str {
                match self { $(Self::$variant => $name),* }
            }
        }
    };
}

metamethods! {
    Add "__add" Sub "__sub" Mul "__mul" Div "__div" IDiv "__idiv" Mod "__mod" Pow "__pow"
    Unm "__unm" BAnd "__band" BOr "__bor" BXor "__bxor" BNot "__bnot" Shl "__shl" Shr "__shr"
    Concat "__concat" Len "__len" Eq "__eq" Lt "__lt" Le "__le" Index "__index"
    NewIndex "__newindex" Call "__call" ToString "__tostring" Pairs "__pairs" Close "__close"
}

/// Nothing outside the crate can name it.
#[derive(Clone, Copy)]
pub enum Place {
    Method,
    Meta,
    Getter,
    Setter,
}

/// What both public traits are written with, which also seals them.
pub trait Declare {
    fn declare(&mut self, place: Place, name: &str, body: impl Body);

    fn declare_constant(&mut self, name: &str, value: impl IntoLua + 'static);
}

/// Declares the three ways to add a function to one place.
macro_rules! adders {
    ($place:ident: $(#[$method_doc:meta])* $method:ident, $(#[$mutable_doc:meta])* $mutable:ident,
     $(#[$function_doc:meta])* $function:ident) => {
        $(#[$method_doc])*
        fn $method<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
            &mut self,
            name: impl AsRef<str>,
            method: impl Fn(&Lua, &T, A) -> Result<R> + 'static,
        ) {
            self.$function(name, move |lua, (this, arguments): (UserDataRef<T>, A)| {
                method(lua, &this, arguments)
            });
        }

        $(#[$mutable_doc])*
        fn $mutable<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
            &mut self,
            name: impl AsRef<str>,
            method: impl Fn(&Lua, &mut T, A) -> Result<R> + 'static,
        ) {
            self.declare(Place::$place, name.as_ref(), move |stack: &mut Stack| {
                // An argument's conversion may look at the userdata itself.
                let (arguments, method) = (A::read_all(stack, 1)?, &method);
                let mut this = UserDataRefMut::<T>::read_all(stack, 0)?;
                stack.answer(move |lua| method(lua, &mut this, arguments))
            });
        }

        $(#[$function_doc])*
        fn $function<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
            &mut self,
            name: impl AsRef<str>,
            function: impl Fn(&Lua, A) -> Result<R> + 'static,
        ) {
            self.declare(Place::$place, name.as_ref(), body_of(function));
        }
    };
}

/// Where [`UserData::add_methods`] declares them.
pub trait UserDataMethods<T: UserData>: Declare {
    adders! { Method:
        /// A method that borrows the value.
        add_method,
        /// A method that borrows the value mutably. No script can use the userdata meanwhile.
        add_method_mut,
        /// A function that gets all the arguments, with the userdata first if it is called by `:`.
        add_function
    }

    adders! { Meta:
        /// A metamethod whose first operand is the userdata. `__index` and `__newindex` are asked
        /// only about keys that are neither methods nor fields.
        add_meta_method,
        /// The same, with a mutable borrow.
        add_meta_method_mut,
        /// A metamethod that gets all its operands, as one for `2 * vector` must.
        add_meta_function
    }

    /// Like [`add_function`](Self::add_function), for a closure that changes its state.
    fn add_function_mut<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        &mut self,
        name: impl AsRef<str>,
        function: impl FnMut(&Lua, A) -> Result<R> + 'static,
    ) {
        self.declare(Place::Method, name.as_ref(), body_of(exclusive(function)));
    }
}

/// Where [`UserData::add_fields`] declares them.
pub trait UserDataFields<T: UserData>: Declare {
    /// A field that has the same value in every userdata of the type.
    fn add_field(&mut self, name: impl AsRef<str>, value: impl IntoLua + 'static) {
        self.declare_constant(name.as_ref(), value);
    }

    /// A field that scripts can read.
    fn add_field_method_get<R: IntoLua + 'static>(
        &mut self,
        name: impl AsRef<str>,
        get: impl Fn(&Lua, &T) -> Result<R> + 'static,
    ) {
        let get = move |lua: &Lua, this: UserDataRef<T>| get(lua, &this);
        self.declare(Place::Getter, name.as_ref(), body_of(get));
    }

    /// A field that scripts can assign to.
    fn add_field_method_set<V: FromLua>(
        &mut self,
        name: impl AsRef<str>,
        set: impl Fn(&Lua, &mut T, V) -> Result<()> + 'static,
    ) {
        let place = format!("bad value for field '{}'", name.as_ref());
        self.declare(Place::Setter, name.as_ref(), move |stack: &mut Stack| {
            let value = V::read(stack, 2).map_err(|error| error.within(&place))?;
            let (mut this, set) = (UserDataRefMut::<T>::read(stack, 0)?, &set);
            stack.answer(move |lua| set(lua, &mut this, value))
        });
    }
}
