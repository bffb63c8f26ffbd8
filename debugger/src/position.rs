//! Moments as users and journals name them.

use std::fmt;
use std::str::FromStr;

use moonstep_vm::inspect::{Context, Moment, Phase};
use serde::{Deserialize, Serialize, Serializer};

use crate::{Error, printable};

/// How many digits `N` can have.
const DIGITS: u32 = 19;
/// The deepest nesting that has a code of two digits, and the deepest that has any.
const SHALLOW: u64 = 89;
const DEEPEST: u64 = 99_999_999;
/// The first instruction whose code has more than three digits.
const FAR: u64 = 900;
/// A journal takes a position for each change, and has no time to work these out.
const POWERS_OF_TEN: [u64; DIGITS as usize] = {
    let (mut powers, mut exponent) = ([1; DIGITS as usize], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};
const PHASES: [Phase; 5] = [
    Phase::Before,
    Phase::Working,
    Phase::Returned,
    Phase::Writing,
    Phase::Failed,
];

/// A moment of a run, the same in every run with the same seed and inputs. Positions are ordered
/// as the run passes them.
///
/// It is written `TICK.N`, such as `1234.950121`, and that decimal number grows with time. The
/// digits of `N` stand for the nesting of calls, the instruction, and how far that has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Position {
    tick: u64,
    /// All the digits of `N`.
    fraction: u64,
}

impl Position {
    pub(crate) const START: Self = Self::start_of(0);

    /// Where a program is now. While code is evaluated at a stop, it is that stop's.
    pub fn of(context: &Context) -> Self {
        Self::at(context.moment())
    }

    pub(crate) fn at(moment: Moment) -> Self {
        Self::with_stage(moment, moment.phase as u64 + 1)
    }

    /// At a mark, the moment before [`of`](Self::of): the last instruction has just ended.
    pub(crate) fn of_arrival(context: &Context) -> Self {
        Self::with_stage(context.moment(), 0)
    }

    /// Deeper calls come first in a tick, so the nesting is counted down. The first digit of each
    /// part says how long it is.
    fn with_stage(moment: Moment, stage: u64) -> Self {
        let nesting = match moment.nesting as u64 {
            nesting @ ..=SHALLOW => (99 - nesting, 2),
            nesting => (DEEPEST.saturating_sub(nesting), 9),
        };
        let instruction = match u64::from(moment.instruction) {
            instruction @ ..FAR => (instruction, 3),
            instruction => (900_000_000 + instruction, 9),
        };
        let (mut fraction, mut left) = (0, DIGITS);
        for (part, digits) in [nesting, instruction, (stage, 1)] {
            left -= digits;
            fraction += part * POWERS_OF_TEN[left as usize];
        }
        Self {
            tick: moment.tick,
            fraction,
        }
    }

    /// Before all else in a tick.
    pub(crate) const fn start_of(tick: u64) -> Self {
        Self { tick, fraction: 0 }
    }

    /// The earliest that is later than this one.
    pub(crate) fn next(self) -> Self {
        Self {
            fraction: self.fraction + 1,
            ..self
        }
    }

    pub(crate) fn nesting(self) -> usize {
        self.parts().0
    }

    /// An arrival has none.
    pub(crate) fn phase(self) -> Option<Phase> {
        self.parts().1
    }

    /// How many ticks the program had run for.
    pub fn tick(self) -> u64 {
        self.tick
    }

    /// Its nesting, its phase unless it is an arrival, and how many digits say so.
    fn parts(self) -> (usize, Option<Phase>, u32) {
        let digits = |from: u32, count: u32| {
            self.fraction / POWERS_OF_TEN[(DIGITS - from - count) as usize]
                % POWERS_OF_TEN[count as usize]
        };
        let (nesting, used) = match digits(0, 1) {
            0 => (DEEPEST - digits(0, 9), 9),
            _ => (99 - digits(0, 2), 2),
        };
        let used = used + if digits(used, 1) == 9 { 9 } else { 3 };
        let stage = (digits(used, 1) as usize).checked_sub(1);
        let phase = stage.and_then(|stage| PHASES.get(stage).copied());
        (nesting as usize, phase, used + 1)
    }
}

