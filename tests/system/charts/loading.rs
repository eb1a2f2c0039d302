//! Chart.yaml, files, archives and schemas.

use super::{HELMS, agree_under, bare_chart, both_print, both_refuse};

const LIST_FILES: &str = "# {{ range $path, $_ := .Files }}{{ $path }} {{ end }}\n";

#[test]
fn chart_yaml_is_read_as_helm_reads_it() {
    let dir = bare_chart();
    dir.write("c/templates/a.yaml", "# {{ toJson .Chart }}\n");
    for text in [
        "name: c\nversion: 1.0\nappVersion: 1.10\nHome: x\nkeywords: [1, true, 1e3, 0x10, null]\nunknown: [a]",
        "name: c\nversion: v1.2.3-rc.1+x\ndescription: \"two\\nlines\\u200b\\a\"\nannotations: {a: 1, b: null}",
        "name: c\nversion: 1\ndeprecated: yes\ntype: application\nmaintainers: [{name: a, url: b}]\nannotations: {}",
        "\u{feff}name: c\nversion: 1\nkubeVersion: '>=1.20.0-0'\n---\nname: second",
    ] {
        dir.write("c/Chart.yaml", text);
        both_print(&dir, "r ./c", text);
    }
    for text in [
        "",
        "name: c",
        "version: 1",
        "name: a/b\nversion: 1",
        "name: c\nversion: one",
        "name: c\nversion: 1\ntype: library",
        "name: c\nversion: 1\ntype: other",
        "name: c\nversion: 1\nkubeVersion: <1.20",
        "name: c\nversion: 1\nkeywords: a",
        "name: c\nversion: 1\ndeprecated: 'true'",
        "name: c\nversion: 1\nmaintainers: [null]",
        "name: c\nversion: 1\ndependencies: [{name: absent}]",
    ] {
        dir.write("c/Chart.yaml", text);
        both_refuse(&dir, "r ./c", text);
    }
    dir.write("c/Chart.yaml", "name: c\nversion: 1\napiVersion: v9");
    assert!(!agree_under(HELMS[2], &dir, "r ./c", "v9"));
}

#[test]
fn the_same_files_belong_to_the_chart() {
    let dir = bare_chart();
    dir.write("c/templates/a.yaml", LIST_FILES);
    dir.write("c/charts/sub/Chart.yaml", "name: sub\nversion: 1\n");
    dir.write("c/charts/sub/templates/a.yaml", LIST_FILES);
    dir.write("c/charts/sub/requirements.yaml", "dependencies: []\n");
    for path in "a.txt b.md .hidden ci/x.yaml deep/ci/y.txt deep/a.txt templates/.swap charts/_off/x charts/.keep \
                 charts/x.prov charts/sub/a.txt charts/sub/ci/z Chart.lock"
        .split_whitespace()
    {
        dir.write(&format!("c/{path}"), if path == "Chart.lock" { "{}" } else { "not: [yaml" });
    }
    dir.sh("ln -s deep c/linked && ln -s ../a.txt c/deep/link.txt").ok();
    for rules in ["", "*.txt", "/a.txt\n# b.md", "ci/", "deep/*.txt\r\n  .hidden  ", "[ab].*", "linked/", "!*[^t]"] {
        dir.write("c/.helmignore", rules);
        both_print(&dir, "r ./c", rules);
    }
    for rules in ["**/a", "[", "Chart.yaml"] {
        dir.write("c/.helmignore", rules);
        both_refuse(&dir, "r ./c", rules);
    }
}

