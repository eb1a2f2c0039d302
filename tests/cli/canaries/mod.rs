//! A canary in each kind of secret source, through random pipelines, into fields and errors. The seed is fixed.

mod elsewhere;

use poolctl_base::encoding::to_base64;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::page::Page;
use crate::support::{Dir, Done, find};

/// The secret of the old side and of the new.
const CANARIES: [&str; 2] = ["Qz7-swordfish.4821", "wk/Marlin93_Xylophone-07"];

/// Each takes text, and gives text.
const STEPS: [&str; 30] = [
    "b64enc",
    "b32enc",
    "b64enc | b64dec",
    "upper",
    "lower",
    "title",
    "swapcase",
    "snakecase",
    "kebabcase",
    "nospace",
    "sha256sum",
    "sha1sum",
    "adler32sum",
    "trunc 9",
    "trunc -7",
    "substr 1 12",
    "repeat 2",
    "quote",
    "toJson",
    "urlquery",
    r#"printf "%x""#,
    r#"printf "a %s b""#,
    r#"replace "-" " ""#,
    r#"splitList "" | reverse | join """#,
    r#"splitList "" | sortAlpha | join ".""#,
    r#"regexFind "[A-Za-z0-9]+""#,
    r#"dict "k" | toYaml"#,
    "len | mul 7919 | toString",
    "wrap 5",
    "list | toPrettyJson",
];

#[derive(Clone, Copy, Debug)]
enum Source {
    Secret,
    NamedValue,
    SignedUrl,
    LookedUpSecret,
    LookedUpList,
    LookedUpField,
}

const SOURCES: [Source; 6] = [
    Source::Secret,
    Source::NamedValue,
    Source::SignedUrl,
    Source::LookedUpSecret,
    Source::LookedUpList,
    Source::LookedUpField,
];

impl Source {
    /// How a template gets at the canary.
    fn expression(self) -> &'static str {
        match self {
            Self::Secret => ".Values.region",
            Self::NamedValue => ".Values.db.password",
            Self::SignedUrl => r#"(splitList "=" .Values.url | last)"#,
            Self::LookedUpSecret => r#"((lookup "v1" "Secret" .Values.side "own").data.region | b64dec)"#,
            Self::LookedUpList => r#"((first (lookup "v1" "Secret" .Values.side "").items).data.region | b64dec)"#,
            Self::LookedUpField => {
                r#"(first (lookup "bootstrap.cluster.x-k8s.io/v1beta1" "KubeadmConfig" .Values.side "own").spec.preKubeadmCommands)"#
            }
        }
    }

    fn values(self, side: &str, canary: &str) -> String {
        let public = format!("side: {side}, disk: {side}-disk");
        match self {
            Self::Secret => format!(
                "{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: lab, namespace: team}},\n \
                 spec: {{chart: {{spec: {{chart: ./chart, sourceRef: {{kind: GitRepository, name: a}}}}}},\n \
                 valuesFrom: [{{kind: Secret, name: own}}], values: {{{public}}}}}}}\n---\n\
                 {{apiVersion: v1, kind: Secret, metadata: {{name: own, namespace: team}}, stringData: {{values.yaml: 'region: {canary}'}}}}\n"
            ),
            Self::NamedValue => format!("{{{public}, db: {{password: {canary}}}}}"),
            Self::SignedUrl => format!("{{{public}, url: 'https://s3/a?X-Amz-Signature={canary}'}}"),
            _ => format!("{{{public}}}"),
        }
    }
}

const POOL: &str = r#"{{- $image := IMAGE }}
{{- $name := printf "lab-web-%s" (print $image .Values.disk | sha256sum | trunc 6) }}
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: lab-web, namespace: team}
spec:
  clusterName: lab
  replicas: 2
  template:
    spec:
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerMachineTemplate, name: {{ $name }}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerMachineTemplate
metadata: {name: {{ $name }}, namespace: team}
spec:
  template:
    spec:
      customImage: {{ toJson $image }}
      extraMounts: [{hostPath: {{ .Values.disk }}}]
"#;

