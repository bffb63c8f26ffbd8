//! Finding where a function gets the value that it returns, by tracing a read-only call of it.
//!
//! The value's *sources* are the fields and upvalues that the call has read it from, or has found
//! empty on the way, since it last computed anything.

use moonstep_compiler::{Count, Instruction, Operand};

use super::{Context, Kind, Paused, Snippet, Value, WatchId};
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Header, Metamethod, Object};
use crate::engine::runtime::{MAX_CHAIN, WeakKey};
use crate::engine::value::Raw;

/// A read of a table's key, or of an upvalue.
pub struct Read {
    object: Gc<Header>,
    key: Option<Raw>,
    value: Raw,
}

impl Machine {
    /// Notes what the instruction that is about to run reads, if sources are sought, and says so.
    pub fn note_reads(&mut self) -> bool {
        let Some(mut reads) = self.outside.reads.take() else {
            return false;
        };
        if let Some((proto, at)) = self.frame.instruction() {
            self.add_reads(proto.instructions[at as usize], &mut reads);
        }
        self.outside.reads.set(Some(reads));
        true
    }

    fn add_reads(&mut self, instruction: Instruction, reads: &mut Vec<Read>) {
        use Instruction::*;
        let base = self.frame.base.get();
        let register = |index: u8| base.add(index.into()).get();
        let constant = |index| Self::operand(base, Operand::constant(index));
        let upvalue = |index: u8| Self::closure_at(base).upvalue(index.into());
        let (mut object, key, steps) = match instruction {
            Binary { .. } | Unary { .. } | Concat { .. } => return reads.clear(),
            GetUpvalue { upvalue: index, .. } => {
                let (object, value) = (upvalue(index).into(), upvalue(index).slot().get());
                return reads.push(Read {
                    object,
                    key: None,
                    value,
                });
            }
            GetUpvalueField {
                upvalue: index,
                key,
                ..
            } => (upvalue(index).slot().get(), constant(key), MAX_CHAIN),
            GetField { table, key, .. } => (register(table), constant(key), MAX_CHAIN),
            GetIndex { table, key, .. } => (register(table), Self::operand(base, key), MAX_CHAIN),
            Call {
                function,
                arguments: Count::Fixed(2),
                ..
            }
            | TailCall {
                function,
                arguments: Count::Fixed(2),
            } if Context::of(self).is_rawget(register(function)) => {
                (register(function + 1), register(function + 2), 1)
            }
            _ => return,
        };
        for _ in 0..steps {
            let Some(table) = object.as_table() else {
                break;
            };
            let value = table.get(key);
            reads.push(Read {
                object: table.into(),
                key: Some(key),
                value,
            });
            if !value.is_nil() {
                break;
            }
            object = self.metamethod(object, Metamethod::Index);
        }
    }
}

impl Context {
    fn is_rawget(&self, callee: Raw) -> bool {
        matches!(Value::new(callee).kind(), Kind::Function(function)
            if self.library_name(function).is_some_and(|name| name == b"rawget"))
    }
}

impl Paused<'_> {
    /// Runs a snippet as [`look`](Context::look) does, and watches the sources of the value that the
    /// program's functions give it. Says whether that covers each write of that value, or nothing
    /// if the snippet fails.
    pub fn watch_sources<'a>(
        &'a self,
        id: WatchId,
        snippet: Snippet,
        upvalues: &[Value<'a>],
        budget: u64,
    ) -> Option<bool> {
        let set_traced = |is_traced| {
            let chunks = self.machine().heap.chunks.all();
            chunks.iter().for_each(|chunk| chunk.set_traced(is_traced));
        };
        set_traced(true);
        self.outside().reads.set(Some(Vec::new()));
        let is_covered = self.look(snippet, upvalues, budget, |outcome, result| {
            let mut reads = self.outside().reads.take().unwrap_or_default();
            outcome.ok()?;
            reads.retain(|read| read.object.serial() <= self.last_serial());
            reads.retain(|read| read.value.is_nil() || read.value.equals(result.0));
            for read in &reads {
                self.add_watch(id, read.object, read.key.map(WeakKey::of));
            }
            // A function that is running writes its own variables unseen.
            let is_in_register = |read: &Read| {
                matches!(read.object.object(), Object::Upvalue(upvalue) if upvalue.is_open())
            };
            Some(!reads.is_empty() && !reads.iter().any(is_in_register))
        });
        set_traced(self.machine().heap.is_traced);
        is_covered
    }
}
