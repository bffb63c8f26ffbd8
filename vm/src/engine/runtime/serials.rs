//! Sets of objects, by serial number.

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use crate::engine::object::{Header, Horizon};

/// No later serial is taken, which holds a set to 128 MiB.
pub const MAX_SERIAL: u64 = 1 << 30;

/// A bit for each serial. Clones share their bits, until one has to grow.
#[derive(Clone, Default)]
pub struct Serials(Rc<[Cell<u64>]>);

impl Serials {
    fn word(&self, serial: u64) -> Option<&Cell<u64>> {
        self.0.get((serial / 64) as usize)
    }

    #[inline(always)]
    pub fn has(&self, serial: u64) -> bool {
        (self.word(serial)).is_some_and(|word| word.get() >> (serial % 64) & 1 != 0)
    }

    fn make_room(&mut self, serial: u64) {
        if serial < MAX_SERIAL && self.word(serial).is_none() {
            // Fresh memory is slow to fill, and free until then. So it grows seldom, and by much.
            let length = (serial / 64 + 1).saturating_mul(32).min(MAX_SERIAL / 64);
            // SAFETY: a word may be zero.
            let words: Rc<[Cell<u64>]> =
                unsafe { Rc::new_zeroed_slice(length as usize).assume_init() };
            (words.iter().zip(&*self.0)).for_each(|(new, old)| new.set(old.get()));
            self.0 = words;
        }
    }

    pub fn add(&mut self, serial: u64) {
        self.make_room(serial);
        (self.word(serial)).inspect(|word| word.update(|bits| bits | 1 << (serial % 64)));
    }

    pub fn remove(&self, serial: u64) {
        (self.word(serial)).inspect(|word| word.update(|bits| bits & !(1 << (serial % 64))));
    }

    /// Empties another set into this one. All its serials are in the range.
    pub fn take_all(&mut self, other: &Self, range: RangeInclusive<u64>) {
        let (first, last) = (*range.start(), (*range.end()).min(MAX_SERIAL - 1));
        self.make_room(last);
        let words = self.0.iter().zip(&*other.0);
        let words = words.take(last as usize / 64 + 1).skip(first as usize / 64);
        words.for_each(|(own, other)| own.update(|bits| bits | other.take()));
    }
}

/// Some of the objects just beyond a horizon. Each has a byte, so that one store adds it. Clones
/// share their bytes.
#[derive(Clone, Default)]
pub struct Window {
    pub horizon: Horizon,
    marks: Rc<[Cell<bool>]>,
}

impl Window {
    pub const LENGTH: usize = 1 << 16;

    /// Until then it takes no object.
    pub fn open(&mut self) {
        if !self.is_open() {
            self.marks = (0..Self::LENGTH).map(|_| Cell::new(false)).collect();
        }
    }

    pub fn is_open(&self) -> bool {
        !self.marks.is_empty()
    }

    /// One with the same horizon that has and takes no object.
    pub fn closed(&self, nothing: &Self) -> Self {
        Self {
            horizon: self.horizon,
            marks: Rc::clone(&nothing.marks),
        }
    }

    /// Says whether it has the object, if that is within its reach.
    #[inline(always)]
    pub fn mark(&self, object: &Header) -> Option<&Cell<bool>> {
        self.marks
            .get(usize::try_from(object.distance_beyond(self.horizon)).ok()?)
    }

    #[inline(always)]
    pub fn has(&self, object: &Header) -> bool {
        self.mark(object).is_some_and(Cell::get)
    }

    /// Says whether the object is within its reach.
    #[inline(always)]
    pub fn try_add(&self, object: &Header) -> bool {
        self.mark(object).inspect(|mark| mark.set(true)).is_some()
    }

    /// Moves the horizon on to `last`, and empties the window into a set. It must have no later
    /// serial. Says whether the set has grown, and so no longer shares its bits with its clones.
    pub fn slide(&mut self, last: u64, set: &mut Serials) -> bool {
        let first = self.horizon.serial() + 1;
        self.horizon = Horizon::at(last);
        let count = (last + 1 - first).min(self.marks.len() as u64);
        if count == 0 {
            return false;
        }
        let length = set.0.len();
        set.make_room((first + count + 128).min(MAX_SERIAL - 1));
        let (words, shift) = (&set.0[first as usize / 64..], first % 64);
        let chunks = &self.marks.as_chunks::<64>().0[..count.div_ceil(64) as usize];
        for (chunk, [low, high]) in chunks.iter().zip(words.array_windows()) {
            let bits = u128::from(take_bits(chunk)) << shift;
            if bits != 0 {
                low.update(|word| word | bits as u64);
                high.update(|word| word | (bits >> 64) as u64);
            }
        }
        set.0.len() != length
    }
}

#[inline(always)]
fn take_bits(marks: &[Cell<bool>; 64]) -> u64 {
    let eighths = marks.as_chunks::<8>().0.iter().rev();
    eighths.fold(0, |bits, eighth| {
        let bytes = u64::from_le_bytes(eighth.each_ref().map(|mark| mark.take().into()));
        // The product's top byte has the lowest bit of each.
        bits << 8 | bytes.wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_gives_up_just_its_marks_wherever_it_lies() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut window, mut set, mut marked) = (Window::default(), Serials::default(), Vec::new());
        window.open();
        for distance in [
            1,
            63,
            64,
            65,
            7,
            1000,
            Window::LENGTH,
            3,
            Window::LENGTH + 100,
            129,
        ] {
            let horizon = window.horizon.serial();
            let reach = distance.min(Window::LENGTH);
            for index in (0..reach).filter(|&index| random.bool() || index + 1 == reach) {
                window.marks[index].set(true);
                marked.push(horizon + 1 + index as u64);
            }
            window.slide(horizon + distance as u64, &mut set);
            assert_eq!(window.horizon.serial(), horizon + distance as u64);
            assert!(!window.marks.iter().any(Cell::get));
        }
        let found = (0..window.horizon.serial() + 200).filter(|&serial| set.has(serial));
        assert!(found.eq(marked));
    }
}
