//! Every field, changed alone: its verdict, its cause, and that it survives `split`.

use poolctl_base::yaml::{self, Node};
use poolctl_planner::Action;
use poolctl_planner::k8s::Objects;
use poolctl_planner::k8s::state::State;

use super::{fields, node, release, render};
use crate::ops::parity::Check;
use crate::ops::plan::{self, PlanRow, Recipe, Side};
use crate::ops::split::{self, Form};
use crate::render::profile::BuiltInChart;
use crate::render::profile::Engine;
use crate::render::profile::catalog::{self, BootstrapKind, Profile};
use crate::render::profile::model::ProfileRelease;
use crate::values;

struct Case {
    name: String,
    old: ProfileRelease,
    new: ProfileRelease,
    action: String,
    cause: String,
}

fn base(profile: &Profile) -> Node {
    let mut values = node(
        "{poolctl: {release: kubernetes-demo, namespace: tenant-demo, extensions: true}, nodeGroups: {a: {minReplicas: 1, maxReplicas: 3}, b: {minReplicas: 1, maxReplicas: 3}}}",
    );
    *values.entry_at("poolctl.profile") = profile.name.into();
    let (base, other) = match profile.provider.as_str() {
        "vsphere" => ("{template: t, networks: [net]}", "{template: u, networks: [net]}"),
        "cloudstack" => ("{offering: {name: o}, template: {name: t}}", "{offering: {name: p}, template: {name: t}}"),
        "docker" => ("{}", "{customImage: i}"),
        _ => return values,
    };
    let groups = "{a: {machineConfig: a}, b: {machineConfig: other}}";
    values::overlay(
        &mut values,
        node(&format!("{{version: v1.33.4, machineConfigs: {{a: {base}, other: {other}}}, nodeGroups: {groups}}}")),
    );
    values
}

fn cases() -> Vec<Case> {
    let rows = node(include_str!("../../testdata/fields.yaml"));
    let (mut cases, mut used) = (Vec::new(), std::collections::HashSet::new());
    for profile in catalog::all() {
        let family = match profile.bootstrap.kind {
            BootstrapKind::Talos => "talos",
            BootstrapKind::Kubeadm if profile.follows_chart() => "kubeadm",
            BootstrapKind::Kubeadm => "capi",
        };
        let entries = fields::entries(profile, BuiltInChart::Cluster);
        let has_children = |path: &str| {
            entries.iter().any(|other| other.path.strip_prefix(path).is_some_and(|rest| rest.starts_with(['.', '['])))
        };
        for path in entries.iter().map(|entry| &entry.path).filter(|path| !has_children(path)) {
            let row_name =
                path.replace("nodeGroups.NAME.machine.", "machine.").replace("machineConfigs.NAME.", "machine.");
            let row = rows.get(&row_name);
            assert!(!row.is_null(), "testdata/fields.yaml needs a row for {row_name}");
            used.insert(row_name);
            let pick = |key: &str| {
                let by_family = ["talos", "capi"].iter().any(|family| row.get(key).has(family));
                if by_family { row.get(key).get(family) } else { row.get(key) }
            };
            if row.get("only").as_str().is_some_and(|provider| provider != profile.provider) {
                continue;
            }
            // Only vSphere's values are valid under the profile that it changes to.
            if path == "poolctl.profile" && family == "capi" && profile.provider != "vsphere" {
                continue;
            }
            let own_key = path.split('[').next().unwrap().replace("NAME", "a");
            let key = row.get("key").as_str().unwrap_or(&own_key);
            let mut values = base(profile);
            match path.starts_with("machineConfigs") {
                true if row.has("with") => {
                    values::overlay(values.entry_at("machineConfigs.a"), row.at("with.machine").clone())
                }
                false if row.has("with") => values::overlay(values.entry_at("nodeGroups.a"), row.get("with").clone()),
                _ => {}
            }
            let mut read = |value: &Node| {
                if !value.is_null() {
                    *values.entry_at(key) = value.clone();
                }
                release(&yaml::to_file(&values))
            };
            cases.push(Case {
                name: format!("{} under {}", path, profile.name),
                old: read(pick("from")),
                new: read(pick("to")),
                action: pick("action").text().to_owned(),
                cause: row.get("cause").as_str().unwrap_or(key).to_owned(),
            });
        }
    }
    let unused: Vec<_> =
        rows.entries().map(|(name, _)| name).filter(|name| !name.starts_with("x-") && !used.contains(*name)).collect();
    assert!(unused.is_empty(), "rows for no field: {unused:?}");
    cases
}

/// The plan for the old side's first pool.
fn plan_of(old: &ProfileRelease, new: &ProfileRelease, with_values: bool) -> PlanRow {
    let (before, after) = (
        Objects::new(poolctl_planner::k8s::parse_all(&render(old)).unwrap()),
        Objects::new(poolctl_planner::k8s::parse_all(&render(new)).unwrap()),
    );
    let (engine, state) = (&*super::ENGINE, State::default());
    let recipe = |release| vec![Recipe::of_profile(release, engine, &state, false)];
    let old_side = Side::new(before, if with_values { recipe(old) } else { Vec::new() }, "");
    let pools = plan::compare(
        &poolctl_base::change::Change {
            old: old_side,
            new: Side::new(after, if with_values { recipe(new) } else { Vec::new() }, ""),
        },
        &state,
    );
    pools
        .rows
        .into_iter()
        .find(|pool| pool.id.name == old.pools[0].object && pool.id.namespace == old.namespace())
        .unwrap()
}

#[test]
fn each_has_its_verdict_and_cause() {
    let mut faults = Vec::new();
    for Case { name, old, new, action, cause } in cases() {
        let found = plan_of(&old, &new, true);
        let keys: Vec<_> =
            found.causes.iter().filter(|cause| cause.action == found.action()).map(|cause| &cause.key).collect();
        let named = keys.len() == 1 && keys[0].starts_with(&cause);
        if found.action().word() != action || named == (found.action() == Action::None) {
            faults.push(format!("{name}: {:?} because of {:?}, not {action} because of {cause}", found.action(), keys));
        }
        if plan_of(&old, &new, false).action() != found.action() {
            faults.push(format!("{name}: the verdict is another from a manifest"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_survives_split() {
    let check =
        Check { engine: &Engine::default(), state: &State::default(), against: None, as_data: false, secrets: None };
    for Case { name, old, new, action, .. } in cases() {
        let [before, after] = [&old, &new].map(|whole| {
            let split = split::split(&check, whole, &["a".to_owned()], Form::Values, None, &mut Vec::new());
            let split = split.unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(split.proof.iter().all(|pool| pool.equal), "{name}");
            release(&split.files[0].1)
        });
        assert_eq!(plan_of(&before, &after, true).action().word(), action, "{name}");
        // No object shows these.
        let unrendered = |release: &ProfileRelease| format!("{:?} {:?}", release.pools[0].nodes, release.default_group);
        assert_eq!(unrendered(&after), unrendered(&new), "{name}");
    }
}
