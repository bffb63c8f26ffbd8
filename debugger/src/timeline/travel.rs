//! The ways of going back.

use crate::Position;

/// A move back. A breakpoint, a watch or an error on the way ends it, as going forward, and so
/// does the start of the history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Back {
    /// To the last stop that steps into would have made.
    Into,
    /// To the start of this line, or else of the one that ran before it in the same call. From a
    /// function's first statement, as [`Out`](Self::Out).
    Over,
    /// To the start of the statement that called a frame.
    Out {
        /// Its number; 0 is the innermost.
        frame: usize,
    },
    /// To a breakpoint.
    Continue,
}

/// A way to another moment of the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Travel {
    /// A move back.
    Back(Back),
    /// To a position, earlier or later, that the program has passed. From one that is no moment of
    /// the run, it goes on to the next statement.
    Goto(Position),
    /// To the last write of a variable or field. The same expression again goes to the write before
    /// that, whatever it would mean there.
    Why {
        /// The frame that it is read in.
        frame: usize,
        /// Such as `total` or `order.price`.
        expression: String,
    },
}
