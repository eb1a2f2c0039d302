//! Reads nodes into typed values, noting where each stood and every fault on the way.

mod field;
mod place;

use std::collections::HashSet;

pub use field::{Field, Gate, Shape};
pub use place::{At, Place};
use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::source::Span;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};

use crate::render::profile::catalog::{self, Profile};

/// A type that a values key can have.
pub trait Read: Sized {
    /// The value, or `None` once the fault is reported.
    fn read(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<Self>;

    fn shape() -> Shape;
}

/// A reader of values for one profile, which collects every error.
pub struct Reader<'a> {
    pub profile: &'static Profile,
    extensions: bool,
    errors: Vec<Diagnostic>,
    /// Keys with an error. Their values are absent, which must not cause a second error.
    failed: HashSet<String>,
    warnings: &'a mut Warnings,
}

impl<'a> Reader<'a> {
    pub fn new(profile: &'static Profile, extensions: bool, warnings: &'a mut Warnings) -> Self {
        Self { profile, extensions, errors: Vec::new(), failed: HashSet::new(), warnings }
    }

    /// Records an error or a warning. Gives `None`, so that a refusal can be returned at once.
    pub fn report<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.note(diagnostic);
        None
    }

    pub fn note(&mut self, diagnostic: Diagnostic) {
        if diagnostic.severity == diagnostic::Severity::Warning {
            return self.warnings.push(diagnostic);
        }
        self.failed.extend(diagnostic.key.clone());
        self.errors.push(diagnostic);
    }

    /// Whether `place`, or a map above it, has an error already.
    pub fn has_failed(&self, place: &Place) -> bool {
        let key = &place.key;
        let mut ends = key.match_indices(['.', '[']).map(|(at, _)| at).chain([key.len()]);
        ends.any(|end| self.failed.contains(&key[..end]))
    }

    /// Whether any of `keys` in the map at `parent` has an error already.
    pub fn any_failed(&self, parent: &Place, keys: &[&str]) -> bool {
        !self.failed.is_empty() && keys.iter().any(|key| self.has_failed(&parent.missing(key)))
    }

    /// `field`, or an error that says the map at `parent` needs `key`.
    pub fn require<'v, T>(&mut self, field: &'v Option<At<T>>, parent: &Place, key: &str) -> Option<&'v At<T>> {
        if field.is_none() && !self.any_failed(parent, &[key]) {
            let place = parent.missing(key);
            let error = place.error(format!("{} is required", place.key));
            self.note(error.help("give it a value; null removes the default, if there is one"));
        }
        field.as_ref()
    }

    /// The error for a value of the wrong sort.
    pub fn mismatch<T>(&mut self, node: &Node, place: &Place, wanted: &str) -> Option<T> {
        let mut found = node.sort().to_owned();
        if !node.is_collection() && !node.is_null() {
            found = format!("{found} ({})", text::brief(&yaml::inline(node)));
        }
        let bare = node.as_str().and_then(yaml::resolve).map(Node::from);
        let help = match node.as_str() {
            Some(_) if bare.is_some_and(|bare| !bare.is_null()) && !matches!(wanted, "list" | "map") => {
                Some("take the quotes away".to_owned())
            }
            Some(text) => text::lookalike(text),
            None if wanted == "string" && !node.is_collection() => {
                Some("put it in quotes, or pass it with --set-string".to_owned())
            }
            None => None,
        };
        let help = help.unwrap_or_else(|| format!("write a {wanted} here"));
        self.report(place.error(format!("expected a {wanted}, found {found}")).help(help))
    }

    pub fn read<T: Read>(&mut self, node: &Node, place: Place) -> Option<At<T>> {
        Some(At { value: T::read(node, &place, self)?, place })
    }

    /// Reads `key` of the map `parent`, unless it is null or this profile doesn't have it.
    pub fn field<T: Read>(&mut self, parent: &Node, place: &Place, key: &str, gate: Gate) -> Option<At<T>> {
        let node = parent.get(key);
        if node.is_null() || !gate.is_open(self.profile, self.extensions) {
            return None;
        }
        self.read(node, place.child(key, node))
    }

    /// Warns of each key of `map` that is not an open field of `sections`, and that `passes` rejects.
    pub fn warn_unknown(&mut self, map: &Node, place: &Place, sections: &[&[Field]], passes: fn(&str) -> bool) {
        let fields = || sections.iter().copied().flatten();
        for (key, node) in map.entries() {
            let known = fields().find(|field| field.key == key);
            let is_open = |field: &Field| field.gate.is_open(self.profile, self.extensions);
            if known.is_some_and(is_open) || passes(key) {
                continue;
            }
            let place = place.of_key(key, node);
            let warning = match known {
                Some(field) => self.closed_field(field, &place),
                None => {
                    let possible = fields().filter(|field| field.gate.is_open(self.profile, true));
                    unknown_key(key, &possible.map(|field| field.key).collect::<Vec<_>>(), &place)
                }
            };
            self.note(warning);
        }
    }

    /// The warning for a field that these values cannot have.
    fn closed_field(&self, field: &Field, place: &Place) -> Diagnostic {
        let (key, profile) = (field.key, self.profile.name);
        if field.gate.is_open(self.profile, true) {
            let warning = place.warning(format!("{key} is ignored, as the chart of {profile} ignores it"));
            return warning.help("set poolctl.extensions: true to turn it on");
        }
        let others = catalog::all().filter(|other| field.gate.is_open(other, true)).map(|other| other.name);
        let warning = place.warning(format!("{key} is ignored: profile {profile} has no such field"));
        warning.help(format!("it belongs to {}", text::join(others, ", ")))
    }

    /// `value`, or every error in the order of the files.
    pub fn finish<T>(mut self, value: Option<T>) -> Result<T> {
        let position = |span: &Span| (span.source.name.clone(), span.mark.start);
        self.errors.sort_by_cached_key(|error| error.span.as_ref().map(position));
        // Groups that share a value by inheritance would each report its fault.
        self.errors.dedup_by(|a, b| a.key == b.key && a.message == b.message);
        diagnostic::none(self.errors)?;
        value.ok_or_else(|| Diagnostic::error("the values are incomplete").into())
    }
}

fn unknown_key(key: &str, possible: &[&str], place: &Place) -> Diagnostic {
    let guess = text::lookalike(key).or_else(|| text::did_you_mean(key, possible.iter().copied()));
    let help = guess.unwrap_or_else(|| format!("the keys here are {}", possible.join(", ")));
    place.warning(format!("unknown key \"{}\" is ignored", text::brief(key))).help(help)
}

/// Whether `warning` is the one for a key that no profile has.
pub fn is_about_unknown_key(warning: &Diagnostic) -> bool {
    warning.message.starts_with("unknown key")
}
