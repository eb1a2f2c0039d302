//! Takes out of a chart's error the words that depend on a secret.

use std::collections::{HashMap, HashSet};

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::secrecy::HIDDEN;
use poolctl_base::yaml::Node;
use poolctl_chart::{Chart, Install, Options, Output};

use super::public::PublicWords;
use super::trials::{self, Inputs, Remembering};

/// How a line of help starts that names only a place in a template.
const CALLER: &str = "included from ";

/// As [`Chart::render`], but its error is safe to show.
pub fn render(chart: &Chart, given: &Node, install: &Install<'_>) -> Result<Output> {
    let cluster = Remembering::new(install.cluster);
    let mut error = match chart.render(given, &Install { cluster: &cluster, ..*install }) {
        Err(error) if !trials::is_past_a_limit(&error) => error,
        rendered => return rendered,
    };
    let inputs = Inputs::new(chart, given, install.options, cluster);
    if inputs.secrets().is_empty() {
        return Err(error);
    }
    // A stand-in need not fit the schema to reach a template's error.
    let is_in_a_template = error
        .0
        .iter()
        .filter_map(|found| found.span.as_ref())
        .any(|span| chart.template_sources().iter().any(|template| template.name == span.source.name));
    let options = Options {
        skip_schema_validation: is_in_a_template || install.options.skip_schema_validation,
        ..install.options.clone()
    };
    let install = Install { options: &options, ..*install };

    let own = count_words(&error);
    let mut secret: HashSet<String> = HashSet::new();
    let is_complete = inputs.try_stand_ins(chart, &install, &mut |rendered| {
        let Some(other) = rendered.err().filter(|other| fails_alike(&error, other)) else { return false };
        let other = count_words(&other);
        let is_missed = |word: &&&str| other.get(**word) < own.get(**word);
        secret.extend(own.keys().filter(is_missed).map(|word| (*word).to_owned()));
        true
    });
    if !is_complete {
        // It fails only for this very secret. A number may be its length.
        let public = PublicWords::of(chart, &inputs, &install);
        let is_doubtful = |word: &&&str| !public.cover(word) || word.contains(|c: char| c.is_ascii_digit());
        secret.extend(own.keys().filter(is_doubtful).map(|word| (*word).to_owned()));
    }
    for found in &mut error.0 {
        let helps = found.help.iter_mut().filter(|help| !help.starts_with(CALLER));
        helps.chain([&mut found.message]).for_each(|text| *text = without(text, &secret));
    }
    Err(error)
}

/// Whether `other` has an error at each place where `error` has one.
fn fails_alike(error: &Error, other: &Error) -> bool {
    let place = |found: &Diagnostic| {
        (found.key.clone(), found.span.as_ref().map(|span| (span.source.name.clone(), span.mark.start)))
    };
    let places: HashSet<_> = other.0.iter().map(place).collect();
    error.0.iter().all(|found| places.contains(&place(found)))
}

fn count_words(error: &Error) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for found in &error.0 {
        for word in found.help.iter().chain([&found.message]).flat_map(|text| text.split_whitespace()) {
            *counts.entry(word).or_default() += 1;
        }
    }
    counts
}

/// `text` with one [`HIDDEN`] for each run of secret words.
fn without(text: &str, secret: &HashSet<String>) -> String {
    let mut shown = String::new();
    for piece in text.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        if !secret.contains(word) {
            shown += piece;
        } else if !shown.trim_end().ends_with(HIDDEN) {
            shown.extend([HIDDEN, &piece[word.len()..]]);
        }
    }
    shown
}
