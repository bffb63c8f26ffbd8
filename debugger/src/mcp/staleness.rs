//! Noticing that a source has been edited since the program loaded it.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::worker::any_path;
use crate::{bounded_file, platform, source_map};

/// Two edits this far apart give a file different times, on any file system.
const SETTLING_TIME: Duration = Duration::from_secs(2);

/// A file as it was when it was loaded.
#[derive(Serialize, Deserialize)]
pub struct LoadedFile {
    #[serde(with = "any_path")]
    path: PathBuf,
    digest: u64,
    /// While the file has this stamp, it need not be read again.
    #[serde(skip)]
    trusted: Option<[i64; 3]>,
}

fn digest(path: &Path) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    hasher.write(&bounded_file::read(path, source_map::MAX_BYTES).ok()?);
    Some(hasher.finish())
}

impl LoadedFile {
    /// Nothing if the file cannot be read: a chunk may give itself any name.
    pub fn read(path: &Path) -> Option<Self> {
        Some(Self {
            digest: digest(path)?,
            path: path.to_owned(),
            trusted: None,
        })
    }

    pub fn path(&self) -> PathBuf {
        self.path.clone()
    }

    /// Whether it now has other contents, or has gone from `project`. Elsewhere, a file that has
    /// gone was the program's own temporary one.
    pub fn is_edited(&mut self, project: &Path) -> bool {
        let path = self.path();
        let Ok(metadata) = path.metadata() else {
            return path.starts_with(project);
        };
        let stamp = platform::stamp(&metadata);
        if stamp.is_some() && self.trusted == stamp {
            return false;
        }
        let age = metadata.modified().ok().and_then(|at| at.elapsed().ok());
        let is_edited = digest(&path) != Some(self.digest);
        self.trusted = stamp.filter(|_| !is_edited && age > Some(SETTLING_TIME));
        is_edited
    }
}
