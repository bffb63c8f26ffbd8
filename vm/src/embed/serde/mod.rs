//! Converting any type that serde knows.

mod read;
mod write;

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{AnyUserData, Error, Lua, Result, Table, UserData, Value};

/// How deeply tables can nest in [`Lua::to_value`] and [`Lua::from_value`].
pub const MAX_SERDE_NESTING: usize = 128;

/// What keeps apart the values that a plain table would lose or confuse.
#[derive(Clone)]
pub struct Markers {
    null: AnyUserData,
    /// The metatable of a list that was made empty.
    list: Table,
}

struct Null;

impl UserData for Null {
    fn type_name() -> &'static str {
        "null"
    }
}

impl Lua {
    /// Converts a Rust value. Structs and maps become tables, and sequences lists. A variant is its
    /// name, or a table with its name as the one key. `None` is nil, but where that would lose an
    /// item or a key it is [`null`](Self::null), as `()` always is.
    pub fn to_value<T: Serialize + ?Sized>(&self, value: &T) -> Result<Value> {
        value.serialize(write::Writer {
            lua: self,
            markers: &self.markers()?,
            depth: 0,
        })
    }

    /// Converts a Lua value the other way, from its raw contents. A table that contains itself is an
    /// error, and so are a list with other keys too, and a proxy.
    pub fn from_value<T: DeserializeOwned>(&self, value: Value) -> Result<T> {
        let _copying = self.begin_copy();
        T::deserialize(read::Reader {
            lua: self,
            markers: &self.markers()?,
            outer: None,
            value,
        })
    }

    /// The value that stands for "nothing" where nil cannot.
    pub fn null(&self) -> Result<Value> {
        Ok(Value::UserData(self.markers()?.null))
    }

    fn markers(&self) -> Result<Markers> {
        if let Some(markers) = &self.state().held.borrow().markers {
            return Ok(markers.clone());
        }
        let markers = Markers {
            null: self.create_userdata(Null)?,
            list: self.create_table()?,
        };
        self.state().held.borrow_mut().markers = Some(markers.clone());
        Ok(markers)
    }
}

fn too_deep() -> Error {
    Error::conversion(format!("values nest more than {MAX_SERDE_NESTING} deep"))
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::conversion(message)
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::conversion(message)
    }
}
