//! Finding a line again after its source was edited.
//!
//! Every line gets a score for how like the saved one it is: most for the same text, and some for
//! each neighbour. The anchor remembers the score of the best *other* line when it was made. Only
//! a line that beats that score is believed, so a deleted `return nil` is not mistaken for the one
//! in the next function. Where scores cannot tell copies of a line apart, their order does.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// The most characters of a line that are kept and compared.
const MAX_TEXT: usize = 120;

// Scores are stored, so these are part of the format.
const TEXT_SCORE: u8 = 10;
/// For the neighbours on one side, nearest first.
const NEIGHBOUR_SCORES: [u8; 2] = [3, 1];
const ALL_NEIGHBOURS: u8 = 2 * (NEIGHBOUR_SCORES[0] + NEIGHBOUR_SCORES[1]);

/// The nearest lines that are not blank, nearest first. They are empty past the end of the file.
type Neighbours = [String; NEIGHBOUR_SCORES.len()];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Anchor {
    pub text: String,
    before: Neighbours,
    after: Neighbours,
    /// The best score of any other line.
    rival: u8,
    /// Which of the lines with this text it was, from 0, and how many there were.
    copy: (usize, usize),
    /// How many bytes of space the line began with, if a column depends on that.
    #[serde(skip_serializing_if = "Option::is_none")]
    indent: Option<u32>,
}

/// A source's lines, without the space around them.
pub(super) struct Lines<'a> {
    texts: Vec<Cow<'a, str>>,
    /// How many bytes of space each began with.
    indents: Vec<u32>,
    /// The indices of those that are not blank.
    filled: Vec<usize>,
}

/// The part of a line that is kept.
fn shortened(line: &str) -> &str {
    let text = line.trim();
    let cut = (text.len() > MAX_TEXT).then(|| text.char_indices().nth(MAX_TEXT));
    cut.flatten().map_or(text, |(end, _)| &text[..end])
}

impl<'a> Lines<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
        let lines = crate::source::lines(source).map(String::from_utf8_lossy);
        let (texts, indents): (Vec<Cow<str>>, _) = lines
            .map(|line| {
                let indent = (line.len() - line.trim_start().len()) as u32;
                match line {
                    Cow::Borrowed(line) => (shortened(line).into(), indent),
                    Cow::Owned(line) => (shortened(&line).to_owned().into(), indent),
                }
            })
            .unzip();
        let filled = (0..texts.len())
            .filter(|&index| !texts[index].is_empty())
            .collect();
        Self {
            texts,
            indents,
            filled,
        }
    }

    /// How many lines before this one are not blank.
    fn filled_before(&self, index: usize) -> usize {
        self.filled.partition_point(|&other| other < index)
    }

    /// Those before a line, and those after it.
    fn neighbours(
        &self,
        index: usize,
        filled_before: usize,
    ) -> [[&str; NEIGHBOUR_SCORES.len()]; 2] {
        let (before, rest) = self.filled.split_at(filled_before);
        let (mut before, mut after) = (
            before.iter().rev(),
            rest.strip_prefix(&[index]).unwrap_or(rest).iter(),
        );
        let text = |index: Option<&usize>| index.map_or("", |&index| &self.texts[index]);
        [
            std::array::from_fn(|_| text(before.next())),
            std::array::from_fn(|_| text(after.next())),
        ]
    }

    fn copies(&self, text: &str) -> Vec<usize> {
        (0..self.texts.len())
            .filter(|&index| self.texts[index] == text)
            .collect()
    }
}

impl Anchor {
    /// None if there is no such line.
    pub fn new(lines: &Lines, line: u32, has_column: bool) -> Option<Self> {
        let index = line.checked_sub(1)? as usize;
        let text = lines.texts.get(index)?.to_string();
        let neighbours = lines.neighbours(index, lines.filled_before(index));
        let [before, after] = neighbours.map(|side| side.map(str::to_owned));
        let copies = lines.copies(&text);
        let copy = (copies.partition_point(|&other| other < index), copies.len());
        let anchor = Self {
            text,
            before,
            after,
            rival: 0,
            copy,
            indent: has_column.then(|| lines.indents[index]),
        };
        let scores = anchor.scores(lines).enumerate();
        let others = scores.filter(|&(other, _)| other != index);
        let rival = others.map(|(_, score)| score).max().unwrap_or(0);
        Some(Self { rival, ..anchor })
    }

    /// The present number of the line that was at `line`, unless it is gone or in doubt.
    pub fn follow(&self, lines: &Lines, line: u32) -> Option<u32> {
        let (old, count) = (line.checked_sub(1)? as usize, lines.texts.len());
        if old < count
            && self.score(lines, old, lines.filled_before(old)) == TEXT_SCORE + ALL_NEIGHBOURS
        {
            return Some(line);
        }
        let scores: Vec<_> = self.scores(lines).collect();
        // With all its neighbours but other text, it is the same line, rewritten.
        let best = *scores
            .iter()
            .max()
            .filter(|&&best| best >= ALL_NEIGHBOURS)?;
        let leaders: Vec<_> = (0..count).filter(|&index| scores[index] == best).collect();
        let index = match leaders[..] {
            // A rival gains a far neighbour just by moving up, so it must be beaten by a near one.
            [only] if best - NEIGHBOUR_SCORES[0] >= self.rival => only,
            _ => {
                let (copies, (which, old_count)) = (lines.copies(&self.text), self.copy);
                *copies
                    .get(which)
                    .filter(|index| copies.len() == old_count && leaders.contains(index))?
            }
        };
        u32::try_from(index + 1).ok()
    }

    /// The present column of what was at `column`, now that the line is at `line`.
    pub fn follow_column(&self, lines: &Lines, line: u32, column: u32) -> u32 {
        let now = lines.indents[line as usize - 1];
        let before = self.indent.unwrap_or(now);
        column.saturating_add(now).saturating_sub(before).max(1)
    }

    /// The score of every line, in one pass.
    fn scores(&self, lines: &Lines) -> impl Iterator<Item = u8> {
        let mut filled_before = 0;
        lines.texts.iter().enumerate().map(move |(index, text)| {
            let score = self.score(lines, index, filled_before);
            filled_before += usize::from(!text.is_empty());
            score
        })
    }

    fn score(&self, lines: &Lines, index: usize, filled_before: usize) -> u8 {
        let text = &lines.texts[index];
        let mut score = if *text == self.text { TEXT_SCORE } else { 0 };
        // A blank line beside a deleted one has all its neighbours, but is no rewriting of it.
        if score == 0 && (text.is_empty() || self.text.is_empty()) {
            return 0;
        }
        for (saved, present) in [&self.before, &self.after]
            .into_iter()
            .zip(lines.neighbours(index, filled_before))
        {
            for ((saved, present), worth) in saved.iter().zip(present).zip(NEIGHBOUR_SCORES) {
                score += if saved == present { worth } else { 0 };
            }
        }
        score
    }
}
