//! Integers and floats under each of their verbs.

use super::super::unicode;
use super::{Directive, strings};

/// No `f64` has more digits than this before or after its point; the rest are zeros.
const MOST_DIGITS: usize = 1_100;

/// Prints `number`, if the verb is one for integers.
pub fn integer(out: &mut Vec<u8>, number: i128, is_signed: bool, mut directive: Directive) -> bool {
    let character = u32::try_from(number).ok().and_then(char::from_u32);
    let shown = character.unwrap_or(char::REPLACEMENT_CHARACTER);
    if directive.verb == 'v' && directive.go_syntax && !is_signed {
        (directive.verb, directive.sharp) = ('x', true);
    }
    match directive.verb {
        'v' | 'd' | 'b' | 'o' | 'O' | 'x' | 'X' => {
            directive.pad_with_spaces(out, in_base(number, directive).as_bytes())
        }
        'c' => directive.pad(out, shown.to_string().as_bytes()),
        'q' => {
            let mut quoted = Vec::new();
            strings::quote_with(&mut quoted, shown.to_string().as_bytes(), b'\'', directive.plus);
            directive.pad(out, &quoted);
        }
        'U' => {
            let digits = with_zeros(format!("{:X}", number as u64), directive.precision.unwrap_or(0).max(4));
            let text = match character {
                Some(c) if directive.sharp && unicode::is_printable(c) => format!("U+{digits} '{c}'"),
                _ => format!("U+{digits}"),
            };
            directive.pad_with_spaces(out, text.as_bytes());
        }
        _ => return false,
    }
    true
}

fn with_zeros(digits: String, length: usize) -> String {
    if digits.len() >= length { digits } else { "0".repeat(length - digits.len()) + &digits }
}

fn sign(is_negative: bool, directive: Directive) -> &'static str {
    match directive {
        _ if is_negative => "-",
        Directive { plus: true, .. } => "+",
        Directive { space: true, .. } => " ",
        _ => "",
    }
}

fn in_base(number: i128, directive: Directive) -> String {
    let (size, sign) = (number.unsigned_abs() as u64, sign(number < 0, directive));
    let least_digits = match (directive.precision, directive.width) {
        (Some(0), _) if size == 0 => return String::new(),
        (Some(precision), _) => precision,
        (None, Some(width)) if directive.zero && !directive.minus => width.saturating_sub(sign.len()),
        _ => 0,
    };
    let (digits, prefix) = match directive.verb {
        'b' => (format!("{size:b}"), "0b"),
        'o' | 'O' => (format!("{size:o}"), "0"),
        'x' => (format!("{size:x}"), "0x"),
        'X' => (format!("{size:X}"), "0X"),
        _ => (size.to_string(), ""),
    };
    let digits = with_zeros(digits, least_digits);
    let has_prefix = directive.sharp && !(prefix == "0" && digits.starts_with('0'));
    [sign, if directive.verb == 'O' { "0o" } else { "" }, if has_prefix { prefix } else { "" }, &digits].concat()
}

fn is_float_verb(verb: char) -> bool {
    "vbeEfFgGxX".contains(verb)
}

pub fn complex(out: &mut Vec<u8>, real: f64, imaginary: f64, directive: Directive) -> bool {
    if !is_float_verb(directive.verb) {
        return false;
    }
    out.push(b'(');
    float(out, real, directive);
    float(out, imaginary, Directive { plus: true, ..directive });
    out.extend_from_slice(b"i)");
    true
}

/// Prints `number`, if the verb is one for floats.
pub fn float(out: &mut Vec<u8>, number: f64, directive: Directive) -> bool {
    if !is_float_verb(directive.verb) {
        return false;
    }
    let sign = sign(number.is_sign_negative() && !number.is_nan(), directive);
    if !number.is_finite() {
        let sign = if sign.is_empty() && number.is_infinite() { "+" } else { sign };
        directive.pad_with_spaces(out, [sign, if number.is_nan() { "NaN" } else { "Inf" }].concat().as_bytes());
        return true;
    }
    let size = number.abs();
    let mut digits = match directive.verb {
        'e' | 'E' => scientific(size, directive.precision.unwrap_or(6)),
        'f' | 'F' => fixed(size, directive.precision.unwrap_or(6)),
        'x' | 'X' => hexadecimal(size, directive.precision),
        'b' => {
            let (mantissa, power) = binary_parts(size);
            format!("{mantissa}p{:+}", power - 52)
        }
        _ => directive.precision.map_or_else(|| shortest(size), |precision| general(size, precision.max(1))),
    };
    if directive.sharp && directive.verb != 'b' {
        digits = with_point(&digits, directive);
    }
    if directive.verb.is_ascii_uppercase() {
        digits.make_ascii_uppercase();
    }
    if directive.zero && !directive.minus {
        digits = with_zeros(digits, directive.width.unwrap_or(0).saturating_sub(sign.len()));
    }
    directive.pad(out, [sign, &digits].concat().as_bytes());
    true
}

