//! Keys that are chosen with the hash functions in view, but not the seed, spread as random ones do.

use std::collections::HashSet;

use crate::engine::heap::{Heap, Pace};
use crate::engine::value::Raw;

const KEYS: u64 = 4096;
const SEEDS: [u64; 4] = [0, 1, u64::MAX, 0x243f_6a88_85a3_08d3];
/// The words with which foldhash masks its input, unless it is given others.
const PUBLIC_MASKS: [u64; 2] = [0xc0ac_29b7_c97c_50dd, 0x3f84_d5b5_b547_0917];

/// How many entries the average search looks at. For random keys in a full table it is 1.5.
fn mean_probes(seed: u64, key_of: impl Fn(&mut Heap, u64) -> Raw) -> f64 {
    let mut heap = Heap::new(seed, Pace::new(false));
    let table = heap.table(0, 0).unwrap();
    for index in 1..=KEYS {
        let key = key_of(&mut heap, index);
        table.set(&mut heap, key, Raw::integer(1)).unwrap();
    }
    assert_eq!(table.all_entries().len() as u64, KEYS);
    table.probes() as f64 / KEYS as f64
}

fn assert_spread(what: &str, limit: f64, key_of: impl Fn(&mut Heap, u64) -> Raw) {
    for seed in SEEDS {
        let probes = mean_probes(seed, &key_of);
        assert!(probes < limit, "{what}, seed {seed}: {probes} probes");
    }
}

/// Strings of `length` bytes that differ only at the start, and end with `mask` over and over.
fn masked(length: usize, mask: u64, index: u64) -> Vec<u8> {
    let rest = std::iter::repeat_n(mask, length / 8 - 1);
    let words = [index].into_iter().chain(rest);
    words.flat_map(u64::to_ne_bytes).collect()
}

#[test]
fn numbers_in_even_steps_spread() {
    // Multiplying by the golden ratio brings the multiples of a Fibonacci number close together.
    let fibonacci = std::iter::successors(Some((3u64, 5)), |&(low, high)| Some((high, low + high)));
    let powers = (2..=50).flat_map(|shift| [1 << shift, (1 << shift) + 1]);
    for step in powers.chain(fibonacci.take(70).map(|pair| pair.1)) {
        // With a small step, two rows of neighbours share all of their chains or none.
        assert_spread(
            &format!("step {step}"),
            if step < 64 { 3.0 } else { 2.0 },
            |_, index| Raw::integer(index.wrapping_mul(step) as i64),
        );
    }
    for shift in 0..=39 {
        assert_spread(&format!("floats, shift {shift}"), 2.0, |_, index| {
            Raw::float(f64::from_bits(1f64.to_bits() + (index << shift)))
        });
    }
}

#[test]
fn strings_that_cancel_a_public_mask_spread() {
    for length in [16, 24, 40, 48, 136, 264] {
        for mask in PUBLIC_MASKS {
            assert_spread(&format!("{length} bytes"), 3.0, |heap, index| {
                heap.string(&masked(length, mask, index)).unwrap().into()
            });
        }
    }
}

#[test]
fn such_strings_have_different_hashes_in_the_interner() {
    for (seed, mask) in SEEDS.into_iter().zip(PUBLIC_MASKS.into_iter().cycle()) {
        let mut heap = Heap::new(seed, Pace::new(false));
        let mut hash = |index| heap.string(&masked(16, mask, index)).unwrap().short_hash();
        let hashes: HashSet<_> = (0..KEYS).map(&mut hash).collect();
        assert!(hashes.len() as u64 > KEYS - 4);
    }
}

#[test]
fn keys_that_collide_under_one_seed_spread_under_another() {
    type KeyOf = fn(&mut Heap, u64) -> Raw;
    let kinds: [KeyOf; 4] = [
        |_, index| Raw::integer(-(index as i64)),
        |_, index| Raw::float(index as f64 + 0.5),
        |heap, index| heap.string(format!("{index}").as_bytes()).unwrap().into(),
        |heap, index| {
            heap.string(format!("{index:50}").as_bytes())
                .unwrap()
                .into()
        },
    ];
    for key_of in kinds {
        let mut heap = Heap::new(1, Pace::new(false));
        let chosen: Vec<_> = (1..)
            .filter(|&index| {
                let mask = KEYS.next_power_of_two() as u32 - 1;
                super::index::hash(key_of(&mut heap, index), 1, mask).is_multiple_of(16)
            })
            .take(KEYS as usize)
            .collect();
        let chosen_key = |heap: &mut Heap, index: u64| key_of(heap, chosen[index as usize - 1]);
        assert!(mean_probes(1, chosen_key) > 8.0);
        assert!(mean_probes(2, chosen_key) < 2.0);
    }
}
