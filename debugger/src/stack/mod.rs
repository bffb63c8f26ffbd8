//! Frames and coroutines, and what a name means in them.

pub mod coroutines;
pub mod frames;
pub mod provenance;
pub mod scope;