impl Position {
    fn with_text<T>(self, look: impl FnOnce(&str) -> T) -> T {
        self.with_digits(|text| look(str::from_utf8(text).expect("digits are ASCII")))
    }

    /// Shows `look` its text. A journal writes one in every row, so this allocates nothing.
    pub(crate) fn with_digits<T>(self, look: impl FnOnce(&[u8]) -> T) -> T {
        const POINT: usize = u64::MAX.ilog10() as usize + 1;
        let mut text = [b'0'; POINT + 1 + DIGITS as usize];
        let mut put = |mut number: u64, mut start: usize| loop {
            start -= 1;
            text[start] += (number % 10) as u8;
            number /= 10;
            if number == 0 {
                break start;
            }
        };
        let start = put(self.tick, POINT);
        // Most have six digits.
        const REST: u64 = 10_u64.pow(DIGITS - 6);
        let (fraction, end) = match self.fraction % REST {
            0 => (self.fraction / REST, POINT + 1 + 6),
            _ => (self.fraction, POINT + 1 + DIGITS as usize),
        };
        put(fraction, end);
        text[POINT] = b'.';
        let own = match self.fraction {
            0 => 1,
            // A short nesting does not start with 0, nor a short instruction with 9.
            _ if text[POINT + 1] != b'0' && text[POINT + 3] != b'9' => 6,
            _ => self.parts().2,
        };
        let last = text[..end].iter().rposition(|&digit| digit != b'0');
        let last = last.unwrap_or(0).max(POINT + own as usize);
        look(&text[start..=last])
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.with_text(|text| formatter.pad(text))
    }
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.with_text(|text| serializer.serialize_str(text))
    }
}

impl FromStr for Position {
    type Err = Error;

    /// A tick alone stands for its start.
    fn from_str(text: &str) -> Result<Self, Error> {
        let (tick, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), "0"));
        let number = |digits: &str| {
            let is_plain = digits.bytes().all(|digit| digit.is_ascii_digit());
            digits.parse::<u64>().ok().filter(|_| is_plain)
        };
        let position = || {
            let missing = (DIGITS as usize).checked_sub(fraction.len())?;
            Some(Self {
                tick: number(tick)?,
                fraction: number(fraction)? * 10_u64.pow(missing as u32),
            })
        };
        position().ok_or_else(|| {
            let text = printable(text);
            Error::Invalid(format!("'{text}' is not a position such as 1234.950121"))
        })
    }
}

impl TryFrom<String> for Position {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_keep_their_order_and_parts_as_text() {
        let mut earlier = Position::start_of(7);
        for nesting in [50_000_000, 200_000, 90, 89, 4, 0] {
            for instruction in [0, 1, 899, 900, 901, 89_000_000] {
                for (stage, phase) in (0..).zip([None].into_iter().chain(PHASES.map(Some))) {
                    let moment = Moment {
                        tick: 7,
                        nesting,
                        instruction,
                        phase: Phase::Before,
                    };
                    let position = Position::with_stage(moment, stage);
                    assert!(earlier < position && earlier.to_string() < position.to_string());
                    assert_eq!(position.to_string().parse(), Ok(position));
                    assert_eq!((position.parts().0, position.parts().1), (nesting, phase));
                    earlier = position;
                }
            }
        }
    }

    #[test]
    fn only_plain_decimal_numbers_are_positions() {
        assert_eq!(" 12 ".parse(), Ok(Position::start_of(12)));
        assert_eq!(Position::start_of(12).to_string(), "12.0");
        let too_long = format!("1.{}", "1".repeat(20));
        for text in [
            "", ".", "1.", ".1", "-1.0", "+1", "1.+2", "1.2.3", &too_long,
        ] {
            assert!(text.parse::<Position>().is_err(), "{text}");
        }
    }
}
