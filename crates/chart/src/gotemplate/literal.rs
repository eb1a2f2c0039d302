//! Numbers and quoted strings, as Go reads them in source text and in `strconv`.

use super::string::push_rune;

/// A numeric constant. It has no type until it is passed to something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    /// Too large for an `int`.
    Unsigned(u64),
    Float(f64),
    Complex(f64, f64),
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(parts) = text.strip_suffix('i') {
            return complex(parts);
        }
        let has_float_letter = text.contains(['.', 'e', 'E', 'p', 'P']);
        match integer(text) {
            // Go tells a hexadecimal digit from an exponent only when there is no sign.
            Some(number) if has_float_letter && text.starts_with(['+', '-']) => {
                Some(Number::Float(i64::try_from(number).ok()? as f64))
            }
            Some(number) => match i64::try_from(number) {
                Ok(number) => Some(Number::Int(number)),
                Err(_) if text.starts_with('+') => None,
                Err(_) => u64::try_from(number).ok().map(Number::Unsigned),
            },
            None if has_float_letter => float(text).map(Number::Float),
            None => None,
        }
    }

    pub fn as_float(self) -> Option<f64> {
        match self {
            Number::Int(number) => Some(number as f64),
            Number::Unsigned(number) => Some(number as f64),
            Number::Float(number) | Number::Complex(number, 0.0) => Some(number),
            Number::Complex(..) => None,
        }
    }

    /// The number, if it is whole and fits an `int`.
    pub fn as_int(self) -> Option<i64> {
        match self {
            Number::Int(number) => Some(number),
            _ => self.as_float().filter(|&number| truncate(number) as f64 == number).map(truncate),
        }
    }
}

/// Go's `int64(number)` on x86-64, where all that is out of range becomes the lowest value.
pub fn truncate(number: f64) -> i64 {
    if number.abs() < i64::MAX as f64 { number as i64 } else { i64::MIN }
}

fn complex(parts: &str) -> Option<Number> {
    if let Some(imaginary) = float(parts) {
        return Some(Number::Complex(0.0, imaginary));
    }
    let mut signs = parts.match_indices(['+', '-']);
    signs.find_map(|(at, _)| Some(Number::Complex(float(&parts[..at])?, float(&parts[at..])?)))
}

/// An integer of up to 64 bits and a sign, in the base that its prefix names: `0x`, `0o`, `0b` or `0`.
pub fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') || !underscores_separate_digits(unsigned) {
        return None;
    }
    let size = i128::from(u64::from_str_radix(&digits.replace('_', ""), radix).ok()?);
    Some(if text.starts_with('-') { -size } else { size })
}

fn underscores_separate_digits(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let is_digit =
        |at: usize| bytes.get(at).is_some_and(|byte| byte.is_ascii_digit() || is_hex && byte.is_ascii_hexdigit());
    let has_prefix = matches!(bytes, [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', ..]);
    text.match_indices('_').all(|(at, _)| at > 0 && (is_digit(at - 1) || at == 2 && has_prefix) && is_digit(at + 1))
}

/// Go's `ParseFloat`. A number that is too large is an error, and not infinity.
pub fn float(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned.starts_with(char::is_alphabetic) {
        let is_signed_nan = unsigned.len() < text.len() && unsigned.eq_ignore_ascii_case("nan");
        return if is_signed_nan { None } else { text.parse().ok() };
    }
    if unsigned.starts_with(['+', '-']) || !underscores_separate_digits(unsigned) {
        return None;
    }
    let bare = unsigned.replace('_', "");
    let size = match bare.as_bytes() {
        [b'0', b'x' | b'X', ..] => hex_float(&bare[2..])?,
        _ => bare.parse().ok()?,
    };
    size.is_finite().then_some(if text.starts_with('-') { -size } else { size })
}

fn hex_float(text: &str) -> Option<f64> {
    let (digits, power) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.starts_with('+') {
        return None;
    }
    let mantissa = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let power = (i64::from(power.parse::<i32>().ok()?) - 4 * fraction.len() as i64).clamp(-2000, 2000) as i32;
    // In two steps, as the power alone may be out of range where the product is not.
    Some(mantissa as f64 * 2f64.powi(power / 2) * 2f64.powi(power - power / 2))
}

/// The contents of a string in double quotes, given without them.
pub fn unescape(mut text: &str) -> Option<Vec<u8>> {
    let mut out = Vec::with_capacity(text.len());
    while let Some((plain, escaped)) = text.split_once('\\') {
        out.extend_from_slice(plain.as_bytes());
        let (unit, rest) = escape(escaped, '"')?;
        match unit {
            Unit::Byte(byte) => out.push(byte),
            Unit::Rune(c) => push_rune(&mut out, c),
        }
        text = rest;
    }
    out.extend_from_slice(text.as_bytes());
    Some(out)
}

/// The number that a character in single quotes stands for, given without them.
pub fn character(text: &str) -> Option<i64> {
    let mut chars = text.chars();
    let (unit, rest) = match chars.next()? {
        '\\' => escape(chars.as_str(), '\'')?,
        c => (Unit::Rune(c), chars.as_str()),
    };
    rest.is_empty().then_some(match unit {
        Unit::Byte(byte) => byte.into(),
        Unit::Rune(c) => u32::from(c).into(),
    })
}

/// What one character or escape of a literal stands for.
enum Unit {
    Byte(u8),
    Rune(char),
}

/// Reads what follows a backslash, and returns it with the rest of the text.
fn escape(text: &str, quote: char) -> Option<(Unit, &str)> {
    let digits = |from: usize, to: usize, radix: u32| {
        let number = text.get(from..to)?.chars().try_fold(0, |number, c| Some(number * radix + c.to_digit(radix)?))?;
        Some((number, &text[to..]))
    };
    let byte = |(number, rest)| Some((Unit::Byte(u8::try_from(number).ok()?), rest));
    let rune = |(number, rest)| Some((Unit::Rune(char::from_u32(number)?), rest));
    match text.chars().next()? {
        'x' => byte(digits(1, 3, 16)?),
        '0'..='7' => byte(digits(0, 3, 8)?),
        'u' => rune(digits(1, 5, 16)?),
        'U' => rune(digits(1, 9, 16)?),
        c if c == quote || c == '\\' => Some((Unit::Rune(c), &text[1..])),
        c => Some((Unit::Byte(7 + "abtnvfr".find(c)? as u8), &text[1..])),
    }
}
