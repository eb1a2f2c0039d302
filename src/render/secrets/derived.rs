//! Finds the values in a chart's render that depend on a secret.

use std::collections::{HashMap, HashSet};

use poolctl_base::secrecy::HIDDEN;
use poolctl_base::yaml::{self, Node, go};
use poolctl_chart::{Chart, Install, Options, Output};

use super::SecretValues;
use super::public::PublicWords;
use super::trials::{Inputs, Remembering};

/// A field of any object of one kind, in any item of the lists on the way. Names may change with a secret, and so may
/// positions, so neither can say which field of one render is which of another.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Slot {
    parents: String,
    key: String,
}

/// The slot of the keys of a map.
pub const KEYS: &str = "";
/// The parents of what a lookup asked for in vain, which a plan tells.
const LOOKUPS: &str = "lookup";

/// How often each text stands in each slot.
#[derive(Default)]
struct Contents(HashMap<Slot, HashMap<String, usize>>);

impl SecretValues {
    /// Adds whatever a chart makes of the secrets among `given`, its defaults and the answers to its lookups.
    /// `install` must not take real chance.
    pub fn add_render(&mut self, chart: &Chart, given: &Node, install: &Install<'_>) {
        let cluster = Remembering::new(install.cluster);
        if !may_look_up(chart)
            && Inputs::new(chart, given, install.options, Remembering::new(install.cluster)).secrets().is_empty()
        {
            return;
        }
        // A stand-in need not fit the schema.
        let options = Options { skip_schema_validation: true, ..install.options.clone() };
        let install = Install { options: &options, trace: false, ..*install };
        let Ok(own) = chart.render(given, &Install { cluster: &cluster, ..install }) else { return };
        let inputs = Inputs::new(chart, given, install.options, cluster);
        if inputs.secrets().is_empty() {
            return;
        }
        let public = PublicWords::of(chart, &inputs, &install);
        let is_complete = inputs.try_stand_ins(chart, &install, &mut |rendered| {
            let Ok(other) = rendered else { return false };
            self.add_differences(&Contents::of(&own, Some(&other)), &Contents::of(&other, Some(&own)), &public);
            true
        });
        if !is_complete {
            self.add_differences(&Contents::of(&own, None), &Contents::default(), &public);
        }
    }

    fn add_differences(&mut self, own: &Contents, other: &Contents, public: &PublicWords) {
        let none = HashMap::new();
        for (slot, texts) in &own.0 {
            let others = other.0.get(slot).unwrap_or(&none);
            // Where a field is gone, the chart has branched on the secret, which says nothing about what the field held.
            let has_branched = others.values().sum::<usize>() < texts.values().sum() || slot.key == KEYS;
            for (text, count) in texts {
                if others.get(text) >= Some(count) || (has_branched && public.cover(text)) {
                    continue;
                }
                let shown = if slot.key == "name" { public.shown_name(text) } else { HIDDEN.to_owned() };
                if shown != *text {
                    self.add_derived(&slot.key, text, shown);
                }
            }
        }
    }
}

/// Whether a template calls `lookup`, or runs a text that may.
fn may_look_up(chart: &Chart) -> bool {
    chart.template_sources().iter().any(|source| source.text.contains("lookup") || source.text.contains("tpl"))
}

impl Contents {
    /// Those of the objects that are not in `other` as they are.
    fn of(output: &Output, other: Option<&Output>) -> Self {
        let shared: HashSet<&str> =
            other.into_iter().flat_map(Output::resources).map(|document| document.text()).collect();
        let mut contents = Self::default();
        for document in output.resources().filter(|document| !shared.contains(document.text())) {
            let object = yaml::load_text("", document.text()).unwrap_or_default();
            contents.add_tree(&document.key.kind, "kind", &object);
            let comments = document.text().lines().map(str::trim).filter(|line| line.starts_with('#'));
            comments.for_each(|comment| contents.add(&document.key.kind, "#", comment));
        }
        for lookup in &output.calls.unanswered {
            contents.add(LOOKUPS, "name", &lookup.query.name);
            contents.add(LOOKUPS, "namespace", &lookup.query.namespace);
        }
        contents
    }

    fn add(&mut self, parents: &str, key: &str, text: &str) {
        let slot = Slot { parents: parents.to_owned(), key: key.to_owned() };
        *self.0.entry(slot).or_default().entry(text.to_owned()).or_default() += 1;
    }

    fn add_tree(&mut self, parents: &str, key: &str, tree: &Node) {
        let path = format!("{parents}.{key}");
        for (child_key, child) in tree.entries() {
            self.add(&path, KEYS, child_key);
            self.add_tree(&path, child_key, child);
        }
        tree.items().iter().for_each(|item| self.add_tree(parents, key, item));
        if tree.is_collection() || tree.is_null() {
            return;
        }
        self.add(parents, key, &go::print(tree));
        // The planner reads the settings in a Talos configuration, which is one text.
        for line in tree.text().lines().filter(|_| tree.text().contains('\n')) {
            let line = line.trim_start_matches([' ', '-']);
            let (key, value) = line.split_once(": ").unwrap_or(("item", line));
            self.add(&path, key, value.trim().trim_matches(['"', '\'']));
        }
    }
}
