//! Single values: how they are read, printed and computed on.

use poolctl_base::yaml::{self, go};
use poolctl_planner::k8s::quantity;

use super::node;

#[test]
fn plain_words_follow_yaml_1_1() {
    assert_eq!(
        node("[No, 010, 0x1f, 1_000, 1:30, 2026-01-02, 08, 1e3]"),
        node("[false, 8, 31, 1000, '1:30', '2026-01-02', 8, 1000]")
    );
}

#[test]
fn floats_print_as_in_go() {
    assert_eq!(
        [999_999.0, 1e6, 4_294_967_296.0, 0.0001, 0.00001].map(go::float),
        ["999999", "1e+06", "4.294967296e+09", "0.0001", "1e-05"]
    );
}

#[test]
fn to_yaml_sorts_naturally_and_quotes_what_would_be_misread() {
    assert_eq!(
        yaml::to_yaml(&node("{a10: 'on', a2: [1.5, '1:30'], A: 'a: b'}")),
        "A: 'a: b'\na2:\n- 1.5\n- \"1:30\"\na10: \"on\""
    );
}

#[test]
fn a_top_level_key_with_a_space_is_not_indented() {
    assert_eq!(yaml::to_yaml(&node("{a: 1, b c: 2}")), "a: 1\nb c: 2");
}

#[test]
fn keys_that_helm_cannot_order_do_not_panic_the_sort() {
    let keys = (0..300).map(|number| (format!("a{}{}", number % 23, ["", "b", "0", "-"][number % 4]), 1.into()));
    let data = yaml::Node::from_entries(keys);
    assert_eq!(node(&yaml::to_yaml(&data)), data);
}

#[test]
fn arithmetic_is_decimal() {
    assert_eq!(quantity::add(0.1, 0.2), 0.3);
    assert_eq!(quantity::mul(1.1, 1000.0), 1100.0);
    assert_eq!(quantity::div(2.0, 3.0), 0.666_666_666_666_666_7);
    assert_eq!(quantity::div(1.0, 4e16), 0.0);
    assert_eq!(quantity::div(1.0, 2e16), 1e-16);
}

#[test]
fn quantities_and_durations_are_strict() {
    assert_eq!(["4Gi", "500m", "1e3", "1E"].map(quantity::parse), [4_294_967_296.0, 0.5, 1000.0, 1e18].map(Some));
    assert_eq!(["", "Gi", "4GB", "inf", "1e3Gi", "9Ei", "1e999"].map(quantity::parse), [None; 7]);
    assert_eq!(
        ["1h30m", "1.5s", "600", "-5m", "m"].map(poolctl_base::duration::seconds),
        [Some(5400.0), Some(1.5), None, None, None]
    );
}
