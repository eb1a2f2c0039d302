//! What the user has listed as unable to make machines.

use std::path::{Path, PathBuf};

use poolctl_base::text;

use super::disk;

/// The rules of `--unrelated`, and of `unrelated` in `poolctl.yaml`.
#[derive(Clone, Debug, Default)]
pub struct Unrelated(pub Vec<UnrelatedRule>);

/// One pattern for what is unrelated.
#[derive(Clone, Debug)]
pub struct UnrelatedRule {
    key: RuleKey,
    pattern: glob::Pattern,
    /// The folder that a path counts from.
    base: PathBuf,
}

/// What a rule's pattern is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum RuleKey {
    Chart,
    Group,
    Path,
}

impl UnrelatedRule {
    pub fn new(key: &str, pattern: &str) -> Result<Self, String> {
        let key = match key {
            "chart" => RuleKey::Chart,
            "group" => RuleKey::Group,
            "path" => RuleKey::Path,
            _ => return Err(format!("\"{}\" is none of chart, group and path", text::brief(key))),
        };
        let pattern =
            if key == RuleKey::Path { pattern.trim_start_matches("./").trim_end_matches('/') } else { pattern };
        if pattern.is_empty() {
            return Err("the pattern is empty".to_owned());
        }
        let pattern = glob::Pattern::new(pattern).map_err(|error| format!("this is no pattern: {}", error.msg))?;
        Ok(Self { key, pattern, base: PathBuf::new() })
    }

    /// Reads `KEY=GLOB`.
    pub fn parse(argument: &str) -> Result<Self, String> {
        let (key, pattern) = argument.split_once('=').ok_or("write chart=GLOB, group=GLOB or path=GLOB")?;
        Self::new(key.trim(), pattern.trim())
    }

    pub fn counting_from(self, base: &Path) -> Self {
        Self { base: base.to_owned(), ..self }
    }
}

impl Unrelated {
    fn rules(&self, key: RuleKey) -> impl Iterator<Item = &UnrelatedRule> {
        self.0.iter().filter(move |rule| rule.key == key)
    }

    pub fn has_chart(&self, name: &str) -> bool {
        !name.is_empty() && self.rules(RuleKey::Chart).any(|rule| rule.pattern.matches(name))
    }

    pub fn has_group(&self, group: &str) -> bool {
        self.rules(RuleKey::Group).any(|rule| rule.pattern.matches(group))
    }

    /// Whether a file or folder is listed, or is in a folder that is.
    pub fn has_path(&self, path: &Path) -> bool {
        let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        self.rules(RuleKey::Path).any(|rule| {
            let Some(within) = pathdiff::diff_paths(disk::real_path(path), disk::real_path(&rule.base)) else {
                return false;
            };
            // With the last step, `apps/**` stands for the folder `apps` too.
            within.join("-").ancestors().any(|part| rule.pattern.matches_path_with(part, options))
        })
    }
}
