//! From the documents that were followed to releases.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Error, Result, Warnings};
use poolctl_base::source::SourceKind;
use poolctl_base::{encoding, parallel, text};
use poolctl_planner::deployer::Helm;
use poolctl_planner::{Form, Release};

use super::follow::Followed;
use super::support::{self, Support};
use super::{Context, Document, Outcome, Reader, Variables, WHAT_IS_TAKEN, flux_helm, kinds, resource};
use crate::render::profile::model::Overrides;
use crate::sources::disk::Disk;
use crate::sources::inventory::{Content, Declared, Described};
use crate::values::{self, Given, Layer, SetFlag, Unresolved};

/// With `is_only_values`, the plain values are a release themselves.
pub(super) fn of(
    reader: &Reader,
    followed: Followed,
    flags: &[SetFlag],
    is_only_values: bool,
    warnings: &mut Warnings,
) -> Result<Vec<Declared>> {
    let Followed { documents, releases: folders } = followed;
    let resources: Vec<&Document> = documents.iter().filter(|document| kinds::deploys(document.kind())).collect();
    let support = Support::new(&documents, reader);
    let has_platform = documents.iter().any(|document| !document.is_object() && document.node.has("_cluster"));
    let context = Context { reader, support: &support, has_platform, is_alone: resources.len() == 1 };
    let read = |document| {
        let mut own = Vec::new();
        let outcomes = resource::read(document, &context, &mut own);
        (outcomes.unwrap_or_else(|error| vec![Outcome::Other(failed(document, reader, error).into())]), own)
    };
    let mut outcomes = parallel::map(resources, read).into_iter();

    let mut merger = Merger { flags, ..Merger::default() };
    for document in &documents {
        if !document.is_object() {
            merger.layers.push(resource::own_layer(document)?);
        } else if kinds::deploys(document.kind())
            && let Some((outcome, own)) = outcomes.next()
        {
            warnings.extend(own);
            merger.add(document, outcome)?;
        }
    }
    let mut releases = merger.finish(is_only_values)?;
    releases.extend(with_objects(folders, &documents, &support, warnings));

    let is_referred_to =
        |document: &&Document| kinds::supports(document.kind()) || document.kind() == kinds::KUSTOMIZATION;
    let mut later = reader.clone();
    later.known.extend(documents.iter().filter(is_referred_to).cloned().map(Arc::new));
    let later = Arc::new(later);
    // `template` gives the default Helm's bytes unless it is told otherwise.
    let of_flux = flux_helm::version(&documents).filter(|_| reader.chart_sources.is_for_plan);
    for declared in &mut releases {
        let is_local = declared.release.parent().is_none_or(|parent| parent.destination().is_empty());
        let is_of_flux = declared.release.deployer.resource().is_some_and(|resource| resource.is(kinds::HELM_RELEASE));
        declared.reader = Some(later.clone());
        if let Content::Values(described) = &mut declared.content {
            described.helm = reader.chart_sources.helm.or(of_flux.filter(|_| is_local && is_of_flux));
        }
    }
    Ok(releases)
}

/// The release of a resource that can't be read.
fn failed(document: &Document, reader: &Reader, error: Error) -> Declared {
    let release = resource::release_of(document, resource::id(document), Form::Values);
    // An Application reads nothing but files. Any other resource may fail for what it refers to.
    let files = reader.files_named_in(document.spec()).and_then(|files| reader.disk.digest(&files));
    let inputs = files.ok().filter(|_| document.kind() == kinds::APPLICATION);
    let chart =
        ["chart.spec.chart", "source.chart", "source.path"].into_iter().find_map(|at| document.spec().at(at).as_str());
    Declared {
        inputs: inputs.map(|files| files + &support::fingerprint(document.spec())),
        chart_name: chart.unwrap_or_default().trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned(),
        ..Declared::new(release, document.folders.clone(), Content::Failed(error))
    }
}

/// Merges the layers of each release.
#[derive(Default)]
struct Merger<'a> {
    flags: &'a [SetFlag],
    /// Those of the files that the user named. Resources there that name one release are layers of it.
    layers: Vec<Layer>,
    holders: HashMap<(String, String), (&'a Document, String)>,
    releases: Vec<Declared>,
}

