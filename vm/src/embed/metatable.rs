//! The metatable that all userdata of one type share.

use std::any::TypeId;
use std::marker::PhantomData;

use super::callback::Body;
use super::members::{Declare, Place};
use super::stack::Stack;
use super::{Error, IntoLua, Lua, Result, Table, UserData, UserDataFields, UserDataMethods, Value};
use crate::engine;

type Constant = Box<dyn FnOnce(&Lua) -> Result<Value>>;

/// A type's members while they are being declared.
struct Members<'a, T> {
    lua: &'a Lua,
    metatable: Table,
    methods: Table,
    getters: Accessors,
    setters: Accessors,
    constants: Vec<(String, Constant)>,
    outcome: Result<()>,
    owner: PhantomData<T>,
}

/// The getters or the setters of a type. They run in the frame of `__index` or `__newindex` itself.
struct Accessors {
    /// For each name, a position in `bodies`.
    positions: Table,
    bodies: Vec<Box<dyn Body>>,
    /// The type's own metamethod, for all other keys.
    fallback: Option<Box<dyn Body>>,
}

impl Accessors {
    fn new(lua: &Lua) -> Result<Self> {
        Ok(Self {
            positions: lua.create_table()?,
            bodies: Vec::new(),
            fallback: None,
        })
    }

    fn add(&mut self, name: &str, body: impl Body) -> Result<()> {
        self.bodies.push(Box::new(body));
        self.positions.raw_set(name, self.bodies.len() - 1)
    }

    #[inline]
    fn find(&self, stack: &Stack) -> Result<Option<&dyn Body>> {
        let position = member(stack, &self.positions)?.as_integer();
        let body = position.and_then(|position| self.bodies.get(position as usize));
        Ok(body.or(self.fallback.as_ref()).map(Box::as_ref))
    }
}

/// What a table has for the key that is being read or written.
#[inline]
fn member<'a>(stack: &'a Stack, table: &Table) -> Result<engine::Value<'a>> {
    Ok(table.view(stack)?.get(stack.context.slot(1)))
}

impl<T> Declare for Members<'_, T> {
    fn declare(&mut self, place: Place, name: &str, body: impl Body) {
        let add = |table: &Table, body| table.raw_set(name, self.lua.create_callback(body)?);
        let outcome = match (place, name) {
            (Place::Meta, "__index") => return self.getters.fallback = Some(Box::new(body)),
            (Place::Meta, "__newindex") => return self.setters.fallback = Some(Box::new(body)),
            (Place::Meta, _) => add(&self.metatable, body),
            (Place::Method, _) => add(&self.methods, body),
            (Place::Getter, _) => self.getters.add(name, body),
            (Place::Setter, _) => self.setters.add(name, body),
        };
        if self.outcome.is_ok() {
            self.outcome = outcome;
        }
    }

    fn declare_constant(&mut self, name: &str, value: impl IntoLua + 'static) {
        let convert = Box::new(|lua: &Lua| value.into_lua(lua));
        self.constants.push((name.to_owned(), convert));
    }
}

impl<T: UserData> UserDataMethods<T> for Members<'_, T> {}

impl<T: UserData> UserDataFields<T> for Members<'_, T> {}

impl Lua {
    pub(super) fn metatable_for<T: UserData>(&self) -> Result<Table> {
        let (held, key) = (&self.state().held, TypeId::of::<T>());
        if let Some(metatable) = held.borrow().metatables.get(&key) {
            return Ok(metatable.clone());
        }
        let mut members = Members::<T> {
            lua: self,
            metatable: self.create_table()?,
            methods: self.create_table()?,
            getters: Accessors::new(self)?,
            setters: Accessors::new(self)?,
            constants: Vec::new(),
            outcome: Ok(()),
            owner: PhantomData,
        };
        T::add_fields(&mut members);
        T::add_methods(&mut members);
        members.outcome?;
        let (metatable, methods) = (members.metatable, members.methods);
        metatable.raw_set("__name", T::type_name())?;
        // All values of the type share it, so no script may change it for the others.
        metatable.raw_set("__metatable", false)?;
        metatable.raw_set("__index", self.index_metamethod(&methods, members.getters)?)?;
        metatable.raw_set("__newindex", self.assign_metamethod(members.setters)?)?;

        // A constant may be a `T` itself, and must find the metatable.
        held.borrow_mut().metatables.insert(key, metatable.clone());
        for (name, convert) in members.constants {
            let outcome = convert(self).and_then(|value| methods.raw_set(name, value));
            outcome.inspect_err(|_| drop(held.borrow_mut().metatables.remove(&key)))?;
        }
        Ok(metatable)
    }

    fn index_metamethod(&self, methods: &Table, getters: Accessors) -> Result<Value> {
        let methods = methods.clone();
        if getters.bodies.is_empty() && getters.fallback.is_none() {
            // The dispatch loop finds a method in a table without any call.
            return Ok(Value::Table(methods));
        }
        let index = self.create_callback(move |stack: &mut Stack| {
            let method = member(stack, &methods)?;
            if method.is_nil()
                && let Some(getter) = getters.find(stack)?
            {
                return getter(stack);
            }
            stack.push(method)
        });
        index.map(Value::Function)
    }

    fn assign_metamethod(&self, setters: Accessors) -> Result<Value> {
        let assign = self.create_callback(move |stack: &mut Stack| {
            if let Some(setter) = setters.find(stack)? {
                return setter(stack);
            }
            let key = stack.plain_text(stack.context.slot(1));
            let owner = String::from_utf8_lossy(stack.context.type_name(stack.context.slot(0)));
            Err(Error::runtime(format!(
                "cannot set field '{key}' of a {owner} value"
            )))
        });
        assign.map(Value::Function)
    }
}
