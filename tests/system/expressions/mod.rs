//! The template language and its functions, in poolctl and in Helm 4.

mod draw;

use draw::Draw;
use poolctl_base::encoding::from_base64;

use crate::support::{Dir, Done, required};

/// A chart `c` that prints each of its cases in base 64.
struct Chart(Dir);

impl Chart {
    fn new(values: &str) -> Self {
        let mut dir = Dir::new();
        dir.set("HELM", required("HELM4"));
        dir.set("TZ", "UTC");
        dir.write("c/Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\n");
        dir.write("c/values.yaml", values);
        Self(dir)
    }

    fn hold(&self, cases: &[&str]) {
        let _ = std::fs::remove_dir_all(self.0.path("c/templates"));
        let mut caller = String::new();
        for (index, case) in cases.iter().enumerate() {
            self.0.write(&format!("c/templates/_{index}.tpl"), case);
            caller += &format!("k{index}: x{{{{ include \"c/templates/_{index}.tpl\" . | b64enc }}}}\n");
        }
        self.0.write("c/templates/all.yaml", caller);
    }

    fn helm(&self) -> Done {
        self.0.sh("$HELM template r ./c")
    }

    fn poolctl(&self) -> Done {
        self.0.run("template r ./c")
    }
}

fn printed(done: Done) -> Vec<Vec<u8>> {
    let out = done.ok().out;
    out.lines().filter_map(|line| line.split_once(": x")).map(|(_, text)| from_base64(text).unwrap()).collect()
}

#[test]
fn the_recorded_expressions_are_helms() {
    let read = |name| {
        std::fs::read_to_string(format!("{}/crates/chart/testdata/expressions/{name}", crate::support::ROOT)).unwrap()
    };
    let chart = Chart::new(&read("values.yaml"));
    let text = read("language.txt") + &read("functions.txt");
    let lines: Vec<&str> = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    for &[template, wanted] in lines.as_chunks().0 {
        chart.hold(&[template]);
        if wanted.trim() == "fails" {
            assert_eq!(chart.helm().status, Some(1), "{template}");
        } else {
            assert_eq!(
                printed(chart.helm()),
                [serde_json::from_str::<String>(wanted).unwrap().into_bytes()],
                "{template}"
            );
        }
    }
}

/// `POOLCTL_SEEDS=500` tries more.
#[test]
fn random_templates_print_what_helm_prints() {
    const CASES: usize = 50;
    let seeds: usize = std::env::var("POOLCTL_SEEDS").map_or(24, |count| count.parse().unwrap());
    let mut compared = 0;
    for seed in 0..seeds {
        let mut draw = Draw::new(seed as u64);
        let chart = Chart::new(&draw.values());
        let drawn: Vec<String> = (0..CASES).map(|_| draw.template()).collect();
        let mut cases: Vec<&str> = drawn.iter().map(String::as_str).collect();
        // One failure ends a render, so each case that fails is taken out and tried in Helm on its own.
        let ours = loop {
            chart.hold(&cases);
            let done = chart.poolctl();
            if done.status == Some(0) {
                break printed(done);
            }
            let index = done.err.split_once("templates/_").and_then(|(_, rest)| rest.split_once('.')?.0.parse().ok());
            let failed = cases.remove(index.unwrap_or_else(|| panic!("seed {seed}: {}", done.err)));
            if !done.exits(2).err.contains("cannot reproduce Helm's output") {
                chart.hold(&[failed]);
                assert_eq!(chart.helm().status, Some(1), "seed {seed}: only poolctl fails on {failed}");
            }
        };
        let helms = printed(chart.helm());
        assert_eq!((ours.len(), helms.len()), (cases.len(), cases.len()));
        for (index, case) in cases.iter().enumerate() {
            let [ours, helms] = [&ours, &helms].map(|all| all[index].escape_ascii().to_string());
            assert_eq!(ours, helms, "seed {seed}: {case}");
        }
        compared += cases.len();
    }
    assert!(compared > seeds * CASES * 3 / 4, "only {compared} cases printed anything");
}

#[test]
fn openssl_reads_the_same_in_our_certificates_as_in_helms() {
    let chart = Chart::new("");
    for key in ["(genCA \"\" 1).Key", "(genPrivateKey \"ecdsa\")", "(genPrivateKey \"ed25519\")"] {
        let case = format!(
            "{{{{ $ca := genCAWithKey \"my_ca\" 20000 {key} }}}}\
             {{{{ $ca = buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) }}}}\
             {{{{ $leaf := genSignedCert \"web\" (list \"10.0.0.1\" \"::1\") (list \"*.example.org\") 30 $ca }}}}\
             {{{{ $ca.Cert }}}}|{{{{ $ca.Key }}}}|{{{{ $leaf.Cert }}}}|{{{{ $leaf.Key }}}}"
        );
        chart.hold(&[&case]);
        let [ours, helms] = [chart.poolctl(), chart.helm()].map(|done| {
            let parts = printed(done).remove(0);
            for (name, part) in
                ["ca.crt", "ca.key", "leaf.crt", "leaf.key"].iter().zip(parts.split(|&byte| byte == b'|'))
            {
                chart.0.write(name, part);
            }
            // Lines of hexadecimal digits and dates are left out, as they are random.
            let script = "set -e; openssl verify -purpose sslserver -CAfile ca.crt leaf.crt
                for name in ca leaf; do
                    openssl pkey -in $name.key -check -noout
                    test \"$(openssl pkey -in $name.key -pubout)\" = \"$(openssl x509 -in $name.crt -pubkey -noout)\"
                    openssl x509 -in $name.crt -text -noout | grep -Ev '^ *([0-9a-fA-F]{2}:?)+$|GMT$'
                    openssl x509 -in $name.crt -noout -checkend 2500000
                    openssl x509 -in $name.crt -noout -checkend 2600000 || true
                done";
            chart.0.sh(script).ok().out
        });
        assert_eq!(ours, helms, "{key}");
    }
}