impl<'a> Merger<'a> {
    fn add(&mut self, document: &'a Document, outcomes: Vec<Outcome>) -> Result<()> {
        let is_layered = document.release.is_none() && outcomes.len() == 1;
        for outcome in outcomes {
            match outcome {
                Outcome::Other(declared) => self.releases.push(*declared),
                Outcome::Release(own, chart) if is_layered => {
                    let identity = own.last().and_then(|layer| layer.resource.as_ref()).map(|found| found.identity());
                    self.holders.extend(identity.map(|identity| (identity, (document, chart))));
                    self.layers.extend(own);
                }
                Outcome::Release(own, chart) => {
                    let plain = self.layers.iter().filter(|layer| layer.resource.is_none()).cloned();
                    for given in merge(plain.chain(own).collect(), self.flags)? {
                        self.releases.push(declared(Some((document, &chart)), given));
                    }
                }
            }
        }
        Ok(())
    }

    fn finish(mut self, is_only_values: bool) -> Result<Vec<Declared>> {
        if is_only_values || !self.holders.is_empty() {
            for given in merge(self.layers, self.flags)? {
                let holder = given.resource.as_ref().map(|found| &self.holders[&found.identity()]);
                self.releases.push(declared(holder.map(|(document, chart)| (*document, chart.as_str())), given));
            }
        }
        Ok(self.releases)
    }
}

fn merge(layers: Vec<Layer>, flags: &[SetFlag]) -> Result<Vec<Given>> {
    values::merge(layers, flags, &|name| {
        encoding::utf8(name, Disk::Working.bytes(Path::new(name), SourceKind::Values)?)
    })
}

/// The release of some values. `holder` is the resource that they stand in, with the name of its chart.
fn declared(holder: Option<(&Document, &str)>, mut given: Given) -> Declared {
    let mut unresolved = given.resource.as_mut().map(|found| std::mem::take(&mut found.unresolved)).unwrap_or_default();
    // A resource has told of its own encrypted values, and these are those of plain files.
    let mut encrypted = Variables::literal().settle(&mut given.values);
    let is_told = |one: &Unresolved| unresolved.iter().any(|other| other.placeholder == one.placeholder);
    // SOPS writes its own block anew whenever it saves the file.
    encrypted.retain(|one| !is_told(one) && !one.path.as_ref().is_some_and(|path| path.is_within("sops")));
    unresolved.extend(encrypted);
    let described = Box::new(Described { given, overrides: Overrides::default(), chart: None, helm: None });
    let Some((document, chart)) = holder else {
        let release = Release::new(described.id(), Form::Values, Arc::new(Helm));
        return Declared { unresolved, ..Declared::new(release, Vec::new(), Content::Values(described)) };
    };
    let release = resource::release_of(document, described.id(), Form::Values);
    Declared {
        unresolved,
        chart_name: chart.to_owned(),
        ..Declared::new(release, document.folders.clone(), Content::Values(described))
    }
}

/// The releases of `folders` with their objects, and one for the objects of the files that the user named.
fn with_objects(
    folders: Vec<(Arc<Release>, Declared)>,
    documents: &[Document],
    support: &Support<'_>,
    warnings: &mut Warnings,
) -> Vec<Declared> {
    let positions: HashMap<*const Release, usize> =
        folders.iter().enumerate().map(|(at, (release, _))| (Arc::as_ptr(release), at)).collect();
    let mut releases: Vec<Declared> = folders.into_iter().map(|(_, declared)| declared).collect();
    let mut cluster_file = Declared::manifest(Vec::new());
    for document in documents.iter().filter(|document| document.is_object()) {
        match &document.release {
            Some(release) => {
                positions.get(&Arc::as_ptr(release)).into_iter().for_each(|&at| add_object(document, &mut releases[at]))
            }
            None if super::is_applied_as_it_is(document) => add_object(document, &mut cluster_file),
            None if kinds::supports(document.kind()) || kinds::deploys(document.kind()) => {}
            None => {
                let warning =
                    Diagnostic::warning(format!("skipped an object of kind \"{}\"", text::brief(document.kind().kind)));
                warnings.push(warning.at(document.node.get("kind").span()).help(WHAT_IS_TAKEN));
            }
        }
    }
    releases.iter_mut().for_each(|declared| super::step::add_source(declared, support));
    if !cluster_file.objects().is_empty() {
        releases.push(cluster_file);
    }
    releases
}

/// Adds a document to the objects that `declared` applies as they are.
fn add_object(document: &Document, declared: &mut Declared) {
    let Content::Objects(objects) = &mut declared.content else { return };
    if !kinds::matters(document.kind()) || kinds::deploys(document.kind()) {
        objects.push(document.object());
        return;
    }
    let (mut data, object) = (document.node.clone(), Some(document.kind().key(document.namespace(), document.name())));
    // SOPS writes this anew whenever it saves the file.
    data.remove("sops");
    let unresolved = document.variables.settle(&mut data).into_iter();
    declared.unresolved.extend(unresolved.map(|one| Unresolved { object: object.clone(), ..one }));
    objects.push(document.object().rewritten(data));
}
