//! `.Capabilities`: what Helm 4.2 assumes of a cluster that it doesn't ask.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;

use crate::gotemplate::{Element, Field, List, Method, Outcome, Param, Type, Value};

/// The API groups that are built into Helm, each with its versions, in Helm's order.
const BUILT_IN: [(&str, &str); 23] = [
    ("", "v1"),
    ("admissionregistration.k8s.io/", "v1 v1alpha1 v1beta1"),
    ("internal.apiserver.k8s.io/", "v1alpha1"),
    ("apps/", "v1 v1beta1 v1beta2"),
    ("authentication.k8s.io/", "v1 v1alpha1 v1beta1"),
    ("authorization.k8s.io/", "v1 v1beta1"),
    ("autoscaling/", "v1 v2"),
    ("batch/", "v1 v1beta1"),
    ("certificates.k8s.io/", "v1 v1beta1 v1alpha1"),
    ("coordination.k8s.io/", "v1alpha2 v1beta1 v1"),
    ("discovery.k8s.io/", "v1 v1beta1"),
    ("events.k8s.io/", "v1 v1beta1"),
    ("extensions/", "v1beta1"),
    ("flowcontrol.apiserver.k8s.io/", "v1 v1beta1 v1beta2 v1beta3"),
    ("networking.k8s.io/", "v1 v1beta1"),
    ("node.k8s.io/", "v1 v1alpha1 v1beta1"),
    ("policy/", "v1 v1beta1"),
    ("rbac.authorization.k8s.io/", "v1 v1beta1 v1alpha1"),
    ("resource.k8s.io/", "v1 v1beta2 v1beta1 v1alpha3"),
    ("scheduling.k8s.io/", "v1alpha2 v1beta1 v1"),
    ("storage.k8s.io/", "v1beta1 v1 v1alpha1"),
    ("storagemigration.k8s.io/", "v1beta1"),
    ("apiextensions.k8s.io/", "v1beta1 v1"),
];

static CAPABILITIES: Type = Type {
    name: "*common.Capabilities",
    element: Element::Other,
    methods: &[Method { name: "Copy", params: &[], call: |capabilities, _| Ok(capabilities.clone()) }],
};
static KUBE_VERSION: Type = Type {
    name: "common.KubeVersion",
    element: Element::Other,
    methods: &[
        Method { name: "GitVersion", params: &[], call: |version, _| Ok(version.field("Version")) },
        Method { name: "*String", params: &[], call: |version, _| Ok(version.field("normalizedVersion")) },
    ],
};
static VERSION_SET: Type = Type {
    name: "common.VersionSet",
    element: Element::String,
    methods: &[Method { name: "Has", params: &[Param::String], call: has }],
};
static BUILD_INFO: Type = Type::plain("version.BuildInfo", Element::Other);

/// A version of Kubernetes, such as `v1.33.4-gke.12`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KubeVersion {
    written: String,
    numbers: Vec<u64>,
}

impl KubeVersion {
    /// The version that Helm 4.2 was built for.
    const DEFAULT: &str = "v1.36.0";

    /// Takes two or more numbers, and lets anything follow them.
    pub fn parse(given: &str) -> Result<Self> {
        let written = if given.is_empty() { Self::DEFAULT } else { given };
        let bare = written.trim_start().strip_prefix('v').unwrap_or(written.trim_start());
        let dotted = &bare[..bare.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(bare.len())];
        let numbers = dotted.split('.').take_while(|digits| !digits.is_empty()).map(|digits| digits.parse().ok());
        let numbers: Vec<u64> = numbers.collect::<Option<_>>().unwrap_or_default();
        if numbers.len() < 2 || (dotted.starts_with('0') && !dotted.starts_with("0.")) {
            let error = Diagnostic::error(format!("\"{}\" is not a version of Kubernetes", text::brief(given)));
            return Err(error.help("write one such as 1.34.0").into());
        }
        Ok(Self { written: format!("v{}", written.strip_prefix('v').unwrap_or(written)), numbers })
    }

    /// The numbers alone, which is what a chart's `kubeVersion` is held against.
    pub fn plain(&self) -> String {
        format!("v{}", text::join(self.numbers.iter().map(u64::to_string), "."))
    }
}

/// `api_versions` are those that the cluster has besides the built-in ones.
pub fn capabilities(kubernetes: &KubeVersion, api_versions: &[String]) -> Value {
    let kube_version = vec![
        Field::new("Version", kubernetes.written.as_str()),
        Field::new("normalizedVersion", kubernetes.plain()),
        Field::new("Major", kubernetes.numbers[0].to_string()),
        Field::new("Minor", kubernetes.numbers[1].to_string()),
    ];
    let built_in =
        BUILT_IN.iter().flat_map(|(group, versions)| versions.split(' ').map(move |version| [group, version].concat()));
    let all_versions = built_in.chain(api_versions.iter().cloned()).map(Value::from).collect();
    let helm_version = vec![
        Field::new("Version", "v4.2.0").json("version").omit_empty(),
        Field::new("GitCommit", "06468084e85c244c712834933d25ea232a4c2093").json("git_commit").omit_empty(),
        Field::new("GitTreeState", "clean").json("git_tree_state").omit_empty(),
        Field::new("GoVersion", "go1.26.3").json("go_version").omit_empty(),
        Field::new("KubeClientVersion", "v1.36").json("kube_client_version").omit_empty(),
    ];
    let fields = vec![
        Field::new("KubeVersion", Value::structure(&KUBE_VERSION, kube_version)),
        Field::new("APIVersions", List::of(&VERSION_SET, all_versions)),
        Field::new("HelmVersion", Value::structure(&BUILD_INFO, helm_version)),
    ];
    Value::structure(&CAPABILITIES, fields)
}

fn has(versions: &Value, args: &[Value]) -> Outcome {
    let Value::List(versions) = versions else { return Ok(false.into()) };
    Ok(versions.items().iter().any(|version| version.as_bytes() == args[0].as_bytes()).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_needs_two_numbers_and_may_have_a_suffix() {
        let plain = |text: &str| KubeVersion::parse(text).map(|version| version.plain());
        assert_eq!(plain("1.34").unwrap(), "v1.34");
        assert_eq!(plain("v1.33.4-gke.12").unwrap(), "v1.33.4");
        assert_eq!(plain("1.28+").unwrap(), "v1.28");
        for wrong in ["1", "latest", "01.2", "1..2"] {
            assert!(plain(wrong).is_err(), "{wrong}");
        }
    }
}
