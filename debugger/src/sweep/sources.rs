//! The files that a run may read while another's process goes on.
//!
//! Every run reads its code, so if that had to wait for a process, none could be beside one. A
//! process seldom changes code, so runs go ahead, and are checked before they have any effect.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Nothing for a file that is not there.
type Stamp = Option<(u64, Option<SystemTime>, Option<SystemTime>)>;

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.len(), file.modified().ok(), file.created().ok()))
}

/// Those that were loaded before the first process, and have not changed since.
#[derive(Default)]
pub(super) struct Sources {
    stamps: BTreeMap<PathBuf, Stamp>,
    /// Whether any process has been started.
    pub may_change: bool,
}

impl Sources {
    fn is_unchanged(&self, path: &Path) -> bool {
        self.stamps.get(path).is_some_and(|it| *it == stamp(path))
    }

    /// Whether a file that is about to be loaded is one of them.
    pub fn admit(&mut self, path: &Path) -> bool {
        if !self.may_change {
            self.stamps.insert(path.to_owned(), stamp(path));
        } else if !self.is_unchanged(path) {
            self.stamps.remove(path);
            return false;
        }
        true
    }

    pub fn has_any_changed(&self, paths: &BTreeSet<PathBuf>) -> bool {
        self.may_change && !paths.iter().all(|path| self.is_unchanged(path))
    }

    /// A file that one process has made must not seem untouched while a later one has removed it.
    pub fn drop_changed(&mut self) {
        if self.may_change {
            self.stamps.retain(|path, known| *known == stamp(path));
        }
    }
}
