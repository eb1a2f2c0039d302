//! Reads a time by a layout.

use std::ops::RangeInclusive;

use super::layout::{self, LayoutPart, MONTHS, WEEKDAYS};
use super::{Civil, Time, Zone};

/// The text that is left, and what has been read from it.
#[derive(Default)]
struct TimeReader<'a> {
    rest: &'a [u8],
    civil: Civil,
    month: Option<i64>,
    day: Option<i64>,
    year_day: Option<i64>,
    is_afternoon: Option<bool>,
    is_utc: bool,
    offset: Option<i64>,
    zone_name: String,
}

pub fn parse(layout: &[u8], text: &[u8]) -> Option<Time> {
    let mut reader = TimeReader { rest: text, ..TimeReader::default() };
    let mut previous = None;
    let mut parts = layout::parts(layout);
    while let Some(part) = parts.next() {
        match part {
            // A run of spaces matches any other, or the end.
            LayoutPart::Byte(b' ') if previous == Some(part) || reader.rest.is_empty() => {}
            LayoutPart::Byte(byte) => {
                reader.expect(&[byte])?;
                while byte == b' ' && reader.expect(b" ").is_some() {}
            }
            LayoutPart::Word(word) => {
                reader.word(word)?;
                // Seconds may have a fraction that the layout doesn't show.
                let next = parts.clone().find(|part| !matches!(part, LayoutPart::Byte(_)));
                if matches!(word, "5" | "05") && !matches!(next, Some(LayoutPart::Fraction { .. })) {
                    reader.fraction(None);
                }
            }
            LayoutPart::Fraction { trims: true, .. } => drop(reader.fraction(None)),
            LayoutPart::Fraction { digits, .. } => reader.fraction(Some(digits))?,
        }
        previous = Some(part);
    }
    reader.finish()
}

