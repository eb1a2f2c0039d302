//! Which API groups can make machines.

use std::sync::LazyLock;

use crate::k8s::{CLUSTER_API, GroupKind};
use crate::{eks_anywhere, facts, rancher};

/// What is known of the objects of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The planner judges a change to one.
    Planned,
    /// They make no machines, and nothing that does.
    Harmless,
    Unknown,
}

static HARMLESS: LazyLock<Vec<glob::Pattern>> = LazyLock::new(|| {
    let patterns: Vec<String> = serde_yaml::from_str(include_str!("groups.yaml")).expect("a test reads the list");
    patterns.iter().filter_map(|pattern| glob::Pattern::new(pattern).ok()).collect()
});

pub fn standing(kind: GroupKind<'_>) -> Standing {
    if is_planned(kind.group) || facts::of(kind).is_some() {
        return Standing::Planned;
    }
    let whole = format!("{}/{}", kind.group, kind.kind);
    let is_listed = HARMLESS.iter().any(|pattern| pattern.matches(kind.group) || pattern.matches(&whole));
    if kind.group.is_empty() || is_listed { Standing::Harmless } else { Standing::Unknown }
}

/// Whether the planner judges every kind of `group`.
pub fn is_planned(group: &str) -> bool {
    let is_of_cluster_api =
        group.strip_suffix(CLUSTER_API).is_some_and(|start| start.is_empty() || start.ends_with('.'));
    is_of_cluster_api || [eks_anywhere::GROUP, rancher::CLUSTER.group, rancher::CONFIGS].contains(&group)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_listed_is_harmless() {
        let of = |group, kind| standing(GroupKind::new(group, kind));
        for (group, kind) in [
            ("", "ConfigMap"),
            ("apps", "Deployment"),
            ("acme.cert-manager.io", "Order"),
            ("argoproj.io", "AppProject"),
        ] {
            assert_eq!(of(group, kind), Standing::Harmless, "{group}");
        }
        for (group, kind) in [
            ("karpenter.sh", "NodePool"),
            ("argoproj.io", "Application"),
            ("x.k8s.io", "Any"),
            ("apps.example.org", "Any"),
        ] {
            assert_eq!(of(group, kind), Standing::Unknown, "{group}");
        }
        assert_eq!(of("infrastructure.cluster.x-k8s.io", "AcmeMachineTemplate"), Standing::Planned);
        assert_eq!(of("metal3.io", "BareMetalHost"), Standing::Planned);
    }
}
