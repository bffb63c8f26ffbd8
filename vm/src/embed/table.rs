//! Tables.

use std::marker::PhantomData;

use super::stack::Stack;
use super::state::Root;
use super::{Error, FromLua, IntoLua, Lua, Result, Value};
use crate::engine::{self, Context, Return};

/// A handle to a table.
#[derive(Clone, PartialEq)]
pub struct Table(pub(super) Root);

fn index(context: &mut Context) -> engine::Result<Return> {
    context.index(0)?;
    context.return_one(context.last())
}

fn assign(context: &mut Context) -> engine::Result<Return> {
    context.assign(0)?;
    context.return_none()
}

fn length(context: &mut Context) -> engine::Result<Return> {
    let length = context.length(0)?;
    context.return_one(length)
}

impl Table {
    #[inline(always)]
    fn enter<T>(&self, action: impl FnOnce(&mut Stack) -> Result<T>) -> Result<T> {
        Lua::of(&self.0).enter(action)
    }

    #[inline(always)]
    pub(super) fn view<'a>(&self, stack: &'a Stack) -> Result<engine::Table<'a>> {
        Ok(stack.view(&self.0)?.as_table().expect("it is a table"))
    }

    /// Calls `function` with the table and the last `count` slots. Its first result is then last.
    #[inline(never)]
    fn call(
        &self,
        stack: &mut Stack,
        function: engine::NativeFunction,
        count: usize,
    ) -> Result<()> {
        let operands = stack.context.count() - count..stack.context.count();
        let start = stack.begin_native_call(function)?;
        stack.push_root(&self.0)?;
        for slot in operands {
            stack.push(stack.context.slot(slot))?;
        }
        stack.finish_call(start).map(drop)
    }

    /// `table[key]`, with metamethods.
    pub fn get<V: FromLua>(&self, key: impl IntoLua) -> Result<V> {
        self.enter(|stack| {
            key.push(stack)?;
            let table = self.view(stack)?;
            let value = table.get(stack.context.last());
            if value.is_nil() && table.metatable().is_some() {
                self.call(stack, index, 1)?;
            } else {
                stack.push(value)?;
            }
            V::read(stack, stack.context.count() - 1)
        })
    }

    /// `table[key] = value`, with metamethods.
    pub fn set(&self, key: impl IntoLua, value: impl IntoLua) -> Result<()> {
        self.enter(|stack| {
            key.push(stack)?;
            value.push(stack)?;
            if stack.context.is_plain(self.view(stack)?) {
                self.store(stack)
            } else {
                self.call(stack, assign, 2)
            }
        })
    }

    /// Whether `table[key]` is not nil, with metamethods.
    pub fn contains_key(&self, key: impl IntoLua) -> Result<bool> {
        self.get(key).map(|value: Value| !value.is_nil())
    }

    /// `#table`, with metamethods.
    #[allow(clippy::len_without_is_empty, reason = "a table has other keys too")]
    pub fn len(&self) -> Result<i64> {
        self.enter(|stack| {
            let table = self.view(stack)?;
            if table.metatable().is_none() {
                return Ok(table.length() as i64);
            }
            self.call(stack, length, 0)?;
            i64::read(stack, stack.context.count() - 1)
        })
    }

    /// `table[#table + 1] = value`, with metamethods.
    pub fn push(&self, value: impl IntoLua) -> Result<()> {
        self.set(self.len()?.wrapping_add(1), value)
    }

    /// Takes away the last item, with metamethods. An empty list gives nil.
    pub fn pop<V: FromLua>(&self) -> Result<V> {
        let last = self.len()?;
        if last == 0 {
            return V::from_lua(Value::Nil, &Lua::of(&self.0));
        }
        let value = self.get(last)?;
        self.set(last, Value::Nil).map(|()| value)
    }

    /// `rawget(table, key)`.
    pub fn raw_get<V: FromLua>(&self, key: impl IntoLua) -> Result<V> {
        self.enter(|stack| {
            key.push(stack)?;
            let slot = stack.push(self.view(stack)?.get(stack.context.last()))?;
            V::read(stack, slot)
        })
    }

    /// `rawset(table, key, value)`.
    pub fn raw_set(&self, key: impl IntoLua, value: impl IntoLua) -> Result<()> {
        self.enter(|stack| {
            key.push(stack)?;
            value.push(stack)?;
            self.store(stack)
        })
    }

    /// Sets the key in the last slot but one to the value in the last.
    fn store(&self, stack: &mut Stack) -> Result<()> {
        let key = stack.context.count() - 2;
        stack.retry(|context| {
            let table = self.0.get(context).and_then(engine::Value::as_table);
            let table = table.expect("its own state was entered");
            context.set(table, context.slot(key), context.slot(key + 1))
        })
    }

    /// `rawlen(table)`.
    pub fn raw_len(&self) -> Result<usize> {
        self.enter(|stack| Ok(self.view(stack)?.length()))
    }

    /// Its metatable, whether or not `__metatable` hides that from scripts.
    pub fn metatable(&self) -> Result<Option<Self>> {
        self.enter(|stack| {
            let metatable = self.view(stack)?.metatable();
            Ok(metatable.map(|metatable| Self(stack.root(metatable))))
        })
    }

    /// Sets its metatable, or takes it away.
    pub fn set_metatable(&self, metatable: Option<Self>) -> Result<()> {
        self.enter(|stack| {
            let metatable = metatable.map(|table| table.view(stack)).transpose()?;
            stack.check(stack.context.set_metatable(self.view(stack)?, metatable))
        })
    }

    /// Its keys and values, in the order of `next` and without metamethods. As with `next`, fields
    /// may be changed or cleared meanwhile, but none added.
    pub fn pairs<K: FromLua, V: FromLua>(&self) -> TablePairs<K, V> {
        TablePairs {
            table: self.clone(),
            key: Some(Value::Nil),
            items: PhantomData,
        }
    }

    /// Its values from the key 1 up to the first nil, without metamethods.
    pub fn sequence_values<V: FromLua>(&self) -> TableSequence<V> {
        TableSequence {
            table: self.clone(),
            key: Some(1),
            items: PhantomData,
        }
    }
}

