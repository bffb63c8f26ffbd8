//! Rewrites a function's text without what only its readers need.
//!
//! Comments and spacing go. Each name of a variable or label becomes a number, one to one, so
//! every name still means what it meant. Line ends stay, since even a stripped function knows the
//! lines that it is defined on.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::ENVIRONMENT;
use crate::budget::{Budget, POLL_INTERVAL, map_bytes, vector_bytes};
use crate::error::Result;
use crate::lexer::{Lexer, Token};
use crate::parser;
use crate::proto::{Definition, Name, Position};
use crate::unit::Unit;

/// The tokens that never run together with a neighbour.
const SEPARATORS: &[u8] = b"(){},;\n";

pub(super) fn strip(unit: &Unit, budget: Budget) -> Result<Unit> {
    let (definition, text) = (&unit.definition, unit.definition.text());
    let significant = parser::significant_names(unit, budget)?;
    let budget = budget.without(vector_bytes(&significant))?;
    let mut names = Renamer::avoiding(significant.iter().map(|range| slice(text, range.clone())));
    let mut significant = significant.iter().map(|range| range.start).peekable();

    let (mut lexer, mut out, mut reported) = (Lexer::new(text), Vec::new(), 0);
    loop {
        lexer.advance()?;
        let lexeme = lexer.current;
        let spelling = slice(text, lexeme.start..lexeme.end);
        let token = match lexeme.token {
            Token::EndOfSource => break,
            Token::Name if significant.next_if_eq(&lexeme.start).is_none() => {
                names.rename(spelling).as_bytes()
            }
            _ => spelling,
        };
        let line_ends = count_line_ends(slice(text, lexer.previous_end..lexeme.start));
        out.resize(out.len() + line_ends, b'\n');
        if (out.last()).is_some_and(|last| !SEPARATORS.contains(last))
            && !SEPARATORS.contains(&token[0])
        {
            out.push(b' ');
        }
        out.extend_from_slice(token);
        if lexeme.end - reported >= POLL_INTERVAL {
            // The text is copied once more at the end.
            let bytes = 2 * out.len() + lexer.byte_size() + names.byte_size();
            budget.check((lexeme.end - reported) as usize, bytes)?;
            reported = lexeme.end;
        }
    }

    let constants = (definition.constants.iter())
        .map(|(name, value)| (names.rename(name.as_bytes()).clone(), value.clone()));
    Ok(Unit {
        definition: Definition {
            range: 0..out.len().try_into().unwrap_or(u32::MAX),
            source: out.into(),
            start: Position {
                column: 1,
                ..definition.start
            },
            form: definition.form,
            constants: constants.collect(),
        },
        first_line: unit.first_line,
        upvalues: (unit.upvalues.iter())
            .map(|name| names.rename(name.as_bytes()).clone())
            .collect(),
        outside: Vec::new(),
        is_stripped: true,
    })
}

fn slice(text: &[u8], range: Range<u32>) -> &[u8] {
    &text[range.start as usize..range.end as usize]
}

fn count_line_ends(mut text: &[u8]) -> usize {
    let mut count = 0;
    loop {
        (text, count) = match text {
            [] => return count,
            [b'\n', b'\r', rest @ ..] | [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] => {
                (rest, count + 1)
            }
            [_, rest @ ..] => (rest, count),
        };
    }
}

/// Hands out the names `_1`, `_2` and so on.
struct Renamer<'a> {
    given: HashMap<&'a [u8], Name>,
    /// Names that stay in the text, and that a local would hide if they are globals.
    taken: HashSet<&'a [u8]>,
    last: usize,
}

impl<'a> Renamer<'a> {
    fn avoiding(names: impl Iterator<Item = &'a [u8]>) -> Self {
        // The language itself uses these two without spelling them out.
        let implicit = [ENVIRONMENT, "self"].map(|name| (name.as_bytes(), name.into()));
        Self {
            given: implicit.into_iter().collect(),
            taken: names.filter(|name| name.starts_with(b"_")).collect(),
            last: 0,
        }
    }

    fn rename(&mut self, name: &'a [u8]) -> &Name {
        self.given.entry(name).or_insert_with(|| {
            loop {
                self.last += 1;
                let name = format!("_{}", self.last);
                if !self.taken.contains(name.as_bytes()) {
                    return name.into();
                }
            }
        })
    }

    fn byte_size(&self) -> usize {
        // A short name's own allocation is about as large as its entry.
        2 * map_bytes(&self.given) + self.taken.capacity() * size_of::<&[u8]>()
    }
}
