//! `find`, `match` and `gmatch`, and the search that `gsub` shares with them.

use std::ops::Range;

use super::{start_offset, substring};
use crate::engine::{Context, Error, Result, Return, Str, Value};
use crate::text::pattern::{self, CacheSlot, Capture, Matcher, Outcome, PatternError};
use crate::ticks::SCANNED_PER_TICK;

/// This much of a matcher's work counts as one tick.
const WORK_PER_TICK: usize = 32;

/// A matcher on loan from the cache. After an error it is dropped, and compiled again if need be.
pub struct Search {
    pub matcher: Box<Matcher>,
    slot: CacheSlot,
    pub is_anchored: bool,
}

impl Search {
    /// A search that a leading `^` anchors.
    #[inline(always)]
    pub fn new(context: &Context, pattern: Str) -> Result<Self> {
        Self::with_anchor(context, pattern, pattern.bytes().starts_with(b"^"))
    }

    #[inline(always)]
    fn with_anchor(context: &Context, pattern: Str, is_anchored: bool) -> Result<Self> {
        let (hash, pattern) = (
            context.hash_of(pattern),
            &pattern.bytes()[is_anchored.into()..],
        );
        if pattern.len() >= SCANNED_PER_TICK {
            // A long pattern may be compiled at each call, at about a tick a byte.
            context.spend(pattern.len())?;
        }
        let (matcher, slot) = context.patterns().take(hash, pattern)?;
        if pattern.len() >= SCANNED_PER_TICK && matcher.byte_size() > context.memory_left() {
            return Err(Error::OutOfMemory);
        }
        Ok(Self {
            matcher,
            slot,
            is_anchored,
        })
    }

    /// Gives the matcher back.
    #[inline(always)]
    pub fn finish(self, context: &Context) {
        context.patterns().put_back(self.matcher, self.slot);
    }

    /// The first match from `start` on.
    #[inline(always)]
    fn first(
        &mut self,
        context: &Context,
        subject: &[u8],
        start: usize,
    ) -> Result<Option<Range<usize>>> {
        if !self.matcher.begin(subject, start, self.is_anchored) {
            return Ok(None);
        }
        self.resume(context, subject)
    }

    /// The first match from `start` on, other than an empty one at the end of the `previous`.
    #[inline(always)]
    pub fn next(
        &mut self,
        context: &Context,
        subject: &[u8],
        mut start: usize,
        previous_end: Option<usize>,
    ) -> Result<Option<Range<usize>>> {
        loop {
            match self.first(context, subject, start)? {
                Some(found) if Some(found.end) == previous_end => start += 1,
                found => return Ok(found),
            }
        }
    }

    #[inline(always)]
    fn resume(&mut self, context: &Context, subject: &[u8]) -> Result<Option<Range<usize>>> {
        loop {
            let outcome = self.matcher.resume(subject);
            context.spend(self.matcher.take_work() / WORK_PER_TICK)?;
            match outcome.map_err(|error| pattern_error(context, error))? {
                Outcome::Found => return Ok(Some(self.matcher.found())),
                Outcome::NotFound => return Ok(None),
                Outcome::Paused => {}
            }
        }
    }

    /// A capture of the match, from 0.
    #[inline(always)]
    pub fn capture(&self, context: &Context, index: usize) -> Result<Capture> {
        self.matcher
            .capture(index)
            .map_err(|error| pattern_error(context, error))
    }

    /// The same, as a script sees it.
    #[inline(always)]
    pub fn capture_value<'a>(
        &self,
        context: &'a Context,
        subject: Str<'a>,
        index: usize,
    ) -> Result<Value<'a>> {
        Ok(match self.capture(context, index)? {
            Capture::Text(range) => substring(context, subject, range)?.into(),
            Capture::Position(offset) => (offset as i64 + 1).into(),
        })
    }

    /// Pushes the captures, or the whole match if there are none.
    #[inline(never)]
    pub fn push_captures(&self, context: &Context, subject: Str) -> Result<()> {
        for index in 0..self.matcher.capture_count().max(1) {
            context.push(self.capture_value(context, subject, index)?)?;
        }
        Ok(())
    }

    /// Finishes, and returns the captures, or the whole match if there are none.
    #[inline(always)]
    fn return_captures(self, context: &Context, subject: Str) -> Result<Return> {
        if self.matcher.capture_count() <= 1 {
            let value = self.capture_value(context, subject, 0)?;
            self.finish(context);
            return context.return_one(value);
        }
        let first = context.count();
        self.push_captures(context, subject)?;
        self.finish(context);
        context.return_from(first)
    }
}

