//! Lua's patterns.
//!
//! A pattern is compiled to a flat list of items, and a [`Matcher`] walks that list with its own
//! stack of choices, so it can pause at any failure and go on later. Programs use few patterns many
//! times, so matchers are kept in a [`PatternCache`] and a call allocates nothing. The work that a
//! matcher reports is the same whether or not the cache had it.

mod cache;
mod compile;
mod matcher;
mod set;

use std::fmt;

pub(crate) use cache::{CacheSlot, PatternCache};
pub(crate) use matcher::{Capture, Matcher, Outcome};

/// What is wrong with a pattern. As in the reference, it counts only once a match gets that far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatternError {
    EndsWithEscape,
    UnclosedSet,
    BalanceWithoutArguments,
    FrontierWithoutSet,
    InvalidCaptureIndex(u8),
    UnopenedCapture,
    UnfinishedCapture,
    TooManyCaptures,
    TooComplex,
}

impl fmt::Display for PatternError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::EndsWithEscape => "malformed pattern (ends with '%')",
            Self::UnclosedSet => "malformed pattern (missing ']')",
            Self::BalanceWithoutArguments => "malformed pattern (missing arguments to '%b')",
            Self::FrontierWithoutSet => "missing '[' after '%f' in pattern",
            Self::InvalidCaptureIndex(index) => {
                return write!(formatter, "invalid capture index %{index}");
            }
            Self::UnopenedCapture => "invalid pattern capture",
            Self::UnfinishedCapture => "unfinished capture",
            Self::TooManyCaptures => "too many captures",
            Self::TooComplex => "pattern too complex",
        })
    }
}

/// Whether `string.find` can look for `pattern` as plain text.
#[inline]
pub(crate) fn is_plain(pattern: &[u8]) -> bool {
    const SPECIAL: set::ByteSet = set::ByteSet::of(b"^$*+?.([%-");
    !pattern.iter().any(|&byte| SPECIAL.contains(byte))
}

/// Where `needle` first occurs in `subject`.
#[inline]
pub(crate) fn find_plain(subject: &[u8], needle: &[u8]) -> Option<usize> {
    /// Up to this length of subject, preparing a `memmem` search costs more than it saves.
    const SHORT_SUBJECT: usize = 256;
    /// It does so too if the first byte is rare, or the needle comes early.
    const FEW_CANDIDATES: usize = 8;
    let first = match *needle {
        [] => return Some(0),
        [byte] => return memchr::memchr(byte, subject),
        [first, ..] => first,
    };
    for (tried, start) in memchr::memchr_iter(first, subject).enumerate() {
        let rest = &subject[start..];
        if tried >= FEW_CANDIDATES && rest.len() > SHORT_SUBJECT {
            return memchr::memmem::find(rest, needle).map(|offset| start + offset);
        } else if rest.starts_with(needle) {
            return Some(start);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Searches to the end, and gives the match, the number of pauses and the work.
    fn search(
        cache: &mut PatternCache,
        subject: &str,
        pattern: &str,
    ) -> (Option<Capture>, usize, usize) {
        // The patterns of the test below outnumber the slots, and some share a hash.
        let hash = pattern
            .bytes()
            .fold(0, |hash, byte| (hash * 10 + u32::from(byte)) % 499);
        let (mut matcher, slot) = cache.take(hash, pattern.as_bytes()).unwrap();
        matcher.begin(subject.as_bytes(), 0, false);
        let (mut pauses, mut work) = (0, 0);
        let found = loop {
            let outcome = matcher.resume(subject.as_bytes()).unwrap();
            work += matcher.take_work();
            match outcome {
                Outcome::Found => break Some(matcher.capture(0).unwrap()),
                Outcome::NotFound => break None,
                Outcome::Paused => pauses += 1,
            }
        };
        cache.put_back(matcher, slot);
        (found, pauses, work)
    }

    #[test]
    fn a_backtracking_search_pauses_and_goes_on() {
        let subject = "a".repeat(40) + "-aab";
        let (found, pauses, _) = search(&mut PatternCache::new(), &subject, "a*a-a*ab");
        assert_eq!(found, Some(Capture::Text(41..44)));
        assert!(pauses > 0);
    }

    #[test]
    fn the_cache_changes_neither_results_nor_work() {
        let mut cache = PatternCache::new();
        // More patterns than slots, each used again while some of the others have replaced it.
        for number in (0..600).chain((0..600).rev()) {
            let (subject, pattern) = (format!("x{number}yy"), format!("{number}(y+)y"));
            let cached = search(&mut cache, &subject, &pattern);
            assert!(cached.0.is_some());
            assert_eq!(cached, search(&mut PatternCache::new(), &subject, &pattern));
        }
    }
}
