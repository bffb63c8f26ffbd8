//! The matchers of recent patterns.

use std::collections::TryReserveError;
use std::hash::{BuildHasher, Hasher};

use super::Matcher;

const SLOTS: usize = 256;
/// Longer patterns are compiled at each call, which bounds what the cache holds.
const MAX_CACHED_LENGTH: usize = 256;

/// Lends out matchers. A pattern has two slots that it may be in, and the older one is replaced.
///
/// A matcher is away from its slot while in use, so a `gsub` callback can use the same pattern.
pub(crate) struct PatternCache {
    slots: [Option<Box<Matcher>>; SLOTS],
}

/// Where a lent matcher goes back to.
pub(crate) struct CacheSlot(u8);

impl PatternCache {
    pub const fn new() -> Self {
        Self {
            slots: [const { None }; SLOTS],
        }
    }

    /// A matcher for `pattern`, in which `^` is an ordinary byte.
    #[inline]
    pub fn take(&mut self, pattern: &[u8]) -> Result<(Box<Matcher>, CacheSlot), TryReserveError> {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        hasher.write(pattern);
        let slot = hasher.finish() as u8;
        let matcher = self.slots[usize::from(slot)]
            .take_if(|matcher| matcher.pattern.text == pattern)
            .map_or_else(|| self.take_older(pattern, slot.into()), Ok)?;
        Ok((matcher, CacheSlot(slot)))
    }

    #[cold]
    fn take_older(&mut self, pattern: &[u8], slot: usize) -> Result<Box<Matcher>, TryReserveError> {
        self.slots.swap(slot, slot ^ 1);
        let mut matcher = self.slots[slot]
            .take()
            .unwrap_or_else(|| Box::new(Matcher::new()));
        if matcher.pattern.text != pattern {
            matcher.pattern.compile(pattern)?;
        }
        Ok(matcher)
    }

    /// Keeps `matcher` for the next use of its pattern.
    #[inline]
    pub fn put_back(&mut self, mut matcher: Box<Matcher>, slot: CacheSlot) {
        if matcher.pattern.text.len() <= MAX_CACHED_LENGTH {
            matcher.take_work();
            self.slots[usize::from(slot.0)] = Some(matcher);
        }
    }
}
