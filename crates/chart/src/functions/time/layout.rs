//! Go's layouts, which spell out how one reference time would look: `Mon Jan 2 15:04:05 MST 2006`.

use super::{Civil, Time};
use crate::gotemplate::{Fault, budget};

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// One element of a Go time layout, such as `2006`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LayoutPart {
    /// A byte that stands for itself.
    Byte(u8),
    /// A spelling from `WORDS`.
    Word(&'static str),
    /// `.000`, or `.999` without the zeros at the end.
    Fraction { separator: u8, digits: usize, trims: bool },
}

/// A spelling comes before any that is its prefix.
const WORDS: [&str; 33] = [
    "January",
    "Jan",
    "Monday",
    "Mon",
    "MST",
    "2006",
    "002",
    "01",
    "02",
    "03",
    "04",
    "05",
    "06",
    "15",
    "1",
    "2",
    "3",
    "4",
    "5",
    "__2",
    "_2",
    "PM",
    "pm",
    "-070000",
    "-07:00:00",
    "-0700",
    "-07:00",
    "-07",
    "Z070000",
    "Z07:00:00",
    "Z0700",
    "Z07:00",
    "Z07",
];

pub fn parts(mut layout: &[u8]) -> impl Iterator<Item = LayoutPart> + Clone {
    std::iter::from_fn(move || {
        let (part, length) = first_part(layout)?;
        layout = &layout[length..];
        Some(part)
    })
}

fn first_part(layout: &[u8]) -> Option<(LayoutPart, usize)> {
    if let [separator @ (b'.' | b','), digit @ (b'0' | b'9'), ..] = *layout {
        let digits = layout[1..].iter().take_while(|&&byte| byte == digit).count();
        if !layout.get(1 + digits).is_some_and(u8::is_ascii_digit) {
            return Some((LayoutPart::Fraction { separator, digits, trims: digit == b'9' }, 1 + digits));
        }
    }
    let byte = (LayoutPart::Byte(*layout.first()?), 1);
    Some(match WORDS.into_iter().find(|word| layout.starts_with(word.as_bytes())) {
        // These are the starts of other words, and an underscore before a year.
        Some("Jan" | "Mon") if layout.get(3).is_some_and(u8::is_ascii_lowercase) => byte,
        Some("_2") if layout.starts_with(b"_2006") => byte,
        Some(word) => (LayoutPart::Word(word), word.len()),
        None => byte,
    })
}

pub fn format(time: &Time, layout: &[u8]) -> Result<Vec<u8>, Fault> {
    budget::spend(4 * layout.len())?;
    let civil = time.civil();
    let mut out = Vec::new();
    for part in parts(layout) {
        match part {
            LayoutPart::Byte(byte) => out.push(byte),
            LayoutPart::Word(spelling) => out.extend(word(time, civil, spelling).bytes()),
            LayoutPart::Fraction { separator, digits, trims } => {
                let all = format!("{:09}", civil.nanosecond);
                let shown = &all[..digits.min(9)];
                let shown = if trims { shown.trim_end_matches('0') } else { shown };
                if !shown.is_empty() {
                    out.push(separator);
                    out.extend(shown.bytes());
                }
            }
        }
    }
    Ok(out)
}

fn word(time: &Time, civil: Civil, spelling: &str) -> String {
    let number = match spelling {
        "January" => return MONTHS[civil.month as usize - 1].to_owned(),
        "Jan" => return MONTHS[civil.month as usize - 1][..3].to_owned(),
        "Monday" => return WEEKDAYS[civil.weekday() as usize].to_owned(),
        "Mon" => return WEEKDAYS[civil.weekday() as usize][..3].to_owned(),
        "PM" => return if civil.hour < 12 { "AM" } else { "PM" }.to_owned(),
        "pm" => return if civil.hour < 12 { "am" } else { "pm" }.to_owned(),
        "MST" if time.zone.name.is_empty() => return offset(time.zone.offset, "-0700"),
        "MST" => return time.zone.name.clone(),
        "2006" => civil.year,
        "06" => civil.year.max(0) % 100,
        "1" | "01" => civil.month,
        "2" | "02" | "_2" => civil.day,
        "002" | "__2" => civil.year_day(),
        "15" => civil.hour,
        "3" | "03" => (civil.hour + 11) % 12 + 1,
        "4" | "04" => civil.minute,
        "5" | "05" => civil.second,
        _ => return offset(time.zone.offset, spelling),
    };
    let width = spelling.len() + usize::from(number < 0);
    if spelling.starts_with('_') { format!("{number:width$}") } else { format!("{number:0width$}") }
}

fn offset(seconds: i64, spelling: &str) -> String {
    if seconds == 0 && spelling.starts_with('Z') {
        return "Z".to_owned();
    }
    let size = seconds.abs();
    let numbers = [size / 3600, size / 60 % 60, size % 60].map(|number| format!("{number:02}"));
    let shown = &numbers[..spelling.replace(':', "").len() / 2];
    format!("{}{}", if seconds / 60 < 0 { '-' } else { '+' }, shown.join(if spelling.contains(':') { ":" } else { "" }))
}
