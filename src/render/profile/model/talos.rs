//! The Talos release that workers run, and where its images come from.

use poolctl_base::yaml;
use serde::Serialize;

use super::input::scalars::{self, Token};
use super::input::shared::{Mirror, Shared};
use super::input::{Table, filled};
use super::reader::{At, Place, Reader};
use super::version;

/// The Talos release of a pool's machines.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Talos {
    pub version: String,
    pub disk_url: String,
    pub installer: String,
    pub job_image: String,
    pub search_domains: Vec<String>,
    pub mirrors: Table<Mirror>,
}

impl Talos {
    /// `kubernetes` is the minor version, or empty if that was faulty.
    pub fn read(shared: &Shared, kubernetes: &str, reader: &mut Reader<'_>) -> Option<Self> {
        let given = reader.require(&shared.talos, &Place::default(), "talos")?;
        let version = reader.require(&given.version, &given.place, "version");
        let schematic = reader.require(&given.schematic_id, &given.place, "schematicID");
        let factory = reader.require(&given.image_factory_url, &given.place, "imageFactoryURL");
        let repository = reader.require(&given.installer_repository, &given.place, "installerRepository");
        let (version, schematic) = (version?, &schematic?.0);
        check_support(version, kubernetes, reader);

        let (version, factory) = (&version.0, factory?);
        let disk_url = format!("{}/image/{schematic}/{version}/openstack-amd64.raw.xz", without_slash(&factory.0));
        if !yaml::is_plain(&disk_url) {
            return scalars::refuse(reader, &factory.place, &disk_url, "a URL", "check talos.imageFactoryURL");
        }
        let job_image = shared.images.as_ref().and_then(|images| filled(&images.kubectl));
        let domain = shared.platform.as_ref().and_then(|platform| filled(&platform.domain));
        Some(Self {
            version: version.clone(),
            disk_url,
            installer: format!("{}/{schematic}:{version}", without_slash(&repository?.0)),
            job_image: job_image.unwrap_or(&reader.profile.kubectl_image).to_owned(),
            search_domains: search_domains(domain.unwrap_or("cozy.local")),
            mirrors: given.registry_mirrors.as_deref().cloned().unwrap_or_default(),
        })
    }
}

fn check_support(talos: &At<Token>, kubernetes: &str, reader: &mut Reader<'_>) {
    let minor = version::minor(&talos.0).unwrap_or_default();
    let Some(supported) = reader.profile.talos_supports.get(&minor) else { return };
    if !kubernetes.is_empty() && !supported.iter().any(|known| known == kubernetes) {
        let error = talos.place.error(format!("Talos {} does not support Kubernetes {kubernetes}", talos.0));
        reader.note(error.help(format!("it supports {}", supported.join(", "))));
    }
}

fn without_slash(url: &str) -> &str {
    url.strip_suffix('/').unwrap_or(url)
}

fn search_domains(management: &str) -> Vec<String> {
    let mut domains = vec![management, "cluster.local"];
    domains.dedup();
    domains.iter().flat_map(|domain| [format!("svc.{domain}"), (*domain).to_owned()]).collect()
}
