//! What Kubernetes and Helm accept as a name.

/// Helm's limit on a release name.
pub const RELEASE_LENGTH: usize = 53;
/// Kubernetes' limit on a label value.
pub const LABEL_LENGTH: usize = 63;

pub const NAME_RULE: &str = "use lowercase letters, digits and '-', with a letter or digit at both ends";
pub const LABEL_NAME_RULE: &str =
    "use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at both ends";
pub const LABEL_KEY_RULE: &str = "write an optional lowercase domain and '/', then at most 63 \
    letters, digits, '-', '_' and '.', with a letter or digit at both ends";

/// A namespace's name.
pub fn is_dns_label(text: &str) -> bool {
    text.len() <= LABEL_LENGTH && is_segment(text)
}

/// Most objects' names.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_segment)
}

pub fn is_label_name(text: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    text.len() <= LABEL_LENGTH && has_plain_ends(text) && text.chars().all(allowed)
}

pub fn is_label_key(text: &str) -> bool {
    match text.split_once('/') {
        Some((domain, name)) => is_subdomain(domain) && is_label_name(name),
        None => is_label_name(text),
    }
}

/// The first `length` bytes of a valid name, without a separator left at the end.
pub fn cut(name: &str, length: usize) -> &str {
    name.get(..length).unwrap_or(name).trim_end_matches(['-', '.'])
}

fn is_segment(text: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    has_plain_ends(text) && text.chars().all(allowed)
}

fn has_plain_ends(text: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(plain) && text.ends_with(plain)
}
