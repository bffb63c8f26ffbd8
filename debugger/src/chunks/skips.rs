//! The sources that steps pass through without stopping.

use std::path::{MAIN_SEPARATOR, Path};

use glob::{MatchOptions, Pattern};

use super::view::{Line, View};
use crate::source::{Source, from_working_directory};
use crate::{Error, printable};

/// The most bytes in a glob.
const MAX_LENGTH: usize = 4096;

#[derive(Default)]
pub(crate) struct Skips(Vec<(String, Pattern)>);

impl Skips {
    pub fn add(&mut self, glob: &str) -> Result<(), Error> {
        let invalid =
            |problem| Error::Invalid(format!("bad glob '{}': {problem}", printable(glob)));
        if glob.is_empty() || glob.len() > MAX_LENGTH {
            return Err(invalid("it is empty or too long"));
        }
        // The crate would take the braces for a part of a name, and so match nothing.
        let braced = glob
            .split('{')
            .skip(1)
            .filter_map(|rest| rest.split_once('}'));
        if braced.map(|(within, _)| within).any(|it| it.contains(',')) {
            return Err(invalid("write one glob for each of the choices in braces"));
        }
        let portable = glob.replace(MAIN_SEPARATOR, "/");
        let bare = portable.trim_start_matches("./").trim_end_matches('/');
        let pattern = Pattern::new(bare).map_err(|error| invalid(error.msg))?;
        self.remove(glob);
        self.0.push((glob.to_owned(), pattern));
        Ok(())
    }

    /// Says whether there was such a glob.
    pub fn remove(&mut self, glob: &str) -> bool {
        self.0.extract_if(.., |(known, _)| known == glob).count() > 0
    }

    pub fn globs(&self) -> Vec<String> {
        self.0.iter().map(|(glob, _)| printable(glob)).collect()
    }

    /// Whether one of a view's sources is skipped. A generated file takes its originals with it.
    pub fn cover(&self, view: &View, source: usize) -> bool {
        let is_skipped = |index: usize| {
            let mut verdicts = view.skipped.borrow_mut();
            *(verdicts.entry(index)).or_insert_with(|| self.matches(&view.sources[index]))
        };
        !self.0.is_empty() && (is_skipped(Line::OWN) || is_skipped(source))
    }

    /// A glob stands for a file or a directory, at any depth below the working directory. Only
    /// `**` crosses folders.
    fn matches(&self, source: &Source) -> bool {
        let options = MatchOptions {
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        let matches = |path: &Path| {
            self.0
                .iter()
                .any(|(_, pattern)| pattern.matches_path_with(path, options))
        };
        let matches_tail = |path: &Path| {
            let mut parts = path.iter();
            std::iter::from_fn(|| Some(parts.as_path()).filter(|_| parts.next().is_some()))
                .any(matches)
        };
        let Some(path) = source.path() else {
            return self
                .0
                .iter()
                .any(|(_, pattern)| pattern.matches(source.name()));
        };
        let near = [from_working_directory(path), Path::new(source.name())];
        near.iter()
            .flat_map(|path| path.ancestors())
            .any(matches_tail)
            || self.0.iter().any(|(glob, pattern)| {
                Path::new(glob).has_root()
                    && path
                        .ancestors()
                        .any(|path| pattern.matches_path_with(path, options))
            })
    }
}
