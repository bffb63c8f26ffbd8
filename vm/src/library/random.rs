//! `math.random` and `math.randomseed`: xoshiro256**, with the reference's sequence for each seed.
//!
//! The state is four plain words in the machine, so that a checkpoint takes it along.

use crate::engine::{Context, Result, Return};

/// How many outputs are thrown away after seeding, which spreads the seed's bits.
const WARM_UP: usize = 16;

#[inline(always)]
fn next(context: &Context) -> u64 {
    context.with_random(|state| {
        let [first, second, third, fourth] = *state;
        let (third, fourth) = (third ^ first, fourth ^ second);
        *state = [
            first ^ fourth,
            second ^ third,
            third ^ (second << 17),
            fourth.rotate_left(45),
        ];
        second.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
    })
}

/// Starts the sequence that goes with two words.
pub fn seed(context: &Context, first: i64, second: i64) {
    context.with_random(|state| *state = [first as u64, 0xff, second as u64, 0]);
    for _ in 0..WARM_UP {
        next(context);
    }
}

pub fn random(context: &mut Context) -> Result<Return> {
    let mut bits = next(context);
    let (low, high) = match context.count() {
        0 => return context.return_one((bits >> 11) as i64 as f64 / (1_u64 << 53) as f64),
        1 => match context.integer(0)? {
            0 => return context.return_one(bits as i64),
            high => (1, high),
        },
        2 => (context.integer(0)?, context.integer(1)?),
        _ => return Err(context.error("wrong number of arguments")),
    };
    if low > high {
        return Err(context.argument_error(0, "interval is empty"));
    }
    // Drawing again, where a remainder would do, keeps every result equally likely.
    let span = high.abs_diff(low);
    let mask = u64::MAX.unbounded_shr(span.leading_zeros());
    while bits & mask > span {
        bits = next(context);
    }
    context.return_one(low.wrapping_add_unsigned(bits & mask))
}

pub fn randomseed(context: &mut Context) -> Result<Return> {
    let (first, second) = match context.count() {
        // The run's seed makes this differ from run to run, even after a fixed seed.
        0 => (context.seed() as i64, next(context) as i64),
        _ => (context.integer(0)?, context.integer_or(1, 0)?),
    };
    seed(context, first, second);
    context.return_all([first.into(), second.into()])
}
