//! Files as people really save them, input past the limits, and text that must stay text.

use crate::support::{Dir, Done, find};
use crate::{CLUSTER, EXTENDED};

fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let units = || [0xFEFF].into_iter().chain(text.encode_utf16());
    vec![
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        text.trim_end().into(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
    ]
}

#[test]
fn line_ends_and_encodings_make_no_difference_to_any_input() {
    let dir = Dir::new();
    dir.run(&format!("template {CLUSTER} > manifest.yaml")).ok();
    for (file, command) in [
        ("manifest.yaml", format!("parity {CLUSTER} --against manifest.yaml")),
        ("manifest.yaml", format!("plan {CLUSTER} --state manifest.yaml -v")),
        ("examples/cluster.yaml", format!("template {CLUSTER}")),
        ("examples/fleet/poolctl.yaml", "generate --check -c examples/fleet/poolctl.yaml".to_owned()),
    ] {
        let (text, wanted) = (dir.read(file), dir.run(&command).ok().out);
        for form in saved_forms(&text) {
            dir.write(file, form);
            assert_eq!(dir.run(&command).ok().out, wanted, "{command}");
        }
        dir.write(file, text);
    }
}

#[test]
fn the_output_of_helm_and_kubectl_is_read_as_values() {
    let dir = Dir::new();
    let (text, wanted) = (dir.read("examples/pool.yaml"), dir.run("template -f examples/pool.yaml").ok().out);
    let json = dir.run("values -f examples/pool.yaml -o json").ok().out;
    let resource = format!(
        "{{\"apiVersion\": \"apps.cozystack.io/v1alpha1\", \"kind\": \"KubernetesNodes\", \"metadata\": {{\"name\": \"demo-gpu\"}}, \"spec\": {json}, \"status\": {{}}}}"
    );
    for form in [
        format!("USER-SUPPLIED VALUES:\n{text}"),
        json.replace("  ", "\t"),
        format!("{{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [{resource}]}}"),
    ] {
        dir.write("v.yaml", form);
        assert_eq!(dir.run("template --strict -f v.yaml").ok().out, wanted);
    }
    dir.write("v.yaml", "USER-SUPPLIED VALUES:\nnull\n");
    assert_eq!(dir.run("values -f v.yaml").ok().out, "{}\n");
}

#[test]
fn a_mistake_is_named_and_never_mended() {
    for (old, new, words) in [
        ("  cpu: 8", "\tcpu: 8", ["pool.yaml:15", "tab"]),
        ("  cpu: 8\n  m", "\u{a0}\u{a0}cpu: 8\n\u{a0}\u{a0}m", ["pool.yaml:15", "non-breaking space"]),
        ("diskSize: 100Gi", "diskSize:\u{a0}100Gi", ["pool.yaml:1", "non-breaking space"]),
        ("100Gi", "100Gi\u{200b}", ["pool.yaml:13", "invisible"]),
        ("100Gi", "“100Gi”", ["pool.yaml:13", "curly quote"]),
        ("cluster: demo", "cluster: ‘demo’", ["pool.yaml:9", "curly quotes"]),
        ("100Gi", "20GB", ["pool.yaml:13", "20G (powers of 1000) or 20Gi"]),
        ("100Gi", "100gi", ["pool.yaml:13", "did you mean 100Gi"]),
        ("v1.34", "1.33", ["pool.yaml:10", "did you mean \"v1.33\""]),
        ("v1.34", "v1.34.2", ["pool.yaml:10", "did you mean \"v1.34\""]),
        ("maxReplicas: 5", "maxReplicas: '5'", ["pool.yaml:12", "take the quotes away"]),
        ("maxReplicas: 5", "MaxReplicas: 5", ["pool.yaml:12", "did you mean \"maxReplicas\""]),
        ("maxReplicas: 5", "maxReplicas: 010", ["pool.yaml:12", "octal"]),
        ("maxReplicas: 5", "maxReplicas: 5\nmaxReplicas: 6", ["pool.yaml:13", "duplicate key"]),
        ("maxReplicas: 5", "<<<<<<< HEAD\nmaxReplicas: 5", ["pool.yaml:1", "merge conflict"]),
        ("cluster: demo", "```yaml\ncluster: demo", ["pool.yaml:9", "Markdown code fence"]),
        ("tenant-demo", "demo", ["pool.yaml:4", "tenant-"]),
    ] {
        let dir = Dir::new();
        dir.edit("examples/pool.yaml", old, new);
        dir.run("template --strict -f examples/pool.yaml").refuses(&words);
    }
    let dir = Dir::new();
    dir.write("v.yaml", b"a: 1\nb: caf\xe9\n");
    dir.run("values -f v.yaml").refuses(&["v.yaml:2", "not UTF-8"]);
}

