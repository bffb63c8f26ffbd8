//! A buffered file that can be both read and written, like C's `FILE`.
//!
//! A stream holds bytes read ahead or bytes not yet written, never both: a read first writes out
//! what is pending, and a write first moves the descriptor back over what was read ahead. Buffers
//! are allocated on first use.

use std::sync::Arc;
use std::time::Instant;

use rustix::fs::SeekFrom;
use rustix::io::Errno;

use super::device::{Device, append};
use super::pending::Pending;
use super::{Buffering, HostError, Origin, posix};

/// Large enough that system calls cost little beside copying.
const BUFFER_SIZE: usize = 32 * 1024;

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
    /// Unless it is set, this is decided at the first write: by line on a terminal, else full.
    buffering: Option<Buffering>,
    /// Bytes read ahead, of which the first `consumed` have been handed out.
    input: Vec<u8>,
    consumed: usize,
    output: Option<Pending>,
    /// A failure to write that the script has yet to be told of.
    unreported: Option<Errno>,
}

impl Stream {
    pub fn new(device: Device, direction: Direction) -> Self {
        Self {
            device,
            deadline: None,
            direction,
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

    /// The bytes that can be read without asking the system.
    fn unread(&self) -> &[u8] {
        &self.input[self.consumed..]
    }

    /// The next bytes of the file; none only at its end. If that could mean waiting for an answer,
    /// the question in `prompt` is written out first.
    #[inline]
    pub fn fill(&mut self, prompt: Option<&mut Self>) -> Result<&[u8], Errno> {
        if self.unread().is_empty() {
            self.refill(prompt)?;
        }
        Ok(self.unread())
    }

    fn prepare_to_read(&mut self, prompt: Option<&mut Self>) -> Result<(), Errno> {
        if let Some(prompt) = prompt {
            prompt.write_out_unasked();
        }
        self.write_out()?;
        if self.direction == Direction::Out {
            return Err(Errno::BADF);
        }
        Ok(())
    }

    #[cold]
    fn refill(&mut self, prompt: Option<&mut Self>) -> Result<usize, Errno> {
        self.prepare_to_read(prompt)?;
        self.input.clear();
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
    ) -> Result<(), Errno> {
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
    ) -> Result<(), Errno> {
        while limit > 0 {
            if delimiter.is_none() && limit >= BUFFER_SIZE && self.unread().is_empty() {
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
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Errno> {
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

    fn write_in_any_state(&mut self, bytes: &[u8]) -> Result<(), Errno> {
        if bytes.is_empty() {
            return Ok(());
        }
        if self.direction == Direction::In {
            return Err(Errno::BADF);
        }
        self.give_back_unread();
        let urgent = match self.buffering() {
            Buffering::None => bytes.len(),
            Buffering::Line => memchr::memrchr(b'\n', bytes).map_or(0, |index| index + 1),
            Buffering::Full => 0,
        };
        let (now, later) = bytes.split_at(urgent);
        if !now.is_empty() {
            self.queue(now)?;
            self.write_out()?;
        }
        self.queue(later)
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

    fn queue(&mut self, bytes: &[u8]) -> Result<(), Errno> {
        if bytes.len() >= BUFFER_SIZE {
            self.write_out()?;
            return self.device.write_all(bytes, self.deadline);
        }
        while !self.output().add(bytes) {
            self.write_out()?;
        }
        Ok(())
    }

    fn output(&mut self) -> &mut Pending {
        (self.output).get_or_insert_with(|| Pending::new(self.device.clone(), BUFFER_SIZE))
    }

    /// Writes what is pending. A failure is reported once, and drops those bytes, as in C.
    fn write_out(&mut self) -> Result<(), Errno> {
        self.write_out_unasked();
        self.unreported.take().map_or(Ok(()), Err)
    }

    /// Writes what is pending to keep output in order, and saves a failure for the next flush.
    pub fn write_out_unasked(&mut self) {
        if let Some(output) = self.output.as_mut().filter(|it| !it.is_empty()) {
            self.unreported = output.write_out(self.deadline).err().or(self.unreported);
        }
    }

    /// Moves the descriptor back to where the script has read to. A pipe keeps its bytes instead.
    fn give_back_unread(&mut self) {
        let unread = self.unread().len() as i64;
        if unread > 0 && self.device.seek(SeekFrom::Current(-unread)).is_ok() {
            self.consumed = self.input.len();
        }
    }

    /// Brings the descriptor up to date with what the script has read and written.
    pub fn flush(&mut self) -> Result<(), Errno> {
        self.give_back_unread();
        self.write_out()
    }

    pub fn seek(&mut self, origin: Origin, offset: i64) -> Result<u64, Errno> {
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
            Origin::Current => SeekFrom::Current(offset.checked_sub(unread).ok_or(Errno::INVAL)?),
            Origin::Start => SeekFrom::Start(offset.try_into().map_err(|_| Errno::INVAL)?),
            Origin::End => SeekFrom::End(offset),
        };
        let position = self.device.seek(target)?;
        self.consumed = self.input.len();
        Ok(position)
    }

    pub fn set_buffering(&mut self, buffering: Buffering) -> Result<(), Errno> {
        self.buffering = Some(buffering);
        self.flush()
    }

    pub fn close(mut self) -> Result<(), HostError> {
        self.write_out()?;
        // The buffer shares the descriptor.
        drop(self.output);
        if let Device::Owned(shared) = self.device
            && let Some(descriptor) = Arc::into_inner(shared)
        {
            posix::close(descriptor)?;
        }
        Ok(())
    }
}
