//! How many bytes of each kind of long work count as one tick.

/// Copying, comparing or collecting, as the engine does in bulk.
pub const COPIED_PER_TICK: usize = 256;
/// Searching, formatting or writing out, as the library does.
pub const SCANNED_PER_TICK: usize = 64;
/// Going over them one at a time.
pub const DECODED_PER_TICK: usize = 16;
/// Compiling.
pub const COMPILED_PER_TICK: usize = 8;
