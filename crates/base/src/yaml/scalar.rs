//! What an unquoted word means to Helm. Every YAML 1.1 quirk is here, and the emitter asks this
//! same code whether a string needs quotes.

use super::Value;

/// The meaning of a plain scalar, or `None` when it is a string.
pub fn resolve(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Some(Value::Bool(true)),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(Value::Bool(false))
        }
        ".nan" | ".NaN" | ".NAN" => Some(Value::Float(f64::NAN)),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(Value::Float(f64::INFINITY)),
        "-.inf" | "-.Inf" | "-.INF" => Some(Value::Float(f64::NEG_INFINITY)),
        _ => number(text),
    }
}

fn number(text: &str) -> Option<Value> {
    match text.as_bytes().first()? {
        b'0'..=b'9' | b'+' | b'-' => {
            let bare = text.replace('_', "");
            integer(&bare).or_else(|| float(&bare))
        }
        // After a leading dot, Go takes an underscore only between two digits.
        b'.' => {
            let digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
            let tidy = text.match_indices('_').all(|(at, _)| digit_at(at - 1) && digit_at(at + 1));
            tidy.then(|| float(&text.replace('_', "")))?
        }
        _ => None,
    }
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        let binary = text.strip_prefix("0b")?;
        return i64::from_str_radix(binary, 2).ok().map(Value::Int);
    }
    let size = u64::from_str_radix(digits, radix).ok()?;
    let signed = if text.starts_with('-') { -i128::from(size) } else { i128::from(size) };
    match i64::try_from(signed) {
        Ok(number) => Some(Value::Int(number)),
        Err(_) => (unsigned.len() == text.len()).then_some(Value::Float(size as f64)),
    }
}

fn float(text: &str) -> Option<Value> {
    let numeric = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    let number: f64 = numeric.then(|| text.parse().ok())??;
    number.is_finite().then_some(Value::Float(number))
}

/// The meaning of a scalar that has a tag. Tags that YAML doesn't define leave a string.
pub fn resolve_tagged(tag: &str, text: String) -> Result<Value, String> {
    let name = tag.strip_prefix("tag:yaml.org,2002:").unwrap_or_default();
    let value = match (name, resolve(&text)) {
        ("null", Some(value @ Value::Null))
        | ("bool", Some(value @ Value::Bool(_)))
        | ("int", Some(value @ Value::Int(_)))
        | ("float", Some(value @ (Value::Int(_) | Value::Float(_)))) => Some(value),
        ("null" | "bool" | "int" | "float", _) => None,
        ("timestamp", _) => is_timestamp(&text).then_some(Value::Str(text)),
        ("binary", _) => {
            crate::encoding::from_base64(text).map(|bytes| Value::Str(String::from_utf8_lossy(&bytes).into_owned()))
        }
        _ => Some(Value::Str(text)),
    };
    value.ok_or_else(|| format!("the value does not fit its tag !!{name}"))
}

/// Whether some YAML 1.1 reader would take the bare string for something else.
pub fn needs_quotes(text: &str) -> bool {
    resolve(text).is_some() || is_base60(text) || is_timestamp(text)
}

/// `1:30`, which Helm reads as a string and yet quotes.
fn is_base60(text: &str) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let Some((first, rest)) = whole.split_once(':') else { return false };
    first.starts_with(|c: char| c.is_ascii_digit())
        && digits(first)
        && digits(fraction)
        && rest.split(':').all(|part| field(part, 1..=2).is_some_and(|number| number < 60))
}

/// A date, alone or with a time: after `T` the time has a zone, after a space it has none.
fn is_timestamp(text: &str) -> bool {
    let (date, rest) = text.split_at(text.find(['T', 't', ' ']).unwrap_or(text.len()));
    is_date(date)
        && match rest.chars().next() {
            None => true,
            Some(' ') => is_time(rest.trim_start_matches(' ')),
            Some(_) => without_zone(&rest[1..]).is_some_and(is_time),
        }
}

fn is_date(text: &str) -> bool {
    let mut parts = text.splitn(3, '-');
    let mut next = |width| parts.next().and_then(|part| field(part, width));
    let (Some(year), Some(month), Some(day)) = (next(4..=4), next(1..=2), next(1..=2)) else {
        return false;
    };
    let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = match month {
        2 => 28 + u32::from(leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}

fn is_time(text: &str) -> bool {
    let (clock, fraction) = text.split_once(['.', ',']).unwrap_or((text, "0"));
    let mut parts = clock.splitn(3, ':');
    let mut below = |end| parts.next().and_then(|part| field(part, 1..=2)).is_some_and(|n| n < end);
    let digits = !fraction.is_empty() && fraction.bytes().all(|byte| byte.is_ascii_digit());
    below(24) && below(60) && below(60) && digits
}

fn without_zone(text: &str) -> Option<&str> {
    if let Some(time) = text.strip_suffix('Z') {
        return Some(time);
    }
    let (time, zone) = text.rsplit_once(['+', '-'])?;
    let (hours, minutes) = zone.split_once(':')?;
    (field(hours, 2..=2)? <= 24 && field(minutes, 2..=2)? <= 60).then_some(time)
}

fn field(text: &str, width: std::ops::RangeInclusive<usize>) -> Option<u32> {
    let fits = width.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    fits.then(|| text.parse().ok())?
}
