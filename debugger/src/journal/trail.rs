//! A running digest of all changes, by which two runs can be compared past their caps.
//!
//! It is kept at *marks*: the first 16 changes, and then eight for each doubling of their number.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Trail {
    changes: u64,
    digest: u32,
    marks: Vec<u32>,
    /// The number of the first change that is [partial](super::Change::is_partial).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_partial: Option<u64>,
}

/// How far two runs are alike.
#[derive(Clone, Copy, Default)]
pub(super) struct Agreement {
    /// All changes up to this one agree.
    pub through: u64,
    /// A later one, up to this, does not.
    pub broken_by: Option<u64>,
}

/// How far apart the marks are around a change.
fn spacing(number: u64) -> u64 {
    1 << number.ilog2().saturating_sub(3)
}

impl Trail {
    /// Takes in the digest of one more change.
    pub fn add(&mut self, own: u64, is_partial: bool) {
        // Each step can be undone, so two digests that have parted stay apart.
        self.digest = self.digest.rotate_left(5).wrapping_mul(0x9e37_79b1) ^ own as u32;
        self.changes += 1;
        if self.changes & (spacing(self.changes) - 1) == 0 {
            self.marks.push(self.digest);
        }
        if is_partial {
            self.first_partial.get_or_insert(self.changes);
        }
    }

    pub fn agreement(&self, other: &Self) -> Agreement {
        let numbers = std::iter::successors(Some(1u64), |&it| it.checked_add(spacing(it)));
        let marks = numbers.zip(self.marks.iter().zip(&other.marks));
        let last = (self.changes == other.changes)
            .then_some((self.changes, (&self.digest, &other.digest)));
        let mut agreement = Agreement::default();
        for (number, (own, other)) in marks.chain(last) {
            if own != other {
                agreement.broken_by = Some(number);
                break;
            }
            agreement.through = number;
        }
        agreement
    }
}
