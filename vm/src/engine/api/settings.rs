//! The state that the library keeps in the machine.

use super::Context;

impl Context {
    pub(crate) fn seed(&self) -> u64 {
        self.machine().seed
    }

    /// Works on the state of `math.random`.
    #[inline]
    pub(crate) fn with_random<T>(&self, action: impl FnOnce(&mut [u64; 4]) -> T) -> T {
        let mut state = self.machine().random;
        let result = action(&mut state);
        self.machine().random = state;
        result
    }

    pub(crate) fn set_warnings(&self, are_on: bool) {
        self.machine().are_warnings_on = are_on;
    }

    pub(crate) fn warn(&self, message: &[u8]) {
        self.machine().warn(message);
    }
}
