//! Bytes that a script has written and its device has yet to get.
//!
//! A process may have to end while the script's thread is stuck, in a system call or in one long
//! step. So any thread can write out every buffer, and adding to one still takes no lock:
//!
//! - The first `length` bytes of a buffer are filled, and are only read, with its lock held.
//! - Its one owner fills the bytes past `length`, and then raises that.
//! - Only the owner lowers `length`, with the lock held.

#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::collections::BTreeMap;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::time::{Duration, Instant};
use std::{ptr, slice, thread};

use super::device::Device;
use super::{HostError, lock, platform};

/// How long a disk that does not answer may keep the process from ending.
const PATIENCE: Duration = Duration::from_secs(1);

/// Every buffer that has an owner, by its address.
static BUFFERS: Mutex<BTreeMap<usize, Arc<Buffer>>> = Mutex::new(BTreeMap::new());

/// Writes out the files of every [`SystemHost`](super::SystemHost), whatever its script is doing,
/// for a thread that is about to end the process. A pipe gets only what it has room for, and
/// failures are ignored.
pub fn write_out_every_file() {
    let (done, wait) = mpsc::channel::<()>();
    // If no thread starts, the sender is dropped all the same.
    let _ = thread::Builder::new().spawn(move || {
        platform::survive_broken_pipes_in_this_thread();
        let buffers: Vec<_> = lock(&BUFFERS).values().cloned().collect();
        let (files, pipes): (Vec<_>, Vec<_>) =
            buffers.iter().partition(|it| it.device.is_regular());
        for file in files {
            let _ = file.send(&mut lock(&file.sent), None);
        }
        for pipe in pipes {
            // An owner that holds the lock is itself waiting for room.
            if let Ok(mut sent) = pipe.sent.try_lock() {
                let _ = pipe.send(&mut sent, Some(Instant::now()));
            }
        }
        drop(done);
    });
    let _ = wait.recv_timeout(PATIENCE);
}

struct Buffer {
    device: Device,
    bytes: Box<[MaybeUninit<UnsafeCell<u8>>]>,
    length: AtomicUsize,
    /// How many of the bytes the device has been given.
    sent: Mutex<usize>,
}

// SAFETY: by the module's rules, no byte is written while another thread may read it.
unsafe impl Sync for Buffer {}

impl Buffer {
    /// `sent` is this buffer's own, which shows that its lock is held.
    fn unsent<'a>(&'a self, sent: &'a MutexGuard<usize>) -> &'a [u8] {
        let length = self.length.load(Ordering::Acquire);
        // SAFETY: these bytes were filled before `length` was raised, and the lock keeps it from
        // being lowered, so nothing writes to them.
        let filled = unsafe { slice::from_raw_parts(self.bytes.as_ptr().cast::<u8>(), length) };
        &filled[**sent..]
    }

    /// After an interrupt the rest can be sent later. Any other failure drops them.
    fn send(
        &self,
        sent: &mut MutexGuard<usize>,
        deadline: Option<Instant>,
    ) -> Result<(), HostError> {
        let mut rest = self.unsent(sent);
        let count = rest.len();
        let outcome = self.device.write_all(&mut rest, deadline);
        let is_kept = outcome.is_err_and(HostError::is_interrupt);
        let kept = if is_kept { rest.len() } else { 0 };
        **sent += count - kept;
        outcome
    }
}

/// The owner of a buffer.
pub(super) struct Pending(Arc<Buffer>);

impl Pending {
    pub fn new(device: Device, capacity: usize) -> Self {
        let buffer = Arc::new(Buffer {
            device,
            bytes: Box::new_uninit_slice(capacity),
            length: AtomicUsize::new(0),
            sent: Mutex::new(0),
        });
        lock(&BUFFERS).insert(Arc::as_ptr(&buffer).addr(), Arc::clone(&buffer));
        Self(buffer)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.length.load(Ordering::Relaxed) == 0
    }

    /// Adds `bytes` if all of them fit, and says whether they did.
    #[inline]
    pub fn add(&mut self, bytes: &[u8]) -> bool {
        let length = self.0.length.load(Ordering::Relaxed);
        let end = length + bytes.len();
        let Some(room) = self.0.bytes.get(length..end) else {
            return false;
        };
        let start = UnsafeCell::raw_get(room.as_ptr().cast::<UnsafeCell<u8>>());
        // SAFETY: the room is as long as `bytes`, and is past `length`, where only the owner goes.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), start, bytes.len()) };
        self.0.length.store(end, Ordering::Release);
        true
    }

    /// Adds `bytes`, to a larger buffer if need be.
    #[cold]
    pub fn add_anyway(&mut self, bytes: &[u8]) {
        if self.add(bytes) {
            return;
        }
        let old = Arc::clone(&self.0);
        let mut sent = lock(&old.sent);
        *self = Self::new(old.device.clone(), 2 * old.bytes.len() + bytes.len());
        let moved = old.unsent(&sent);
        assert!(self.add(moved) && self.add(bytes));
        *sent += moved.len();
    }

    /// Leaves the buffer empty, unless it is interrupted.
    pub fn write_out(&mut self, deadline: Option<Instant>) -> Result<(), HostError> {
        let mut sent = lock(&self.0.sent);
        let outcome = self.0.send(&mut sent, deadline);
        if !outcome.is_err_and(HostError::is_interrupt) {
            *sent = 0;
            self.0.length.store(0, Ordering::Relaxed);
        }
        outcome
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        lock(&BUFFERS).remove(&Arc::as_ptr(&self.0).addr());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::Capture;

    #[test]
    fn each_byte_is_written_once_and_in_order_whoever_writes_it_out() {
        let capture = Capture::new();
        let mut pending = Pending::new(Device::Capture(capture.clone()), 7);
        let buffer = Arc::clone(&pending.0);
        let send = || buffer.send(&mut lock(&buffer.sent), None).unwrap();
        let bytes: Vec<u8> = (0..=255).cycle().take(30_000).collect();
        thread::scope(|scope| {
            scope.spawn(|| (0..10_000).for_each(|_| send()));
            for piece in bytes.chunks(3) {
                while !pending.add(piece) {
                    pending.write_out(None).unwrap();
                }
            }
        });
        send();
        assert_eq!(capture.take(), bytes);
        pending.write_out(None).unwrap();
        assert_eq!(capture.take(), []);
    }
}
