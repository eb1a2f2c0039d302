//! `.Capabilities`: what Helm assumes of a cluster that it doesn't ask.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;

use crate::HelmVersion::{V3_19, V4_1, V4_2};
use crate::gotemplate::{Element, Field, List, Method, Outcome, Param, Type, Value};
use crate::reads::{self, covers};
use crate::{HelmVersion, Options};

/// The API groups that are built into Helm, each with its versions, in Helm's order.
const BUILT_IN: [(&str, &str); 23] = [
    ("", "v1"),
    ("admissionregistration.k8s.io/", "v1 v1alpha1 v1beta1"),
    ("internal.apiserver.k8s.io/", "v1alpha1"),
    ("apps/", "v1 v1beta1 v1beta2"),
    ("authentication.k8s.io/", "v1 v1alpha1 v1beta1"),
    ("authorization.k8s.io/", "v1 v1beta1"),
    ("autoscaling/", "v1 v2 v2beta1 v2beta2"),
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
    ("scheduling.k8s.io/", "v1alpha1 v1alpha2 v1beta1 v1"),
    ("storage.k8s.io/", "v1beta1 v1 v1alpha1"),
    ("storagemigration.k8s.io/", "v1alpha1 v1beta1"),
    ("apiextensions.k8s.io/", "v1beta1 v1"),
];

/// Those of them that only some versions of Helm have.
const PASSING: [(&str, &[HelmVersion]); 6] = [
    ("autoscaling/v2beta1", &[V3_19, V4_1]),
    ("autoscaling/v2beta2", &[V3_19, V4_1]),
    ("scheduling.k8s.io/v1alpha1", &[V3_19, V4_1]),
    ("scheduling.k8s.io/v1alpha2", &[V4_2]),
    ("storagemigration.k8s.io/v1alpha1", &[V3_19]),
    ("storagemigration.k8s.io/v1beta1", &[V4_1, V4_2]),
];

/// The most arguments of `Has` that are recorded one by one, and the bytes in each.
const MOST_RECORDED: usize = 1_000;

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
        Method { name: "*String", params: &[], call: short_version },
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
    /// Takes two or more numbers, and lets anything follow them. Without any, it is the one that Helm was built for.
    pub fn parse(given: &str) -> Result<Self> {
        let written = match (given, reads::helm_unnoted()) {
            ("", V3_19) => "v1.34.0",
            ("", V4_1) => "v1.35.0",
            ("", V4_2) => "v1.36.0",
            _ => given,
        };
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

pub fn capabilities(kubernetes: &KubeVersion, options: &Options) -> Value {
    let fields = vec![
        Field::new("KubeVersion", kube_version(kubernetes, options)),
        Field::new("APIVersions", api_versions(options)),
        Field::new("HelmVersion", build_info()),
    ];
    Value::watched(&CAPABILITIES, fields, |key| {
        reads::note(|reads| {
            reads.kube_version |= covers(key, &["KubeVersion"]);
            reads.helm_version |= covers(key, &["HelmVersion"]);
        })
    })
}

fn kube_version(kubernetes: &KubeVersion, options: &Options) -> Value {
    let is_helm_3 = reads::helm_unnoted() == V3_19;
    // Helm 3 drops the suffix of `--kube-version`, though not that of a cluster's own version.
    let full = if is_helm_3 && !options.is_from_cluster { kubernetes.plain() } else { kubernetes.written.clone() };
    let mut fields = vec![
        Field::new("Version", full),
        Field::new("Major", kubernetes.numbers[0].to_string()),
        Field::new("Minor", kubernetes.numbers[1].to_string()),
    ];
    if !is_helm_3 {
        fields.insert(1, Field::new("normalizedVersion", kubernetes.plain()));
    }
    if options.kube_version.is_empty() || kubernetes.written != kubernetes.plain() {
        return Value::watched(&KUBE_VERSION, fields, |_| reads::note(|reads| reads.helm_version = true));
    }
    Value::watched(&KUBE_VERSION, fields, |key| reads::note(|reads| reads.helm_version |= key.is_none()))
}

fn api_versions(options: &Options) -> List {
    let helm = reads::helm_unnoted();
    let mut versions = Vec::new();
    if !options.is_from_cluster {
        for (group, names) in BUILT_IN {
            versions.extend(names.split(' ').map(|name| [group, name].concat()));
        }
        versions.retain(|version| !PASSING.iter().any(|(name, helms)| name == version && !helms.contains(&helm)));
    }
    versions.extend_from_slice(&options.api_versions);
    List::of(&VERSION_SET, versions.into_iter().map(Value::from).collect()).watched(|_| {
        reads::note(|reads| (reads.all_apis, reads.helm_version) = (true, true));
    })
}

fn build_info() -> Value {
    let [version, commit, go, client] = match reads::helm_unnoted() {
        V3_19 => ["v3.19.0", "3d8990f0836691f0229297773f3524598f46bda6", "go1.24.7", ""],
        V4_1 => ["v4.1.3", "c94d381b03be117e7e57908edbf642104e00eb8f", "go1.25.8", "v1.35"],
        V4_2 => ["v4.2.0", "06468084e85c244c712834933d25ea232a4c2093", "go1.26.3", "v1.36"],
    };
    let mut fields = vec![
        Field::new("Version", version).json("version"),
        Field::new("GitCommit", commit).json("git_commit"),
        Field::new("GitTreeState", "clean").json("git_tree_state"),
        Field::new("GoVersion", go).json("go_version"),
    ];
    if !client.is_empty() {
        fields.push(Field::new("KubeClientVersion", client).json("kube_client_version"));
    }
    Value::structure(&BUILD_INFO, fields)
}

fn short_version(version: &Value, _: &[Value]) -> Outcome {
    let short = version.field("normalizedVersion");
    Ok(if short.is_nil() { version.field("Version") } else { short })
}

fn has(versions: &Value, args: &[Value]) -> Outcome {
    let Value::List(versions) = versions else { return Ok(false.into()) };
    let wanted = args[0].as_bytes();
    let answer = versions.items_unwatched().iter().any(|version| version.as_bytes() == wanted);
    reads::note(|reads| {
        reads.helm_version |= PASSING.iter().any(|(name, _)| name.as_bytes() == wanted);
        if reads.apis.len() < MOST_RECORDED && wanted.len() < MOST_RECORDED {
            reads.apis.insert(String::from_utf8_lossy(wanted).into_owned(), answer);
        } else {
            reads.all_apis = true;
        }
    });
    Ok(answer.into())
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
