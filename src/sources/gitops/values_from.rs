//! A HelmRelease's `valuesFrom`, merged as helm-controller merges it.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::SourceKind;
use poolctl_base::text;
use poolctl_base::yaml::Node;

use super::document::{self, Document};
use super::support::{self, Held, Support};
use super::variables::{self, Variables};
use crate::sources::embedded;
use crate::values::{self, SetFlag, SetKind, Unresolved};

/// The Secret in which Cozystack gives each namespace `_cluster` and `_namespace`.
pub const PLATFORM_SECRET: &str = "cozystack-values";

/// The two layers of a release's values, as they are being put together.
pub struct Merged {
    /// What the references give.
    pub beneath: Node,
    /// The release's own values, which are laid over those.
    pub inline: Node,
    pub unresolved: Vec<Unresolved>,
}

pub fn merge(release: &Document, references: &Node, inline: Node, support: &Support<'_>) -> Result<Merged> {
    if !references.is_null() && references.as_list().is_none() {
        return Err(Diagnostic::error("this must be a list").key("spec.valuesFrom").at(references.span()).into());
    }
    let mut merged = Merged { beneath: Node::map(), inline, unresolved: Vec::new() };
    // What an unseen source does to the values depends on what it is laid over.
    let mut earlier = String::new();
    for node in references.items() {
        let reference = Reference::read(node)?;
        merged.add(&reference, release.namespace(), support, &earlier)?;
        earlier += &reference.title();
    }
    Ok(merged)
}

struct Reference<'a> {
    kind: &'a str,
    name: &'a str,
    key: &'a str,
    target_path: &'a str,
    is_optional: bool,
    node: &'a Node,
}

impl<'a> Reference<'a> {
    fn read(node: &'a Node) -> Result<Self> {
        let (kind, name, key) = (node.get("kind").text(), node.get("name").text(), node.get("valuesKey").text());
        if !matches!(kind, "ConfigMap" | "Secret") || name.is_empty() {
            let error = Diagnostic::error("each source needs a name, and the kind ConfigMap or Secret");
            return Err(error.key("spec.valuesFrom").at(node.span()).into());
        }
        Ok(Self {
            kind,
            name,
            key: if key.is_empty() { "values.yaml" } else { key },
            target_path: node.get("targetPath").text(),
            is_optional: node.get("optional").as_bool() == Some(true),
            node,
        })
    }

    fn title(&self) -> String {
        format!("{} of the {} {}", text::brief(self.key), self.kind, text::brief(self.name))
    }

    fn error(&self, problem: String) -> Diagnostic {
        Diagnostic::error(problem).key("spec.valuesFrom").at(self.node.get("name").span())
    }

    fn unresolved(&self, contents: &str, earlier: &str) -> Unresolved {
        let fingerprint = [contents, self.target_path, earlier].join("\n");
        let unresolved = Unresolved::new(format!("{} in valuesFrom", self.title()), fingerprint)
            .of_values()
            .at(self.node.get("name"))
            .help(format!("pass the {} with -f, in plain text, or read it with --live", self.kind));
        if self.name == PLATFORM_SECRET && contents.is_empty() {
            // Every release on Cozystack has it, whether or not its source says so.
            return unresolved.presumed();
        }
        if self.is_optional && contents.is_empty() { unresolved.quiet() } else { unresolved }
    }
}

impl Merged {
    fn add(&mut self, reference: &Reference<'_>, namespace: &str, support: &Support<'_>, earlier: &str) -> Result<()> {
        let data = match support.held(reference.kind, namespace, reference.name)? {
            Held::Data(data) => data,
            Held::Absent if reference.is_optional => return Ok(()),
            Held::Absent => {
                self.unresolved.push(reference.unresolved("", earlier));
                return Ok(());
            }
            Held::Unseen(fingerprint) => {
                self.unresolved.push(reference.unresolved(&fingerprint, earlier));
                return Ok(());
            }
        };
        if !data.plain.has(reference.key) {
            let hidden = data.hidden.get(reference.key);
            if variables::is_encrypted(hidden.text()) && is_plain_path(reference.target_path) {
                return self.set_encrypted(reference, hidden.text());
            } else if let Some(fingerprint) = hidden.as_str() {
                self.unresolved.push(reference.unresolved(fingerprint, earlier));
            } else if !reference.is_optional {
                let keys = data.plain.entries().chain(data.hidden.entries()).map(|(key, _)| key);
                let error = reference.error(format!("there is no {}", reference.title()));
                return Err(error.maybe_help(text::did_you_mean(reference.key, keys)).into());
            }
            return Ok(());
        }
        let mut contents = data.plain.get(reference.key).clone();
        if reference.target_path.is_empty() {
            let mut values = document::as_values(&embedded::first(&contents)?, reference.key)?;
            self.unresolved.extend(data.variables.settle(&mut values));
            values::overlay(&mut self.beneath, values);
            return Ok(());
        }
        self.unresolved.extend(data.variables.settle(&mut contents));
        self.set(reference, &contents)
    }

