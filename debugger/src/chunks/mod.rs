//! Loaded code as the user sees it: its lines, where it can stop, and what steps pass over.

pub mod skips;
pub mod stop_points;
pub mod view;
