//! The sizes that small cells come in.

use super::marks::GRANULE;

/// The largest cell. Anything larger gets a block of its own.
pub const MAX_CELL_SIZE: usize = 4096;
/// Every multiple of the granule up to this is a size; above, there are four to a doubling.
const MAX_EXACT_SIZE: usize = 512;
pub const CLASS_COUNT: usize =
    MAX_EXACT_SIZE / GRANULE + 4 * (MAX_CELL_SIZE / MAX_EXACT_SIZE).ilog2() as usize;

#[derive(Clone, Copy)]
pub struct SizeClass {
    index: u16,
    size: u16,
}

impl SizeClass {
    /// The class of the smallest cells that hold `size` bytes, from 1 to [`MAX_CELL_SIZE`].
    #[inline(always)]
    pub fn of(size: usize) -> Self {
        assert!(size.wrapping_sub(1) < MAX_CELL_SIZE);
        if size <= MAX_EXACT_SIZE {
            let granules = size.div_ceil(GRANULE);
            return Self {
                index: granules as u16 - 1,
                size: (granules * GRANULE) as u16,
            };
        }
        let power = (size - 1).ilog2();
        let steps = ((size - 1) >> (power - 2)) + 1;
        let doublings = (power - MAX_EXACT_SIZE.ilog2()) as usize;
        let index = MAX_EXACT_SIZE / GRANULE + doublings * 4 + steps - 5;
        Self {
            index: index as u16,
            size: (steps << (power - 2)) as u16,
        }
    }

    /// Below [`CLASS_COUNT`].
    #[inline(always)]
    pub fn index(self) -> usize {
        // SAFETY: `of` makes no larger index, as the test below shows for every size.
        unsafe { std::hint::assert_unchecked(usize::from(self.index) < CLASS_COUNT) };
        self.index.into()
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        self.size.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_has_a_class_that_holds_it() {
        let mut sizes = [0; CLASS_COUNT];
        for size in 1..=MAX_CELL_SIZE {
            let class = SizeClass::of(size);
            assert!(class.size() >= size && class.size().is_multiple_of(GRANULE));
            let known = &mut sizes[usize::from(class.index)];
            assert!(*known == 0 || *known == class.size());
            *known = class.size();
        }
        assert!(sizes.is_sorted() && sizes[0] == GRANULE);
    }
}
