//! From a pattern's text to its items.
//!
//! A pattern has no alternatives, so which capture each bracket belongs to is known here. A second
//! pass, from the end, finds which bytes can follow each repeat. Most repeats then turn out to have
//! one useful length, and leave nothing to backtrack to.

use std::collections::TryReserveError;
use std::ops::Range;

use super::PatternError;
use super::set::{ByteSet, Run};

/// The reference's limit on captures in one pattern.
pub(super) const MAX_CAPTURES: usize = 32;
/// The reference's limit on repeats that wait to be backtracked into.
pub(super) const MAX_CHOICES: usize = 199;
/// Bounds a compiled pattern, whatever the memory limit, at about 20 MB.
const MAX_ITEMS: usize = 1 << 18;

#[repr(u8)]
pub(super) enum Item {
    /// These bytes of the pattern's text.
    Literal(Range<usize>),
    One(ByteSet),
    /// A `?` that never gives its byte back.
    Optional(ByteSet),
    /// A repeat that takes the whole run and never gives any back.
    Possessive(Run),
    /// `*` or `?`: longest first. `x+` is `xx*`.
    Greedy {
        run: Run,
        at_most_one: bool,
        next: Lookahead,
    },
    /// `-`: shortest first. `hopeless` has the members at which the rest cannot start.
    Lazy {
        set: ByteSet,
        hopeless: Run,
    },
    /// Records the position as one end of a capture.
    Mark(u8),
    /// The text between this mark and the next, again.
    BackReference(u8),
    Balanced {
        open: u8,
        close: u8,
    },
    Frontier(ByteSet),
    EndOfSubject,
    Invalid(PatternError),
}

/// Where the rest of a pattern has any chance to match.
#[derive(Clone, Copy)]
pub(super) struct Lookahead {
    bytes: ByteSet,
    at_end: bool,
}

impl Lookahead {
    const ANYWHERE: Self = Self {
        bytes: ByteSet::ALL,
        at_end: true,
    };

    fn before(bytes: ByteSet) -> Self {
        Self {
            bytes,
            at_end: false,
        }
    }

