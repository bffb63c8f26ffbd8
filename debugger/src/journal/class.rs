//! Which tables `Shelf.count` is about.
//!
//! A table is of the class if it has the name, or leads to one that has. Ancestors that do not are
//! remembered with their links, both to spare the search, and because a later name or link can make
//! all their heirs join at once, when those can no longer be looked at.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use moonstep_compiler::{Constant, Instruction};
use moonstep_vm::inspect::{CLASS_LINKS, Chunk, Context, Table, Value};

/// How many of a table's ancestors are searched.
pub(super) const MAX_ANCESTORS: usize = 100;
/// Ancestors that no held change needs are forgotten after this many more have been learnt.
const MAX_LEARNT: usize = 100_000;
/// The most tables that are numbered, and the most that are known by the name.
pub(super) const MAX_TABLES: usize = 250_000;
/// Where a class of middleclass keeps the metatable of its instances.
const SEPARATE_METATABLE: &str = "__instanceDict";

pub(super) fn serial(table: Table) -> u64 {
    Value::from(table).serial().expect("a table is an object")
}

fn parents<'a>(table: Table<'a>, context: &'a Context) -> impl Iterator<Item = Table<'a>> {
    let linked = move |link| context.field(table, link).as_table();
    let links = CLASS_LINKS.into_iter().chain([SEPARATE_METATABLE]);
    (table.metatable().into_iter()).chain(links.filter_map(linked))
}

fn has_index<'a>(table: Table<'a>, context: &'a Context) -> bool {
    !context.index_of(table).is_nil()
}

/// The class that keeps a table's metatable apart from itself.
fn separate_class<'a>(
    table: Table<'a>,
    metatable: Table<'a>,
    context: &'a Context,
) -> Option<Table<'a>> {
    let class = context.field(table, "class").as_table();
    class.filter(|&class| context.field(class, SEPARATE_METATABLE) == metatable.into())
}

/// The serial of the ancestor with which a table would join: such a class, or else its metatable.
pub(super) fn parent_of<'a>(table: Table<'a>, context: &'a Context) -> Option<u64> {
    Some(parent_by(table, table.metatable()?, context))
}

/// The same, if it has this metatable.
pub(super) fn parent_by<'a>(table: Table<'a>, metatable: Table<'a>, context: &'a Context) -> u64 {
    serial(separate_class(table, metatable, context).unwrap_or(metatable))
}

/// An ancestor that does not lead to the class.
struct Stranger {
    parents: Vec<u64>,
    /// What its tables read from, if they are proxies.
    backing: Option<u64>,
}

/// What has happened to a class since that was last asked.
#[derive(Default)]
pub(super) struct Growth {
    /// The tables that have joined, each with all those whose [parent](parent_of) it is.
    pub joined: Vec<u64>,
    /// The tables that the proxies among those read from.
    pub backing: Vec<u64>,
    /// Whether any of them was known as an ancestor.
    pub has_heirs: bool,
}

/// The tables that the program has given one name.
#[derive(Default)]
pub(super) struct Class {
    pub name: Box<str>,
    pub first: Option<u64>,
    named: HashSet<u64>,
    /// Whether the name is a variable's or a class's. A field of that name, such as `stats.Shelf`,
    /// is then likely to be about the class, and not to be it.
    is_claimed: bool,
    /// The tables in such fields. They get the name once they serve as a class.
    candidates: HashSet<u64>,
    strangers: HashMap<u64, Stranger>,
    /// The strangers that have, or once had, each parent.
    heirs: HashMap<u64, Vec<u64>>,
    learnt: usize,
    pub growth: Growth,
}

