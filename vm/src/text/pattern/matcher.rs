//! The backtracking search.

use std::ops::Range;

use super::PatternError;
use super::compile::{CaptureKind, Item, MAX_CAPTURES, MAX_CHOICES, Pattern};

/// How much work a search does before it pauses: well under a millisecond.
const WORK_PER_PAUSE: usize = 1 << 16;
/// The work of trying one item, where passing over one byte is 1.
const WORK_PER_ITEM: usize = 8;

/// How far a search has come.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Found,
    NotFound,
    /// The caller should account for [`Matcher::take_work`], then [`Matcher::resume`].
    Paused,
}

/// What a pair of brackets caught, as offsets into the subject.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Capture {
    Text(Range<usize>),
    Position(usize),
}

/// A repeat, and the positions at which it has not yet tried to end. A lazy one knows only the next.
struct Choice {
    item: usize,
    untried: Range<usize>,
}

/// A pattern, and the state of one search with it.
pub(crate) struct Matcher {
    pub(super) pattern: Pattern,
    /// The positions at which no match has been tried yet.
    starts: Range<usize>,
    found: Range<usize>,
    choices: Vec<Choice>,
    marks: [usize; 2 * MAX_CAPTURES],
    work: usize,
}

impl Matcher {
    /// About how much memory its pattern takes.
    #[inline(always)]
    pub fn byte_size(&self) -> usize {
        self.pattern.text.len() + size_of_val(&*self.pattern.items)
    }

    /// A matcher for the empty pattern.
    pub(super) fn new() -> Self {
        Self {
            pattern: Pattern::default(),
            starts: 0..0,
            found: 0..0,
            choices: Vec::new(),
            marks: [0; _],
            work: 0,
        }
    }

    /// Prepares to look for the first match at `start` or, unless `anchored`, after it.
    /// If this gives false, there is none.
    #[inline(always)]
    pub fn begin(&mut self, subject: &[u8], start: usize, anchored: bool) -> bool {
        // A lexer tries one anchored pattern after another, and most fail at the first byte.
        if anchored && self.pattern.hopeless.set.matches(subject, start) {
            return false;
        }
        let last = if anchored {
            start.min(subject.len())
        } else {
            subject.len()
        };
        self.starts = start..last + 1;
        self.choices.clear();
        true
    }

    /// Goes on with the search. `subject` is the same at each call.
    #[inline(never)]
    pub fn resume(&mut self, subject: &[u8]) -> Result<Outcome, PatternError> {
        while self.work < WORK_PER_PAUSE {
            let (item, position) = if self.choices.is_empty() {
                match self.next_start(subject) {
                    Some(start) => (0, start),
                    None => return Ok(Outcome::NotFound),
                }
            } else if let Some(alternative) = self.next_alternative(subject) {
                alternative
            } else {
                self.choices.pop();
                continue;
            };
            if let Some(end) = self.advance(subject, item, position)? {
                self.found.end = end;
                return Ok(Outcome::Found);
            }
        }
        Ok(Outcome::Paused)
    }