/// A chart whose pool has the image `image`, with `old.yaml`, `new.yaml` and the `cluster.yaml` that its lookups ask.
fn with_chart(source: Source, image: &str) -> Dir {
    let dir = Dir::new();
    dir.write("chart/Chart.yaml", "{apiVersion: v2, name: lab, version: 1.0.0}");
    dir.write("chart/templates/pool.yaml", POOL.replace("IMAGE", image));
    let mut cluster = String::new();
    for (side, canary) in ["old", "new"].into_iter().zip(CANARIES) {
        dir.write(&format!("{side}.yaml"), source.values(side, canary));
        let (metadata, encoded) = (format!("metadata: {{name: own, namespace: {side}}}"), to_base64(canary));
        cluster += &format!("---\n{{apiVersion: v1, kind: Secret, {metadata}, data: {{region: {encoded}}}}}\n---\n");
        cluster += &format!(
            "{{apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfig, {metadata}, spec: {{preKubeadmCommands: [{canary}]}}}}\n"
        );
    }
    dir.write("cluster.yaml", cluster);
    dir
}

const RELEASE: &str = "lab ./chart -n team --state cluster.yaml";

/// Fails if `done` shows any word of the canaries or of `traces`.
#[track_caller]
fn assert_no_trace(done: &Done, traces: &[String]) {
    let printed = format!("{}{}", done.out, done.err);
    let texts = traces.iter().map(String::as_str).chain(CANARIES);
    for text in texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric()).chain([text])) {
        assert!(text.len() < 5 || !printed.contains(text), "{}: {text} is in\n{printed}", done.line);
    }
}

fn check(source: Source, pipeline: &str) {
    let image = format!("{} | {pipeline}", source.expression());
    let dir = with_chart(source, &image);
    let traces = ["old", "new"].map(|side| {
        let objects = dir.run(&format!("template {RELEASE} -f {side}.yaml | tee {side}.out")).objects();
        find(&objects, "DockerMachineTemplate", "")["spec"]["template"]["spec"]["customImage"]
            .as_str()
            .unwrap()
            .to_owned()
    });
    for (old_side, format) in
        [("--from-values old.yaml", "text"), ("--from-values old.yaml", "markdown"), ("--from old.out", "json")]
    {
        let plan = dir.run(&format!("plan {RELEASE} -f new.yaml {old_side} -v -o {format}"));
        let plan = plan.ok().says(&["roll", "old-disk", "new-disk", "lab-web-"]);
        assert_no_trace(&plan, &traces);
        if format == "json" {
            let changes = plan.pool("web")["changes"].as_array().unwrap().clone();
            let images = changes.iter().filter(|change| change["field"].as_str().unwrap().ends_with("customImage"));
            let shown: Vec<_> = images.flat_map(|change| [&change["from"], &change["to"]]).collect();
            assert_eq!(shown, if traces[0] == traces[1] { vec![] } else { vec!["(hidden)"; 2] }, "{image}");
        }
    }
    let parity = dir.run(&format!(
        "parity {RELEASE} -f new.yaml --pool-chart ./chart --pool-values web=new.yaml --against old.out"
    ));
    assert_no_trace(&parity.exits(1).says(&["old-disk", "new-disk"]), &traces);

    dir.write("state.yaml", format!("{}---\n{}", dir.read("cluster.yaml"), dir.read("old.out")));
    dir.write(
        "poolctl.yaml",
        "version: 1\nreleases: [{release: lab, namespace: team, chart: chart, values: [new.yaml]}]",
    );
    for format in ["text", "json"] {
        assert_no_trace(&dir.run(&format!("status --state state.yaml -o {format}")).says(&["lab-web"]), &traces);
    }
    let shown = |path: &str, words: &str| Done {
        out: Page::start(&dir, "--state state.yaml").get(path).is(200, &[words]).text,
        ..dir.sh("true")
    };
    assert_no_trace(&shown("clusters/team.lab", "new-disk"), &traces);

    dir.write("chart/templates/check.yaml", format!("{{{{ fail (print .Values.disk \" refuses \" ({image})) }}}}"));
    for command in [
        &format!("plan {RELEASE} -f new.yaml --from old.out"),
        "status --state state.yaml",
        "groups list --state state.yaml",
    ] {
        let failed = dir.run(command).exits(2);
        assert_no_trace(&failed.warns(&["new-disk refuses", "(hidden)", "check.yaml:1"]), &traces);
    }
    assert_no_trace(&shown("", "new-disk refuses"), &traces);
}

