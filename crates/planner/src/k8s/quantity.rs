//! Kubernetes quantities and durations, and the decimal arithmetic that the chart does on them.

use std::str::FromStr;

use bigdecimal::{BigDecimal, RoundingMode};

pub const MI: f64 = (1u64 << 20) as f64;
pub const GI: f64 = (1u64 << 30) as f64;

const UNITS: [(&str, f64); 15] = [
    ("Ki", 1024.0),
    ("Mi", MI),
    ("Gi", GI),
    ("Ti", GI * 1024.0),
    ("Pi", GI * MI),
    ("Ei", GI * GI),
    ("n", 1e-9),
    ("u", 1e-6),
    ("m", 1e-3),
    ("k", 1e3),
    ("M", 1e6),
    ("G", 1e9),
    ("T", 1e12),
    ("P", 1e15),
    ("E", 1e18),
];

/// The value of a quantity such as `4Gi`, `500m` or `1e9`. Kubernetes holds none past 2^63.
pub fn parse(text: &str) -> Option<f64> {
    let with_unit = UNITS.iter().find_map(|(unit, size)| Some((text.strip_suffix(unit)?, *size)));
    let (digits, size) = with_unit.unwrap_or((text, 1.0));
    let allowed = if with_unit.is_some() { "+-." } else { "+-.eE" };
    let numeric = digits.chars().all(|c| c.is_ascii_digit() || allowed.contains(c));
    let number: f64 = numeric.then(|| digits.parse().ok())??;
    let fits = |number: &f64| number.abs() < i64::MAX as f64;
    Some(number).filter(fits).map(|number| mul(number, size)).filter(fits)
}

/// What a misspelt quantity such as `20GB` or `4 gi` probably meant.
pub fn respellings(text: &str) -> Vec<String> {
    let squeezed: String = text.chars().filter(|c| !c.is_whitespace()).collect();
    let (digits, unit) = squeezed.split_at(squeezed.find(char::is_alphabetic).unwrap_or(squeezed.len()));
    let unit = unit.to_uppercase();
    let endings = match unit.trim_end_matches('B') {
        "K" => vec!["k".to_owned(), "Ki".to_owned()],
        letter if letter.len() == 1 => vec![letter.to_owned(), format!("{letter}i")],
        unit => vec![unit.replace('I', "i")],
    };
    let guesses = endings.into_iter().map(|ending| format!("{digits}{ending}"));
    guesses.filter(|guess| guess != text && parse(guess).is_some()).collect()
}

/// Bytes in the largest binary unit that keeps the number whole, or else rounded up to Mi.
pub fn bytes_text(bytes: f64) -> String {
    if bytes % GI == 0.0 { format!("{}Gi", bytes / GI) } else { format!("{}Mi", (bytes / MI).ceil()) }
}

// The chart converts each operand through its shortest text, works in decimal, and converts back.

pub fn add(a: f64, b: f64) -> f64 {
    exact(a, b, a + b).unwrap_or_else(|| float(&(decimal(a) + decimal(b))))
}

pub fn mul(a: f64, b: f64) -> f64 {
    exact(a, b, a * b).unwrap_or_else(|| float(&(decimal(a) * decimal(b))))
}

/// Rounds to 16 decimal places, half up. `b` must not be zero.
pub fn div(a: f64, b: f64) -> f64 {
    if a % b == 0.0
        && let Some(quotient) = exact(a, b, a / b)
    {
        return quotient;
    }
    // One more place than is kept decides the rounding, and whole-number division finds it.
    let (a, a_scale) = decimal(a).into_bigint_and_scale();
    let (b, b_scale) = decimal(b).into_bigint_and_scale();
    let (a, _) = BigDecimal::new(a, a_scale - b_scale).with_scale(17).into_bigint_and_scale();
    float(&BigDecimal::new(a / b, 17).with_scale_round(16, RoundingMode::HalfUp))
}

/// Small whole numbers need no decimal arithmetic.
fn exact(a: f64, b: f64, result: f64) -> Option<f64> {
    [a, b, result].into_iter().all(is_small_whole).then_some(result)
}

fn is_small_whole(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < 9e15
}

fn decimal(number: f64) -> BigDecimal {
    if is_small_whole(number) {
        return (number as i64).into();
    }
    BigDecimal::from_str(&format!("{number:e}")).unwrap_or_default()
}

fn float(number: &BigDecimal) -> f64 {
    let (digits, scale) = number.as_bigint_and_scale();
    format!("{digits}e{}", -scale).parse().unwrap_or_default()
}
