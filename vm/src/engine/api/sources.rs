//! Noting the *sources* of a value: all the places that a read-only call has read on its way to it.
//!
//! The call would give the same again for as long as none of them is written. A source too many
//! costs only time, so an operator or a native function counts as reading all that it could.
//! Every tick of the call polls, and so each function is traced from its start, and no others.

use foldhash::HashMap;
use moonstep_compiler::{Count, Instruction, Operand, UnaryOperator};

use super::{Context, Value};
use crate::engine::interpreter::FunctionCode;
use crate::engine::machine::Machine;
use crate::engine::object::{Gc, Header, Metamethod, TableObject, flags};
use crate::engine::runtime::{MAX_CHAIN, Part, Resolved, WeakKey};
use crate::engine::value::{Raw, Slot};

/// With this many parts of one object read, all of it counts.
const MAX_PARTS: usize = 16;

/// What the reading of one field has depended on so far.
pub struct Reads {
    key: WeakKey,
    pub(super) sources: HashMap<u64, (Gc<Header>, Vec<Part>)>,
    /// The last table in which the field's own key was found, and the value there.
    pub(super) holder: Option<(u64, Raw)>,
    /// Whether it has looked at something that can change with no write.
    pub(super) is_untraceable: bool,
    pub(super) traced: Vec<FunctionCode>,
    reaches: HashMap<u64, Reach>,
}

/// What a native function reads of the program, beside the values of its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Nothing,
    /// One key of a table, as `rawget` does.
    Key,
    /// Anything in its arguments and their metatables.
    Contents,
    /// The same, and the metamethods of a list's items.
    Items,
    /// The state of the run.
    Beyond,
}

impl Reach {
    fn of(context: &Context, native: Raw) -> Self {
        let name = (Value::new(native).as_function()).and_then(|it| context.library_name(it));
        let name = name.unwrap_or_default();
        match name.rsplit(|&byte| byte == b'.').next().unwrap_or_default() {
            b"type" if name.starts_with(b"io.") => Self::Beyond,
            b"sort" => Self::Items,
            b"assert" | b"rawequal" | b"select" | b"type" => Self::Nothing,
            b"rawget" => Self::Key,
            b"gethook" | b"getlocal" | b"getupvalue" | b"getuservalue" | b"isyieldable"
            | b"running" | b"status" => Self::Beyond,
            _ => Self::Contents,
        }
    }
}

impl Reads {
    pub(super) fn new(key: WeakKey) -> Self {
        Self {
            key,
            sources: HashMap::default(),
            holder: None,
            is_untraceable: false,
            traced: Vec::new(),
            reaches: HashMap::default(),
        }
    }

    fn note(&mut self, object: impl Into<Gc<Header>>, part: Part) {
        let object = object.into();
        if !object.has(flags::OF_PROGRAM) {
            return;
        }
        let (_, parts) = (self.sources.entry(object.serial())).or_insert((object, Vec::new()));
        if part == Part::Whole || parts.len() == MAX_PARTS {
            *parts = vec![Part::Whole];
        } else if !parts.iter().any(|it| *it == part || *it == Part::Whole) {
            parts.push(part);
        }
    }

    pub(super) fn note_key(&mut self, table: Gc<TableObject>, key: &WeakKey, value: Raw) {
        if *key == self.key && !value.is_nil() {
            self.holder = Some((table.header.serial(), value));
        }
        self.note(table, Part::Key(key.clone()));
    }

    fn metatable(&mut self, machine: &Machine, value: Raw) -> Option<Gc<TableObject>> {
        if let Some(object) = value.as_object() {
            self.note(object, Part::Links);
        }
        machine.metatable_of(value)
    }

    fn note_metamethods(&mut self, machine: &Machine, value: Raw) {
        let mut metatables = Vec::from_iter(self.metatable(machine, value));
        let mut noted = 0;
        while let Some(&metatable) = metatables.get(noted) {
            noted += 1;
            self.note(metatable, Part::Whole);
            // A metamethod that is no function is called through its own.
            for entry in metatable.all_entries() {
                if !entry.value().is_function()
                    && (entry.key().as_string()).is_some_and(|key| key.bytes().starts_with(b"__"))
                    && let Some(next) = self.metatable(machine, entry.value())
                    && !metatables.contains(&next)
                {
                    metatables.push(next);
                }
            }
            if noted == MAX_CHAIN {
                self.is_untraceable = true;
                break;
            }
        }
    }

    /// Notes all that a native function can find in a value.
    fn note_contents(&mut self, machine: &Machine, mut value: Raw) {
        for _ in 0..MAX_CHAIN {
            if let Some(table) = value.as_table() {
                self.note(table, Part::Whole);
            }
            self.note_metamethods(machine, value);
            value = machine.metamethod(value, Metamethod::Index);
            if value.is_nil() || value.is_function() {
                break;
            }
        }
    }

    /// Follows a chain of `__index` or `__newindex` as far as it goes without a call, unless it
    /// fails. `get` looks for the key in one table.
    pub(super) fn follow(
        &mut self,
        machine: &Machine,
        (mut object, event): (Raw, Metamethod),
        key: &WeakKey,
        get: impl Fn(Gc<TableObject>) -> Raw,
    ) -> Option<Resolved<Raw>> {
        for _ in 0..MAX_CHAIN {
            if let Some(table) = object.as_table() {
                let value = get(table);
                self.note_key(table, key, value);
                if !value.is_nil() {
                    return Some(Resolved::Done(value));
                }
            }
            if let Some(metatable) = self.metatable(machine, object) {
                let name = machine.names.metamethod(event);
                self.note(metatable, Part::Key(WeakKey::of(name.into())));
            }
            let handler = machine.metamethod(object, event);
            if handler.is_nil() {
                return object.as_table().map(|_| Resolved::Done(Raw::NIL));
            } else if handler.is_function() {
                if handler.as_native().is_some() {
                    self.note_contents(machine, object);
                }
                return Some(Resolved::Call { handler, object });
            }
            object = handler;
        }
        None
    }

