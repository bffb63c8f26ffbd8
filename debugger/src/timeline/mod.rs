//! Going back in time.

mod position;

pub use position::Position;
