//! What may be shown of a render where no other render can be compared with it.

use std::collections::{BTreeSet, HashSet};

use poolctl_base::secrecy::HIDDEN;
use poolctl_base::yaml::{Node, go};
use poolctl_chart::{Chart, Install};

use super::trials::Inputs;

/// The lengths of the hashes that charts put in names.
const HASH_LENGTHS: std::ops::RangeInclusive<usize> = 5..=16;

/// The words that stand in a chart's templates, its release's name, and those of its inputs that are no secrets.
pub struct PublicWords {
    words: HashSet<String>,
    secrets: BTreeSet<String>,
}

impl PublicWords {
    pub fn of(chart: &Chart, inputs: &Inputs, install: &Install<'_>) -> Self {
        let mut public = Self { words: HashSet::new(), secrets: inputs.secrets() };
        [install.release, install.namespace, chart.name(), chart.version()]
            .into_iter()
            .for_each(|text| public.add(text));
        chart.template_sources().iter().for_each(|source| public.add(&source.text));
        inputs.public().iter().for_each(|tree| public.add_tree(tree));
        public
    }

    fn add(&mut self, text: &str) {
        self.words.extend(words(text).map(str::to_owned));
    }

    fn add_tree(&mut self, tree: &Node) {
        // Helm copies a global value to each subchart, and the copy does not know where it came from.
        if !tree.is_collection() && !self.secrets.contains(&go::print(tree)) {
            self.add(&go::print(tree));
        }
        for (step, child) in tree.children() {
            self.add(step.as_key().unwrap_or_default());
            self.add_tree(child);
        }
    }

    /// Whether `text` is made of public words, and is no secret all the same.
    pub fn cover(&self, text: &str) -> bool {
        let is_only_signs = words(text).next().is_none();
        words(text).all(|word| self.words.contains(word))
            && !self.secrets.contains(text)
            && !(is_only_signs && self.is_in_a_secret(text))
    }

    /// An object's name that depends on a secret, with only its public words and its hash. A plan must be able to say
    /// that a template has a new name, and anyone who can list the templates sees that hash.
    pub fn shown_name(&self, name: &str) -> String {
        let is_hash = |word: &str| {
            HASH_LENGTHS.contains(&word.len())
                && word.bytes().all(|c| c.is_ascii_hexdigit())
                && !self.is_in_a_secret(word)
        };
        let is_shown = |part: &str| words(part).all(|word| is_hash(word) || self.cover(word));
        let parts: Vec<&str> = name.split('-').map(|part| if is_shown(part) { part } else { HIDDEN }).collect();
        // Without either, what came from the secret happens to be a public word.
        if parts.contains(&HIDDEN) || words(name).any(is_hash) { parts.join("-") } else { HIDDEN.to_owned() }
    }

    fn is_in_a_secret(&self, text: &str) -> bool {
        self.secrets.iter().any(|secret| secret.to_lowercase().contains(&text.to_lowercase()))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
