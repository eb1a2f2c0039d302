//! The types of single values, each with the check that keeps it safe where it is printed.

use poolctl_base::duration;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node, Value, go};
use poolctl_planner::k8s::{names, quantity};
use serde::{Serialize, Serializer};

use crate::render::profile::model::reader::{Place, Read, Reader, Shape};

impl Read for bool {
    fn read(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<Self> {
        node.as_bool().or_else(|| reader.mismatch(node, place, "boolean"))
    }

    fn shape() -> Shape {
        Shape::Bool
    }
}

/// Any text. Templates must quote it.
impl Read for String {
    fn read(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<Self> {
        let text = node.as_str().or_else(|| reader.mismatch(node, place, "string"))?;
        if text.starts_with(['“', '‘', '„']) && text.ends_with(['”', '’', '“']) {
            let error = place.error(format!("{} has curly quotes around it", text::brief(text)));
            return reader.report(error.help("write straight quotes, or none"));
        }
        Some(text.to_owned())
    }

    fn shape() -> Shape {
        Shape::Text
    }
}

/// The error for text that is not `what`, with the rule that it breaks.
pub fn refuse<T>(reader: &mut Reader<'_>, place: &Place, value: &str, what: &str, rule: &str) -> Option<T> {
    let error = place.error(format!("\"{}\" is not {what}", text::brief(value)));
    reader.report(error.maybe_help(text::lookalike(value)).help(rule))
}

/// A string, or a number in plain digits.
fn text_or_number(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<String> {
    match node.as_f64() {
        Some(number) => Some(number.to_string()),
        None => String::read(node, place, reader),
    }
}

/// Declares strings that pass a test.
macro_rules! checked {
    ($($(#[$meta:meta])* $name:ident($shape:expr, $read:path): $what:literal, $rule:expr, $test:expr;)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, Serialize)]
        pub struct $name(pub String);

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl Read for $name {
            fn read(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<Self> {
                let value = $read(node, place, reader)?;
                let test: fn(&str) -> bool = $test;
                if test(&value) { Some(Self(value)) } else { refuse(reader, place, &value, $what, $rule) }
            }

            fn shape() -> Shape {
                $shape
            }
        }
    )*};
}

checked! {
    /// Printed without quotes, so it is one word that YAML reads as a string. May be empty.
    Word(Shape::Text, String::read): "usable here",
        "it goes into YAML unquoted: write one word that is not a number or a boolean",
        |text| text.is_empty() || (is_token(text) && yaml::is_plain(text));
    /// Printed inside a longer word or between plain double quotes. May be empty.
    Token(Shape::Text, String::read): "usable here",
        "write it without spaces, quotes, backslashes or characters outside ASCII",
        is_token;
    /// Cluster API copies it into cloud-init's YAML without quotes.
    Bare(Shape::Text, String::read): "usable in cloud-init",
        "Cluster API writes it without quotes: use one line that is no number or boolean, and has no \": \" or \" #\"",
        is_bare;
    Mode(Shape::Text, String::read): "a file's mode", "write three or four octal digits, as in \"0644\"",
        |text| (3..=4).contains(&text.len()) && text.bytes().all(|digit| matches!(digit, b'0'..=b'7'));
    /// containerd takes a registry's address only with its scheme.
    Url(Shape::Text, String::read): "a registry's URL", "write http:// or https://, and then the host", is_url;
    /// The part of a label key after `node-role.kubernetes.io/`.
    Role(Shape::Text, String::read): "a valid role", names::LABEL_NAME_RULE, names::is_label_name;
    LabelKey(Shape::Text, String::read): "a valid key", names::LABEL_KEY_RULE, names::is_label_key;
    LabelValue(Shape::Text, String::read): "a valid value", names::LABEL_NAME_RULE,
        |text| text.is_empty() || names::is_label_name(text);
    /// A count or a whole percentage.
    Share(Shape::TextOrNumber, text_or_number): "a count or a percentage",
        "write a whole number such as 2, or a whole percentage such as 50%",
        is_share;
    Duration(Shape::Text, text_or_number): "a duration", "give it a unit, as in 90s, 10m or 1h30m",
        |text| duration::seconds(text).is_some();
    /// Above zero, and in whole hours, minutes and seconds.
    Timeout(Shape::Text, text_or_number): "a timeout", "write whole s, m or h above zero, as in 30m or 1h30m",
        is_timeout;
    /// A kubelet setting; `kubelet.rs` checks it against the others.
    Setting(Shape::TextOrNumber, text_or_number): "a kubelet setting",
        "write a quantity such as 512Mi or 100m, or a percentage", is_token;
}

fn is_token(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'"' && byte != b'\\')
}

pub fn is_bare(text: &str) -> bool {
    !text.is_empty() && !text.contains(char::is_control) && yaml::is_plain(text)
}

fn is_url(text: &str) -> bool {
    let Some(rest) = text.strip_prefix("https://").or(text.strip_prefix("http://")) else { return false };
    !rest.is_empty() && !rest.starts_with('/') && !rest.contains(char::is_whitespace)
}

fn is_share(text: &str) -> bool {
    let digits = text.strip_suffix('%').unwrap_or(text);
    !digits.starts_with('+') && digits.parse::<u32>().is_ok_and(|number| i32::try_from(number).is_ok())
}

fn is_timeout(text: &str) -> bool {
    const UNITS: [char; 3] = ['s', 'm', 'h'];
    let is_whole = |part: &&str| part.len() <= 6 && part.trim_end_matches(UNITS).bytes().all(|b| b.is_ascii_digit());
    let parts: Vec<&str> = text.split_inclusive(UNITS).collect();
    duration::seconds(text).is_some() && !text.starts_with('0') && parts.len() <= 3 && parts.iter().all(is_whole)
}

impl Share {
    /// The share as YAML. Cluster API takes a bare count or a quoted percentage.
    pub fn to_yaml(&self) -> String {
        if self.0.ends_with('%') {
            return go::quote(&self.0);
        }
        // The chart's conversion reads a leading zero as octal, and gives 0 when that fails.
        let radix = if self.0.starts_with('0') { 8 } else { 10 };
        u32::from_str_radix(&self.0, radix).unwrap_or(0).to_string()
    }
}

/// Declares strings from a fixed list.
macro_rules! choice {
    ($(#[$meta:meta])* pub enum $name:ident { $($variant:ident = $word:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),*
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),*];
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                match self {
                    $(Self::$variant => $word),*
                }
            }
        }

        impl $crate::render::profile::model::reader::Read for $name {
            fn read(
                node: &poolctl_base::yaml::Node,
                place: &$crate::render::profile::model::reader::Place,
                reader: &mut $crate::render::profile::model::reader::Reader<'_>,
            ) -> Option<Self> {
                let index = $crate::render::profile::model::input::scalars::choose(node, place, reader, Self::WORDS)?;
                Some([$(Self::$variant),*][index])
            }

            fn shape() -> $crate::render::profile::model::reader::Shape {
                $crate::render::profile::model::reader::Shape::Choice(&[$($word),*])
            }
        }
    };
}
pub(crate) use choice;

/// Which of `words` the node is.
pub fn choose(node: &Node, place: &Place, reader: &mut Reader<'_>, words: &[&str]) -> Option<usize> {
    let value = String::read(node, place, reader)?;
    words.iter().position(|word| *word == value).or_else(|| {
        let rule = text::did_you_mean(&value, words.iter().copied());
        let rule = rule.unwrap_or_else(|| "write one of those".to_owned());
        refuse(reader, place, &value, &format!("one of {}", words.join(", ")), &rule)
    })
}

/// A whole number from 0 up, with the text that Helm prints for it.
#[derive(Clone, Debug)]
pub struct Count {
    pub number: u32,
    pub text: String,
}

impl From<u32> for Count {
    fn from(number: u32) -> Self {
        Self { number, text: number.to_string() }
    }
}

impl Read for Count {
    fn read(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<Self> {
        let whole = node.as_i64().or_else(|| reader.mismatch(node, place, "whole number"))?;
        let Some(number) = i32::try_from(whole).ok().and_then(|n| u32::try_from(n).ok()) else {
            let error = place.error(format!("{whole} is not a count"));
            return reader.report(error.help(format!("write a number from 0 to {}", i32::MAX)));
        };
        if !reader.profile.follows_chart() || number == 0 {
            return Some(number.into());
        }
        let help = "the cluster cannot read that, and a count cannot be quoted: write a smaller one";
        Some(Self { number, text: printed(node, place, reader, help) })
    }

    fn shape() -> Shape {
        Shape::Count
    }
}

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

/// A Kubernetes quantity, with the text that Helm prints for it.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub number: f64,
    pub text: String,
    /// The number 0, which a chart takes for "not set".
    pub blank: bool,
}

impl Quantity {
    /// For quantities that don't come from values.
    pub fn parse(text: &str) -> Option<Self> {
        Some(Self { number: quantity::parse(text)?, text: text.to_owned(), blank: false })
    }
}

impl Read for Quantity {
    fn read(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<Self> {
        if node.as_str().is_none() && node.as_f64().is_none() {
            return reader.mismatch(node, place, "quantity");
        }
        let help = "quote the number to keep its digits; on a running pool that changes the hash";
        let text = printed(node, place, reader, help);
        let Some(number) = quantity::parse(&text) else {
            return refuse(reader, place, &text, "a quantity", &quantity_rule(&text));
        };
        if number < 0.0 {
            return reader.report(place.error(format!("{text} is negative")).help("write a positive quantity"));
        }
        Some(Self { number, text, blank: node.as_f64() == Some(0.0) })
    }

    fn shape() -> Shape {
        Shape::Quantity
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

/// How to mend a quantity. poolctl never mends one itself, as each spelling has its own hash.
pub fn quantity_rule(text: &str) -> String {
    match quantity::respellings(text).as_slice() {
        [] => "write a number with a unit such as Mi, Gi, G or m".to_owned(),
        [only] => format!("did you mean {only}?"),
        [decimal, binary, ..] => format!("write {decimal} (powers of 1000) or {binary} (powers of 1024)"),
    }
}

/// The text that Helm prints for `node`, with a warning where that isn't what was written.
fn printed(node: &Node, place: &Place, reader: &mut Reader<'_>, help: &str) -> String {
    let text = go::print(node);
    let Value::Float(number) = node.value else { return text };
    let written = place.span.as_ref().map_or("", |span| span.text());
    if text.contains('e') {
        reader.note(place.warning(format!("Helm prints {number} as {text}, and so does poolctl")).help(help));
    } else if written.starts_with('0') && written.parse::<f64>().is_ok_and(|meant| meant != number) {
        let warning = place.warning(format!("Helm reads {written} as octal, which is {text}"));
        reader.note(warning.help("take the leading zero away"));
    }
    text
}
