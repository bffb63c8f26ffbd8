//! Indexing in full: any value, any key, and chains of `__index` and `__newindex`.

use moonstep_compiler::Operand;

use super::MAX_CHAIN;
use crate::engine::error::Result;
use crate::engine::hints::unlikely;
use crate::engine::interpreter::{Pc, Step, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Metamethod, TableObject};
use crate::engine::value::{Raw, Slot, Tag};

/// Following this many tables counts as no work.
const SHORT_CHAIN: usize = 16;

/// How far an operation gets without calling a function.
pub enum Resolved<T> {
    Done(T),
    /// It takes a call of `handler`, whose first argument is `object`.
    Call {
        handler: Raw,
        object: Raw,
    },
}

impl Machine {
    /// Indexes `object`, with `get` to look in each table, unless that takes a call, fails, or
    /// follows a long chain.
    #[inline(always)]
    pub fn get_plainly(&self, object: Raw, get: impl Fn(Gc<TableObject>) -> Raw) -> Option<Raw> {
        let index = self.names.metamethod(Metamethod::Index);
        let mut table = match object.as_table() {
            Some(table) => table,
            None => self
                .metatable_of(object)?
                .index_metamethod(index)
                .as_table()?,
        };
        for _ in 0..SHORT_CHAIN {
            let value = get(table);
            if !value.is_nil() || table.is_free_of(Metamethod::Index) {
                return Some(value);
            }
            table = table.metatable.get()?.index_metamethod(index).as_table()?;
        }
        None
    }

    /// Counts the work of looking for `key` in one table of a chain.
    #[inline(always)]
    fn spend_on_step(&mut self, step: usize, key: Raw) -> Result<()> {
        if unlikely(step >= SHORT_CHAIN) {
            self.spend_in_op(1)?;
        }
        self.spend_on(key)
    }

    #[inline(always)]
    pub fn resolve_get(&mut self, mut object: Raw, key: Raw) -> Result<Resolved<Raw>> {
        for step in 0..MAX_CHAIN {
            self.spend_on_step(step, key)?;
            let value = object.as_table().map(|table| table.get(key));
            if let Some(value) = value.filter(|value| !value.is_nil()) {
                return Ok(Resolved::Done(value));
            }
            match self.metamethod(object, Metamethod::Index) {
                handler if handler.is_function() => return Ok(Resolved::Call { handler, object }),
                handler if !handler.is_nil() => object = handler,
                _ => {
                    return value
                        .map(Resolved::Done)
                        .ok_or_else(|| self.index_error(object, step == 0));
                }
            }
        }
        Err(self.runtime_error("'__index' chain too long; possible loop"))
    }

    #[inline(always)]
    pub fn resolve_set(&mut self, mut object: Raw, key: Raw, value: Raw) -> Result<Resolved<()>> {
        for step in 0..MAX_CHAIN {
            self.spend_on_step(step, key)?;
            let handler = self.metamethod(object, Metamethod::NewIndex);
            if let Some(table) = object
                .as_table()
                .filter(|table| handler.is_nil() || !table.get(key).is_nil())
            {
                return self.set_raw(table, key, value).map(Resolved::Done);
            } else if handler.is_nil() {
                return Err(self.index_error(object, step == 0));
            } else if handler.is_function() {
                return Ok(Resolved::Call { handler, object });
            }
            object = handler;
        }
        Err(self.runtime_error("'__newindex' chain too long; possible loop"))
    }

    #[inline(always)]
    pub fn set_raw(&mut self, table: Gc<TableObject>, key: Raw, value: Raw) -> Result<()> {
        match key.tag {
            Tag::Nil => Err(self.runtime_error("table index is nil")),
            Tag::Float if f64::from_bits(key.payload).is_nan() => {
                Err(self.runtime_error("table index is NaN"))
            }
            _ => {
                self.spend_on(key)?;
                if self.is_singled_out(table, key) {
                    return self.set_singled_out(table, key, value);
                }
                table.set(&mut self.heap, key, value)
            }
        }
    }

    /// The value of an operand of an instruction in the frame at `base`.
    #[inline(always)]
    pub fn operand(base: Slot, operand: Operand) -> Raw {
        match operand {
            Operand::Register(register) => base.add(register.into()).get(),
            Operand::Constant(index) => {
                Self::closure_at(base).code().constants[index.get() as usize]
            }
        }
    }

    /// Calls the object's own `__index`, if that is a Lua function and this takes only stores. The
    /// object must lack the key.
    #[inline(always)]
    pub fn try_call_index(&mut self, base: Slot, object: Raw, key: Raw) -> Option<Pc> {
        let name = self.names.metamethod(Metamethod::Index);
        let handler = self.metatable_of(object)?.hinted_index_entry(name)?.value();
        let call = [handler, object, key];
        self.try_enter(Stub::Store, 0, Self::frame_end(base), &call)
    }

    /// The same for `__newindex`, unless a follower must be told of that.
    #[inline(always)]
    pub fn try_call_new_index(&mut self, base: Slot, call: [Raw; 3]) -> Option<Pc> {
        let [object, key, value] = call;
        if self.key_barrier != self.barrier {
            return None;
        }
        let handler = self.metamethod(object, Metamethod::NewIndex);
        let call = [handler, object, key, value];
        self.try_enter(Stub::Discard, 0, Self::frame_end(base), &call)
    }

    #[inline(always)]
    pub fn get_and_go_on(&mut self, pc: Pc, base: Slot, object: Raw, key: Raw) -> Step {
        match self.resolve_get(object, key)? {
            Resolved::Done(value) => base.add_bytes(pc.a()).set(value),
            Resolved::Call { handler, object } => {
                return self.call_metamethod(Stub::Store, 0, &[handler, object, key]);
            }
        }
        Ok(pc.next())
    }

    /// An assignment whose end the follower is told of. Gives the next op if that takes a call.
    #[cold]
    #[inline(never)]
    fn divert(&mut self, object: Raw, key: Raw, value: Raw) -> Result<Option<Pc>> {
        if let Resolved::Call { handler, object } = self.resolve_set(object, key, value)? {
            let call = [handler, object, key, value];
            return self.call_metamethod(Stub::Diverted, 0, &call).map(Some);
        }
        self.end_diversion(object);
        Ok(None)
    }

    #[inline(always)]
    pub fn set_and_go_on(&mut self, pc: Pc, object: Raw, key: Raw, value: Raw) -> Step {
        match object.as_table() {
            Some(table) if table.is_free_of(Metamethod::NewIndex) => {
                self.set_raw(table, key, value)?
            }
            _ => {
                if self.tell_of_diversion(object, key, value) {
                    if let Some(next) = self.divert(object, key, value)? {
                        return Ok(next);
                    }
                } else if let Resolved::Call { handler, object } =
                    self.resolve_set(object, key, value)?
                {
                    return self.call_metamethod(Stub::Discard, 0, &[handler, object, key, value]);
                }
            }
        }
        // A table whose keys come and go makes garbage of its buffers, so this is a safe point.
        if unlikely(self.needs_safe_point()) {
            self.top = Self::frame_end(self.frame.base.get());
            self.report_writes()?;
            self.collect_if_due()?;
        }
        Ok(pc.next())
    }
}
