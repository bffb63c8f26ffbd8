//! The Moonstep virtual machine.
