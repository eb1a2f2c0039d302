//! What all pools of a release have in common: versions, images and the platform's settings.

use poolctl_base::yaml::{self, Node};

use super::input::filled;
use super::input::kubeadm::Kubeadm;
use super::input::scalars::{self, Quantity};
use super::input::shared::{ApiVersion, Platform, Shared};
use super::kubeadm;
use super::reader::{At, Place, Reader};
use super::resources::Ratios;
use super::talos::Talos;
use super::version;
use crate::render::profile::catalog::{BootstrapKind, KeySet, Kubernetes, Profile};

/// The settings that all pools of a release share.
#[derive(Debug)]
pub struct Common {
    /// In full, such as `v1.35.6`.
    pub version: String,
    pub release: Option<&'static Kubernetes>,
    pub api_version: ApiVersion,
    pub talos: Option<Talos>,
    pub container_disk: Option<String>,
    pub signer_image: String,
    pub ratios: Ratios,
    /// The platform's spread constraints, as `toYaml` prints them.
    pub spread: Option<String>,
    pub kubeadm: Kubeadm,
}

impl Common {
    /// A part that is faulty is reported and left blank, so that the pools are checked all the same.
    pub fn read(shared: &Shared, reader: &mut Reader<'_>) -> Self {
        let profile = reader.profile;
        let platform = shared.platform.as_deref().cloned().unwrap_or_default();
        let images = shared.images.as_deref().cloned().unwrap_or_default();
        let given = reader.require(&shared.version, &Place::default(), "version");
        let given = given.and_then(|given| version::check(given, reader)).unwrap_or_default();
        let release = profile.kubernetes.get(&given);
        let talos = match profile.bootstrap.kind {
            BootstrapKind::Talos => Some(Talos::read(shared, &given, reader).unwrap_or_default()),
            BootstrapKind::Kubeadm => None,
        };
        let kubeadm = shared.kubeadm.as_deref().cloned().unwrap_or_default();
        kubeadm::check(&kubeadm, reader);
        let api_version = api_version(shared, profile);
        check_api_version(api_version, shared, reader);
        let stock_disk = release.and_then(|release| release.container_disk.as_deref());
        Self {
            version: release.map_or(given, |release| release.version.clone()),
            release,
            api_version,
            talos,
            container_disk: filled(&images.container_disk).or(stock_disk).map(str::to_owned),
            signer_image: filled(&images.talos_csr_signer).unwrap_or(&profile.signer_image).to_owned(),
            ratios: Ratios {
                cpu: ratio(&platform.cpu_ratio, 10.0, reader),
                memory: ratio(&platform.memory_ratio, 1.0, reader),
                storage: ratio(&platform.storage_ratio, 40.0, reader),
            },
            spread: spread(&platform, reader),
            kubeadm,
        }
    }
}

fn api_version(shared: &Shared, profile: &Profile) -> ApiVersion {
    if !profile.has_keys(KeySet::Capi) {
        return ApiVersion::V1beta1;
    }
    shared.cluster_api_version.as_deref().copied().unwrap_or(ApiVersion::V1beta2)
}

fn check_api_version(api_version: ApiVersion, shared: &Shared, reader: &mut Reader<'_>) {
    let Some(given) = &shared.version else { return };
    if api_version == ApiVersion::V1beta2 && version::minor_number(given.text()).is_some_and(|minor| minor < 28) {
        let message = "v1beta2 needs Cluster API v1.11 or later, which supports no cluster before Kubernetes v1.28";
        reader.note(given.place.warning(message).help("with an older Cluster API, set clusterApiVersion: v1beta1"));
    }
}

fn ratio(given: &Option<At<Quantity>>, default: f64, reader: &mut Reader<'_>) -> f64 {
    let Some(given) = given else { return default };
    // Below this, a request could overflow.
    if let Ok(ratio) = given.text.parse::<f64>()
        && ratio >= 1e-6
    {
        return ratio;
    }
    scalars::refuse::<()>(reader, &given.place, &given.text, "a ratio", "write a number above zero, without a unit");
    default
}

fn spread(platform: &Platform, reader: &mut Reader<'_>) -> Option<String> {
    let given = platform.scheduling.as_ref()?.spread.as_ref().filter(|text| !text.is_empty())?;
    let parsed = yaml::load_text(&given.place.key, given).unwrap_or_default().floats();
    let clashes = ["domain", "evictionStrategy", "networks"].iter().any(|key| parsed.has(key));
    if clashes || !ends_in_a_constraint(&parsed) {
        let error = given.place.error("the text is not YAML with a topologySpreadConstraints list");
        return reader.report(error.help("write `topologySpreadConstraints:` and then one map for each constraint"));
    }
    Some(yaml::to_yaml(&parsed))
}

/// A label selector is printed under this text, so it must end inside the last constraint.
fn ends_in_a_constraint(spread: &Node) -> bool {
    let Some(("topologySpreadConstraints", list)) = spread.entries().max_by_key(|(key, _)| *key) else { return false };
    list.items().last().and_then(Node::as_map).is_some_and(|constraint| !constraint.is_empty())
}
