//! What differs between two versions of a chart, in pieces that can be undone one at a time.

use std::sync::Arc;

use poolctl_base::diagnostic::Result;
use poolctl_base::source::{Mark, Source, Span};
use poolctl_base::yaml::{FieldPath, Node, diff};

use super::gotemplate::ParsedFile;
use super::load::TemplateFile;
use super::{Chart, Install, Output};

/// One change between two versions of a chart: a run of a template's lines, or a default.
pub struct Edit {
    /// Where it is in the new chart.
    pub span: Span,
    undoing: Undoing,
}

/// What takes an edit back.
enum Undoing {
    /// These bytes of the new template were that text.
    Lines {
        range: std::ops::Range<usize>,
        old: String,
    },
    Default {
        path: FieldPath,
        old: Node,
    },
}

/// A template that runs in place of the one whose source has this name.
pub struct Replacement {
    pub(super) name: String,
    pub(super) file: Arc<ParsedFile>,
}

impl Chart {
    /// The runs of lines that changed in templates which both charts have, and the defaults that changed.
    pub fn edits_since(&self, old: &Chart) -> Vec<Edit> {
        let mut edits = Vec::new();
        self.add_template_edits(old, &mut edits);
        for change in diff::exact(&old.defaults, &self.defaults) {
            if let Some(span) = change.new.span().or(change.path.parent().get(&self.defaults).span()) {
                edits.push(Edit { span, undoing: Undoing::Default { path: change.path, old: change.old } });
            }
        }
        edits
    }

    fn add_template_edits(&self, old: &Chart, edits: &mut Vec<Edit>) {
        for template in self.templates.iter() {
            let earlier = old.templates.iter().find(|earlier| earlier.path == template.path);
            if let (Some(Ok(old)), Ok(new)) = (earlier.map(TemplateFile::source), template.source())
                && old.text != new.text
            {
                edits.extend(changed_lines(&old.text, &new));
            }
        }
        for subchart in &self.subcharts {
            if let Some(earlier) = old.subcharts.iter().find(|earlier| earlier.name() == subchart.name()) {
                subchart.add_template_edits(earlier, edits);
            }
        }
    }

    /// Renders this chart as it would be without `edit`.
    pub fn render_without(&self, edit: &Edit, given: &Node, install: &Install<'_>) -> Result<Output> {
        match &edit.undoing {
            Undoing::Lines { range, old } => {
                let Source { name, text, kind } = &*edit.span.source;
                let text = [&text[..range.start], old, &text[range.end..]].concat();
                let file = Arc::new(ParsedFile::parse(Source::new(name, text, *kind))?);
                self.render(
                    given,
                    &Install { replacement: Some(&Replacement { name: name.clone(), file }), ..*install },
                )
            }
            Undoing::Default { path, old } => {
                let mut values = given.clone();
                if path.get(given).is_null()
                    && let Some(slot) = path.entry(&mut values)
                {
                    *slot = old.clone();
                }
                self.render(&values, install)
            }
        }
    }
}

fn changed_lines(old: &str, new: &Arc<Source>) -> Vec<Edit> {
    let old_lines: Vec<&str> = old.split_inclusive('\n').collect();
    let new_lines: Vec<&str> = new.text.split_inclusive('\n').collect();
    let offset = |line: usize| new_lines[..line].iter().map(|text| text.len()).sum::<usize>();
    let mut edits = Vec::new();
    for run in similar::capture_diff_slices(similar::Algorithm::Myers, &old_lines, &new_lines) {
        if run.tag() != similar::DiffTag::Equal {
            let range = offset(run.new_range().start)..offset(run.new_range().end);
            let span = Span { source: new.clone(), mark: Mark::find(&new.text, range.clone()) };
            edits.push(Edit { span, undoing: Undoing::Lines { range, old: old_lines[run.old_range()].concat() } });
        }
    }
    edits
}