    #[inline(always)]
    pub fn admits(&self, subject: &[u8], position: usize) -> bool {
        subject
            .get(position)
            .map_or(self.at_end, |&byte| self.bytes.contains(byte))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CaptureKind {
    Text,
    Position,
    Unfinished,
}

/// A compiled pattern. A leading `^` is an ordinary byte here: anchoring is up to the search.
#[derive(Default)]
pub(super) struct Pattern {
    pub text: Vec<u8>,
    pub items: Vec<Item>,
    /// Capture `n` runs from mark `2n` to mark `2n + 1`.
    pub captures: Vec<CaptureKind>,
    /// The bytes at which no match can start.
    pub hopeless: Run,
}

impl Pattern {
    /// Becomes the pattern that `text` spells, keeping its buffers.
    pub fn compile(&mut self, text: &[u8]) -> Result<(), TryReserveError> {
        self.text.clear();
        self.text.try_reserve(text.len())?;
        self.text.extend_from_slice(text);
        self.items.clear();
        self.captures.clear();
        let mut rest = text;
        while !rest.is_empty() {
            self.items.try_reserve(2)?;
            if let Err(error) = self.parse_item(&mut rest) {
                self.items.push(Item::Invalid(error));
                break;
            }
        }
        self.plan_repeats();
        Ok(())
    }

    fn parse_item(&mut self, rest: &mut &[u8]) -> Result<(), PatternError> {
        if self.items.len() >= MAX_ITEMS {
            return Err(PatternError::TooComplex);
        }
        let (item, length) = match **rest {
            [b'(', b')', ..] => (self.open_capture(CaptureKind::Position)?, 2),
            [b'(', ..] => (self.open_capture(CaptureKind::Unfinished)?, 1),
            [b')', ..] => (self.close_capture()?, 1),
            [b'$'] => (Item::EndOfSubject, 1),
            [b'%', b'b', open, close, ..] => (Item::Balanced { open, close }, 4),
            [b'%', b'b', ..] => return Err(PatternError::BalanceWithoutArguments),
            [b'%', b'f', b'[', ..] => {
                let (set, length) = parse_set(&rest[2..])?;
                (Item::Frontier(set), 2 + length)
            }
            [b'%', b'f', ..] => return Err(PatternError::FrontierWithoutSet),
            [b'%', digit @ b'0'..=b'9', ..] => (self.back_reference(digit - b'0')?, 2),
            _ => return self.parse_repeat(rest),
        };
        self.items.push(item);
        *rest = &rest[length..];
        Ok(())
    }

    /// Parses one byte's class, and the `*`, `+`, `-` or `?` after it if there is one.
    fn parse_repeat(&mut self, rest: &mut &[u8]) -> Result<(), PatternError> {
        let (class, length) = match **rest {
            [b'.', ..] => (Some(ByteSet::ALL), 1),
            [b'[', ..] => parse_set(rest).map(|(set, length)| (Some(set), length))?,
            [b'%'] => return Err(PatternError::EndsWithEscape),
            [b'%', letter, ..] => (ByteSet::class(letter), 2),
            _ => (None, 1),
        };
        *rest = &rest[length..];
        let end = self.text.len() - rest.len();
        let Some((&suffix @ (b'*' | b'+' | b'-' | b'?'), after)) = rest.split_first() else {
            match (class, self.items.last_mut()) {
                (Some(set), _) => self.items.push(Item::One(set)),
                (None, Some(Item::Literal(bytes))) if bytes.end == end - 1 => bytes.end = end,
                (None, _) => self.items.push(Item::Literal(end - 1..end)),
            }
            return Ok(());
        };
        *rest = after;
        let set = class.unwrap_or_else(|| ByteSet::of(&self.text[end - 1..end]));
        let run = Run::new(set);
        if suffix == b'+' {
            self.items.push(Item::One(set));
        }
        self.items.push(match suffix {
            b'-' => Item::Lazy { set, hopeless: run },
            _ => Item::Greedy {
                run,
                at_most_one: suffix == b'?',
                next: Lookahead::ANYWHERE,
            },
        });
        Ok(())
    }

    fn open_capture(&mut self, kind: CaptureKind) -> Result<Item, PatternError> {
        let index = self.captures.len();
        if index == MAX_CAPTURES {
            return Err(PatternError::TooManyCaptures);
        }
        self.captures.push(kind);
        Ok(Item::Mark(2 * index as u8))
    }

    fn close_capture(&mut self) -> Result<Item, PatternError> {
        let index = self
            .captures
            .iter()
            .rposition(|&kind| kind == CaptureKind::Unfinished);
        let index = index.ok_or(PatternError::UnopenedCapture)?;
        self.captures[index] = CaptureKind::Text;
        Ok(Item::Mark(2 * index as u8 + 1))
    }

    fn back_reference(&self, number: u8) -> Result<Item, PatternError> {
        match self.captures.get(usize::from(number).wrapping_sub(1)) {
            Some(CaptureKind::Text) => Ok(Item::BackReference(2 * (number - 1))),
            // A position is not text, so nothing matches it.
            Some(CaptureKind::Position) => Ok(Item::One(ByteSet::EMPTY)),
            Some(CaptureKind::Unfinished) | None => Err(PatternError::InvalidCaptureIndex(number)),
        }
    }

    /// Tells each repeat what can follow it, and drops the choices that cannot lead to a match.
    fn plan_repeats(&mut self) {
        // A long pattern keeps its choices, so that it is too complex where the reference says so.
        let may_drop_choices = self.items.len() <= MAX_CHOICES;
        let mut rest = Lookahead::ANYWHERE;
        let mut rest_cannot_fail = true;
        for item in self.items.iter_mut().rev() {
            let excludes_rest = |set| may_drop_choices && set & rest.bytes == ByteSet::EMPTY;
            rest = match *item {
                Item::Mark(_) => continue,
                Item::Greedy {
                    run, at_most_one, ..
                } => {
                    let is_final = excludes_rest(run.set) || may_drop_choices && rest_cannot_fail;
                    *item = match (is_final, at_most_one) {
                        (true, true) => Item::Optional(run.set),
                        (true, false) => Item::Possessive(run),
                        (false, _) => Item::Greedy {
                            run,
                            at_most_one,
                            next: rest,
                        },
                    };
                    rest.bytes = rest.bytes | run.set;
                    continue;
                }
                Item::Lazy { set, .. } => {
                    *item = if excludes_rest(set) {
                        Item::Possessive(Run::new(set))
                    } else {
                        Item::Lazy {
                            set,
                            hopeless: Run::new(set & !rest.bytes),
                        }
                    };
                    rest.bytes = rest.bytes | set;
                    continue;
                }
                Item::Literal(ref bytes) => {
                    Lookahead::before(ByteSet::of(&[self.text[bytes.start]]))
                }
                Item::One(set) => Lookahead::before(set),
                Item::Balanced { open, .. } => Lookahead::before(ByteSet::of(&[open])),
                Item::Frontier(set) => Lookahead {
                    bytes: set & rest.bytes,
                    ..rest
                },
                Item::EndOfSubject => Lookahead {
                    bytes: ByteSet::EMPTY,
                    at_end: true,
                },
                _ => Lookahead::ANYWHERE,
            };
            rest_cannot_fail = false;
        }
        self.hopeless = Run::new(!rest.bytes);
    }
}

/// Parses the `[set]` that `text` starts with, and gives its length too.
fn parse_set(text: &[u8]) -> Result<(ByteSet, usize), PatternError> {
    let is_complement = text.get(1) == Some(&b'^');
    let start = 1 + usize::from(is_complement);
    // The first member may be `]`.
    let mut end = start;
    loop {
        match text.get(end).ok_or(PatternError::UnclosedSet)? {
            b']' if end > start => break,
            b'%' => end += 2,
            _ => end += 1,
        }
    }
    let mut set = ByteSet::EMPTY;
    let mut position = start;
    while position < end {
        // A range can end in `%`, and so leave a last `%` with only the `]` to escape.
        let (members, length) = match text[position..=end] {
            [b'%', letter, ..] => (ByteSet::class(letter).unwrap_or(ByteSet::of(&[letter])), 2),
            [first, b'-', last, _, ..] => (ByteSet::EMPTY.with_range(first, last), 3),
            _ => (ByteSet::of(&[text[position]]), 1),
        };
        set = set | members;
        position += length;
    }
    Ok((if is_complement { !set } else { set }, end + 1))
}
