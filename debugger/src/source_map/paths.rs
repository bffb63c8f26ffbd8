//! From the names in a map to files.
//!
//! The standard joins `sourceRoot` and a name, relative to the map. TypeScriptToLua departs from
//! it twice: its names are relative to the Lua file whatever `sourceRoot` says, and in a bundle
//! each is relative to where its module would have been written on its own. So a name has several
//! readings, and the first that is a file wins.

use std::io;
use std::path::{Path, PathBuf};

use moonstep_vm::host::os_text;
use percent_encoding::percent_decode_str;

use crate::project::canonical;

/// The most bytes of a source's name: no system opens a longer path.
const MAX_NAME: usize = 4096;

pub(super) struct Resolver<'a> {
    folder: PathBuf,
    root: &'a str,
    is_bundle: bool,
    /// The dotted name of the bundled module that the current line is in.
    module: Option<&'a [u8]>,
    module_number: usize,
}

impl<'a> Resolver<'a> {
    pub fn new(map_path: &Path, root: Option<&'a str>) -> Self {
        Self {
            folder: canonical(folder_of(map_path)),
            root: root.unwrap_or_default(),
            is_bundle: false,
            module: None,
            module_number: 0,
        }
    }

    /// Takes each generated line in turn, to keep track of a bundle's modules.
    pub fn pass_line(&mut self, line: &'a [u8]) {
        let line = line.trim_ascii_end();
        self.is_bundle |= line == b"____modules = {";
        let header = line.strip_prefix(b"[\"").filter(|_| self.is_bundle);
        if let Some(name) = header.and_then(|rest| rest.strip_suffix(b"\"] = function(...)")) {
            self.module = Some(name);
            self.module_number += 1;
        }
    }

    /// One name may mean another file whenever this changes.
    pub fn module_number(&self) -> usize {
        self.module_number
    }

    pub fn resolve(&self, name: &str) -> io::Result<PathBuf> {
        if self.root.len() + name.len() + self.module.map_or(0, <[u8]>::len) > MAX_NAME {
            let problem = format!("a source's name is longer than {MAX_NAME} bytes");
            return Err(io::Error::other(problem));
        }
        let [root, decoded_root] = spellings(self.root);
        let [name, decoded_name] = spellings(name);
        let standard = self.folder.join(decoded_root).join(decoded_name);

        let mut readings = Vec::new();
        if let Some(module) = self.module {
            let parts = module.split(|&byte| byte == b'.').map(os_text);
            let module: PathBuf = parts.collect();
            // The bundle may be anywhere below the folder that modules are written to.
            let outputs = self
                .folder
                .ancestors()
                .map(|output| output.join(folder_of(&module)));
            readings.extend(outputs.map(|folder| without_parents(&folder.join(&name))));
        }
        readings.extend([
            standard.clone(),
            self.folder.join(root).join(&name),
            self.folder.join(&name),
        ]);
        Ok(canonical(
            first_existing(&readings).unwrap_or(&without_parents(&standard)),
        ))
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub(super) fn first_existing(paths: &[PathBuf]) -> Option<&PathBuf> {
    paths.iter().find(|path| path.is_file())
}

pub(super) fn is_remote(url: &str) -> bool {
    url.contains("://") && !url.starts_with("file://")
}

/// The path of a URL as it is written, since many generators escape nothing, and then unescaped.
/// That of a URL like `webpack://app/main.ts` is taken to be relative.
pub(crate) fn spellings(url: &str) -> [PathBuf; 2] {
    let path = match url.split_once("://") {
        // On Windows, a host has a place in a path.
        Some(("file", rest))
            if cfg!(windows) && !rest.starts_with('/') && !rest.starts_with("localhost/") =>
        {
            &url["file:".len()..]
        }
        Some(("file", rest)) => rest.trim_start_matches(|character| character != '/'),
        Some((_, rest)) => rest.split_once('/').map_or(rest, |(_host, path)| path),
        None => url,
    };
    let decoded: Vec<u8> = percent_decode_str(path).collect();
    [path.as_bytes(), &decoded].map(|path| os_text(from_drive(path)).into_owned().into())
}

/// On Windows, a URL has a slash before the letter of a drive.
fn from_drive(path: &[u8]) -> &[u8] {
    match path {
        [b'/', _, b':', ..] if cfg!(windows) => &path[1..],
        _ => path,
    }
}

/// Cancels each `..` against the folder before it, which need not exist.
fn without_parents(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path {
        if part == ".." {
            result.pop();
        } else {
            result.push(part);
        }
    }
    result
}
