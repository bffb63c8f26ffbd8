//! Assignments that go to `__newindex`.
//!
//! A handler that stores to the same key is seen by that store. One that keeps the value in any
//! other way is seen by reading the field, as the program would, before and after it.

use foldhash::{HashMap, HashSet};
use moonstep_compiler::{Constant, Instruction, Name, Operand, Sealed, compile_in_scope};
use moonstep_vm::inspect::{self, Activation, Context, FollowedKey, Snippet, Table};

use super::Value;
use super::class::{MAX_TABLES, serial};
use super::sites::activations;
use crate::evaluation::CHUNK_NAME;
use crate::text::quote;

/// How many calls a `__newindex` function may be above the store that it makes.
const MAX_HANDLER_CALLS: usize = 8;
/// A handler that raises an error leaves its assignment open. All are forgotten at this many.
const MAX_OPEN: usize = 10_000;
/// The ticks that a getter may spend.
const GETTER_BUDGET: u64 = 10_000;

/// An assignment whose handler has not returned.
struct Open {
    assigned: Value,
    /// Nothing if the getter has failed.
    before: Option<Value>,
    /// How many changes the journal had.
    changes: u64,
}

pub(super) struct Diversions {
    key: FollowedKey,
    /// Returns the field of its one upvalue.
    reader: Option<Sealed>,
    open: HashMap<u64, Open>,
    /// The tables in which proxies keep the field.
    backing: HashSet<u64>,
    unread: u64,
}

impl Diversions {
    pub fn new(key: FollowedKey) -> Self {
        let literal = match &key {
            FollowedKey::Text(text) => quote(text, text.len()),
            FollowedKey::Index(index) => index.to_string(),
            FollowedKey::Nothing => "nil".to_owned(),
        };
        let source = format!("return object[{literal}]");
        Self {
            key,
            reader: compile_in_scope(source.as_bytes(), &[Name::from("object")]).ok(),
            open: HashMap::default(),
            backing: HashSet::default(),
            unread: 0,
        }
    }

    /// The field as the program would read it, unless that would fail or change anything.
    fn read<'a>(&self, table: Table<'a>, context: &'a Context) -> Option<Value> {
        let main = self.reader.clone()?;
        let upvalues = vec![table.into(); main.upvalues.len()];
        let name = CHUNK_NAME;
        context.look(
            Snippet { main, name },
            &upvalues,
            GETTER_BUDGET,
            |outcome, first| outcome.ok().map(|()| Value::of(first, context)),
        )
    }

    /// Opens an assignment in a table that the journal is about.
    pub fn begin<'a>(
        &mut self,
        table: Table<'a>,
        value: inspect::Value<'a>,
        changes: u64,
        context: &'a Context,
    ) {
        if self.open.len() >= MAX_OPEN {
            self.open.clear();
        }
        let open = Open {
            assigned: Value::of(value, context),
            before: self.read(table, context),
            changes,
        };
        self.open.insert(serial(table), open);
    }

    /// Notes an assignment in any other table.
    pub fn pass(&mut self, table: Table) {
        self.open.remove(&serial(table));
    }

    /// Closes one. Gives the values before and after, if it is a change that no store has shown.
    pub fn end<'a>(
        &mut self,
        table: Table<'a>,
        changes: u64,
        context: &'a Context,
    ) -> Option<[Value; 2]> {
        let open = (self.open.remove(&serial(table))).filter(|open| open.changes == changes)?;
        let Some((before, after)) = open.before.zip(self.read(table, context)) else {
            self.unread += 1;
            return None;
        };
        let is_stored = after != before || (after == open.assigned && after != Value::Nil);
        is_stored.then_some([before, after])
    }

    /// Whether a store that has replaced `old` in `table` is made for an open assignment. If `old`
    /// is what the proxy showed, the table is from now on known to back it.
    pub fn explains(&mut self, table: u64, old: &Value, context: &Context) -> bool {
        if self.open.is_empty() {
            return false;
        }
        let calls = activations(context).take(MAX_HANDLER_CALLS);
        let proxies = calls.filter_map(|call| assigned_table(call, &self.key).map(serial));
        let mut proxies = proxies.chain(context.natively_diverting());
        let Some(open) = proxies.find_map(|proxy| self.open.get(&proxy)) else {
            return false;
        };
        if open.before.as_ref() == Some(old) {
            self.add_backing(table);
        }
        true
    }

    /// Says whether that is news.
    pub fn add_backing(&mut self, table: u64) -> bool {
        self.backing.len() < MAX_TABLES && self.backing.insert(table)
    }

    pub fn is_backing(&self, table: u64) -> bool {
        self.backing.contains(&table)
    }

    pub fn note(&self) -> Option<String> {
        (self.unread > 0).then(|| {
            format!(
                "{} of the assignments through __newindex may be missing: reading the field back fails, or would change the program",
                self.unread
            )
        })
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