impl TimeReader<'_> {
    fn expect(&mut self, prefix: &[u8]) -> Option<()> {
        self.rest = self.rest.strip_prefix(prefix)?;
        Some(())
    }

    fn number(&mut self, digits: RangeInclusive<usize>, range: RangeInclusive<i64>) -> Option<i64> {
        let length = self.rest.iter().take(*digits.end()).take_while(|byte| byte.is_ascii_digit()).count();
        let number = str::from_utf8(&self.rest[..length]).ok()?.parse().ok()?;
        self.rest = &self.rest[length..];
        (digits.contains(&length) && range.contains(&number)).then_some(number)
    }

    /// The index of the name that comes next, in any case. It is cut to three letters if `spelling` has three.
    fn name(&mut self, names: &[&str], spelling: &str) -> Option<i64> {
        names.iter().zip(0..).find_map(|(name, index)| {
            let name = if spelling.len() == 3 { &name[..3] } else { name };
            let (found, rest) = self.rest.split_at_checked(name.len())?;
            found.eq_ignore_ascii_case(name.as_bytes()).then(|| self.rest = rest).map(|()| index)
        })
    }

    fn word(&mut self, word: &str) -> Option<()> {
        let digits = if word.starts_with('0') { word.len()..=word.len() } else { 1..=word.len().max(2) };
        for _ in word.matches('_') {
            self.expect(b" ");
        }
        match word {
            "January" | "Jan" => self.month = Some(self.name(&MONTHS, word)? + 1),
            "Monday" | "Mon" => drop(self.name(&WEEKDAYS, word)?),
            "2006" => self.civil.year = self.number(4..=4, 0..=9999)?,
            "06" => self.civil.year = 1969 + (self.number(digits, 0..=99)? + 31) % 100,
            "1" | "01" => self.month = Some(self.number(digits, 1..=12)?),
            "2" | "02" | "_2" => self.day = Some(self.number(digits, 1..=31)?),
            "002" | "__2" => self.year_day = Some(self.number(digits, 1..=366)?),
            "15" => self.civil.hour = self.number(digits, 0..=23)?,
            "3" | "03" => self.civil.hour = self.number(digits, 0..=12)?,
            "4" | "04" => self.civil.minute = self.number(digits, 0..=59)?,
            "5" | "05" => self.civil.second = self.number(digits, 0..=59)?,
            "PM" | "pm" => {
                let morning = if word == "PM" { b"AM" } else { b"am" };
                self.is_afternoon = Some(self.rest.starts_with(word.as_bytes()));
                self.expect(word.as_bytes()).or_else(|| self.expect(morning))?;
            }
            "MST" => self.zone_name()?,
            _ if word.starts_with('Z') && self.expect(b"Z").is_some() => self.is_utc = true,
            _ => self.offset = Some(self.offset(word)?),
        }
        Some(())
    }

    fn fraction(&mut self, digits: Option<usize>) -> Option<()> {
        let [b'.' | b',', rest @ ..] = self.rest else { return None };
        let length = rest.iter().take(digits.unwrap_or(usize::MAX)).take_while(|byte| byte.is_ascii_digit()).count();
        if length < digits.unwrap_or(1) {
            return None;
        }
        let nine = rest[..length].iter().chain(&[b'0'; 9]).take(9);
        self.civil.nanosecond = nine.fold(0, |number, digit| number * 10 + i64::from(digit - b'0'));
        self.rest = &rest[length..];
        Some(())
    }

    fn sign(&mut self) -> Option<i64> {
        self.expect(b"+").map(|()| 1).or_else(|| self.expect(b"-").map(|()| -1))
    }

    fn offset(&mut self, spelling: &str) -> Option<i64> {
        let sign = self.sign()?;
        let mut seconds = self.number(2..=2, 0..=24)? * 3600;
        for unit in [60, 1].into_iter().take(spelling.replace(':', "").len() / 2 - 1) {
            if spelling.contains(':') {
                self.expect(b":")?;
            }
            seconds += self.number(2..=2, 0..=60)? * unit;
        }
        Some(sign * seconds)
    }

    /// Whatever looks like an abbreviation. It names the zone, and does not move the time.
    fn zone_name(&mut self) -> Option<()> {
        let start = self.rest;
        if self.expect(b"UTC").is_some() {
            self.is_utc = true;
            return Some(());
        }
        let capitals = start.iter().take(6).take_while(|byte| byte.is_ascii_uppercase()).count();
        let length = match start {
            [] | [_] | [_, _] => return None,
            [b'C', b'h', b'S', b'T', ..] | [b'M', b'e', b'S', b'T', ..] => 4,
            [b'G', b'M', b'T', rest @ ..] => 3 + signed_hours(rest).unwrap_or(0),
            [b'+' | b'-', ..] => signed_hours(start)?,
            _ if capitals == 3 || &start[..capitals] == b"WITA" => capitals,
            _ if (4..=5).contains(&capitals) && start[capitals - 1] == b'T' => capitals,
            _ => return None,
        };
        self.zone_name = String::from_utf8_lossy(&start[..length]).into_owned();
        self.rest = &start[length..];
        Some(())
    }

    fn finish(self) -> Option<Time> {
        let mut civil = Civil { month: self.month.unwrap_or(1), day: self.day.unwrap_or(1), ..self.civil };
        match self.is_afternoon {
            Some(true) if civil.hour < 12 => civil.hour += 12,
            Some(false) if civil.hour == 12 => civil.hour = 0,
            _ => {}
        }
        if let Some(day) = self.year_day {
            civil = Civil { month: 1, day, ..civil };
        }
        let civil = civil.at(Zone::utc()).civil();
        let exists = civil.year == self.civil.year
            && self.month.is_none_or(|month| month == civil.month)
            && self.day.is_none_or(|day| day == civil.day);
        if !exists || !self.rest.is_empty() {
            return None;
        }
        let name = self.zone_name;
        Some(match self.offset {
            _ if self.is_utc => civil.at(Zone::utc()),
            None | Some(0) if name.is_empty() => civil.at(Zone::utc()),
            Some(offset) => civil.at(Zone { name, offset }),
            None => {
                let hours: i64 = name.strip_prefix("GMT").and_then(|hours| hours.parse().ok()).unwrap_or(0);
                Time { zone: Zone { name, offset: hours * 3600 }, ..civil.at(Zone::utc()) }
            }
        })
    }
}

/// The length of `+3` or `-11` at the start of `text`.
fn signed_hours(text: &[u8]) -> Option<usize> {
    let mut reader = TimeReader { rest: text, ..TimeReader::default() };
    reader.sign()?;
    reader.number(1..=usize::MAX, 0..=23)?;
    Some(text.len() - reader.rest.len())
}