/// `%v` of a finite number.
pub fn shortest(number: f64) -> String {
    if number.fract() == 0.0 && (1.0..1e6).contains(&number) {
        return (number as u32).to_string();
    }
    poolctl_base::yaml::go::float(number)
}

fn fixed(size: f64, precision: usize) -> String {
    let exact = precision.min(MOST_DIGITS);
    format!("{size:.exact$}") + &"0".repeat(precision - exact)
}

/// The digits with one before the point, and the power of ten.
fn decimal_parts(size: f64, precision: usize) -> (String, i32) {
    let exact = precision.min(MOST_DIGITS);
    let text = format!("{size:.exact$e}");
    let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned() + &"0".repeat(precision - exact), power.parse().unwrap_or_default())
}

fn scientific(size: f64, precision: usize) -> String {
    let (digits, power) = decimal_parts(size, precision);
    format!("{digits}e{power:+03}")
}

/// `%g` with a number of significant digits. Zeros at the end are dropped.
fn general(size: f64, precision: usize) -> String {
    let precision = precision.min(MOST_DIGITS);
    let trim = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    let (digits, power) = decimal_parts(size, precision - 1);
    if power < -4 || power >= precision as i32 {
        return format!("{}e{power:+03}", trim(&digits));
    }
    trim(&fixed(size, (precision as i32 - 1 - power) as usize))
}

/// The 53 bits of the mantissa, and the power of two of the highest.
fn binary_parts(size: f64) -> (u64, i32) {
    let (fraction, exponent) = (size.to_bits() & ((1 << 52) - 1), (size.to_bits() >> 52) as i32);
    if exponent == 0 { (fraction, -1022) } else { (fraction | 1 << 52, exponent - 1023) }
}

fn hexadecimal(size: f64, precision: Option<usize>) -> String {
    let (mut mantissa, mut power) = binary_parts(size);
    if mantissa == 0 {
        power = 0;
    } else {
        let shift = mantissa.leading_zeros() - 11;
        mantissa <<= shift;
        power -= shift as i32;
    }
    if let Some(precision @ ..13) = precision {
        let unit = 1u64 << (52 - 4 * precision);
        let is_odd = mantissa & unit != 0;
        mantissa = (mantissa + unit / 2 - u64::from(!is_odd)) & !(unit - 1);
        if mantissa >> 53 != 0 {
            mantissa >>= 1;
            power += 1;
        }
    }
    let fraction = format!("{:013x}", mantissa & ((1 << 52) - 1));
    let fraction = fraction.trim_end_matches('0');
    let zeros = "0".repeat(precision.unwrap_or(0).saturating_sub(fraction.len()));
    let point = if fraction.is_empty() && zeros.is_empty() { "" } else { "." };
    format!("0x{}{point}{fraction}{zeros}p{power:+03}", mantissa >> 52)
}

/// The `#` flag: there is always a point, and `%g` keeps its zeros.
fn with_point(text: &str, directive: Directive) -> String {
    let marker = if text.starts_with("0x") { 'p' } else { 'e' };
    let (digits, exponent) = text.split_at(text.find(marker).unwrap_or(text.len()));
    let wanted = if "vgGx".contains(directive.verb) { directive.precision.unwrap_or(6) } else { 0 };
    let significant = if digits == "0" { 1 } else { digits.replace('.', "").trim_start_matches('0').len() };
    let point = if digits.contains('.') { "" } else { "." };
    [digits, point, &"0".repeat(wanted.saturating_sub(significant)), exponent].concat()
}
