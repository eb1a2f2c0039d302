//! What differs between the versions of Helm.

use super::{HELMS, agree_under, bare_chart, both_print};

#[test]
fn helm_3_reads_only_the_first_document_of_values() {
    let dir = bare_chart();
    dir.write("c/templates/a.yaml", "values: {{ toJson .Values }}\n");
    for text in ["a: 1\n---\nb: 2\n", "# first\n---\na: 1\n---\na: 2\n", "---\n---\na: 1\n", "a: 1\n---\n"] {
        dir.write("c/values.yaml", text);
        dir.write("v.yaml", text.replace('a', "x").replace('b', "y"));
        both_print(&dir, "r ./c -f v.yaml --set z=1", text);
    }
}

#[test]
fn webhooks_and_the_ends_of_documents_are_laid_out_as_each_helm_does() {
    let dir = bare_chart();
    let kinds = ["Widget", "ValidatingWebhookConfiguration", "Cluster", "MutatingWebhookConfiguration", "APIService"];
    for kind in kinds {
        dir.write(&format!("c/templates/{kind}.yaml"), format!("kind: {kind}\nkept: |+\n  text \n\n"));
    }
    both_print(&dir, "r ./c", "");
    both_print(&dir, "r ./c -s templates/Cluster.yaml", "");
}

#[test]
fn functions_and_built_in_objects_are_each_helms_own() {
    let dir = bare_chart();
    dir.write("c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0, keywords: [a], maintainers: [{name: b}]}");
    // Each expression, and whether 3.19, 4.1 and 4.2 print it.
    for (expression, printed) in [
        ("and false (mustToYaml 1)", [false, true, true]),
        ("tpl `{{ mustToToml (dict) }}` .", [false, false, true]),
        (".Chart.Metadata.Name", [true, false, false]),
        ("get .Chart `Name`", [false, true, true]),
        (".Chart.name", [false, true, true]),
        ("toYaml .Chart", [true; 3]),
        ("toYaml (deepCopy .Chart)", [true; 3]),
        ("(first .Chart.Maintainers).Name", [true; 3]),
        ("list (kindOf .Chart) (typeOf .Chart.Keywords) (toJson .Chart.Sources)", [true; 3]),
        ("printf `%T %T %T` . .Capabilities .Capabilities.APIVersions", [true; 3]),
        ("typeIs `chartutil.Values` .Values", [true; 3]),
        ("toToml (dict `large` 1e7 `small` 1e-7 `plain` 2.5)", [true; 3]),
    ] {
        dir.write("c/templates/a.yaml", format!("a: {{{{ {expression} | toString | quote }}}}\n"));
        assert_eq!(HELMS.map(|helm| agree_under(helm, &dir, "r ./c", expression)), printed, "{expression}");
    }
}
