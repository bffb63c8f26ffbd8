//! The loop that makes a data file's tables from [packed data](moonstep_compiler::data).

use moonstep_compiler::data::Step as DataStep;
use moonstep_compiler::data::registers::{HEIGHT, KEY, LINE, OFFSET, STACK, TARGET, VALUE};
use moonstep_compiler::{InstructionIndex, Position, Proto};

use crate::engine::error::Result;
use crate::engine::interpreter::{Pc, Step};
use crate::engine::machine::Machine;
use crate::engine::object::FramePointer;
use crate::engine::value::{Raw, Slot};

impl FramePointer {
    /// Where in the source a Lua frame's instruction is, which for a data loop depends on how far
    /// that has come.
    #[inline]
    pub fn position_of(self, proto: &Proto, at: InstructionIndex) -> Position {
        let reached = proto.data_table(at).and_then(|table| {
            let line = self.base.get().add(usize::from(table + LINE)).get();
            u32::try_from(line.as_integer()?).ok()
        });
        reached.map_or(proto.positions[at as usize], |line| Position {
            line,
            column: 1,
        })
    }
}

impl Machine {
    /// One of the loop's registers. Hooks and collections may move the stack.
    #[inline(always)]
    fn data_register(&self, pc: Pc, register: u8) -> Slot {
        self.frame.base.get().add_bytes(pc.a()).add(register.into())
    }

    pub fn prepare_data(&mut self, pc: Pc, base: Slot) -> Step {
        let code = Self::closure_at(base).code();
        let line = code.proto.positions[code.index_of(pc)].line;
        let set = |register, value| self.data_register(pc, register).set(value);
        set(OFFSET, Raw::integer(pc.constant() as i64));
        set(HEIGHT, Raw::integer(0));
        set(LINE, Raw::integer(line.into()));
        set(STACK, self.data_register(pc, 0).get());
        Ok(pc.target())
    }

    /// Takes steps until there is something to store. No script can change the loop's registers.
    pub fn next_datum(&mut self, pc: Pc, base: Slot) -> Step {
        let code = Self::closure_at(base).code();
        let mut offset = self.data_register(pc, OFFSET).payload() as usize;
        let mut top = STACK + self.data_register(pc, HEIGHT).payload() as u8;
        let (key, popped) = loop {
            let value = match DataStep::read(&code.proto.data, &mut offset) {
                DataStep::End => return Ok(pc.next()),
                DataStep::Item(index) => break (Raw::integer(index.into()), 1),
                DataStep::NextItem => {
                    let last = self.data_register(pc, KEY).payload() as i64;
                    break (Raw::integer(last + 1), 1);
                }
                DataStep::Entry => break (self.data_register(pc, top - 1).get(), 2),
                DataStep::Line(line) => {
                    self.reach_data_line(pc, &code.proto, line)?;
                    continue;
                }
                DataStep::Nil => Raw::NIL,
                DataStep::Boolean(boolean) => Raw::boolean(boolean),
                DataStep::Integer(integer) => Raw::integer(integer),
                DataStep::Float(float) => Raw::float(float),
                DataStep::Constant(index) => code.constants[index as usize],
                DataStep::Table { items, fields } => {
                    self.top = self.data_register(pc, top).add(1);
                    self.collect_if_due()?;
                    let (items, fields) = (items as usize, fields as usize);
                    self.with_room(|machine| machine.heap.table(items, fields))?
                        .into()
                }
            };
            top += 1;
            self.data_register(pc, top).set(value);
        };
        let set = |register, value| self.data_register(pc, register).set(value);
        set(TARGET, self.data_register(pc, top - popped).get());
        set(KEY, key);
        set(VALUE, self.data_register(pc, top).get());
        set(OFFSET, Raw::integer(offset as i64));
        set(HEIGHT, Raw::integer((top - popped - STACK).into()));
        self.tick_before(pc.target())
    }

    #[inline(always)]
    fn reach_data_line(&mut self, pc: Pc, proto: &Proto, line: u32) -> Result<()> {
        let register = self.data_register(pc, LINE);
        if proto.is_stripped || register.payload() == line.into() {
            return Ok(());
        }
        register.set(Raw::integer(line.into()));
        self.trace_line(Some(line))
    }
}
