//! Reading a whole script through a host.

use super::{Access, FileHandle, Host, HostError, SourceError, wake};

/// A script that has been read in part.
pub(super) struct Reading {
    path: Option<Vec<u8>>,
    file: FileHandle,
    text: Vec<u8>,
}

impl Reading {
    pub fn start(
        host: &mut (impl Host + ?Sized),
        path: Option<&[u8]>,
    ) -> Result<Self, SourceError> {
        let file = path.map(|path| host.open(path, Access::Read.into()));
        Ok(Self {
            path: path.map(<[u8]>::to_vec),
            file: (file.unwrap_or(Ok(FileHandle::STDIN))).map_err(SourceError::Open)?,
            text: Vec::new(),
        })
    }

    pub fn is_of(&self, path: Option<&[u8]>) -> bool {
        self.path.as_deref() == path
    }

    /// Reads on, until there are `limit` bytes in all.
    pub fn proceed(
        &mut self,
        host: &mut (impl Host + ?Sized),
        limit: usize,
    ) -> Result<(), HostError> {
        let left = limit.saturating_sub(self.text.len());
        wake::postponed(|| host.read(self.file, left, &mut self.text))
    }

    pub fn finish(
        self,
        host: &mut (impl Host + ?Sized),
        outcome: Result<(), HostError>,
    ) -> Result<Vec<u8>, SourceError> {
        if self.path.is_some() {
            host.close(self.file).map_err(SourceError::Read)?;
        }
        outcome.map(|()| self.text).map_err(SourceError::Read)
    }
}
