//! `table.sort`.
//!
//! The manual leaves the order of equal items open, but programs come to depend on it. A
//! median-of-three quicksort leaves them as the reference does, except where that turns to pivots
//! that differ from run to run.

use moonstep_compiler::Comparison;

use super::{READ_AND_WRITE, free_of, length, pop_into_item, push_item};
use crate::engine::{Context, Kind, Metamethod, Result, Return, Str, Value};

const LIST: usize = 0;
const COMPARATOR: usize = 1;
const PIVOT: usize = 2;

pub fn sort(context: &mut Context) -> Result<Return> {
    let count = length(context, READ_AND_WRITE)?;
    if count > 1 {
        if count >= i64::from(i32::MAX) {
            return Err(context.argument_error(0, "array too big"));
        }
        let has_comparator = context.optional(COMPARATOR, Context::function)?.is_some();
        if has_comparator || !sort_uniform_list(context)? {
            context.set_count(PIVOT + 1)?;
            Sorter { context }.sort(1, count, 3 * count.ilog2())?;
            context.hasten_pause();
        }
    }
    context.return_none()
}

/// Sorts a list of one type, in which equal items cannot be told apart, with no calls. It has no
/// holes, so neither `__index` nor `__newindex` has a say.
fn sort_uniform_list(context: &Context) -> Result<bool> {
    Ok(sort_by_key(context, Value::as_integer, |key| key)?
        || sort_by_key(context, brief_string, |string| string.bytes())?
        || sort_by_key(context, ordinary_float, |float| {
            // Flipping these bits orders floats as integers.
            let bits = float.to_bits() as i64;
            bits ^ ((bits >> 63) as u64 >> 1) as i64
        })?)
}

/// A sort with no calls cannot be interrupted, so each of its comparisons must be quick.
fn brief_string(value: Value) -> Option<Str> {
    value
        .as_string()
        .filter(|string| string.bytes().len() <= 256)
}

fn ordinary_float(value: Value) -> Option<f64> {
    match value.kind() {
        Kind::Float(float) if !float.is_nan() && float.to_bits() != (-0.0f64).to_bits() => {
            Some(float)
        }
        _ => None,
    }
}

fn sort_by_key<'a, T: Copy + Into<Value<'a>>, K: Ord>(
    context: &'a Context,
    convert: impl Fn(Value<'a>) -> Option<T>,
    key: impl Fn(T) -> K,
) -> Result<bool> {
    let Some(list) = free_of(context, LIST, [Metamethod::Length])
        .filter(|list| convert(list.get_integer(1)).is_some())
    else {
        return Ok(false);
    };
    let mut items = Vec::new();
    items.try_reserve_exact(list.length())?;
    items.extend((1..=list.length() as i64).map_while(|index| convert(list.get_integer(index))));
    if items.len() < list.length() {
        return Ok(false);
    }
    context.spend(items.len())?;
    items.sort_unstable_by_key(|&item| key(item));
    (1..)
        .zip(items)
        .try_for_each(|(index, item)| context.set_integer(list, index, item))?;
    Ok(true)
}

/// Something to compare.
#[derive(Clone, Copy)]
enum Item {
    At(i64),
    Pivot,
}

/// Reads and writes the list afresh each time, so a comparator may do anything to it.
struct Sorter<'a> {
    context: &'a mut Context,
}

impl Sorter<'_> {
    #[inline(always)]
    fn push(&mut self, item: Item) -> Result<usize> {
        match item {
            Item::At(index) => push_item(self.context, LIST, index),
            Item::Pivot => self.context.push(self.context.slot(PIVOT)),
        }
    }

    #[inline(always)]
    fn is_less(&mut self, left: Item, right: Item) -> Result<bool> {
        let function = self.context.push(self.context.slot(COMPARATOR))?;
        let (left, right) = (self.push(left)?, self.push(right)?);
        let is_less = if self.context.slot(function).is_nil() {
            self.context.spend(1)?;
            self.context.compare(Comparison::Less, left, right)?
        } else {
            self.context.call(function)?;
            self.context.slot(function).is_truthy()
        };
        self.context.set_count(function)?;
        Ok(is_less)
    }

    fn swap(&mut self, first: i64, second: i64) -> Result<()> {
        self.push(Item::At(first))?;
        self.push(Item::At(second))?;
        pop_into_item(self.context, LIST, first)?;
        pop_into_item(self.context, LIST, second)
    }

    /// Swaps two items if the later is less, and says whether it was.
    fn order(&mut self, earlier: i64, later: i64) -> Result<bool> {
        let is_reversed = self.is_less(Item::At(later), Item::At(earlier))?;
        if is_reversed {
            self.swap(earlier, later)?;
        }
        Ok(is_reversed)
    }

    /// Once `patience` partitions have not finished a range, heapsort does, so that no input takes
    /// quadratic time or recurses deeply.
    fn sort(&mut self, first: i64, last: i64, patience: u32) -> Result<()> {
        let span = last - first;
        if span < 1 {
            return Ok(());
        } else if patience == 0 {
            return self.heapsort(first, last);
        }
        self.order(first, last)?;
        if span == 1 {
            return Ok(());
        }
        let middle = first + span / 2;
        if !self.order(first, middle)? {
            self.order(middle, last)?;
        }
        if span == 2 {
            return Ok(());
        }
        let pivot = self.partition(first, middle, last)?;
        self.sort(first, pivot - 1, patience - 1)?;
        self.sort(pivot + 1, last, patience - 1)
    }

    /// Returns where the item at `middle` belongs. The ends are on their sides of it already, so
    /// only an inconsistent order can take a scan past them.
    fn partition(&mut self, first: i64, middle: i64, last: i64) -> Result<i64> {
        const INVALID: &str = "invalid order function for sorting";
        self.push(Item::At(middle))?;
        self.context.set_slot(PIVOT, self.context.pop());
        let parked = last - 1;
        self.swap(middle, parked)?;
        let (mut low, mut high) = (first + 1, parked - 1);
        loop {
            while self.is_less(Item::At(low), Item::Pivot)? {
                if low == parked {
                    return Err(self.context.error(INVALID));
                }
                low += 1;
            }
            while self.is_less(Item::Pivot, Item::At(high))? {
                if high < low {
                    return Err(self.context.error(INVALID));
                }
                high -= 1;
            }
            if high < low {
                return self.swap(parked, low).map(|()| low);
            }
            self.swap(low, high)?;
            (low, high) = (low + 1, high - 1);
        }
    }

    fn heapsort(&mut self, first: i64, last: i64) -> Result<()> {
        let count = last - first + 1;
        for root in (0..count / 2).rev() {
            self.sift_down(first, root, count)?;
        }
        for size in (1..count).rev() {
            self.swap(first, first + size)?;
            self.sift_down(first, 0, size)?;
        }
        Ok(())
    }

    /// Positions are counted from the item at `first`.
    fn sift_down(&mut self, first: i64, mut root: i64, size: i64) -> Result<()> {
        while 2 * root + 1 < size {
            let mut child = 2 * root + 1;
            if child + 1 < size
                && self.is_less(Item::At(first + child), Item::At(first + child + 1))?
            {
                child += 1;
            }
            if !self.order(first + child, first + root)? {
                break;
            }
            root = child;
        }
        Ok(())
    }
}
