//! Finding the map of a Lua file.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use data_url::DataUrl;

use super::paths::{first_existing, folder_of, is_remote, spellings};
use super::{Error, MAX_BYTES};
use crate::bounded_file;

pub(super) struct Found {
    /// The file that holds the map: the Lua file itself, if it is inline.
    pub path: PathBuf,
    pub json: Vec<u8>,
}

pub(super) fn find(path: &Path, text: &[u8]) -> Result<Option<Found>, Error> {
    let url = url_in_comment(text);
    let (path, json) = match url {
        Some(url) if url.starts_with("data:") => (path.to_owned(), inline(url)),
        Some(url) if !is_remote(url) => {
            let candidates = spellings(url).map(|name| folder_of(path).join(name));
            let path = first_existing(&candidates).unwrap_or(&candidates[0]);
            (path.clone(), bounded_file::read(path, MAX_BYTES))
        }
        _ => {
            let sibling = path.with_added_extension("map");
            let json = bounded_file::read(&sibling, MAX_BYTES);
            if json.as_ref().is_err_and(is_absent) {
                let Some(url) = url else { return Ok(None) };
                let problem = format!(
                    "{url} is not a local file; save it as {}",
                    sibling.display()
                );
                return Err(Error::in_map(path, problem));
            }
            (sibling, json)
        }
    };
    let json = json.map_err(|problem| Error::in_map(&path, problem))?;
    Ok(Some(Found { path, json }))
}

/// A chunk's name need not be that of a file, nor even a possible one.
fn is_absent(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(
        error.kind(),
        NotFound | NotADirectory | InvalidFilename | InvalidInput
    )
}

/// Only the comments that close the file count: earlier, the same words may be in a string.
fn url_in_comment(text: &[u8]) -> Option<&str> {
    let lines = text.rsplit(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let comments = lines
        .filter(|line| !line.is_empty())
        .map_while(|line| line.strip_prefix(b"--"));
    comments
        .filter_map(|comment| str::from_utf8(comment).ok())
        .find_map(|comment| {
            let words = comment.trim_start_matches(['#', '@', '/', ' ']);
            words.strip_prefix("sourceMappingURL=")
        })
}

fn inline(url: &str) -> io::Result<Vec<u8>> {
    bounded_file::check_size(url.len() as u64, MAX_BYTES)?;
    let url = DataUrl::process(url).map_err(io::Error::other)?;
    let decoded = url
        .decode_to_vec()
        .map_err(|_| io::Error::other("its base64 is damaged"))?;
    Ok(decoded.0)
}
