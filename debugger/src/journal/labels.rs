//! What rows call their tables.

use foldhash::HashMap;
use moonstep_vm::inspect::Context;

use super::class::{Class, MAX_TABLES, serial};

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

    /// Makes `label` a table's. `class` is the one that the table is of, if any.
    pub fn write(
        &mut self,
        label: &mut String,
        table: u64,
        class: Option<&Class>,
        context: &Context,
    ) {
        let name = class.map_or("table", |class| &class.name);
        let own_name = match class {
            _ if table == serial(context.globals()) => Some("_G"),
            Some(class) if class.first == Some(table) => Some(name),
            _ => None,
        };
        let mut number = self.numbers.get(&table).copied();
        if number.is_none() && !self.is_full() {
            self.last += u32::from(own_name.is_none());
            self.numbers.insert(table, self.last);
            number = Some(self.last);
        }
        label.clear();
        label.push_str(own_name.unwrap_or(name));
        if own_name.is_none() {
            let (mark, number) = number.map_or((Self::UNNUMBERED, table), |it| ('#', it.into()));
            label.push(mark);
            label.push_str(itoa::Buffer::new().format(number));
        }
    }
}