    /// The arguments follow the function's slot.
    fn note_call(&mut self, machine: &mut Machine, function: Slot, arguments: Count) {
        if function.get().as_closure().is_some() {
            return;
        }
        let count = match arguments {
            Count::Fixed(count) => count.into(),
            Count::Open => machine.top.since(function.add(1)),
        };
        match self.reach(machine, function.get()) {
            Reach::Nothing => {}
            Reach::Key if count >= 2 => {
                let key = function.add(2).get();
                if let Some(table) = function.add(1).get().as_table() {
                    self.note_key(table, &WeakKey::of(key), table.get(key));
                }
            }
            // As `pcall` does, it may call any of its arguments.
            _ => {
                let mut reaches_items = false;
                for value in function.values(count + 1) {
                    let reach = self.reach(machine, value);
                    self.is_untraceable |= reach == Reach::Beyond;
                    reaches_items |= reach == Reach::Items;
                    if !value.is_function() {
                        self.note_contents(machine, value);
                    }
                    if let Some(list) = value.as_table().filter(|_| reaches_items) {
                        (1..=list.length() as i64).for_each(|index| {
                            self.note_metamethods(machine, list.get_integer(index))
                        });
                    }
                }
            }
        }
    }

    fn reach(&mut self, machine: &mut Machine, value: Raw) -> Reach {
        value.as_native().map_or(Reach::Contents, |native| {
            let known = self.reaches.entry(native.header.serial());
            *known.or_insert_with(|| Reach::of(Context::of(machine), value))
        })
    }

    fn note_upvalue(&mut self, base: Slot, index: u8) -> Raw {
        let closure = Machine::closure_at(base);
        let upvalue = closure.upvalue(index.into());
        self.note(closure, Part::Links);
        self.note(upvalue, Part::Variable);
        upvalue.slot().get()
    }

    fn note_instruction(&mut self, machine: &mut Machine, instruction: Instruction) {
        use Instruction::*;
        use Metamethod::{Index, NewIndex};
        let base = machine.frame.base.get();
        let slot = |index: u8| base.add(index.into());
        let operand = |operand| Machine::operand(base, operand);
        let constant = |index| operand(Operand::constant(index));
        let (object, key, event) = match instruction {
            GetField { table, key, .. }
            | GetMethod {
                object: table, key, ..
            } => (slot(table).get(), constant(key), Index),
            GetIndex { table, key, .. } => (slot(table).get(), operand(key), Index),
            GetUpvalueField { upvalue, key, .. } => {
                (self.note_upvalue(base, upvalue), constant(key), Index)
            }
            SetField { table, key, .. } => (slot(table).get(), constant(key), NewIndex),
            SetIndex { table, key, .. } => (slot(table).get(), operand(key), NewIndex),
            SetUpvalueField { upvalue, key, .. } => {
                (self.note_upvalue(base, upvalue), constant(key), NewIndex)
            }
            GetUpvalue { upvalue, .. } => {
                self.note_upvalue(base, upvalue);
                return;
            }
            Unary {
                operator: UnaryOperator::Not,
                ..
            } => return,
            Unary { from, .. } => return self.note_contents(machine, slot(from).get()),
            ToBeClosed { local } => return self.note_metamethods(machine, slot(local).get()),
            Binary { left, right, .. } | Compare { left, right, .. } => {
                self.note_metamethods(machine, operand(left));
                return self.note_metamethods(machine, operand(right));
            }
            Concat { first, count, .. } => {
                let values = slot(first).values(count.into());
                return values.for_each(|value| self.note_metamethods(machine, value));
            }
            Call {
                function,
                arguments,
                ..
            }
            | TailCall {
                function,
                arguments,
            } => {
                return self.note_call(machine, slot(function), arguments);
            }
            IteratorCall { base, .. } => {
                return self.note_call(machine, slot(base), Count::Fixed(1));
            }
            _ => return,
        };
        self.follow(machine, (object, event), &WeakKey::of(key), |it| {
            it.get(key)
        });
    }
}

impl Machine {
    /// Has the running function traced, if sources are sought, and says so.
    pub fn trace_reader(&mut self) -> bool {
        let mut reads = self.outside.reads.borrow_mut();
        let running = self.frame.base.get().sub(1);
        if let Some(reads) = &mut *reads
            && let Some(closure) = running.get().as_closure()
        {
            let code = closure.code().handle();
            reads.traced.extend(code.set_traced(true).then_some(code));
        }
        reads.is_some()
    }

    /// Notes what the instruction that is about to run reads, if sources are sought, and says so.
    pub fn note_reads(&mut self) -> bool {
        let Some(mut reads) = self.outside.reads.take() else {
            return false;
        };
        if let Some((proto, at)) = self.frame.instruction() {
            reads.note_instruction(self, proto.instructions[at as usize]);
        }
        self.outside.reads.replace(Some(reads));
        true
    }
}
