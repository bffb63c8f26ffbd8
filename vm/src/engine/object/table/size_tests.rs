//! Each side of the limits that are a matter of gigabytes, without taking that memory.

use crate::engine::error::Result;
use crate::engine::heap::{Heap, Pace};

/// At its `limit`, `make` goes on to ask the heap for memory. One past it, it fails by itself.
fn assert_edge<T>(limit: usize, make: impl Fn(&mut Heap, usize) -> Result<T>) {
    let asks = |size| {
        let mut heap = Heap::new(0, Pace::new(false));
        heap.table(0, 0).unwrap();
        heap.pages.refused = 0..1;
        assert!(make(&mut heap, size).is_err());
        heap.pages.refused.is_empty()
    };
    assert_eq!([asks(limit), asks(limit + 1)], [true, false]);
}

#[test]
fn the_length_of_a_string() {
    assert_edge((4 << 30) - 65, |heap, size| heap.joined_string(size, []));
}

#[test]
fn the_items_of_a_list() {
    assert_edge(1 << 31, |heap, size| {
        heap.table(0, 0)?.reserve_items(heap, size)
    });
}

#[test]
fn the_entries_of_a_table() {
    assert_edge(1 << 30, |heap, size| {
        heap.table(0, 0)?.rebuild_entries(heap, size)
    });
}
