//! The templates of one chart, each parsed at most once.

use std::sync::{Arc, LazyLock, OnceLock};
use std::thread;

use poolctl_base::diagnostic::Result;
use poolctl_base::encoding;
use poolctl_base::source::{Source, SourceKind};

use super::ChartFile;
use crate::gotemplate::{Later, ParsedFile};

/// Fewer templates than this are parsed before a thread could start.
pub const MANY_TEMPLATES: usize = 80;

/// The files under one chart's `templates/`. Where there are many, another thread frees them.
pub struct TemplateFiles {
    list: Arc<[TemplateFile]>,
}

/// A file under `templates/`. Helm never parses those of a disabled subchart.
pub struct TemplateFile {
    pub path: String,
    source: Later<Result<Arc<Source>>>,
    parsed: OnceLock<Result<Arc<ParsedFile>>>,
}

impl TemplateFiles {
    pub(super) fn new(list: Vec<TemplateFile>) -> Self {
        Self { list: list.into() }
    }

    /// Has another thread parse them, if there are many. A render starts from the last one, so the two meet in the
    /// middle, and it does them all if no thread starts.
    pub(super) fn parse_ahead(&self) {
        if self.list.len() >= MANY_TEMPLATES {
            let shared = self.list.clone();
            let _ = thread::Builder::new().spawn(move || shared.iter().for_each(|template| drop(template.parsed())));
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &TemplateFile> {
        self.list.iter()
    }
}

impl Drop for TemplateFiles {
    fn drop(&mut self) {
        if self.list.len() >= MANY_TEMPLATES {
            let list = std::mem::take(&mut self.list);
            let _ = thread::Builder::new().spawn(move || drop(list));
        }
    }
}

impl TemplateFile {
    pub(super) fn new(location: &str, file: ChartFile) -> Self {
        let name = file.name(location);
        let read = move || {
            let text = encoding::utf8(&name, file.contents.into_bytes()?)?;
            Ok(Source::new(name, text, SourceKind::Values))
        };
        Self { path: file.path, source: LazyLock::new(Box::new(read)), parsed: OnceLock::new() }
    }

    pub fn source(&self) -> Result<Arc<Source>> {
        self.source.clone()
    }

    pub fn parsed(&self) -> Result<Arc<ParsedFile>> {
        self.parsed.get_or_init(|| ParsedFile::parse(self.source()?).map(Arc::new)).clone()
    }

    /// A file whose name starts with `_` only defines templates for others.
    pub fn is_partial(&self) -> bool {
        self.path.rsplit('/').next().is_some_and(|name| name.starts_with('_'))
    }
}