impl Class {
    pub fn new(name: Box<str>) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }

    pub fn exists(&self) -> bool {
        self.first.is_some() || !self.candidates.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.named.len() + self.candidates.len() >= MAX_TABLES
    }

    /// Notes whether a chunk is going to give a variable the name.
    pub fn read(&mut self, chunk: &Rc<Chunk>) {
        let Some(main) = chunk.functions().next() else {
            return;
        };
        let (main, name) = (main.proto(), &*self.name);
        let sets_global = |instruction: &Instruction| match *instruction {
            Instruction::SetUpvalueField { key, .. } => {
                matches!(&main.constants[key as usize], Constant::String(key) if **key == *name.as_bytes())
            }
            _ => false,
        };
        self.is_claimed |= main.locals.iter().any(|local| local.name == name)
            || main.instructions.iter().any(sets_global);
    }

    pub fn add_variable(&mut self, table: u64) {
        self.is_claimed = true;
        self.add(table);
    }

    pub fn add_field<'a>(&mut self, table: Table<'a>, context: &'a Context) {
        let own = serial(table);
        if has_index(table, context) || self.strangers.contains_key(&own) {
            self.add_variable(own);
        } else if !self.is_claimed {
            self.add(own);
        } else if !self.is_full() && !self.named.contains(&own) {
            self.candidates.insert(own);
        }
    }

    fn add(&mut self, table: u64) {
        self.first.get_or_insert(table);
        self.candidates.remove(&table);
        if !self.is_full() && self.named.insert(table) {
            self.welcome(table);
        }
    }

    /// Notes that a table has joined, and all its heirs with it.
    fn welcome(&mut self, table: u64) {
        let mut pending = vec![table];
        while let Some(table) = pending.pop() {
            self.growth.joined.push(table);
            let Some(stranger) = self.strangers.remove(&table) else {
                continue;
            };
            self.growth.backing.extend(stranger.backing);
            self.growth.has_heirs = true;
            let is_heir = |heir: &u64| {
                (self.strangers.get(heir)).is_some_and(|it| it.parents.contains(&table))
            };
            pending.extend(
                self.heirs
                    .remove(&table)
                    .into_iter()
                    .flatten()
                    .filter(is_heir),
            );
        }
    }

    /// Whether the table has the name, or leads to one that has.
    pub fn includes<'a>(&mut self, table: Table<'a>, context: &'a Context) -> bool {
        self.named.contains(&serial(table))
            || table.metatable().is_some_and(|metatable| {
                self.descends(metatable, context)
                    || separate_class(table, metatable, context)
                        .is_some_and(|class| self.descends(class, context))
            })
            || (has_index(table, context) && self.descends(table, context))
    }

    /// The same, of a table that serves as a class.
    fn descends<'a>(&mut self, table: Table<'a>, context: &'a Context) -> bool {
        if self.is_named_class(serial(table)) {
            return true;
        }
        !self.strangers.contains_key(&serial(table)) && self.search(table, context)
    }

    fn is_named_class(&mut self, table: u64) -> bool {
        if !self.candidates.is_empty() && self.candidates.contains(&table) {
            self.add(table);
        }
        let is_named = self.named.contains(&table);
        self.is_claimed |= is_named;
        is_named
    }

    /// Looks through a table's ancestors for the name, and learns them all if none has it.
    fn search<'a>(&mut self, table: Table<'a>, context: &'a Context) -> bool {
        let (mut found, mut searched) = (vec![table], 0);
        while let Some(&next) = found.get(searched).filter(|_| searched < MAX_ANCESTORS) {
            searched += 1;
            for parent in parents(next, context) {
                let own = serial(parent);
                if self.is_named_class(own) {
                    return true;
                }
                if !self.strangers.contains_key(&own) && found.iter().all(|it| serial(*it) != own) {
                    found.push(parent);
                }
            }
        }
        for &table in &found[..searched] {
            let (own, backing) = (serial(table), context.backing_of(table));
            // By the time that either joins, only its serial may be left.
            (backing.into_iter().chain([table])).for_each(|it| context.meet_table(it));
            let stranger = Stranger {
                parents: parents(table, context).map(serial).collect(),
                backing: backing.map(serial),
            };
            self.learn(own, stranger);
        }
        false
    }

    fn learn(&mut self, table: u64, stranger: Stranger) {
        self.learnt += 1;
        for &parent in &stranger.parents {
            self.heirs.entry(parent).or_default().push(table);
        }
        self.strangers.insert(table, stranger);
    }

    /// Notes that a table has a new metatable or link.
    pub fn relink<'a>(&mut self, table: Table<'a>, context: &'a Context) {
        let own = serial(table);
        if has_index(table, context) {
            self.is_named_class(own);
        }
        let is_ancestor = self.strangers.contains_key(&own) || context.has_lost_as_class(own);
        if is_ancestor && self.search(table, context) {
            self.welcome(own);
        }
    }

    pub fn needs_room(&self) -> bool {
        self.learnt >= MAX_LEARNT
    }

    /// Forgets all ancestors but those of `held` tables, and some whose tables have lost changes:
    /// first the heirs of tables that `will_join`, and then the oldest.
    pub fn make_room(
        &mut self,
        held: impl Iterator<Item = u64>,
        will_join: impl Fn(u64) -> bool,
        context: &Context,
    ) {
        let mut old = std::mem::take(&mut self.strangers);
        let is_heir = |stranger: &Stranger| stranger.parents.iter().any(|&it| will_join(it));
        let lost = old.iter().filter(|(table, _)| context.has_lost(**table));
        let mut lost = Vec::from_iter(lost.map(|(&table, it)| (!is_heir(it), table)));
        lost.sort_unstable();
        let mut needed = Vec::from_iter(lost.into_iter().map(|(_, table)| table));

        // The loss of one that is forgotten passes to all its ancestors.
        let mut losers = needed.split_off(needed.len().min(MAX_LEARNT));
        let mut marked = HashSet::default();
        while let Some(table) = losers.pop() {
            context.note_former_class(table);
            let parents = old.get(&table).into_iter().flat_map(|it| &it.parents);
            losers.extend(parents.filter(|&&parent| marked.insert(parent)));
        }
        marked
            .into_iter()
            .for_each(|table| context.note_loss(table));

        needed.extend(held);
        self.heirs.clear();
        while let Some(table) = needed.pop() {
            if let Some(stranger) = old.remove(&table) {
                needed.extend(&stranger.parents);
                self.learn(table, stranger);
            }
        }
        self.learnt = 0;
    }
}
