//! Constraints such as `>=1.30-0, <2 || ^0.4`.

use super::{Parts, Semver, is_digits};

/// Bytes in the longest constraint that Helm reads, and the most alternatives in one.
const LONGEST: usize = 512;
const MOST_ALTERNATIVES: usize = 32;

/// A range of versions: alternatives, of which one must hold in all its parts.
#[derive(Clone, Debug)]
pub struct Constraints(Vec<Vec<Bound>>);

/// One comparison, such as `>=1.30`.
#[derive(Clone, Debug)]
struct Bound {
    operator: Operator,
    version: Semver,
    /// How many numbers come before the first that is a wildcard or left out.
    given: usize,
}

/// How a bound compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Equal,
    NotEqual,
    Above,
    Below,
    AtLeast,
    AtMost,
    Tilde,
    Caret,
}

/// A spelling comes before any that is its prefix.
const OPERATORS: [(&str, Operator); 12] = [
    ("!=", Operator::NotEqual),
    (">=", Operator::AtLeast),
    ("=>", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("=<", Operator::AtMost),
    ("~>", Operator::Tilde),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
    ("=", Operator::Equal),
    ("", Operator::Equal),
];

impl Constraints {
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > LONGEST || text.split("||").count() > MOST_ALTERNATIVES {
            return None;
        }
        text.split("||").map(bounds).collect::<Option<_>>().map(Self)
    }

    /// A prerelease is allowed only by an alternative that names one.
    pub fn allow(&self, version: &Semver) -> bool {
        self.0.iter().any(|bounds| {
            let takes_prereleases = bounds.iter().any(|bound| !bound.version.prerelease.is_empty());
            (takes_prereleases || version.prerelease.is_empty()) && bounds.iter().all(|bound| bound.allows(version))
        })
    }
}

/// Bounds that are parted by spaces or a comma. `1.2 - 1.4` is two of them.
fn bounds(text: &str) -> Option<Vec<Bound>> {
    let mut bounds = Vec::new();
    let mut rest = text.trim_ascii();
    loop {
        let (spelling, operator) = OPERATORS.into_iter().find(|(spelling, _)| rest.starts_with(spelling))?;
        let (first, after) = word(&rest[spelling.len()..]);
        rest = after;
        if let ("-", after) = word(rest) {
            let (last, after) = word(after);
            if !spelling.is_empty() {
                return None;
            }
            bounds.extend([Bound::parse(Operator::AtLeast, first)?, Bound::parse(Operator::AtMost, last)?]);
            rest = after;
        } else {
            bounds.push(Bound::parse(operator, first)?);
        }
        if rest.is_empty() {
            return Some(bounds);
        }
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_ascii_start();
    }
}

/// The text up to a space or a comma, and what follows it.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(text.find(|c: char| c == ',' || c.is_ascii_whitespace()).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

impl Bound {
    fn parse(operator: Operator, text: &str) -> Option<Self> {
        let mut parts = Parts::split(text)?;
        let is_number = |number: &&str| !number.is_empty() && is_digits(&number.replace(['x', 'X', '*', '|'], ""));
        if !parts.numbers.iter().all(is_number) {
            return None;
        }
        let given = parts.numbers.iter().take_while(|number| !matches!(**number, "x" | "X" | "*")).count();
        parts.numbers.truncate(given);
        Some(Self { operator, version: parts.version()?, given })
    }

    fn allows(&self, version: &Semver) -> bool {
        let (found, wanted) = (version.numbers(), self.version.numbers());
        let order = version.compare(&self.version);
        let leading = |count: usize| found[..count].cmp(&wanted[..count]);
        // A bare `*` mostly counts as 0.0.0, with the odd results that follow from that.
        match (self.operator, self.given) {
            (Operator::Below, _) => order.is_lt(),
            (Operator::AtLeast, _) => order.is_ge(),
            (Operator::Above, 1 | 2) => leading(self.given).is_gt(),
            (Operator::Above, _) => order.is_gt(),
            (Operator::AtMost, 3) => order.is_le(),
            (Operator::AtMost, 1) => leading(1).is_le(),
            (Operator::AtMost, _) => leading(2).is_le(),
            (Operator::NotEqual, 1) => leading(1).is_ne(),
            (Operator::NotEqual, 2) => leading(2).is_ne() || version.compare_prereleases(&self.version).is_ne(),
            (Operator::NotEqual, _) => order.is_ne(),
            (Operator::Equal, 3) => order.is_eq(),
            (Operator::Equal | Operator::Tilde, 0 | 3) if wanted == [0; 3] => order.is_ge(),
            (Operator::Equal | Operator::Tilde, given) => order.is_ge() && leading(given.min(2)).is_eq(),
            (Operator::Caret, given) => {
                let up_to_first_nonzero = wanted.iter().position(|&number| number > 0).map_or(3, |index| index + 1);
                order.is_ge() && leading(up_to_first_nonzero.min(if given == 0 { 3 } else { given })).is_eq()
            }
        }
    }
}