/// The iterator of [`Table::pairs`]. It goes on after a pair that does not convert.
pub struct TablePairs<K, V> {
    table: Table,
    /// The last key, unless the traversal has ended.
    key: Option<Value>,
    items: PhantomData<fn() -> (K, V)>,
}

impl<K: FromLua, V: FromLua> Iterator for TablePairs<K, V> {
    type Item = Result<(K, V)>;

    fn next(&mut self) -> Option<Self::Item> {
        let previous = self.key.take()?;
        let pair = self.table.enter(|stack| {
            stack.push_value(&previous)?;
            let next = self.table.view(stack)?.next(stack.context.last());
            let next = next.ok_or_else(|| Error::runtime("a key was added during a traversal"))?;
            let Some((key, value)) = next else {
                return Ok(None);
            };
            let slots = (stack.push(key)?, stack.push(value)?);
            self.key = Some(stack.keep(key));
            Ok(Some((K::read(stack, slots.0)?, V::read(stack, slots.1)?)))
        });
        pair.transpose()
    }
}

/// The iterator of [`Table::sequence_values`]. It goes on after an item that does not convert.
pub struct TableSequence<V> {
    table: Table,
    /// The next key, unless the traversal has ended.
    key: Option<i64>,
    items: PhantomData<fn() -> V>,
}

impl<V: FromLua> Iterator for TableSequence<V> {
    type Item = Result<V>;

    fn next(&mut self) -> Option<Self::Item> {
        let key = self.key.take()?;
        let item = self.table.enter(|stack| {
            let slot = stack.push(self.table.view(stack)?.get_integer(key))?;
            if stack.context.last().is_nil() {
                return Ok(None);
            }
            self.key = Some(key + 1);
            V::read(stack, slot).map(Some)
        });
        item.transpose()
    }
}
