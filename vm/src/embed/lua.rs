//! The state itself: making one, and making things in it.

use std::fmt;
use std::rc::Rc;

use super::state::{Root, Shared, State};
use super::{Error, FromLua, Function, IntoLua, LuaString, Result, Table, Value};
use crate::engine::loaded_modules;
use crate::host::{Buffering, FileHandle, Host, SystemHost};
use crate::library::{self, StdLib};

/// A Lua state.
///
/// Dropping it runs the finalizers that are left, and drops every Rust value that it owns. A handle
/// that outlives it gives [`ErrorKind::Closed`](super::ErrorKind::Closed).
pub struct Lua {
    pub(super) shared: Rc<Shared>,
    /// False for those that handles and host functions make, which do not keep the state open.
    is_owner: bool,
}

/// How a state is set up, apart from its libraries.
#[derive(Default)]
pub struct LuaOptions {
    host: Option<Box<dyn Host>>,
    ignores_environment: bool,
    collects_at_every_safe_point: bool,
}

impl LuaOptions {
    /// The real files, clocks and environment, and the process's own standard streams.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has scripts reach the world through `host`, and in no other way.
    pub fn host(mut self, host: impl Host + 'static) -> Self {
        self.host = Some(Box::new(host));
        self
    }

    /// Leaves `LUA_PATH` and the like unread.
    pub fn ignore_environment(mut self, ignores: bool) -> Self {
        self.ignores_environment = ignores;
        self
    }

    /// Collects at every safe point. This is very slow, and is for tests.
    pub fn collect_at_every_safe_point(mut self, collects: bool) -> Self {
        self.collects_at_every_safe_point = collects;
        self
    }
}

/// Writes by lines, as Rust does, so that a script's output keeps its place among the program's.
fn default_host() -> Box<dyn Host> {
    let mut host = SystemHost::new();
    (host.set_buffering(FileHandle::STDOUT, Buffering::Line)).expect("there is nothing to flush");
    Box::new(host)
}

impl Lua {
    /// A state with [`StdLib::ALL_SAFE`]: every library but `debug`.
    ///
    /// # Panics
    /// If the system has no memory for it.
    pub fn new() -> Self {
        Self::new_with(StdLib::ALL_SAFE, LuaOptions::new()).expect("a state needs little memory")
    }

    /// A state with these libraries and options.
    pub fn new_with(libraries: StdLib, options: LuaOptions) -> Result<Self> {
        let host = options.host.unwrap_or_else(default_host);
        let shared = Shared::new(host, options.collects_at_every_safe_point, State::default());
        let lua = Self {
            shared: Rc::new(shared.map_err(|_| Error::out_of_memory())?),
            is_owner: true,
        };
        lua.enter(|stack| {
            let outcome = library::open(stack.context, libraries, options.ignores_environment);
            stack.check(outcome)
        })?;
        lua.install_handler()?;
        Ok(lua)
    }

    /// The state that a handle belongs to.
    #[inline(always)]
    pub(super) fn of(root: &Root) -> Self {
        Self {
            shared: Rc::clone(root.shared()),
            is_owner: false,
        }
    }

    pub(super) fn view(&self) -> Self {
        Self {
            shared: Rc::clone(&self.shared),
            is_owner: false,
        }
    }

    #[inline(always)]
    pub(super) fn state(&self) -> &State {
        &self.shared.data
    }

    /// The table of globals.
    pub fn globals(&self) -> Table {
        Table(Root::of_globals(&self.shared))
    }

    /// A string of any bytes.
    pub fn create_string(&self, bytes: impl AsRef<[u8]>) -> Result<LuaString> {
        let bytes = bytes.as_ref();
        self.allocate(|context| Ok(context.new_string(bytes)?.into()))
            .map(LuaString)
    }

    /// An empty table.
    pub fn create_table(&self) -> Result<Table> {
        self.create_table_with_capacity(0, 0)
    }

    /// An empty table with room for this many list items and other keys.
    pub fn create_table_with_capacity(&self, items: usize, fields: usize) -> Result<Table> {
        // These are only hints, and a larger table grows as it is filled.
        let [items, fields] = [items, fields].map(|count| count.min(1 << 20));
        self.allocate(|context| Ok(context.new_table(items, fields)?.into()))
            .map(Table)
    }

    /// A table with these values at the keys from 1 on.
    pub fn create_sequence_from<T: IntoLua>(
        &self,
        items: impl IntoIterator<Item = T>,
    ) -> Result<Table> {
        let items = items.into_iter();
        let table = self.create_table_with_capacity(items.size_hint().0, 0)?;
        (1i64..)
            .zip(items)
            .try_for_each(|(key, item)| table.raw_set(key, item))?;
        Ok(table)
    }

    /// A table with these keys and values.
    pub fn create_table_from<K: IntoLua, V: IntoLua>(
        &self,
        pairs: impl IntoIterator<Item = (K, V)>,
    ) -> Result<Table> {
        let mut pairs = pairs.into_iter();
        let table = self.create_table_with_capacity(0, pairs.size_hint().0)?;
        pairs.try_for_each(|(key, value)| table.raw_set(key, value))?;
        Ok(table)
    }

    /// Converts a Rust value to a Lua one.
    pub fn pack(&self, value: impl IntoLua) -> Result<Value> {
        value.into_lua(self)
    }

    /// Converts a Lua value to a Rust one.
    pub fn unpack<T: FromLua>(&self, value: Value) -> Result<T> {
        T::from_lua(value, self)
    }

    /// Makes `module` what `require(name)` returns.
    pub fn register_module(&self, name: &str, module: impl IntoLua) -> Result<()> {
        self.loaded_modules()?.raw_set(name, module)
    }

    /// Has the first `require(name)` call `loader` for the module.
    pub fn preload_module(&self, name: &str, loader: Function) -> Result<()> {
        let package: Option<Table> = self.loaded_modules()?.raw_get("package")?;
        let package = package.ok_or_else(|| Error::runtime("there is no 'package' library"))?;
        package.raw_get::<Table>("preload")?.raw_set(name, loader)
    }

    fn loaded_modules(&self) -> Result<Table> {
        self.enter(|stack| Ok(Table(stack.root(loaded_modules(stack.context)))))
    }

    /// Attaches a debugger's hook, or takes it off. It is told first of the chunks that are loaded
    /// already. This cannot be done from within a host function.
    #[cfg(feature = "hook")]
    pub fn set_hook(&self, hook: Option<Box<dyn crate::engine::Hook>>) -> Result<()> {
        self.enter(|stack| {
            if stack.context.native_depth() > 0 {
                return Err(Error::runtime("a hook cannot be set while a script runs"));
            }
            let outcome = stack.context.replace_hook(hook);
            stack.check(outcome)
        })
    }

    /// A flag that any thread can set to have the hook told of
    /// [`Event::Woken`](crate::inspect::Event::Woken): soon if a script is running, and otherwise as
    /// the next call starts.
    #[cfg(feature = "hook")]
    pub fn wake_flag(&self) -> Result<std::sync::Arc<std::sync::atomic::AtomicBool>> {
        self.with_context(|context| context.wake_flag())
    }
}

impl Default for Lua {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Lua {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Lua").finish_non_exhaustive()
    }
}

impl Drop for Lua {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_owner {
            self.state().is_disowned.set(true);
            self.close_if_at_rest();
        }
    }
}
