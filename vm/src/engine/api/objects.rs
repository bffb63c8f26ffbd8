//! Making objects and changing them, without metamethods.

use moonstep_compiler::number::Number;

use super::{Context, Function, NativeFunction, Sighting, Str, Table, Thread, UserData, Value};
use crate::engine::error::Result;
use crate::engine::hints::{likely, unlikely};
use crate::engine::machine::Machine;
use crate::engine::object::{Metamethod, Role, flags};
use crate::engine::runtime::write_number;
use crate::engine::value::{Raw, Type};

impl Context {
    #[inline(always)]
    pub(crate) fn new_string(&self, bytes: impl AsRef<[u8]>) -> Result<Str<'_>> {
        self.machine().string(bytes.as_ref()).map(Str::new)
    }

    /// An empty buffer for building a string, which usually has room already.
    #[inline(always)]
    pub(crate) fn buffer(&self) -> Vec<u8> {
        self.machine().take_buffer()
    }

    /// Makes a string of a [`buffer`](Self::buffer), spends ticks for its length, and recycles it.
    #[inline(always)]
    pub(crate) fn finish_buffer(&self, buffer: Vec<u8>) -> Result<Str<'_>> {
        self.machine().finish_buffer(buffer).map(Str::new)
    }

    /// Gives back a [`buffer`](Self::buffer) that is not to become a string.
    #[inline(always)]
    pub(crate) fn recycle_buffer(&self, buffer: Vec<u8>) {
        self.machine().recycle_buffer(buffer);
    }

    /// A number as `tostring` writes it.
    pub(crate) fn number_to_string(&self, number: Number) -> Result<Str<'_>> {
        let mut buffer = self.buffer();
        write_number(&mut buffer, number);
        self.finish_buffer(buffer)
    }

    #[inline(always)]
    pub(crate) fn name_of_type(&self, lua_type: Type) -> Str<'_> {
        Str::new(self.machine().names.of_type(lua_type))
    }

    /// A table with room for this many list items and other keys.
    #[inline]
    pub(crate) fn new_table(&self, items: usize, fields: usize) -> Result<Table<'_>> {
        self.machine().heap.table(items, fields).map(Table::new)
    }

    /// A table with the slots from `first` on as its list, and room for `fields` other keys.
    pub(crate) fn new_list(&self, first: usize, fields: usize) -> Result<Table<'_>> {
        let count = self.count().saturating_sub(first);
        let (table, values) = (self.new_table(count, fields)?, self.base().add(first));
        let fill = |machine: &mut Machine| table.0.set_list(&mut machine.heap, 0, values, count);
        (self.machine()).change_items(table.0, 1..count as i64 + 1, fill)?;
        Ok(table)
    }

    /// A native function that keeps `upvalues`.
    #[inline]
    pub(crate) fn new_function<'a>(
        &'a self,
        function: NativeFunction,
        upvalues: &[Value<'a>],
    ) -> Result<Function<'a>> {
        let native = self.machine().heap.native(
            function,
            Role::Ordinary,
            upvalues.iter().map(|value| value.0),
        )?;
        Ok(Function::new(native.into()))
    }

    /// One of the iterators whose work a generic `for` does itself.
    pub(crate) fn new_iterator(
        &self,
        function: NativeFunction,
        role: Role,
    ) -> Result<Function<'_>> {
        Ok(Function::new(
            self.machine()
                .heap
                .native(function, role, std::iter::empty())?
                .into(),
        ))
    }

    /// Lets read-only evaluations call this value, if it is a native function, and the native
    /// functions that it keeps.
    pub(crate) fn declare_pure(&self, function: Value) {
        if let Some(native) = function.0.as_native() {
            native.header.clear(flags::OF_PROGRAM);
            native
                .upvalues()
                .for_each(|kept| self.declare_pure(Value::new(kept.get())));
        }
    }

    pub(crate) fn new_user_data(&self, handle: u64) -> Result<UserData<'_>> {
        self.machine().heap.user_data(handle).map(UserData::new)
    }

    /// A coroutine that will run `body`.
    pub(crate) fn new_coroutine<'a>(&'a self, body: Function<'a>) -> Result<Thread<'a>> {
        let thread = self.machine().heap.thread()?;
        thread.stack.get().set(body.0);
        thread.top.set(thread.stack.get().add(1));
        Ok(Thread::new(thread))
    }

    /// `rawset`.
    #[inline]
    pub(crate) fn set<'a>(
        &'a self,
        table: Table<'a>,
        key: impl Into<Value<'a>>,
        value: impl Into<Value<'a>>,
    ) -> Result<()> {
        self.machine()
            .set_raw(table.0, key.into().0, value.into().0)
    }

    #[inline(always)]
    pub(crate) fn set_integer<'a>(
        &'a self,
        table: Table<'a>,
        key: i64,
        value: impl Into<Value<'a>>,
    ) -> Result<()> {
        let (machine, value) = (self.machine(), value.into().0);
        if machine.is_singled_out(table.0, Raw::integer(key)) {
            return machine.set_singled_out(table.0, Raw::integer(key), value);
        }
        table.0.set_integer(&mut machine.heap, key, value)
    }

    /// Makes a raw store just past a list's end, if that takes no more than a store, and says so.
    #[inline(always)]
    pub(crate) fn try_append<'a>(&'a self, table: Table<'a>, value: Value<'a>) -> bool {
        !value.is_nil() && self.machine().spares_append(table.0) && table.0.try_push(value.0)
    }

    /// [`set`](Self::set) in a table of the library's own, of which a follower must not hear.
    pub(crate) fn set_privately<'a>(
        &'a self,
        table: Table<'a>,
        key: impl Into<Value<'a>>,
        value: impl Into<Value<'a>>,
    ) -> Result<()> {
        let machine = self.machine();
        machine.before_change(table.0)?;
        table.0.set(&mut machine.heap, key.into().0, value.into().0)
    }

    pub(crate) fn set_field<'a>(
        &'a self,
        table: Table<'a>,
        name: impl AsRef<[u8]>,
        value: impl Into<Value<'a>>,
    ) -> Result<()> {
        self.set(table, self.new_string(name)?, value)
    }

    /// The value of a string key, without metamethods. It allocates nothing.
    pub fn field<'a>(&'a self, table: Table<'a>, name: impl AsRef<[u8]>) -> Value<'a> {
        let name = name.as_ref();
        let mut entries = table.0.all_entries();
        // A look at a few keys is quicker than hashing the name.
        if entries.len() > 4 && name.len() <= moonstep_compiler::MAX_SHORT_STRING {
            return self
                .machine()
                .heap
                .existing_string(name)
                .map_or(Value::NIL, |name| table.get(Str::new(name)));
        }
        let has_name = |key: Raw| key.as_string().is_some_and(|key| key.bytes() == name);
        let entry = entries.find(|entry| !entry.value().is_nil() && has_name(entry.key()));
        entry.map_or(Value::NIL, |entry| Value::new(entry.value()))
    }

    /// Copies the list items at the positions `from`, counted from 0, to the position `to`.
    /// Both ranges must be within the list.
    #[inline]
    pub(crate) fn move_items(
        &self,
        table: Table,
        from: std::ops::Range<usize>,
        to: usize,
    ) -> Result<()> {
        assert!(from.end <= table.length() && to <= table.length() - from.len());
        let (machine, table) = (self.machine(), table.0);
        let (start, count) = (from.start, from.len());
        let copy = move |_: &mut Machine| {
            table.forget_holes();
            let items = table.items();
            items.add(start).move_to(items.add(to), count);
            table.trim_list();
            Ok(())
        };
        if table.header.has(machine.key_barrier) {
            let keys = to as i64 + 1..(to + count) as i64 + 1;
            let source = |key| table.get_integer(key - to as i64 + start as i64);
            machine.before_items(table, keys.clone(), source)?;
            return machine.change_items(table, keys, copy);
        }
        copy(machine)
    }

    /// Any value's metatable, whether or not `__metatable` hides it.
    #[inline(always)]
    pub fn metatable<'a>(&'a self, value: impl Into<Value<'a>>) -> Option<Table<'a>> {
        self.machine().metatable_of(value.into().0).map(Table::new)
    }

    /// Whether reads, writes and the length of a table are all free of metamethods.
    #[inline(always)]
    pub(crate) fn is_plain(&self, table: Table) -> bool {
        [Metamethod::Index, Metamethod::NewIndex, Metamethod::Length]
            .into_iter()
            .all(|metamethod| table.0.is_free_of(metamethod))
    }

    /// A field of a value's metatable, or nil.
    #[inline(always)]
    pub(crate) fn metamethod<'a>(
        &'a self,
        value: impl Into<Value<'a>>,
        metamethod: Metamethod,
    ) -> Value<'a> {
        Value::new(self.machine().metamethod(value.into().0, metamethod))
    }

    /// Gives a table its first metatable, if that takes no more than a store, and says so.
    #[inline(always)]
    pub(crate) fn try_set_metatable<'a>(&'a self, table: Table<'a>, metatable: Table<'a>) -> bool {
        let is_simple = likely(table.0.metatable.get().is_none())
            && likely(metatable.0.lacks(Metamethod::Finalizer))
            && self.machine().spares_relink(table.0, metatable.0);
        if is_simple {
            table.0.metatable.set(Some(metatable.0));
        }
        is_simple
    }

    /// Sets the metatable of a table, of a userdata, or of all values of any other type.
    #[inline(always)]
    pub(crate) fn set_metatable<'a>(
        &'a self,
        value: impl Into<Value<'a>>,
        metatable: Option<Table<'a>>,
    ) -> Result<()> {
        let (value, metatable): (Raw, _) = (value.into().0, metatable.map(|table| table.0));
        let machine = self.machine();
        match (value.as_table(), value.as_user_data()) {
            (Some(table), _) if unlikely(table.header.has(machine.key_barrier)) => {
                machine.before_relink(table.into())?;
                let old = table.metatable.replace(metatable);
                if machine.is_class_of_interest(table) {
                    tell_of_class(machine, Table::new(table), old.map(Table::new));
                }
            }
            (Some(table), _) => table.metatable.set(metatable),
            (_, Some(data)) => {
                machine.before_relink(data.into())?;
                data.metatable.set(metatable);
            }
            _ => {
                if let Some(object) = value.as_object() {
                    machine.before_change(object)?;
                }
                machine.before_relink(machine.registry.into())?;
                for tag in value.tag.with_twin() {
                    machine.type_metatables[tag as usize] = metatable;
                }
                return Ok(());
            }
        }

        if metatable.is_some_and(|table| !table.lacks(Metamethod::Finalizer))
            && !machine.metamethod(value, Metamethod::Finalizer).is_nil()
        {
            machine.heap.add_finalizable(value)?;
        }
        Ok(())
    }
}

#[cold]
#[inline(never)]
fn tell_of_class(machine: &mut Machine, table: Table, old: Option<Table>) {
    machine.tell_follower(match old {
        Some(old) => Sighting::Reclassed { table, old },
        None => Sighting::Classed(table),
    });
}