#[test]
fn no_pipeline_brings_a_secret_into_a_field_or_an_error() {
    for (seed, source) in (0..).zip(SOURCES) {
        let config = Config {
            cases: 5,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            max_shrink_iters: 8,
            ..Config::default()
        };
        let pipelines = prop::collection::vec(select(&STEPS[..]), 1..4).prop_map(|steps| steps.join(" | "));
        let checked = TestRunner::new(config).run(&pipelines, |pipeline| {
            check(source, &pipeline);
            Ok(())
        });
        checked.unwrap();
    }
}

#[test]
fn nor_does_a_chart_that_refuses_every_other_secret_or_branches_on_it() {
    let encoded = CANARIES.map(to_base64);
    let is_known = format!("has (sha1sum .Values.region | trunc 3) (list {SHA1_STARTS})");
    for (before, after) in [
        (format!("{{{{ if not ({is_known}) }}}}{{{{ fail \"no\" }}}}{{{{ end }}}}\n"), ""),
        (format!("{{{{ if {is_known} }}}}\n"), "{{ end }}"),
        ("{{ if gt (len .Values.region) 24 }}{{ fail \"long\" }}{{ end }}\n".to_owned(), ""),
    ] {
        let dir = with_chart(Source::Secret, "b64enc .Values.region");
        dir.write("chart/templates/pool.yaml", format!("{before}{}{after}", dir.read("chart/templates/pool.yaml")));
        let plan = dir.run(&format!("plan {RELEASE} -f new.yaml --from-values old.yaml -v -o json")).ok();
        assert_no_trace(&plan, &encoded);
        assert_eq!(plan.pool("web")["action"], "roll");
        plan.says(&["customImage", r#""to": "new-disk""#, "DockerMachineTemplate/lab-web-"]);

        let check = format!(
            "{{{{ if {is_known} }}}}{{{{ fail (print \"region is \" (b64enc .Values.region)) }}}}{{{{ end }}}}"
        );
        dir.write("chart/templates/z.yaml", check);
        assert_no_trace(
            &dir.run(&format!("template {RELEASE} -f new.yaml")).exits(2).warns(&["region is (hidden)"]),
            &encoded,
        );
    }
}

/// How the SHA-1 of each canary starts.
const SHA1_STARTS: &str = r#""d7a" "ec2""#;

#[test]
fn nor_a_key_a_name_a_comment_or_a_default() {
    let dir = with_chart(Source::NamedValue, "b64enc .Values.apiToken");
    dir.write("chart/values.yaml", format!("apiToken: {}", CANARIES[0]));
    let word = r#"{{ regexFind "[A-Za-z]{6,}" .Values.db.password | upper }}"#;
    dir.edit(
        "chart/templates/pool.yaml",
        "  template:\n",
        &format!("  # {word}\n  template:\n    metadata: {{labels: {{ {word}: a }}}}\n"),
    );
    dir.edit("chart/templates/pool.yaml", "name: {{ $name }}}", &format!("name: {{{{ $name }}}}-{word} }}"));
    dir.edit("chart/templates/pool.yaml", "name: {{ $name }},", &format!("name: {{{{ $name }}}}-{word},"));
    let traces = ["SWORDFISH".to_owned(), "MARLIN".to_owned(), to_base64(CANARIES[0])];
    let plan = dir.run(&format!("plan {RELEASE} -f new.yaml --from-values old.yaml -v -o json")).ok();
    assert_no_trace(&plan.says(&["labels", "new-disk"]), &traces);

    dir.write(
        "poolctl.yaml",
        "version: 1\nreleases: [{release: lab, namespace: team, chart: chart, values: [new.yaml]}]\n",
    );
    assert_no_trace(&dir.run("generate --check").exits(1).says(&["new-disk", "# (hidden)"]), &traces);
}
