//! What a program has written, of which only the end is kept.

use std::collections::VecDeque;

use crate::text::escaped;

/// The last bytes of a program's standard output and error, in the order in which they came.
pub(crate) struct Output {
    kept: VecDeque<u8>,
    capacity: usize,
    total: u64,
}

impl Output {
    pub fn new(capacity: usize) -> Self {
        Self {
            kept: VecDeque::new(),
            capacity,
            total: 0,
        }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        self.kept.extend(bytes);
        let excess = self.kept.len().saturating_sub(self.capacity);
        self.kept.drain(..excess);
    }

    /// How many bytes the program has written in all.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// Up to `length` bytes as printable lines, from the offset `start` or the first one after it
    /// that is kept, and the offsets at which they start and end. No character is cut in two.
    pub fn read(&self, start: u64, length: usize) -> (String, std::ops::Range<u64>) {
        let first = self.total - self.kept.len() as u64;
        let whole = |mut index: usize| {
            let is_within = |index| self.kept.get(index).is_some_and(|byte| byte & 0xc0 == 0x80);
            for _ in 1..char::MAX.len_utf8() {
                index += usize::from(index > 0 && is_within(index));
            }
            index.min(self.kept.len())
        };
        let from = whole((start.clamp(first, self.total) - first) as usize);
        let to = whole(from + length);
        let bytes: Vec<u8> = self.kept.range(from..to).copied().collect();
        let lines = bytes.split(|&byte| byte == b'\n').map(|line| match line {
            [line @ .., b'\r'] if cfg!(windows) => escaped(line),
            line => escaped(line),
        });
        let lines: Vec<_> = lines.collect();
        (lines.join("\n"), first + from as u64..first + to as u64)
    }

    /// All from the offset `start` on, or the whole lines among the last `length` bytes of that.
    pub fn tail(&self, start: u64, length: usize) -> String {
        let (text, range) = self.read(
            start.max(self.total().saturating_sub(length as u64)),
            length,
        );
        match text.split_once('\n') {
            Some((_, lines)) if range.start > start && !lines.is_empty() => lines.to_owned(),
            _ => text,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Output;

    #[test]
    fn keeps_the_end_and_counts_it_all() {
        let mut output = Output::new(4);
        output.add(b"abc");
        output.add(b"d\x1b\nf");
        assert_eq!(output.read(0, 100), ("d\\27\nf".to_owned(), 3..7));
        assert_eq!(output.read(u64::MAX, 100), (String::new(), 7..7));
    }

    #[test]
    fn pages_join_up_between_characters() {
        let mut output = Output::new(100);
        output.add("a\u{6708}b".as_bytes());
        assert_eq!(output.read(0, 2), ("a\u{6708}".to_owned(), 0..4));
        assert_eq!(output.tail(0, 2), "b");
    }

    #[test]
    fn a_tail_that_is_cut_short_starts_with_a_line() {
        let mut output = Output::new(100);
        output.add(b"123\n456\n");
        assert_eq!(output.tail(0, 6), "456\n");
        assert_eq!(output.tail(2, 6), "3\n456\n");
    }
}
