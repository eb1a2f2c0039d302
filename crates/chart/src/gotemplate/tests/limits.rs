//! Templates that would never end, or take the machine down. Tests run on small stacks, as workers do.

use super::{error, run};

#[track_caller]
fn refuses(template: &str, words: &str) {
    let error = error(&[("main", template)]);
    assert!(error.message.contains(words) && error.span.is_some(), "{template}: {}", error.message);
}

#[test]
fn endless_recursion_is_refused() {
    refuses("{{ include \"main\" . }}", "includes itself");
    refuses("{{ template \"main\" . }}", "call each other deeper");
    refuses("{{ $d := dict \"t\" `{{ tpl .t . }}` }}{{ tpl $d.t $d }}", "call each other deeper");
    let deep = format!("{{{{ {}include \"main\" .{} }}}}", "print (".repeat(99), ")".repeat(99));
    refuses(&deep, "call each other deeper");
}

#[test]
fn deep_nesting_is_refused_and_a_long_chain_is_not() {
    refuses(&format!("{{{{ {} }}}}", "(".repeat(100_000)), "nesting is deeper");
    refuses(&"{{ if 1 }}".repeat(100_000), "nesting is deeper");
    let chain = format!("{{{{ if 0 }}}}{}{{{{ else }}}}last{{{{ end }}}}", "{{ else if 0 }}".repeat(5_000));
    assert_eq!(run(&[("main", &chain)]).unwrap(), "last");
}

#[test]
fn what_is_too_large_is_refused_before_it_is_made() {
    for call in ["until 1000000000000", "untilStep 0 9223372036854775807 2", "seq 1000000000"] {
        refuses(&format!("{{{{ {call} }}}}"), "list is longer");
    }
    for call in [
        "repeat 9223372036854775807 \"ab\"",
        "indent 1000000 (repeat 1000 \"\\n\")",
        "randBytes 1000000000000",
        "join (repeat 1000000 \"a\") (until 1000)",
        "regexReplaceAllLiteral \"\" (repeat 1000 \"a\") (repeat 1000000 \"a\")",
    ] {
        refuses(&format!("{{{{ {call} }}}}"), "text is longer");
    }
    refuses("{{ randAlpha 1000000000000 }}", "steps");
}

#[test]
fn doubling_and_hoarding_are_refused() {
    refuses("{{ $s := \"ab\" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}", "text is longer");
    refuses("{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}", "list is longer");
    refuses("{{ $s := repeat 20000000 \"a\" }}{{ range 99 }}{{ $s }}{{ end }}", "output is longer");
    refuses("{{ $l := list }}{{ range 99 }}{{ $l = append $l (repeat 20000000 \"a\") }}{{ end }}", "values take more");
}

#[test]
fn work_is_limited_even_if_it_prints_nothing() {
    refuses("{{ $s := repeat 20000000 \"a\" }}{{ range 1000000000000 }}{{ $_ := len $s }}{{ end }}", "steps");
}

#[test]
fn a_map_that_contains_itself_may_be_used_and_not_walked() {
    let cycle =
        "{{ $d := dict \"k\" 1 }}{{ $_ := set $d \"d\" $d }}{{ $e := dict \"k\" 1 }}{{ $_ := set $e \"d\" $e }}";
    assert_eq!(run(&[("main", &format!("{cycle}{{{{ $d.d.d.k }}}}"))]).unwrap(), "1");
    for call in ["$d", "toYaml $d", "toJson $d", "toToml $d", "deepCopy $d", "merge $d $e", "deepEqual $d $e"] {
        refuses(&format!("{cycle}{{{{ {call} }}}}"), "contains itself");
    }
}

#[test]
fn a_very_deep_value_is_dropped_without_recursion() {
    let template = "{{ $v := 1 }}{{ range 50000 }}{{ $v = list (dict \"k\" $v) }}{{ end }}done";
    assert_eq!(run(&[("main", template)]).unwrap(), "done");
}
