//! Durations as Go writes them, such as `1h30m`.

pub const SECOND: i64 = 1_000_000_000;

/// The seconds in a timeout or an interval. It must have a unit and no minus sign, and fit Kubernetes' 32 bits.
pub fn seconds(text: &str) -> Option<f64> {
    if text.starts_with('-') || text.ends_with('0') {
        return None;
    }
    let seconds = parse(text)? as f64 / SECOND as f64;
    (seconds <= f64::from(i32::MAX)).then_some(seconds)
}

/// The nanoseconds in any duration.
pub fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |c: char| c == '.' || c.is_ascii_digit();
    let mut total: i128 = 0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let unit;
        (unit, rest) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        total += part(number, unit)?;
        if rest.is_empty() {
            return (if text.starts_with('-') { -total } else { total }).try_into().ok();
        }
    }
}

fn part(number: &str, unit: &str) -> Option<i128> {
    let unit = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => 60 * SECOND,
        "h" => 3600 * SECOND,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.is_empty() && fraction.is_empty() || fraction.contains('.') {
        return None;
    }
    let digits = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u64>().ok() };
    // The fraction is scaled as a float, which decides its last nanosecond.
    let fraction = &fraction[..fraction.len().min(18)];
    let scaled = digits(fraction)? as f64 * (unit as f64 / 10f64.powi(fraction.len() as i32));
    Some(i128::from(digits(whole)?) * i128::from(unit) + scaled as i128)
}

pub fn format(nanoseconds: i64) -> String {
    let (sign, length) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
    let decimal = |length: u64, places: usize| {
        let unit = 10u64.pow(places as u32);
        let text = format!("{}.{:0places$}", length / unit, length % unit);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let minute = 60 * SECOND as u64;
    let (minutes, seconds) = (length / minute, decimal(length % minute, 9));
    match length {
        0 => "0s".to_owned(),
        1..1_000 => format!("{sign}{length}ns"),
        1_000..1_000_000 => format!("{sign}{}\u{b5}s", decimal(length, 3)),
        1_000_000..1_000_000_000 => format!("{sign}{}ms", decimal(length, 6)),
        _ if minutes == 0 => format!("{sign}{seconds}s"),
        _ if minutes < 60 => format!("{sign}{minutes}m{seconds}s"),
        _ => format!("{sign}{}h{}m{seconds}s", minutes / 60, minutes % 60),
    }
}
