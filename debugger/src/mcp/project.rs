//! The folder that a run is in, and the files in it that a call may name.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Refusal;
use crate::project::{OWN_FOLDER, canonical, check_folder};
use crate::text::printable;

/// The most entries that a search for a file looks at.
const MAX_SEARCHED: usize = 200_000;

/// The most files that a refusal lists.
const MAX_LISTED: usize = 10;

/// A canonical path of a folder.
#[derive(Clone, PartialEq, Eq)]
pub struct Project(PathBuf);

fn shown(path: &Path) -> String {
    printable(path.as_os_str().as_encoded_bytes())
}

fn listed(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().take(MAX_LISTED).map(|it| shown(it)).collect();
    match paths.len() - names.len() {
        0 => names.join(", "),
        more => format!("{}, and {more} more", names.join(", ")),
    }
}

impl Project {
    /// By default, the working directory.
    pub fn open(folder: Option<&Path>) -> Result<Self, Refusal> {
        let folder = folder.unwrap_or(Path::new("."));
        let root = check_folder(folder).and_then(|()| dunce::canonicalize(folder));
        root.map(Self).map_err(|error| {
            let folder = shown(folder);
            format!("projectDir: cannot work in '{folder}': {error}; give the path of a folder")
        })
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    /// Where a path leads, unless that is out of the project.
    fn resolve(&self, path: &Path) -> Result<PathBuf, Refusal> {
        let resolved = canonical(&self.0.join(path));
        let climbs = resolved.iter().any(|part| part == "..");
        if resolved.starts_with(&self.0) && !climbs {
            return Ok(resolved);
        }
        Err(format!(
            "'{}' is outside projectDir, {}; give a file within that, or another projectDir",
            shown(path),
            shown(&self.0)
        ))
    }

    /// A path among our own files, which no link may lead out of the project.
    pub fn own(&self, path: impl AsRef<Path>) -> Result<PathBuf, Refusal> {
        self.resolve(&Path::new(OWN_FOLDER).join(path))
    }

    /// The canonical path of a file that exists.
    pub fn file(&self, path: &Path) -> Result<PathBuf, Refusal> {
        let resolved = self.resolve(path)?;
        if resolved.is_file() {
            Ok(resolved)
        } else {
            Err(self.no_such_file(path))
        }
    }

    /// The same for a path that may be only the end of one file's.
    pub fn source(&self, path: &Path) -> Result<PathBuf, Refusal> {
        let resolved = self.resolve(path)?;
        if resolved.is_file() {
            return Ok(resolved);
        }
        let mut found: Vec<_> = self.files().filter(|file| file.ends_with(path)).collect();
        found.sort();
        match &found[..] {
            [] => Err(self.no_such_file(path)),
            [only] => self.file(only),
            _ => Err(format!(
                "several files are called '{}'; give one of: {}",
                shown(path),
                listed(&found)
            )),
        }
    }

    /// A path as from the project's folder, if it is within that.
    pub fn name(&self, path: &Path) -> String {
        shown(path.strip_prefix(&self.0).unwrap_or(path))
    }

    fn no_such_file(&self, path: &Path) -> Refusal {
        let name = |path: &Path| shown(Path::new(path.file_name().unwrap_or_default()));
        let kind = path.extension().unwrap_or("lua".as_ref());
        let mut others: Vec<_> = self
            .files()
            .filter(|file| file.extension().is_some_and(|it| it == kind || it == "lua"))
            .collect();
        let wanted = name(path);
        others.sort_by_cached_key(|file| (strsim::levenshtein(&name(file), &wanted), file.clone()));
        let missing = format!("there is no file '{}' in {}", shown(path), shown(&self.0));
        if others.is_empty() {
            format!("{missing}, nor any Lua file; is that the right projectDir?")
        } else {
            format!("{missing}; the nearest are: {}", listed(&others))
        }
    }

    /// Relative paths. Hidden folders and those of other languages' tools are passed over.
    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let is_searched = |entry: &DirEntry| {
            let name = entry.file_name().as_encoded_bytes();
            let is_aside = name.starts_with(b".") || name == b"node_modules";
            let is_cache = || entry.path().join("CACHEDIR.TAG").exists();
            entry.depth() == 0 || !(entry.file_type().is_dir() && (is_aside || is_cache()))
        };
        let entries = WalkDir::new(&self.0).into_iter().filter_entry(is_searched);
        entries
            .take(MAX_SEARCHED)
            .flatten()
            .filter(|entry| !entry.file_type().is_dir())
            .filter_map(|entry| Some(entry.path().strip_prefix(&self.0).ok()?.to_owned()))
    }
}
