//! The ways in which a replay can go wrong.

use std::fmt;

use super::call::Call;

/// How a replay has differed from the run that was logged, which is a fault of Moonstep's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Departure(pub(super) Difference);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Difference {
    OtherCall { made: Call, logged: Call },
    OtherArguments(Call),
    ExtraCall(Call),
    OtherCursor,
}

impl fmt::Display for Departure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the replay ")?;
        match self.0 {
            Difference::OtherCall { made, logged } => write!(
                formatter,
                "called `{made:?}` where the run called `{logged:?}`"
            ),
            Difference::OtherArguments(call) => write!(
                formatter,
                "called `{call:?}` with other arguments than the run"
            ),
            Difference::ExtraCall(call) => {
                write!(formatter, "called `{call:?}` after the run's last call")
            }
            Difference::OtherCursor => formatter.write_str("made other calls than the run"),
        }
    }
}

impl std::error::Error for Departure {}