#[test]
fn files_have_helms_methods() {
    let dir = bare_chart();
    for path in ["a.txt", "files/a.yaml", "files/b-1.txt", "files/deep/c.yaml", "files/deep/er/e.json", "x,y"] {
        dir.write(&format!("c/{path}"), format!("\u{feff}{path}\n\nend\n"));
    }
    let patterns = "* ** files/* files/** **/*.yaml files/**/a.yaml files/**/*.yaml files/*/* **.{txt,yaml} ?.txt \
        files/[a-b]* files/[!a]* files/[ab]*.* files/[a-bx-z]* files/{a,deep/*}.yaml files/deep/er/?.json x,y \
        {files/a.yaml,a.txt} **deep** *.txt files/ [ absent files/*{.txt,.json}";
    let globs = patterns.split_whitespace().map(|pattern| {
        format!("# {pattern}: {{{{ range $path, $_ := .Files.Glob `{pattern}` }}}}{{{{ $path }}}} {{{{ end }}}}\n")
    });
    dir.write("c/templates/globs.yaml", globs.collect::<String>());
    dir.write(
        "c/templates/methods.yaml",
        "a: {{ .Files.Lines `a.txt` | toJson }}\nb: {{ .Files.Lines `absent` | toJson }}\n\
         c: {{ .Files.GetBytes `absent` | toJson }}\nd: {{ (.Files.Glob `absent`).AsConfig }}\n\
         e: {{ (.Files.Glob `files/**`).AsConfig | nindent 2 }}\nf: {{ (.Files.Glob `files/**`).AsSecrets | nindent 2 }}\n\
         g: {{ .Files.Glob `*.txt` | toJson }}\nh: {{ .Files.Get `values.yaml` | quote }}\n",
    );
    both_print(&dir, "r ./c", "");
}

#[test]
fn archives_nest_and_library_charts_only_define() {
    let dir = bare_chart();
    dir.write("lib/Chart.yaml", "apiVersion: v2\nname: lib\nversion: 2.0.0\ntype: library\n");
    dir.write("lib/templates/_a.tpl", "{{ define `who` }}lib{{ end }}{{ define `only` }}{{ .Chart.Name }}{{ end }}");
    dir.write("lib/templates/never.yaml", "{{ not parsed");
    dir.write("mid/Chart.yaml", "apiVersion: v2\nname: mid\nversion: 1.0.0\n");
    dir.write(
        "mid/templates/a.yaml",
        "who: {{ include `who` . }} {{ include `only` . }}{{ $_ := set .Values `seen` 1 }}",
    );
    dir.write("c/templates/_z.tpl", "{{ define `who` }}z{{ end }}");
    dir.write("c/templates/_b.tpl", "{{ define `who` }}b{{ end }}");
    dir.write("c/templates/_a.tpl", "{{ define `who` }} {{ end }}");
    dir.write("c/templates/b.yaml", "{{ $_ := set . `note` (include `only` .Subcharts.mid) }}");
    dir.write("c/templates/a.yaml", "note: {{ .note }} {{ .Values.mid.seen }} {{ .Subcharts.mid.Template.Name }}");
    dir.sh("$HELM4 package lib -d mid/charts && $HELM4 package mid -d c/charts && $HELM4 package c").ok();
    both_print(&dir, "r ./c", "a folder");
    both_print(&dir, "r c-1.0.0.tgz", "an archive");
    dir.sh("rm c/charts/* && ln -s ../../mid c/charts/mid").ok();
    both_print(&dir, "r ./c", "a link");
    dir.write("c/charts/README.md", "no chart");
    both_refuse(&dir, "r ./c", "a stray file");
}

#[test]
fn schemas_refuse_the_same_values() {
    let dir = bare_chart();
    dir.write("c/templates/a.yaml", "a: {{ toJson .Values.a }}\n");
    let schemas = [
        r#"{"properties": {"a": {"type": "integer", "maximum": 3}}, "required": ["a"]}"#,
        r##"{"$defs": {"word": {"type": "string", "pattern": "^\\w+$"}}, "properties": {"a": {"$ref": "#/$defs/word"}}}"##,
        r#"{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"a": {"format": "ipv4"}}}"#,
        r#"{"$schema": "http://json-schema.org/schema#", "properties": {"a": {"format": "ipv4", "multipleOf": 2}}}"#,
        r#"{"properties": {"a": {"$ref": "urn:example:any"}}, "additionalProperties": false}"#,
    ];
    let mut printed = 0;
    for schema in schemas {
        dir.write("c/values.schema.json", schema);
        for flags in ["", "--set a=2", "--set-json a=3.5", "--set a=word", "--set a=é,b=1"] {
            printed += usize::from(agree_under(HELMS[2], &dir, &format!("r ./c {flags}"), schema));
        }
    }
    assert_eq!(printed, 14);
    for schema in ["", "{", r#"{"type": "text"}"#, r#"{"properties": {"unused": {"pattern": "(?=a)"}}}"#] {
        dir.write("c/values.schema.json", schema);
        both_refuse(&dir, "r ./c", schema);
    }
    both_print(&dir, "r ./c --skip-schema-validation", "");
}
