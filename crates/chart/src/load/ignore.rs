//! `.helmignore`: which files of a folder are no part of the chart.

use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::{Mark, Source, Span};

use crate::pattern::Pattern;

/// The rules of a chart's folder. They also govern its subcharts, whose own `.helmignore` is an ordinary file.
#[derive(Default)]
pub struct IgnoreRules(Vec<IgnoreRule>);

/// One line of `.helmignore`.
struct IgnoreRule {
    pattern: Pattern,
    /// Unlike in git, `!` does not bring a file back: it drops everything that doesn't match.
    negated: bool,
    folders_only: bool,
    /// The pattern is for the path from the chart's root, and not for the last name alone.
    whole_path: bool,
}

impl IgnoreRules {
    pub const FILE: &str = ".helmignore";

    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let mut rules = Vec::new();
        let mut start = 0;
        for line in source.text.split_inclusive('\n') {
            let range = start..start + line.trim_end().len();
            start += line.len();
            let line = line.trim();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            rules.push(IgnoreRule::parse(line).map_err(|problem| {
                Diagnostic::error(problem).at(Span { source: source.clone(), mark: Mark::find(&source.text, range) })
            })?);
        }
        Ok(Self(rules))
    }

    /// Whether to leave out the file or folder at `path`, which counts from the chart's root and uses `/`.
    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_hidden_template = folder == "templates" && name.len() > 1 && name.starts_with('.');
        is_hidden_template
            || self.0.iter().any(|rule| {
                let applies = is_folder || !rule.folders_only;
                let matches = applies && rule.pattern.matches(if rule.whole_path { path } else { name });
                matches != rule.negated
            })
    }
}

impl IgnoreRule {
    fn parse(line: &str) -> std::result::Result<Self, &'static str> {
        if line.contains("**") {
            return Err("Helm does not allow ** in .helmignore");
        }
        let text = line.strip_prefix('!').unwrap_or(line);
        let text = text.strip_suffix('/').unwrap_or(text);
        let pattern = Pattern::shell(text.strip_prefix('/').unwrap_or(text)).ok_or("the pattern is malformed")?;
        Ok(Self {
            pattern,
            negated: line.starts_with('!'),
            folders_only: line.ends_with('/'),
            whole_path: text.contains('/'),
        })
    }
}

#[cfg(test)]
mod tests {
    use poolctl_base::source::SourceKind;

    use super::*;

    fn rules(text: &str) -> Result<IgnoreRules> {
        IgnoreRules::parse(&Source::new(".helmignore", text, SourceKind::Values))
    }

    #[test]
    fn a_slash_ties_a_rule_to_the_root() {
        let rules = rules("# notes\n*.bak\n/logos\nci/\nfiles/*.md\n").unwrap();
        for path in ["a/b.bak", "logos", "files/a.md", "templates/.swap"] {
            assert!(rules.ignores(path, false), "{path}");
        }
        for path in ["a/logos", "ci", "charts/sub/files/a.md", "templates/deep/.swap"] {
            assert!(!rules.ignores(path, false), "{path}");
        }
        assert!(rules.ignores("deep/ci", true));
    }

    #[test]
    fn a_negated_rule_drops_all_that_it_does_not_match() {
        let rules = rules("!*.yaml").unwrap();
        assert!(rules.ignores("README.md", false));
        assert!(!rules.ignores("Chart.yaml", false));
    }

    #[test]
    fn a_bad_rule_names_its_line() {
        let error = rules("*.bak\n**/x\n").err().unwrap();
        assert_eq!(error.0[0].span.as_ref().unwrap().to_string(), ".helmignore:2");
    }
}
