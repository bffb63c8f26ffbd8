//! Removes from a table what the collector found dead.

use super::TableObject;
use crate::engine::object::Gc;
use crate::engine::value::Raw;

impl Gc<TableObject> {
    pub fn clear_dead_values(self, is_dead: impl Fn(Raw) -> bool) {
        for item in (0..self.length()).map(|position| self.items().add(position)) {
            if is_dead(item.get()) {
                item.set(Raw::NIL);
            }
        }
        self.trim_list();
        for entry in self.all_entries().filter(|entry| is_dead(entry.value())) {
            entry.set_value(Raw::NIL);
        }
    }

    /// Kills the entries of dead keys, so that no new object at the same address can match them.
    pub fn clear_dead_keys(self, is_dead: impl Fn(Raw) -> bool) {
        for entry in self.all_entries().filter(|entry| is_dead(entry.key())) {
            entry.take();
        }
    }
}
