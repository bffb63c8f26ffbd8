//! Upvalues and to-be-closed variables, from their opening to the end of their scope.

use moonstep_compiler::Storage;

use super::LoopState;
use crate::engine::error::{Error, Result};
use crate::engine::heap::Heap;
use crate::engine::interpreter::{Pc, Step, Stub};
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Metamethod, ThreadObject, Upvalue};
use crate::engine::value::{Raw, Slot};

impl Gc<ThreadObject> {
    /// The open upvalue of `slot`, which is made if there is none.
    #[inline]
    pub fn capture(self, heap: &mut Heap, slot: Slot) -> Result<Gc<Upvalue>> {
        let (mut higher, mut next) = (None, self.open_upvalues.get());
        while let Some(upvalue) = next.filter(|upvalue| upvalue.slot() >= slot) {
            if upvalue.slot() == slot {
                return Ok(upvalue);
            }
            (higher, next) = (Some(upvalue), upvalue.next_open());
        }
        let upvalue = heap.open_upvalue(slot, next)?;
        self.relink(higher, Some(upvalue));
        self.open_end.set(self.open_end.get().max(slot.add(1)));
        Ok(upvalue)
    }

    #[inline(always)]
    fn relink(self, higher: Option<Gc<Upvalue>>, next: Option<Gc<Upvalue>>) {
        match higher {
            Some(higher) => higher.link(next),
            None => self.open_upvalues.set(next),
        }
    }

    /// Closes the upvalue of this one slot, if it has one.
    pub fn release(self, heap: &mut Heap, slot: Slot) {
        let higher = self
            .all_open_upvalues()
            .take_while(|upvalue| upvalue.slot() > slot)
            .last();
        if let Some(upvalue) = self
            .all_open_upvalues()
            .find(|upvalue| upvalue.slot() == slot)
        {
            self.relink(higher, upvalue.next_open());
            upvalue.close_with(slot.get());
            heap.remember(upvalue);
            self.update_open_end();
        }
    }

    #[inline(always)]
    pub fn last_to_close(self) -> Option<Slot> {
        let offset = self.to_close_end.get().checked_sub(1)?;
        Some(self.stack.get().add(offset as usize))
    }

    #[inline(always)]
    fn update_open_end(self) {
        let end = self.stack.get().add(self.to_close_end.get() as usize);
        self.open_end.set(
            self.open_upvalues
                .get()
                .map_or(end, |upvalue| end.max(upvalue.slot().add(1))),
        );
    }
}

impl Machine {
    #[inline(always)]
    pub fn close_upvalues(&mut self, level: Slot) {
        let thread = self.thread;
        while let Some(upvalue) = thread
            .open_upvalues
            .get()
            .filter(|upvalue| upvalue.slot() >= level)
        {
            thread.open_upvalues.set(upvalue.next_open());
            upvalue.close_with(upvalue.slot().get());
            self.heap.remember(upvalue);
        }
        thread.update_open_end();
    }

    /// Takes the newest to-be-closed variable at or above `level` off the list.
    #[inline(always)]
    pub fn take_to_close(&mut self, level: Slot) -> Option<Slot> {
        let slot = self.thread.last_to_close().filter(|&slot| slot >= level)?;
        let older = self.thread.to_close.get().and_then(|list| {
            let item = list.item(list.length() as i64)?;
            let offset = item.payload();
            item.set(Raw::NIL);
            list.trim_list();
            Some(offset as u32)
        });
        self.thread.to_close_end.set(older.unwrap_or(0));
        self.thread.update_open_end();
        Some(slot)
    }

    pub fn set_upvalue_slowly(&mut self, pc: Pc, base: Slot) -> Step {
        let upvalue = Self::closure_at(base).upvalue_at_offset(pc.b());
        let value = base.add_bytes(pc.a()).get();
        self.before_upvalue_store(upvalue, value)?;
        upvalue.slot().set(value);
        self.report_writes().map(|()| pc.next())
    }

    pub fn declare_to_be_closed(&mut self, pc: Pc, base: Slot) -> Step {
        self.add_to_close(pc, base, base.add_bytes(pc.a()))
    }

    pub fn declare_closing_value(&mut self, pc: Pc, base: Slot) -> Step {
        let variables = base.add_bytes(pc.a());
        self.with_room(move |machine| {
            LoopState::below(variables).disown_cursor(&mut machine.heap)
        })?;
        self.add_to_close(pc, base, variables.sub(1))
    }

    #[inline(always)]
    fn add_to_close(&mut self, pc: Pc, base: Slot, slot: Slot) -> Step {
        if !slot.get().is_truthy() {
            return Ok(pc.next());
        }
        if self.metamethod(slot.get(), Metamethod::Close).is_nil() {
            return Err(self.not_closable(pc, base, slot));
        }
        if self.thread.last_to_close().is_some() {
            self.with_room(Self::set_aside_newest_to_close)?;
        }
        let thread = self.thread;
        thread.to_close_end.set(self.offset_of(slot) as u32 + 1);
        thread.open_end.set(thread.open_end.get().max(slot.add(1)));
        Ok(pc.next())
    }

    #[inline(never)]
    fn set_aside_newest_to_close(&mut self) -> Result<()> {
        let list = self
            .thread
            .to_close
            .get()
            .map_or_else(|| self.heap.table(4, 0), Ok)?;
        self.thread.to_close.set(Some(list));
        let offset = Raw::integer(self.thread.to_close_end.get().into());
        list.set_integer(&mut self.heap, list.length() as i64 + 1, offset)
    }

    #[cold]
    fn not_closable(&mut self, pc: Pc, base: Slot, slot: Slot) -> Error {
        let code = Self::closure_at(base).code();
        let storage = Storage::Register(slot.since(base) as u8);
        let mut locals = code.proto.locals_at(code.index_of(pc.next()) as u32);
        let name = locals
            .find(|local| local.storage == storage)
            .map_or("?", |local| &local.name);
        self.runtime_error(format!("variable '{name}' got a non-closable value"))
    }

    /// Closes from `level` up. If that takes a `__close`, it returns the call, after which the op
    /// starts again.
    #[inline(always)]
    fn close_from(&mut self, level: Slot, stub: Stub) -> Option<Step> {
        self.close_upvalues(level);
        let value = self.take_to_close(level)?.get();
        let top = self.offset_of(self.top) as u32;
        self.cover_frame();
        let call = [self.metamethod(value, Metamethod::Close), value, Raw::NIL];
        let entry = self.try_enter(stub, top, self.top, &call);
        Some(entry.map_or_else(|| self.push_call(stub, top, &call), Ok))
    }

    pub fn close_scope(&mut self, pc: Pc, base: Slot) -> Step {
        self.close_from(base.add_bytes(pc.a()), Stub::Close)
            .unwrap_or(Ok(pc.next()))
    }

    pub fn close_and_return(&mut self, pc: Pc, base: Slot) -> Step {
        self.close_from(base, Stub::CloseAndReturn)
            .unwrap_or_else(|| {
                let first = base.add_bytes(pc.a());
                let end = if pc.c() == 0 {
                    base.add_bytes(pc.b())
                } else {
                    return self.return_many(pc, base);
                };
                Ok(self.return_values(first, end.since(first)))
            })
    }
}
