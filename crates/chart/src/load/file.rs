//! One file of a chart. A large one is read only when it is needed.

use poolctl_base::diagnostic::Result;

use crate::gotemplate::Str;

/// One file, by its path from the chart's root with `/` between names.
pub struct ChartFile {
    pub path: String,
    pub(super) contents: Contents,
}

/// A file's bytes, or the way to read them.
pub enum Contents {
    Read(Vec<u8>),
    /// Most of a large chart's bytes are definitions and documents that no template reads.
    Unread(Box<dyn FnOnce() -> Result<Vec<u8>> + Send>),
}

impl ChartFile {
    pub fn new(path: String, contents: Contents) -> Self {
        Self { path, contents }
    }

    pub(super) fn name(&self, location: &str) -> String {
        format!("{location}/{}", self.path)
    }
}

impl Contents {
    /// The bytes as they are stored.
    pub fn read(self) -> Result<Vec<u8>> {
        match self {
            Self::Read(bytes) => Ok(bytes),
            Self::Unread(read) => read(),
        }
    }

    /// The bytes as Helm loads them.
    pub(super) fn into_bytes(self) -> Result<Vec<u8>> {
        let mut bytes = self.read()?;
        // Helm drops a byte order mark from every file, whatever it holds.
        if bytes.starts_with(b"\xEF\xBB\xBF") {
            bytes.drain(..3);
        }
        Ok(bytes)
    }

    /// What `.Files` gives for it.
    pub(super) fn into_string(self) -> Result<Str> {
        match self {
            Self::Read(_) => Ok(self.into_bytes()?.into()),
            Self::Unread(_) => Ok(Str::later(|| self.into_bytes())),
        }
    }
}
