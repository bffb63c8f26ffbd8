//! How lists and maps convert. They are copied, and no metamethod is called.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use super::{Error, FromLua, IntoLua, Lua, Result, Table, Value};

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

/// The items from 1 to the table's raw length.
impl<T: FromLua> FromLua for Vec<T> {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let table = Table::from_lua(value, lua)?;
        let length = table.raw_len()?;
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
    for pair in Table::from_lua(table, lua)?.pairs() {
        let (key, value) = pair?;
        lua.count_items(1, size_of::<(K, V)>())?;
        // As 1 and "1" do for a map of strings.
        if insert(&mut map, key, value).is_some() {
            return Err(Error::conversion("two keys convert to the same one"));
        }
    }
    Ok(map)
}
