//! Secrets that are known by the name of their key.

/// Parts of the names of keys that hold secrets.
const TELLING: [&str; 15] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "token",
    "secret",
    "credential",
    "userdata",
    "dockerconfig",
    "authorization",
    "connectionstring",
    "basicauth",
    "keydata",
    "keytab",
    "activationcode",
];

/// Words that tell only as the last of a name, since they are part of many others: `dbPass`, and not `bypass`.
const LAST_WORDS: [&str; 12] =
    ["pass", "pwd", "pw", "psk", "dsn", "pin", "otp", "jwt", "creds", "cookie", "bearer", "salt"];

const WHOLE_NAMES: [&str; 5] = ["content", "contents", "auth", "stringdata", "kubeconfig"];

/// Endings of keys that only say where a secret is.
const POINTING: [&str; 6] = ["name", "namespace", "kind", "apiversion", "apigroup", "path"];

fn fold(key: &str) -> String {
    key.to_lowercase().replace(['-', '_'], "")
}

/// The last word of `dbPass`, `DB_PASS` or `example.org/pass`.
fn last_word(key: &str) -> &str {
    let last = key.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
    let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    &last[last.as_bytes().windows(2).rposition(is_hump).map_or(0, |at| at + 1)..]
}

/// Whether whatever stands under a key of this name is likely a secret.
pub fn is_secret_key(written: &str) -> bool {
    let (key, last) = (fold(written), last_word(written));
    // A bare `key` names a taint or an entry of a Secret.
    let is_a_key = key != "key" && key != "topologykey" && (key.ends_with("key") || key.ends_with("keys"));
    let tells = is_a_key
        || WHOLE_NAMES.contains(&key.as_str())
        || TELLING.iter().any(|part| key.contains(part))
        || LAST_WORDS.iter().any(|word| last.eq_ignore_ascii_case(word));
    tells && !is_pointing_key(&key)
}

/// Whether a key holds the name of something, which is no secret even beneath a key that is one.
pub fn is_pointing_key(key: &str) -> bool {
    let key = fold(key);
    POINTING.iter().any(|ending| key.ends_with(ending))
}

/// A place where a text gives a value to a secret's name, as in `password: x`, `API_KEY=x` or `--token x`.
pub struct Assignment<'a> {
    pub name: &'a str,
    /// Where the name starts, and where the value does.
    pub start: usize,
    pub value: usize,
    /// `:`, `=` or a space.
    pub sign: char,
}

pub fn assignments(text: &str) -> impl Iterator<Item = Assignment<'_>> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let mut next = 0;
    text.split_inclusive(move |c: char| !is_word(c)).filter_map(move |piece| {
        let (name, start) = (piece.trim_end_matches(|c: char| !is_word(c)), next);
        next += piece.len();
        if name.is_empty() {
            return None;
        }
        let rest = text[start + name.len()..].trim_start_matches(['"', '\'', '\\']);
        let sign = rest.chars().next().filter(|&c| c == ':' || c == '=' || (c == ' ' && name.starts_with("--")))?;
        let value = rest[1..].trim_start();
        (!value.is_empty() && is_secret_key(name)).then(|| Assignment {
            name,
            start,
            value: text.len() - value.len(),
            sign,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_word_tells_only_at_the_end_of_a_name() {
        for key in ["psk", "wifiPSK", "SENTRY_DSN", "dbPass", "connectionString", "example.org/pin", "client-key-data"]
        {
            assert!(is_secret_key(key), "{key}");
        }
        for key in ["bypass", "passthrough", "spin", "pinned", "secretName", "key", "topologyKey"] {
            assert!(!is_secret_key(key), "{key}");
        }
    }
}
