//! What the host hears of, and chance from a seed.

use super::{Chance, Listener, error, run, run_with};

const DRAWS: &str = "{{ randAlphaNum 16 }} {{ now.Unix }} {{ (genSignedCert \"a\" nil nil 1 (genCA \"ca\" 1)).Cert }}";

fn seeded(template: &str, seed: u64) -> String {
    run_with(&[("main", template)], Chance::Seeded { seed, instant: 1_234 }, &mut Listener::default()).unwrap()
}

#[test]
fn the_host_hears_of_each_lookup_and_each_use_of_chance_or_the_clock() {
    let main =
        "{{ lookup \"v1\" \"Secret\" \"ns\" \"a\" }}\n{{ include \"b\" . }}\n{{ date \"2006\" 0 }}{{ keys .Values }}";
    let mut host = Listener::default();
    run_with(&[("main", main), ("b", "{{ uuidv4 }}\n{{ tpl `{{ date \"2006\" 1.0 }}` . }}")], Chance::Real, &mut host)
        .unwrap();
    assert_eq!(host.0, ["v1/Secret/ns/a at main:1", "uuidv4 at b:1 < main:2", "date at b:2 < main:2"]);
}

#[test]
fn a_lookup_that_fails_is_an_error() {
    assert_eq!(error(&[("main", "{{ lookup \"v1\" \"Secret\" \"\" \"forbidden\" }}")]).message, "lookup: no access");
}

#[test]
fn seeded_draws_depend_on_the_seed_alone() {
    let (first, second) = (seeded(DRAWS, 0), seeded(DRAWS, 1));
    assert_eq!(first, seeded(DRAWS, 0));
    assert!(first.contains(" 1234 -----BEGIN CERTIFICATE-----"), "{first}");
    assert_ne!(first[..16], second[..16]);
    assert_ne!(first[16..], second[16..]);
}

#[test]
fn a_seeded_certificate_changes_with_its_arguments() {
    assert_ne!(seeded("{{ (genCA \"a\" 1).Cert }}", 0), seeded("{{ (genCA \"b\" 1).Cert }}", 0));
}

#[test]
fn an_odd_seed_shows_whether_the_order_of_keys_matters() {
    let template = "{{ keys .Values.labels }} {{ keys .Values.labels | sortAlpha }}";
    assert_eq!(seeded(template, 0), "[empty tier] [empty tier]");
    assert_eq!(seeded(template, 1), "[tier empty] [empty tier]");
}

#[test]
fn real_draws_differ() {
    let draw = || run(&[("main", "{{ randAlphaNum 32 }}")]).unwrap();
    assert_ne!(draw(), draw());
}
