//! minijinja, set up for YAML, over the embedded templates and any overrides.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, State, UndefinedBehavior, Value, context};
use poolctl_base::diagnostic::{self, Diagnostic, Error, Result};
use poolctl_base::source::{Mark, Source, SourceKind, Span};
use poolctl_base::text;
use poolctl_base::yaml::{self, go};
use poolctl_planner::k8s::{self, ObjectKey, Rendered};

use super::{backstop, bounds};

static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// Every embedded template's name and text.
pub fn embedded() -> BTreeMap<&'static str, &'static str> {
    let files = EMBEDDED.files().chain(EMBEDDED.dirs().flat_map(Dir::files));
    files.filter_map(|file| file.path().to_str().zip(file.contents_utf8())).collect()
}

/// The user's own templates, by the names of those that they replace.
type TemplateOverrides = BTreeMap<String, Arc<Source>>;

/// A profile's templates, with the user's overrides, ready to render.
pub struct Engine {
    env: Environment<'static>,
    overrides: Arc<TemplateOverrides>,
}

impl Default for Engine {
    fn default() -> Self {
        Self::build(TemplateOverrides::new())
    }
}

impl Engine {
    /// Each override replaces the embedded template of its name. A file whose name starts with `_`
    /// is there for overrides to include.
    pub fn with_overrides(overrides: TemplateOverrides) -> Result<Self> {
        let known = embedded();
        let is_helper = |name: &str| name.rsplit('/').next().is_some_and(|file| file.starts_with('_'));
        let strays = overrides.iter().filter(|(name, _)| !known.contains_key(name.as_str()) && !is_helper(name));
        let error = |(name, source): (&String, &Arc<Source>)| {
            let by_file = known.keys().copied().find(|known| known.ends_with(&format!("/{name}")));
            Diagnostic::error(format!("{} overrides no template", source.name))
                .maybe_help(text::did_you_mean(by_file.unwrap_or(name), known.keys().copied()))
                .help("`poolctl profiles --export-templates DIR` writes the templates under their names")
        };
        diagnostic::none(strays.map(error).collect())?;
        Ok(Self::build(overrides))
    }

    fn build(overrides: TemplateOverrides) -> Self {
        let overrides = Arc::new(overrides);
        let mut env = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        env.set_syntax(syntax.expect("the delimiters are the default ones"));
        env.set_auto_escape_callback(|_| AutoEscape::None);
        env.set_undefined_behavior(UndefinedBehavior::Strict);
        env.set_debug(!overrides.is_empty());
        if !overrides.is_empty() {
            bounds::impose(&mut env);
        }
        env.add_filter("quote", go::quote);
        // Kubernetes expands `$(NAME)` in a container's environment, and this text passes through one.
        env.add_filter("literal", |text: &str| go::quote(text).replace('$', "\\x24"));
        env.add_filter("pad", pad_filter);
        env.add_function("spaces", |width: u8| " ".repeat(width.into()));
        let (for_scripts, for_loader) = (overrides.clone(), overrides.clone());
        env.add_function("script", move |name: &str, width: u8| script(&for_scripts, name, width));
        env.set_loader(move |name| Ok(find(&for_loader, name).map(Cow::into_owned)));
        env.add_global(
            "network",
            context! { pods => "10.243.0.0/16", services => "10.95.0.0/16", domain => "cluster.local" },
        );
        Self { env, overrides }
    }

    pub(super) fn has_overrides(&self) -> bool {
        !self.overrides.is_empty()
    }

    /// Renders the template `name`, without final line ends.
    pub(super) fn text(&self, name: &str, context: Value) -> Result<String> {
        let render = || {
            let rendered = self.env.get_template(name).and_then(|template| template.render(context));
            rendered.map_err(|error| self.explain(&error))
        };
        let mut text = if self.has_overrides() { backstop::watch(render) } else { render() }?;
        text.truncate(text.trim_end_matches('\n').len());
        Ok(text)
    }

