//! A buffered file that can be both read and written, like C's `FILE`.
//!
//! A stream holds bytes read ahead or bytes not yet written, never both: a read first writes out
//! what is pending, and a write first moves the descriptor back over what was read ahead. Buffers
//! are allocated on first use.
//!
//! In the text mode of Windows, the buffers hold the device's own bytes, so positions are exact.

use std::io::SeekFrom;
use std::time::Instant;

use super::device::{Device, append};
use super::pending::Pending;
use super::{Buffering, HostError, Origin, wait};

/// Large enough that system calls cost little beside copying.
const BUFFER_SIZE: usize = 32 * 1024;

/// How far text mode looks for the next `\r` at a time.
const TEXT_WINDOW: usize = 256;

/// Which ways bytes may go through a stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    In,
    Out,
    Both,
}

pub(super) struct Stream {
    pub device: Device,
    /// When to give up waiting for the device.
    pub deadline: Option<Instant>,
    direction: Direction,
    is_text: bool,
    /// Unless it is set, this is decided at the first write: by line on a terminal, else full.
    buffering: Option<Buffering>,
    /// Bytes read ahead, of which the first `consumed` have been handed out.
    input: Vec<u8>,
    consumed: usize,
    output: Option<Pending>,
    /// A failure to write that the script has yet to be told of.
    unreported: Option<HostError>,
}

impl Stream {
    pub fn new(device: Device, direction: Direction) -> Self {
        Self {
            device,
            deadline: None,
            direction,
            is_text: false,
            buffering: None,
            input: Vec::new(),
            consumed: 0,
            output: None,
            unreported: None,
        }
    }

    pub fn unbuffered(device: Device) -> Self {
        Self {
            buffering: Some(Buffering::None),
            ..Self::new(device, Direction::Out)
        }
    }

    #[inline]
    fn is_text(&self) -> bool {
        cfg!(windows) && self.is_text
    }

    pub fn set_text_mode(&mut self, is_text: bool) -> bool {
        let was_text = self.is_text();
        self.is_text = is_text;
        was_text
    }

    /// The bytes that can be read without asking the system.
    fn unread(&self) -> &[u8] {
        &self.input[self.consumed..]
    }

    /// The next bytes of the file; none only at its end. If that could mean waiting for an answer,
    /// the question in `prompt` is written out first.
    #[inline]
    pub fn fill(&mut self, prompt: Option<&mut Self>) -> Result<&[u8], HostError> {
        if self.unread().is_empty() {
            self.refill(prompt)?;
        }
        if self.is_text() {
            return self.next_text();
        }
        Ok(self.unread())
    }

    /// Passes over a `\r` that ends a line, and gives the bytes before the next one.
    fn next_text(&mut self) -> Result<&[u8], HostError> {
        if self.unread() == b"\r" {
            self.refill(None)?;
        }
        self.consumed += usize::from(self.unread().starts_with(b"\r\n"));
        let window = &self.unread()[..self.unread().len().min(TEXT_WINDOW)];
        let next = memchr::memchr_iter(b'\r', window).find(|&index| index > 0);
        Ok(&window[..next.unwrap_or(window.len())])
    }

    fn prepare_to_read(&mut self, prompt: Option<&mut Self>) -> Result<(), HostError> {
        if let Some(prompt) = prompt {
            prompt.write_out_unasked();
        }
        self.write_out()?;
        if self.direction == Direction::Out {
            return Err(HostError::BAD_FILE);
        }
        Ok(())
    }

    #[cold]
    fn refill(&mut self, prompt: Option<&mut Self>) -> Result<usize, HostError> {
        self.prepare_to_read(prompt)?;
        self.input.drain(..self.consumed);
        self.consumed = 0;
        // A script turns buffering off to leave the rest of its input to another process.
        let size = match self.buffering {
            Some(Buffering::None) => 1,
            _ => BUFFER_SIZE,
        };
        self.device.read(size, &mut self.input, self.deadline)
    }

    /// Reads what is too much to be worth a copy through the buffer, which must be empty.
    #[inline(never)]
    fn read_directly(
        &mut self,
        mut limit: usize,
        into: &mut Vec<u8>,
        prompt: Option<&mut Self>,
    ) -> Result<(), HostError> {
        self.prepare_to_read(prompt)?;
        while limit > 0 {
            // The file may be far shorter than the limit, so the room grows with what has come.
            let size = limit.min(into.len().max(BUFFER_SIZE));
            match self.device.read(size, into, self.deadline)? {
                0 => break,
                count => limit -= count,
            }
        }
        Ok(())
    }

