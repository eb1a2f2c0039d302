//! Secrets that are known by their looks.

use std::ops::Range;

/// The parameters that sign a URL for S3, Google Cloud Storage, Azure, CloudFront, Swift and Akamai.
const SIGNING: [&str; 7] = ["signature", "sig", "temp_url_sig", "hmac", "key", "accesskeyid", "googleaccessid"];

/// How the tokens of GitHub, GitLab, Slack, Vault, Tailscale, age and any JWT start.
const TOKEN_STARTS: [&str; 13] = [
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "glrt-",
    "xoxb-",
    "xoxp-",
    "hvs.",
    "tskey-",
    "AGE-SECRET-KEY-",
    "eyJ",
];
const SHORTEST_TOKEN: usize = 20;

/// Where `text` has what looks like a secret. The ranges are in no order, and may overlap.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (start, word) in pieces(text, |c| c.is_whitespace() || matches!(c, '"' | '`' | '<' | '>')) {
        let in_word = logins(word).into_iter().chain(signatures(word)).chain(tokens(word));
        found.extend(in_word.map(|range| start + range.start..start + range.end));
    }
    found.extend(pem_blocks(text));
    for (at, scheme) in text.match_indices("Bearer ") {
        let start = at + scheme.len();
        let token = text[start..].split([' ', '\n', '"']).next().unwrap_or_default();
        if !token.is_empty() && token != "token" {
            found.push(start..start + token.len());
        }
    }
    found
}

/// The parts of `text` between separators, each with its offset.
fn pieces(text: &str, is_separator: fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    text.split_inclusive(is_separator).map(move |piece| {
        let start = next;
        next += piece.len();
        (start, piece.strip_suffix(is_separator).unwrap_or(piece))
    })
}

fn logins(word: &str) -> Vec<Range<usize>> {
    let login = |(at, mark): (usize, &str)| {
        let start = at + mark.len();
        let host = word[start..].split('/').next().unwrap_or_default();
        host.rfind('@').map(|end| start..start + end)
    };
    word.match_indices("://").filter_map(login).collect()
}

fn signatures(word: &str) -> Vec<Range<usize>> {
    let Some((address, query)) = word.split_once('?').filter(|(address, _)| address.contains('/')) else {
        return Vec::new();
    };
    let signature = |(at, parameter): (usize, &str)| {
        let (name, value) = parameter.split_once('=')?;
        let last = name.rsplit(['-', ';']).next().unwrap_or_default().to_lowercase();
        let start = address.len() + 1 + at + name.len() + 1;
        (SIGNING.contains(&last.as_str()) && !value.is_empty()).then(|| start..start + value.len())
    };
    pieces(query, |c| c == '&').filter_map(signature).collect()
}

fn tokens(word: &str) -> impl Iterator<Item = Range<usize>> {
    pieces(word, |c| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | '.'))
        .filter(|(_, token)| is_known_token(token) || is_bootstrap_token(token.trim_end_matches('.')))
        .map(|(start, token)| start..start + token.len())
}

fn is_known_token(word: &str) -> bool {
    word.len() >= SHORTEST_TOKEN && TOKEN_STARTS.iter().any(|start| word.starts_with(start))
}

fn is_bootstrap_token(word: &str) -> bool {
    let is_part = |part: &str, length| {
        part.len() == length && part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    word.split_once('.').is_some_and(|(id, secret)| is_part(id, 6) && is_part(secret, 16))
}

/// From the first block's start to the last one's end, or to the end of a text that is cut short.
fn pem_blocks(text: &str) -> Option<Range<usize>> {
    let (first, last) = (text.find("-----BEGIN")?, text.rfind("-----BEGIN")?);
    Some(first..text[last..].find("-----END").map_or(text.len(), |end| last + end))
}
