//! The optional cluster-autoscaler of a `capi-*` release.

use serde::Serialize;

use super::common::Common;
use super::input::shared::ApiVersion;
use super::input::{cluster, filled, items};
use super::pool::Pool;
use super::reader::{At, Place, Reader};
use super::version;

/// Without it, a group stays below a raised minimum until pods need the room.
const ENFORCE_MINIMUM: &str = "--enforce-node-group-min-size";

/// The cluster-autoscaler that a release deploys.
#[derive(Clone, Debug, Serialize)]
pub struct Autoscaler {
    pub image: String,
    pub extra_args: Vec<String>,
}

/// An upstream release, `v1.MINOR.PATCH`. There is one line of them for each Kubernetes minor.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Upstream {
    minor: u32,
    patch: u32,
}

impl Upstream {
    /// The first release for a Kubernetes minor that follows v1beta2's references, if there is one.
    fn first_for_v1beta2(minor: u32) -> Option<Self> {
        let patch = match minor {
            ..30 => return None,
            30 => 6,
            31 => 4,
            32 => 3,
            33 => 1,
            34.. => 0,
        };
        Some(Self { minor, patch })
    }

    fn of_image(image: &str) -> Option<Self> {
        let name = image.split('@').next()?;
        let (minor, patch) = name.rsplit_once(':')?.1.strip_prefix("v1.")?.split_once('.')?;
        Some(Self { minor: minor.parse().ok()?, patch: patch.parse().ok()? })
    }

    fn image(self) -> String {
        format!("registry.k8s.io/autoscaling/cluster-autoscaler:v1.{}.{}", self.minor, self.patch)
    }
}

impl Autoscaler {
    pub(super) fn read(
        given: &At<cluster::Autoscaler>,
        common: &Common,
        pools: &[At<Pool>],
        reader: &mut Reader<'_>,
    ) -> Option<Self> {
        if given.enabled.as_deref() != Some(&true) {
            return None;
        }
        let minor = version::minor_number(&common.version)?;
        let usual = Upstream::first_for_v1beta2(minor).unwrap_or(Upstream { minor, patch: 0 });
        let image = filled(&given.image).map_or(usual.image(), str::to_owned);
        if let Some(release) = Upstream::of_image(&image) {
            let place = given.image.as_ref().map_or(&given.place, |image| &image.place);
            check_fit(release, common.api_version, pools, place, reader);
        }
        let mut extra_args: Vec<String> = items(&given.extra_args).iter().map(|arg| arg.value.clone()).collect();
        if !extra_args.iter().any(|arg| arg.starts_with(ENFORCE_MINIMUM)) {
            extra_args.insert(0, ENFORCE_MINIMUM.to_owned());
        }
        Some(Self { image, extra_args })
    }
}

fn check_fit(release: Upstream, api: ApiVersion, pools: &[At<Pool>], place: &Place, reader: &mut Reader<'_>) {
    let name = format!("cluster-autoscaler v1.{}.{}", release.minor, release.patch);
    let can_empty = |pool: &At<Pool>| pool.scaling.autoscaled && pool.scaling.min.number == 0;
    if release == (Upstream { minor: 33, patch: 0 }) && pools.iter().any(can_empty) {
        reader.note(place.warning(format!("{name} cannot scale a group to zero")).help("use v1.33.1 or later"));
        return;
    }
    let first = Upstream::first_for_v1beta2(release.minor);
    if api == ApiVersion::V1beta2 && first.is_none_or(|first| release.patch < first.patch) {
        let first = first.or(Upstream::first_for_v1beta2(30)).map(Upstream::image).unwrap_or_default();
        let warning = place.warning(format!("{name} cannot follow Cluster API v1beta2's references to templates"));
        reader.note(warning.help(format!("use {first} or later")));
    }
}
