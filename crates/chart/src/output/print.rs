//! The text that `helm template` prints, and the files that it writes.

use indexmap::IndexMap;
use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;

use super::{Document, Role, split};
use crate::pattern::Pattern;

/// Which documents to show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection {
    pub no_hooks: bool,
    pub skip_tests: bool,
}

impl Selection {
    pub fn includes(self, document: &Document) -> bool {
        match document.role {
            Role::Definition | Role::Resource => true,
            Role::Hook => !self.no_hooks,
            Role::Test => !self.no_hooks && !self.skip_tests,
        }
    }

    /// The whole stream.
    pub fn print(self, documents: &[Document]) -> String {
        let shown = documents.iter().filter(|document| self.includes(document));
        let mut stream = String::with_capacity(shown.clone().map(|document| document.range.len() + 100).sum());
        for document in shown.clone().filter(|document| !document.is_hook()) {
            append(&mut stream, document);
        }
        stream.truncate(stream.trim_end().len());
        stream.push('\n');
        for hook in shown.filter(|document| document.is_hook()) {
            append(&mut stream, hook);
        }
        stream
    }

    /// The documents of the files that `patterns` name, as `--show-only` prints them.
    pub fn print_only(self, documents: &[Document], patterns: &[String]) -> Result<String> {
        // Helm cuts the finished stream again, and goes by the comments in it.
        let stream = self.print(documents);
        let helm = documents.first().map(|document| document.printed.helm).unwrap_or_default();
        let pieces = split::documents(&stream, helm).into_iter().map(|range| &stream[range]);
        let named: Vec<(&str, &str)> = pieces.filter_map(|piece| Some((source_file(piece)?, piece))).collect();
        let mut shown = String::new();
        for wanted in patterns {
            let before = shown.len();
            let pattern = Pattern::shell(wanted);
            for (file, piece) in &named {
                if pattern.as_ref().is_some_and(|pattern| pattern.matches(file)) {
                    shown.extend(["---\n", piece, "\n"]);
                }
            }
            if shown.len() == before {
                let error = Diagnostic::error(format!("could not find template {} in chart", text::brief(wanted)));
                let near = text::did_you_mean(wanted, named.iter().map(|(file, _)| *file));
                return Err(error.maybe_help(near).help("a template that prints nothing is not found either").into());
            }
        }
        Ok(shown)
    }

    /// The text of each file under `--output-dir`, by its path there. CRDs stay outside a release's folder.
    pub fn files(self, documents: &[Document], release_folder: Option<&str>) -> IndexMap<String, String> {
        let mut files: IndexMap<String, String> = IndexMap::new();
        for document in documents.iter().filter(|document| self.includes(document)) {
            let path = match release_folder {
                Some(folder) if document.role != Role::Definition => format!("{folder}/{}", document.path()),
                _ => document.path().to_owned(),
            };
            append(files.entry(path).or_default(), document);
        }
        files
    }
}

fn append(stream: &mut String, document: &Document) {
    stream.extend(["---\n# Source: ", document.path(), "\n", document.text(), "\n"]);
}

/// The path in the first `# Source:` comment, without the chart's name.
fn source_file(piece: &str) -> Option<&str> {
    let (_, path) = piece.split_once("# Source: ")?;
    path.split_once('/')?.1.split('\n').next()
}
