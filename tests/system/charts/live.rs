//! Lookups that a real API server answers.

use crate::support::required;

#[test]
fn lookups_find_what_helms_find() {
    let (mut dir, _server) = crate::cluster();
    dir.set("HELM", required("HELM4"));
    dir.sh("kubectl create configmap sizes --from-literal disk=20Gi && kubectl create configmap other").ok();
    let lookups = [
        "`v1` `ConfigMap` `tenant-demo` `sizes`",
        "`v1` `ConfigMap` `tenant-demo` `absent`",
        "`v1` `Namespace` `ignored` `tenant-demo`",
        "`rbac.authorization.k8s.io/v1` `ClusterRole` `` `system:basic-user`",
    ];
    let lines = lookups
        .iter()
        .enumerate()
        .map(|(index, query)| format!("  a{index}: {{{{ lookup {query} | toJson | quote }}}}\n"));
    let list = "  list: {{ (lookup `v1` `ConfigMap` `tenant-demo` ``).items | toJson | quote }}\n";
    let found = format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: found}}\ndata:\n{list}{}",
        lines.collect::<String>()
    );
    dir.write("examples/chart/templates/found.yaml", found);
    let arguments = "template lab examples/chart -n tenant-demo -s templates/found.yaml";
    let helm = dir.sh(&format!("$HELM {arguments} --dry-run=server")).ok().says(&["20Gi"]);
    assert_eq!(dir.run(&format!("{arguments} --live")).ok().out, helm.out);

    dir.sh("$HELM install lab examples/chart -n tenant-demo").ok();
    let plan = "plan lab examples/chart -n tenant-demo --live -o json";
    assert_eq!(dir.run(plan).ok().pool("web")["action"], "none");
    assert_eq!(dir.run(&format!("{plan} --set pools.web.image=other")).ok().pool("web")["action"], "roll");
}