    /// Appends up to `limit` bytes to `into`, stopping early after `delimiter` or at the end.
    #[inline]
    pub fn read(
        &mut self,
        mut limit: usize,
        delimiter: Option<u8>,
        into: &mut Vec<u8>,
        mut prompt: Option<&mut Self>,
    ) -> Result<(), HostError> {
        while limit > 0 {
            let is_bulk = delimiter.is_none() && limit >= BUFFER_SIZE && !self.is_text();
            if is_bulk && self.unread().is_empty() {
                return self.read_directly(limit, into, prompt);
            }
            let available = self.fill(prompt.as_deref_mut())?;
            let window = &available[..available.len().min(limit)];
            let found = delimiter.and_then(|byte| memchr::memchr(byte, window));
            let count = found.map_or(window.len(), |index| index + 1);
            append(into, &window[..count])?;
            self.consumed += count;
            limit -= count;
            if found.is_some() || count == 0 {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), HostError> {
        if self.is_text() && bytes.contains(&b'\n') {
            return self.write_in_any_state(&with_returns(bytes)?);
        }
        // Pending output shows that the stream is writable and holds nothing read ahead.
        if let Some(output) = &mut self.output
            && !output.is_empty()
            && self.buffering == Some(Buffering::Full)
            && output.add(bytes)
        {
            return Ok(());
        }
        self.write_in_any_state(bytes)
    }

    fn write_in_any_state(&mut self, mut bytes: &[u8]) -> Result<(), HostError> {
        if bytes.is_empty() {
            return Ok(());
        }
        if self.direction == Direction::In {
            return Err(HostError::BAD_FILE);
        }
        self.give_back_unread();
        let outcome = self.pass_on(&mut bytes);
        if outcome.is_err_and(HostError::is_interrupt) && !wait::has_passed(self.deadline) {
            self.output().add_anyway(bytes);
        }
        outcome
    }

    /// Leaves in `bytes` those that neither the buffer nor the device has taken.
    fn pass_on(&mut self, bytes: &mut &[u8]) -> Result<(), HostError> {
        let urgent = match self.buffering() {
            Buffering::None => bytes.len(),
            Buffering::Line => memchr::memrchr(b'\n', bytes).map_or(0, |index| index + 1),
            Buffering::Full => 0,
        };
        if urgent > 0 {
            self.queue(bytes, urgent)?;
            self.write_out()?;
        }
        self.queue(bytes, bytes.len())
    }

    fn buffering(&mut self) -> Buffering {
        *self.buffering.get_or_insert_with(|| {
            if self.device.is_terminal() {
                Buffering::Line
            } else {
                Buffering::Full
            }
        })
    }

    /// Takes the first `count` of `bytes` off them.
    fn queue(&mut self, bytes: &mut &[u8], count: usize) -> Result<(), HostError> {
        let mut piece = &bytes[..count];
        if count >= BUFFER_SIZE {
            self.write_out()?;
            let outcome = self.device.write_all(&mut piece, self.deadline);
            *bytes = &bytes[count - piece.len()..];
            return outcome;
        }
        while !self.output().add(piece) {
            self.write_out()?;
        }
        *bytes = &bytes[count..];
        Ok(())
    }

    fn output(&mut self) -> &mut Pending {
        (self.output).get_or_insert_with(|| Pending::new(self.device.clone(), BUFFER_SIZE))
    }

    /// Writes what is pending. A failure is reported once, and drops those bytes, as in C. An
    /// interrupt drops none.
    fn write_out(&mut self) -> Result<(), HostError> {
        if !self.write_out_unasked() {
            return Err(HostError::INTERRUPTED);
        }
        self.unreported.take().map_or(Ok(()), Err)
    }

    /// Writes what is pending to keep output in order, and saves a failure for the next flush.
    /// Says whether it got to the end with no interrupt.
    pub fn write_out_unasked(&mut self) -> bool {
        let output = self.output.as_mut().filter(|it| !it.is_empty());
        match output.map(|output| output.write_out(self.deadline)) {
            Some(Err(error)) if error.is_interrupt() => return false,
            Some(Err(error)) => self.unreported = Some(error),
            _ => {}
        }
        true
    }

    /// Moves the descriptor back to where the script has read to. A pipe keeps its bytes instead.
    fn give_back_unread(&mut self) {
        let unread = self.unread().len() as i64;
        if unread > 0 && self.device.seek(SeekFrom::Current(-unread)).is_ok() {
            self.consumed = self.input.len();
        }
    }

    /// Brings the descriptor up to date with what the script has read and written.
    pub fn flush(&mut self) -> Result<(), HostError> {
        self.give_back_unread();
        self.write_out()
    }

    pub fn seek(&mut self, origin: Origin, offset: i64) -> Result<u64, HostError> {
        self.write_out()?;
        let unread = self.unread().len() as i64;
        let target = match origin {
            // Asking for the position is common between reads, and need not cost the buffer.
            Origin::Current if offset == 0 => {
                return Ok(self
                    .device
                    .seek(SeekFrom::Current(0))?
                    .saturating_sub(unread as u64));
            }
            Origin::Current => {
                SeekFrom::Current(offset.checked_sub(unread).ok_or(HostError::INVALID)?)
            }
            Origin::Start => SeekFrom::Start(offset.try_into().map_err(|_| HostError::INVALID)?),
            Origin::End => SeekFrom::End(offset),
        };
        let position = self.device.seek(target)?;
        self.consumed = self.input.len();
        Ok(position)
    }

    pub fn set_buffering(&mut self, buffering: Buffering) -> Result<(), HostError> {
        self.buffering = Some(buffering);
        self.flush()
    }

    /// Writes out and closes the device, and saves a failure for the next flush. Says whether it
    /// has, which only Ctrl-C prevents.
    pub fn close(&mut self) -> bool {
        if !self.write_out_unasked() {
            if !wait::has_passed(self.deadline) {
                return false;
            }
            self.unreported = Some(HostError::INTERRUPTED);
        }
        // The buffer shares the descriptor.
        self.output = None;
        self.consumed = self.input.len();
        self.unreported = self.unreported.or(self.device.close().err());
        true
    }
}

/// `text` with a `\r` before each `\n`.
fn with_returns(text: &[u8]) -> Result<Vec<u8>, HostError> {
    let mut result = Vec::new();
    for (index, line) in text.split(|&byte| byte == b'\n').enumerate() {
        append(&mut result, if index > 0 { b"\r\n" } else { b"" })?;
        append(&mut result, line)?;
    }
    Ok(result)
}
