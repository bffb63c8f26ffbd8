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
}

/// What a native function reads of the program, beside the values of its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// No more.
    Nothing,
    /// One key of a table, as `rawget` does.
    Key,
    /// Anything in its arguments and their metatables.
    Contents,
    /// The same, and the metamethods of a list's items.
    Items,
    /// Its arguments, and which table is the global environment.
    Environment,
    /// Its arguments, and the state of any coroutine among them.
    Coroutines,
    /// The state of the run.
    Beyond,
}

impl Reach {
    fn of(machine: &Machine, value: Raw) -> Self {
        let serial = value.as_native().map(|native| native.header.serial());
        let declared = machine.outside.reaches.borrow();
        let found = declared.iter().find(|(own, _)| Some(*own) == serial);
        found.map_or(Self::Contents, |&(_, reach)| reach)
    }
}

impl Context {
    /// Says what a pure function reads, if that is not [`Reach::Contents`].
    pub(crate) fn declare_reach(&self, function: Value, reach: Reach) {
        let serial = function.0.as_native().map(|native| native.header.serial());
        (self.outside().reaches.borrow_mut()).extend(serial.map(|serial| (serial, reach)));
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
        match (value.as_table(), value.as_user_data()) {
            (Some(table), _) => self.note(table, Part::Links),
            (_, Some(data)) => self.note(data, Part::Links),
            _ => self.note(machine.registry, Part::Links),
        }
        machine.metatable_of(value)
    }

    fn note_metamethods(&mut self, machine: &Machine, value: Raw) {
        let mut metatables = Vec::from_iter(self.metatable(machine, value));
        let mut noted = 0;
        while let Some(&metatable) = metatables.get(noted) {
            noted += 1;
            self.note(metatable, Part::Whole);
            let is_event =
                |key: Raw| (key.as_string()).is_some_and(|it| it.bytes().starts_with(b"__"));
            for entry in metatable.all_entries() {
                let handler = entry.value();
                // The key of a cleared entry may be freed.
                if handler.is_nil() || handler.as_closure().is_some() || !is_event(entry.key()) {
                    continue;
                }
                if handler.is_function() {
                    self.note_native_call(machine, &[handler]);
                } else if let Some(next) = self.metatable(machine, handler)
                    && !metatables.contains(&next)
                {
                    // It is called through its own metamethod.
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
                    self.note_native_call(machine, &[handler, object]);
                }
                return Some(Resolved::Call { handler, object });
            }
            object = handler;
        }
        None
    }

    /// The arguments follow the function's slot.
    fn note_call(&mut self, machine: &Machine, function: Slot, arguments: Count) {
        if function.get().as_closure().is_some() {
            return;
        }
        let count = match arguments {
            Count::Fixed(count) => count.into(),
            Count::Open => machine.top.since(function.add(1)),
        };
        match Reach::of(machine, function.get()) {
            Reach::Nothing => {}
            Reach::Key if count >= 2 => {
                let key = function.add(2).get();
                if let Some(table) = function.add(1).get().as_table() {
                    self.note_key(table, &WeakKey::of(key), table.get(key));
                }
            }
            _ => self.note_native_call(machine, &Vec::from_iter(function.values(count + 1))),
        }
    }

    /// `values` are the function and its arguments. As `pcall` does, it may call any of them.
    fn note_native_call(&mut self, machine: &Machine, values: &[Raw]) {
        // For the upvalues of native functions.
        self.note(machine.registry, Part::Links);
        let (mut reaches_items, mut reaches_coroutines) = (false, false);
        for &value in values {
            match Reach::of(machine, value) {
                Reach::Nothing | Reach::Key | Reach::Contents => {}
                Reach::Items => reaches_items = true,
                Reach::Environment => {
                    let registries = [machine.registry].into_iter();
                    (registries.chain(machine.scripts_registry))
                        .for_each(|it| self.note(it, Part::Whole));
                }
                Reach::Coroutines => reaches_coroutines = true,
                Reach::Beyond => self.is_untraceable = true,
            }
            self.is_untraceable |= reaches_coroutines
                && (value.as_thread()).is_some_and(|it| it.header.has(flags::OF_PROGRAM));
            if !value.is_function() {
                self.note_contents(machine, value);
            }
            if let Some(list) = value.as_table().filter(|_| reaches_items) {
                (1..=list.length() as i64)
                    .for_each(|index| self.note_metamethods(machine, list.get_integer(index)));
            }
        }
    }

    fn note_upvalue(&mut self, base: Slot, index: u8) -> Raw {
        let closure = Machine::closure_at(base);
        let upvalue = closure.upvalue(index.into());
        self.note(closure, Part::Links);
        self.note(upvalue, Part::Variable);
        upvalue.slot().get()
    }

    fn note_instruction(&mut self, machine: &Machine, instruction: Instruction) {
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
