//! Which tables `Shelf.count` is about, and what rows call them.
//!
//! A table often gets its field before its metatable, and a class before its name. So a change to
//! any other table is held for a while, in case the table turns out to be one of them.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::fmt::Write;

use foldhash::{HashMap, HashSet};
use moonstep_compiler::{Constant, Instruction, Operand};
use moonstep_vm::inspect::{Activation, Context, FollowedKey, Table, Value};

use super::Change;
use super::sites::activations;

/// How far up a table's classes are searched.
const MAX_ANCESTORS: usize = 32;
/// How many calls a `__newindex` function may be above the store that it makes.
const MAX_HANDLER_CALLS: usize = 8;
const MAX_HELD: usize = 10_000;
/// The most tables that are numbered, and the most that are known by the name.
const MAX_TABLES: usize = 250_000;

pub(super) fn serial(table: Table) -> u64 {
    Value::from(table).serial().expect("a table is an object")
}

/// The tables that the program has given one name.
pub(super) struct Class {
    pub name: Box<str>,
    named: HashSet<u64>,
    first: Option<u64>,
}

impl Class {
    pub fn new(name: Box<str>) -> Self {
        Self {
            name,
            named: HashSet::default(),
            first: None,
        }
    }

    pub fn exists(&self) -> bool {
        self.first.is_some()
    }

    pub fn is_full(&self) -> bool {
        self.named.len() >= MAX_TABLES
    }

    /// Says whether the table is new to it.
    pub fn add(&mut self, table: u64) -> bool {
        self.first.get_or_insert(table);
        !self.is_full() && self.named.insert(table)
    }

    /// Whether the table has the name, or has it from a metatable or an `__index` table.
    pub fn includes<'a>(&self, mut table: Table<'a>, context: &'a Context) -> bool {
        for _ in 0..MAX_ANCESTORS {
            if self.named.contains(&serial(table)) {
                return true;
            }
            let Some(metatable) = table.metatable() else {
                break;
            };
            if self.named.contains(&serial(metatable)) {
                return true;
            }
            table = (context.field(metatable, "__index").as_table()).unwrap_or(metatable);
        }
        false
    }

    /// Whether the store to `key` is made for an assignment to that key in one of its tables.
    pub fn is_assigned_to(&self, key: &FollowedKey, context: &Context) -> bool {
        let calls = activations(context).take(MAX_HANDLER_CALLS);
        (calls.filter_map(|activation| assigned_table(activation, key)))
            .any(|table| self.includes(table, context))
    }
}

/// The table that a function is assigning `key` in, if it is.
fn assigned_table<'a>(activation: Activation<'a>, key: &FollowedKey) -> Option<Table<'a>> {
    let (proto, at) = activation.running()?;
    let (table, operand) = match proto.instructions[at as usize] {
        Instruction::SetField { table, key, .. } => {
            (activation.register(table), Operand::constant(key))
        }
        Instruction::SetIndex { table, key, .. } => (activation.register(table), key),
        Instruction::SetUpvalueField { upvalue, key, .. } => (
            activation.function().upvalues().nth(upvalue.into()),
            Operand::constant(key),
        ),
        _ => return None,
    };
    let is_key = match operand {
        Operand::Register(register) => key.matches(activation.register(register)?),
        Operand::Constant(index) => match (&proto.constants[index.get() as usize], key) {
            (Constant::String(text), FollowedKey::Text(key)) => **text == **key,
            (Constant::Integer(index), FollowedKey::Index(key)) => index == key,
            _ => false,
        },
    };
    table?.as_table().filter(|_| is_key)
}

/// Numbers tables in the order of their first changes, which two runs can share.
#[derive(Default)]
pub(super) struct Labels {
    numbers: HashMap<u64, u32>,
    last: u32,
}

impl Labels {
    /// Starts the label of a table that came too late for a number, and has its serial instead.
    pub const UNNUMBERED: char = '@';

