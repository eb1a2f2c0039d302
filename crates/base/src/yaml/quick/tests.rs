//! The fast reader against libyaml.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::agrees_with_libyaml;

const STARTS: [&str; 14] =
    ["a: ", "b:", "- ", "- ", "-", "- c: ", "\"k\": ", "é f : ", "- - ", "", "", "# c", "a: ", "---"];
const VALUES: [&str; 22] = [
    "",
    "",
    "x",
    "y z",
    "1 # c",
    "-1",
    "a:b#c",
    "|",
    "|-",
    "|+",
    ">",
    ">- # c",
    "'it''s'",
    "\"\\n\\\"\"",
    "\"open",
    "shut\"",
    "'",
    "[]",
    "{}",
    "[a, 'b', [c],]",
    "{k: v, \"l\": {}}",
    " ",
];
const STRAYS: [&str; 20] = [
    ":", ": ", "#", "\t", " ", "?", "&a ", "*a", "!", "%", "...", ",", "]", "}", "\\", "\r", "\u{85}", "2", "-",
    "\u{2028}",
];

fn draw(random: &mut TestRng) -> String {
    let mut below = |end: usize| random.next_u32() as usize % end;
    let mut text = String::new();
    for line in 0..1 + below(6) {
        text += &" ".repeat(if line == 0 { 0 } else { [0, 0, 0, 1, 2, 2, 2, 4][below(8)] });
        text += STARTS[below(STARTS.len())];
        text += VALUES[below(VALUES.len())];
        text += "\n";
    }
    if below(3) == 0 {
        text.pop();
    }
    if below(3) == 0 {
        text.insert_str(crate::source::char_floor(&text, below(text.len() + 1)), STRAYS[below(STRAYS.len())]);
    }
    text
}

#[test]
fn random_text_is_read_as_libyaml_reads_it_or_not_at_all() {
    const CASES: usize = 100_000;
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let read = (0..CASES).filter(|_| agrees_with_libyaml(&draw(&mut random))).count();
    assert!(read > CASES / 10, "only {read} were read");
}

#[test]
fn an_ordinary_manifest_needs_no_fallback() {
    let text = "---\n# A comment.\nkind: Job\nspec:\n  args: [a, \"b\"]\n  steps:\n  - run: |\n      echo\n\n      exit\n    \
                note: one\n      two\n  - {}\n---\nempty:\n";
    assert!(agrees_with_libyaml(text));
}
