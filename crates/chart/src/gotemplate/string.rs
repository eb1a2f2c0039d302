//! Go's string: immutable bytes that need not be UTF-8.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

use poolctl_base::diagnostic::Result;

use super::budget;

/// Most keys and words fit in this many bytes, and then need no allocation.
const INLINE: usize = 22;

/// A string that is cheap to clone and may be shared between threads.
#[derive(Clone)]
pub struct Str(Storage);

/// Where a string's bytes are.
#[derive(Clone)]
enum Storage {
    Inline {
        length: u8,
        bytes: [u8; INLINE],
    },
    Shared(Arc<Counted>),
    /// The contents of a file, which is read when they are first looked at.
    Later(Arc<FileContents>),
}

/// A value that is worked out when it is first wanted.
pub type Later<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

/// A chart's file, which is read when a template first wants it.
struct FileContents {
    read: Later<Result<Vec<u8>>>,
    was_wanted: AtomicBool,
}

impl FileContents {
    #[cold]
    fn bytes(&self) -> &[u8] {
        self.was_wanted.store(true, Relaxed);
        self.read.as_deref().unwrap_or_default()
    }
}

/// Bytes that count against the limit on memory until they are dropped.
struct Counted(Box<[u8]>);

impl Drop for Counted {
    fn drop(&mut self) {
        budget::release(self.0.len());
    }
}

impl Str {
    /// What `read` gives. If that fails the string is empty, and [`Str::check`] says so.
    pub fn later(read: impl FnOnce() -> Result<Vec<u8>> + Send + 'static) -> Self {
        Self(Storage::Later(Arc::new(FileContents { read: LazyLock::new(Box::new(read)), was_wanted: false.into() })))
    }

    pub fn check(&self) -> Result<()> {
        match &self.0 {
            Storage::Later(contents) if contents.was_wanted.load(Relaxed) => {
                contents.read.as_ref().map(drop).map_err(Clone::clone)
            }
            _ => Ok(()),
        }
    }

    /// The text, with U+FFFD in place of whatever is not UTF-8.
    pub fn lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self)
    }
}

impl Default for Str {
    fn default() -> Self {
        Self(Storage::Inline { length: 0, bytes: [0; INLINE] })
    }
}

impl Deref for Str {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Storage::Inline { length, bytes } => &bytes[..usize::from(*length)],
            Storage::Shared(counted) => &counted.0,
            Storage::Later(contents) => contents.bytes(),
        }
    }
}

impl From<&[u8]> for Str {
    fn from(text: &[u8]) -> Self {
        if text.len() > INLINE {
            return text.to_vec().into();
        }
        let mut bytes = [0; INLINE];
        bytes[..text.len()].copy_from_slice(text);
        Self(Storage::Inline { length: text.len() as u8, bytes })
    }
}

impl From<Vec<u8>> for Str {
    fn from(text: Vec<u8>) -> Self {
        if text.len() <= INLINE {
            return text.as_slice().into();
        }
        budget::take(text.len());
        Self(Storage::Shared(Arc::new(Counted(text.into()))))
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<String> for Str {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl PartialEq for Str {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Str {}

impl PartialOrd for Str {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Str {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl Hash for Str {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lossy().fmt(f)
    }
}

/// The characters of `text` as Go reads them: each byte that is not UTF-8 is one U+FFFD.
pub fn runes(text: &[u8]) -> impl Iterator<Item = char> {
    text.utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER)))
}

/// The first character of `text` as Go reads it, and the bytes that it takes.
pub fn first_rune(text: &[u8]) -> Option<(char, usize)> {
    let chunk = text[..text.len().min(4)].utf8_chunks().next()?;
    Some(chunk.valid().chars().next().map_or((char::REPLACEMENT_CHARACTER, 1), |c| (c, c.len_utf8())))
}

/// Appends `c` as UTF-8.
pub fn push_rune(out: &mut Vec<u8>, c: char) {
    out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
}
