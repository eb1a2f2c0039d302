//! A chart's dependencies, where git ignores its `charts/`.

use crate::repository::repository;
use crate::support::Dir;

const PLAN: &str = "plan lab ./umbrella --from-ref HEAD --deny roll -o json";

/// A committed chart whose `file` asks for `workers` 1.0.0 from `source`. That version is built.
fn umbrella(file: &str, source: &str, ignored: &str) -> Dir {
    let dir = repository();
    dir.write("umbrella/Chart.yaml", "apiVersion: v2\nname: umbrella\nversion: 0.1.0\n");
    let dependencies = format!("dependencies: [{{name: workers, version: 1.0.0, repository: \"{source}\"}}]");
    dir.sh(&format!("echo '{dependencies}' >> umbrella/{file} && echo '{dependencies}' > umbrella/Chart.lock")).ok();
    dir.write("umbrella/.gitignore", format!("charts/\n{ignored}\n"));
    dir.sh("cp -r examples/chart workers && mkdir umbrella/charts").ok();
    dir.write("workers/Chart.yaml", "{apiVersion: v2, name: workers, version: 1.0.0}");
    dir.sh("tar czf umbrella/charts/workers-1.0.0.tgz workers && git add -A && git commit -qm umbrella").ok();
    dir
}

#[test]
fn each_side_gets_its_dependency_whichever_file_names_it() {
    for file in ["Chart.yaml", "requirements.yaml"] {
        let dir = umbrella(file, "file://../workers", "");
        dir.edit("workers/values.yaml", "node:v1.33.4", "node:v1.33.5");
        assert_eq!(dir.run(PLAN).exits(1).pool("web")["action"], "roll", "{file}");

        let dir = umbrella(file, "https://charts.example.org", "");
        dir.write("umbrella/values.yaml", "workers: {pools: {web: {replicas: 9}}}");
        assert_eq!(dir.run(PLAN).ok().pool("web")["action"], "update", "{file}");
    }
}

#[test]
fn a_lock_that_is_out_of_date_hides_no_new_version() {
    for ignored in ["", "Chart.lock"] {
        let dir = umbrella("Chart.yaml", "https://charts.example.org", ignored);
        dir.edit("umbrella/Chart.yaml", "version: 1.0.0", "version: 1.1.0");
        dir.run(PLAN).refuses(&["workers 1.1.0", "--pull"]);
    }
}
