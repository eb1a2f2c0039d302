//! What looks like a secret, where nothing more is known about a key or its value.

/// What a report shows in place of a secret.
pub const HIDDEN: &str = "(hidden)";

/// Parts of the names of keys that hold secrets.
const TELLING: [&str; 9] =
    ["password", "passwd", "passphrase", "token", "secret", "credential", "userdata", "dockerconfig", "authorization"];

/// Endings of keys that only say where a secret is.
const POINTING: [&str; 6] = ["name", "namespace", "kind", "apiversion", "apigroup", "path"];

fn fold(key: &str) -> String {
    key.to_lowercase().replace(['-', '_'], "")
}

/// Whether whatever stands under a key of this name is likely a secret.
pub fn is_secret_key(key: &str) -> bool {
    let key = fold(key);
    // A bare `key` names a taint or an entry of a Secret.
    let is_a_key = key != "key" && key != "topologykey" && (key.ends_with("key") || key.ends_with("keys"));
    let is_contents =
        matches!(key.as_str(), "content" | "contents" | "auth" | "pass" | "pwd" | "stringdata" | "kubeconfig");
    (is_a_key || is_contents || TELLING.iter().any(|part| key.contains(part))) && !is_pointing_key(&key)
}

/// Whether a key holds the name of something, which is no secret even beneath a key that is one.
pub fn is_pointing_key(key: &str) -> bool {
    let key = fold(key);
    POINTING.iter().any(|ending| key.ends_with(ending))
}

/// Whether a text seems to have a secret in it, whatever key it stands under.
pub fn has_secret(text: &str) -> bool {
    let has_login = text.split("://").skip(1).any(|rest| rest.split('/').next().is_some_and(|host| host.contains('@')));
    has_login
        || text.contains("-----BEGIN")
        || text.split_whitespace().any(is_bootstrap_token)
        || secret_start(text).is_some()
}

/// Where a secret starts in text such as `password: x`, `--token x` or `a=b,API_KEY=x`.
pub fn secret_start(text: &str) -> Option<usize> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let mut start = 0;
    for piece in text.split_inclusive(|c: char| !is_word(c)) {
        let word = piece.trim_end_matches(|c: char| !is_word(c));
        let rest = text[start + word.len()..].trim_start_matches(['"', '\'']);
        start += piece.len();
        let is_given_a_value = rest.starts_with([':', '=']) || (word.starts_with("--") && rest.starts_with(' '));
        if is_given_a_value && is_secret_key(word) && !rest[1..].trim().is_empty() {
            return Some(text.len() - rest[1..].trim_start().len());
        }
    }
    None
}

fn is_bootstrap_token(word: &str) -> bool {
    let is_part = |part: &str, length| {
        part.len() == length && part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    word.split_once('.').is_some_and(|(id, secret)| is_part(id, 6) && is_part(secret, 16))
}
