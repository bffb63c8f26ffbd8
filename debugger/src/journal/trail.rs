//! A running digest of all changes, by which two runs can be compared past their caps.
//!
//! It is kept at *marks*: the first 16 changes, and then eight for each doubling of their number.

use serde::{Deserialize, Serialize};

use super::Change;
use super::digest::hash;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Trail {
    changes: u64,
    digest: u32,
    marks: Vec<u32>,
    /// The number of the first change that is [partial](Change::is_partial).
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
    /// Of the changes up to the first that is missing.
    pub fn of(changes: &[Change], program: &str) -> Self {
        let mut trail = Self::default();
        let unbroken = (changes.iter().zip(1..)).take_while(|(it, number)| it.number == *number);
        unbroken.for_each(|(change, _)| trail.add(change, program));
        trail
    }

    /// Takes in what is compared of a change. Two runs may spell the name of their `program` differently.
    pub fn add(&mut self, change: &Change, program: &str) {
        let file = Some(&*change.site.file).filter(|&file| file != program);
        let (line, value) = (change.site.line, change.after.likeness());
        let own = hash((file, line, change.label(), value, change.after_digest));
        // Each step can be undone, so two digests that have parted stay apart.
        self.digest = self.digest.rotate_left(5).wrapping_mul(0x9e37_79b1) ^ own as u32;
        self.changes += 1;
        if self.changes & (spacing(self.changes) - 1) == 0 {
            self.marks.push(self.digest);
        }
        if change.is_partial {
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