    /// A shell script, indented for a block scalar. Scripts are not templates.
    pub(super) fn script(&self, name: &str, width: u8) -> String {
        script(&self.overrides, name, width)
    }

    /// Renders the template `name`, which prints the objects `keys` in that order. They stand for the
    /// chart's `file`.
    pub(super) fn objects<const N: usize>(
        &self,
        name: &str,
        context: Value,
        file: &'static str,
        keys: [ObjectKey; N],
    ) -> Result<Vec<Rendered>> {
        let mut text = self.text(name, context)?;
        text.push('\n');
        if self.has_overrides() {
            // An override may print anything, so its output is parsed.
            return parse(Source::new(format!("the output of {name}"), text, SourceKind::Values), file);
        }
        let mut objects = Vec::with_capacity(N);
        for (index, key) in keys.into_iter().enumerate() {
            let is_last = index + 1 == N;
            let rest = if is_last { String::new() } else { cut_after_document(&mut text) };
            objects.push(Rendered { key, text: std::mem::replace(&mut text, rest), file: file.into() });
        }
        Ok(objects)
    }

    fn explain(&self, error: &minijinja::Error) -> Error {
        let mut error = error;
        while let Some(cause) = std::error::Error::source(error).and_then(|cause| cause.downcast_ref()) {
            error = cause;
        }
        let problem = match error.kind() {
            minijinja::ErrorKind::OutOfFuel => bounds::exceeded(),
            kind => error.detail().map_or(kind.to_string(), |detail| format!("{kind}: {detail}")),
        };
        let name = error.name().unwrap_or_default();
        let span = self.overrides.get(name).map(|source| {
            let mark = Mark::find(&source.text, error.range().unwrap_or_default());
            Span { source: source.clone(), mark }
        });
        Diagnostic::error(format!("the template {name} failed: {problem}")).at(span).into()
    }
}

/// Leaves the first document in `text`, and gives those after it.
fn cut_after_document(text: &mut String) -> String {
    let (first, rest) = text.split_once("\n---\n").expect("a test renders every embedded template");
    let (length, rest) = (first.len() + 1, rest.to_owned());
    text.truncate(length);
    rest
}

fn parse(output: Arc<Source>, file: &'static str) -> Result<Vec<Rendered>> {
    let mut objects = Vec::new();
    for object in k8s::objects(&output)? {
        let text = if object.text.is_empty() {
            yaml::to_file(object.data())
        } else {
            object.text.strip_prefix("---\n").unwrap_or(&object.text).to_owned()
        };
        objects.push(Rendered { key: object.key_in(""), text, file: file.into() });
    }
    Ok(objects)
}

fn find<'a>(overrides: &'a TemplateOverrides, name: &str) -> Option<Cow<'a, str>> {
    let embedded = || EMBEDDED.get_file(name)?.contents_utf8();
    let text = overrides.get(name).map(|source| source.text.as_str()).or_else(embedded)?;
    Some(if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() })
}

fn script(overrides: &TemplateOverrides, name: &str, width: u8) -> String {
    pad(find(overrides, name).unwrap_or_default().trim_end(), width, false)
}

fn pad_filter(state: &State<'_, '_>, text: &str, width: u8) -> std::result::Result<String, minijinja::Error> {
    bounds::pay_for_margins(state, text, width)?;
    Ok(pad(text, width, true))
}

/// Indents every line. Helm's `indent` pads the empty ones too, and that reaches the hash.
fn pad(text: &str, width: u8, empty_lines_too: bool) -> String {
    let margin = " ".repeat(width.into());
    let lines = 1 + text.bytes().filter(|&byte| byte == b'\n').count();
    let mut padded = String::with_capacity(text.len() + lines * margin.len() + 1);
    for line in text.split('\n') {
        if empty_lines_too || !line.is_empty() {
            padded.push_str(&margin);
        }
        padded.push_str(line);
        padded.push('\n');
    }
    padded.pop();
    padded
}
