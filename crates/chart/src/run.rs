//! One render of a chart.

use std::cell::Cell;
use std::sync::Arc;
use std::thread;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::key::ObjectKey;
use poolctl_base::source::{Mark, Source, SourceKind, Span};
use poolctl_base::yaml::Node;
use poolctl_base::{encoding, parallel, text};

use super::gotemplate::{Chance, ParsedFile, Render, Stretch, Templates, Value};
use super::load::{Chart, MANY_TEMPLATES, TemplateFile, satisfies};
use super::objects::{self, KubeVersion, Scope};
use super::output::{self, Document, Role};
use super::values::Combined;
use super::world::Recorder;
use super::{Calls, Cluster, HelmVersion, Install, Output, Unanswered, reads};

/// The output of one template.
pub struct Printed {
    /// The template's name, such as `chart/templates/pools.yaml`.
    pub path: String,
    pub text: String,
    /// The Helm whose way of cutting it into documents applies.
    pub(super) helm: HelmVersion,
    stretches: Vec<Stretch>,
}

impl Printed {
    /// The place in a template that wrote the byte at `offset`, if the render was traced.
    pub fn writer_of(&self, offset: usize) -> Option<Span> {
        let after = self.stretches.partition_point(|stretch| stretch.start <= offset);
        let stretch = self.stretches[..after].last()?;
        let mut span = stretch.span.clone();
        // Plain text comes out as it is written, so the very line can be found in it.
        let before = self.text.get(stretch.start..offset).unwrap_or_default();
        if span.text().starts_with(before) {
            let at = span.mark.start as usize + before.len();
            span.mark = Mark::find(&span.source.text, at..at);
        }
        Some(span)
    }

    /// The places that wrote any of the bytes in `range`.
    pub fn writers_of(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = &Span> {
        let first = self.stretches.partition_point(|stretch| stretch.start <= range.start).saturating_sub(1);
        self.stretches[first..].iter().take_while(move |stretch| stretch.start < range.end).map(|stretch| &stretch.span)
    }
}

/// A template file of one chart of the release.
struct ScopedFile<'a> {
    name: String,
    template: &'a TemplateFile,
    scope: &'a Scope<'a>,
}

impl Chart {
    /// The values that the templates would see: `given`, and the defaults of every enabled chart.
    pub fn values(&self, given: &Node, helm: Option<HelmVersion>) -> Result<Node> {
        reads::during(helm.unwrap_or_default(), || Ok(Combined::new(self, given)?.values.to_node())).0
    }

    /// The text of each template, with those of the subcharts.
    pub fn template_sources(&self) -> Vec<Arc<Source>> {
        let own = self.templates.iter().filter_map(|template| template.source().ok());
        own.chain(self.subcharts.iter().flat_map(Self::template_sources)).collect()
    }

    /// Renders the chart with the values `given`. The files under `crds/` come first, then resources, then hooks.
    pub fn render(&self, given: &Node, install: &Install<'_>) -> Result<Output> {
        let mut calls = Calls::default();
        let helm = install.options.helm.unwrap_or_default();
        let documents;
        (documents, calls.reads) = reads::during(helm, || self.documents(given, install, &mut calls));
        self.check_files()?;
        match documents {
            Ok(documents) => Ok(Output { documents, calls }),
            Err(mut error) => {
                if let (Some(first), Some(Unanswered { query, span, .. })) =
                    (error.0.first_mut(), calls.unanswered.last())
                    && first.span.as_ref().is_some_and(|failed| failed.source.name == span.source.name)
                {
                    first
                        .help
                        .push(format!("nothing answered the lookup of {query} at {span}: pass --live or --state"));
                }
                Err(error)
            }
        }
    }

    fn documents(&self, given: &Node, install: &Install<'_>, calls: &mut Calls) -> Result<Vec<Document>> {
        let combined = Combined::new(self, given)?;
        if !install.options.skip_schema_validation {
            combined.validate()?;
        }
        let kubernetes = KubeVersion::parse(&install.options.kube_version)?;
        self.check_kube_version(&kubernetes)?;
        let scopes = objects::scopes(&combined.root, combined.values.to_template_map(), install, &kubernetes);
        let mut documents = if install.options.include_crds { definitions(&scopes)? } else { Vec::new() };
        let first_rendered = documents.len();
        let namespace = install.namespace;
        let scoped = templates_in_order(&scopes);
        let rehearse = || self.limit_passed(given, install);
        let run = |emit: &mut dyn FnMut(Printed)| run_templates(&scoped, install, calls, &rehearse, emit);
        for found in
            parallel::pipe(scoped.len() >= MANY_TEMPLATES, run, |printed| output::documents(printed, namespace))?
        {
            match found {
                Ok(found) => documents.extend(found),
                // Only a trace can say which line wrote the bad text.
                Err(error) if !install.trace => {
                    let traced = self.documents(given, &Install { trace: true, ..*install }, &mut Calls::default());
                    return Err(traced.err().unwrap_or(error));
                }
                Err(error) => return Err(error),
            }
        }
        output::sort(&mut documents[first_rendered..]);
        Ok(documents)
    }

