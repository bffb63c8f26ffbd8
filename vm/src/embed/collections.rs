//! How lists and maps convert. They are copied raw: `__len` and `__pairs` are called only to
//! tell a proxy.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use super::{Error, FromLua, Function, IntoLua, Lua, Result, Table, Value};

impl<T: IntoLua> IntoLua for Vec<T> {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        lua.create_sequence_from(self).map(Value::Table)
    }
}

impl<T: IntoLua, const N: usize> IntoLua for [T; N] {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        lua.create_sequence_from(self).map(Value::Table)
    }
}

impl<T: IntoLua + Clone> IntoLua for &[T] {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        lua.create_sequence_from(self.iter().cloned())
            .map(Value::Table)
    }
}

impl Table {
    /// Whether no key is outside 1 to its raw length.
    pub(super) fn is_only_list(&self, lua: &Lua) -> Result<bool> {
        lua.enter(|stack| Ok(self.view(stack)?.fields().next().is_none()))
    }

    /// Its raw length, unless a list of that many items would leave a key out.
    pub(super) fn list_length(&self, lua: &Lua) -> Result<usize> {
        if !self.is_only_list(lua)? {
            return Err(Error::conversion(
                "list expected, got a table with other keys",
            ));
        }
        let length = self.raw_len()?;
        if self.metamethod("__len")?.is_some() && self.len()? != length as i64 {
            return Err(proxy_error("__len"));
        }
        Ok(length)
    }

    /// A table to copy from. A proxy is refused, as its copy would be empty, or of its insides.
    pub(super) fn to_copy(value: Value, lua: &Lua) -> Result<Self> {
        let table = Self::from_lua(value, lua)?;
        let is_empty = || table.pairs::<Value, Value>().next().is_none();
        if table.metamethod("__len")?.is_some() && is_empty() {
            return Err(proxy_error("__len"));
        }
        if let Some(handler) = table.metamethod("__pairs")?
            && (is_empty() || !table.gives_own_pairs(Function::from_lua(handler, lua)?)?)
        {
            return Err(proxy_error("__pairs"));
        }
        if let Some(behind) = table.metamethod("__index")?
            && is_empty()
            && table.stands_for(behind)?
        {
            return Err(proxy_error("__index"));
        }
        Ok(table)
    }

    /// Whether an empty table's `__index` has its contents, and not only its class's members.
    fn stands_for(&self, behind: Value) -> Result<bool> {
        let diverts_writes = self.metamethod("__newindex")?.is_some();
        let Value::Table(behind) = behind else {
            return Ok(diverts_writes);
        };
        let is_class = self.metatable()?.as_ref() == Some(&behind);
        let is_data = |pair| !matches!(pair, Ok((_, Value::Function(_))));
        let has_data = || behind.pairs::<Value, Value>().any(is_data);
        Ok(behind.raw_len()? > 0 || (diverts_writes && !is_class && has_data()))
    }

    fn metamethod(&self, name: &str) -> Result<Option<Value>> {
        (self.metatable()?).map_or(Ok(None), |metatable| metatable.raw_get(name))
    }

    /// Whether its `__pairs` gives just what it holds, in any order.
    fn gives_own_pairs(&self, handler: Function) -> Result<bool> {
        let (next, state, mut key): (Function, Value, Value) = handler.call(self.clone())?;
        let mut left = self.pairs::<Value, Value>().count();
        loop {
            let value: Value;
            (key, value) = next.call((state.clone(), key))?;
            if key.is_nil() || left == 0 {
                return Ok(key.is_nil() && left == 0);
            }
            let own: Value = self.raw_get(key.clone())?;
            let is_nan = |value: &Value| matches!(value, Value::Number(it) if it.is_nan());
            if own != value && !(is_nan(&own) && is_nan(&value)) {
                return Ok(false);
            }
            left -= 1;
        }
    }
}

fn proxy_error(metamethod: &str) -> Error {
    Error::conversion(format!(
        "cannot copy a proxy, whose contents only its {metamethod} knows"
    ))
}

/// The items from 1 to the table's raw length, with nil for a hole. Any other key is an error.
impl<T: FromLua> FromLua for Vec<T> {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let table = Table::to_copy(value, lua)?;
        let length = table.list_length(lua)?;
        let _copying = lua.begin_copy();
        lua.count_items(length, size_of::<T>())?;
        let item = |key| (table.raw_get(key)).map_err(|error| error.within(format!("item {key}")));
        (1..=length).map(item).collect()
    }
}

impl<T: FromLua, const N: usize> FromLua for [T; N] {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        Vec::from_lua(value, lua)?
            .try_into()
            .map_err(|items: Vec<T>| {
                Error::conversion(format!("{N} items expected, got {}", items.len()))
            })
    }
}

impl<K: IntoLua, V: IntoLua, S> IntoLua for HashMap<K, V, S> {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        lua.create_table_from(self).map(Value::Table)
    }
}

impl<K: IntoLua, V: IntoLua> IntoLua for BTreeMap<K, V> {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        lua.create_table_from(self).map(Value::Table)
    }
}

impl<K: FromLua + Eq + Hash, V: FromLua, S: BuildHasher + Default> FromLua for HashMap<K, V, S> {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        read_map(value, lua, |map: &mut Self, key, value| {
            map.insert(key, value)
        })
    }
}

impl<K: FromLua + Ord, V: FromLua> FromLua for BTreeMap<K, V> {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        read_map(value, lua, |map: &mut Self, key, value| {
            map.insert(key, value)
        })
    }
}

fn read_map<M: Default, K: FromLua, V: FromLua>(
    table: Value,
    lua: &Lua,
    insert: impl Fn(&mut M, K, V) -> Option<V>,
) -> Result<M> {
    let (mut map, _copying) = (M::default(), lua.begin_copy());
    for pair in Table::to_copy(table, lua)?.pairs() {
        let (key, value) = pair?;
        lua.count_items(1, size_of::<(K, V)>())?;
        // As 1 and "1" do for a map of strings.
        if insert(&mut map, key, value).is_some() {
            return Err(Error::conversion("two keys convert to the same one"));
        }
    }
    Ok(map)
}
