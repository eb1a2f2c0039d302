//! The version of Helm that a repository's Flux is built with.

use poolctl_base::semver::Semver;
use poolctl_chart::HelmVersion;
use poolctl_planner::k8s::GroupKind;

use super::document::Document;

const DEPLOYMENT: GroupKind<'_> = GroupKind::new("apps", "Deployment");

/// There is none unless `documents` install one version of helm-controller, in the cluster that Flux starts from.
pub fn version(documents: &[Document]) -> Option<HelmVersion> {
    let is_controller = |document: &&Document| {
        document.kind() == DEPLOYMENT
            && document.name() == "helm-controller"
            && document.release.as_ref().is_none_or(|release| release.destination().is_empty())
    };
    let mut versions = documents.iter().filter(is_controller).map(|controller| {
        built_into(controller.spec().at("template.spec.containers").items().first()?.get("image").text())
    });
    let first = versions.next()??;
    versions.all(|other| other == Some(first)).then_some(first)
}

/// From the `go.mod` of each release. Those left out have a Helm that poolctl does not reproduce.
fn built_into(image: &str) -> Option<HelmVersion> {
    let tag = Semver::parse(image.split('@').next()?.rsplit_once(':')?.1)?;
    match (tag.major, tag.minor, tag.patch) {
        (1, 4, _) => Some(HelmVersion::V3_19),
        (1, 5, 2..=4) => Some(HelmVersion::V4_1),
        (1, 5, 5..) | (1, 6, _) => Some(HelmVersion::V4_2),
        _ => None,
    }
}
