//! Standard output, standard error and the exit status.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{self, Diagnostic, Error, Severity, Warnings};
use poolctl_base::{limits, text};

use crate::report;

pub const ERROR: u8 = 2;

/// What a pipe takes in one write.
const PIPE_BYTES: usize = 64 << 10;

/// A report's format.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// A report's format, where it can be Markdown too.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RichFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

impl From<Format> for RichFormat {
    fn from(format: Format) -> Self {
        if format == Format::Json { Self::Json } else { Self::Text }
    }
}

/// What a command leaves for standard output. Nothing is printed until the command has succeeded.
#[derive(Default)]
pub struct Outcome {
    /// A large render stays in pieces, as joining them would double its memory.
    pieces: Vec<String>,
    /// It has colours, which go where they are not wanted.
    styled: bool,
    /// A difference was found, or a change denied.
    flagged: bool,
}

impl Outcome {
    pub fn exact(text: String) -> Self {
        Self::of_pieces(vec![text])
    }

    pub fn of_pieces(pieces: Vec<String>) -> Self {
        Self { pieces, ..Self::default() }
    }

    pub fn styled(text: String) -> Self {
        Self { styled: true, ..Self::exact(text::inert(&text)) }
    }

    pub fn is_flagged(&self) -> bool {
        self.flagged
    }

    pub fn flagged_if(self, flagged: bool) -> Self {
        Self { flagged, ..self }
    }
}

/// Opens a log to append to. A new one is for its owner alone, since it describes a cluster.
fn open_log(path: &Path) -> Option<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path).ok()
}

/// Standard error, and the warnings that wait to be shown on it.
pub struct Ui {
    pub warnings: Warnings,
    pub strict: bool,
    /// Where messages go besides standard error.
    copies: Vec<File>,
}

impl Ui {
    pub fn new(post_rendering: bool) -> Self {
        let mut copies = Vec::new();
        copies.extend(std::env::var_os("POOLCTL_LOG").and_then(|path| open_log(Path::new(&path))));
        // Helm 4 throws a post-renderer's standard error away.
        if post_rendering
            && !std::io::stderr().is_terminal()
            && let Some(folder) = std::env::var_os("HELM_PLUGIN_DIR").map(PathBuf::from)
        {
            // The log is made anew, since one that an earlier release left may be open to others.
            let log = folder.join("last-run.log");
            let _ = std::fs::remove_file(&log);
            copies.extend(open_log(&log));
            copies.extend(File::options().write(true).open("/dev/tty"));
        }
        Self { warnings: Vec::new(), strict: false, copies }
    }

    /// Writes a line to standard error. There is nowhere to report a failure to do so.
    pub fn say(&mut self, line: &str) {
        let line = &text::inert(line);
        let _ = writeln!(anstream::stderr(), "{line}");
        for copy in &mut self.copies {
            let _ = writeln!(copy, "{}", anstream::adapter::strip_str(line));
        }
    }

    /// Shows the warnings so far, or under `--strict` fails with them. Call it before any write.
    pub fn settle(&mut self) -> diagnostic::Result<()> {
        let warnings = std::mem::take(&mut self.warnings);
        if self.strict {
            return diagnostic::none(
                warnings.into_iter().map(|found| Diagnostic { severity: Severity::Error, ..found }).collect(),
            );
        }
        self.show(warnings, "warning");
        Ok(())
    }

    fn show(&mut self, mut found: Vec<Diagnostic>, noun: &str) {
        // A value that several pools or releases share is read once for each.
        let mut seen = HashSet::new();
        found.retain(|one| {
            let place = one.span.as_ref().map(|span| (span.source.name.clone(), span.mark.start));
            seen.insert((one.message.clone(), place.ok_or_else(|| one.key.clone())))
        });
        for one in found.iter().take(limits::MESSAGES) {
            self.say(&(report::diagnostics::show(one) + "\n"));
        }
        if found.len() > limits::MESSAGES {
            self.say(&format!("and {}", text::count(found.len() - limits::MESSAGES, &format!("more {noun}"))));
        }
    }

    /// Prints what a command gave, and maps it to the exit status.
    pub fn finish(&mut self, result: anyhow::Result<Outcome>) -> u8 {
        let mut errors = self.settle().err().map(|error| error.0).unwrap_or_default();
        match result.map_err(anyhow::Error::downcast::<Error>) {
            Ok(outcome) if errors.is_empty() => match print(&outcome) {
                Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                    errors.push(Diagnostic::error(format!("cannot write the output: {error}")))
                }
                _ => return outcome.flagged.into(),
            },
            Ok(_) => {}
            Err(Ok(error)) => errors.extend(error.0),
            Err(Err(other)) => errors.push(Diagnostic::error(format!("{other:#}"))),
        }
        self.show(errors, "error");
        ERROR
    }
}

fn print(outcome: &Outcome) -> std::io::Result<()> {
    let out: Box<dyn Write> =
        if outcome.styled { Box::new(anstream::stdout().lock()) } else { Box::new(std::io::stdout().lock()) };
    let mut out = BufWriter::with_capacity(PIPE_BYTES, out);
    for piece in &outcome.pieces {
        out.write_all(piece.as_bytes())?;
    }
    out.flush()
}
