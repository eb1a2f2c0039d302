//! A Cozystack cluster's Kamaji control plane.

use std::collections::{BTreeMap, HashSet};

use poolctl_base::text;
use poolctl_base::yaml::{self, Node, go};
use serde::Serialize;

use super::common::Common;
use super::input::cluster::{ApiServer, ClusterOnly, Component, Oidc, OidcMode};
use super::input::scalars::Count;
use super::input::{filled, items};
use super::reader::{At, Place, Reader};
use super::resources;
use super::target::Target;
use crate::render::profile::catalog::KeySet;

/// A hosted control plane. Lists and resources are as `toYaml` prints them; an empty list is empty text.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ControlPlane {
    pub version: String,
    pub konnectivity_version: Option<String>,
    pub replicas: Option<Count>,
    pub data_store: String,
    pub host: String,
    pub ingress_class: String,
    pub api_server: String,
    pub controller_manager: String,
    pub scheduler: String,
    pub konnectivity: String,
    /// Present for Talos workers, which need a certificate signer.
    pub signer_image: Option<String>,
    pub service_ports: BTreeMap<String, u16>,
    /// The Service's DNS name, where the certificate must have it.
    pub service_name: Option<String>,
    pub secret_volumes: Vec<String>,
    /// The API server can have flags and mounts of the user's.
    pub has_extras: bool,
    pub extra_args: String,
    pub extra_volumes: String,
    pub extra_mounts: String,
    /// The Secret with the authentication configuration, when OIDC is on.
    pub oidc_secret: Option<String>,
}

const OIDC_VOLUME: &str = "authentication-config";

impl ControlPlane {
    /// Checks the control plane's values. The platform's keys are asked for only when `needed`.
    pub(super) fn read(
        given: &ClusterOnly,
        target: &Target,
        common: &Common,
        needed: bool,
        reader: &mut Reader<'_>,
    ) -> Option<Self> {
        let address = if needed { address(given, target, reader) } else { None };
        let oidc_secret = given.oidc.as_ref().and_then(|oidc| oidc_secret(oidc, target, reader));
        let plane = reader.require(&given.control_plane, &Place::default(), "controlPlane")?;
        let place = &plane.place;
        let server = reader.require(&plane.api_server, place, "apiServer")?;
        check_volumes(server, oidc_secret.is_some(), reader);
        if oidc_secret.is_some() {
            check_oidc_flags(server, reader);
        }
        let replicas = reader.require(&plane.replicas, place, "replicas");
        let api_server = resources::component(&server.preset, &server.resources, &server.place, common.ratios, reader);
        let tunnel = reader.require(&plane.konnectivity, place, "konnectivity");
        let mut size = |component: &Option<At<Component>>, parent: &Place, key| {
            let component = reader.require(component, parent, key)?;
            let node =
                resources::component(&component.preset, &component.resources, &component.place, common.ratios, reader);
            node.map(|node| yaml::to_yaml(&node))
        };
        let controller_manager = size(&plane.controller_manager, place, "controllerManager");
        let scheduler = size(&plane.scheduler, place, "scheduler");
        let konnectivity = tunnel.and_then(|tunnel| size(&tunnel.server, &tunnel.place, "server"));
        let list = |items: Vec<Node>| if items.is_empty() { String::new() } else { yaml::to_yaml(&items.into()) };
        let nodes = |given| items::<Node>(given).iter().map(|item| item.value.clone()).collect();
        let for_workers = &target.profile.control_plane;
        let service_name = format!("{}.{}.svc", target.release.value, target.namespace.value);
        Some(Self {
            version: common.version.clone(),
            konnectivity_version: common.release?.konnectivity.clone(),
            replicas: Some(replicas?.value.clone()),
            api_server: yaml::to_yaml(&api_server?),
            controller_manager: controller_manager?,
            scheduler: scheduler?,
            konnectivity: konnectivity?,
            signer_image: common.talos.as_ref().map(|_| common.signer_image.clone()),
            service_ports: for_workers.service_ports.clone(),
            service_name: for_workers.names_service.then_some(service_name),
            secret_volumes: for_workers.secret_volumes.clone(),
            has_extras: target.profile.has_keys(KeySet::Talos),
            extra_args: list(items(&server.extra_args).iter().map(|arg| arg.as_str().into()).collect()),
            extra_volumes: list(nodes(&server.extra_volumes)),
            extra_mounts: list(nodes(&server.extra_mounts)),
            oidc_secret,
            ..address?
        })
    }
}