    /// The work done since this was last asked, in bytes passed over or their like.
    #[inline]
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work)
    }

    /// The whole of the match that was found.
    #[inline]
    pub fn found(&self) -> Range<usize> {
        self.found.clone()
    }

    /// How many captures the pattern has.
    #[inline]
    pub fn capture_count(&self) -> usize {
        self.pattern.captures.len()
    }

    /// A capture of the match that was found, from 0. Without any, the whole match is the first.
    #[inline]
    pub fn capture(&self, index: usize) -> Result<Capture, PatternError> {
        match self.pattern.captures.get(index) {
            Some(CaptureKind::Text) => Ok(Capture::Text(
                self.marks[2 * index]..self.marks[2 * index + 1],
            )),
            Some(CaptureKind::Position) => Ok(Capture::Position(self.marks[2 * index])),
            Some(CaptureKind::Unfinished) => Err(PatternError::UnfinishedCapture),
            None if index == 0 => Ok(Capture::Text(self.found())),
            None => Err(PatternError::InvalidCaptureIndex(index as u8 + 1)),
        }
    }

    #[inline(always)]
    fn next_start(&mut self, subject: &[u8]) -> Option<usize> {
        let Range { start: first, end } = self.starts;
        let start = self
            .pattern
            .hopeless
            .skip(subject.get(..end).unwrap_or(subject), first);
        self.work += start - first;
        self.starts.start = start + 1;
        self.found.start = start;
        (start < end).then_some(start)
    }

    /// The item and position to go on from after the latest choice, unless that is used up.
    #[inline(always)]
    fn next_alternative(&mut self, subject: &[u8]) -> Option<(usize, usize)> {
        let Choice { item, untried } = self.choices.last_mut()?;
        let before = untried.len();
        let position = match &self.pattern.items[*item] {
            Item::Greedy { next, .. } => untried.rfind(|&position| next.admits(subject, position)),
            Item::Lazy { set, hopeless } => untried.next().map(|first| {
                let position = hopeless.skip(subject, first);
                self.work += position - first;
                let may_go_on = set.matches(subject, position);
                *untried = position + 1..position + 1 + usize::from(may_go_on);
                position
            }),
            _ => unreachable!("only repeats leave choices"),
        };
        self.work += before - untried.len();
        Some((*item + 1, position?))
    }

    /// Matches items from `first` on, and gives the match's end. It gives `None` at a failure, and
    /// also after pushing a choice, whose first alternative is then found as any other is.
    #[inline(always)]
    fn advance(
        &mut self,
        subject: &[u8],
        first: usize,
        start: usize,
    ) -> Result<Option<usize>, PatternError> {
        let mut position = start;
        let mut index = first;
        let end = loop {
            let Some(item) = self.pattern.items.get(index) else {
                break Some(position);
            };
            index += 1;
            match item {
                Item::Literal(bytes) => {
                    if !skip_text(subject, &mut position, &self.pattern.text[bytes.clone()]) {
                        break None;
                    }
                }
                Item::One(set) if set.matches(subject, position) => position += 1,
                Item::Optional(set) => position += usize::from(set.matches(subject, position)),
                Item::Possessive(run) => position = run.skip(subject, position),
                Item::Greedy {
                    run, at_most_one, ..
                } => {
                    if run.set.matches(subject, position) {
                        let shortest = position;
                        position = if *at_most_one {
                            position + 1
                        } else {
                            run.skip(subject, position)
                        };
                        self.push_choice(index - 1, shortest..position + 1)?;
                        break None;
                    }
                }
                Item::Lazy { set, .. } => {
                    if set.matches(subject, position) {
                        self.push_choice(index - 1, position..position + 1)?;
                        break None;
                    }
                }
                &Item::Mark(mark) => self.marks[usize::from(mark)] = position,
                &Item::BackReference(mark) => {
                    let mark = usize::from(mark);
                    let text = &subject[self.marks[mark]..self.marks[mark + 1]];
                    if !skip_text(subject, &mut position, text) {
                        break None;
                    }
                }
                &Item::Balanced { open, close } => {
                    if !skip_balanced(subject, &mut position, open, close) {
                        break None;
                    }
                }
                Item::Frontier(set) => {
                    let byte_at = |position| subject.get(position).copied().unwrap_or(0);
                    if set.contains(byte_at(position.wrapping_sub(1)))
                        || !set.contains(byte_at(position))
                    {
                        break None;
                    }
                }
                Item::EndOfSubject if position == subject.len() => {}
                Item::One(_) | Item::EndOfSubject => break None,
                &Item::Invalid(error) => return Err(error),
            }
        };
        self.work += (index - first) * WORK_PER_ITEM + (position - start);
        Ok(end)
    }

    #[inline(always)]
    fn push_choice(&mut self, item: usize, untried: Range<usize>) -> Result<(), PatternError> {
        if self.choices.len() == MAX_CHOICES {
            return Err(PatternError::TooComplex);
        }
        self.choices.push(Choice { item, untried });
        Ok(())
    }
}

/// Moves `position` over as much of `text` as is there, and tells whether that is all of it.
#[inline(always)]
fn skip_text(subject: &[u8], position: &mut usize, text: &[u8]) -> bool {
    text.iter().all(|byte| {
        let is_there = subject.get(*position) == Some(byte);
        *position += usize::from(is_there);
        is_there
    })
}

/// Moves `position` from an `open` to just after its `close`, and tells whether both are there.
#[inline(always)]
fn skip_balanced(subject: &[u8], position: &mut usize, open: u8, close: u8) -> bool {
    if subject.get(*position) != Some(&open) {
        return false;
    }
    *position += 1;
    let mut depth = 1_usize;
    while let Some(&byte) = subject.get(*position) {
        *position += 1;
        if byte == close {
            depth -= 1;
            if depth == 0 {
                return true;
            }
        } else if byte == open {
            depth += 1;
        }
    }
    false
}
