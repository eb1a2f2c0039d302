//! The text of the files that `generate` writes, and how it knows them again.

use std::io::{ErrorKind, Read};
use std::path::Path;

use poolctl_base::diagnostic::Result;
use poolctl_base::{encoding, text};
use poolctl_planner::k8s::{self, GENERATED, Rendered};

use crate::sources::disk;

/// A file's first line. It names the file within the output folder, and `poolctl.yaml` as seen from
/// there, so that neither a copy nor another configuration's file is ever taken for ours.
pub fn heading(path: &str, config: &str) -> String {
    format!("{GENERATED} as {path} from {}. Do not edit.", text::visible(config).replace('\n', "\\n"))
}

pub fn text(heading: &str, objects: &[Rendered]) -> String {
    let stream = k8s::print(objects);
    let mut text = String::with_capacity(stream.len() + 200);
    // Names are hashed by now, so the line of spaces that whitespace hooks would strip can go.
    for line in [heading].into_iter().chain(stream.trim_end().lines()) {
        text.push_str(line.trim_ascii_end());
        text.push('\n');
    }
    text
}

/// Whether a file is one that we wrote, or began to. Only its first line counts, as any other may quote ours.
pub fn is_ours(contents: &[u8]) -> bool {
    let text = encoding::lossy(contents);
    let start = format!("{GENERATED} as ");
    text.starts_with(&start) || start.starts_with(text.trim())
}

/// A file's contents; none if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Ok(contents) => Ok(Some(contents)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(disk::failure("read", path, error)),
    }
}

pub fn starts_with(path: &Path, heading: &str) -> bool {
    if !path.is_file() {
        return false;
    }
    let mut start = vec![0; heading.len()];
    let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == heading.as_bytes()
}