fn address(given: &ClusterOnly, target: &Target, reader: &mut Reader<'_>) -> Option<ControlPlane> {
    let tenant = given.tenant.as_deref().cloned().unwrap_or_default();
    let place = Place::default().child("_namespace", target.values.get("_namespace"));
    let mut lacks = |key: &str, message: &str| {
        let help = "Cozystack passes _namespace to the chart from the Secret cozystack-values; add it with -f";
        let quiet =
            reader.any_failed(&place, &[key]) || (key == "host" && reader.any_failed(&Place::default(), &[key]));
        if quiet { None } else { reader.report(place.missing(key).error(message).help(help)) }
    };
    let data_store = filled(&tenant.etcd).map(str::to_owned);
    let data_store =
        data_store.or_else(|| lacks("etcd", "the control plane has no data store: _namespace.etcd is not set"));
    let by_tenant = filled(&tenant.host).map(|domain| format!("{}.{domain}", target.release.value));
    let host = filled(&given.host).map(str::to_owned).or(by_tenant);
    let host = host.or_else(|| lacks("host", "the API server has no host name: set host or _namespace.host"));
    let ingress_class = filled(&tenant.ingress).unwrap_or_default().to_owned();
    Some(ControlPlane { data_store: data_store?, host: host?, ingress_class, ..ControlPlane::default() })
}

fn oidc_secret(oidc: &At<Oidc>, target: &Target, reader: &mut Reader<'_>) -> Option<String> {
    let mode = oidc.mode.as_ref()?;
    let custom = oidc.custom.as_deref().cloned().unwrap_or_default();
    let own = custom.secret.as_ref().and_then(|secret| filled(&secret.name));
    let platform = target.values.at("_cluster.oidc-enabled");
    match mode.value {
        OidcMode::None => return None,
        OidcMode::System if !platform.is_null() && go::print(platform) != "true" => {
            let error = mode.place.error("System needs the platform's OIDC, and _cluster.oidc-enabled says it is off");
            reader.note(error.help("turn it on for the platform, or use CustomConfig"));
        }
        OidcMode::System => {}
        OidcMode::CustomConfig if own.is_some() == filled(&custom.config).is_some() => {
            let error = mode.place.error("CustomConfig needs one source of configuration");
            reader.note(error.help("set oidc.customConfig.config or oidc.customConfig.secretRef.name, not both"));
        }
        OidcMode::CustomConfig if own.is_some() => return own.map(str::to_owned),
        OidcMode::CustomConfig => {}
    }
    Some(format!("{}-oidc-authn-config", target.release.value))
}

/// These pods run in the management cluster, so a tenant's volume must not reach into it.
fn check_volumes(server: &ApiServer, oidc: bool, reader: &mut Reader<'_>) {
    let mut volumes = HashSet::new();
    for volume in items(&server.extra_volumes) {
        let Some(At { value: name, place }) = name_of(volume, reader) else { continue };
        let is_taken = reader.profile.control_plane.secret_volumes.iter().any(|taken| taken == name);
        if is_taken || (oidc && name == OIDC_VOLUME) {
            let error = place.error(format!("the control plane has a volume named {name} already"));
            reader.note(error.help("rename yours"));
        }
        if !volumes.insert(name) {
            reader.note(place.error(format!("two volumes are named \"{}\"", text::brief(name))).help("rename one"));
        }
        let sources: Vec<&str> = volume.entries().map(|(key, _)| key).filter(|key| *key != "name").collect();
        if !matches!(sources[..], ["configMap" | "secret"]) {
            let found = if sources.is_empty() { "nothing".to_owned() } else { text::brief(&sources.join(" and ")) };
            let error = place.error(format!("this volume comes from {found}"));
            reader.note(error.help("give it one source: configMap or secret"));
        }
    }
    for mount in items(&server.extra_mounts) {
        let Some(name) = name_of(mount, reader) else { continue };
        if !volumes.contains(name.value) {
            let error = name.place.error(format!("there is no volume \"{}\" to mount", text::brief(&name)));
            reader.note(error.help("declare it in controlPlane.apiServer.extraVolumes"));
        }
    }
}

fn check_oidc_flags(server: &ApiServer, reader: &mut Reader<'_>) {
    for arg in items(&server.extra_args) {
        if arg.starts_with("--oidc-") || arg.starts_with("--authentication-config") {
            let error =
                arg.place.error(format!("the API server won't start with {} while oidc.mode is on", text::brief(arg)));
            reader.note(error.help("remove the flag, or set oidc.mode: None"));
        }
    }
}

fn name_of<'a>(item: &'a At<Node>, reader: &mut Reader<'_>) -> Option<At<&'a str>> {
    let name = item.get("name");
    if name.text().is_empty() {
        let error = item.place.missing("name").error("this entry needs a name");
        return reader.report(error.help("add `name`, as a string"));
    }
    Some(At { value: name.text(), place: item.place.child("name", name) })
}