/// Runs poolctl with 1 GiB of address space and 60 seconds of CPU.
fn capped(dir: &Dir, arguments: &str) -> Done {
    dir.sh(&format!("ulimit -v 1048576 2>/dev/null; ulimit -t 60; poolctl {arguments}"))
}

#[test]
fn input_past_a_limit_is_refused_under_a_cap_on_memory_and_time() {
    let dir = Dir::new();
    let aliases: String =
        (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    let chain: String = (1..200).map(|level| format!("a{level}: &a{level} [*a{}]\n", level - 1)).collect();
    let groups: String = (0..10_001).map(|index| format!("  g{index}: {{}}\n")).collect();
    for (text, word) in [
        ("#".repeat(17 << 20), "16 MiB"),
        (format!("a: {}", "[".repeat(100_000)), "100 levels"),
        (format!("a0: &a0 x\n{chain}"), "100 levels"),
        (format!("a0: &a0 x\n{aliases}"), "aliases expand"),
        (format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(2000)), "aliases expand"),
        (format!("a: [{}]", "1,".repeat(1_000_001)), "1000000 keys and values"),
        (format!("nodeGroups:\n{groups}"), "10000 groups"),
    ] {
        dir.write("v.yaml", text);
        capped(&dir, "template -f v.yaml").refuses(&["limit", word]);
    }
    capped(&dir, "values -f /dev/zero").refuses(&["16 MiB"]);
    capped(&dir, "values --set 'a[65537]=1'").refuses(&["65536"]);
    capped(&dir, &format!("values --set 'a{}=1'", "[65536]".repeat(29))).refuses(&["limit of 1000000"]);
    for (template, word) in [
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "limit"),
        ("{% set s = namespace(a='xx') %}{% for b in range(60) %}{% set s.a = s.a ~ s.a %}{% endfor %}", "64 MiB"),
        ("{{ 'x' * 99999999 }}", "64 MiB"),
        ("{{ ([1] * 99999999) | list | length }}", "64 MiB"),
        (
            "{% set s = namespace(a=[1]) %}{% for b in range(60) %}{% set s.a = (s.a + s.a) | list %}{% endfor %}",
            "64 MiB",
        ),
        ("{{ ('\\n' * 9999999) | pad(255) }}", "64 MiB"),
        ("{{ 'x\\nx' | indent(9999999999) }}", "64 MiB"),
        ("{% set s = 'x' * 99999 %}{{ s | replace('x', s) }}", "64 MiB"),
        ("{% set s = namespace(a='\"') %}{% for b in range(60) %}{% set s.a = s.a | quote %}{% endfor %}", "64 MiB"),
        ("{% set s = 'x' * 999999 %}{{ [s] * 99999 }}", "64 MiB"),
        ("{% set s = 'x' * 999999 %}{{ ([s] * 99999) | join }}", "64 MiB"),
        (
            "{% set s = namespace(a=[1]) %}{% for b in range(60) %}{% set s.a = [s.a, s.a] %}{% endfor %}{{ s.a }}",
            "64 MiB",
        ),
        ("{% set s = 'x' * 999999 %}{{ ([s] * 99999) ~ '' }}", "64 MiB"),
        ("{% set s = 'x' * 999999 %}{{ ([s] * 99999) | upper }}", "64 MiB"),
        ("{% set s = 'x' * 999999 %}{{ ([s] * 99999) in 'y' }}", "64 MiB"),
        (
            "{% set s = namespace(a=1, b=1) %}{% for n in range(60) %}{% set s.a = [s.a, s.a] %}\
             {% set s.b = [s.b, s.b] %}{% endfor %}{{ s.a == s.b }}",
            "4 seconds",
        ),
        ("{% include 'health-check.yaml' %}", "recursion limit"),
    ] {
        dir.write("own/health-check.yaml", template);
        capped(&dir, &format!("template {CLUSTER} --templates own")).refuses(&[word]);
    }
}

#[test]
fn a_loop_of_slow_functions_is_refused_before_the_first_is_run() {
    let dir = Dir::new();
    for call in ["genCA `a` 1", "htpasswd `a` `b`", "genPrivateKey `rsa`", "genSelfSignedCert `a` nil nil 1"] {
        dir.write(
            "examples/chart/templates/slow.yaml",
            format!("{{{{ range 999 }}}}{{{{ $_ := {call} }}}}{{{{ end }}}}"),
        );
        capped(&dir, "template lab examples/chart").refuses(&["slow.yaml:1", "would pass the limit"]);
    }
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let dir = Dir::new();
    dir.write(
        "v.yaml",
        "nodeGroups:\n".to_owned() + &(0..150).map(|index| format!("  g{index}: 1\n")).collect::<String>(),
    );
    dir.run(&format!("template {CLUSTER} -f v.yaml")).refuses(&["and 50 more errors"]);
}

