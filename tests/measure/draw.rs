//! Random values that Cozystack's charts accept, from a seed.

use serde_json::{Value, json};

pub struct Draw {
    state: u64,
}

pub struct Case {
    pub release: String,
    pub namespace: String,
    pub chart: &'static str,
    pub values: Value,
    pub flags: String,
    /// Helm must look an instance type up.
    pub needs_cluster: bool,
}

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self { state: seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1 }
    }

    fn below(&mut self, end: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % end
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick(&mut self, choices: Value) -> Value {
        let choices = choices.as_array().unwrap();
        choices[self.below(choices.len())].clone()
    }

    fn word(&mut self, choices: Value) -> String {
        self.pick(choices).as_str().unwrap().to_owned()
    }

    /// Sets `path` to one of `choices`, one time in `odds`.
    fn maybe(&mut self, target: &mut Value, odds: usize, path: &str, choices: Value) {
        if self.one_in(odds) {
            *path.split('/').fold(target, |node, key| &mut node[key]) = self.pick(choices);
        }
    }

    fn memory(&mut self) -> Value {
        let (whole, part) = (4 + self.below(250), self.below(1000));
        self.pick(json!([
            format!("{whole}Gi"),
            format!("{whole}G"),
            format!("{whole}.{part}Gi"),
            format!("{}Mi", whole * 1000 + part),
            format!("{}M", whole * 1000 + part),
            format!("{}Ki", whole * 1_048_576 + part),
            format!("{whole}.{part}e9"),
            whole * 1_000_000_000 + part,
            (whole << 30).to_string(),
            format!("0.{}Ti", 1 + part),
            format!("+{whole}Gi"),
        ]))
    }

    fn group(&mut self, talos: bool, types: &[String]) -> Value {
        let min = self.below(4);
        let disk = self.memory();
        let mut group =
            json!({"minReplicas": min, "maxReplicas": min + self.below(40), "instanceType": "", "diskSize": disk});
        match self.below(10) {
            0 => self.maybe(&mut group, 2, "resources/cpu", json!([2, "4", 0])),
            1..=5 if !types.is_empty() => group["instanceType"] = json!(types[self.below(types.len())]),
            _ => {
                let cpu = 1 + self.below(96);
                group["resources"] = json!({"cpu": self.pick(json!([cpu, cpu.to_string(), format!("{cpu}.0")])), "memory": self.memory()});
                self.maybe(&mut group, 3, "instanceType", json!(["u1.large", "retired.type"]));
                self.kubelet(&mut group);
            }
        }
        self.maybe(
            &mut group,
            2,
            "roles",
            json!([[], ["ingress-nginx"], ["b", "a"], ["x.y", "Z_9", "on"], ["twice", "twice"], ["007"]]),
        );
        self.maybe(
            &mut group,
            4,
            "gpus",
            json!([[], [{"name": "nvidia.com/GH100"}], [{"name": "amd.com/MI300"}, {"name": "nvidia.com/A_1"}]]),
        );
        self.maybe(&mut group, 3, "storageClass", json!(["", "local", "yes", "123", "a.b-c"]));
        if talos {
            self.maybe(&mut group, 4, "maxUnhealthy", json!(["0", "3", "100%", "0%", "07", "010", "09", "033%"]));
            self.maybe(&mut group, 4, "nodeStartupTimeout", json!(["15m", "1h30m", "900s", "0s", "1.5h"]));
        }
        group
    }

    fn kubelet(&mut self, group: &mut Value) {
        for side in ["system", "kube"] {
            let (mebibytes, millicores) = (1 + self.below(900), 1 + self.below(400));
            let memory = json!([
                format!("{mebibytes}Mi"),
                format!("{mebibytes}M"),
                format!("0.{mebibytes}Gi"),
                format!("{mebibytes}e6"),
                ""
            ]);
            self.maybe(group, 4, &format!("kubelet/{side}ReservedMemory"), memory);
            let cpu =
                json!([format!("{millicores}m"), format!("0.{millicores:03}"), format!("0.{millicores:03}7"), ""]);
            self.maybe(group, 4, &format!("kubelet/{side}ReservedCpu"), cpu);
        }
        let (low, part) = (1 + self.below(9), self.below(100));
        let thresholds = [
            (format!("{low}.{part}%"), "12.5%"),
            (format!("{low}{part}Mi"), "1.5Gi"),
            (format!("{low}e7"), "1G"),
            ("0".to_owned(), "1Mi"),
        ];
        if let Some((hard, soft)) = thresholds.get(self.below(12)) {
            (group["kubelet"]["evictionHardMemory"], group["kubelet"]["evictionSoftMemory"]) =
                (json!(hard), json!(soft));
        }
    }

    fn shared(&mut self, values: &mut Value, talos: bool) {
        values["_cluster"] = json!({});
        self.maybe(values, 2, "version", json!(["v1.31", "v1.32", "v1.33", "v1.34", "v1.35"]));
        self.maybe(values, 3, "_cluster/cluster-domain", json!(["cluster.local", "cozy.local", "mgmt.example", ""]));
        for resource in ["cpu", "memory", "ephemeral-storage"] {
            let ratio = 1 + self.below(70);
            self.maybe(
                values,
                4,
                &format!("_cluster/{resource}-allocation-ratio"),
                json!([ratio, ratio.to_string(), format!("{ratio}.7"), 0.3, "1e2"]),
            );
        }
        let spread = [
            "topologySpreadConstraints:\n- {topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}\n",
            "topologySpreadConstraints:\n  - maxSkew: 1000000\n    matchLabelKeys: [a10, 'no', \"1.10\"]\n  - {minDomains: 010, topologyKey: 'a: b'}",
            "",
        ];
        self.maybe(values, 5, "_cluster/scheduling/globalAppTopologySpreadConstraints", json!(spread));
        if talos {
            self.maybe(values, 5, "talos/version", json!(["v1.13.0", "v1.12.4", "v1.14.0-alpha.1"]));
            self.maybe(values, 5, "talos/schematicID", json!(["abc123", "0123"]));
            self.maybe(values, 5, "talos/imageFactoryURL", json!(["https://f.example/", "http://10.0.0.1:8080/x//"]));
            self.maybe(values, 5, "talos/installerRepository", json!(["r.example:5000/i/", "r.example/i"]));
            self.maybe(values, 8, "images/kubectl", json!(["r.example/kubectl:1", ""]));
        }
    }

    fn control_plane(&mut self, values: &mut Value, talos: bool) {
        values["_namespace"] = json!({"etcd": "tenant-root", "host": "example.org"});
        self.maybe(values, 2, "_namespace/ingress", json!(["tenant-root", "nginx"]));
        self.maybe(values, 4, "host", json!(["api.example.org", ""]));
        self.maybe(values, 3, "storageClass", json!(["", "fast", null]));
        self.maybe(values, 4, "controlPlane/replicas", json!([0, 1, 3]));
        for part in ["apiServer", "controllerManager", "scheduler", "konnectivity/server"] {
            let size = self.word(json!(["nano", "micro", "small", "medium", "large", "xlarge", "2xlarge"]));
            let series = self.word(json!(["", "t1.", "c1.", "s1.", "u1.", "m1."]));
            self.maybe(
                values,
                3,
                &format!("controlPlane/{part}/resourcesPreset"),
                json!([series + &size, "m1.4xlarge"]),
            );
            let (millicores, memory) = (1 + self.below(5000), self.memory());
            self.maybe(
                values,
                4,
                &format!("controlPlane/{part}/resources/cpu"),
                json!([format!("{millicores}m"), 3, "0.3", "1", 0]),
            );
            self.maybe(values, 4, &format!("controlPlane/{part}/resources/memory"), json!([memory]));
            self.maybe(values, 12, &format!("controlPlane/{part}/resources/ephemeral-storage"), json!(["5Gi", "777M"]));
            self.maybe(values, 20, &format!("controlPlane/{part}/resources/example.org"), json!([1, "2"]));
        }
        if !talos {
            return;
        }
        let long = "--note=".to_owned() + &"some words: and 'more' ".repeat(self.below(9)) + "end";
        self.maybe(
            values,
            3,
            "controlPlane/apiServer/extraArgs",
            json!([["--v=2", "yes", "010"], [long], ["--a=b\n\nc", "--é=🚀", " "], []]),
        );
        if self.one_in(4) {
            let server = &mut values["controlPlane"]["apiServer"];
            server["extraVolumes"] = json!([{"name": "a", "secret": {"secretName": "s", "defaultMode": 256}}, {"name": "b", "configMap": {"name": "on", "items": []}}]);
            server["extraVolumeMounts"] = json!([{"name": "b", "mountPath": "/etc/b b", "readOnly": true}]);
        }
        let own = json!({"mode": "CustomConfig", "customConfig": {"secretRef": {"name": "mine"}}});
        self.maybe(
            values,
            4,
            "oidc",
            json!([{"mode": "System"}, {"mode": "CustomConfig", "customConfig": {"config": "a: b"}}, own]),
        );
        self.maybe(values, 5, "nodeHealthCheck", json!([{"maxUnhealthy": "2"}, {"nodeStartupTimeout": "20m"}]));
        self.maybe(values, 8, "images/talosCsrSigner", json!(["r.example/signer@sha256:00"]));
    }

    /// `types` are the instance types that the cluster has.
    pub fn case(&mut self, talos: bool, types: &[String]) -> Case {
        let needs_cluster = self.one_in(4);
        // The smallest types have no room for the usual reservations.
        let types: Vec<String> =
            types.iter().filter(|name| needs_cluster && !name.ends_with("nano")).cloned().collect();
        let cluster = self.word(json!(["demo", "eu-west-1", "123", "a.b", "kubernetes-x", "no"]));
        let namespace = self.word(json!(["tenant-root", "tenant-a", "tenant-a-b-c"]));
        let mut names = vec!["md0", "gpu", "gpu-large", "a10", "a2", "0", "on", "x.y"];
        let mut name = |draw: &mut Self| names.swap_remove(draw.below(names.len()));
        let (mut values, mut prefix) = (json!({}), String::new());
        let (release, chart) = if talos && self.one_in(3) {
            values = self.group(talos, &types);
            values["cluster"] = json!(cluster);
            (format!("kubernetes-nodes-{cluster}-{}", name(self)), "kubernetes-nodes")
        } else {
            self.control_plane(&mut values, talos);
            if !talos && (!needs_cluster || self.one_in(2)) {
                values["nodeGroups"]["md0"] = Value::Null;
            }
            for _ in 0..self.below(3) + usize::from(!needs_cluster) {
                let name = name(self);
                values["nodeGroups"][name] = self.group(talos, &types);
                prefix = format!("nodeGroups.{}.", name.replace('.', "\\."));
            }
            (format!("kubernetes-{cluster}"), "kubernetes")
        };
        self.shared(&mut values, talos);
        let has_group = chart == "kubernetes-nodes" || !prefix.is_empty();
        let size = (8 + self.below(64)) << 30;
        let flags = match has_group && self.one_in(4) {
            true => format!("--set '{prefix}resources.cpu=4,{prefix}resources.memory={size},{prefix}diskSize={size}'"),
            false => String::new(),
        };
        Case { release, namespace, chart, values, flags, needs_cluster }
    }
}