#[cold]
#[inline(never)]
fn pattern_error(context: &Context, error: PatternError) -> Error {
    context.error(error.to_string())
}

/// The subject, the pattern, and the offset to start at.
#[inline(always)]
fn arguments(context: &Context) -> Result<(Str<'_>, Str<'_>, usize)> {
    let (subject, pattern) = (context.string(0)?, context.string(1)?);
    Ok((
        subject,
        pattern,
        start_offset(context.integer_or(2, 1)?, subject.bytes().len()),
    ))
}

#[inline(always)]
pub fn find(context: &Context) -> Result<Return> {
    let (subject, pattern, start) = arguments(context)?;
    let bounds = |found: Range<usize>| {
        [found.start + 1, found.end].map(|position| Value::from(position as i64))
    };
    let Some(rest) = subject.bytes().get(start..) else {
        return context.return_one(Value::NIL);
    };
    if context.slot(3).is_truthy() || pattern::is_plain(pattern.bytes()) {
        let pattern = pattern.bytes();
        let offset = pattern::find_plain(rest, pattern);
        context.spend((offset.unwrap_or(rest.len()) + pattern.len()) / SCANNED_PER_TICK)?;
        return match offset {
            Some(offset) => {
                context.return_all(bounds(start + offset..start + offset + pattern.len()))
            }
            None => context.return_one(Value::NIL),
        };
    }
    let mut search = Search::new(context, pattern)?;
    let Some(found) = search.first(context, subject.bytes(), start)? else {
        search.finish(context);
        return context.return_one(Value::NIL);
    };
    let first = context.count();
    let mut results = context.return_all(bounds(found))?;
    if search.matcher.capture_count() > 0 {
        search.push_captures(context, subject)?;
        results = context.return_from(first)?;
    }
    search.finish(context);
    Ok(results)
}

/// `string.match`.
#[inline(always)]
pub fn first_match(context: &Context) -> Result<Return> {
    let (subject, pattern, start) = arguments(context)?;
    let mut search = Search::new(context, pattern)?;
    if search.first(context, subject.bytes(), start)?.is_some() {
        return search.return_captures(context, subject);
    }
    search.finish(context);
    context.return_one(Value::NIL)
}

/// The upvalues of a `gmatch` iterator. The last is nil until there has been a match.
const SUBJECT: usize = 0;
const PATTERN: usize = 1;
const START: usize = 2;
const PREVIOUS_END: usize = 3;

pub fn gmatch(context: &Context) -> Result<Return> {
    let (subject, _, start) = arguments(context)?;
    let upvalues = [
        subject.into(),
        context.slot(1),
        (start as i64).into(),
        Value::NIL,
    ];
    context.return_one(context.new_function(|context| context.with_room(next_match), &upvalues)?)
}

#[inline(always)]
fn next_match(context: &Context) -> Result<Return> {
    let string = |upvalue| {
        context
            .upvalue(upvalue)
            .as_string()
            .ok_or_else(|| context.changed_value_error())
    };
    let offset = |upvalue| {
        context
            .upvalue(upvalue)
            .as_integer()
            .and_then(|offset| usize::try_from(offset).ok())
    };
    let (subject, previous_end) = (string(SUBJECT)?, offset(PREVIOUS_END));
    let start = previous_end.or_else(|| offset(START)).unwrap_or(0);
    let mut search = Search::with_anchor(context, string(PATTERN)?, false)?;
    let Some(found) = search.next(context, subject.bytes(), start, previous_end)? else {
        search.finish(context);
        return context.return_none();
    };
    context.set_upvalue(PREVIOUS_END, found.end as i64);
    // Another attempt must find the same match.
    search
        .return_captures(context, subject)
        .inspect_err(|_| context.set_upvalue(PREVIOUS_END, previous_end.map(|end| end as i64)))
}