    /// The limit that a real render would pass. Stand-ins for keys count as many steps as keys, and take no time.
    fn limit_passed(&self, given: &Node, install: &Install<'_>) -> Option<String> {
        if install.chance != Chance::Real {
            return None;
        }
        let error =
            self.render(given, &Install { chance: Chance::Seeded { seed: 0, instant: 0 }, ..*install }).err()?;
        let (_, limit) = error.0.first()?.message.split_once("the limit of ")?;
        Some(format!("the chart would pass the limit of {limit}"))
    }

    fn check_kube_version(&self, kubernetes: &KubeVersion) -> Result<()> {
        let wanted = &self.metadata.kube_version;
        if wanted.is_empty() || satisfies(&kubernetes.plain(), wanted) {
            return Ok(());
        }
        let problem = format!("the chart needs Kubernetes {}, not {}", text::brief(wanted), kubernetes.plain());
        let error = Diagnostic::error(problem).at(self.metadata.written.get("kubeVersion").span());
        Err(error.help("say which version the cluster has with --kube-version").into())
    }
}

/// The name that `--name-template` gives.
pub fn release_name(template: &str, cluster: &dyn Cluster) -> Result<String> {
    const NAME: &str = "--name-template";
    let file = ParsedFile::parse(Source::new(NAME, template, SourceKind::Flag))?;
    let templates = Templates::new([(NAME.to_owned(), Arc::new(file))]);
    let mut host = Recorder { cluster, calls: &mut Calls::default(), running: &Cell::new(NAME), rehearsal: None };
    encoding::utf8(NAME, Render::new(&templates, &mut host, Chance::Real).run(NAME, Value::Missing)?)
}

/// The files under `crds/`.
fn definitions(scopes: &[Scope<'_>]) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for scope in scopes {
        for (path, bytes) in scope.member.chart.files.iter().filter(|(path, _)| is_definition(path)) {
            let path = format!("{}/{path}", scope.path);
            let text = encoding::utf8(&path, bytes.to_vec())?;
            let range = 0..text.len();
            let printed = Arc::new(Printed { path, text, helm: reads::helm_unnoted(), stretches: Vec::new() });
            documents.push(Document { printed, range, key: ObjectKey::default(), role: Role::Definition });
        }
    }
    Ok(documents)
}

fn is_definition(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    path.starts_with("crds/") && ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Parses the files. Where many are of subcharts, a second thread takes those from the other end.
fn parse(scoped: &[ScopedFile<'_>], install: &Install<'_>) -> Result<Templates> {
    let file = |template: &TemplateFile| match install.replacement {
        Some(replacement) if template.source().is_ok_and(|source| source.name == replacement.name) => {
            Ok(replacement.file.clone())
        }
        _ => template.parsed(),
    };
    let of_subcharts = scoped.iter().filter(|scoped| scoped.scope.path.contains('/'));
    let of_subcharts: Vec<&TemplateFile> = of_subcharts.map(|scoped| scoped.template).collect();
    thread::scope(|threads| {
        if of_subcharts.len() >= MANY_TEMPLATES {
            let help = || of_subcharts.iter().rev().for_each(|template| drop(template.parsed()));
            let _ = thread::Builder::new().spawn_scoped(threads, help);
        }
        let mut parsed = Vec::new();
        for ScopedFile { name, template, .. } in scoped {
            let file = file(template)?;
            file.check_for_helm()?;
            parsed.push((name.clone(), file));
        }
        Ok(Templates::new(parsed))
    })
}

fn run_templates(
    scoped: &[ScopedFile<'_>],
    install: &Install<'_>,
    calls: &mut Calls,
    rehearse: &dyn Fn() -> Option<String>,
    emit: &mut dyn FnMut(Printed),
) -> Result<()> {
    let templates = parse(scoped, install)?;
    let running = Cell::new("");
    let mut host = Recorder { cluster: install.cluster, calls, running: &running, rehearsal: Some(rehearse) };
    let mut render = Render::new(&templates, &mut host, install.chance);
    for ScopedFile { name, scope, .. } in scoped.iter().filter(|scoped| !scoped.template.is_partial()) {
        running.set(name);
        let (bytes, stretches) = match install.trace {
            true => render.run_traced(name, scope.enter(name))?,
            false => (render.run(name, scope.enter(name))?, Vec::new()),
        };
        // The notes are not shown, but many charts check their values there.
        if !name.ends_with("NOTES.txt") {
            let text = encoding::utf8(&format!("the output of {name}"), bytes)?;
            if output::ends_in_kept_space(&text) {
                reads::note(|reads| reads.helm_version = true);
            }
            emit(Printed { path: name.clone(), text, helm: reads::helm_unnoted(), stretches });
        }
    }
    Ok(())
}

/// Helm parses and runs the deepest file first, and at one depth goes backwards through the alphabet. The order shows:
/// the last definition of a name wins, and a template sees what earlier ones have set.
fn templates_in_order<'a>(scopes: &'a [Scope<'a>]) -> Vec<ScopedFile<'a>> {
    let mut scoped = Vec::new();
    for scope in scopes.iter().rev() {
        let chart = scope.member.chart;
        for template in chart.templates.iter().rev() {
            if template.is_partial() || !chart.metadata.is_library() {
                scoped.push(ScopedFile { name: format!("{}/{}", scope.path, template.path), template, scope });
            }
        }
    }
    scoped.sort_by_cached_key(|scoped| std::cmp::Reverse((scoped.name.matches('/').count(), scoped.name.clone())));
    scoped.dedup_by(|a, b| a.name == b.name);
    scoped
}