#[test]
fn no_value_adds_yaml_structure() {
    let dir = Dir::new();
    // Each key has a harmless value, which shows that the key is read and reaches the output.
    let keys = [
        ("host", "harmless.example"),
        ("storageClass", "harmless"),
        ("nameOverride", "harmless"),
        ("talos.version", "v1.99.0"),
        ("talos.schematicID", "abc123"),
        ("talos.imageFactoryURL", "https://harmless.example"),
        ("talos.installerRepository", "harmless.example/installer"),
        ("images.kubectl", "harmless:1"),
        ("images.talosCsrSigner", "harmless:1"),
        ("_namespace.etcd", "harmless"),
        ("_namespace.ingress", "harmless"),
        ("_namespace.host", "harmless.example"),
        ("_cluster.cluster-domain", "harmless.example"),
        ("poolctl.chartVersion", "9.8.7"),
        ("poolctl.release", "kubernetes-harmless"),
        ("poolctl.namespace", "tenant-harmless"),
        ("controlPlane.apiServer.extraArgs[0]", "--harmless"),
        ("nodeGroups.md0.instanceType", "cx1.xlarge"),
        ("nodeGroups.md0.roles[0]", "harmless"),
        ("nodeGroups.gpu.gpus[0].name", "example.com/harmless"),
        ("nodeGroups.md0.labels.a", "harmless"),
        ("talos.registryMirrors.a.endpoints[0]", "https://harmless.example"),
    ];
    fn has_key(value: &serde_json::Value) -> bool {
        value.get("planted").is_some()
            || value
                .as_object()
                .into_iter()
                .flat_map(|map| map.values())
                .chain(value.as_array().into_iter().flatten())
                .any(has_key)
    }
    for (key, harmless) in keys {
        let render = |text: &str| {
            dir.write("text", text);
            dir.run(&format!("template {EXTENDED} --set-file '{key}=text'"))
        };
        render(harmless).ok().says(&[harmless]);
        for text in ["a\"\nplanted: b\n---\nplanted: \"c", "{planted: b}", "a\", planted: \"b"] {
            let done = render(text);
            if done.status == Some(0) {
                assert!(!done.objects().iter().any(has_key), "{key}: {text}");
            } else {
                // It must be refused as a value, and not because the output has failed to parse.
                done.refuses(&["--set-file"]);
            }
        }
    }
    let objects = dir.run("template -f examples/vsphere.yaml --set-file nodeGroups.db.machine.folder=text").objects();
    assert_eq!(find(&objects, "VSphereMachineTemplate", "db")["spec"]["template"]["spec"]["folder"], dir.read("text"));
}

#[test]
fn no_value_reaches_the_terminal_or_markdown_as_anything_but_text() {
    let dir = Dir::new();
    dir.write("v.yaml", "nodeGroups: {db: {storageClass: \"\\e]0;x\\a|<b>[a](b)@all\\n# c\", \"\\e]1\": 1}}\n");
    let command = format!("poolctl plan {CLUSTER} -f v.yaml --from-values examples/cluster.yaml");
    let coloured = dir.sh(&format!("CLICOLOR_FORCE=1 {command}")).ok().says(&["\x1b["]);
    assert!(!(coloured.out + &coloured.err).contains("\x1b]"));
    let markdown = dir.sh(&format!("{command} -o markdown")).ok().out;
    assert!(["<b>", "[a]", "@all", "\n# c", "a|"].iter().all(|live| !markdown.contains(live)), "{markdown}");
}

#[test]
fn no_name_becomes_a_kubectl_flag() {
    let dir = Dir::new();
    dir.program("kubectl", "touch called");
    dir.run(&format!("template {CLUSTER} --live --namespace=--server=x")).refuses(&["--server=x"]);
    assert!(!dir.path("called").exists());
}

#[test]
fn values_in_the_wrong_place_of_a_resource_are_pointed_out() {
    for (old, new) in [("spec: {}", "spec:\nnodeGroups: {a: {}}"), ("spec: {}", "Spec: {}"), ("  values:", "  Values:")]
    {
        let dir = Dir::new();
        dir.edit("testdata/gitops.yaml", old, new);
        dir.run("groups list -f testdata/gitops.yaml").ok().warns(&["unknown key", "values go under spec"]);
    }
}
