//! The bytes of a log: written at the end, read from anywhere, and dropped from the start.

use std::collections::VecDeque;

use crate::memory::AppendBuffer;

const SMALLEST_PIECE: usize = 4 << 10;

struct Piece {
    /// How many bytes were written before it.
    start: u64,
    buffer: AppendBuffer,
}

impl Piece {
    fn new(start: u64, capacity: usize) -> Self {
        let buffer = AppendBuffer::new(capacity).expect("there is memory for the host's log");
        Self { start, buffer }
    }

    fn end(&self) -> u64 {
        self.start + self.buffer.bytes().len() as u64
    }
}

/// It is kept in pieces, so that neither growing it nor dropping its start moves any bytes.
pub struct Tape {
    last: Piece,
    full: VecDeque<Piece>,
    /// Where the next read starts: a piece of `full`, or else the last, and an offset in it.
    head: (usize, usize),
}

impl Default for Tape {
    fn default() -> Self {
        Self {
            last: Piece::new(0, SMALLEST_PIECE),
            full: VecDeque::new(),
            head: (0, 0),
        }
    }
}

impl Tape {
    fn piece(&self, index: usize) -> &Piece {
        self.full.get(index).unwrap_or(&self.last)
    }

    /// The offset of the oldest byte that is left.
    pub fn start(&self) -> u64 {
        self.piece(0).start
    }

    pub fn end(&self) -> u64 {
        self.last.end()
    }

    /// The offset at which the next read starts.
    pub fn head(&self) -> u64 {
        self.piece(self.head.0).start + self.head.1 as u64
    }

    /// The memory that it takes.
    pub fn size(&self) -> usize {
        (self.last.start - self.start()) as usize + self.last.buffer.capacity()
    }

    pub fn seek(&mut self, offset: u64) {
        assert!(
            (self.start()..=self.end()).contains(&offset),
            "the log does not have that moment"
        );
        let index = self.full.partition_point(|piece| piece.end() <= offset);
        self.head = (index, (offset - self.piece(index).start) as usize);
    }

    /// Frees the pieces that end by `offset`. The head must be sought again.
    pub fn drop_before(&mut self, offset: u64) {
        let count = self.full.partition_point(|piece| piece.end() <= offset);
        self.full.drain(..count);
    }

    #[inline(always)]
    pub fn put(&mut self, bytes: &[u8]) {
        if !self.last.buffer.try_append(bytes) {
            self.put_across_pieces(bytes);
        }
    }

    #[cold]
    fn put_across_pieces(&mut self, mut bytes: &[u8]) {
        while !self.last.buffer.try_append(bytes) {
            let (now, later) = bytes.split_at(self.last.buffer.room());
            self.last.buffer.try_append(now);
            bytes = later;
            // A piece is a small part of the whole, so a small log can be trimmed finely.
            let capacity = (self.size() / 4).clamp(SMALLEST_PIECE, AppendBuffer::BEST_CAPACITY);
            let next = Piece::new(self.end(), capacity.next_power_of_two());
            self.full.push_back(std::mem::replace(&mut self.last, next));
        }
    }

    /// Seven bits to a byte, the lowest first.
    #[inline(always)]
    pub fn put_number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.put(&[number as u8 | 0x80]);
            number >>= 7;
        }
        self.put(&[number as u8]);
    }

    #[inline(always)]
    pub fn put_text(&mut self, text: &[u8]) {
        self.put_number(text.len() as u64);
        self.put(text);
    }

    /// Reads at least one byte, and at most `most`.
    #[inline]
    fn take(&mut self, most: usize) -> &[u8] {
        if self.head.1 == self.piece(self.head.0).buffer.bytes().len() {
            assert!(self.head.0 < self.full.len(), "a record is whole");
            self.head = (self.head.0 + 1, 0);
        }
        let piece = self.full.get(self.head.0).unwrap_or(&self.last);
        let rest = &piece.buffer.bytes()[self.head.1..];
        let taken = &rest[..most.min(rest.len())];
        self.head.1 += taken.len();
        taken
    }

    #[inline]
    pub fn take_byte(&mut self) -> u8 {
        self.take(1)[0]
    }

    #[inline]
    pub fn take_number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.take_byte();
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
    }

    #[inline]
    pub fn take_text(&mut self, into: &mut Vec<u8>) {
        let end = into.len() + self.take_number() as usize;
        into.reserve(end - into.len());
        while into.len() < end {
            into.extend_from_slice(self.take(end - into.len()));
        }
    }
}
