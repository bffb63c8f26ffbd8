//! The matchers of recent patterns.

use std::collections::TryReserveError;

use hashbrown::HashTable;

use super::Matcher;
use crate::text::widen_hash;

/// The cache starts afresh once it has seen this many patterns.
const MAX_PATTERNS: usize = 400;
/// Longer patterns are compiled at each call, which bounds what the cache holds.
const MAX_CACHED_LENGTH: usize = 256;

/// Lends out matchers, each of which it finds by a hash that the pattern's string already has.
///
/// A matcher is away from its slot while in use, so a `gsub` callback can use the same pattern.
/// Its text is checked at each loan, so one that comes back to the wrong slot does no harm.
pub(crate) struct PatternCache {
    slots: HashTable<(u32, Option<Box<Matcher>>)>,
    /// Forgotten matchers, whose buffers serve for new ones.
    #[allow(clippy::vec_box, reason = "matchers are lent in their boxes")]
    spare: Vec<Box<Matcher>>,
}

/// Where a lent matcher goes back to.
pub(crate) struct CacheSlot(usize);

impl PatternCache {
    pub const fn new() -> Self {
        Self {
            slots: HashTable::new(),
            spare: Vec::new(),
        }
    }

    /// A matcher for `pattern`, in which `^` is an ordinary byte.
    #[inline(always)]
    pub fn take(
        &mut self,
        hash: u32,
        pattern: &[u8],
    ) -> Result<(Box<Matcher>, CacheSlot), TryReserveError> {
        let slot = (self.slots)
            .find_bucket_index(widen_hash(hash), |slot| slot.0 == hash)
            .unwrap_or_else(|| self.add_slot(hash));
        let matcher = (self.slots.get_bucket_mut(slot))
            .and_then(|(_, kept)| kept.take_if(|matcher| matcher.pattern.text == pattern))
            .map_or_else(|| self.compile(pattern), Ok)?;
        Ok((matcher, CacheSlot(slot)))
    }

    #[cold]
    fn add_slot(&mut self, hash: u32) -> usize {
        if self.slots.len() == MAX_PATTERNS {
            self.spare
                .extend(self.slots.drain().filter_map(|(_, kept)| kept));
        }
        self.slots
            .insert_unique(widen_hash(hash), (hash, None), |slot| widen_hash(slot.0))
            .bucket_index()
    }

    #[cold]
    fn compile(&mut self, pattern: &[u8]) -> Result<Box<Matcher>, TryReserveError> {
        let mut matcher = self.spare.pop().unwrap_or_else(|| Box::new(Matcher::new()));
        matcher.pattern.compile(pattern)?;
        Ok(matcher)
    }

    /// Keeps `matcher` for the next use of its pattern.
    #[inline(always)]
    pub fn put_back(&mut self, mut matcher: Box<Matcher>, slot: CacheSlot) {
        if matcher.pattern.text.len() <= MAX_CACHED_LENGTH
            && let Some((_, kept)) = self.slots.get_bucket_mut(slot.0)
        {
            matcher.take_work();
            *kept = Some(matcher);
        }
    }
}
