//! The ops that make tables and closures. Each is a safe point, before it allocates.

use moonstep_compiler::Capture;

use crate::engine::error::Result;
use crate::engine::hints::unlikely;
use crate::engine::interpreter::{Code, Pc, Step};
use crate::engine::machine::Machine;
use crate::engine::object::{SiteId, flags};
use crate::engine::value::Slot;

impl Machine {
    /// Collects if that is due, with the op's live registers as roots, and returns the base.
    #[inline(always)]
    fn safe_point(&mut self, pc: Pc, base: Slot) -> Result<Slot> {
        if unlikely(self.heap.pages.is_collection_due) {
            self.top = base.add_bytes(pc.b());
            self.collect_if_due()?;
        }
        Ok(self.frame.base.get())
    }

    pub fn make_table(&mut self, pc: Pc, base: Slot) -> Step {
        let to = self.safe_point(pc, base)?.add_bytes(pc.a());
        let site = SiteId(pc.c() as u16);
        to.set(
            self.with_room(move |machine| machine.heap.table_from(site))?
                .into(),
        );
        Ok(pc.next())
    }

    pub fn make_large_table(&mut self, pc: Pc, base: Slot) -> Step {
        let to = self.safe_point(pc, base)?.add_bytes(pc.a());
        let (items, fields) = (pc.constant() as usize, pc.c() as u32 as usize);
        to.set(
            self.with_room(move |machine| machine.heap.table(items, fields))?
                .into(),
        );
        Ok(pc.next())
    }

    pub fn set_list(&mut self, pc: Pc, base: Slot) -> Step {
        let (table, values) = (base.add_bytes(pc.a()).get(), base.add_bytes(pc.a()).add(1));
        let Some(table) = table.as_table() else {
            return Err(self.type_error(table, "index", None));
        };
        let (stored, count) = (pc.constant() as usize, self.top.since(values));
        if unlikely(table.header.has(flags::WATCHED)) {
            let first = stored as i64 + 1;
            let keys = first..first + count as i64;
            self.before_items(table, keys, |key| values.add((key - first) as usize).get())?;
        }
        self.with_room(move |machine| table.set_list(&mut machine.heap, stored, values, count))?;
        self.report_writes().map(|()| pc.next())
    }

    pub fn make_closure(&mut self, pc: Pc, base: Slot) -> Step {
        let base = self.safe_point(pc, base)?;
        self.op_with_room(pc, base, Self::try_make_closure)
    }

    #[inline(always)]
    fn try_make_closure(&mut self, pc: Pc, base: Slot) -> Step {
        let (code, parent, thread) = (Code::of_closure_op(pc), Self::closure_at(base), self.thread);
        let upvalues = code.proto.upvalues.as_slice();
        let closure = self
            .heap
            .closure(code, |heap, index| match upvalues[index].capture {
                Capture::Local(register) => thread.capture(heap, base.add(register.into())),
                Capture::Upvalue(upvalue) => Ok(parent.upvalue(upvalue.into())),
                Capture::Outside => unreachable!("only a main function is given its upvalues"),
            })?;
        base.add_bytes(pc.a()).set(closure.into());
        Ok(pc.next())
    }
}
