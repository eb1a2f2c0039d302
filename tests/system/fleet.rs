//! Several running clusters: `import`, and how `--live` reads them.

use crate::support::Dir;

const PLAN: &str = "plan -c fleet/poolctl.yaml --live -o json";

/// Logs each call of kubectl, and gives a way to take the log.
fn count_calls(dir: &Dir) -> impl Fn() -> Vec<String> + '_ {
    let kubectl = dir.sh("command -v kubectl").ok().out;
    dir.program("kubectl", &format!("echo \"$*\" >> calls; exec {} \"$@\"", kubectl.trim()));
    || dir.sh("cat calls && rm calls").ok().out.lines().map(str::to_owned).collect()
}

fn assert_all_none(dir: &Dir, arguments: &str, rows: usize) {
    let plan = dir.run(arguments).ok().json();
    let actions: Vec<_> = plan["pools"].as_array().unwrap().iter().map(|row| row["action"].as_str().unwrap()).collect();
    assert_eq!(actions, vec!["none"; rows], "{plan}");
}

#[test]
fn three_clusters_that_helm_installed_are_imported_and_their_plan_is_none() {
    let (dir, _server) = crate::cluster();
    let flag = crate::use_helm(&dir, "HELM3");
    // Two through poolctl's profiles, as a post-renderer of an empty chart; one by a chart's own templates.
    dir.write("kubernetes/Chart.yaml", "apiVersion: v2\nname: kubernetes\nversion: 0.0.0\n");
    dir.write("kubernetes/templates/note.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: note}\n");
    for (namespace, values) in [("tenant-a", "cluster"), ("tenant-b", "kubeadm")] {
        dir.sh(&format!("grep -v '^  \\(release\\|namespace\\):' examples/{values}.yaml > {namespace}.yaml")).ok();
        let own = ["kubernetes-shop", &format!("-n={namespace}"), &format!("-f={namespace}.yaml")]
            .map(|word| format!("--post-renderer-args={word}"))
            .join(" ");
        let secret = "--set addons.velero.valuesOverride.password=hunter";
        dir.sh(&format!("helm install kubernetes-shop ./kubernetes -n {namespace} --create-namespace -f {namespace}.yaml {secret} {flag} {own}")).ok();
    }
    dir.sh(
        "helm install lab examples/chart -n tenant-c --create-namespace && helm install other ./kubernetes -n tenant-c",
    )
    .ok();

    let imported = dir.run("import -A --live --output-dir fleet -o json").ok().json();
    let rows = imported["pools"].as_array().unwrap().len();
    assert_eq!(dir.read("fleet/poolctl.yaml").matches("release:").count(), 3);
    dir.sh("grep -r hunter fleet").exits(1);
    let calls = count_calls(&dir);
    assert_all_none(&dir, PLAN, rows);
    let lists =
        |calls: Vec<String>| calls.into_iter().filter(|call| call.contains("machinedeployment.")).collect::<Vec<_>>();
    let asked = lists(calls());
    assert!(matches!(&asked[..], [only] if only.contains("--all-namespaces")), "{asked:?}");

    // Someone who may read only these namespaces, and who has to log in.
    let mut grant =
        "kubectl create serviceaccount reader && kubectl create clusterrole all --verb get,list --resource '*.*' && \
         kubectl create clusterrole types --verb list --resource virtualmachineclusterinstancetypes && \
         kubectl create clusterrolebinding types --clusterrole types --serviceaccount tenant-demo:reader"
            .to_owned();
    for namespace in ["tenant-a", "tenant-b", "tenant-c"] {
        grant += &format!(
            " && kubectl create rolebinding all -n {namespace} --clusterrole all --serviceaccount tenant-demo:reader"
        );
    }
    let token = dir.sh(&format!("({grant}) >/dev/null && kubectl create token reader")).ok().out;
    let answer = format!(
        "{{\"apiVersion\": \"client.authentication.k8s.io/v1beta1\", \"kind\": \"ExecCredential\", \"status\": {{\"token\": \"{}\"}}}}",
        token.trim()
    );
    dir.program("login", &format!("echo 'open the login page' >&2; echo '{answer}'"));
    dir.sh("kubectl config set-credentials reader --exec-command $PWD/bin/login --exec-api-version client.authentication.k8s.io/v1beta1 && \
            kubectl config set-context reader --cluster test --user reader").ok();
    dir.write(
        "fleet/poolctl.yaml",
        dir.read("fleet/poolctl.yaml").replace("- release:", "- context: reader\n  release:"),
    );
    calls();
    assert_all_none(&dir, PLAN, rows);
    let asked = lists(calls());
    assert!(asked.len() == 4 && asked.iter().all(|call| call.contains("--context=reader")), "{asked:?}");
    let done = dir.run("groups list -c fleet/poolctl.yaml -n tenant-a --live").ok().warns(&["open the login page"]);
    assert!(!done.err.contains("Forbidden"));
}

#[test]
fn a_release_takes_values_from_the_cluster_and_is_planned_in_its_own_context() {
    let (dir, _server) = crate::cluster();
    dir.sh("kubectl create configmap shop-defaults --from-file values.yaml=examples/flux/base/defaults.yaml").ok();
    dir.sh("sed 's/^metadata:/&\\n  namespace: tenant-demo/' examples/flux/base/release.yaml > shop.yaml").ok();
    dir.sh("poolctl template -f shop.yaml --var DB_DISK=1Gi --live | kubectl apply -f -").ok();
    dir.sh("kubectl config set-context second --cluster test --user test").ok();
    let entry =
        |context: &str, disk: &str| format!("{{values: [shop.yaml], context: {context}, vars: {{DB_DISK: {disk}}}}}");
    dir.write(
        "poolctl.yaml",
        format!("version: 1\nreleases: [{}, {}]\n", entry("test", "1Gi"), entry("second", "2Gi")),
    );
    dir.run("plan --live --deny roll").exits(1).warns(&["second/tenant-demo/kubernetes-shop-db"]);
    assert_all_none(&dir, "plan --live --context test -o json", 2);
}
