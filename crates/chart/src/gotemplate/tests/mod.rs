//! The engine on its own. `tests/system/expressions` checks the recorded cases against Helm.

mod hosts;
mod limits;

use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml;

use super::types::VALUES;
use super::{CallSite, Chance, Host, Map, Numbers, ParsedFile, Render, Templates, Value};
use crate::Query;

/// Notes each call that it hears of, with its places.
#[derive(Default)]
struct Listener(Vec<String>);

impl Listener {
    fn note(&mut self, what: &str, site: &CallSite) {
        let places: Vec<String> = [&site.span].into_iter().chain(&site.callers).map(ToString::to_string).collect();
        self.0.push(format!("{what} at {}", places.join(" < ")));
    }
}

impl Host for Listener {
    fn lookup(&mut self, query: &Query, site: &CallSite) -> std::result::Result<Value, String> {
        self.note(&format!("{}/{}/{}/{}", query.api_version, query.kind, query.namespace, query.name), site);
        if query.name == "forbidden" { Err("no access".to_owned()) } else { Ok(Map::new().into()) }
    }

    fn chance(&mut self, function: &'static str, site: &CallSite) {
        self.note(function, site);
    }
}

fn parse(files: &[(&str, &str)]) -> Result<Templates> {
    let mut parsed = Vec::new();
    for (name, text) in files {
        parsed.push((name.to_string(), Arc::new(ParsedFile::parse(Source::new(*name, *text, SourceKind::Values))?)));
    }
    Ok(Templates::new(parsed))
}

fn root() -> Value {
    let values = yaml::load_text("values", include_str!("../../../testdata/expressions/values.yaml")).unwrap();
    let values = Value::from_node(&values, Numbers::Float).as_map().unwrap().retyped(&VALUES);
    Map::of(&VALUES, [("Values".into(), values.into())]).into()
}

/// The output of the first file.
fn run_with(files: &[(&str, &str)], chance: Chance, host: &mut Listener) -> Result<String> {
    let out = Render::new(&parse(files)?, host, chance).run(files[0].0, root())?;
    Ok(String::from_utf8(out).unwrap())
}

fn run(files: &[(&str, &str)]) -> Result<String> {
    run_with(files, Chance::Real, &mut Listener::default())
}

#[track_caller]
fn error(files: &[(&str, &str)]) -> Diagnostic {
    run(files).expect_err(files[0].1).0.remove(0)
}

const RECORDED: [&str; 2] = [
    include_str!("../../../testdata/expressions/language.txt"),
    include_str!("../../../testdata/expressions/functions.txt"),
];

#[test]
fn recorded_expressions_print_what_helm_prints() {
    let mut lines =
        RECORDED.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty() && !line.starts_with('#'));
    while let Some((template, wanted)) = lines.next().zip(lines.next()) {
        // Through an include, so that "<no value>" shows.
        let printed = run(&[("main", "{{ include \"case\" . | b64enc }}"), ("case", template)]);
        if wanted.trim() == "fails" {
            assert_eq!(printed.expect_err(template).0[0].span.as_ref().unwrap().to_string(), "case:1", "{template}");
        } else {
            let printed = printed.unwrap_or_else(|error| panic!("{template}: {error}"));
            let printed = String::from_utf8(data_encoding::BASE64.decode(printed.as_bytes()).unwrap()).unwrap();
            assert_eq!(printed, serde_json::from_str::<String>(wanted).unwrap(), "{template}");
        }
    }
}

#[test]
fn an_error_has_its_place_and_the_chain_of_includes() {
    let helpers = "{{ define \"outer\" }}\n{{ template \"inner\" . }}{{ end }}\n{{ define \"inner\" }}\n{{ upper .Values.replicas }}{{ end }}";
    let error = error(&[("main", "\n\n\n\n{{ include \"outer\" . }}"), ("helpers", helpers)]);
    let span = error.span.unwrap();
    assert_eq!((span.to_string().as_str(), span.text()), ("helpers:4", ".Values.replicas"));
    assert_eq!(error.message, "wrong type for value; expected string; got float64");
    assert_eq!(error.help, ["included from helpers:2", "included from main:5"]);
}

#[test]
fn an_error_inside_tpl_points_at_the_call_and_not_into_the_value() {
    for value in [r#""hunter2\n{{ div 1 0 }}""#, r#""hunter2\n{{ if }}""#] {
        let error = error(&[("main", &format!("{{{{ $value := {value} }}}}\n\n{{{{ tpl $value . }}}}"))]);
        assert_eq!(error.span.unwrap().to_string(), "main:3");
        assert_eq!(error.help, ["this is in line 2 of the text given to tpl"]);
    }
}

#[test]
fn mistakes_get_hints() {
    for (template, hint) in [
        ("{{ toYml . }}", "did you mean \"toYaml\"?"),
        ("{{ .Values.node-pools }}", "index .Values"),
        ("{{ define \"labels\" }}{{ end }}{{ include \"lables\" . }}", "did you mean \"labels\"?"),
        ("{{ env \"HOME\" }}", "cannot read the environment"),
    ] {
        assert!(error(&[("main", template)]).help[0].contains(hint), "{template}");
    }
}

#[test]
fn a_later_file_replaces_a_template_unless_with_a_blank_one() {
    let define = |body| format!("{{{{ define \"a\" }}}}{body}{{{{ end }}}}");
    let files = [("main", "{{ template \"a\" }}"), ("1", &define("one")), ("2", &define("two")), ("3", &define(" "))];
    assert_eq!(run(&files).unwrap(), "two");
}

#[test]
fn what_cannot_be_exact_is_refused_even_by_functions_that_swallow_errors() {
    for template in [
        "{{ printf \"%p\" dict }}",
        "{{ fromToml \"=\" }}",
        "{{ fromYaml \"a: [b?c]\" }}",
        "{{ fromYaml \"~: 1\" }}",
        "{{ fromJson `{\"a\": 1e999}` }}",
        "{{ toYamlPretty now }}",
        "{{ regexMatch `\\p{Klingon}` \"a\" }}",
        "{{ genPrivateKey \"dsa\" }}",
    ] {
        assert!(error(&[("main", template)]).message.contains("cannot reproduce Helm's output"), "{template}");
    }
}

#[test]
fn a_trace_names_the_line_that_wrote_each_stretch() {
    let templates =
        parse(&[("main", "a{{ .Values.nothing }}\n{{ include \"b\" . }}\n{{ template \"b\" }}"), ("b", "bb")]).unwrap();
    let (out, trace) =
        Render::new(&templates, &mut Listener::default(), Chance::Real).run_traced("main", root()).unwrap();
    assert_eq!(out, b"a\nbb\nbb");
    let stretches: Vec<String> = trace.iter().map(|stretch| format!("{} {}", stretch.start, stretch.span)).collect();
    assert_eq!(stretches, ["0 main:1", "1 main:1", "1 main:1", "2 main:2", "4 main:2", "5 b:1"]);
}
