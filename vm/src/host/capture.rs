//! Output that is kept in memory.

use std::sync::{Arc, Mutex, MutexGuard};

/// A buffer that collects a script's output. Clones share the buffer.
#[derive(Clone, Debug, Default)]
pub struct Capture(Arc<Mutex<Vec<u8>>>);

impl Capture {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Removes and returns everything written so far.
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.bytes())
    }

    pub(super) fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        super::lock(&self.0)
    }
}
