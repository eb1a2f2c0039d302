//! What a render records, and what a deployer lets it see.

use poolctl_base::diagnostic::Result;
use poolctl_base::yaml::Node;

use crate::{Answer, Chance, Chart, ChartFile, Cluster, Contents, HelmVersion, Install, Options, Query, Reads};

struct NoCluster;

impl Cluster for NoCluster {
    fn look_up(&self, _: &Query) -> Result<Answer> {
        Ok(Answer::Absent)
    }
}

/// What `expression` prints in a chart with these defaults, and what it read.
fn render(expression: &str, defaults: &str, options: &Options) -> (String, Reads) {
    let template = format!("# {{{{ {expression} | toString | quote }}}}");
    let metadata = "{apiVersion: v2, name: c, version: 1.2.3+old}";
    let files = [("Chart.yaml", metadata), ("values.yaml", defaults), ("templates/a.yaml", &template)];
    let files = files.map(|(path, text)| ChartFile::new(path.to_owned(), Contents::Read(text.into())));
    let (cluster, chance) = (&NoCluster, Chance::Real);
    let install = Install { release: "r", namespace: "n", options, cluster, chance, trace: false, replacement: None };
    let output = Chart::from_files("c", files.into()).unwrap().render(&Node::map(), &install).unwrap();
    (serde_json::from_str(&output.documents[0].text()[2..]).unwrap(), output.calls.reads)
}

#[test]
fn a_read_is_recorded_by_whatever_way_it_is_made() {
    let reads = |expression| render(expression, "", &Options::default()).1;
    assert_eq!(reads("list .Release.Name .Chart.Name .Values"), Reads::default());
    for expression in [".Release.IsInstall", "index . `Release` `IsUpgrade`", "toYaml .Release", "toJson (list $)"] {
        assert!(reads(expression).is_upgrade, "{expression}");
    }
    assert_eq!(reads("get .Release `Revision`"), Reads { revision: true, ..Reads::default() });
    assert_eq!(reads("(dict `c` .Chart).c.Version"), Reads { chart_version: true, ..Reads::default() });
    assert!(reads(".Capabilities.KubeVersion.Minor").kube_version);
    assert!(reads("has `x/v1` .Capabilities.APIVersions").all_apis);
    let apis = [("v1".to_owned(), true), ("x/v1".to_owned(), false)].into();
    let asked = reads("list (.Capabilities.APIVersions.Has `v1`) (.Capabilities.APIVersions.Has `x/v1`)");
    assert_eq!(asked, Reads { apis, ..Reads::default() });
}

#[test]
fn every_helm_records_it_when_another_would_differ() {
    for (expression, defaults) in [
        ("toJson .Values", "a: null"),
        ("toJson .Values", "a: {b: null}"),
        (".Values.b", "a: 1\n---\nb: 2"),
        ("toToml .Values", "a: 10000000"),
        ("typeOf .Values", ""),
        ("toJson .Chart", ""),
        ("toJson .Chart.Keywords", ""),
        (".Capabilities.HelmVersion.Version", ""),
        (".Capabilities.KubeVersion.Minor", ""),
        (".Capabilities.APIVersions.Has `autoscaling/v2beta2`", ""),
    ] {
        let under = |helm| render(expression, defaults, &Options { helm: Some(helm), ..Options::default() });
        let renders = HelmVersion::ALL.map(under);
        assert_ne!(renders[0].0, renders[2].0, "{expression}");
        assert!(renders.iter().all(|(_, reads)| reads.helm_version), "{expression}");
    }
}

#[test]
fn a_deployer_sets_the_revision_the_suffix_and_the_apis() {
    let options = Options {
        revision: Some(7),
        version_suffix: Some("0123abc".to_owned()),
        api_versions: vec!["x/v1".to_owned()],
        is_from_cluster: true,
        ..Options::default()
    };
    let (printed, _) = render("list .Release.Revision .Chart.Version .Capabilities.APIVersions", "", &options);
    assert_eq!(printed, "[7 1.2.3+0123abc [x/v1]]");
}
