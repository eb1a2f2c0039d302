//! Classes and cases of characters as Go has them: by general category, in Unicode 15.

use unicode_general_category::GeneralCategory::*;
use unicode_general_category::get_general_category as category;

pub fn is_letter(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphabetic()
    } else {
        matches!(category(c), UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter)
    }
}

pub fn is_digit(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_digit() } else { category(c) == DecimalNumber }
}

pub fn is_number(c: char) -> bool {
    matches!(category(c), DecimalNumber | LetterNumber | OtherNumber)
}

pub fn is_punctuation(c: char) -> bool {
    matches!(
        category(c),
        ConnectorPunctuation
            | DashPunctuation
            | OpenPunctuation
            | ClosePunctuation
            | InitialPunctuation
            | FinalPunctuation
            | OtherPunctuation
    )
}

pub fn is_upper(c: char) -> bool {
    category(c) == UppercaseLetter
}

pub fn is_lower(c: char) -> bool {
    category(c) == LowercaseLetter
}

pub fn is_title(c: char) -> bool {
    category(c) == TitlecaseLetter
}

/// Whether quoting leaves `c` as it is.
pub fn is_printable(c: char) -> bool {
    if c.is_ascii() {
        !c.is_ascii_control()
    } else {
        !matches!(
            category(c),
            Control | Format | PrivateUse | Unassigned | SpaceSeparator | LineSeparator | ParagraphSeparator
        )
    }
}

pub fn to_upper(c: char) -> char {
    match c {
        // Rust spells the subscript iota out as a second letter, and Go keeps it.
        '\u{1f80}'..='\u{1f87}' | '\u{1f90}'..='\u{1f97}' | '\u{1fa0}'..='\u{1fa7}' => shifted(c, 8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => shifted(c, 9),
        _ => one_for_one(c, c.to_uppercase()),
    }
}

pub fn to_lower(c: char) -> char {
    if c == 'İ' { 'i' } else { one_for_one(c, c.to_lowercase()) }
}

pub fn to_title(c: char) -> char {
    match c {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, and does not use them in titles.
        '\u{10d0}'..='\u{10ff}' => c,
        _ => to_upper(c),
    }
}

fn shifted(c: char, by: u32) -> char {
    char::from_u32(u32::from(c) + by).unwrap_or(c)
}

/// Go never changes one character into several, nor into or from one that is newer than its tables.
fn one_for_one(c: char, mut changed: impl Iterator<Item = char>) -> char {
    let is_known = |c: char| c.is_ascii() || category(c) != Unassigned;
    match (changed.next(), changed.next()) {
        (Some(other), None) if is_known(c) && is_known(other) => other,
        _ => c,
    }
}
