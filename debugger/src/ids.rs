//! The numbers by which users name things.

/// A breakpoint's number. They count from 1, and none is used twice. Watches have them too.
pub type BreakpointId = u32;

/// A display's number. They count from 1, and none is used twice.
pub type DisplayId = u32;

/// A coroutine's number, which it keeps for the whole run. The main thread is 0, and the others
/// count from 1 in the order in which the debugger first shows them.
pub type CoroutineNumber = u64;