    pub fn count(&self) -> u64 {
        self.numbers.len() as u64
    }

    pub fn is_full(&self) -> bool {
        self.numbers.len() >= MAX_TABLES
    }

    pub fn has(&self, table: u64) -> bool {
        self.numbers.contains_key(&table)
    }

    /// `class` is the one that the table is of, if any.
    pub fn of(&mut self, table: u64, class: Option<&Class>, context: &Context) -> String {
        let name = class.map_or("table", |class| &class.name);
        let own_name = match class {
            _ if table == serial(context.globals()) => Some("_G"),
            Some(class) if class.first == Some(table) => Some(name),
            _ => None,
        };
        let is_full = self.is_full();
        let number = match self.numbers.entry(table) {
            Entry::Occupied(known) => Some(*known.get()),
            Entry::Vacant(_) if is_full => None,
            Entry::Vacant(unknown) => {
                self.last += u32::from(own_name.is_none());
                Some(*unknown.insert(self.last))
            }
        };
        match (own_name, number) {
            (Some(name), _) => name.to_owned(),
            (_, Some(number)) => {
                let mut label = String::with_capacity(name.len() + 7);
                label.extend([name, "#"]);
                let _ = write!(label, "{number}");
                label
            }
            (_, None) => format!("{name}{}{table}", Self::UNNUMBERED),
        }
    }
}

struct HeldChange {
    table: u64,
    metatable: Option<u64>,
    change: Change,
}

impl HeldChange {
    fn owners(&self) -> impl Iterator<Item = u64> + use<> {
        let table = self.table;
        std::iter::once(table).chain(self.metatable.filter(|&metatable| metatable != table))
    }

    fn count(&self, counts: &mut HashMap<u64, usize>) {
        (self.owners()).for_each(|owner| *counts.entry(owner).or_default() += 1);
    }

    fn uncount(&self, counts: &mut HashMap<u64, usize>) {
        for owner in self.owners() {
            if let Entry::Occupied(mut count) = counts.entry(owner) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                }
            }
        }
    }
}

/// The newest changes to tables that were not of the class.
#[derive(Default)]
pub(super) struct Held {
    changes: VecDeque<HeldChange>,
    /// How many of them each table is the table or the metatable of.
    counts: HashMap<u64, usize>,
    /// How many there have been.
    pub total: u64,
    pub has_dropped: bool,
}

impl Held {
    pub fn add(&mut self, table: Table, change: Change) {
        self.total += 1;
        if self.changes.len() == MAX_HELD {
            self.has_dropped = true;
            self.remove(0);
        }
        let held = HeldChange {
            table: serial(table),
            metatable: table.metatable().map(serial),
            change,
        };
        held.count(&mut self.counts);
        self.changes.push_back(held);
    }

    fn remove(&mut self, index: usize) -> HeldChange {
        let held = self.changes.remove(index).expect("the index is in range");
        held.uncount(&mut self.counts);
        held
    }

    /// Notes that a table has a new metatable.
    pub fn set_metatable(&mut self, table: u64, metatable: Option<u64>) {
        let count = self.counts.get(&table).copied().unwrap_or(0);
        let newest_first = self.changes.iter_mut().rev();
        let owned = newest_first.filter(|held| held.owners().any(|owner| owner == table));
        for held in owned.take(count).filter(|held| held.table == table) {
            held.uncount(&mut self.counts);
            held.metatable = metatable;
            held.count(&mut self.counts);
        }
    }

    /// Takes out the changes to a table, and to those whose metatable it is, the oldest first.
    pub fn take(&mut self, owner: u64) -> Vec<(u64, Change)> {
        let mut taken = Vec::new();
        // They are nearly always the newest.
        for index in (0..self.changes.len()).rev() {
            if !self.counts.contains_key(&owner) {
                break;
            }
            if self.changes[index].owners().any(|other| other == owner) {
                let held = self.remove(index);
                taken.push((held.table, held.change));
            }
        }
        taken.reverse();
        taken
    }
}