    /// One encrypted value has a place of its own, and can be followed through the chart.
    fn set_encrypted(&mut self, reference: &Reference<'_>, ciphertext: &str) -> Result<()> {
        // Flux may read the text as a boolean or a number.
        let stand_in = format!("ENC[{}]", text::fingerprint(&ciphertext));
        let contents = Node { origin: reference.node.get("name").origin.clone(), ..stand_in.into() };
        let mut alone = Node::map();
        *alone.entry_at(reference.target_path) = contents.clone();
        self.unresolved.extend(Variables::literal().settle(&mut alone));
        self.set(reference, &contents)
    }

    /// Sets the value at a target path, as `--set` would.
    fn set(&mut self, reference: &Reference<'_>, contents: &Node) -> Result<()> {
        let text = support::text_of(contents);
        let flag = flag(reference, &text);
        let apply = |values: &mut Node| {
            flag.apply(values, &|_| Ok(String::new()), &mut 0).map_err(|_| {
                let error = reference.error(format!(
                    "{} cannot be set at {}",
                    reference.title(),
                    text::brief(reference.target_path)
                ));
                error.help("Flux reads it as --set does, so a comma in it needs a backslash")
            })?;
            adopt_origin(values, contents);
            Ok::<(), Diagnostic>(())
        };
        let mut alone = Node::map();
        apply(&mut alone)?;
        match contest(&alone, &self.inline, &self.beneath) {
            Contest::TargetWins => apply(&mut self.inline)?,
            Contest::NoConflict => {}
            Contest::InlineWins => {
                let what = format!(
                    "whether {} or spec.values wins at {}",
                    reference.title(),
                    text::brief(reference.target_path)
                );
                let help = "Flux's manual says the first, and its code the second: set the value in one place";
                self.unresolved.push(Unresolved::new(what, text).at(reference.node.get("targetPath")).help(help));
            }
        }
        values::overlay(&mut self.beneath, self.inline.clone());
        Ok(apply(&mut self.beneath)?)
    }
}

fn is_plain_path(path: &str) -> bool {
    !path.is_empty() && !path.contains(['[', '\\'])
}

fn flag(reference: &Reference<'_>, text: &str) -> SetFlag {
    let path = reference.target_path;
    if reference.node.get("literal").as_bool() == Some(true) {
        let escape = |c: char| if "\\,[]{}".contains(c) { format!("\\{c}") } else { c.to_string() };
        return SetFlag::new(SetKind::String, &format!("{path}={}", text.chars().map(escape).collect::<String>()));
    }
    if ['\'', '"'].into_iter().any(|quote| text.starts_with(quote) && text.ends_with(quote)) {
        return SetFlag::new(SetKind::String, &format!("{path}={}", text.trim_matches(['\'', '"'])));
    }
    SetFlag::new(SetKind::Typed, &format!("{path}={text}"))
}

/// Locates what a flag of ours has just set in `values` where `written` stands.
pub fn adopt_origin(values: &mut Node, written: &Node) {
    let is_secret = written.origin.as_ref().is_some_and(|origin| origin.source.kind == SourceKind::Secret);
    values.walk_mut(&mut |node| {
        let is_new = node
            .origin
            .as_ref()
            .is_some_and(|origin| origin.source.kind == SourceKind::Flag && origin.source.name != "--var");
        if is_new {
            node.origin.clone_from(&written.origin);
            if is_secret && !node.is_collection() {
                embedded::conceal(node);
            }
        }
    });
}

enum Contest {
    NoConflict,
    TargetWins,
    InlineWins,
}

/// Which of a target path and the inline values decides, where `set` is what the first gives.
///
/// helm-controller lays the inline values over the references both before and after it sets a
/// target path. The target's value survives only if it was written into a map or list that the
/// inline values share, which is one that no earlier reference has brought.
fn contest(set: &Node, inline: &Node, before: &Node) -> Contest {
    let Some((key, rest)) = set.entries().next() else { return Contest::NoConflict };
    let own = inline.get(key);
    if !inline.has(key) {
        Contest::NoConflict
    } else if !own.is_collection() || !rest.is_collection() {
        Contest::InlineWins
    } else if own.as_map().is_some() && before.get(key).as_map().is_some() {
        contest(rest, own, before.get(key))
    } else {
        Contest::TargetWins
    }
}
