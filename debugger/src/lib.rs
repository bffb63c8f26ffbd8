//! The core of the Moonstep debugger.

#![forbid(unsafe_code)]
